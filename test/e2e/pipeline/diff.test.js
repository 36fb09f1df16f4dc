import { cpSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { runWitness } from '../../../src/findings/run-witness.js';
import { statusOf } from '../../../src/findings/witness-outcome.js';
import { openProject, siteFor } from '../../../src/pipeline/stages/build.js';
import { changesSince, mapCode } from '../../../src/pipeline/diff/compare.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { findSide, findSides } from '../../../src/pipeline/diff/sides.js';
import { contentsOf, folderWith, holdfast, progress } from '../../support/projects.js';
import { commit, git, METER, meterWith, repositoryWith, WRONG_LEVEL } from '../../support/repositories.js';

async function diff(folder, ...args) {
  const out = join(folderWith(), 'out');
  const { exitCode, stdout, stderr } = await holdfast(['diff', '--runs', '5000', '--json', '--out', out, ...args], {
    cwd: folder,
  });
  return { exitCode, stderr, out, summary: exitCode < 2 ? JSON.parse(stdout) : undefined };
}

const siteOf = async (files) =>
  siteFor(await openProject({ folder: folderWith(files), progress }), 'sanitized', folderWith());

describe('uncommitted changes', () => {
  const CHANGED = meterWith(
    WRONG_LEVEL,
    ['    if (label == NULL) return -1;\n', ''],
    ['    out[0] = label[0];', "    out[0] = label[0] == 'h' ? 'H' : label[0];"],
    ['int meter_retired(void);', 'int meter_added(void);'],
    [
      'int meter_retired(void) { return 3; }',
      'int meter_added(void)\n{\n    if (meter_step(METER_FINE) == 1) return 5;\n    return 4;\n}',
    ],
    // None of these changes what a program does once it is built again.
    ['{ int low, high; }', '{ long spare; int high, low; }'],
    ['METER_FINE, METER_COARSE', 'METER_COARSE, METER_FINE'],
    ['struct meter { int level; };', 'struct meter { char spare[9]; int level; };'],
  );
  let run;
  let untouched;
  beforeAll(async () => {
    const folder = repositoryWith(METER);
    writeFileSync(join(folder, 'meter.c'), 'stashed');
    git(folder, 'stash');
    writeFileSync(join(folder, 'meter.h'), CHANGED['meter.h']);
    git(folder, 'add', 'meter.h');
    writeFileSync(join(folder, 'meter.c'), CHANGED['meter.c']);
    const state = () => [contentsOf(folder), statSync(join(folder, '.git/index')).mtimeMs];
    const before = state();
    run = await diff(folder, 'HEAD', '--runs', '3000');
    untouched = [state(), before];
  });
  const causedBy = (name) => run.summary.findings.find(({ cause }) => cause === name);

  test('give one difference for each change, and name a new layout or numbering without a witness', () => {
    expect(run.exitCode).toBe(1);
    expect(run.summary.findings.map(({ cause }) => cause).sort()).toEqual(['meter_initial', 'meter_letters', 'stored']);
    expect(run.summary.declarations.map(({ reason, isBroken }) => [reason, isBroken])).toEqual([
      ['meter_retired is gone from HEAD', true],
      ['METER_FINE is 0 in BASE, and 1 in HEAD', false],
      ['METER_COARSE is 1 in BASE, and 0 in HEAD', false],
      ['the offset of low in meter_span is 0 in BASE, and 12 in HEAD', false],
    ]);
  });

  test('each has the two values, and says which side breaks a promise', () => {
    expect(causedBy('stored')).toMatchObject({
      kind: 'difference',
      functions: ['meter_get_level'],
      base: '7341',
      head: '0',
      breaks: { base: [], head: [expect.stringMatching(/meter_set_level/)] },
    });
    expect(causedBy('meter_letters')).toMatchObject({ base: 'returned', head: 'crashed' });
    expect(causedBy('meter_initial')).toMatchObject({ base: '"h" at byte 0', head: '"H" at byte 0' });
  });

  test('each witness passes on BASE and fails on HEAD', async () => {
    const [base, head] = [await siteOf(METER), await siteOf(CHANGED)];
    for (const { witness } of run.summary.findings) {
      const statusOn = async (site) =>
        statusOf(await runWitness(site, { file: 'witness.c', source: readFileSync(join(run.out, witness), 'utf8') }));
      expect([await statusOn(base), await statusOn(head)]).toEqual(['passes', 'fails']);
    }
  });

  test('the functions that came and went, the way to each change and the lines that never ran are listed', () => {
    const line = CHANGED['meter.c'].split('\n').indexOf('    return 4;') + 1;
    expect(run.summary).toMatchObject({ added: ['meter_added'], removed: ['meter_retired'] });
    expect(run.summary.changed).toContainEqual(
      expect.objectContaining({ name: 'stored', entries: ['meter_set_level'], isReached: true }),
    );
    expect(run.summary.unreachedLines).toEqual([{ file: 'meter.c', lines: [line] }]);
    expect(readFileSync(join(run.out, run.summary.markdown), 'utf8')).toMatch(
      /^## Holdfast: 7 differences[^]*- Before: `7341`[^]*```c\n[^]*- Removed: `meter_retired`/,
    );
  });

  test('the checkout, the index and the stash are left as they were', () => {
    expect(untouched[0]).toEqual(untouched[1]);
  });
});

test("a refactoring gives no difference, a mended crash is listed apart, and a run's corpus is used", async () => {
  const folder = repositoryWith(
    meterWith([
      '    return (int)strlen(label);',
      "    return *label == 'k' ? *(volatile int *)0 : (int)strlen(label);",
    ]),
  );
  commit(
    folder,
    'Tidy',
    meterWith(
      ['mode == METER_FINE ? 1 : 10', 'mode != METER_FINE ? 10 : 1'],
      ['"1.0"', '"1.1"'],
      ['int meter_retired(void);', 'long meter_retired(void);'],
      ['int meter_retired(void) {', 'long meter_retired(void) {'],
    ),
  );
  const out = join(folderWith(), 'out');
  const earlier = {
    'findings/old-abc123.c': '/*\n * Machine-generated by Holdfast: a witness for difference old-abc123',
  };
  cpSync(folderWith(earlier), out, { recursive: true });
  await holdfast(['run', folder, '--runs', '300', '--max-tests', '1', '--out', out]);
  expect(contentsOf(out)).toMatchObject(earlier);
  const { exitCode, summary } = await diff(folder, 'HEAD~1', 'HEAD', '--out', out, '--runs', '800');
  expect([exitCode, summary.findings]).toEqual([0, []]);
  expect(summary).toMatchObject({
    retyped: ['meter_retired'],
    declarations: [],
    versions: [{ name: 'METER_VERSION' }],
  });
  expect(summary.mended).toMatchObject([{ functions: ['meter_letters'] }]);
  expect(summary.sequences.reused).toBeGreaterThan(5);
});

test('a generated header changes only the users of what differs in it', async () => {
  const generating = (coarse) => ({
    ...meterWith(
      ['#include <stddef.h>', '#include <stddef.h>\n#include "meter_config.h"'],
      ['METER_FINE ? 1 : 10', 'METER_FINE ? 1 : METER_COARSE_STEP'],
      ['{ return 3; }', '{ return METER_AGE; }'],
    ),
    'meter_config.h.in': '#define METER_AGE 3\n#define METER_COARSE_STEP @COARSE@\n',
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.13)
project(meter C)
set(COARSE ${coarse})
configure_file(meter_config.h.in meter_config.h)
add_library(meter meter.c)
target_include_directories(meter PUBLIC . \${CMAKE_BINARY_DIR})
install(FILES meter.h \${CMAKE_BINARY_DIR}/meter_config.h DESTINATION include)
`,
  });
  const base = await openProject({ folder: folderWith(generating(10)), progress });
  const map = await mapCode({ subject: await openSubject({ folder: folderWith(generating(20)), progress }) });
  expect(changesSince(base.library, map).targets.map(({ routine }) => routine.names[0])).toEqual(['meter_step']);
});

test('a revision against itself, from a worktree, gives nothing', async () => {
  const [folder, worktree] = [repositoryWith(METER), join(folderWith(), 'tree')];
  git(folder, 'worktree', 'add', '--quiet', '--detach', worktree);
  expect(await diff(worktree, 'main', 'HEAD')).toMatchObject({ exitCode: 0, summary: { findings: [], changed: [] } });
});

test("a revision comes with its submodule's files of that time, what an archive would leave out, and today's settings", async () => {
  const inner = repositoryWith({ 'inner.c': 'old' });
  const folder = repositoryWith({ 'lib/kept.c': 'kept', '.gitattributes': 'lib/kept.c export-ignore\n' });
  git(folder, 'submodule', '--quiet', 'add', inner, 'lib/inner');
  const old = commit(folder, 'Add it');
  commit(join(folder, 'lib/inner'), 'Change it', { 'inner.c': 'new' });
  commit(folder, 'Follow it');
  writeFileSync(join(folder, 'lib/holdfast.toml'), 'format = 1\n');
  const side = await findSide('BASE', old, join(folder, 'lib'), folderWith());
  expect(contentsOf(side.folder)).toEqual({
    'kept.c': 'kept',
    'inner/inner.c': 'old',
    'holdfast.toml': 'format = 1\n',
  });

  const bare = join(folderWith(), 'clone');
  git(folder, 'clone', '--quiet', folder, bare);
  expect((await findSide('BASE', old, bare, folderWith())).missing).toEqual(['lib/inner']);
});

test('writing out a revision follows no link and runs no hook', async () => {
  const [folder, outside] = [repositoryWith(METER), folderWith({ 'old.txt': 'old' })];
  utimesSync(join(outside, 'old.txt'), 1, 1);
  symlinkSync(outside, join(folder, 'elsewhere'));
  symlinkSync(join(outside, 'none.toml'), join(folder, 'holdfast.toml'));
  const linked = commit(folder, 'Link');
  rmSync(join(folder, 'holdfast.toml'));
  writeFileSync(join(folder, 'holdfast.toml'), 'format = 1\n');
  writeFileSync(join(folder, '.git/hooks/post-index-change'), `#!/bin/sh\ntouch '${outside}/hooked'\n`, {
    mode: 0o755,
  });
  const side = await findSide('BASE', linked, folder, folderWith());
  expect(readFileSync(join(side.folder, 'holdfast.toml'), 'utf8')).toBe('format = 1\n');
  expect([contentsOf(outside), statSync(join(outside, 'old.txt')).mtimeMs]).toEqual([{ 'old.txt': 'old' }, 1000]);
});

