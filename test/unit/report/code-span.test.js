import fc from 'fast-check';
import { expect, test } from 'vitest';
import { code } from '../../../src/report/pull-request.js';

test("a library's text cannot leave its code span", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('`', '\n', '<', 'a', ' ') }), (text) => {
      const [, ticks, inner] = /^(`+)([^`].*[^`]|[^`])\1$/.exec(code(text));
      expect(inner).not.toContain(ticks);
    }),
    { seed: 1 },
  );
});
