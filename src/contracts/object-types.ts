import { type Api, type ApiFunction, type CType, isData, isText, pointee } from '../program/api.js';
import { MEMORY } from '../program/contract.js';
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

/** Tells which C types are objects, and which of those the caller allocates. */
export class ObjectTypes {
  private readonly aliases: ReadonlySet<string>;
  private readonly constructible: ReadonlySet<string>;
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
      .filter(({ name, result }) => pointee(result)?.kind === 'void' && !aliasOf(result) && !names.allocates(name))
      .map(({ name }) => name);

    const handles = new Set(given.filter((type) => !pointee(type)?.isConst).map((type) => this.keyOf(type)));
    // The caller may also fill in a struct that the library neither creates nor destroys, and takes as a const input.
    const isManaged = (key: string): boolean =>
      api.functions.some(
        (each) =>
          (names.destroys(each.name) &&
            each.params.some(({ type }) => this.keyOf(type) === key || this.keyOf(pointee(type) ?? type) === key)) ||
          (names.creates(each.name) && givenTypes(each).some((type) => this.keyOf(type) === key)),
      );
    const isSet = (key: string): boolean =>
      api.functions.some(
        ({ name, params }) =>
          names.takesInput(name) &&
          params.slice(1).some(({ type }) => this.keyOf(type) === key && pointee(type)?.isConst),
      );
    const initialisers = api.functions.filter(
      ({ name, result }) => /init/i.test(name) && !names.destroys(name) && result.kind !== 'pointer',
    );
    const initialised = new Set(
      initialisers.flatMap(({ params }) => params.slice(0, 1).map(({ type }) => this.keyOf(type))),
    );
    this.constructible = new Set(
      api.records
        .filter(
          ({ name, fields }) =>
            fields && (initialised.has(name) || !handles.has(name) || (isSet(name) && !isManaged(name))),
        )
        .map(({ name }) => name),
    );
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
