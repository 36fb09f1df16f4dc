import { type Api, type ApiFunction, type CType, isData, isText, pointee } from '../program/api.js';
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

const recordIn = (type: CType): string | undefined =>
  type.kind === 'pointer' ? recordIn(type.to) : type.kind === 'record' ? type.name : undefined;

/** Each parameter through which a function takes the struct `key`, with the function's name. */
export const parametersOfType = (api: Api, key: string): { name: string; facts?: ParamFacts }[] =>
  [...api.functions, ...(api.typedCalls ?? [])].flatMap(({ name, params, code }) =>
    params.flatMap(({ type }, index) => (recordIn(type) === key ? { name, facts: code?.params[index] } : [])),
  );

/** Tells which C types are objects, and which of those the caller allocates. */
export class ObjectTypes {
  private readonly aliases: ReadonlySet<string>;
  /** The structs that the caller allocates. */
  readonly constructible: ReadonlySet<string>;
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
    const initialisers = api.functions.filter(
      ({ name, result, code }) =>
        /init/i.test(name) && !names.destroys(name) && result.kind !== 'pointer' && !onlyDoes('reads', code?.params[0]),
    );
    const initialised = initialisers.map(({ params: [first] }) => first && recordIn(first.type));
    const open = api.records.filter(({ name, fields }) => fields && (initialised.includes(name) || !handles.has(name)));
    this.constructible = new Set(open.map(({ name }) => name));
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
    if (type.to.kind === 'function') return undefined;
    return this.untyped.includes(operation) && !isText(type) ? UNTYPED : MEMORY;
  }
}
