import { expect, test } from 'vitest';
import { withLock } from '../../../src/store/lock.js';
import { checkOutputFolder } from '../../../src/store/preflight.js';
import { refuseForeignSuite } from '../../../src/store/suite.js';
import { contentsOf, folderWith, progress } from '../../support/projects.js';

test.each(['corpus.json', 'report.html', 'findings.json', 'coverage.xml', 'suite.previous'])(
  "a run refuses a folder in which %s is the user's",
  async (name) => {
    const out = folderWith({ [name]: '{"note": "for Holdfast"}' });
    await expect(checkOutputFolder(out, undefined, 'run')).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringContaining(name),
    });
  },
);

test("a folder of the user's own tests is not taken for a suite", () => {
  expect(() => refuseForeignSuite(folderWith({ 'CMakeLists.txt': 'mine' }))).toThrow(
    /CMakeLists.txt is not Holdfast's/,
  );
  expect(refuseForeignSuite(folderWith({ README: 'mine' }))).toBeUndefined();
});

test('a suite that a kill left between two renames is put back, and other drafts go', async () => {
  const out = folderWith({ 'suite.draft-abc123/replaced/mine.c': 'mine', 'run.json.1-0.holdfast-draft': '' });
  await withLock(out, progress, async () => {});
  expect(contentsOf(out)).toEqual({ 'suite/mine.c': 'mine' });
});
