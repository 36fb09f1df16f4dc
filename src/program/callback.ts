// The callbacks that sequences pass. Each has a script, a fixed behaviour such as "allocate" or "compare", which is
// written here as C.
import {
  type Api,
  type CType,
  declare,
  type FunctionType,
  isByte,
  isData,
  isText,
  type Param,
  pointee,
} from './api.js';
import { named } from './lexicon-names.js';
import { cast, type Language, nullOf } from './language.js';
import type { Script } from './sequence.js';

/** Counts the calls of every callback but the allocators, which a library may call as often as it likes. */
export const CALLBACK_COUNTER = 'test_callback_calls';
/** Holds the arguments of those calls. */
export const CALLBACK_LOG = 'test_callback_log';

/** The bytes that `collect` callbacks were given and that no `feed` callback has handed on. */
export const CALLBACK_STREAM = '(test_stream + test_stream_start)';

export function functionOf(type: CType): FunctionType | undefined {
  return type.kind === 'pointer' && type.to.kind === 'function' ? type.to : undefined;
}

/** The position of the bytes that come with a size. */
const bufferIn = (params: readonly CType[]): number =>
  params.findLastIndex((type, index) => isData(type) && params[index + 1]?.kind === 'int');

/** A callback with a vaguer name than `free` releases memory if it is given together with an allocator. */
function undoesAllocator({ name, type }: Param, { functions, records }: Api): boolean {
  return (
    named('frees', name) &&
    [...functions.map(({ params }) => params), ...records.map(({ fields = [] }) => fields)].some(
      (group) =>
        group.some((each) => name.endsWith(each.name) && each.type.spelling === type.spelling) &&
        group.some((each) => named('allocator', each.name) && functionOf(each.type)?.result.kind === 'pointer'),
    )
  );
}

/** The behaviours that make sense for a callback. None if it cannot be written. */
export function scriptsFor(param: Param, api: Api): Script[] {
  const { name, type } = param;
  const signature = functionOf(type);
  if (!signature || signature.variadic || [signature.result, ...signature.params].some(({ kind }) => kind === 'other'))
    return [];
  const { result, params } = signature;
  const label = [name, ...type.typedefs, ...signature.typedefs].join('_');
  const pointers = params.filter(isData);
  if (isData(result) && named('allocator', label) && params.some(({ kind }) => kind === 'int'))
    return named('reallocator', label) && pointers.length > 0 ? ['reallocate'] : ['allocate'];
  if (result.kind === 'void' && pointers.length > 0 && (named('deallocator', label) || undoesAllocator(param, api)))
    return ['release'];
  if (result.kind === 'int' && named('compares', label) && pointers.length >= 2) return ['compare'];
  const isPair = params.length >= 2 && params[0]?.spelling === params[1]?.spelling;
  if (
    result.kind === 'int' &&
    isPair &&
    named('equalityTest', label) &&
    (pointers.length === 2 || (pointers.length === 0 && params[0]?.kind === 'int'))
  )
    return ['equal'];
  const hasOutput = params.slice(1).some((each) => pointee(each)?.isConst === false);
  if (result.kind === 'int' && named('hashes', label) && !hasOutput) return ['hash'];
  if (result.kind === 'record') return [];
  if (api.jumps && result.kind === 'void' && (named('error', name) || named('stops', name))) return ['jump'];
  const buffer = params[bufferIn(params)];
  // A first parameter may be the user's own pointer, so there only the callback's own name counts.
  const purpose = bufferIn(params) > 0 ? label : name;
  if (buffer && result.kind !== 'pointer' && named('fills', purpose) && !pointee(buffer)?.isConst) return ['feed'];
  if (buffer && result.kind !== 'pointer' && named('writes', purpose)) return ['collect', 'zero'];
  return result.kind === 'int' ? ['zero', 'one'] : ['zero'];
}

/** Other behaviours that fit a callback's type, for an experiment to try where those of `scriptsFor` get nowhere. */
export function alternativesFor(param: Param, api: Api): Script[] {
  const [signature, [guess]] = [functionOf(param.type), scriptsFor(param, api)];
  if (guess === 'release') return ['zero'];
  if (guess === 'equal' || guess === 'hash') return ['zero', 'one'];
  if (!signature || guess !== 'zero') return [];
  const { result, params } = signature;
  const pointers = params.filter(isData);
  if (result.kind === 'int') return pointers.length >= 2 ? ['compare'] : [];
  if (result.kind === 'void') return pointers.some((type) => !pointee(type)?.isConst) ? ['release'] : [];
  return isData(result) && params.some(({ kind }) => kind === 'int') ? ['allocate'] : [];
}

