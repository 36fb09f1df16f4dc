import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saveSuite, saveUpdate } from '../../../src/store/suite.js';
import { SuiteFolder } from '../../../src/store/suite-folder.js';
import { contentsOf, folderWith } from '../../support/projects.js';

const ofRun = (text) => ({ files: { 'test_a.c': text, 'shared.h': 'header' } });
const ofUnit = (text) => ({
  files: { 'test_a_unit.c': text, 'shared.h': 'header' },
  units: { 'test_a_unit.c': { methods: ['f'], tests: { t: { method: 'f', author: 'engine', lines: 'aaa' } } } },
});

async function outputWith(...drafts) {
  const [out, notes] = [folderWith(), []];
  const save = (draft, wasInterrupted = false) => saveSuite(out, draft, wasInterrupted, (line) => notes.push(line));
  for (const draft of drafts) await save(draft);
  return { out, suite: join(out, 'suite'), notes, save };
}

test('run and unit each replace only their own files, and keep a copy of those', async () => {
  const { out, save, notes } = await outputWith(ofRun('run 1'), ofUnit('unit 1'), ofUnit('unit 2'));
  expect(contentsOf(out)).toMatchObject({ 'suite/test_a.c': 'run 1', 'suite.previous/test_a_unit.c': 'unit 1' });
  await save({ files: { 'test_b.c': 'run 2' } });
  const after = contentsOf(out);
  expect(after).toMatchObject({
    'suite/test_a_unit.c': 'unit 2',
    'suite/shared.h': 'header',
    'suite.previous/test_a.c': 'run 1',
  });
  expect([after['suite/test_a.c'], notes]).toEqual([undefined, []]);
});

test("unit tests are only proposed where the user's file has their name", async () => {
  const { out, suite, save, notes } = await outputWith(ofUnit('unit 1'));
  writeFileSync(join(suite, 'test_a_unit.c'), 'mine');
  await save(ofUnit('unit 2'));
  expect(contentsOf(out)).toMatchObject({ 'suite/test_a_unit.c': 'mine', 'suite.proposed/test_a_unit.c': 'unit 2' });
  expect(notes).toEqual([expect.stringContaining('test_a_unit.c is yours')]);
});

test.each([
  ['test_a.c', ofRun],
  ['test_a_unit.c', ofUnit],
])('after an interruption %s is written only if there is none', async (name, draft) => {
  const { out, suite, save } = await outputWith();
  expect([await save(draft('first'), true), await save(draft('second'), true)]).toEqual([
    suite,
    `${suite}.interrupted`,
  ]);
  expect(contentsOf(out)).toMatchObject({ [`suite/${name}`]: 'first', [`suite.interrupted/${name}`]: 'second' });
});

test("an update keeps a generated file Holdfast's, and an edited one the user's", async () => {
  const { suite } = await outputWith(ofUnit('unit 1'));
  const tests = [{ file: 'test_a_unit.c', name: 't', lines: 'bbb' }];
  const update = async (text) => {
    await saveUpdate(suite, { files: new Map([['test_a_unit.c', text]]), tests, deleted: [] });
    const folder = new SuiteFolder(suite);
    return [
      folder.read('test_a_unit.c'),
      folder.isByUnit('test_a_unit.c'),
      folder.units['test_a_unit.c'].tests.t.lines,
    ];
  };
  expect(await update('unit 2')).toEqual(['unit 2', true, 'bbb']);
  writeFileSync(join(suite, 'test_a_unit.c'), 'mine');
  expect(await update('mine 2')).toEqual(['mine 2', false, 'bbb']);
});
