import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changedLines } from '../../../src/search/aim/changes.js';
import { ranges } from '../../../src/program/words.js';

test('comments and layout change no line, and a new line is found wherever it is', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(), { minLength: 1 }), fc.nat(), (numbers, place) => {
      const lines = numbers.map((each) => `x = ${each};`);
      const at = place % lines.length;
      const loose = lines.map((line) => `\t${line.replaceAll(' ', '')} /* why */\r\n`).join('\n');
      expect(changedLines(lines.join('\n'), loose)).toEqual({ added: [], cut: [] });
      expect(changedLines(lines.join('\n'), lines.toSpliced(at, 0, 'y();').join('\n')).added).toEqual([at + 1]);
    }),
    { seed: 1 },
  );
  expect(changedLines('f("a b");', 'f("ab");').added).toEqual([1]);
  expect(ranges([3, 4, 5, 9])).toEqual(['3-5', '9']);
});
