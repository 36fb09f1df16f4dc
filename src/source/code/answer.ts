// Reads what the bodies and attributes of the API's functions show. This runs in the reader's process.
import { resolve } from 'node:path';
import { type Api, type CType, isNumber, pointee, type UnionMember } from '../../program/api.js';
import type { CodeFacts, ParamCheck, ParamFacts } from '../../program/code-facts.js';
import { extensionOf } from '../../program/language.js';
import { groupBy } from '../../program/lists.js';
import type { Operation } from '../../program/operation.js';
import { identifiersIn } from '../../program/words.js';
import type { Library } from '../../build/library.js';
import type { Libclang } from '../libclang.js';
import { CheckFinder, type FoundCheck } from './checks.js';
import { FunctionCollector } from './function-collector.js';
import { type Getter, PreconditionWriter } from './preconditions.js';
import { callProbe, probeName, probeParam } from './probe.js';
import type { CallEvent, CodeTerm } from './summary.js';
import { UnionReader } from './tagged-unions.js';
import { unitsToRead } from './units.js';

interface CodeQuestion {
  readonly library: Library;
  readonly api: Api;
}

/** Both lists are by name. */
export interface CodeAnswer {
  readonly functions: readonly (readonly [string, CodeFacts])[];
  readonly unionMembers: readonly (readonly [string, readonly UnionMember[]])[];
}

/** For each parameter: its guards and its assertions of one kind. */
const MOST = { guards: 3, assertions: 16 };

class FactWriter {
  private readonly finder: CheckFinder;
  private readonly getters: readonly Getter[];
  private readonly callsOf: ReadonlyMap<string, readonly CallEvent[]>;

  constructor(
    private readonly api: Api,
    private readonly collector: FunctionCollector,
    called: readonly Operation[],
  ) {
    this.finder = new CheckFinder(collector.functions);
    this.callsOf = groupBy(collector.calls, ({ key }) => collector.patternOf(key));
    this.getters = called.flatMap(({ name, params, result: type }, index) => {
      const object = params.length === 1 && params[0] ? (pointee(params[0].type) ?? params[0].type) : undefined;
      const result = collector.functions.get(probeName(index))?.body?.result;
      return object?.kind === 'record' && result && isNumber(type)
        ? [{ name, record: object.name, result: this.finder.expanded(result) }]
        : [];
    });
  }

  /** Whether the assignments to `stored` reach every field of the struct that a parameter points to. */
  private fills(type: CType | undefined, index: number, stored: readonly CodeTerm[]): boolean {
    const target = type && pointee(type);
    const fields = this.api.records.find(({ name }) => target?.kind === 'record' && name === target.name)?.fields ?? [];
    const isWhole = (place: CodeTerm): boolean => place.kind === 'param' && place.index === index;
    const isIn = (field: string, place: CodeTerm): boolean =>
      place.kind === 'field' && (isWhole(place.parts[0]) ? place.name === field : isIn(field, place.parts[0]));
    return fields.length > 0 && fields.every(({ name }) => stored.some((place) => isWhole(place) || isIn(name, place)));
  }

  private checksOf(operation: Operation, found: readonly FoundCheck[]): ParamCheck[][] {
    const { params } = operation;
    const writer = new PreconditionWriter(this.api, this.collector.functions, this.getters, params);
    const written = (check: FoundCheck): ParamCheck => {
      const { kind, of, bounds } = check;
      // The checks of a macro that is part of the API stand in the probe.
      const text = params.reduce(
        (said, { name }, at) => said.replace(new RegExp(`\\b${probeParam(at)}\\b`, 'g'), name),
        check.text,
      );
      const { file, line } = text !== check.text && operation.kind === 'call' ? operation.source : check;
      const precondition = kind === 'assertion' ? writer.write(check, found.slice(0, found.indexOf(check))) : undefined;
      return { kind, of, bounds, text, file, line, precondition };
    };
    return params.map((_, index) => {
      const alike = groupBy(
        found.filter((each) => each.index === index),
        ({ kind, of, bounds }) => [kind, of, bounds].join(),
      );
      const kept = new Set(
        [...alike.values()].flatMap((same) => same.slice(0, same[0].kind === 'guard' ? MOST.guards : MOST.assertions)),
      );
      return found.filter((each) => kept.has(each)).map(written);
    });
  }

  factsOf(operation: Operation, key: string): CodeFacts {
    const { functions } = this.collector;
    // The calls that convert its arguments come first, and a macro may make several.
    const call = functions
      .get(key)
      ?.body?.events.findLast(
        (each): each is CallEvent => each.kind === 'call' && functions.get(each.key)?.isOwn === true,
      );
    const body = call && functions.get(call.key)?.body;
    const attributes = call && this.collector.attributes.get(call.key);
    const calls = (call && this.callsOf.get(this.collector.patternOf(call.key))) ?? [];
    const { checks: found, stored } = this.finder.find(key, operation.params);
    // A macro may pass its parameters on in another order. Where it passes something else, the size does not parse.
    const nameOfArgument = (written: string, position: string): string => {
      const arg = call?.args[Number(position)];
      return arg?.kind === 'number'
        ? String(arg.value)
        : (arg?.kind === 'param' && operation.params[arg.index]?.name) || written;
    };
    const params = this.checksOf(operation, found).map((checks, index): ParamFacts => {
      const at = call?.args.findIndex((arg) => arg.kind === 'param' && arg.index === index) ?? -1;
      const kind = operation.params[index]?.type.kind;
      const comparedWith = [...new Set(body?.compared.flatMap(([own, name]) => (own === at ? [name] : [])))];
      const buffer = kind === 'pointer' ? attributes?.buffers.get(at) : undefined;
      return {
        checks,
        ...(buffer && { buffer: { ...buffer, size: buffer.size?.replace(/\$(\d+)/g, nameOfArgument) } }),
        ...(this.fills(operation.params[index]?.type, index, stored) && { fills: true }),
        nullability: kind === 'pointer' ? (buffer?.mayBeNull ? 'allowed' : attributes?.nullability[at]) : undefined,
        ...(kind === 'int' && comparedWith.length > 0 && { comparedWith }),
      };
    });
    const returned = operation.result.kind === 'int' ? (body?.returned ?? []) : [];
    const returns = {
      names: [...new Set(returned.flatMap(identifiersIn))],
      isNegative: returned.some((text) => /^\(?-\s*\w/.test(text)),
    };
    return {
      params,
      callers: { outside: 0, inside: calls.length },
      ...(returned.length > 0 && { returns }),
      ...(attributes?.allocates && { allocates: true }),
    };
  }
}

export function answerCode(clang: Libclang, { library, api }: CodeQuestion): CodeAnswer {
  const { text, flags, called } = callProbe(library, api);
  const unions = new UnionReader(clang, api);
  const collector = new FunctionCollector(clang, library, unions);
  collector.read(resolve(library.home, `probe${extensionOf(library)}`), flags, text);
  for (const unit of unitsToRead(library)) collector.read(unit.file, unit.flags);
  const writer = new FactWriter(api, collector, called);
  const functions = called.flatMap((operation, index): CodeAnswer['functions'] =>
    collector.functions.has(probeName(index)) ? [[operation.name, writer.factsOf(operation, probeName(index))]] : [],
  );
  return { functions, unionMembers: unions.members };
}
