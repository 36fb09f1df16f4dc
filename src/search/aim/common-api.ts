// The part of an API with which one program can be written for two versions.
import { type Api, type ApiFunction, type CType, isNumber } from '../../program/api.js';
import { DOUBLE, LONG } from '../../program/c-types.js';
import { groupBy } from '../../program/lists.js';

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
  if (type.kind === 'int') return `${type.signed ? 'int' : 'unsigned'}${type.bytes}`;
  if (type.kind === 'float') return `float${type.bytes}`;
  return type.kind === 'record' ? type.name : type.kind;
}

const paramsOf = ({ params }: ApiFunction): string => params.map(({ type }) => shapeOf(type)).join();

/** Whether a call of `old` also suits `now`. A result that only the newer one gives is ignored. */
const fits = (old: ApiFunction, now: ApiFunction): boolean =>
  paramsOf(old) === paramsOf(now) && (old.result.kind === 'void' || shapeOf(old.result) === shapeOf(now.result));

/** Without the parameters' types, which a C++ name gains as soon as its function has an overload or a default. */
const bareName = ({ name }: ApiFunction): string => name.replace(/(?<!operator ?)\(.*/, '');

/** Gives a function that finds the overloads in `api` which have another function's name. */
function namesakesIn(api: Api): (other: ApiFunction) => readonly ApiFunction[] {
  const byName = groupBy(api.functions, bareName);
  return (other) => byName.get(bareName(other)) ?? [];
}

/** The functions of `head` that `base` lacks, or has with other types. */
export function newFunctions(base: Api, head: Api): ApiFunction[] {
  const before = namesakesIn(base);
  return head.functions.filter((now) => !before(now).some((old) => fits(old, now)));
}

/** `gone` are the functions of `base` to which a call no longer builds. */
export function apiChanges(base: Api, head: Api, gone: readonly string[]): ApiChanges {
  const [before, after] = [namesakesIn(base), namesakesIn(head)];
  const fresh = new Set(newFunctions(base, head));
  const isKept = (old: ApiFunction): boolean => after(old).some((now) => fits(old, now));
  const retyped = base.functions.filter((old) =>
    isKept(old) ? gone.includes(old.name) : after(old).some((now) => fresh.has(now)),
  );
  const names = (functions: readonly ApiFunction[]): string[] => functions.map(({ name }) => name);
  return {
    added: names([...fresh].filter((now) => !before(now).some((old) => retyped.includes(old)))),
    removed: gone.filter((name) => !names(retyped).includes(name)),
    retyped: names(retyped),
  };
}

/** A type that holds what either version gives, so that no conversion hides a difference. */
function commonResult(old: CType, now: CType): CType {
  if (shapeOf(old) === shapeOf(now)) return old;
  if (old.kind === 'int' && now.kind === 'int') return LONG;
  if (old.kind === 'float' && isNumber(now)) return old;
  if (old.kind === 'int' && now.kind === 'float') return DOUBLE;
  const isCopied =
    old.cpp?.passing === 'reference' && now.cpp?.passing === 'value' && old.cpp.spelling === now.cpp.spelling;
  return isCopied ? now : old;
}

/**
 * The calls that a program written for `base` makes. Compiled against `head`, they get the conversions that it would.
 */
export function oldCalls(base: Api, head: Api): Api {
  const after = namesakesIn(head);
  const fresh = new Set(newFunctions(base, head));
  const adapted = (old: ApiFunction): ApiFunction => {
    const family = after(old);
    if (!family.some((now) => fresh.has(now))) return old;
    const now =
      family.find((each) => paramsOf(each) === paramsOf(old)) ??
      family.find(({ params }) => params.length === old.params.length);
    return {
      ...old,
      result: commonResult(old.result, now?.result ?? old.result),
      // A plain literal might choose a new overload, or none.
      params: old.params.map((param) => (base.cpp && isNumber(param.type) ? { ...param, isExact: true } : param)),
    };
  };
  return { ...base, functions: base.functions.map(adapted) };
}

/** Leaves out these functions and their typed calls. */
export function withoutFunctions(api: Api, names: readonly string[]): Api {
  const isGone = (each: ApiFunction): boolean => names.includes(api.cpp ? each.name : bareName(each));
  return {
    ...api,
    functions: api.functions.filter((each) => !isGone(each)),
    typedCalls: api.typedCalls?.filter((each) => !isGone(each)),
    leftOut: [
      ...api.leftOut,
      ...api.functions.filter(isGone).map((each) => ({ ...each, reason: 'the other version lacks it' })),
    ],
  };
}

/** As `base` declares it, with only the names that `head` has too. `headers` are those of `head`. */
export function commonApi(base: Api, head: Api, headers: readonly string[]): Api {
  const constants = new Set(head.constants.flatMap(({ members }) => members.map(({ name }) => name)));
  const includes = base.includes.filter((header) => headers.includes(header));
  return {
    ...base,
    includes: includes.length > 0 ? includes : base.includes,
    constants: base.constants.map((group) => ({
      ...group,
      members: group.members.filter(({ name }) => constants.has(name)),
    })),
    // Keeps only the string macros that both versions define.
    strings: base.strings.filter(({ name }) => head.strings.some((each) => each.name === name)),
    identifiers: [...new Set([...base.identifiers, ...head.identifiers])],
  };
}
