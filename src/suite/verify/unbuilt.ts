// Builds the files of a written suite without the tests that no longer build, so that the others still run.
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type Failure, unbuiltTest } from '../../exec/programs/protocol.js';
import type { TestSite } from '../../exec/programs/site.js';
import { masked } from '../../program/c-source.js';
import { edited, offsetOf, textOf } from '../../program/text-edit.js';
import { firstError } from '../../system/diagnostics.js';
import { readBytes } from '../../system/files.js';
import { blanked, type WrittenDefinition, definitionsIn, mentions, testsIn } from '../update/test-file.js';
import { messagesIn, undefinedSymbols } from './blame.js';
import { type Objection, verifyInRounds } from './loop.js';

/** A helper that goes takes its users with it in the next round. */
const MOST_ROUNDS = 5;

/** Each line stays where it was, and a test stays too, with an empty body. */
export const emptied = (source: string, definitions: readonly WrittenDefinition[]): string =>
  edited(
    source,
    definitions.map((each) => blanked(source, each.isTest ? { start: each.open + 1, end: each.end - 1 } : each)),
  );

/** The tests and helpers of a file that the errors of a compiler or a linker are about. */
export function blameDefinitions(
  file: string,
  source: string,
  definitions: readonly WrittenDefinition[],
  output: string,
): Objection<WrittenDefinition>[] {
  const code = masked(source);
  const uncompiled = messagesIn(output).flatMap(({ isError, text, places }) => {
    // An error in a header's template or macro is placed by the first note that points into the file.
    const line = places.find((place) => place.file === basename(file))?.line;
    if (!isError || line === undefined) return [];
    const [from, to] = [offsetOf(source, line), offsetOf(source, line + 1)];
    const test = definitions.find(({ start, end }) => start < to && from < end);
    return test ? [{ test, reason: `${file}:${line}: error: ${text}` }] : [];
  });
  const unlinked = undefinedSymbols(output).flatMap(({ error, name }) =>
    definitions.filter((each) => mentions(textOf(code, each), name) > 0).map((test) => ({ test, reason: error })),
  );
  const objections = [...uncompiled, ...unlinked];
  // A program with no list of tests is one test, and none of it can go.
  const rest = objections.length > 0 ? emptied(source, [...new Set(objections.map(({ test }) => test))]) : '';
  return testsIn(rest).length > 0 ? objections : [];
}

/**
 * Calls `build` until it is `ok`, emptying in the site's copy of `files` what it blames. `broken` has a failure for each
 * test that was emptied, and for all the others too if it never is.
 */
export async function buildWithoutBroken<Built extends { readonly ok: boolean; readonly output: string }>(
  { folder, library }: TestSite,
  files: readonly string[],
  build: () => Promise<Built>,
): Promise<{ built: Built; broken: Failure[] }> {
  const sources = files.map((file) => {
    const source = readBytes(join(folder, file));
    return { file, source, definitions: definitionsIn(source) };
  });
  const examine = async (
    kept: readonly WrittenDefinition[],
  ): Promise<{ built: Built; objections: Objection<WrittenDefinition>[] }> => {
    const isKept = (each: WrittenDefinition): boolean => kept.includes(each);
    for (const { file, source, definitions } of sources) {
      const gone = definitions.filter((each) => !isKept(each));
      if (gone.length > 0) await writeFile(join(folder, file), emptied(source, gone), 'latin1');
    }
    const built = await build();
    const objections = (built.ok ? [] : sources).flatMap(({ file, source, definitions }) =>
      blameDefinitions(file, source, definitions.filter(isKept), built.output),
    );
    return { built, objections };
  };
  const all = sources.flatMap(({ definitions }) => definitions);
  const { dropped, last } = await verifyInRounds(all, { examine, mostRounds: MOST_ROUNDS });
  const { built } = last;
  const broken = sources.flatMap(({ file, definitions }) => {
    const tests = definitions.filter(({ isTest }) => isTest);
    const errors = new Map(dropped.flatMap(({ test, reason }) => (tests.includes(test) ? [[test.name, reason]] : [])));
    const names = built.ok ? errors.keys() : tests.length > 0 ? tests.map(({ name }) => name) : [file];
    return [...new Set(names)].map((name) =>
      unbuiltTest(file, name, (errors.get(name) ?? firstError(built.output)).replaceAll(`${library.root}/`, '')),
    );
  });
  return { built, broken };
}
