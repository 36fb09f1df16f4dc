// Makes a function of its own for each set of types with which a `void *` or variadic function is called.
import { type ApiFunction, isText, type Param, signatureOf } from '../../program/api.js';
import { CHAR, DOUBLE, INT, pointerTo } from '../../program/c-types.js';
import type { CallForm } from '../../program/call-form.js';
import { named } from '../../program/lexicon-names.js';

/** The arguments after a format, in the order of FORMATTED in program/format.ts. */
const AFTER_FORMAT: readonly Param[] = [
  { name: 'number', type: INT },
  { name: 'word', type: pointerTo(CHAR, true) },
  { name: 'ratio', type: DOUBLE },
];

/** Variable arguments are passed as they are written, so each must have exactly its type. */
function typed(source: ApiFunction, { params, result }: Pick<CallForm, 'params' | 'result'>): ApiFunction {
  const isRetyped = result.spelling !== source.result.spelling;
  const args = params.map(({ type }, index) =>
    index >= source.params.length && type.spelling !== 'int' && type.kind === 'int'
      ? `(${type.spelling})($${index})`
      : `$${index}`,
  );
  return {
    ...source,
    params,
    result,
    declaration: signatureOf({ name: source.name, params, result, variadic: false }),
    name: `${source.name}(${params.map(({ type }) => type.spelling).join(', ')})${isRetyped ? ` as ${result.spelling}` : ''}`,
    pattern: `${isRetyped ? `(${result.spelling})` : ''}${source.name}(${args.join(', ')})`,
  };
}

/** A parameter named `format` is not enough: those of scanf and of many packers have another meaning. */
function formats({ name, doc }: ApiFunction, last: Param): boolean {
  const reports = named('logLevel', name) && named('format', last.name);
  return /printf/i.test(name) || (!/scan|pack/i.test(name) && (reports || /printf/.test(doc?.text ?? '')));
}

/** The forms in which the project calls its functions, and each printf-like function with arguments to format. */
export function typedCalls(functions: readonly ApiFunction[], forms: readonly CallForm[]): ApiFunction[] {
  const calls = functions.flatMap((source): ApiFunction[] => {
    const last = source.params.at(-1);
    if (source.variadic && last && isText(last.type) && formats(source, last))
      return [{ ...typed(source, { ...source, params: [...source.params, ...AFTER_FORMAT] }), isFormatted: true }];
    return forms
      .filter((form) => form.function === source.name)
      .map((form) => ({ ...typed(source, form), selector: form.selector ?? { index: -1, constants: [] } }));
  });
  return [...new Map(calls.map((each) => [each.name, each])).values()];
}
