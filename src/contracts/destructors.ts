// Which function releases which object.
import type { Evidence, ObjectRole, Role } from '../program/contract.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';
import { FREE } from '../program/helpers.js';
import { deleterName, factsOf } from '../program/operation.js';
import { words } from '../program/words.js';
import { subjectAt, withRole } from './claims.js';
import * as names from './names.js';

/** The functions that could be called on an object of `type` alone, the likeliest destructor for `producer` first. */
export function destructorCandidates(spec: ApiSpec, type: string, producer: string): Callable[] {
  const sources =
    spec.find(producer)?.contract.roles.flatMap((role) => (role.kind === 'object' ? [role.type] : [])) ?? [];
  const takesOnlyIt = ({ name, contract: { roles, unusable }, operation }: Callable): boolean => {
    const objects = roles.filter((role) => role.kind === 'object');
    const object = objects.find(({ effect }) => effect === 'destroys') ?? objects[0];
    if (object?.type !== type || object.times || object.effect === 'initialises' || unusable) return false;
    // It may also take the object that this one was made from.
    const isMaker = (role: Role): boolean =>
      role === roles[0] && role.kind === 'object' && object.effect === 'destroys' && sources.includes(role.type);
    const rest = roles.filter((role) => role !== object && !isMaker(role));
    const mayDestroy =
      object.effect === 'destroys' ||
      names.destroys(name) ||
      factsOf(operation)?.params[roles.indexOf(object)]?.effects?.frees;
    const isSimple = rest.every(({ kind }) => mayDestroy && ['number', 'callback', 'cell'].includes(kind));
    return (operation.kind === 'call' || operation.kind === 'helper') && isSimple;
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
export function withFamilies(spec: ApiSpec): ApiSpec {
  const yields = spec.callables.filter(({ contract }) => !contract.unusable).flatMap(({ contract }) => contract.yields);
  const destructors = new Map<string, Set<string>>();
  for (const { type, destructor } of yields)
    if (destructor && destructor !== FREE)
      destructors.set(type, (destructors.get(type) ?? new Set<string>()).add(destructor));
  const familyOf = (name: string, { type, effect }: ObjectRole): string | undefined => {
    const kinds = [...(destructors.get(type) ?? [])];
    const stems = kinds.map(names.stemOf);
    const areAlike = stems.every((stem) => stem.join() === stems[0]?.join());
    if (areAlike || effect === 'initialises' || kinds.includes(deleterName(type))) return undefined;
    const isNamedFor = (kind: string): boolean => {
      const telling = names.stemOf(kind).filter((word) => !stems.every((stem) => stem.includes(word)));
      return (telling.length > 0 ? telling : names.stemOf(kind)).every((word) => words(name).includes(word));
    };
    return kinds.filter(isNamedFor).sort((a, b) => names.stemOf(b).length - names.stemOf(a).length)[0];
  };
  return spec.map(({ name, params, operation, contract }) => {
    if (operation.kind !== 'call') return undefined;
    const roles = contract.roles.map((role) =>
      role.kind === 'object' ? { ...role, family: familyOf(name, role) } : role,
    );
    const claims = roles.flatMap((role, index): Evidence[] => {
      const claim = role.kind === 'object' && role.family && `is of the kind that ${role.family} releases`;
      return claim ? [{ subject: subjectAt(params, index), topic: 'kind', claim, source: 'name' }] : [];
    });
    return { ...contract, roles, evidence: [...contract.evidence.filter(({ topic }) => topic !== 'kind'), ...claims] };
  });
}

/** A function that has been seen to release what another made is a destructor, whatever its name. */
export function withKnownDestructors(spec: ApiSpec): ApiSpec {
  const known = new Set(spec.callables.flatMap(({ contract }) => contract.yields.map(({ destructor }) => destructor)));
  return spec.map((callable) => {
    const { name, contract } = callable;
    const objects = contract.roles.filter((each) => each.kind === 'object');
    const [role] = objects;
    if (!known.has(name) || !role || objects.some(({ effect }) => effect !== 'uses')) return undefined;
    const index = contract.roles.indexOf(role);
    const why = { source: 'experiment', detail: 'nothing leaked after it' } as const;
    return withRole(callable, { ...contract, observes: false }, index, { ...role, effect: 'destroys' }, why);
  });
}
