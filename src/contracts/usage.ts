// Reads how a project's own tests, examples and README call the library.
import { join } from 'node:path';
import { type Api, withFacts } from '../program/api.js';
import { lineFinder, stringsIn } from '../program/c-source.js';
import { addTo } from '../program/lists.js';
import type { Arg } from '../program/sequence.js';
import { partOf } from '../build/classify.js';
import type { Library } from '../build/library.js';
import { codeOf, isCode, LARGEST_SOURCE, readSamples, type Samples, sizeIn } from './samples.js';
import { callsIn, type Sketch, type SketchedCall } from './sketches.js';

type UsageCall = SketchedCall & { readonly place: string };

/** Material for the generator, as plain data. */
export interface Hints extends Samples {
  readonly sketches: readonly Sketch[];
  /** The functions that the project's own callers use next after each one. */
  readonly follows: Readonly<Record<string, readonly string[]>>;
}

/** The literals that the project's callers pass for one parameter, each with its place. */
export const literalsFor = ({ calls }: Usage, name: string, index: number): (Arg & { readonly place: string })[] =>
  (calls.get(name) ?? []).flatMap(({ place, args: { [index]: arg } }) =>
    typeof arg === 'object' ? [{ ...arg, place }] : [],
  );

/** What a project's tests, examples and README show about calling it. */
export interface Usage {
  readonly calls: ReadonlyMap<string, readonly UsageCall[]>;
  /** Fields that callers read or assign. */
  readonly touched: ReadonlySet<string>;
  readonly hints: Hints;
}

const MOST_SKETCHES = 3000;

export function readUsage(api: Api, library: Library): Usage {
  const files = library.files.filter(
    (file) => (partOf(file) === 'usage' || /^readme/i.test(file)) && !/gtest|gmock|googletest/.test(file),
  );
  const calls = new Map<string, UsageCall[]>();
  const follows = new Map<string, Set<string>>();
  const touched = new Set<string>();
  const texts: string[] = [];
  const sketches: Sketch[] = [];

  for (const file of files.filter((each) => isCode(each) && sizeIn(library, each) < LARGEST_SOURCE)) {
    const code = codeOf(join(library.root, file));
    const lineAt = lineFinder(code);
    for (const body of callsIn(api, code)) {
      sketches.push(body.map(({ ops, target, args }) => ({ ops, target, args })));
      for (const [index, { ops, args, offset }] of body.entries())
        for (const name of ops) {
          addTo(calls, name, { ops, args, place: `${file}:${lineAt(offset)}` });
          for (const previous of body[index - 1]?.ops ?? [])
            follows.set(previous, (follows.get(previous) ?? new Set<string>()).add(name));
        }
    }
    for (const [, field = ''] of code.matchAll(/(?:\.|->)([A-Za-z_]\w*)/g)) touched.add(field);
    for (const text of stringsIn(code)) texts.push(text);
  }
  const hints = {
    ...readSamples(library, files, texts),
    follows: Object.fromEntries([...follows].map(([name, next]) => [name, [...next]])),
    sketches: sketches.filter((_, index) => index % Math.ceil(sketches.length / MOST_SKETCHES) === 0),
  };
  return { calls, touched, hints };
}

/** The API with the number of calls that the project's tests and examples make among its facts. */
export const withCallers = (api: Api, { calls }: Usage): Api =>
  withFacts(
    api,
    (name, code) => code && { ...code, callers: { ...code.callers, outside: calls.get(name)?.length ?? 0 } },
  );
