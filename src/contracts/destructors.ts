// Which function releases which object.
import { type Contract, type Contracts, noted, type ObjectRole, type Role } from '../program/contract.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';
import { FREE } from '../program/helpers.js';
import { deleterName, factsOf } from '../program/operation.js';
import { words } from '../program/words.js';
import { withRole } from './claims.js';
import * as names from './names.js';

/** The functions that could be called on an object of `type` alone, the likeliest destructor for `producer` first. */
export function destructorCandidates(spec: ApiSpec, type: string, producer: string): Callable[] {
  const sources =
    spec.find(producer)?.contract.roles.flatMap((role) => (role.kind === 'object' ? [role.type] : [])) ?? [];
  const takesOnlyIt = ({ name, contract: { roles, unusable }, operation }: Callable): boolean => {
    const objects = roles.filter((role) => role.kind === 'object');
    const object = objects.find(({ effect }) => effect === 'destroys') ?? objects[0];
    if (object?.type !== type || object.times) return false;
    // It may also take the object that this one was made from.
    const isContext = (role: Role): boolean =>
      role === roles[0] &&
      role.kind === 'object' &&
      object?.effect === 'destroys' &&
      role.type !== type &&
      sources.includes(role.type);
    const rest = roles.filter((role) => role !== object && !isContext(role));
    const mayDestroy =
      object.effect === 'destroys' ||
      names.destroys(name) ||
      factsOf(operation)?.params[roles.indexOf(object)]?.effects?.frees;
    const isSimple = rest.every(
      ({ kind }) => mayDestroy && (kind === 'number' || kind === 'callback' || kind === 'cell'),
    );
    return (
      (operation.kind === 'call' || operation.kind === 'helper') &&
      !unusable &&
      object.effect !== 'initialises' &&
      isSimple
    );
  };
  // The library's own function comes before the C library's.
  const rank = ({ name, operation }: Callable): number =>
    names.kinship(producer, name) - (operation.kind === 'helper' ? 5 : 0);
  return spec.callables.filter(takesOnlyIt).sort((a, b) => rank(b) - rank(a));
}

/**
 * A type with several destructors has several families of object, as a stream is set up to read or to write. A function
 * for one family may accept another in silence. Each function goes to the destructor with which it shares most words.
 */
export function assignFamilies(spec: ApiSpec): Contracts {
  const yields = spec.callables.filter(({ contract }) => !contract.unusable).flatMap(({ contract }) => contract.yields);
  const destructors = new Map<string, Set<string>>();
  for (const { type, destructor } of yields)
    if (destructor && destructor !== FREE)
      destructors.set(type, (destructors.get(type) ?? new Set<string>()).add(destructor));
  const familyOf = (name: string, role: ObjectRole): string | undefined => {
    const kinds = [...(destructors.get(role.type) ?? [])];
    if (kinds.length < 2 || kinds.includes(deleterName(role.type))) return undefined;
    const own = words(name);
    const isNamedFor = (kind: string): boolean => {
      const stem = names.stemOf(kind);
      const telling = stem.filter((word) => !kinds.every((other) => names.stemOf(other).includes(word)));
      return (telling.length > 0 ? telling : stem).every((word) => own.includes(word));
    };
    const fitting = kinds.filter(isNamedFor).sort((a, b) => names.stemOf(b).length - names.stemOf(a).length);
    const isDistinct = kinds.some((kind) => names.stemOf(kind).join() !== names.stemOf(fitting[0] ?? '').join());
    return isDistinct ? fitting[0] : undefined;
  };
  const assigned = ({ name, params, operation, contract }: Callable): Contract =>
    contract.roles.reduce((changed, role, index) => {
      if (role.kind !== 'object' || role.effect === 'initialises' || operation.kind !== 'call') return changed;
      const [family, subject] = [familyOf(name, role), params[index]?.name ?? ''];
      const roles = changed.roles.with(index, { ...role, family });
      if (family === undefined)
        return {
          ...changed,
          roles,
          evidence: changed.evidence.filter((each) => each.subject !== subject || each.topic !== 'kind'),
        };
      return noted(
        changed,
        { subject, topic: 'kind', claim: `is of the kind that ${family} releases`, source: 'name' },
        { roles },
      );
    }, contract);
  return Object.fromEntries(spec.callables.map((callable) => [callable.name, assigned(callable)]));
}

/** A function that has been seen to release what another made is a destructor, whatever its name. */
export function withKnownDestructors(spec: ApiSpec): ApiSpec {
  const made = spec.callables.flatMap(({ contract }) => contract.yields);
  const known = new Set(made.map(({ destructor }) => destructor));
  return spec.map((callable) => {
    const { name, contract } = callable;
    const objects = contract.roles.filter((each) => each.kind === 'object');
    const [role] = objects;
    if (!known.has(name) || !role || objects.some(({ effect }) => effect !== 'uses')) return undefined;
    const [index, why] = [
      contract.roles.indexOf(role),
      { source: 'experiment', detail: 'nothing leaked after it' } as const,
    ];
    return withRole(callable, { ...contract, observes: false }, index, { ...role, effect: 'destroys' }, why);
  });
}
