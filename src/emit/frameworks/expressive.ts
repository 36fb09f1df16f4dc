// What Catch2 and doctest share: macros that take an expression apart, and the form of their XML reports.
import { basename } from 'node:path';
import type { Failure, TestReport } from '../../exec/programs/protocol.js';
import { outline } from '../../program/c-source.js';
import type { Framework, FrameworkAssertion } from './framework.js';

const prose = (name: string): string => name.replace(/_+/g, ' ').trim();

/** Spells a number that is compared to six digits. */
type Approximation = (expected: string, isZero: boolean) => string;

function expressiveAssertion(assertion: FrameworkAssertion, isRequired: boolean, approximately: Approximation): string {
  const macro = isRequired ? 'REQUIRE' : 'CHECK';
  switch (assertion.kind) {
    case 'truth': {
      const { condition, expected } = assertion;
      // More brackets keep the macro from taking apart what it cannot.
      const whole = /[^\w\s.:!]|!=/.test(outline(condition).replaceAll('->', '.')) ? `(${condition})` : condition;
      return `${macro}${expected ? '' : '_FALSE'}(${whole});`;
    }
    case 'comparison':
      return `${macro}(${assertion.actual} ${assertion.operator} ${assertion.expected});`;
    case 'text': {
      const { actual, expected } = assertion;
      return `${macro}(test_str(${actual}) == ${/^\s*"/.test(expected) ? expected : `test_str(${expected})`});`;
    }
    case 'near':
      return `${macro}(${assertion.actual} == ${approximately(assertion.expected, Number(assertion.expected) === 0)});`;
    case 'throws':
      return assertion.type
        ? `${macro}_THROWS_AS(${assertion.expression}, ${assertion.type});`
        : `${macro}_THROWS(${assertion.expression});`;
  }
}

export function expressiveSyntax(
  fixtureMacro: string,
  approximately: Approximation,
): Pick<Framework, 'testName' | 'fixtureTest' | 'truthMacro' | 'assert'> {
  const testName = (topic: string, name: string): string => `${prose(topic)}: ${prose(name)}`;
  return {
    testName,
    fixtureTest: (fixture, topic, name) => ({
      name: testName(topic, name),
      opening: `${fixtureMacro}(${fixture}, "${testName(topic, name)}")`,
    }),
    truthMacro: 'CHECK',
    assert: (assertion, isRequired) => expressiveAssertion(assertion, isRequired, approximately),
  };
}

/** Recognises a framework that is one header. `path` matches the folder to search, and then the header's spelling. */
export const singleHeader =
  (path: RegExp): Framework['vendored'] =>
  (file) => {
    const [, folder, header] = path.exec(file) ?? [];
    return folder === undefined || !header ? undefined : { header, includes: [folder], sources: [] };
  };

const ENTITIES: Readonly<Record<string, string>> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };
const decoded = (text = ''): string => text.replace(/&(\w+);/g, (all, name: string) => ENTITIES[name] ?? all);
const attribute = (xml: string, name: string): string => decoded(new RegExp(` ${name}="(.*?)"`).exec(xml)?.[1]);
const element = (xml: string, name: string): string =>
  decoded(new RegExp(`<${name}\\b[^>]*>([^]*?)</${name}>`).exec(xml)?.[1])
    .trim()
    .replaceAll('\n', '\\n');

/** Splits a comparison at its operator. Values are printed with no escapes, so a quote need not close. */
function sidesOf(text: string): [string, string, string] | undefined {
  const operator = /(?: |\\n)([=!<>]=|[<>])(?: |\\n)/;
  const found = operator.exec(outline(text)) ?? operator.exec(text);
  return found ? [text.slice(0, found.index), found[1] ?? '', text.slice(found.index + found[0].length)] : undefined;
}

function failureOf(test: string, xml: string, quote: string): Failure {
  const [macro, original, thrown] = [attribute(xml, 'type'), element(xml, 'Original'), element(xml, 'Exception')];
  const failure = (expression: string, expected: string, actual: string): Failure => ({
    kind: 'assertion',
    ...{ file: basename(attribute(xml, 'filename')), line: Number(attribute(xml, 'line')), test },
    ...{ expression, expected, actual, ground: '' },
  });
  const actual = thrown && `the exception ${thrown}`;
  if (macro.includes('THROWS')) return failure(original, 'an exception of the stated type', actual || 'no exception');
  if (thrown || !xml.startsWith('<Expression'))
    return { kind: 'fault', file: '', test, reason: thrown ? `it threw an exception: ${thrown}` : 'it failed' };
  const [spelled, values] = [sidesOf(original), sidesOf(` ${element(xml, 'Expanded')} `)];
  const isNegated = macro.endsWith('FALSE');
  if (!spelled || !values || isNegated) return failure(original, String(!isNegated), String(isNegated));
  const mark = /^test_(str|start|data)\(/.test(original) ? quote : '';
  const [value, operator, expected] = [mark + values[0].trim() + mark, values[1], mark + values[2].trim() + mark];
  const name = /^[A-Za-z_][\w:]*$/.test(spelled[2]) && /^-?\d+$/.test(expected) ? ` (${spelled[2]})` : '';
  return failure(spelled[0], `${operator === '==' ? '' : `${operator} `}${expected}${name}`, value);
}

/**
 * The library's own output may stand anywhere in the report, and a crash cuts it short, so no XML parser would do.
 * `end` closes the report, and `quote` goes around texts that the framework prints bare.
 */
export function readXmlReport(output: string, end: string, quote = ''): TestReport {
  // The frameworks report a fatal signal, close the report, and then die of it.
  const [before = '', fatal] = output.split(
    /(?:<Expression [^>]*>\s*<Original>\s*\{Unknown[^]*?)?<FatalErrorCondition|<Exception crash="true"/,
  );
  const cases = before
    .split('<TestCase')
    .slice(1)
    .filter((xml) => !/^[^>]* skipped="true"/.test(xml))
    .map((xml) => ({ test: attribute(xml, 'name'), xml }));
  const failed = /<Expression success="false"[^]*?<\/Expression>|<(Exception|Failure)\b[^]*?<\/\1>/g;
  return {
    started: cases.map(({ test }) => test),
    failures: cases.flatMap(({ test, xml }) => (xml.match(failed) ?? []).map((each) => failureOf(test, each, quote))),
    skipped: cases.filter(({ xml }) => /<Skip\b/.test(xml)).map(({ test }) => test),
    isComplete: fatal === undefined && output.includes(end),
  };
}
