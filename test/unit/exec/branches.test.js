import { describe, expect, test } from 'vitest';
import { readCounts, readFolded } from '../../../src/exec/coverage/counts.js';
import { coverageOf, tally } from '../../../src/exec/coverage/tally.js';

const of = (covered, total) => ({ covered, total });

describe("llvm-cov's branches", () => {
  const instance = (name, taken, untaken) => ({
    ...{ name, count: 1, filenames: ['/a.h'], regions: [[1, 9, 3, 2, 1, 0, 0, 0]] },
    branches: [[2, 5, 2, 11, taken, untaken, 0, 0, 4]],
  });
  const branchesOf = (functions, shown = '') => {
    const files = [{ filename: '/a.h', segments: [[2, 1, 1, true, true, false]] }];
    const counts = readCounts({ files, functions }, 20, () => 'a.h', readFolded(shown, ['/a.h']));
    return coverageOf(tally(counts, []).files.get('a.h')).branches;
  };

  test('count once, and as taken if any instance takes them', () => {
    expect(branchesOf([instance('one.c:f', 1, 0), instance('two.c:f', 0, 1)])).toEqual(of(2, 2));
  });

  test('do not count where they are folded away', () => {
    expect(branchesOf([instance('f', 1, 0)])).toEqual(of(1, 2));
    expect(branchesOf([instance('f', 1, 0)], '/a.h:\n  |  Branch (2:5): [True: 1, Folded]\n')).toEqual(of(1, 1));
  });
});
