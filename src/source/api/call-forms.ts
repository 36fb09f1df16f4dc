// Learns from a project's own calls the types that its prototypes hide.
import { type ApiFunction, type CType, isText, type Param, pointee } from '../../program/api.js';
import { bare } from '../../program/c-source.js';
import { INT } from '../../program/c-types.js';
import type { CallForm } from '../../program/call-form.js';
import { addTo } from '../../program/lists.js';
import { callingFiles } from './call-sites.js';
import { readConstants } from './constants.js';
import type { HeaderSet } from './header-set.js';
import { type HiddenTypes, hiddenIn } from './hidden-types.js';
import { PublicTypes, pointerFrom, shapeOf } from './public-types.js';
import { type ObservedType, type ObservedCall, observeCalls } from './typed-calls.js';

const MOST_FORMS = 24;

/** A call all of whose hidden types are known. */
interface Example extends ObservedCall {
  readonly types: readonly CType[];
  readonly shape: string;
}

interface Choice {
  readonly example: Example;
  readonly selector?: CallForm['selector'];
}

const isType = (shown: ObservedType | undefined): shown is CType => typeof shown === 'object';
const shapeOfAll = (types: readonly CType[]): string => types.map(shapeOf).join(', ');

/** The largest group first, and equals in the order met. */
function grouped<T>(items: readonly T[], keysOf: (item: T) => readonly string[]): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) for (const key of keysOf(item)) addTo(groups, key, item);
  return [...groups].sort(([, a], [, b]) => b.length - a.length);
}

/** A literal 0 takes the type that other calls pass in its place, preferring calls with the same constants. */
function withZerosTyped(call: ObservedCall, calls: readonly ObservedCall[]): ObservedType[] {
  const agrees = ({ types }: ObservedCall): boolean =>
    types.length === call.types.length &&
    call.types.every((type, at) => !isType(type) || !isType(types[at]) || shapeOf(type) === shapeOf(types[at]));
  const alike = calls.filter(agrees);
  const same = alike.filter(({ constants }) => String(constants) === String(call.constants));
  return call.types.map((type, at) => {
    if (type !== 'zero' && type !== 'null') return type;
    const isPointer = same.some(({ types }) => types[at] === 'null');
    const [near = [], far = []] = [same, alike].map((some) =>
      some
        .map(({ types }) => types[at])
        .filter(isType)
        .filter(({ kind }) => !isPointer || kind === 'pointer'),
    );
    const seen = near.length > 0 ? near : far;
    if (!isPointer && seen.every(({ kind }) => kind !== 'pointer')) return near[0] ?? INT;
    return new Set(seen.map(shapeOf)).size === 1 ? (seen[0] ?? 'unknown') : 'unknown';
  });
}

function examplesAmong(calls: readonly ObservedCall[]): Example[] {
  return calls.flatMap((call) => {
    const types = call.hidden.source.variadic ? withZerosTyped(call, calls) : call.types;
    return types.every(isType) ? [{ ...call, types, shape: shapeOfAll(types) }] : [];
  });
}

/** Each constant goes with the types that most of its calls have. Empty if the argument does not decide the types. */
function selectedBy(index: number, examples: readonly Example[], isUsable: (example: Example) => boolean): Choice[] {
  const votes = grouped(examples, ({ constants }) => constants[index] ?? []).map(([constant, calls]) => ({
    constant,
    isUnanimous: new Set(calls.map(({ shape }) => shape)).size === 1,
    example: grouped(calls.filter(isUsable), ({ shape }) => [shape])[0]?.[1][0],
  }));
  if (votes.filter(({ isUnanimous }) => isUnanimous).length * 2 <= votes.length) return [];
  return grouped(votes, ({ example }) => (example ? [example.shape] : [])).flatMap(([, same]) => {
    const example = same[0]?.example;
    return example ? [{ example, selector: { index, constants: same.map(({ constant }) => constant).sort() } }] : [];
  });
}

