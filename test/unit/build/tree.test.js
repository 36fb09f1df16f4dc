import { truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hashTree, listTree } from '../../../src/build/tree.js';
import { readBytes } from '../../../src/system/files.js';
import { edit, folderWith } from '../../support/projects.js';

const FILES = { 'a.c': 'int a(void) { return 1; }\n', 'a.h': 'int a(void);\n' };
const hashOf = (folder) => hashTree(listTree(folder));

test('what an earlier build left is no part of the tree', () => {
  const left = { 'a.o': '', 'lib/liba.a': '', 'lib/liba.so.1': '', 'build/CMakeCache.txt': '', 'CMakeFiles/b.c': '' };
  expect(listTree(folderWith({ ...FILES, ...left })).files).toEqual(['a.c', 'a.h']);
});

test("a tree's hash depends on its content, and not on its place or times", () => {
  const [first, second] = [folderWith(FILES), folderWith(FILES)];
  utimesSync(join(second, 'a.c'), 1, 1);
  expect(hashOf(second)).toBe(hashOf(first));
  edit(join(second, 'a.c'), '1', '2');
  expect(hashOf(second)).not.toBe(hashOf(first));
});

test('a source past the size limit is named with the limit', () => {
  const folder = folderWith(FILES);
  truncateSync(join(folder, 'a.c'), 600 * 2 ** 20);
  const message = `${folder}/a.c holds 600 MiB, and the limit for a source or text file is 256 MiB`;
  for (const read of [() => hashOf(folder), () => readBytes(join(folder, 'a.c'))])
    expect(read).toThrow(expect.objectContaining({ exitCode: 3, message: expect.stringContaining(message) }));
});
