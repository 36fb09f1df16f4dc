import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitArguments } from '../../../src/source/api/cpp/instances.js';

test('template arguments are split at their own commas alone', () => {
  const { type } = fc.letrec((tie) => ({
    type: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('int', 'std::string', 'const char *', '3'),
      fc.array(tie('type'), { minLength: 1, maxLength: 3 }).map((inner) => `box<${inner.join(', ')}>`),
    ),
  }));
  fc.assert(
    fc.property(fc.array(type), (types) => {
      expect(splitArguments(types.join(', '))).toEqual(types);
    }),
    { seed: 1 },
  );
});
