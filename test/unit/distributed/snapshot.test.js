import { chmodSync, existsSync, readlinkSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { listTree } from '../../../src/build/tree.js';
import { receiveSnapshot, sendSnapshot } from '../../../src/distributed/snapshot.js';
import { memoryQueue } from '../../support/memory-queue.js';
import { contentsOf, folderWith } from '../../support/projects.js';

describe('a snapshot', () => {
  it('holds the files of a folder, and neither keys nor what lies outside', async () => {
    const files = {
      'a.c': 'int a;',
      'src/é b.h': '',
      configure: '#!/bin/sh\n',
      big: 'x'.repeat(5 << 20),
    };
    const folder = folderWith({ ...files, '.env': 'KEY=1', 'src/.env.local': 'KEY=2', '.git/config': '' });
    chmodSync(join(folder, 'configure'), 0o755);
    utimesSync(join(folder, 'configure'), 1000, 1000);
    symlinkSync('../a.c', join(folder, 'src/near.c'));
    symlinkSync(join(folderWith({ secret: 'x' }), 'secret'), join(folder, 'far'));
    const { put, payload } = memoryQueue();
    const id = sendSnapshot({ put }, listTree(folder));
    const copy = await receiveSnapshot(id, payload);
    expect(contentsOf(copy)).toEqual({ ...files, 'src/near.c': 'int a;' });
    expect(readlinkSync(join(copy, 'src/near.c'))).toBe('../a.c');
    const [script, source] = ['configure', 'a.c'].map((name) => statSync(join(copy, name)));
    expect([script.mode & 0o100, source.mode & 0o100, script.mtimeMs < source.mtimeMs]).toEqual([0o100, 0, true]);
    utimesSync(join(folder, 'configure'), 2000, 2000);
    expect(sendSnapshot({ put }, listTree(folder))).toBe(id);
  });

  const file = (path, size = 0) => ({ path, size, isProgram: false, age: 0 });
  it.each([
    [{ files: [file('../../escaped')] }, /files.0.path: expected a path inside/],
    [{ files: [file('/escaped')] }, /expected a path inside/],
    [{ folders: ['a/../..'] }, /expected a path inside/],
    [{ folders: ['.git'] }, /expected a path inside/],
    [{ name: '..' }, /expected a path inside/],
    [{ links: [{ path: 'up', target: '..' }] }, /links.0.target/],
    [
      {
        folders: ['a', 'b'],
        links: [
          { path: 'a/top', target: '' },
          { path: 'a/top/b/up', target: '' },
        ],
      },
      /in none of its folders/,
    ],
    [{ files: [file('a')], links: [{ path: 'a', target: '' }] }, /is there twice/],
    [{ files: [file('a', 1)] }, /sizes do not add up/],
  ])('with %j is refused', async (parts, message) => {
    const { put, payload } = memoryQueue();
    const id = put({ format: 1, name: 'p', folders: [], files: [], links: [], parts: [], ...parts });
    await expect(receiveSnapshot(id, payload)).rejects.toThrow(message);
    expect(contentsOf(join(process.env.HOLDFAST_CACHE, 'snapshots', id))).toEqual({});
    expect(existsSync(join(process.env.HOLDFAST_CACHE, 'snapshots/escaped'))).toBe(false);
  });
});
