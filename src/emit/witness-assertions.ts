// A pinned value as a witness asserts it, with no macro.
import { pointee } from '../program/api.js';
import { floatLiteral, stringLiteral } from '../program/c-text.js';
import { floatIn, TOLERANCE } from '../program/divergence.js';
import { nullOf } from '../program/language.js';
import { JUMP } from '../program/observation.js';
import { tight } from '../program/spell.js';
import type { Ref } from '../program/sequence.js';
import type { Expected } from '../program/test-case.js';
import { numberLiteral, type Variable } from './arguments.js';
import { type AssertedValue, nameOfValue } from './assertions.js';

const LONGEST_SHOWN = 200;

/** `claim` is said in words, and `found` is a format with its arguments. */
function failure(claim: string, found: string, ...args: string[]): string[] {
  const format = stringLiteral(`should hold: ${claim.replaceAll('%', '%%')}\nbut ${found}\n`);
  return [`fprintf(stderr, ${[format, ...args].join(format.length > 60 ? ',\n            ' : ', ')});`, 'return 1;'];
}

const block = (opening: string, lines: readonly string[], closing = '}'): string =>
  [`${opening} {`, ...lines.map((line) => `    ${line}`), closing].join('\n');

function near(actual: string, value: number, bytes: number): string {
  const found = failure(`${actual} is about ${value}`, 'it is %.17g', `(double)${tight(actual)}`);
  if (Number.isNaN(value)) return block(`if (${actual} == ${actual})`, found);
  if (!Number.isFinite(value)) return block(`if (!(${actual} ${value > 0 ? '> 1.79e308' : '< -1.79e308'}))`, found);
  if (value === 0) return block(`if (${actual} != 0)`, found);
  const margin = (TOLERANCE[bytes] ?? 0) / 2;
  return block(
    `if (!(${actual} / ${floatLiteral(value, 8)} > 1 - ${margin} && ${actual} / ${floatLiteral(value, 8)} < 1 + ${margin}))`,
    found,
  );
}

function thrown(call: string, type: string): string {
  const returned = [
    `(void)${tight(call)};`,
    ...failure(`the call ${type === JUMP ? 'reports an error' : `throws ${type}`.trim()}`, 'it returned'),
  ];
  if (type === JUMP) return `test_may_jump = 1;\n${block('if (setjmp(test_jump) == 0)', returned)}\ntest_may_jump = 0;`;
  return block('try', returned, `} catch (${type === '' ? '...' : `const ${type} &`}) {\n}`);
}

function slice({ actual, type }: AssertedValue, expected: Extract<Expected, { kind: 'slice' }>): string {
  const { at, text } = expected;
  const element = pointee(type) ?? type;
  if (element.kind === 'float') return near(`${actual}[${at / element.bytes}]`, floatIn(expected), element.bytes);
  if (element.kind === 'int' && element.bytes > 1 && element.bytes === text.length) {
    const bits = Buffer.from(text.padEnd(8, '\0'), 'latin1').readBigUInt64LE();
    const value = element.signed ? BigInt.asIntN(8 * element.bytes, bits) : bits;
    return failUnless(
      { actual: `${actual}[${at / element.bytes}]`, type: element, names: [], isRequired: false },
      { kind: 'int', value },
      () => undefined,
    );
  }
  const [bytes, last] = [`((const unsigned char *)${tight(actual)})`, at + text.length - 1];
  // A string may end sooner, so the bytes are read one by one.
  const compare = type.kind === 'pointer' && !text.slice(0, -1).includes('\0') ? 'strncmp' : 'memcmp';
  return block(
    `if (${compare}((const char *)${tight(actual)}${at > 0 ? ` + ${at}` : ''}, ${stringLiteral(text)}, ${text.length}) != 0)`,
    failure(`byte ${last} of ${actual} is ${text.charCodeAt(text.length - 1)}`, 'it is %d', `${bytes}[${last}]`),
  );
}

/** A statement that says what it found and returns 1, unless the value is as expected. */
export function failUnless(
  subject: AssertedValue,
  expected: Expected,
  variable: (ref: Ref) => Variable | undefined,
): string {
  const { actual, type, names, language = 'c' } = subject;
  const none = nullOf(language);
  switch (expected.kind) {
    case 'thrown':
      return thrown(actual, expected.type);
    case 'int': {
      const value = nameOfValue(expected.value, names) ?? numberLiteral(expected.value, type);
      return block(
        `if (${actual} != ${value})`,
        failure(`${actual} is ${value}`, 'it is %ld', `(long)${tight(actual)}`),
      );
    }
    case 'float':
      return near(actual, expected.value, type.kind === 'float' ? type.bytes : 8);
    case 'null':
      return block(`if (${actual} != ${none})`, failure(`${actual} is NULL`, 'it is not'));
    case 'text': {
      const text = `(const char *)${tight(actual)}`;
      const isWhole = expected.length === expected.text.length && expected.length <= LONGEST_SHOWN;
      const unlike = isWhole
        ? `strcmp(${text}, ${stringLiteral(expected.text)}) != 0`
        : `strlen(${text}) != ${expected.length}`;
      const claim = isWhole ? `${actual} is "${expected.text}"` : `${actual} has ${expected.length} bytes`;
      return block(
        `if (${actual} == ${none} || ${unlike})`,
        failure(claim, `it is "%.${LONGEST_SHOWN}s"`, `${actual} ? ${text} : "(NULL)"`),
      );
    }
    case 'slice':
      return slice(subject, expected);
    default: {
      const same = expected.kind === 'pointer' && expected.same && variable(expected.same)?.name;
      return same
        ? block(`if (${actual} != ${same})`, failure(`${actual} is ${same}`, 'it is another pointer'))
        : block(`if (${actual} == ${none})`, failure(`${actual} is not NULL`, 'it is'));
    }
  }
}
