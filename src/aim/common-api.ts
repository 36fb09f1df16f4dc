// The part of an API with which one program can be written for two versions.
import type { Api, ApiFunction, CType } from '../program/api.js';

export interface ApiChanges {
  readonly added: readonly string[];
  readonly removed: readonly string[];
  /** Their parameters or results are of other types. */
  readonly retyped: readonly string[];
}

/** A typedef or a `const` makes no difference to a call. */
function shapeOf(type: CType): string {
  if (type.kind === 'pointer') return `${shapeOf(type.to)}*${type.cpp?.passing ?? ''}`;
  if (type.kind === 'function') return `${shapeOf(type.result)}(${type.params.map(shapeOf).join()})`;
  if (type.kind === 'int' || type.kind === 'float') return `${type.kind}${type.bytes}`;
  return type.kind === 'record' ? type.name : type.kind;
}

/** A result that only the newer one gives is not looked at. */
const fits = (old: ApiFunction, now: ApiFunction): boolean =>
  old.params.map(({ type }) => shapeOf(type)).join() === now.params.map(({ type }) => shapeOf(type)).join() &&
  (old.result.kind === 'void' || shapeOf(old.result) === shapeOf(now.result));

export function apiChanges(base: Api, head: Api): ApiChanges {
  const [old, now] = [base, head].map(({ functions }) => new Map(functions.map((each) => [each.name, each])));
  const namesOf = (api: Api, test: (each: ApiFunction) => boolean): string[] =>
    api.functions.filter(test).map(({ name }) => name);
  return {
    added: namesOf(head, ({ name }) => !old?.has(name)),
    removed: namesOf(base, ({ name }) => !now?.has(name)),
    retyped: namesOf(base, (each) => !fits(each, now?.get(each.name) ?? each)),
  };
}

/** As `base` declares it. */
export function commonApi(base: Api, head: Api): Api {
  const { removed, retyped } = apiChanges(base, head);
  const isGone = ({ name }: ApiFunction): boolean =>
    [name, base.cpp ? name : name.replace(/\(.*/, '')].some((each) => removed.includes(each) || retyped.includes(each));
  const constants = new Set(head.constants.flatMap(({ members }) => members.map(({ name }) => name)));
  const includes = base.includes.filter((header) => head.includes.includes(header));
  return {
    ...base,
    includes: includes.length > 0 && removed.length > 0 ? includes : base.includes,
    functions: base.functions.filter((each) => !isGone(each)),
    typedCalls: base.typedCalls?.filter((each) => !isGone(each)),
    leftOut: [
      ...base.leftOut,
      ...base.functions.filter(isGone).map((each) => ({ ...each, reason: 'the other version lacks it' })),
    ],
    constants: base.constants.map((group) => ({
      ...group,
      members: group.members.filter(({ name }) => constants.has(name)),
    })),
    // A literal stands for a string that may change, unless the library demands its own.
    strings: base.strings.filter(({ name }) => head.strings.some((each) => each.name === name)),
    identifiers: [...new Set([...base.identifiers, ...head.identifiers])],
  };
}
