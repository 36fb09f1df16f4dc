// GoogleTest.
import { basename } from 'node:path';
import type { Failure, Protocol } from '../../exec/programs/protocol.js';
import type { FrameworkAssertion, Framework } from './framework.js';

const COMPARISONS = { '==': 'EQ', '!=': 'NE', '<': 'LT', '<=': 'LE', '>': 'GT', '>=': 'GE' };

/** GoogleTest asks for names without underscores. One stays between two numbers. */
const camel = (name: string): string =>
  name.replace(/(?:^|_+)([a-z])/g, (_, letter: string) => letter.toUpperCase()).replace(/(?<!\d)_|_(?!\d)/g, '');

function macro(assertion: FrameworkAssertion): string {
  switch (assertion.kind) {
    case 'truth':
      return `${assertion.expected ? 'TRUE' : 'FALSE'}(${assertion.condition})`;
    case 'comparison':
      return `${COMPARISONS[assertion.operator]}(${assertion.actual}, ${assertion.expected})`;
    case 'text':
      return `STREQ(${assertion.actual}, ${assertion.expected})`;
    case 'near': {
      const { actual, expected } = assertion;
      const size = Math.abs(Number(expected));
      if (Number.isNaN(size)) return `DOUBLE_EQ(${actual}, ${expected})`;
      return `NEAR(${actual}, ${expected}, 1e${size === 0 ? -12 : Math.max(-300, Math.ceil(Math.log10(size)) - 6)})`;
    }
    case 'throws':
      return assertion.type
        ? `THROW(${assertion.expression}, ${assertion.type})`
        : `ANY_THROW(${assertion.expression})`;
  }
}

/** The forms of a failure's message. A literal is shown once, with no "Which is". */
const MESSAGES = [
  /^Expected equality of these values:\n {2}(?<expression>.*)(?:\n {4}Which is: (?<actual>.*))?\n {2}(?<spelled>.*)(?:\n {4}Which is: (?<expected>.*))?/,
  /^Value of: (?<expression>.*)\n {2}Actual: (?<actual>.*)\nExpected: (?<expected>.*)/,
  /^Expected: \((?<expression>.*)\) (?<expected>[<>!]=? \(.*\)), actual: (?<actual>.*) vs /,
  /^Expected: (?<expression>.*) throws (?<expected>an exception.*)\.\n {2}Actual: it throws (?<actual>.*)\./,
  /^The difference between .*\n(?<expression>.*) evaluates to (?<actual>.*),\n.* evaluates to (?<expected>.*?)(?:, and|\.)\n/,
];

function failuresOf(test: string, output: string): Failure[] {
  const found = output.matchAll(
    /(unknown file|[^\s:]+:\d+): Failure\n([^]*?)(?=^\S+: Failure$|^\[ {2}FAILED|$(?![^]))/gm,
  );
  return [...found].map(([, place = '', message = '']): Failure => {
    const [file = '', line] = place.split(':');
    const [first = ''] = message.split('\n');
    if (line === undefined) return { kind: 'fault', file: '', test, reason: first };
    const parts: Partial<Record<string, string>> =
      MESSAGES.map((form) => form.exec(message)?.groups).find(Boolean) ?? {};
    const { expression = first, spelled = 'success', expected = spelled, actual = 'a failure' } = parts;
    const isNamed = parts.spelled !== undefined && /^[A-Za-z_][\w:]*$/.test(spelled) && /^-?\d+$/.test(expected);
    return {
      kind: 'assertion',
      ...{ file: basename(file), line: Number(line), test, expression, actual, ground: '' },
      expected: isNamed ? `${expected} (${spelled})` : expected,
    };
  });
}

const protocol: Protocol = {
  list: ['--gtest_list_tests'],
  listed: (output) =>
    [...output.matchAll(/^(\S+\.)(?: .*)?\n((?: {2}.*\n?)+)/gm)]
      .flatMap(([, suite = '', names = '']) => (names.match(/(?<=^ {2})\S+/gm) ?? []).map((name) => suite + name))
      .filter((name) => !/\bDISABLED_/.test(name)),
  select: (tests) => [`--gtest_filter=${tests.join(':')}`],
  read(output) {
    const runs = output
      .split('[ RUN      ] ')
      .slice(1)
      .map((text) => ({ test: text.slice(0, text.search(/\s|$/)), text }));
    return {
      started: runs.map(({ test }) => test),
      failures: runs.flatMap(({ test, text }) => failuresOf(test, text)),
      skipped: runs.filter(({ test, text }) => text.includes(`[  SKIPPED ] ${test} (`)).map(({ test }) => test),
      isComplete: /^\[=+\] .* ran\./m.test(output),
    };
  },
};

export const GTEST: Framework = {
  name: 'gtest',
  title: 'GoogleTest',
  remedy: 'Install the Debian package libgtest-dev',
  inSource: /^\s*#\s*include\s*[<"](gtest\/gtest|gmock\/gmock)\.h[>"]/m,
  inBuild: /\b(gtest(_main)?|googletest)\b/i,
  leastStandard: 14,
  headers: ['gtest/gtest.h'],
  libraries: ['gtest_main', 'gtest'],
  vendored(file) {
    const root = /^(.*\/|)include\/gtest\/gtest\.h$/.exec(file)?.[1];
    if (root === undefined) return undefined;
    const sources = [`${root}src/gtest-all.cc`, `${root}src/gtest_main.cc`];
    return { header: 'gtest/gtest.h', includes: [`${root}include`, root], sources };
  },
  cmake: { find: 'GTest', targets: ['GTest::gtest_main', 'gtest_main', 'GTest::Main'] },
  testName: (topic, name) => `${camel(topic).replace(/^\d/, 'The$&')}Test.${camel(name)}`,
  testOpening: (_, testName) => `TEST(${testName.replace('.', ', ')})`,
  fixtureTest(fixture, _, name) {
    const own = camel(name).replaceAll('_', '');
    return { name: `${fixture}.${own}`, opening: `TEST_F(${fixture}, ${own})` };
  },
  truthMacro: 'EXPECT_TRUE',
  assert: (assertion, isRequired) => `${isRequired ? 'ASSERT' : 'EXPECT'}_${macro(assertion)};`,
  protocol,
};
