// What can be told of a C condition from its text: whether it can fail, whether it changes anything, and its normal form.
import { argumentsOf, calleeOf, child, inner, type Node, numberOf, uncast } from '../../source/syntax-tree.js';

const PURE =
  /^(str(n?len|n?cmp|n?casecmp|r?chr|str|c?spn)|mem(cmp|chr)|f?absf?|l+abs|is[a-z]+|sqrt|pow|floor|ceil|round|fm(ax|in|od))$/;
export const COMPARES_TEXT = /^str(n?|n?case)cmp$/;
/** A condition with more terms has too many combinations to try, and counts as able to fail. */
const MOST_TERMS = 4;
const MIRRORED: Readonly<Record<string, string>> = {
  '<': '>',
  '>': '<',
  '<=': '>=',
  '>=': '<=',
  '==': '==',
  '!=': '!=',
};

const OPERATORS: Readonly<Record<string, (left: number, right: number) => number | boolean>> = {
  '||': (a, b) => a !== 0 || b !== 0,
  '&&': (a, b) => a !== 0 && b !== 0,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => (b === 0 ? 0 : a / b),
  '%': (a, b) => (b === 0 ? 0 : a % b),
  '&': (a, b) => Number(BigInt(Math.trunc(a)) & BigInt(Math.trunc(b))),
  '|': (a, b) => Number(BigInt(Math.trunc(a)) | BigInt(Math.trunc(b))),
  '^': (a, b) => Number(BigInt(Math.trunc(a)) ^ BigInt(Math.trunc(b))),
  '<<': (a, b) => a * 2 ** (b & 63),
  '>>': (a, b) => Math.floor(a / 2 ** (b & 63)),
};

const compact = ({ text }: Node): string => text.replace(/("(?:[^"\\]|\\.)*")|\s+/g, '$1');

/** Works out operators, and leaves all else to `read`. */
export function calculate(whole: Node, read: (term: Node) => number | undefined): number | undefined {
  const node = uncast(whole);
  const of = (field: string): number | undefined => {
    const part = child(node, field);
    return part && calculate(part, read);
  };
  if (node.type === 'unary_expression') {
    const value = of('argument');
    const results: Record<string, number> =
      value === undefined ? {} : { '!': Number(!value), '-': 0 - value, '+': value, '~': -value - 1 };
    return results[node.operator ?? ''];
  }
  if (node.type === 'conditional_expression') {
    const [condition, yes, no] = [of('condition'), of('consequence'), of('alternative')];
    return condition === undefined ? undefined : condition ? yes : no;
  }
  if (node.type !== 'binary_expression') return numberOf(node) ?? read(node);
  const [left, right] = [of('left'), of('right')];
  const result =
    left === undefined || right === undefined ? NaN : Number(OPERATORS[node.operator ?? '']?.(left, right));
  return Number.isFinite(result) ? result : undefined;
}

/** The parts whose values only a run can tell. */
export function termsOf(condition: Node, constants: ReadonlyMap<string, number>): Node[] {
  const terms: Node[] = [];
  calculate(condition, (term) => {
    if (!constants.has(term.text) && !/literal|concatenated|sizeof/.test(term.type)) terms.push(term);
    return 1;
  });
  return terms;
}

/** What a condition is about, whatever it expects of it. */
export function subjectsOf(condition: Node, constants: ReadonlyMap<string, number>): string[] {
  return termsOf(condition, constants).flatMap((term) =>
    PURE.test(calleeOf(term) ?? '')
      ? argumentsOf(term).flatMap((each) => subjectsOf(each, constants))
      : [compact(term)],
  );
}

/** The condition's truth for many values of its terms. These may miss the few values that would make it true. */
export function outcomesOf(condition: Node, constants: ReadonlyMap<string, number>): Set<boolean> {
  const names = [...new Set(termsOf(condition, constants).map(compact))];
  if (names.length > MOST_TERMS) return new Set([true, false]);
  const fixed = (node: Node): number[] => {
    const value = calculate(node, ({ text }) => constants.get(text));
    return value === undefined ? node.children.flatMap(fixed) : [value];
  };
  const around = [0, ...fixed(condition).slice(0, 4)].flatMap((each) => [each - 1, each, each + (each % 1 ? 1e-9 : 1)]);
  const values = [...new Set(around), -1e6, 1e6];
  const truth = (choice: number): boolean =>
    calculate(condition, (term) => {
      const [first, second] = argumentsOf(term).map((each) => compact(uncast(each)));
      const name = calleeOf(term) ?? '';
      if (name.endsWith('cmp') && first === second) return 0;
      if (/^(same_text|same_bytes|near|contains)$/.test(name) && first === second) return 1;
      const place = names.indexOf(compact(term));
      const value =
        place < 0
          ? (constants.get(term.text) ?? 1)
          : values[Math.floor(choice / values.length ** place) % values.length];
      return /^(strn?len|f?absf?|l+abs)$/.test(name) ? Math.abs(value ?? 0) : value;
    }) !== 0;
  const outcomes = new Set<boolean>();
  for (let choice = 0; choice < values.length ** names.length && outcomes.size < 2; choice++)
    outcomes.add(truth(choice));
  return outcomes;
}

/** The outermost parts that may change something. `onlyObserverCalls` says which of the library's functions do not. */
export function effectsIn(node: Node, onlyObserverCalls: (name: string) => boolean): Node[] {
  const acts =
    node.type === 'call_expression'
      ? !PURE.test(calleeOf(node) ?? '') && !onlyObserverCalls(calleeOf(node) ?? '') && !isCast(node)
      : /^(assignment|update|comma|gnu_asm)_expression$|^compound_statement$/.test(node.type);
  return acts ? [node] : node.children.flatMap((each) => effectsIn(each, onlyObserverCalls));
}

/** The grammar reads `(size_t)(n)` as a call. */
const isCast = (call: Node): boolean => /^\(\w+_t\)$/.test(child(call, 'function')?.text ?? '');

/** Equal for conditions that differ only in spelling, such as `n > 0` and `1 <= n`. */
export function normalForm(whole: Node, constants: ReadonlyMap<string, number>): string {
  const node = inner(whole);
  const [left, right, argument] = [child(node, 'left'), child(node, 'right'), child(node, 'argument')];
  const { operator = '' } = node;
  if (operator === '!' && argument) return `${compact(uncast(argument))}==0`;
  if (left && right && (operator === '&&' || operator === '||'))
    return `(${[left, right]
      .map((side) => normalForm(side, constants))
      .sort()
      .join(operator)})`;
  const mirrored = MIRRORED[operator];
  if (!left || !right || !mirrored) return `${compact(uncast(node))}!=0`;
  const [a = '', b = ''] = [left, right].map(
    (side) => calculate(side, ({ text }) => constants.get(text)) ?? compact(uncast(side)),
  );
  const isSwapped = typeof a === typeof b ? a > b : typeof a === 'number';
  const [subject, relation, bound] = isSwapped ? [b, mirrored, a] : [a, operator, b];
  const isStrict =
    typeof bound === 'number' && Number.isInteger(bound) && relation.length === 1 && !/\d\./.test(node.text);
  return isStrict ? `${subject}${relation}=${bound + (relation === '>' ? 1 : -1)}` : `${subject}${relation}${bound}`;
}
