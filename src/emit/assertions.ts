// A pinned value as a test of the suite asserts it.
import type { Constant, CType } from '../program/api.js';
import { floatLiteral } from '../program/c-text.js';
import { type Language, nullOf } from '../program/language.js';
import { JUMP } from '../program/observation.js';
import { tight } from '../program/spell.js';
import type { Ref } from '../program/sequence.js';
import type { Expected } from '../program/test-case.js';
import { numberLiteral, type Variable, wrappedLiteral } from './arguments.js';
import type { SuiteAssertion, TestStatement } from './code.js';

/** A value that a test pins. */
export interface AssertedValue {
  /** The C expression that gives it. */
  readonly actual: string;
  readonly type: CType;
  /** The constants that it may be spelled as. */
  readonly names: readonly Constant[];
  /** The rest of the test makes no sense if this fails. */
  readonly isRequired: boolean;
  readonly language?: Language;
  /** Where `actual` is a call of a comparison operator. */
  readonly comparison?: Pick<SuiteAssertion, 'operands' | 'operator'>;
}

/** Gives the statements that assert `expected` of a value. `variable` finds the other values that it names. */
export type PinPrinter<T = TestStatement> = (
  value: AssertedValue,
  expected: Expected,
  variable: (ref: Ref) => Variable | undefined,
) => T[];

export function nameOfValue(value: bigint, names: readonly Constant[]): string | undefined {
  return names.find((each) => BigInt(each.value) === value)?.name;
}

const LINE_WIDTH = 100;

export const requireNotNull = (pointer: string, language: Language): SuiteAssertion => ({
  form: '',
  operands: [pointer, nullOf(language)],
  operator: '!=',
  isRequired: true,
});

/** The tolerance makes further digits noise, but rounding must not overflow. */
const rounded = (value: number): number =>
  Math.abs(value) < 1e308 ? Number(value.toPrecision(Number.isSafeInteger(value) ? 16 : 9)) : value;

export const assertionsFor: PinPrinter<SuiteAssertion> = (value, expected, variable) => {
  const { type, names, isRequired, language = 'c' } = value;
  // A macro would take a comma between template arguments for the end of its own.
  const actual = /<[^<>()"]*,/.test(value.actual.replace(/<[^<>,]*>/g, '')) ? `(${value.actual})` : value.actual;
  const literal = (text: string): string => wrappedLiteral(text, Math.max(30, LINE_WIDTH - actual.length));
  const check = (form: SuiteAssertion['form'], ...operands: string[]): SuiteAssertion => ({ form, operands });
  switch (expected.kind) {
    case 'thrown':
      if (expected.type === JUMP) return [check('JUMPS', actual)];
      return [expected.type === '' ? check('THROWS_ANY', actual) : check('THROWS', expected.type, actual)];
    case 'int': {
      if (type.spelling === 'bool' && language === 'c++')
        return expected.value === 0n
          ? [check('', `!${tight(actual)}`)]
          : [{ ...check('', actual), ...(actual === value.actual && value.comparison) }];
      const name = nameOfValue(expected.value, names);
      const isUnsigned = type.kind === 'int' && !type.signed && type.bytes >= 4 && name === undefined;
      const form = isUnsigned && !isRequired ? 'UINT' : 'INT';
      return [{ ...check(form, actual, name ?? numberLiteral(expected.value, type)), isRequired }];
    }
    case 'float':
      if (Number.isNaN(expected.value)) return [check('NAN', actual)];
      return [check('NEAR', actual, floatLiteral(rounded(expected.value), 8))];
    case 'null':
      return [check('NULL', actual)];
    case 'pointer': {
      const same = expected.same && variable(expected.same);
      if (same) return [{ ...check('', actual, same.name), operator: '==', isRequired }];
      return [isRequired ? requireNotNull(actual, language) : check('NOT_NULL', actual)];
    }
    case 'text':
      if (expected.length === expected.text.length) return [check('STR', actual, literal(expected.text))];
      return [
        { ...check('STARTS', actual, literal(expected.text)), length: expected.text.length },
        check('UINT', `test_length(${actual})`, String(expected.length)),
      ];
    case 'bytes':
    case 'slice': {
      const start = expected.kind === 'slice' ? `(const char *)${tight(actual)} + ${expected.at}` : actual;
      return [check('BYTES', start, literal(expected.text), String(expected.text.length))];
    }
    case 'copy':
      return [check('BYTES', actual, `${variable(expected.of)?.name}`, String(expected.size))];
    case 'elements':
      return expected.values.flatMap((element, index) =>
        assertionsFor({ actual: `${actual}[${index}]`, type, names, isRequired }, element, variable),
      );
  }
};
