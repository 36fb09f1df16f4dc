// Works out the parameter and result types of a function-like macro from its body.
import type { ApiFunction, ApiRecord, CType, Param } from '../../program/api.js';
import { argumentsAt, bare } from '../../program/c-source.js';
import { INT, PLAIN, VOID } from '../../program/c-types.js';

export interface Macro {
  readonly name: string;
  readonly params: readonly string[];
  readonly body: string;
}

export interface Wrapper {
  readonly params: readonly Param[];
  readonly result: CType;
  readonly callee?: ApiFunction;
  /** The function exists only to serve the macro. */
  readonly hidesCallee: boolean;
}

export function parseMacro(name: string, text: string): Macro | undefined {
  const [, params, body = ''] = /^\(([^)]*)\)(.*)$/s.exec(text) ?? [];
  return params === undefined
    ? undefined
    : {
        name,
        params: params
          .split(',')
          .map((param) => param.trim())
          .filter(Boolean),
        body: body.trim(),
      };
}

/** A macro that only reads a field takes the one public struct that has it. */
export function typeAccessor({ params, body }: Macro, records: readonly ApiRecord[]): Wrapper | undefined {
  const [, name, field] = /^\(?(\w+)\)?\s*->\s*(\w+)$/.exec(bare(body)) ?? [];
  const [record, ...others] = records.filter(({ fields }) => fields?.some((each) => each.name === field));
  const result = record?.fields?.find((each) => each.name === field)?.type;
  if (
    !record ||
    !result ||
    name === undefined ||
    others.length > 0 ||
    params.join() !== name ||
    result.kind === 'other'
  )
    return undefined;
  const to: CType = { ...PLAIN, kind: 'record', name: record.name, spelling: record.spelling, isConst: true };
  return {
    params: [{ name, type: { ...PLAIN, kind: 'pointer', spelling: `const ${record.spelling} *`, to } }],
    result,
    hidesCallee: false,
  };
}

/** A macro has no types of its own. Each parameter takes the type of the function parameter that it is passed to. */
export function typeMacro(
  { name, params, body }: Macro,
  functions: ReadonlyMap<string, ApiFunction>,
): Wrapper | undefined {
  if (/\b(for|if|while(?!\s*\(0\)))\b|#/.test(body)) return undefined;
  const calls = [...body.matchAll(/(\w+)\s*\(/g)].flatMap(({ 0: opening, 1: called = '', index }) => {
    const callee = functions.get(called);
    const found = argumentsAt(body, index + opening.length - 1);
    return callee && found && !callee.variadic
      ? [{ callee, args: found.args.map(bare), after: body.slice(found.end) }]
      : [];
  });
  const typed = params.flatMap((param) => {
    const call = calls.find(({ args }) => args.includes(param));
    const target = call?.callee.params[call.args.indexOf(param)];
    return target ? [{ name: param, type: target.type }] : [];
  });
  const [first] = calls;
  if (!first || typed.length < params.length) return undefined;
  const { callee, after } = first;
  const result = /^do\b|^\(*\(void\)/.test(body)
    ? VOID
    : /^[\s)]*([=!<>]=|[<>]|&&|\|\|)/.test(after)
      ? INT
      : callee.result;
  const hidesCallee = callee.name.replace(/^_+|(_+|_?(impl|internal))$/gi, '') === name;
  return { params: typed, result, callee, hidesCallee };
}
