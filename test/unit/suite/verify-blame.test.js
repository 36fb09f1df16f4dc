import { expect, test } from 'vitest';
import { definitionsIn } from '../../../src/suite/update/test-file.js';
import { blameFailures, blameLink, blameMessages, culpritAmong, messagesIn } from '../../../src/suite/verify/blame.js';
import { blameDefinitions, emptied } from '../../../src/suite/verify/unbuilt.js';

const printed = (name, firstLine, calls) => ({
  ...{ name, file: 'test_a.c', firstLine, lastLine: firstLine + 4, invariantAt: new Map([[firstLine + 2, 0]]) },
  test: { kind: 'source', name, calls },
});
const TESTS = [printed('adds', 10, ['set_add']), printed('clears', 20, ['set_clear'])];
const shown = (objections) => objections.map(({ test: { name }, reason }) => `${name}: ${reason}`);

test('a message about a macro counts against the test that its note leads to', () => {
  const output = `/lib/set.h:3:9: warning: unused value
./test_a.c:22:5: note: expanded from here
./test_b.c:11:1: error: elsewhere`;
  expect(blameMessages(messagesIn(output), TESTS, 'it')).toEqual([
    { test: TESTS[1].test, kind: 'build', reason: 'it objects: unused value' },
  ]);
});

test('the place from which gcc requires a template belongs to the message after it', () => {
  const output = './test_a.c:12:7:   required from here\n/lib/set.h:3:9: fatal error: no match';
  expect(messagesIn(output)).toEqual([
    {
      isError: true,
      text: 'no match',
      places: [{ file: 'set.h', line: 3 }],
      requiredFrom: [{ file: 'test_a.c', line: 12 }],
    },
  ]);
});

test.each([
  ["test_a.o: in function `adds':\nundefined reference to `helper'", 'adds'],
  ['error: undefined symbol: helper\n>>> test_a.o:(set_clear)', 'clears'],
  ['error: undefined symbol: set_add\n>>> test_a.o:(Set_Adds_Test::TestBody())', 'adds'],
])('the link error %j is traced to one test', (output, name) => {
  expect(shown(blameLink(output, TESTS, 'unlinked'))).toEqual([`${name}: unlinked`]);
});

test('a failed assertion counts against its invariant, and a crash outside any test against all', () => {
  const failed = blameFailures([{ kind: 'assertion', test: 'clears', line: 22 }], TESTS, 'varies');
  expect(failed).toEqual([{ test: TESTS[1].test, kind: 'assertion', invariant: 0, reason: 'varies' }]);
  const crashed = blameFailures([{ kind: 'fault', test: 'test_a.c', reason: 'crash' }], TESTS, 'varies');
  expect(shown(crashed)).toEqual(['adds: crash', 'clears: crash']);
});

test('bisection finds a culprit that is enough by itself, and none of a pair', async () => {
  const among = (...needed) => culpritAmong(async (run) => needed.every((each) => run.includes(each)), [1, 2, 3, 4, 5]);
  expect([await among(1), await among(4), await among(1, 5)]).toEqual([1, 4, undefined]);
});

const SOURCE = `static int helper(void) { return gone(); }
static void one(void) {
    CHECK(helper());
}
static void two(void) { CHECK(lost()); }
static const struct test_case tests[] = {TEST(one), TEST(two)};
`;
const blamedIn = (source, output) => blameDefinitions('a.c', source, definitionsIn(source), output);

test('in a written file, errors are traced to helpers and tests, and warnings to nothing', () => {
  const output = 'a.c:1:3: error: no gone\na.c:3:3: warning: odd\nld.lld: error: undefined symbol: lost';
  expect(shown(blamedIn(SOURCE, output))).toEqual(['helper: a.c:1: error: no gone', 'two: undefined symbol: lost']);
  expect(blamedIn('int main(void) { gone(); }\n', 'a.c:1:3: error: no gone')).toEqual([]);
});

test('a broken helper goes and a broken test is emptied, and no line moves', () => {
  const [helper, one] = definitionsIn(SOURCE);
  const lines = emptied(SOURCE, [helper, one]).split('\n');
  expect(lines.map((line) => line.trim())).toEqual(['', 'static void one(void) {', '', ...SOURCE.split('\n').slice(3)]);
});