function choose(
  { source }: HiddenTypes,
  examples: readonly Example[],
  isUsable: (example: Example) => boolean,
): Choice[] {
  const constantsIn = (choices: readonly Choice[]): number =>
    choices.reduce((sum, { selector }) => sum + (selector?.constants.length ?? 0), 0);
  const [selected = []] = source.params
    .map((_, index) => selectedBy(index, examples, isUsable))
    .sort((a, b) => b.length - a.length || constantsIn(b) - constantsIn(a));
  const [example] = examples;
  // With no selecting argument, a form is made only if every call passes the same types.
  if (!example || selected.length > 0 || examples.some(({ shape }) => shape !== example.shape)) return selected;
  const extras = String(example.args.length - source.params.length);
  const isCounted = source.variadic && example.args.slice(0, source.params.length).includes(extras);
  const isBytes = !source.variadic && example.types.some(isText);
  return isUsable(example) && !isCounted && !isBytes ? [{ example }] : [];
}

/** `const void *` stays a pointer to const, and `void *` one that may be written through. */
function retyped(declared: CType, shown: CType): CType {
  const isConst = pointee(declared)?.isConst ?? false;
  if (shown.kind !== 'pointer' || shown.to.kind === 'void' || shown.to.isConst === isConst) return shown;
  return pointerFrom({ ...shown.to, isConst }, shown.length);
}

function extraName(text: string, type: CType, isFree: (name: string) => boolean): string {
  const variable = /^[&*]?\s*(?:\w+(?:\.|->))*([a-z]\w{2,})$/.exec(bare(text))?.[1];
  const plain = isText(type) ? 'text' : pointee(type)?.kind === 'int' ? 'out' : 'value';
  let name = variable && isFree(variable) ? variable : plain;
  for (let count = 2; !isFree(name); count++) name = `${plain}${count}`;
  return name;
}

function formOf({ example, selector }: Choice, spelled: readonly CType[], taken: ReadonlySet<string>): CallForm {
  const { hidden, args, file, line } = example;
  const { source } = hidden;
  const rest = [...spelled];
  const next = (declared: CType): CType => retyped(declared, rest.shift() ?? declared);
  const params: Param[] = source.params.map((param, index) =>
    hidden.params.includes(index) ? { ...param, type: next(param.type) } : param,
  );
  const result = hidden.result ? next(source.result) : source.result;
  const isFree = (name: string): boolean => !taken.has(name) && params.every((param) => param.name !== name);
  for (const type of rest)
    params.push({ name: extraName(args[params.length] ?? '', type, isFree), type: { ...type, isConst: false } });
  return { function: source.name, params, result, ...(selector ? { selector } : {}), file, line };
}

/** In the order of `functions`, and for each the forms with most constants first. A C++ library has none. */
export function readCallForms(headers: HeaderSet, functions: readonly ApiFunction[]): CallForm[] {
  const wanted = functions.flatMap((each) => hiddenIn(each) ?? []);
  if (headers.library.language !== 'c' || wanted.length === 0) return [];
  const constants = new Set(readConstants(headers).constants.flatMap(({ members }) => members.map(({ name }) => name)));
  const calls = callingFiles(headers.library, wanted, constants).flatMap((file) =>
    observeCalls(headers, file, constants),
  );
  const publicTypes = new PublicTypes(headers);
  const spelled = ({ types }: Example): CType[] => types.flatMap((type) => publicTypes.spell(type) ?? []);
  const taken = new Set(headers.identifiers);
  return wanted.flatMap((hidden) => {
    const pointers = hidden.params.length + Number(hidden.result);
    const isUsable = (example: Example): boolean =>
      spelled(example).length === example.types.length &&
      example.types.slice(0, pointers).every(({ kind }) => kind === 'pointer');
    return choose(hidden, examplesAmong(calls.filter((call) => call.hidden === hidden)), isUsable)
      .slice(0, MOST_FORMS)
      .map((choice) => formOf(choice, spelled(choice.example), taken));
  });
}
