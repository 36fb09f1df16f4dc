import { expect, test } from 'vitest';
import { unreachedLines } from '../../../src/pipeline/diff/coverage.js';

// Line 1 is the function's head, for which llvm-cov has no count.
const routine = { kind: 'function', file: 'jar.c', first: 1, last: 3 };

function missed(counts) {
  const coverage = { entered: new Set(), unmeasured: new Set(), lines: new Map([['jar.c', new Map(counts)]]) };
  const added = new Map([['jar.c', [1, 2, 3]]]);
  return unreachedLines({ at: () => [routine] }, { added }, [coverage]).flatMap(({ lines }) => lines);
}

test('every line of a function that never ran is unreached', () => {
  expect(
    missed([
      [2, false],
      [3, false],
    ]),
  ).toEqual([1, 2, 3]);
});

test('a function that has no edge, such as one that only aborts, is reached once a line of it runs', () => {
  expect(
    missed([
      [2, true],
      [3, false],
    ]),
  ).toEqual([3]);
});
