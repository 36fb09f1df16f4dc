// A source file with one small function for each function of the API, which only calls it. What is then learned of that
// function's parameters holds at the API's own positions, also for macros, methods and the instances of templates.
import { type Api, isNumber } from '../../program/api.js';
import { FEATURE_MACROS, includeLines } from '../../program/c-text.js';
import { type Operation, operationsOf } from '../../program/operation.js';
import { spellOperation } from '../../program/spell.js';
import { type Library, userFlags } from '../../build/library.js';
import { CALLABLE_LINES } from '../api/cpp/recorder.js';

export interface CallProbe {
  readonly text: string;
  readonly flags: readonly string[];
  /** The API's function that each function of the probe calls. See `probeName`. */
  readonly called: readonly Operation[];
}

export const probeName = (index: number): string => `holdfast_probe_${index}`;
export const probeParam = (index: number): string => `holdfast_${index}`;

function definition(api: Api, operation: Operation, index: number): string {
  const { params, result, form } = operation;
  const declared = params.map(({ type }, at) => `__typeof__(${type.spelling}) ${probeParam(at)}`).join(', ');
  const call = spellOperation(
    operation,
    params.map((_, at) => probeParam(at)),
  );
  const [type, body] = isNumber(result)
    ? ['double', `return (double)(${call});`]
    : ['void', form === 'constructor' ? `::new ${call};` : `(void)(${call});`];
  return `${api.cpp ? 'extern "C" ' : ''}${type} ${probeName(index)}(${declared || 'void'}) { ${body} }`;
}

export function callProbe(library: Library, api: Api, isWanted: (name: string) => boolean = () => true): CallProbe {
  const called = operationsOf(api).filter(({ kind, name }) => kind === 'call' && isWanted(name));
  const lines = [
    ...FEATURE_MACROS,
    ...(api.cpp?.includes.map((header) => `#include <${header}>`) ?? []),
    ...api.includes.flatMap(includeLines),
    ...(api.cpp ? ['void test_log_call();', ...CALLABLE_LINES] : []),
    ...called.map((operation, index) => definition(api, operation, index)),
  ];
  const flags = [...userFlags(library), ...api.defines.map((define) => `-D${define}`), '-ferror-limit=0'];
  return { called, flags, text: `${lines.join('\n')}\n` };
}
