import { expect, test } from 'vitest';
import {
  assertionsIn,
  canFail,
  conditionsIn,
  markedQuotationOf,
  plainConditionOf,
} from '../../../../src/llm/answers/assertions.js';
import { quoteIn } from '../../../../src/llm/answers/quotations.js';
import { recorded } from '../../../support/recorded.js';
import { PRICE_RULE } from '../../../support/tariff.js';

test('each assertion gets its own quotation', () => {
  const code = '/* "above" */\nassert(a);\nassert(f(b, ";")); // says "beside"\nassert(c);\n// assert(d);\nassert(e';
  expect(conditionsIn(code)).toEqual([
    { condition: 'a', quotation: 'above' },
    { condition: 'f(b, ";")', quotation: 'beside' },
    { condition: 'c' },
  ]);
});

test("a quotation must be the function's own docs, word for word, and brings its whole sentence", () => {
  const { guessed } = recorded('tariff');
  const found = (name, words) => quoteIn(guessed.get(name), words)?.text;
  expect(found('tariff_price', 'the `units` MULTIPLIED by')).toBe(`${PRICE_RULE}.`);
  expect([
    found('tariff_price', 'the units divided by'),
    found('tariff_price', 'the units'),
    found('tariff_free', PRICE_RULE),
  ]).toEqual([undefined, undefined, undefined]);
});

test("a unit test's assertion takes the marked quotation of its own line before that of the line above", () => {
  const body = [
    'EXPECT_EQ(a, 1); // docs: "first"',
    'EXPECT_EQ(b, 2) << "why"; // docs: "second"',
    'next();',
    '// docs: "on two',
    '// lines"',
    'CHECK(c);',
    'next(); /* "unmarked" */',
    'CHECK(d);',
  ];
  expect(assertionsIn(body.join('\n')).map(markedQuotationOf)).toEqual(['first', 'second', 'on two  lines', undefined]);
});

test.each([
  ['EXPECT_EQ(f<int, int>(1), 2);', '(f<int, int>(1)) == (2)', true],
  ['ASSERT_FALSE(done);', '!(done)', true],
  ['EXPECT_STREQ(name, "a,b");', 'strcmp(name, "a,b") == 0', true],
  ['EXPECT_THAT(list, IsEmpty());', undefined, true],
  ['EXPECT_TRUE(true);', 'true', false],
  ['CHECK("text");', '"text"', false],
  ['CHECK(fee == fee);', 'fee == fee', false],
])('%s says %s, and can fail: %s', (code, condition, isTelling) => {
  const [assertion] = assertionsIn(code);
  expect([plainConditionOf(assertion, false), canFail(assertion)]).toEqual([condition, isTelling]);
});
