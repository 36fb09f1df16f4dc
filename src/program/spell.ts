// Writes an operation as source text. Its arguments come as C would pass them: an object by its address.
import type { CType, Param } from './api.js';
import type { Operation } from './operation.js';

/** Whether a member access or a prefix operator may be put to it without brackets. */
function isTight(text: string): boolean {
  let bare = text.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, '').replaceAll('->', '.');
  for (let before = ''; before !== bare; )
    [before, bare] = [bare, bare.replace(/\([^()]*\)|\[[^[\]]*\]|\{[^{}]*\}/g, '@')];
  for (let before = ''; before !== bare; ) [before, bare] = [bare, bare.replace(/(?<=\w)<[^<>]*>/g, '')];
  return /^[\w.:@]*$/.test(bare);
}

export const tight = (text: string): string => (isTight(text) ? text : `(${text})`);
export const objectAt = (address: string): string => (address.startsWith('&') ? address.slice(1) : `*${address}`);
const memberOf = (address: string): string => (address.startsWith('&') ? `${address.slice(1)}.` : `${address}->`);

function raised({ type: { cpp }, isExact }: Param, text: string): string {
  if (!cpp) return text;
  if (cpp.passing === 'moved') return `std::move(${objectAt(text)})`;
  if (cpp.passing !== 'converted') return objectAt(text);
  if (!isExact) return text;
  // With round brackets around a name, the whole could read as a declaration.
  return /^\w+$/.test(text) ? `${cpp.spelling}{${text}}` : `${cpp.spelling}(${text})`;
}

/** The expression or statement, given the text of each argument. */
export function spellOperation(operation: Operation, args: readonly string[]): string {
  const [first = '', ...rest] = args;
  const { pattern, params } = operation;
  if (pattern !== undefined)
    return pattern.replace(/\$(\d+)([.[(]?)/g, (_, at: string, next: string) => {
      const [param, text = ''] = [params[Number(at)], args[Number(at)]];
      if (next === '.') return memberOf(text);
      const value = param ? raised(param, text) : text;
      return next === '' ? value : tight(value) + next;
    });
  if (operation.kind === 'read') return memberOf(first) + operation.field.name;
  if (operation.kind === 'write')
    return rest.map((value, index) => `${memberOf(first)}${params[index + 1]?.name} = ${value}`).join(';\n');
  return `${operation.name}(${args.join(', ')})`;
}

/** A result as the C value that stands for it. A string lasts to the end of the statement. */
export function lowered({ cpp }: CType, text: string): string {
  if (cpp?.passing === 'string') return `${tight(text)}.c_str()`;
  if (cpp?.passing === 'view') return `test_string(${text}).c_str()`;
  return cpp?.passing === 'reference' ? `&${tight(text)}` : text;
}
