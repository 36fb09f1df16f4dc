// Reads the assertions of a plain program, and says what each means in terms that every framework has.
import { argumentRanges, closing, masked, outline, stringsIn } from '../../program/c-source.js';
import { edited, type Range } from '../../program/text-edit.js';
import type { Assertion, Operator } from './framework.js';

/** One statement that uses a macro of holdfast_check.h. */
export interface Check extends Range {
  /** What follows CHECK or REQUIRE in the macro's name, such as INT. */
  readonly form: string;
  readonly isRequired: boolean;
  readonly args: readonly string[];
  /** Where it compares two values, whose types then decide how it is written. */
  readonly operator?: Operator;
}

/** In the order of their numbers in runtime/operands.h. An unscoped enum is `named`. */
const KINDS = ['other', 'bool', 'signed', 'unsigned', 'named', 'scoped', 'real', 'text', 'pointer'] as const;

export interface Operands {
  readonly left: (typeof KINDS)[number];
  readonly right: (typeof KINDS)[number];
  readonly areAlike: boolean;
}

/** A condition's two sides, if it is one comparison and no more. */
function comparisonIn(condition: string): Pick<Check, 'args' | 'operator'> | undefined {
  const flat = outline(condition).replaceAll('->', '__');
  const [found, ...others] = flat.matchAll(/[=!<>]=|<<|>>|[<>=?|^]| & |&&/g);
  if (!found || others.length > 0 || !/^([=!<>]=|[<>])$/.test(found[0])) return undefined;
  const args = [condition.slice(0, found.index).trim(), condition.slice(found.index + found[0].length).trim()];
  return { args, operator: found[0] as Operator };
}

export function checksIn(source: string): Check[] {
  const code = masked(source);
  return [...code.matchAll(/\b(CHECK|REQUIRE)(?:_([A-Z_]+))?\(/g)].flatMap(
    ({ 0: head, 1: word, 2: form = '', index }) => {
      const open = index + head.length - 1;
      const close = closing(code, open);
      if (code[close + 1] !== ';') return [];
      const args = argumentRanges(source, code, open).map(({ start, end }) =>
        source.slice(start, end).replace(/^ /, ''),
      );
      const operator = /^(U?INT|SAME_TEXT)$/.test(form) ? '==' : undefined;
      const compared = form === '' ? comparisonIn(source.slice(open + 1, close)) : undefined;
      return [{ start: index, end: close + 2, form, isRequired: word === 'REQUIRE', args, operator, ...compared }];
    },
  );
}

/** The program as one that makes clang tell the types in each comparison, when runtime/operands.h comes before it. */
export function askingForOperands(source: string, checks: readonly Check[]): string {
  return edited(
    source,
    checks.flatMap(({ start, end, args, operator }, index) =>
      operator ? [{ start, end, text: `holdfast_tell<${index}>(holdfast_operands(${args.join(', ')}));` }] : [],
    ),
  );
}

/** Clang's answers, by the index of the check. */
export function operandsIn(output: string): Map<number, Operands> {
  return new Map(
    [...output.matchAll(/'holdfast_tell<(\d+), (\d+), (\d+), (\d+)>' is deprecated/g)].map(
      ([, index, left, right, alike]) => [
        Number(index),
        { left: KINDS[Number(left)] ?? 'other', right: KINDS[Number(right)] ?? 'other', areAlike: alike === '1' },
      ],
    ),
  );
}

/** Only round brackets hide a comma from a macro. */
function asArgument(text: string): string {
  let code = masked(text);
  while (/\([^()]*\)/.test(code)) code = code.replace(/\([^()]*\)/g, '');
  return code.includes(',') ? `(${text})` : text;
}

const asOperand = (text: string): string =>
  /[<>=?|^]| & |&&/.test(outline(text).replaceAll('->', '__')) ? `(${text})` : asArgument(text);
const truth = (condition: string, expected = true): Assertion => ({
  kind: 'truth',
  condition: asArgument(condition),
  expected,
});
const comparison = (actual: string, operator: Operator, expected: string): Assertion => ({
  kind: 'comparison',
  actual: asOperand(actual),
  operator,
  expected: asOperand(expected),
});
const isNull = (text: string): boolean => text === 'NULL' || text === 'nullptr';

/** The frameworks compare inside templates, where a literal is no longer known to be positive, or to be a null pointer. */
function compared({ form, args: [left = '', right = ''], operator = '==' }: Check, operands?: Operands): Assertion {
  const whole = `${left} ${operator} ${right}`;
  if (isNull(right)) return comparison(left, operator, 'nullptr');
  if (!operands)
    return form === '' ? truth(whole) : comparison(`static_cast<long>(${left})`, '==', `static_cast<long>(${right})`);
  const kinds = [operands.left, operands.right];
  const are = (...some: Operands['left'][]): boolean => kinds.every((kind) => some.includes(kind));
  if (operands.left === 'bool' && operator === '==' && /^([01]|true|false)$/.test(right))
    return truth(left, right === '1' || right === 'true');
  // Some frameworks would compare the texts, where the test means the addresses.
  if (form === '' && (kinds.includes('text') || kinds.includes('other'))) return truth(whole);
  if (
    operands.areAlike ||
    are('unsigned') ||
    are('pointer') ||
    are('real') ||
    (are('signed', 'named') && !are('named'))
  )
    return comparison(left, operator, right);
  if (operands.left === 'unsigned' && /^(\d+|0x[\da-f]+)L?$/.test(right))
    return comparison(
      left,
      operator,
      right.replace(/L$|$/, (long) => (long ? 'UL' : 'u')),
    );
  if (form === '') return truth(whole);
  const type = kinds.includes('unsigned') ? 'unsigned long' : 'long';
  const converted = (text: string, kind: Operands['left']): string =>
    kind === (type === 'long' ? 'signed' : 'unsigned') ? text : `static_cast<${type}>(${text})`;
  return comparison(converted(left, operands.left), '==', converted(right, operands.right));
}

/** Nothing, for a macro that is not one of holdfast_check.h. */
export function meaningOf(check: Check, operands?: Operands): Assertion | undefined {
  const [first = '', second = '', third = ''] = check.args;
  const [actual, expected] = [asOperand(first), asOperand(second)];
  const all = check.args.join(', ');
  switch (check.form) {
    case '':
      if (check.operator) return compared(check, operands);
      return /^![\w.:]+$/.test(outline(all).replaceAll('->', '.')) ? truth(all.slice(1), false) : truth(all);
    case 'INT':
    case 'UINT':
      return compared(check, operands);
    case 'NEAR':
      return { kind: 'near', actual, expected };
    case 'NAN':
      return truth(`std::isnan(${all})`);
    case 'NULL':
    case 'NOT_NULL':
      return comparison(all, check.form === 'NULL' ? '==' : '!=', 'nullptr');
    case 'STR':
      return { kind: 'text', actual, expected };
    case 'SAME_TEXT':
      return operands?.left === 'text' && operands.right === 'text'
        ? { kind: 'text', actual, expected }
        : truth(`test_same_text(${all})`);
    case 'STARTS':
      return comparison(`test_start(${first}, ${stringsIn(second).join('').length})`, '==', second);
    case 'BYTES':
      return comparison(`test_data(${first}, ${third})`, '==', `test_data(${second}, ${third})`);
    case 'THROWS':
      return { kind: 'throws', type: first, expression: asArgument(check.args.slice(1).join(', ')) };
    case 'THROWS_ANY':
      return { kind: 'throws', expression: asArgument(all) };
    case 'JUMPS':
      return truth(`test_jumps([&] { ${all}; })`);
    default:
      return undefined;
  }
}
