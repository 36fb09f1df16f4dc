// Looks for the faults that only another build shows: at -O0, under MemorySanitizer, or in builds that disagree.
import type { ReplayVariant } from '../../build/variants.js';
import type { Library } from '../../build/library.js';
import { BuildFailure } from '../../build/systems/system.js';
import type { Hints } from '../../contracts/usage.js';
import type { Tracer } from '../../exec/harness/batcher.js';
import { buildHarness, type Harness } from '../../exec/harness/build.js';
import { withRunner } from '../../exec/harness/runner.js';
import { isClang } from '../../exec/programs/site.js';
import { isCppSource } from '../../program/language.js';
import { filterAll } from '../../program/lists.js';
import { allSteps, type Sequence } from '../../program/sequence.js';
import type { OracleSet } from '../../search/oracles/oracle-set.js';
import { lighter, type Violation, type ViolationLog } from '../../search/oracles/violation-log.js';
import type { SearchResult } from '../../search/result.js';
import { JobError } from '../../system/errors.js';
import type { Progress } from '../../system/progress.js';
import { type Assessment, assess } from '../assess.js';
import type { TriageContext } from '../reduce.js';
import type { WitnessSites } from '../run-witness.js';
import { EFFORT, openTriageContext } from '../triage.js';
import { candidatesFrom } from './candidates.js';
import { disagreementDefect } from './disagreement.js';
import type { BuildName } from './named.js';
import { asUnsetUse, deadTextDefect, followsFill, isSeenWhole } from './reports.js';
import { readLibraryText, type LibraryText } from './library-text.js';
import { BuildSweep, type SoundRun, type SteadyRun } from './sweep.js';
import { underMemorySanitizer } from './tracers.js';

export interface ReplayRequest {
  readonly oracles: OracleSet;
  readonly searched: SearchResult;
  /** The sanitized one. */
  readonly harness: Harness;
  readonly sites: WitnessSites;
  readonly hints: Hints;
  readonly seed: number;
  readonly neverPin: ReadonlySet<string>;
  /** The sequences of the tests that are to be written. */
  readonly drafts: readonly Sequence[];
  readonly progress: Progress;
}

export interface Replayed {
  readonly defects: readonly Assessment[];
  /** Holds each of the drafts in which some build showed something. */
  readonly suspect: ReadonlySet<Sequence>;
}

/** A shorter search is a quick look, which the builds would take longer than. */
const LEAST_RUNS = 1000;
/** For each build: how many defects are enough, and how many violations of one function are looked into. */
const MOST = { defects: 16, tried: 3 };

/** For each function, the likeliest of its first few violations. One at a time, since they share their runners. */
async function likeliestIn(
  log: ViolationLog,
  judge: (violation: Violation) => Promise<Assessment | undefined> | undefined,
): Promise<Assessment[]> {
  const groups = log.groups().sort(([a], [b]) => (a && b ? lighter(a, b) : 0));
  const defects: Assessment[] = [];
  for (const group of groups) {
    if (defects.length === MOST.defects) break;
    let best: Assessment | undefined;
    for (const violation of group.slice(0, MOST.tried)) {
      const defect = await judge(violation);
      if (defect && defect.confidence > (best?.confidence ?? 0)) best = defect;
      if (best && !best.doubt) break;
    }
    if (best) defects.push(best);
  }
  return defects;
}

class BuildReplay {
  readonly defects: Assessment[] = [];
  readonly sweep: BuildSweep;

  constructor(
    private readonly request: ReplayRequest,
    private readonly sanitized: Tracer,
    private readonly text: LibraryText,
  ) {
    this.sweep = new BuildSweep(request.oracles);
  }

  private harnessIn(variant: ReplayVariant): Promise<Harness> {
    const { oracles, harness, sites } = this.request;
    const { machine, library } = sites.sanitized;
    return buildHarness(machine, library, oracles.spec.api, { variant, rejected: harness.rejected });
  }

  /** Lends `use` a build's harness. One that cannot be made or started costs only its part, which `lost` names. */
  private async inBuild(
    variant: ReplayVariant,
    lost: string,
    use: (tracer: Tracer, harness: Harness) => Promise<void>,
  ): Promise<void> {
    const { sites, progress } = this.request;
    const { library } = sites.sanitized;
    try {
      const built = await this.harnessIn(variant);
      await withRunner(built, (runner) => use(withoutRejected(runner, built), built));
    } catch (error) {
      if (!(error instanceof BuildFailure || error instanceof JobError)) throw error;
      progress.note(`${lost}. ${error.message.replaceAll(`${library.root}/`, '')}`);
    }
  }

  private context(tracer: Tracer): TriageContext {
    return openTriageContext(this.request.oracles, tracer, EFFORT.usual);
  }

  private assessed(context: TriageContext, violationLog: ViolationLog): Promise<Assessment[]> {
    const { endings } = this.request.searched;
    return likeliestIn(violationLog, (violation) => assess(context, violation, { violationLog, endings }));
  }

  private add(defects: readonly Assessment[], build: BuildName): void {
    this.defects.push(...defects.map((each): Assessment => ({ builds: [build], ...each })));
  }

