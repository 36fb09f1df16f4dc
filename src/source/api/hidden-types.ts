// Finds the `void *` and variable arguments whose real types only a project's calls can show.
import { type ApiFunction, type CType, isCallback, type Param, pointee } from '../../program/api.js';
import { named } from '../../program/lexicon-names.js';
import { words } from '../../program/words.js';

/** Where a prototype hides a type that calls may show. */
export interface HiddenTypes {
  readonly source: ApiFunction;
  /** Indices of `void *` parameters. */
  readonly params: readonly number[];
  readonly result: boolean;
}

/** A typedef of `void *` is a handle, unless its name only says "pointer". */
export function isUntyped(type: CType): boolean {
  const to = pointee(type);
  return to?.kind === 'void' && [...type.typedefs, ...to.typedefs].every((name) => /void|ptr|pointer/i.test(name));
}

const measures = (param: Param | undefined): boolean => param?.type.kind === 'int' && named('length', param.name);

/** Undefined if nothing is hidden but bytes, the caller's own pointers or the arguments of a format. */
export function hiddenIn(source: ApiFunction): HiddenTypes | undefined {
  const { name, params, variadic } = source;
  const last = params.at(-1);
  if (source.form === 'macro' || named('managesMemory', name)) return undefined;
  if (variadic && (!last || pointee(last.type)?.kind === 'int')) return undefined;
  const isCallers =
    params.some(({ type }) => isCallback(type)) ||
    words(name)
      .slice(1)
      .some((word) => named('userData', word));
  const isOpen = (type: CType, called: string): boolean => isUntyped(type) && !isCallers && !named('memory', called);
  const hidden = params.flatMap((param, index) =>
    isOpen(param.type, param.name) && !named('userData', param.name) && !measures(params[index + 1]) ? [index] : [],
  );
  const result = isOpen(source.result, name) && !params.some(measures);
  return variadic || result || hidden.length > 0 ? { source, params: hidden, result } : undefined;
}
