// `holdfast bench speed`: the search's throughput beside that of compiling each sequence, and its coverage beside libFuzzer's.
import { dirname, join } from 'node:path';
import { quote } from 'shell-quote';
import { printProgram, supportFiles } from '../../emit/suite.js';
import { readBodies } from '../../pipeline/stages/write/figures.js';
import { type Opening, openSites } from '../../pipeline/stages/build.js';
import { openSubject, type Subject } from '../../pipeline/stages/analyze.js';
import { planFor } from '../../pipeline/stages/search.js';
import { type Fraction, totalCoverage } from '../../program/share.js';
import { draftTests } from '../../suite/assert/draft.js';
import { verify } from '../../suite/verify/verify.js';
import { extensionOf } from '../../program/language.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { mostTests } from '../../build/settings.js';
import { buildVariant, cppLink, runTool, type VariantName } from '../../build/variants.js';
import { measureCoverage } from '../../exec/coverage/measure.js';
import { userFlags } from '../../build/library.js';
import { withRunner } from '../../exec/harness/runner.js';
import type { TestSite } from '../../exec/programs/site.js';
import type { CorpusEntry } from '../../search/corpus.js';
import { search } from '../../search/search.js';
import { select } from '../../suite/select.js';
import { withScratch } from '../../system/cache.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import { readBytes, writeFiles } from '../../system/files.js';
import { cpuSecondsIn, onOneCore } from './cpu.js';
import { printFuzzHarness } from './fuzz-harness.js';
import { chooseFuzzTarget } from './fuzz-target.js';
import { type FuzzerFigures, runLibFuzzer } from './libfuzzer.js';

export interface Throughput {
  readonly sequences: number;
  readonly cpuSeconds: number;
  readonly perCpuSecond: number;
}

export interface SpeedResult {
  readonly format: 1;
  readonly interpreted: Throughput;
  readonly compiled: Throughput;
  readonly ratio: number;
  /** The same search with no promise judged and no relation tested, and the share of its speed that the usual one has. */
  readonly unchecked: Throughput;
  readonly checkingRatio: number;
  readonly edges: { readonly checked: number; readonly unchecked: number };
  /** The wall time of the search, which libFuzzer and the search with one worker get too. */
  readonly seconds: number;
  /** The coverage of the tests that are chosen from the search's corpus. */
  readonly branches: Fraction;
  /** Null if no function takes a buffer or string of input. */
  readonly libFuzzer: (FuzzerFigures & { readonly function: string; readonly harness: string }) | null;
  /** Sequences with `jobs` workers, and with one on one core. */
  readonly scaling: { readonly jobs: number; readonly all: number; readonly one: number; readonly ratio: number };
}

interface TimedSearch {
  readonly rate: Throughput;
  readonly seconds: number;
  readonly spec: ApiSpec;
  readonly corpus: readonly CorpusEntry[];
  readonly edges: number;
}

type VariantSites = Record<VariantName, TestSite>;

/** At most so many sequences of the corpus are compiled, to time that. */
const BASELINE_SAMPLE = 40;
/** Runs spent on shrinking each test. Shorter tests would cover no more. */
const SHRINKING = 15;

const throughputOf = (sequences: number, cpuSeconds: number): Throughput => ({
  sequences,
  cpuSeconds,
  perCpuSecond: sequences / cpuSeconds,
});

/** The whole search as `run` does it. Learning, generating and keeping count towards its time, but only proposed sequences are counted. */
async function timeSearch(subject: Subject, folder: string, checks: boolean): Promise<TimedSearch> {
  const { harness, machine } = subject;
  const times = join(folder, `times-${checks}`);
  const command = ['sh', '-c', '"$0"; times >> "$1"', harness.program, times];
  const launch = machine.sandbox.launch({ command, read: [dirname(harness.program)], write: [folder] });
  const bare = subject.spec.map(({ contract }) => ({ ...contract, ensures: [] }));
  const [before, started] = [process.cpuUsage(), performance.now()];
  const { run, spec, corpus } = await search(checks ? subject.spec : bare, {
    ...planFor(subject),
    testsRelations: checks,
    harness: { ...harness, launch },
  });
  const { user, system } = process.cpuUsage(before);
  return {
    rate: throughputOf(run, (user + system) / 1e6 + cpuSecondsIn(readBytes(times))),
    seconds: (performance.now() - started) / 1000,
    spec,
    corpus: corpus.entries,
    edges: corpus.edgeCount,
  };
}

