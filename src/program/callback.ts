import { type CType, declare, type FunctionType, isByte, isData, isText, type Param, pointee } from './api.js';
import type { Script } from './sequence.js';

/** Counts the calls of every callback but the allocators, which a library may call as often as it likes. */
export const CALLBACK_COUNTER = 'test_callback_calls';
/** Holds the arguments of those calls. */
export const CALLBACK_LOG = 'test_callback_log';

export function functionOf(type: CType): FunctionType | undefined {
  return type.kind === 'pointer' && type.to.kind === 'function' ? type.to : undefined;
}

/** The behaviours that make sense for a callback. None if it cannot be written. */
export function scriptsFor({ name, type }: Param): Script[] {
  const signature = functionOf(type);
  if (!signature || signature.variadic || [signature.result, ...signature.params].some(({ kind }) => kind === 'other'))
    return [];
  const { result, params } = signature;
  const label = [name, ...type.typedefs, ...signature.typedefs].join(' ');
  const pointers = params.filter(isData);
  if (isData(result) && /alloc/i.test(label) && params.some(({ kind }) => kind === 'int'))
    return /realloc/i.test(label) && pointers.length > 0 ? ['reallocate'] : ['allocate'];
  if (result.kind === 'void' && /free|dealloc/i.test(label) && pointers.length > 0) return ['release'];
  if (result.kind === 'int' && /cmp|compar/i.test(label) && pointers.length >= 2) return ['compare'];
  if (result.kind === 'record') return [];
  return result.kind === 'int' ? ['zero', 'one'] : ['zero'];
}

export const isCounted = (script: Script): boolean => script === 'zero' || script === 'one' || script === 'compare';

/** Logs the numbers, the strings, and the bytes that come with a size. */
function logged(params: readonly CType[], names: readonly string[]): string[] {
  const isSize = (type: CType | undefined, of: CType | undefined): boolean =>
    type?.kind === 'int' && !type.group && of !== undefined && isData(of) && (!type.signed || isText(of));
  return params.flatMap((type, index) => {
    const [before, after] = [params[index - 1], params[index + 1]];
    if (type.kind === 'int') return isSize(type, before) ? [] : [`test_log_number((long)${names[index]});`];
    if (isSize(after, type)) return [`test_log_text(${names[index]}, (size_t)${names[index + 1]});`];
    return isText(type) && pointee(type)?.isConst ? [`test_log_text(${names[index]}, 32);`] : [];
  });
}

function body({ result, params }: FunctionType, script: Script, names: readonly string[]): string[] {
  const where = (test: (type: CType) => boolean): string[] =>
    names.filter((_, index) => params[index] && test(params[index]));
  const pointers = where(isData);
  const sizes = where(({ kind }) => kind === 'int').map((name) => `(size_t)${name}`);
  const returned = (value: string): string => `return (${result.spelling})${value};`;
  switch (script) {
    case 'allocate':
      return [returned(sizes.length > 1 ? `calloc(${sizes.slice(0, 2).join(', ')})` : `malloc(${sizes.join('')})`)];
    case 'reallocate':
      return [returned(`realloc(${pointers.at(-1)}, ${sizes.at(-1)})`)];
    case 'release':
      return [`free(${pointers.at(-1)});`];
    case 'compare':
      return [`${CALLBACK_COUNTER}++;`, `return strcmp((const char *)${pointers[0]}, (const char *)${pointers[1]});`];
    default: {
      const outputs = where(
        (type) => type.kind === 'pointer' && type.to.kind === 'int' && !type.to.isConst && !isByte(type.to),
      );
      const value = result.kind === 'pointer' ? 'NULL' : script === 'one' ? '1' : '0';
      return [
        'test_log_call();',
        ...logged(params, names),
        ...outputs.map((name) => `*${name} = 0;`),
        ...(result.kind === 'void' ? [] : [`return ${value};`]),
      ];
    }
  }
}

/** The harness and the suite both compile this text, so a callback behaves the same in each. */
export function defineCallback(name: string, signature: FunctionType, script: Script): string[] {
  const names = signature.params.map((_, index) => `arg${index + 1}`);
  const params = signature.params.map((type, index) => declare(type, `arg${index + 1}`));
  const statements = body(signature, script, names);
  const unused = names
    .filter((each) => !new RegExp(`\\b${each}\\b`).test(statements.join(' ')))
    .map((each) => `(void)${each};`);
  const lines = [...(unused.length > 0 ? [unused.join(' ')] : []), ...statements];
  return [
    `static ${declare(signature.result, name)}(${params.join(', ') || 'void'}) {`,
    ...lines.map((line) => `    ${line}`),
    '}',
  ];
}

export function callbackKey(type: CType, script: Script): string {
  return `${functionOf(type)?.spelling} ${script}`;
}
