import { describe, expect, test } from 'vitest';
import { coverageInWords, isAlmostNothing, percentOf } from '../../../src/program/share.js';
import { coberturaReport } from '../../../src/report/ci/coverage.js';

const of = (covered, total) => ({ covered, total });

describe('a share', () => {
  test.each([
    [0, 0, undefined],
    [0, 5, '0.0%'],
    [1, 9999, '0.1%'],
    [9998, 9999, '99.9%'],
    [5, 5, '100.0%'],
  ])('of %i in %i is %s', (covered, total, text) => {
    expect(percentOf(of(covered, total))).toBe(text);
  });

  test('of no branches is given no figure', async () => {
    expect(coverageInWords({ lines: of(1, 2), branches: of(0, 0) })).toBe('50.0% of lines (there are no branches)');
    const xml = await coberturaReport([['a.c', { lines: new Map([[1, 1]]), conditions: new Map() }]], '.', '1');
    expect(new Set(xml.match(/branch-rate="[^"]*"/g))).toEqual(new Set(['branch-rate="0.0000"']));
  });

  test('is not almost nothing for a few missed branches alone', () => {
    expect(isAlmostNothing({ lines: of(40, 44), branches: of(0, 2) })).toBe(false);
    expect(isAlmostNothing({ lines: of(60, 390), branches: of(11, 300) })).toBe(true);
  });
});
