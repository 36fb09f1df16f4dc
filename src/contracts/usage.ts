// Reads how a project's own tests, examples and README call the library.
import { join } from 'node:path';
import { type Api, withFacts } from '../program/api.js';
import { bare, lineFinder, stringsIn } from '../program/c-source.js';
import { constantValues } from '../program/api-spec.js';
import { addTo } from '../program/lists.js';
import { partOf } from '../build/classify.js';
import type { Library } from '../build/library.js';
import { CallFinder } from './call-sites.js';
import { codeOf, isCode, LARGEST_SOURCE, readSamples, type Samples, sizeIn } from './samples.js';
import { type Sketch, sketcher } from './sketches.js';

interface UsageCall {
  readonly place: string;
  readonly args: readonly string[];
}

/** Material for the generator, as plain data. */
export interface Hints extends Samples {
  readonly sketches: readonly Sketch[];
  /** The functions that the project's own callers use next after each one. */
  readonly follows: Readonly<Record<string, readonly string[]>>;
}

/** What a project's tests, examples and README show about calling it. */
export interface Usage extends Hints {
  readonly calls: ReadonlyMap<string, readonly UsageCall[]>;
  /** Fields that callers assign, each with a place that does. */
  readonly assigned: ReadonlyMap<string, string>;
  /** Fields that callers read or assign. */
  readonly touched: ReadonlySet<string>;
}

const MOST_SKETCHES = 3000;

export function readUsage(api: Api, library: Library): Usage {
  const finder = new CallFinder(api);
  const files = library.files.filter(
    (file) => (partOf(file) === 'usage' || /^readme/i.test(file)) && !/gtest|gmock|googletest/.test(file),
  );
  const calls = new Map<string, UsageCall[]>();
  const assigned = new Map<string, string>();
  const follows = new Map<string, Set<string>>();
  const touched = new Set<string>();
  const texts: string[] = [];
  const sketches: Sketch[] = [];

  for (const file of files.filter((each) => isCode(each) && sizeIn(library, each) < LARGEST_SOURCE)) {
    const code = codeOf(join(library.root, file));
    const [lineAt, sketch] = [lineFinder(code), sketcher(code, constantValues(api))];
    for (const body of finder.callsIn(code)) {
      sketches.push(sketch(body));
      for (const [index, { ops, args, offset }] of body.entries())
        for (const name of ops) {
          addTo(calls, name, { place: `${file}:${lineAt(offset)}`, args });
          for (const previous of body[index - 1]?.ops ?? [])
            follows.set(previous, (follows.get(previous) ?? new Set<string>()).add(name));
        }
    }
    for (const { 1: field = '', index } of code.matchAll(/(?:\.|->)(\w+)\s*=(?!=)/g))
      if (!assigned.has(field)) assigned.set(field, `${file}:${lineAt(index)}`);
    for (const [, field = ''] of code.matchAll(/(?:\.|->)([A-Za-z_]\w*)/g)) touched.add(field);
    for (const text of stringsIn(code)) texts.push(text);
  }
  return {
    calls,
    assigned,
    touched,
    follows: Object.fromEntries([...follows].map(([name, next]) => [name, [...next]])),
    sketches: sketches.filter((_, index) => index % Math.ceil(sketches.length / MOST_SKETCHES) === 0),
    ...readSamples(library, texts),
  };
}

/** The API with the calls that the project's tests and examples make among its facts. */
export function withCallers(api: Api, { calls }: Usage): Api {
  const valueOf = (text = ''): number => (/^(NULL|nullptr)$/.test(bare(text)) ? 0 : Number(bare(text) || undefined));
  return withFacts(api, (name, code) => {
    const sites = calls.get(name) ?? [];
    const params = code?.params.map((facts, index) => {
      const passed = [
        ...(facts.passed ?? []),
        ...sites.map(({ args }) => valueOf(args[index])).filter(Number.isFinite),
      ];
      return passed.length > 0 ? { ...facts, passed: [...new Set(passed)] } : facts;
    });
    return code && params && { ...code, params, callers: { ...code.callers, outside: sites.length } };
  });
}

export function hintsOf({ texts, files, tokens, keywords, scripts, numbers, follows, sketches }: Usage): Hints {
  return { texts, files, tokens, keywords, scripts, numbers, follows, sketches };
}
