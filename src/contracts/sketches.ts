// What a test of the project's own does, without its branches, loops and helpers. The search fills in the rest.
import { bare, stringsIn } from '../program/c-source.js';
import { type Arg, NULL, number, text } from '../program/sequence.js';
import type { WrittenCall } from './call-sites.js';
import { isUsableText } from './samples.js';

export interface SketchedCall {
  readonly ops: readonly string[];
  /** A literal, or the name of a variable: empty for the last result, and `?` for any other expression. */
  readonly args: readonly (Arg | string)[];
  readonly target?: string;
}

export type Sketch = readonly SketchedCall[];

export function sketcher(
  code: string,
  constants: ReadonlyMap<string, number>,
): (calls: readonly WrittenCall[]) => Sketch {
  const qualified = new Map([...constants.keys()].map((name) => [name.replace(/.*::/, ''), name]));
  const assigned = [
    ...code.matchAll(/\b(\w+)\s*(?:\[\d*\])?\s*=\s*((?:(?:"(?:[^"\\\n]|\\.)*"|R"(\w*)\([^]*?\)\3")\s*)+);/g),
  ];
  const argument = (written: string, offset: number): Arg | string => {
    const source = bare(written);
    const variable = /^[&*]?(\w*)(?:\.c_str\(\))?$/.exec(source)?.[1];
    const literal = /^R?"/.test(source)
      ? source
      : assigned.findLast((each) => each[1] === variable && each.index < offset)?.[2];
    const [value] = stringsIn(literal ?? '');
    if (value !== undefined) return isUsableText(value) ? text(value) : '?';
    if (/^(NULL|nullptr)$/.test(source)) return NULL;
    if (/^(true|false)$/i.test(source)) return number(Number(/^t/i.test(source)));
    if (/^-?(0x[\da-f]{1,12}|\d{1,15}(\.\d+)?)[ulf]*$/i.test(source))
      return number(Number(source.replace(/^(-?[\d.]+)f$|[ul]+$/i, '$1')) || 0);
    const names = source.split('|').map((each) => qualified.get(each.trim().replace(/.*::/, '')));
    if (names.every((name) => name !== undefined)) return { kind: 'constant', names };
    return variable ?? (source.endsWith(')') ? '' : '?');
  };
  return (calls) =>
    calls.map(({ ops, args, target, offset }) => ({ ops, target, args: args.map((each) => argument(each, offset)) }));
}
