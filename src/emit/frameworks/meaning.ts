// What each assertion of the plain suite means, in terms that every framework has.
import { masked, outline } from '../../program/c-source.js';
import type { Relational, SuiteAssertion } from '../code.js';
import type { FrameworkAssertion } from './framework.js';
import type { OperandTypes } from './operand-types.js';

/** Only round brackets hide a comma from a macro. */
function asArgument(text: string): string {
  let code = masked(text);
  while (/\([^()]*\)/.test(code)) code = code.replace(/\([^()]*\)/g, '');
  return code.includes(',') ? `(${text})` : text;
}

const asOperand = (text: string): string =>
  /[<>=?|^]| & |&&/.test(outline(text).replaceAll('->', '__')) ? `(${text})` : asArgument(text);
const truth = (condition: string, expected = true): FrameworkAssertion => ({
  kind: 'truth',
  condition: asArgument(condition),
  expected,
});
const comparison = (actual: string, operator: Relational, expected: string): FrameworkAssertion => ({
  kind: 'comparison',
  actual: asOperand(actual),
  operator,
  expected: asOperand(expected),
});
const isNull = (text: string): boolean => text === 'NULL' || text === 'nullptr';

/** The frameworks compare inside templates, where a literal is no longer known to be positive, or to be a null pointer. */
function compared(
  { form, operands: [left = '', right = ''], operator = '==' }: SuiteAssertion,
  types?: OperandTypes,
): FrameworkAssertion {
  const whole = `${left} ${operator} ${right}`;
  if (isNull(right)) return comparison(left, operator, 'nullptr');
  if (!types)
    return form === '' ? truth(whole) : comparison(`static_cast<long>(${left})`, '==', `static_cast<long>(${right})`);
  const kinds = [types.left, types.right];
  const are = (...some: OperandTypes['left'][]): boolean => kinds.every((kind) => some.includes(kind));
  if (types.left === 'bool' && operator === '==' && /^([01]|true|false)$/.test(right))
    return truth(left, right === '1' || right === 'true');
  // Some frameworks would compare the texts, where the test means the addresses.
  if (form === '' && (kinds.includes('text') || kinds.includes('other'))) return truth(whole);
  if (types.areAlike || are('unsigned') || are('pointer') || are('real') || (are('signed', 'named') && !are('named')))
    return comparison(left, operator, right);
  if (types.left === 'unsigned' && /^(\d+|0x[\da-f]+)L?$/.test(right))
    return comparison(
      left,
      operator,
      right.replace(/L$|$/, (long) => (long ? 'UL' : 'u')),
    );
  if (form === '') return truth(whole);
  const type = kinds.includes('unsigned') ? 'unsigned long' : 'long';
  const converted = (text: string, kind: OperandTypes['left']): string =>
    kind === (type === 'long' ? 'signed' : 'unsigned') ? text : `static_cast<${type}>(${text})`;
  return comparison(converted(left, types.left), '==', converted(right, types.right));
}

/** `types` are those of the two values that it compares, if clang could tell them. */
export function meaningOf(check: SuiteAssertion, types?: OperandTypes): FrameworkAssertion {
  const [first = '', second = '', third = ''] = check.operands;
  const [actual, expected] = [asOperand(first), asOperand(second)];
  const all = check.operands.join(', ');
  switch (check.form) {
    case '':
      if (check.operator) return compared(check, types);
      return /^![\w.:]+$/.test(outline(all).replaceAll('->', '.')) ? truth(all.slice(1), false) : truth(all);
    case 'INT':
    case 'UINT':
      return compared(check, types);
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
      return types?.left === 'text' && types.right === 'text'
        ? { kind: 'text', actual, expected }
        : truth(`test_same_text(${all})`);
    case 'STARTS':
      return comparison(`test_start(${first}, ${check.length})`, '==', second);
    case 'BYTES':
      return comparison(`test_data(${first}, ${third})`, '==', `test_data(${second}, ${third})`);
    case 'THROWS':
      return { kind: 'throws', type: first, expression: asArgument(check.operands.slice(1).join(', ')) };
    case 'THROWS_ANY':
      return { kind: 'throws', expression: asArgument(all) };
    case 'JUMPS':
      return truth(`test_jumps([&] { ${all}; })`);
  }
}
