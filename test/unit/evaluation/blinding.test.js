import { expect, test } from 'vitest';
import { blind } from '../../../src/evaluation/bench/fixes.js';
import { contentsOf, folderWith } from '../../support/projects.js';

test("a blinded fix has its own code and build, and the parent's tests, samples and notes", async () => {
  const files = (text, ...names) => Object.fromEntries(names.map((name) => [name, text]));
  const [kept, told] = [
    ['a.c', 'CMakeLists.txt', 'tests/CMakeLists.txt'],
    ['tests/t.c', 'CHANGES', 'README.md'],
  ];
  const fix = folderWith(files('new', ...kept, ...told, 'tests/inputs/bug.json'));
  await blind(fix, folderWith(files('old', ...kept, ...told)));
  expect(contentsOf(fix)).toEqual({ ...files('new', ...kept), ...files('old', ...told) });
});
