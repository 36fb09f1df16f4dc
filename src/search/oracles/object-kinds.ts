// Where one type stands for several kinds of object, names suggest which kind a maker gives and a function wants.
import type { ApiSpec, Callable } from '../../program/api-spec.js';
import { named, namedOnly } from '../../program/lexicon.js';
import type { Lifetimes } from '../../program/lifetimes.js';
import type { Step } from '../../program/sequence.js';
import { words } from '../../program/words.js';

const kindsBySpec = new WeakMap<ApiSpec, Map<string, readonly string[]>>();

/** The kinds of one type, by the last words of their makers. Most types have none. */
function kindsOf(spec: ApiSpec, type: string): readonly string[] {
  const known = kindsBySpec.get(spec) ?? new Map<string, readonly string[]>();
  kindsBySpec.set(spec, known);
  if (!known.has(type)) {
    const makers = spec.callables.filter(
      ({ name, contract }) =>
        contract.yields[0]?.type === type &&
        named('setsUp', name) &&
        contract.roles.every(({ kind }) => kind !== 'object'),
    );
    const kinds = makers
      .map(({ name }) => words(name).at(-1) ?? '')
      .filter((word) => !namedOnly('setsUp', word) && !namedOnly('variant', word) && !named('length', word));
    known.set(type, makers.filter(({ params }) => params.length === 0).length > 1 ? kinds : []);
  }
  return known.get(type) ?? [];
}

/** What `add_flag_to_table` and `flag_from_table` give is a flag, and what `flag_to_table` gives is a table. */
function kindMadeBy(maker: string): string | undefined {
  const all = words(maker);
  const links = named('adds', maker) ? /^(to|from|in|into)$/ : /^(from|in)$/;
  const link = all.findIndex((word) => links.test(word));
  return link > 0 ? all[link - 1] : all.at(-1);
}

/** Where one type has several kinds, a setter or a parameter that is named for one kind wants that kind. */
export function missedKind(
  spec: ApiSpec,
  { name, params, contract }: Callable,
  index: number,
  maker = '',
): string | undefined {
  const role = contract.roles[index];
  const kinds = role?.kind === 'object' ? kindsOf(spec, role.type) : [];
  if (kinds.length === 0) return undefined;
  const isSet = index === 0 && words(name).includes('set');
  const wanted =
    (isSet ? kinds.find((kind) => name.toLowerCase().includes(kind)) : undefined) ??
    kinds.find((kind) => kind === params[index]?.name);
  return kindMadeBy(maker) === wanted ? undefined : wanted;
}

export function wrongKind(spec: ApiSpec, callable: Callable, { args }: Step, lifetimes: Lifetimes): string | undefined {
  for (const [index, arg] of args.entries()) {
    const object = lifetimes.find(arg);
    const wanted = object && missedKind(spec, callable, index, object.calls[0]);
    if (wanted !== undefined)
      return `${callable.name} is passed something that was not made as the ${wanted} that it asks for`;
  }
  return undefined;
}

const makersBySpec = new WeakMap<ApiSpec, Map<string, readonly string[]>>();

/** The makers of a type that has several destructors, and so stands for unrelated things. */
function otherMakers(spec: ApiSpec, type: string): readonly string[] {
  const known = makersBySpec.get(spec) ?? new Map<string, readonly string[]>();
  makersBySpec.set(spec, known);
  if (!known.has(type)) {
    const makers = spec.callables.filter(({ contract }) => contract.yields.some((made) => made.type === type));
    const destructors = makers.flatMap(({ contract }) =>
      contract.yields.flatMap((made) => (made.type === type && made.destructor) || []),
    );
    known.set(type, new Set(destructors).size > 1 ? makers.map(({ name }) => name) : []);
  }
  return known.get(type) ?? [];
}

/** Experiments may not yet have told the kinds of one handle apart, but names do. */
export function foreignHandle(
  spec: ApiSpec,
  { name }: Callable,
  { args }: Step,
  lifetimes: Lifetimes,
): string | undefined {
  for (const object of args.flatMap((arg) => lifetimes.find(arg) ?? []).filter(({ isStruct }) => !isStruct)) {
    const [makers, maker = ''] = [otherMakers(spec, object.type), object.calls[0]];
    const isTelling = (word: string): boolean => !makers.every((each) => words(each).includes(word));
    const isAkin = (other: string): boolean =>
      words(other).some((word) => words(name).includes(word) && isTelling(word));
    if (makers.some(isAkin) && !isAkin(maker)) return `${name} is named for another kind of object than ${maker} makes`;
  }
  return undefined;
}