describe('bad input', () => {
  let folder;
  beforeAll(() => {
    folder = repositoryWith(meterWith(['return 3;', 'return three;']));
    commit(folder, 'Mend', METER);
  });

  test.each([
    [['nowhere'], 2, /BASE: nowhere is neither a folder nor a revision/],
    [['HEAD', '--', '--all'], 2, /HEAD: --all is neither/],
    [['HEAD~1'], 3, /BASE \(HEAD~1\): The library does not build[^]*three/],
  ])('%s says which side and why', async (args, exitCode, message) => {
    expect(await diff(folder, ...args)).toMatchObject({ exitCode, stderr: expect.stringMatching(message) });
  });

  test.each([
    ['diff.md', ['diff', 'HEAD']],
    ['history.json', ['bench', 'history', '--fix', 'HEAD']],
  ])("a %s of the user's is not overwritten", async (name, args) => {
    const out = folderWith({ [name]: 'mine' });
    const { exitCode, stderr } = await holdfast([...args, '--out', out], { cwd: folder });
    expect([exitCode, stderr, contentsOf(out)]).toEqual([
      2,
      expect.stringMatching(/is not Holdfast's/),
      { [name]: 'mine' },
    ]);
  });

  test('a BASE that is ahead of HEAD gets a note, and one that is behind does not', async () => {
    const notesOn = async (base, head) => {
      const notes = [];
      const job = {
        out: join(folderWith(), 'out'),
        scratch: folderWith(),
        progress: { note: (line) => notes.push(line) },
      };
      await findSides({ ...job, folder, base, head });
      return notes;
    };
    expect(await notesOn('HEAD', 'HEAD~1')).toEqual([expect.stringMatching(/BASE has commits that HEAD lacks/)]);
    expect(await notesOn('HEAD~1', 'HEAD')).toEqual([]);
  });

  test('a shallow clone, and a folder that is no repository, are named', async () => {
    const shallow = join(folderWith(), 'clone');
    git(folder, 'clone', '--quiet', '--depth=1', `file://${folder}`, shallow);
    expect((await diff(shallow, 'HEAD~1')).stderr).toMatch(/shallow clone[^]*--unshallow/);
    expect((await diff(folderWith(METER), 'HEAD~1')).stderr).toMatch(/not in a git repository/);
  });
});
