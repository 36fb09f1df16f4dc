import fc from 'fast-check';
import { expect, test } from 'vitest';
import { balanced, isBalanced } from '../../../../src/llm/answers/brackets.js';
import { draftIn, withNeededHelpers } from '../../../../src/llm/answers/test-draft.js';

const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(''));
const CODE = ['(', ')', '[', ']', '{', '}', ';', ' x ', '\n', ' for (', ' "(}" ', ' /* { */ ', " ')' "];

test('any code can be balanced, and balanced code stays as it is', () => {
  fc.assert(
    fc.property(textOf(...CODE), (code) => {
      const mended = balanced(code);
      expect(isBalanced(mended)).toBe(true);
      expect(balanced(mended)).toBe(mended);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a damaged test leaves its neighbours whole', () => {
  const sound = (name) => `TEST(Sum, ${name}) {\n    EXPECT_EQ(sum(1, 2), 3);\n}`;
  fc.assert(
    fc.property(textOf(...CODE), (damage) => {
      const { tests } = draftIn(
        `\`\`\`cpp\n${sound('First')}\nTEST(Sum, Damaged) {${damage}\n${sound('Last')}\n\`\`\``,
      );
      expect(tests.map(({ name }) => name)).toEqual(['First', 'Damaged', 'Last']);
      expect([tests[0].body, tests[2].body]).toEqual(Array(2).fill('{\n    EXPECT_EQ(sum(1, 2), 3);\n}'));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a test keeps the helpers that it needs, also through others', () => {
  const draft = draftIn(
    'static int one() { return 1; }\nstruct Unused {};\n#define TWO (one() + one())\nTEST(Sum, Two) { EXPECT_EQ(TWO, 2); }',
  );
  expect(draft.helpers.map(({ name }) => name)).toEqual(['one', 'Unused', 'TWO']);
  expect(withNeededHelpers(draft).helpers.map(({ name }) => name)).toEqual(['one', 'TWO']);
});
