// Shortcuts that disagree with the long way, in functions of which no docs or names say what they should give.
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { checkShortcuts } from '../../../src/findings/shortcuts/check.js';
import { confirm } from '../../../src/findings/confirm.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { siteFor } from '../../../src/pipeline/stages/build.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { search } from '../../../src/search/search.js';
import { edit, fixture, folderWith, progress } from '../../support/projects.js';

let request, checked;
const about = (name) => checked.defects.find(({ functions }) => functions.includes(name));

beforeAll(async () => {
  const subject = await openSubject({ folder: fixture('byway'), progress, flags: { jobs: '1', runs: '1000' } });
  const searched = await search(subject.spec, { ...planFor(subject), testsRelations: false });
  const sanitized = await siteFor(subject, 'sanitized', folderWith());
  request = {
    ...{ ...subject, seed: 1, drafts: [], progress },
    searched: { ...searched, run: 75_000 },
    oracles: new OracleSet(searched.spec, subject.choices),
    sites: { sanitized, optimized: sanitized },
  };
  checked = await checkShortcuts(request);
});

test('a wrong bulk loop and a wrong fast path are findings that name their conditions', () => {
  const found = checked.defects.filter(({ doubt }) => !doubt);
  expect(found.map(({ reason }) => reason)).toEqual([
    'the result of byway_weight depends on the shortcut at byway.c:9',
    'the result of byway_grade depends on the shortcut at byway.c:26',
  ]);
});

test('a special case that nothing calls a shortcut stays in doubt', () => {
  expect(about('byway_berth').doubt).toMatch(/meant to differ/);
});

test('nothing is said of a right shortcut, or of a way that is right only where it is chosen', () => {
  expect([about('byway_pitch'), about('byway_toll')]).toEqual([undefined, undefined]);
});

test('the witness fails on the library as it is, and passes once the shortcut is mended', async () => {
  const { source } = await confirm(
    request.oracles.intended,
    { ...request, purpose: 'finding' },
    about('byway_weight'),
    'w',
  );
  const mended = folderWith({ 'witness.c': source }, fixture('byway'));
  edit(join(mended, 'byway.c'), "bytes[at + 3] == ' ' ?", "bytes[at + 3] == ' ' || bytes[at + 3] == ',' ?");
  const { clang } = request.machine.toolchain;
  await execa(clang, ['witness.c', 'byway.c', '-o', 'witness'], { cwd: mended });
  expect(await execa(join(mended, 'witness'), { reject: false })).toMatchObject({ exitCode: 0 });
});

test('a build that fails is noted, and costs nothing else', async () => {
  const { machine } = request;
  const sandbox = { ...machine.sandbox, launch: (job) => machine.sandbox.launch({ ...job, command: ['false'] }) };
  const [sanitized, notes] = [{ ...request.sites.sanitized, machine: { ...machine, sandbox } }, []];
  const { defects } = await checkShortcuts({
    ...{ ...request, sites: { sanitized } },
    progress: { ...progress, note: (line) => notes.push(line) },
  });
  expect([defects, notes]).toEqual([[], [expect.stringContaining('Shortcuts were not checked')]]);
});
