import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DIRECTIVES, FORMATTED, isFormatFor } from '../../../src/program/format.js';

test('a format fits its arguments, and none with one directive more or less does', () => {
  const directives = fc.tuple(...FORMATTED.map((kind) => fc.constantFrom(...DIRECTIVES[kind])));
  fc.assert(
    fc.property(directives, fc.constantFrom('', ' ', ', '), (parts, gap) => {
      expect(isFormatFor(parts.join(gap), FORMATTED)).toBe(true);
      for (const wrong of [parts.slice(1), [...parts, '%n'], [...parts, '%'], parts.toReversed()])
        expect(isFormatFor(wrong.join(gap), FORMATTED)).toBe(false);
    }),
    { seed: 1 },
  );
});
