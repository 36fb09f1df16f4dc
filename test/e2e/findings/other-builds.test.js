// Faults that the search's own build does not show, from a run to a verdict and a fix.
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { replayInOtherBuilds } from '../../../src/findings/builds/replay.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { siteFor } from '../../../src/pipeline/stages/build.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { search } from '../../../src/search/search.js';
import { loadFindings } from '../../../src/store/findings.js';
import { edit, fixture, folderWith, holdfast, progress, written } from '../../support/projects.js';

let library, run, findings;
const about = (name) => findings.find(({ functions }) => functions.includes(name));
const buildsOf = ({ source }) => /Builds: (.*)\./.exec(source)?.[1];

beforeAll(async () => {
  library = folderWith({}, fixture('shifty'));
  run = await written(library, '--runs', '1000');
  ({ findings } = loadFindings(run.out));
});

describe('a run', () => {
  test.each([
    ['span_load', 'contract', 'clang -O0, gcc -O2'],
    ['level_can_rise', 'contract', 'clang -O0, gcc -O2'],
    ['word_turn', 'contract', 'clang -O0, gcc -O2'],
    ['fare_for', 'contract', 'clang -O0'],
    ['label_write', 'contract', 'clang -O0'],
    ['gate_name', 'crash', 'clang -O0 -fsanitize=address'],
    ['ink_count', 'crash', 'clang -O0 -fsanitize=address'],
    ['mark_scan', 'crash', 'clang -O0 -fsanitize=memory'],
  ])('finds the fault of %s, as a %s in %s', (name, kind, builds) => {
    expect(about(name)).toMatchObject({ list: 'findings', kind });
    expect(buildsOf(about(name))).toBe(builds);
  });

  test('lists each fault once, and nothing that differs by design', () => {
    expect(findings.map(({ reason }) => reason)).toHaveLength(8);
  });

  test('pins nothing of a function that fails in another build whatever it is given', () => {
    // These fail there for some arguments only.
    for (const name of ['word_turn', 'ink_count']) expect(run.text).toContain(`${name}(`);
    expect(run.text).not.toMatch(/label_write\(|gate_name\(|mark_scan\(/);
  });
});

describe('the printed commands', () => {
  const outcomesOf = async ({ command }) => {
    const outcomes = [];
    for (const line of command.replaceAll('/tmp/witness', join(folderWith(), 'witness')).split('\n'))
      outcomes.push(await execa(line, { shell: true, cwd: library, reject: false }));
    return outcomes;
  };

  test('of a disagreement are two, of which the first passes and the second fails', async () => {
    expect(await outcomesOf(about('span_load'))).toMatchObject([
      { exitCode: 0 },
      { exitCode: 1, stderr: expect.stringContaining('should hold') },
    ]);
  });

  test('of a report use the sanitizer that makes it', async () => {
    expect(await outcomesOf(about('gate_name'))).toMatchObject([
      { stderr: expect.stringContaining('stack-use-after-return') },
    ]);
  });
});

test('check runs a known witness in its own builds, and takes any answer that they agree on for a fix', async () => {
  const ids = ['span_load', 'mark_scan'].map((name) => about(name).id);
  for (const id of ids) await holdfast(['triage', id, '--known', '--why', 'It is real', '--out', run.out]);
  const statuses = async () => {
    const { known } = JSON.parse((await holdfast(['check', library, '--out', run.out, '--json'])).stdout);
    return ids.map((id) => known.find((each) => each.id === id).status);
  };
  expect(await statuses()).toEqual(['fails', 'fails']);
  edit(join(library, 'shifty.c'), '#ifdef MENDED', '#if 1');
  expect(await statuses()).toEqual(['passes', 'passes']);
});

test('a machine without gcc and MemorySanitizer says so, and still compares two builds of clang', async () => {
  const folder = folderWith({
    'tank.h': '/** Returns 1 if the tank holds that much more. */\nint tank_holds(int level, int more);\n',
    'tank.c': 'int tank_holds(int level, int more) { return more <= 0 || level + more > level; }\n',
  });
  const subject = await openSubject({ folder, progress, flags: { jobs: '1', runs: '1000' } });
  const { toolchain, sandbox } = subject.machine;
  const launch = (job) =>
    sandbox.launch(job.command.includes('-fsanitize=memory') ? { ...job, command: ['false'] } : job);
  const machine = { ...subject.machine, toolchain: { ...toolchain, gcc: undefined }, sandbox: { ...sandbox, launch } };
  const [scratch, notes] = [folderWith(), []];
  const site = (name) => siteFor({ ...subject, machine }, name, scratch);
  const searched = await search(subject.spec, planFor(subject));
  const { defects } = await replayInOtherBuilds({
    ...{ ...subject, searched, seed: 1, drafts: [] },
    oracles: new OracleSet(searched.spec, subject.choices),
    sites: { sanitized: await site('sanitized'), optimized: await site('optimized') },
    progress: { ...progress, note: (line) => notes.push(line) },
  });
  expect(defects).toMatchObject([{ functions: ['tank_holds'], builds: ['clang -O0', 'clang -O2'] }]);
  expect(notes).toEqual([expect.stringContaining('gcc is not installed'), expect.stringContaining('MemorySanitizer')]);
});
