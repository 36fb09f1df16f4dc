// How many elements a call needs in a buffer, where that follows from its other arguments.
import type { ApiSpec, Callable } from './api-spec.js';
import { type Evidence, lengthPosition, type SizeFactor, sizeDemand } from './contract.js';
import { evaluate } from './evaluate.js';
import { literal, printExpression, rewrite } from './expression.js';
import { type Arg, isBytes, lengthOf, number, refIn, type Step } from './sequence.js';

/** The most elements that are given. Each of an array's is written out in the sequence. */
export const mostElements = ({ kind }: Arg): number => (kind === 'array' ? 2048 : 65_536);
/** Stands in for the factor of an object that came from a function not known to set it. */
const UNKNOWN_FACTOR = 16;
const LONGEST_PADDED = 64;

/** The largest that any call has set, since a later one may have been refused. */
function factorOf(
  spec: ApiSpec,
  { object, setBy }: SizeFactor,
  step: Step,
  earlier: readonly Step[],
): number | undefined {
  const source = refIn(step.args[object])?.step;
  const values = earlier.flatMap(({ id, op, args }) => {
    const setter = setBy.find(({ name }) => name === op);
    const isOnIt = setter && (id === source || args.some((arg) => refIn(arg)?.step === source));
    return isOnIt ? [spec.valueOf(args[setter.index]) ?? Number.NaN] : [];
  });
  return values.length === 0 ? UNKNOWN_FACTOR : values.some(Number.isNaN) ? undefined : Math.max(1, ...values);
}

/** Undefined if the contract has no formula for the buffer at `index`, or only a run will tell its value. */
export function neededSize(spec: ApiSpec, step: Step, index: number, earlier: readonly Step[]): number | undefined {
  const { sizes, contract } = spec.get(step.op);
  const formula = sizes.get(index);
  if (!formula) return undefined;
  const measured = rewrite(formula, (part) => {
    const [operand] = part.kind === 'builtin' && part.name === 'strlen' ? part.args : [];
    const arg = operand?.kind === 'param' ? step.args[operand.index] : undefined;
    if (!arg || !isBytes(arg)) return undefined;
    return literal(arg.kind === 'text' ? `${arg.text}\0`.indexOf('\0') : arg.size);
  });
  const size = evaluate(measured, ({ kind, index: at }) => {
    const arg = step.args[at];
    return kind === 'capacity' ? lengthOf(arg) : spec.valueOf(arg?.kind === 'cell' ? arg.initial : arg);
  });
  const scale = contract.sizeFactors?.find(({ buffer }) => buffer === index);
  const factor = scale ? factorOf(spec, scale, step, earlier) : 1;
  return size === undefined || factor === undefined ? undefined : Math.ceil(Number(size) * factor);
}

/** The harness checks every formula, but knows nothing of the factors. */
export function meetsFactors(spec: ApiSpec, step: Step, earlier: readonly Step[]): boolean {
  return (spec.get(step.op).contract.sizeFactors ?? []).every(
    ({ buffer }) =>
      step.args[buffer]?.kind === 'null' ||
      (lengthOf(step.args[buffer]) ?? 0) >= (neededSize(spec, step, buffer, earlier) ?? Number.POSITIVE_INFINITY),
  );
}

/** A buffer with `size` elements, and as much of its content as fits. */
export function resized(arg: Arg, size: number): Arg {
  if (arg.kind === 'array') {
    const filler = arg.items[0]?.kind === 'text' ? arg.items[0] : number(0);
    return { ...arg, items: Array.from({ length: size }, (_, at) => arg.items[at] ?? filler) };
  }
  if (arg.kind !== 'text') return 'size' in arg ? { ...arg, size } : arg;
  const text = arg.text.replaceAll('\0', '') || 'a';
  return size <= Math.max(LONGEST_PADDED, arg.text.length)
    ? { kind: 'text', text: arg.text.padEnd(size, text).slice(0, size) }
    : { kind: 'repeat', text, size };
}

/**
 * What the size of a buffer rests on.
 * - stated: its type, an attribute, the docs or the user give it, or the parameter that holds it
 * - named: a parameter is named like its length
 * - learned: a smaller one was overrun
 * - guessed: nothing
 */
export function sizeBasis({ params, contract }: Callable, index: number): 'stated' | 'named' | 'learned' | 'guessed' {
  const type = params[index]?.type;
  if (type?.kind === 'pointer' && type.length !== undefined) return 'stated';
  const names = params.map(({ name }) => name);
  const demands = contract.requires.filter((each) => sizeDemand(each)?.buffer === index);
  const isAboutIt = ({ subject, topic }: Evidence): boolean =>
    (subject === names[index] && topic === 'size') ||
    (subject === names[lengthPosition(contract, index)] && topic === 'role') ||
    demands.some((each) => printExpression(each, names) === topic);
  const sources = contract.evidence.filter(isAboutIt).map(({ source }) => source);
  if (sources.some((source) => source === 'docs' || source === 'user' || source === 'type')) return 'stated';
  return sources.includes('experiment') ? 'learned' : sources.length > 0 ? 'named' : 'guessed';
}