  async replay(runs: readonly SoundRun[]): Promise<void> {
    const { sites, neverPin, progress } = this.request;
    const { machine, library } = sites.sanitized;
    // The C++ standard library is not built with MemorySanitizer, so what it sets would seem unset.
    const checksMemory = !usesCpp(library);
    // Each harness is one compile, which keeps only one core busy. A failure is told where the harness is needed.
    const variants = ['unoptimized', 'optimized', ...(checksMemory ? (['memory'] as const) : [])] as const;
    if (machine.jobs > 1) await Promise.allSettled(variants.map((variant) => this.harnessIn(variant)));
    await this.inBuild('unoptimized', 'No other build was tried', async (unoptimized) => {
      const context = this.context(unoptimized);
      const { crashes, deadTexts } = await this.sweep.crashes(unoptimized, runs);
      this.add(await this.assessed(context, crashes), 'clang -O0 -fsanitize=address');
      this.defects.push(...(await likeliestIn(deadTexts, (violation) => deadTextDefect(context, violation))));
      const { log, steady } = await this.sweep.refills(unoptimized, runs);
      this.add(await this.assessed(context, log), 'clang -O0');

      const hasGcc = !isClang(sites.optimized);
      if (!hasGcc) {
        const why = machine.toolchain.gcc ? 'does not compile the library' : 'is not installed';
        progress.note(`Results were not compared with gcc's, since gcc ${why}`);
      }
      await this.compare(unoptimized, steady, 'optimized', hasGcc ? 'gcc -O2' : 'clang -O2');
      // This build is the only optimised one that verification does not make anyway.
      const rest = steady.filter(({ sequence }) => !this.sweep.suspect.has(sequence));
      if (hasGcc && rest.some((run) => this.sweep.hintsAtClang(run, neverPin)))
        await this.compare(unoptimized, rest, 'clang-optimized', 'clang -O2');
      if (checksMemory) await this.checkMemory(context, runs);
    });
  }

  private compare(
    unoptimized: Tracer,
    runs: readonly SteadyRun[],
    variant: ReplayVariant,
    name: BuildName,
  ): Promise<void> {
    return this.inBuild(variant, `Results were not compared with those of ${name}`, async (optimized) => {
      const pair = {
        ...this.request,
        text: this.text,
        effort: EFFORT.usual,
        sanitized: this.sanitized,
        unoptimized,
        optimized,
        name,
      };
      const log = await this.sweep.disagreements(pair, runs);
      this.defects.push(...(await likeliestIn(log, (violation) => disagreementDefect(pair, violation))));
    });
  }

  private checkMemory(unoptimized: TriageContext, runs: readonly SoundRun[]): Promise<void> {
    return this.inBuild('memory', 'MemorySanitizer could not be used', async (memory, harness) => {
      const tracer = underMemorySanitizer(this.sanitized, memory);
      const context = this.context(tracer);
      const crashes = await this.assessed(context, (await this.sweep.crashes(tracer, runs)).crashes);
      const isTrusted = crashes.length === 0 || (await isSeenWhole(this.request.sites.sanitized, harness));
      const real = isTrusted ? crashes : await filterAll(crashes, (each) => followsFill(unoptimized, each));
      this.defects.push(...(await Promise.all(real.map((each) => asUnsetUse(context, each)))));
    });
  }
}

const usesCpp = ({ language, units }: Library): boolean =>
  language === 'c++' || units.some(({ file }) => isCppSource(file));

/** Another compiler may refuse a call that clang takes. A sequence with such a call gets a trace that shows nothing. */
function withoutRejected(runner: Tracer, { rejected }: Harness): Tracer {
  const fits = (sequence: Sequence): boolean => allSteps(sequence).every(({ op }) => !Object.hasOwn(rejected, op));
  return {
    async trace(spec, sequences, options) {
      const runnable = sequences.map((each) => (fits(each) ? each : { steps: [], cleanup: [] }));
      const traces = await runner.trace(spec, runnable, options);
      return traces.map((trace, index) =>
        runnable[index] === sequences[index] ? trace : { ...trace, ending: 'escape' },
      );
    },
  };
}

export async function replayInOtherBuilds(request: ReplayRequest): Promise<Replayed> {
  const { oracles, searched, harness, hints, seed, drafts, progress } = request;
  if (searched.run < LEAST_RUNS) return { defects: [], suspect: new Set() };
  progress.status('Running the sequences in other builds');
  const text = readLibraryText(request.sites.sanitized.library);
  return withRunner(harness, async (sanitized) => {
    const replay = new BuildReplay(request, sanitized, text);
    // The user's properties are compiled with sanitizers alone.
    const sequences = [...drafts, ...candidatesFrom(searched, oracles, { hints, seed, text })].filter(({ steps }) =>
      steps.every(({ op }) => oracles.spec.get(op).operation.kind !== 'property'),
    );
    await replay.replay(await replay.sweep.sound(sanitized, sequences));
    return { defects: replay.defects, suspect: replay.sweep.suspect };
  });
}
