import type { Constant, CType } from '../program/api.js';
import { floatLiteral } from '../program/c-text.js';
import { type Language, nullOf } from '../program/language.js';
import { JUMP } from '../program/observation.js';
import { tight } from '../program/spell.js';
import type { Ref } from '../program/sequence.js';
import type { Expected } from '../program/test-case.js';
import { numberLiteral, type Variable, wrappedLiteral } from './arguments.js';

export interface Subject {
  /** The C expression whose value is asserted. */
  readonly actual: string;
  readonly type: CType;
  readonly names: readonly Constant[];
  /** The rest of the test makes no sense if this fails. */
  readonly isRequired: boolean;
  readonly language?: Language;
}

export function nameOfValue(value: bigint, names: readonly Constant[]): string | undefined {
  return names.find((each) => BigInt(each.value) === value)?.name;
}

const LINE_WIDTH = 100;

/** The statements that assert `expected`. */
export function assertion(subject: Subject, expected: Expected, variable: (ref: Ref) => Variable | undefined): string {
  const { type, names, isRequired, language = 'c' } = subject;
  // A macro would take a comma between template arguments for the end of its own.
  const actual = /<[^<>()"]*,/.test(subject.actual.replace(/<[^<>,]*>/g, '')) ? `(${subject.actual})` : subject.actual;
  const literal = (text: string): string =>
    wrappedLiteral(text, Math.max(30, LINE_WIDTH - actual.length)).replace(/^"/, ' "');
  switch (expected.kind) {
    case 'thrown':
      if (expected.type === JUMP) return `CHECK_JUMPS(${actual});`;
      return expected.type === '' ? `CHECK_THROWS_ANY(${actual});` : `CHECK_THROWS(${expected.type}, ${actual});`;
    case 'int': {
      const name = nameOfValue(expected.value, names);
      if (type.spelling === 'bool' && language === 'c++')
        return `CHECK(${expected.value === 0n ? `!${tight(actual)}` : actual});`;
      const isUnsigned = type.kind === 'int' && !type.signed && type.bytes >= 4 && name === undefined;
      return `${isRequired ? 'REQUIRE_INT' : isUnsigned ? 'CHECK_UINT' : 'CHECK_INT'}(${actual}, ${name ?? numberLiteral(expected.value, type)});`;
    }
    case 'float':
      if (Number.isNaN(expected.value)) return `CHECK_NAN(${actual});`;
      // The tolerance makes further digits noise, but rounding must not overflow.
      return `CHECK_NEAR(${actual}, ${floatLiteral(Math.abs(expected.value) < 1e308 ? Number(expected.value.toPrecision(Number.isSafeInteger(expected.value) ? 16 : 9)) : expected.value, 8)});`;
    case 'null':
      return `CHECK_NULL(${actual});`;
    case 'pointer': {
      const same = expected.same && variable(expected.same);
      if (same) return `${isRequired ? 'REQUIRE' : 'CHECK'}(${actual} == ${same.name});`;
      return isRequired ? `REQUIRE(${actual} != ${nullOf(language)});` : `CHECK_NOT_NULL(${actual});`;
    }
    case 'text':
      if (expected.length === expected.text.length) return `CHECK_STR(${actual},${literal(expected.text)});`;
      return `CHECK_STARTS(${actual},${literal(expected.text)});\nCHECK_UINT(test_length(${actual}), ${expected.length});`;
    case 'bytes':
      return `CHECK_BYTES(${actual},${literal(expected.text)}, ${expected.text.length});`;
    case 'slice':
      return `CHECK_BYTES((const char *)${tight(actual)} + ${expected.at},${literal(expected.text)}, ${expected.text.length});`;
    case 'copy':
      return `CHECK_BYTES(${actual}, ${variable(expected.of)?.name}, ${expected.size});`;
    case 'elements':
      return expected.values
        .map((value, index) => assertion({ actual: `${actual}[${index}]`, type, names, isRequired }, value, variable))
        .join('\n');
  }
}