export const isCounted = (script: Script): boolean => script === 'zero' || script === 'one' || script === 'compare';

export const isStandardString = ({ spelling }: CType): boolean => /^(const )?std::string(_view)?( &)?$/.test(spelling);

/** Logs the numbers, the strings, and the bytes that come with a size. */
function logged(language: Language, params: readonly CType[], names: readonly string[]): string[] {
  const isSize = (type: CType | undefined, of: CType | undefined): boolean =>
    type?.kind === 'int' && !type.group && of !== undefined && isData(of) && (!type.signed || isText(of));
  return params.flatMap((type, index) => {
    const [before, after] = [params[index - 1], params[index + 1]];
    if (isStandardString(type)) return [`test_log_bytes(${names[index]}.data(), ${names[index]}.size());`];
    if (type.kind === 'int')
      return isSize(type, before) ? [] : [`test_log_number(${cast(language, 'long', names[index] ?? '')});`];
    if (isSize(after, type))
      return [`test_log_bytes(${names[index]}, ${cast(language, 'size_t', names[index + 1] ?? '')});`];
    return isText(type) && pointee(type)?.isConst ? [`test_log_text(${names[index]}, 32);`] : [];
  });
}

function body(
  language: Language,
  { result, params }: FunctionType,
  script: Script,
  names: readonly string[],
): string[] {
  const where = (test: (type: CType) => boolean): string[] =>
    names.filter((_, index) => params[index] && test(params[index]));
  const pointers = where(isData);
  const sizes = where(({ kind }) => kind === 'int').map((name) => cast(language, 'size_t', name));
  const returned = (value: string): string => `return ${cast(language, result.spelling, value)};`;
  const refusal = `if (!test_may_allocate()) return ${nullOf(language)};`;
  const texts = pointers.slice(0, 2).map((name) => cast(language, 'const char *', name));
  const order = `strcmp(${texts.join(', ')})`;
  switch (script) {
    case 'allocate':
      return [
        refusal,
        returned(sizes.length > 1 ? `calloc(${sizes.slice(0, 2).join(', ')})` : `malloc(${sizes.join('')})`),
      ];
    case 'reallocate':
      return [refusal, returned(`realloc(${pointers.at(-1)}, ${sizes.at(-1)})`)];
    case 'release':
      return [`free(${pointers.at(-1)});`];
    case 'compare':
      return [`${CALLBACK_COUNTER}++;`, `return ${order};`];
    case 'equal':
      return [`return ${pointers.length >= 2 ? `${order} == 0` : names.slice(0, 2).join(' == ')};`];
    // It is valid for keys of any type, and makes them all collide.
    case 'hash':
      return [returned('1')];
    case 'jump':
      return ['test_leave();'];
    case 'feed':
    case 'collect': {
      const at = bufferIn(params);
      const [size = '', count] = names
        .slice(
          at + 1,
          params[at + 2]?.kind === 'int' && params[at + 2]?.spelling === params[at + 1]?.spelling ? at + 3 : at + 2,
        )
        .map((name) => cast(language, 'size_t', name));
      const call = `test_${script}(${names[at]}, ${count ? `${size} * ${count}` : size})`;
      return [result.kind === 'void' ? `${call};` : returned(count ? `(${size} ? ${call} / ${size} : 0)` : call)];
    }
    default: {
      const outputs = where(
        (type) => type.kind === 'pointer' && type.to.kind === 'int' && !type.to.isConst && !isByte(type.to),
      );
      const [yes, no] = language === 'c++' && result.spelling === 'bool' ? ['true', 'false'] : ['1', '0'];
      const value = result.kind === 'pointer' ? nullOf(language) : script === 'one' ? yes : no;
      const isEnum = result.kind === 'int' && result.group !== undefined && language === 'c++';
      return [
        'test_log_call();',
        ...logged(language, params, names),
        ...outputs.map((name) => `*${name} = 0;`),
        ...(result.kind === 'void' ? [] : [isEnum ? returned(value) : `return ${value};`]),
      ];
    }
  }
}

/** The harness and the suite both compile this text, so a callback behaves the same in each. */
export function defineCallback(
  name: string,
  signature: FunctionType,
  script: Script,
  language: Language = 'c',
): string[] {
  const names = signature.params.map((_, index) => `arg${index + 1}`);
  const params = signature.params.map((type, index) => declare(type, `arg${index + 1}`));
  const statements = body(language, signature, script, names);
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
