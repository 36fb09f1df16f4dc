// Which of the changed functions and lines a comparison ran.
import type { Harness } from '../../exec/harness/build.js';
import { withRunner } from '../../exec/harness/runner.js';
import type { AimTarget, Changes } from '../../search/aim/changes.js';
import { type CodeMap, type MappedRoutine, writtenName } from '../../search/aim/code-map.js';
import { printSuite } from '../../emit/suite.js';
import { draftTests } from '../../suite/assert/draft.js';
import { extensionOf } from '../../program/language.js';
import { edgeOf } from '../../program/observation.js';
import { reduce } from '../../program/reduce.js';
import { weightOf } from '../../program/sequence.js';
import { countsOf } from '../../exec/coverage/measure.js';
import type { TestSite } from '../../exec/programs/site.js';
import type { Aim } from '../../search/aim/aim.js';
import { regionKey } from '../../search/differential.js';
import type { SearchResult } from '../../search/result.js';
import { freshFolder, packageFile, readText, writeFiles } from '../../system/files.js';
import { oneOfEachSort, replayOf } from '../../findings/diff/replay.js';
import type { ChangedFunction, DifferenceFinding, VersionComparison } from '../../findings/diff/result.js';
import type { PairedVersions } from './compare.js';

/** What one search and its witnesses ran. */
export interface ChangeCoverage {
  readonly entered: ReadonlySet<MappedRoutine>;
  /** Sequences that were not kept ran these too, so their lines were not all measured. */
  readonly unmeasured: ReadonlySet<MappedRoutine>;
  /** By file and line: whether its code ran. */
  readonly lines: ReadonlyMap<string, ReadonlyMap<number, boolean>>;
}

interface MeasuredSearch {
  readonly searched: SearchResult;
  /** The one that the search ran. */
  readonly harness: Harness;
  /** The build for coverage. */
  readonly site: TestSite;
  readonly aim: Aim;
  /** Those of the aim. */
  readonly targets: readonly AimTarget[];
  readonly findings: readonly DifferenceFinding[];
}

/** Measures the witnesses, and the fewest kept sequences that cover the targets as the whole corpus does. */
async function linesRun({ searched, harness, site, aim, findings }: MeasuredSearch): Promise<ChangeCoverage['lines']> {
  const { spec, corpus } = searched;
  const candidates = corpus.entries.map(({ sequence, features }) => ({
    item: sequence,
    features: [...features].map(edgeOf).filter((edge) => aim.regions[edge]),
    weight: weightOf(sequence),
  }));
  const sequences = reduce(candidates.filter(({ features }) => features.length > 0)).map(({ item }) => item);
  const tests = await withRunner(harness, (runner) => draftTests(spec, runner, sequences, new Set(), true));
  const suite = printSuite(spec, site.library, tests);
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
): Promise<ChangeCoverage['lines']> {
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
  { searched: { spec, violationLog }, site, aim, targets }: MeasuredSearch,
  lines: ChangeCoverage['lines'],
): Promise<ChangeCoverage['lines']> {
  const isLeft = targets.some(({ routine, lines: own }) =>
    own.some((line) => lines.get(routine.file)?.get(line) === false),
  );
  if (!isLeft && lines.size > 0) return lines;
  const failed = violationLog
    .groups()
    .flat()
    .filter(({ kind, key }) => (kind === 'crash' || kind === 'hang') && aim.favourites.includes(key));
  const more = await linesOf(
    site,
    oneOfEachSort(failed).map((each) => replayOf(spec, site, each)),
  );
  const merged = (file: string): Map<number, boolean> =>
    new Map([...(more.get(file) ?? []), ...(lines.get(file) ?? [])].sort(([, a], [, b]) => Number(a) - Number(b)));
  return new Map([...lines.keys(), ...more.keys()].map((file) => [file, merged(file)]));
}

const hasRunIn = (lines: ChangeCoverage['lines'], { file, first, last }: MappedRoutine): boolean =>
  [...(lines.get(file) ?? [])].some(([line, ran]) => ran && first <= line && line <= last);

export async function measureChanges(search: MeasuredSearch): Promise<ChangeCoverage> {
  const { searched, targets, findings } = search;
  const lines = await withFailedRuns(search, await linesRun(search));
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
    hasRunIn(lines, routine);
  return {
    lines,
    entered: new Set(tallies.filter((each) => isEntered(each) || isUnkept(each)).map(({ routine }) => routine)),
    unmeasured: new Set(tallies.filter(isUnkept).map(({ routine }) => routine)),
  };
}

const MOST_ENTRIES = 6;

export function changedFunctions(
  { changes, entries }: Pick<PairedVersions, 'changes' | 'entries'>,
  coverages: readonly ChangeCoverage[],
): ChangedFunction[] {
  return changes.targets.map(({ routine }, index) => ({
    name: routine.names[0] ?? '',
    file: routine.file,
    line: routine.first,
    entries: entries[index]?.slice(0, MOST_ENTRIES) ?? [],
    // A variable's initialiser runs before any sequence does.
    isReached: routine.kind !== 'function' || coverages.some(({ entered }) => entered.has(routine)),
  }));
}

/** A line of a function that this build leaves out was not reached either. */
export function unreachedLines(
  map: CodeMap,
  { added }: Changes,
  coverages: readonly ChangeCoverage[],
): VersionComparison['unreachedLines'] {
  const isMissed = (file: string, line: number): boolean => {
    const counts = coverages.map(({ lines }) => lines.get(file)?.get(line));
    const isMissedIn = (routine: MappedRoutine): boolean =>
      routine.kind === 'function' &&
      !coverages.some(({ unmeasured }) => unmeasured.has(routine)) &&
      (counts.includes(false) ||
        !coverages.some(({ entered, lines }) => entered.has(routine) || hasRunIn(lines, routine)));
    return !counts.includes(true) && map.at(file, line).some(isMissedIn);
  };
  return [...added]
    .map(([file, lines]) => ({ file, lines: lines.filter((line) => isMissed(file, line)) }))
    .filter(({ lines }) => lines.length > 0);
}
