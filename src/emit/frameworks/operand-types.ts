// How a framework must write a comparison depends on the types of its sides. Clang is made to tell them in warnings.
import { plainText, type SuiteAssertion } from '../code.js';
import { PLAIN, printFile, type SuiteFile } from '../suite-file.js';

/** In the order of their numbers in runtime/operands.h. An unscoped enum is `named`. */
const KINDS = ['other', 'bool', 'signed', 'unsigned', 'named', 'scoped', 'real', 'text', 'pointer'] as const;

export interface OperandTypes {
  readonly left: (typeof KINDS)[number];
  readonly right: (typeof KINDS)[number];
  readonly areAlike: boolean;
}

/** `diagnose` gives what clang says of a program that has runtime/operands.h before it. */
export async function operandTypesIn(
  file: SuiteFile,
  diagnose: (program: string) => Promise<string>,
): Promise<Map<SuiteAssertion, OperandTypes>> {
  const asked: SuiteAssertion[] = [];
  const assertion = (each: SuiteAssertion): string =>
    each.operator || ['INT', 'UINT', 'SAME_TEXT'].includes(each.form)
      ? `${each.head ?? ''} holdfast_tell<${asked.push(each) - 1}>(holdfast_operands(${each.operands.join(', ')}));`
      : plainText(each);
  const output = await diagnose(printFile(file, { ...PLAIN, assertion }).text);
  const types = new Map<SuiteAssertion, OperandTypes>();
  for (const told of output.matchAll(/'holdfast_tell<(\d+), (\d+), (\d+), (\d+)>' is deprecated/g)) {
    const [index = -1, left = 0, right = 0, alike] = told.slice(1).map(Number);
    const each = asked[index];
    if (each) types.set(each, { left: KINDS[left] ?? 'other', right: KINDS[right] ?? 'other', areAlike: alike === 1 });
  }
  return types;
}
