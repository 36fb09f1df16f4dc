import { type Api, type ApiFunction, type CType, isData, isText, type Param, pointee } from '../program/api.js';
import { onlyDoes, type ParamFacts } from '../program/code-facts.js';
import { MEMORY } from '../program/contract.js';
import { named } from '../program/lexicon.js';
import * as names from './names.js';

/** A handle that the library gives as a plain `void *`. */
export const UNTYPED = 'void *';

function givenTypes({ result, params }: ApiFunction): CType[] {
  return [
    result,
    ...params.flatMap(({ type }) => (type.kind === 'pointer' && !type.to.isConst ? [type.to] : [])),
  ].filter(({ kind }) => kind === 'pointer');
}

/** The typedef that makes a handle of a pointer to bytes or to nothing. */
function aliasOf(type: CType): string | undefined {
  const to = pointee(type);
  const alias = type.typedefs[0] ?? (to?.kind === 'void' ? to.typedefs[0] : undefined);
  return isData(type) && alias !== undefined && !/void|ptr|pointer|byte|char/i.test(alias) ? alias : undefined;
}

type StructParam = Param & { readonly index: number; readonly facts?: ParamFacts };

const recordIn = (type: CType): string | undefined =>
  type.kind === 'pointer' ? recordIn(type.to) : type.kind === 'record' ? type.name : undefined;

/** Each parameter through which a function takes the struct `key`, with the function's name. */
export const parametersOfType = ({ functions, typedCalls = [] }: Api, key: string): StructParam[] =>
  [...functions, ...typedCalls].flatMap(({ name, params, code }) =>
    params.flatMap(({ type }, index) =>
      recordIn(type) === key ? { name, index, type, facts: code?.params[index] } : [],
    ),
  );

/** Tells which C types are objects, and which of those the caller allocates. */
export class ObjectTypes {
  private readonly aliases: ReadonlySet<string>;
  private readonly constructible = new Set<string>();
  /** The structs that have an initialiser and need no clean-up, so that any call which fills one will do as well. */
  readonly receivers = new Set<string>();
  /** The functions that give an UNTYPED handle. */
  readonly untyped: readonly string[];

  constructor(api: Api) {
    const given = api.functions.flatMap(givenTypes);
    const destroyed = api.functions
      .filter(({ name }) => names.destroys(name))
      .flatMap(({ params }) => params.map(({ type }) => aliasOf(type)));
    this.aliases = new Set(
      given
        .filter((type) => pointee(type)?.kind === 'void' || destroyed.includes(aliasOf(type)))
        .flatMap((type) => aliasOf(type) ?? []),
    );
    this.untyped = api.functions
      .filter(({ name, result }) => pointee(result)?.kind === 'void' && !aliasOf(result) && !named('allocates', name))
      .map(({ name }) => name);

    const handles = new Set(given.filter((type) => !pointee(type)?.isConst).map((type) => this.keyOf(type)));
    const initialisers = new Set(
      api.functions.flatMap(({ name, result }) =>
        /init/i.test(name) && !names.destroys(name) && result.kind !== 'pointer' ? name : [],
      ),
    );
    for (const { name: key } of api.records.filter(({ fields }) => fields)) {
      const uses = parametersOfType(api, key);
      const isManaged =
        uses.some(({ name, facts }) => names.destroys(name) || facts?.effects?.frees) ||
        api.functions.some(
          (each) => names.creates(each.name) && givenTypes(each).some((type) => this.keyOf(type) === key),
        );
      const isInitialised = uses.some(
        ({ name, index, facts }) => index === 0 && initialisers.has(name) && !onlyDoes('reads', facts),
      );
      // The caller may also own a struct that the library neither creates nor destroys, and takes as an input or fills.
      const isPassed = uses.some(({ name, index, type, facts }) =>
        pointee(type)?.isConst ? index > 0 && named('takesInput', name) : facts?.fills && onlyDoes('writes', facts),
      );
      if (isInitialised || !handles.has(key) || (isPassed && !isManaged)) this.constructible.add(key);
      if (isInitialised && !isManaged) this.receivers.add(key);
    }
  }

  /** The object type of a handle, a struct, or a pointer to a struct. */
  keyOf(type: CType): string | undefined {
    const target = pointee(type) ?? type;
    if (target.kind === 'record') return target.name;
    const alias = aliasOf(type);
    return alias !== undefined && this.aliases.has(alias) ? alias : undefined;
  }

  /** As `keyOf`, for a value that `operation` gives, where plain memory is an object too. */
  keyOfGiven(type: CType, operation: string): string | undefined {
    if (this.keyOf(type) !== undefined || type.kind !== 'pointer') return this.keyOf(type);
    return !isText(type) && this.untyped.includes(operation)
      ? UNTYPED
      : type.to.kind === 'function'
        ? undefined
        : MEMORY;
  }

  isConstructible(key: string): boolean {
    return this.constructible.has(key);
  }
}