/** Each sequence as a program of its own: compiled unoptimised with the same sanitizers, linked by lld to the built library, and run. */
async function timeCompiled(
  { machine, library }: Subject,
  { spec, corpus }: TimedSearch,
  folder: string,
): Promise<Throughput> {
  const sample = corpus.filter((_, index) => index % Math.ceil(corpus.length / BASELINE_SAMPLE) === 0);
  if (sample.length === 0)
    throw new JobError(
      'The search found no valid sequence to compare with.',
      '`holdfast contracts` shows what was learned of each function.',
    );
  const { compiler, flags, link } = await buildVariant(machine, library, 'sanitized');
  const runtime = library.language === 'c' ? [] : cppLink(machine, { compiler });
  const programs = sample.map(({ sequence }, index): [string, string] => {
    const test = { kind: 'sequence', id: '', sequence, focus: 0, observers: [], invariants: [] } as const;
    const file = `${index}${extensionOf(library)}`;
    return [file, printProgram(spec, library, file, [test]).text];
  });
  const commands = programs.map(
    ([file]) =>
      `${quote([compiler, '-w', ...userFlags(library), ...flags, file, '-o', 'program', ...link, ...runtime])}\n./program >/dev/null 2>&1 || true\n`,
  );
  await writeFiles(folder, {
    ...supportFiles(),
    ...Object.fromEntries(programs),
    'baseline.sh': `set -e\n${commands.join('')}times\n`,
  });
  const { ok, stdout, output } = await runTool(machine, library, folder, ['sh', 'baseline.sh']);
  if (!ok) throw new JobError(`The baseline does not build: ${firstError(output)}`, 'Try another --seed.');
  return throughputOf(programs.length, cpuSecondsIn(stdout));
}

/** The suite as `run` chooses and verifies it, without the triage of findings. */
async function suiteBranches(
  subject: Subject,
  { spec, corpus, edges }: TimedSearch,
  sites: VariantSites,
): Promise<Fraction> {
  const { harness, machine, neverPin, settings } = subject;
  const room = mostTests(settings, edges);
  const kept = corpus.map(({ sequence }) => sequence);
  const sequences = await select(spec, kept, { harness, effort: SHRINKING, jobs: machine.jobs, room });
  const drafts = await withRunner(harness, (runner) => draftTests(spec, runner, sequences, neverPin));
  const { suite } = await verify(spec, [sites.sanitized, sites.optimized], drafts.slice(0, room));
  return totalCoverage(Object.values(await measureCoverage(sites.measured, suite.programs, await readBodies(subject))))
    .branches;
}

async function compareLibFuzzer(
  subject: Subject,
  { spec, corpus, seconds }: TimedSearch,
  sites: VariantSites,
): Promise<SpeedResult['libFuzzer']> {
  const target = await withRunner(subject.harness, (runner) => chooseFuzzTarget(spec, runner, corpus));
  if (!target) return null;
  const harness = printFuzzHarness(spec, subject.library, target);
  const figures = await runLibFuzzer({
    bodies: await readBodies(subject),
    ...sites,
    harness,
    seconds,
    seed: subject.settings.search.seed,
  });
  return { function: target.call.op, ...figures, harness };
}

/** Compares two timed searches. One with a budget of runs spends longer on learning, so it cannot serve as either. */
async function scalingOf(subject: Subject, { rate, seconds }: TimedSearch): Promise<SpeedResult['scaling']> {
  const plan = planFor(subject);
  const { jobs } = plan;
  if (jobs === 1) return { jobs, all: rate.sequences, one: rate.sequences, ratio: 1 };
  const budget = 'seconds' in plan.budget ? plan.budget : { seconds };
  const count = async (workers: number): Promise<number> =>
    (await search(subject.spec, { ...plan, budget, jobs: workers })).run;
  const all = budget === plan.budget ? rate.sequences : await count(jobs);
  const one = await onOneCore(() => count(1));
  return { jobs, all, one, ratio: all / Math.max(1, one) };
}

export function benchSpeed(opening: Opening): Promise<SpeedResult> {
  const { progress } = opening;
  return withScratch(async (folder) => {
    const subject = await openSubject(opening);
    progress.status('Searching');
    const checked = await timeSearch(subject, folder, true);
    progress.status('Searching without checking contracts');
    const unchecked = await timeSearch(subject, folder, false);
    progress.status('Compiling and running sequences one at a time');
    const compiled = await timeCompiled(subject, checked, folder);
    progress.status('Measuring how the search scales');
    const scaling = await scalingOf(subject, checked);
    const sites = await openSites(subject, folder, progress);
    progress.status('Choosing tests, and measuring their coverage');
    const branches = await suiteBranches(subject, checked, sites);
    progress.status('Running libFuzzer');
    const libFuzzer = await compareLibFuzzer(subject, checked, sites);
    return {
      ...{ format: 1, interpreted: checked.rate, compiled, ratio: checked.rate.perCpuSecond / compiled.perCpuSecond },
      ...{ unchecked: unchecked.rate, checkingRatio: checked.rate.perCpuSecond / unchecked.rate.perCpuSecond },
      edges: { checked: checked.edges, unchecked: unchecked.edges },
      ...{ seconds: checked.seconds, branches, libFuzzer, scaling },
    };
  });
}
