import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { remoteChecker } from '../../../src/evaluation/gym/judge/check-tasks.js';
import { writeTexts } from '../../../src/evaluation/gym/source/files.js';
import { contentsOf, folderWith } from '../../support/projects.js';

it('a gym change that names a file which the workers lack is tried here', async () => {
  const executor = { run: async () => ({ failures: 'there' }) };
  const opened = { project: { root: folderWith() }, adapter: { tester: () => ({ test: async () => 'here' }) } };
  const tried = (text) => remoteChecker(executor, opened, ['data/rare.txt']).test(new Map([['a.c', text]]), []);
  expect([await tried('load("usual.txt");'), await tried('load("data/rare.txt");')]).toEqual(['there', 'here']);
});

it('a test is not written through a link that a build left', async () => {
  const [tree, outside] = [folderWith(), folderWith()];
  symlinkSync(outside, join(tree, 'tests'));
  await expect(writeTexts(tree, new Map([['tests/new/witness.c', 'x']]))).rejects.toThrow(/behind a link/);
  expect(contentsOf(outside)).toEqual({});
});
