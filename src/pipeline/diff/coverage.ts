// What ran of the code that changed.
import type { Changes, AimTarget } from '../../search/aim/changes.js';
import { type CodeMap, type MappedRoutine, writtenName } from '../../search/aim/code-map.js';
import { printSuite } from '../../emit/suite.js';
import { draftTests } from '../../suite/assert/draft.js';
import { extensionOf } from '../../program/language.js';
import { edgeOf } from '../../program/observation.js';
import { reduce } from '../../program/reduce.js';
import { weightOf } from '../../program/sequence.js';
import { countsOf } from '../../exec/coverage/measure.js';
import type { Runner } from '../../exec/harness/runner.js';
import type { TestSite } from '../../exec/programs/site.js';
import type { Aim } from '../../search/aim/aim.js';
import { regionKey } from '../../search/differential.js';
import type { SearchResult } from '../../search/result.js';
import { freshFolder, packageFile, readText, writeFiles } from '../../system/files.js';
import { replayOf } from '../../findings/diff/replay.js';
import type { Comparison, DifferenceFinding } from '../../findings/diff/result.js';

/** What one search and its witnesses ran. */
export interface Reach {
  readonly entered: ReadonlySet<MappedRoutine>;
  /** Sequences that were not kept ran these too, so their lines were not all measured. */
  readonly unmeasured: ReadonlySet<MappedRoutine>;
  /** By file and line: whether its code ran. */
  readonly lines: ReadonlyMap<string, ReadonlyMap<number, boolean>>;
}

export interface Exploration {
  readonly searched: SearchResult;
  readonly aim: Aim;
  /** Those of the aim. */
  readonly targets: readonly AimTarget[];
  readonly findings: readonly DifferenceFinding[];
}

/**
 * As llvm-cov has it for the witnesses, and for the fewest sequences that reach all that was reached of the targets.
 */
async function linesRun(
  { searched, aim, findings }: Exploration,
  runner: Runner,
  site: TestSite,
): Promise<Reach['lines']> {
  const { spec, corpus } = searched;
  const candidates = corpus.entries.map(({ sequence, features }) => ({
    item: sequence,
    features: [...features].map(edgeOf).filter((edge) => aim.regions[edge]),
    weight: weightOf(sequence),
  }));
  const sequences = reduce(candidates.filter(({ features }) => features.length > 0)).map(({ item }) => item);
  const suite = printSuite(spec, site.library, await draftTests(spec, runner, sequences, new Set(), true));
  return linesOf(
    site,
    findings.map(({ source }) => source),
    suite,
  );
}

async function linesOf(
  measured: TestSite,
  sources: readonly string[],
  suite: Pick<ReturnType<typeof printSuite>, 'files' | 'programs'> = { files: {}, programs: [] },
): Promise<Reach['lines']> {
  const site = { ...measured, folder: await freshFolder(measured.folder, 'lines-') };
  const saver = readText(packageFile('runtime/save_profile.h'));
  const witnesses = Object.fromEntries(
    sources.map((source, index) => [
      `witness_${index}${extensionOf(site.library)}`,
      // `_exit` would leave without writing the counts, and strict C hides the names that catch signals.
      ['#define _DEFAULT_SOURCE 1', source.replaceAll(/\b_exit\(0\);$/gm, 'exit(0);'), saver].join('\n'),
    ]),
  );
  await writeFiles(site.folder, { ...suite.files, ...witnesses });
  const counts = await countsOf(site, [...suite.programs, ...Object.keys(witnesses)]);
  return new Map(
    [...counts].map(([file, { lines }]) => [file, new Map([...lines].map(([line, count]) => [line, count > 0]))]),
  );
}

/** The corpus keeps no sequence that crashes or hangs, so these are run if any line of a target is left. */
async function withFailedRuns(
  { searched: { spec, violationLog }, aim, targets }: Exploration,
  site: TestSite,
  lines: Reach['lines'],
): Promise<Reach['lines']> {
  const isLeft = targets.some(({ routine, lines: own }) =>
    own.some((line) => lines.get(routine.file)?.get(line) === false),
  );
  if (!isLeft && lines.size > 0) return lines;
  const failed = violationLog
    .groups()
    .flat()
    .filter(({ kind, key }) => (kind === 'crash' || kind === 'hang') && aim.favourites.includes(key));
  const sorts = failed.filter(
    (each) => failed.find(({ key, label }) => key === each.key && label === each.label) === each,
  );
  const more = await linesOf(
    site,
    sorts.map((each) => replayOf(spec, site, each)),
  );
  const merged = (file: string): Map<number, boolean> =>
    new Map([...(more.get(file) ?? []), ...(lines.get(file) ?? [])].sort(([, a], [, b]) => Number(a) - Number(b)));
  return new Map([...lines.keys(), ...more.keys()].map((file) => [file, merged(file)]));
}

/** `site` is the build for coverage. */
export async function reachOf(exploration: Exploration, runner: Runner, site: TestSite): Promise<Reach> {
  const { searched, targets, findings } = exploration;
  const lines = await withFailedRuns(exploration, site, await linesRun(exploration, runner, site));
  const edges = new Set(searched.corpus.entries.flatMap(({ features }) => [...features].map(edgeOf)));
  const tallies = targets.map(({ routine }, index) => ({
    routine,
    ...searched.violationLog.tally(regionKey(index + 1)),
  }));
  // The corpus keeps no sequence that leaks, as all do whose object has no known destructor.
  const leaking = [...searched.endings].flatMap(([name, { leak, clean }]) => (leak && !clean ? writtenName(name) : []));
  const isUnkept = ({ routine, excused }: (typeof tallies)[number]): boolean =>
    excused > 0 || routine.names.some((name) => leaking.includes(name));
  const isEntered = ({ routine, held, broken }: (typeof tallies)[number]): boolean =>
    held + broken > 0 ||
    routine.edges.some(({ edge }) => edges.has(edge)) ||
    findings.some(({ cause }) => cause === routine.names[0]) ||
    [...(lines.get(routine.file) ?? [])].some(([line, ran]) => ran && routine.first <= line && line <= routine.last);
  return {
    lines,
    entered: new Set(tallies.filter((each) => isEntered(each) || isUnkept(each)).map(({ routine }) => routine)),
    unmeasured: new Set(tallies.filter(isUnkept).map(({ routine }) => routine)),
  };
}

/** A line of a function that this build leaves out was not reached either. */
export function unreachedLines(
  map: CodeMap,
  { added }: Changes,
  reaches: readonly Reach[],
): Comparison['unreachedLines'] {
  const isMissed = (file: string, line: number): boolean => {
    const counts = reaches.map(({ lines }) => lines.get(file)?.get(line));
    const isMissedIn = (routine: MappedRoutine): boolean =>
      routine.kind === 'function' &&
      !reaches.some(({ unmeasured }) => unmeasured.has(routine)) &&
      (counts.includes(false) || !reaches.some(({ entered }) => entered.has(routine)));
    return !counts.includes(true) && map.at(file, line).some(isMissedIn);
  };
  return [...added]
    .map(([file, lines]) => ({ file, lines: lines.filter((line) => isMissed(file, line)) }))
    .filter(({ lines }) => lines.length > 0);
}
