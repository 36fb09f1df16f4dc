import fc from 'fast-check';
import { expect, test } from 'vitest';
import { edited } from '../../../src/program/text-edit.js';
import { assertionsIn } from '../../../src/suite/update/assertions.js';
import { repin } from '../../../src/suite/update/repin.js';
import { testsIn, withoutTests, withTestsOf } from '../../../src/suite/update/test-file.js';

test.each([
  ['CHECK_INT(f(), -1);', '7', 'CHECK_INT(f(), 7);'],
  ['CHECK_UINT(f(), 3);', '18446744073709551615', 'CHECK_UINT(f(), ULONG_MAX);'],
  ['CHECK_NEAR(f(), 0.5);', '2', 'CHECK_NEAR(f(), 2.0);'],
  ['CHECK_STR(f(), "a"\n "b");', '"x\\n\\001"', 'CHECK_STR(f(), "x\\n\\1");'],
  ['CHECK_STARTS(f(), "abc");', '"abXdef"...', 'CHECK_STARTS(f(), "abX");'],
  ['CHECK_STR(f(), "abc");', '"abXdef"...', undefined],
  ['CHECK_STR(f(), "abc");', 'NULL', undefined],
  ['CHECK_NULL(f());', 'not NULL', 'CHECK_NOT_NULL(f());'],
  ['CHECK(!list.empty());', 'false', 'CHECK(list.empty());'],
  ['EXPECT_EQ(f(), 3u);', '4', 'EXPECT_EQ(f(), 4u);'],
  ['EXPECT_EQ(f(), Mode::Slow);', '4-byte object <02-00 00-00>', 'EXPECT_EQ(f(), Mode::Fast);'],
  ['EXPECT_EQ(f(), nullptr);', '0x1234', 'EXPECT_NE(f(), nullptr);'],
  ['CHECK(f(1, 2) == Approx(1.5).epsilon(1e-6));', '2.25', 'CHECK(f(1, 2) == Approx(2.25).epsilon(1e-6));'],
  ['CHECK(f() == 255);', '256 (0x100)', 'CHECK(f() == 256);'],
  ['CHECK_INT(count(), before + 1);', '5', undefined],
  ['a = 1; CHECK_SAME_TEXT(f(), NULL);', 'not NULL', undefined],
  ['CHECK(result <= 100);', 'false', undefined],
  ['REQUIRE(made != NULL);', 'false', undefined],
])('%s, given %s, becomes %s', (source, actual, expected) => {
  const constants = [{ members: ['Slow', 'Usual', 'Fast'].map((name, value) => ({ name: `Mode::${name}`, value })) }];
  const change = repin(source, assertionsIn(source)[0], constants, actual);
  expect(change && edited(source, [change])).toBe(expected);
});

test("a ground holds through the user's comment under it", () => {
  const source = 'f(); /* aside */\n/* documented: "So." */\n// ticket 12\nCHECK(a);\nCHECK(b); // mine\nCHECK(c);\n';
  expect(assertionsIn(source).map(({ ground, isRemarked }) => [ground, isRemarked])).toEqual([
    ['documented', true],
    ['observed', true],
    ['observed', false],
  ]);
});

test('tests that are joined to a file and taken out again leave it as it was', () => {
  const program = (names, helper = '') =>
    `#include "a.h"\n\n${helper}${names.map((name) => `static void ${name}(void) {\n    CHECK(f("}", ${helper && 'stub'}));\n}\n\n`).join('')}` +
    `static const struct test_case tests[] = {\n${names.map((name) => `    TEST(${name}),\n`).join('')}};\n\nint main(void) {}\n`;
  const names = fc.uniqueArray(fc.stringMatching(/^t_[a-z]{1,6}$/), { minLength: 2, maxLength: 8 });
  fc.assert(
    fc.property(names, fc.nat(), fc.constantFrom('\n', '\r\n'), (all, cut, ending) => {
      const fresh = all.slice(1 + (cut % (all.length - 1)));
      const old = program(all.slice(0, -fresh.length)).replaceAll('\n', ending);
      const joined = withTestsOf(old, program(fresh, 'static int stub(void) {\n    return 0;\n}\n\n'));
      expect(testsIn(joined).map(({ name }) => name)).toEqual(all);
      expect(withoutTests(joined, fresh)).toBe(old);
    }),
    { seed: 1 },
  );
});
