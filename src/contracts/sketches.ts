// Reads the library's calls in the text of a test or an example, without its branches, loops and helpers. It needs no
// compiler, so it also reads a README.
import type { Api, ApiFunction } from '../program/api.js';
import { constantValues } from '../program/api-spec.js';
import { argumentsAt, bare, stringsIn } from '../program/c-source.js';
import { groupBy } from '../program/lists.js';
import { type Arg, NULL, number, text } from '../program/sequence.js';
import { isUsableText } from './samples.js';

export interface SketchedCall {
  /** The overloads that it may mean. */
  readonly ops: readonly string[];
  /** A literal, or the name of a variable: empty for the last result, and `?` for any other expression. A method's object comes first. */
  readonly args: readonly (Arg | string)[];
  /** The variable that receives the result. */
  readonly target?: string;
}

export type Sketch = readonly SketchedCall[];

/** Reads an argument as it is written at an offset of the code. */
function argumentReader(code: string, constants: ReadonlyMap<string, number>) {
  const qualified = new Map([...constants.keys()].map((name) => [name.replace(/.*::/, ''), name]));
  const assigned = [
    ...code.matchAll(/\b(\w+)\s*(?:\[\d*\])?\s*=\s*((?:(?:"(?:[^"\\\n]|\\.)*"|R"(\w*)\([^]*?\)\3")\s*)+);/g),
  ];
  return (written: string, offset: number): Arg | string => {
    const source = bare(written);
    const variable = /^[&*]?(\w*)(?:\.c_str\(\))?$/.exec(source)?.[1];
    const literal = /^R?"/.test(source)
      ? source
      : assigned.findLast((each) => each[1] === variable && each.index < offset)?.[2];
    const [value] = stringsIn(literal ?? '');
    if (value !== undefined) return isUsableText(value) ? text(value) : '?';
    if (/^(NULL|nullptr)$/.test(source)) return NULL;
    if (/^(true|false)$/i.test(source)) return number(Number(/^t/i.test(source)));
    if (/^-?(0x[\da-f]{1,12}|\d{1,15}(\.\d*)?)[ulf]*$/i.test(source))
      return number(Number(source.replace(/^(-?[\d.]+)f$|[ul]+$/i, '$1')) || 0);
    const names = source.split('|').flatMap((each) => qualified.get(each.trim().replace(/.*::/, '')) ?? []);
    if (names.length > 0) return { kind: 'constant', names };
    return variable ?? (source.endsWith(')') ? '' : '?');
  };
}

/** A call, with the offsets at which it starts and ends. */
type WrittenCall = SketchedCall & { readonly offset: number; readonly end: number };

const shortName = ({ name, owner, form }: ApiFunction): string =>
  (form === 'constructor' ? (owner ?? '') : name).replace(/[<(].*/, '').replace(/.*::/, '');

/** A name, perhaps with template arguments, that is called or declares a variable; or the end of a function. */
const CALL = /(\w+)(?:<[\w:<>*, ]*>)?(?:\s*\(|\s+(\w+)\s*[(;])|^\}/gm;

/** For each function of the code, its calls in the order in which they end. */
export function callsIn(api: Api, code: string): WrittenCall[][] {
  const byName = groupBy([...api.functions, ...(api.typedCalls ?? [])], shortName);
  const argument = argumentReader(code, constantValues(api));
  const bodies: WrittenCall[][] = [[]];
  const pattern = new RegExp(CALL);
  for (let match = pattern.exec(code); match; match = pattern.exec(code)) {
    const { 0: opening, 1: name = '', 2: variable, index: offset } = match;
    if (opening === '}') bodies.push([]);
    const named = byName.get(name)?.filter(({ form }) => variable === undefined || form === 'constructor') ?? [];
    // `return f(` reads like a declaration.
    if (named.length === 0 && variable !== undefined) pattern.lastIndex = offset + name.length;
    const after = offset + opening.length;
    if (named.length === 0) continue;
    const found = opening.endsWith(';') ? { args: [], end: after } : argumentsAt(code, after - 1);
    if (!found) continue;
    const before = code.slice(Math.max(0, offset - 80), offset);
    const [access, receiver = ''] = /(\w*)\)?\s*(?:\.|->)\s*$/.exec(before) ?? [];
    const args = access === undefined ? found.args : [/\)\s*(\.|->)/.test(access) ? '' : receiver, ...found.args];
    const ops = named.filter(
      ({ params, form, variadic }) =>
        (form === 'method') === (access !== undefined) &&
        (params.length === args.length || (variadic && params.length < args.length)),
    );
    const target = variable ?? /(\w+)\s*=\s*(?:\([\w *]+\)\s*|new )?[\w:.>-]*$/.exec(before)?.[1];
    const call = { ops: ops.map((each) => each.name), target, args: args.map((each) => argument(each, offset)) };
    if (ops.length > 0) bodies.at(-1)?.push({ ...call, offset, end: found.end });
  }
  return bodies.filter((calls) => calls.length > 0).map((calls) => calls.sort((a, b) => a.end - b.end));
}
