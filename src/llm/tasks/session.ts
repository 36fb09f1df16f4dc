// What the tasks of `run` and `witness` share: the C library as it is known by now, and the means to try a program on it.
import { supportFiles } from '../../emit/suite.js';
import type { WitnessSites } from '../../findings/run-witness.js';
import type { Client } from '../client/client.js';
import { ModelLoop } from '../loop.js';
import { TAKE_LOG } from '../../program/helpers.js';
import { isPipeOperation } from '../../program/pipes.js';
import { contentId } from '../../program/content-id.js';
import type { Guarantee } from '../../program/contract.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { Library } from '../../build/library.js';
import type { Settings } from '../../build/settings.js';
import { definedSymbols } from '../../build/variants.js';
import { ApiTraits } from '../../relations/traits.js';
import type { Harness } from '../../exec/harness/build.js';
import type { TestSite } from '../../exec/programs/site.js';
import { UsageError } from '../../system/errors.js';
import { writeFiles } from '../../system/files.js';
import { ApiBriefing } from '../context/api-briefing.js';
import { ProposalCounts } from './figures.js';
import { checkWarnings } from './programs/warnings.js';
import { type HeldAssertion, type TriedProgram, type PrintOptions, printTest } from './programs/print.js';
import { CoverageMeter } from '../context/coverage-meter.js';
import { CoverageGaps } from '../context/coverage-gaps.js';
import { isObserver } from '../answers/observers.js';
import { refusalByNeverCall } from '../answers/forbidden.js';
import { codeOf, type ModelProgram, readProgram } from '../answers/program.js';
import { loadParser, type Parse } from '../../source/syntax-tree.js';
import { type Rejection, ProgramTrials } from './programs/trial.js';

/** The library under test, with its builds. */
export interface SessionSubject {
  readonly spec: ApiSpec;
  readonly library: Library;
  readonly settings: Settings;
  readonly harness: Harness;
  readonly neverPin: ReadonlySet<string>;
  readonly neverCall: ReadonlySet<string>;
  readonly sites: WitnessSites & { readonly measured: TestSite };
}

/** A program that ran cleanly to its last line. */
export interface ValidProgram extends TriedProgram {
  readonly stage: 'valid';
  readonly features: readonly string[];
  readonly isNovel: boolean;
  assertions: readonly HeldAssertion[];
  disputed: readonly string[];
  /** A warning that would keep it out of the suite as it stands. The search can still use it. */
  readonly warning: Pick<Rejection, 'reason' | 'code'> | undefined;
  /** The search has all of it as a sequence. */
  isLifted: boolean;
}

export type ProgramOutcome = ValidProgram | (Rejection & { readonly program?: ModelProgram });

export class ModelSession {
  spec: ApiSpec;
  readonly counts = new ProposalCounts();
  readonly coverage: CoverageGaps;
  readonly meter: CoverageMeter;
  /** By function: what the miner found once the search's coverage was on a plateau. */
  readonly mined = new Map<string, readonly Guarantee[]>();
  private readonly outcomes = new Map<string, Promise<ProgramOutcome>>();
  /** Tells this library's questions from another's in the cache. A change to it loses every user's cached answers. */
  private readonly scope: string;
  private traits: ApiTraits | undefined;

  private constructor(
    readonly subject: SessionSubject,
    readonly client: Client,
    readonly parse: Parse,
    readonly trials: ProgramTrials,
  ) {
    const { spec, library, neverCall, settings } = subject;
    this.spec = spec;
    this.coverage = new CoverageGaps(
      library,
      (name) => spec.find(name)?.operation.kind === 'call' && !neverCall.has(name),
    );
    this.meter = new CoverageMeter(subject.sites.measured, this.coverage);
    // The library's own code is left out: an answer is verified anew against whatever it is today.
    // So are the helpers that only relations use, of which a model never hears.
    const offered = spec.callables.filter(({ name }) => name !== TAKE_LOG && !isPipeOperation(name));
    const said = offered.map(({ name, params, contract }) => [name, params, contract.docs.map(({ text }) => text)]);
    const ablations = settings.llm.without.filter((part) => part !== 'engine').sort();
    this.scope = contentId([library.name, said, settings.search.seed, ablations]);
  }

  static async open(subject: SessionSubject, client: Client): Promise<ModelSession> {
    if (subject.library.language !== 'c')
      throw new UsageError(
        'A model or an agent can work on C libraries only, and this one is C++.',
        'Use `holdfast run` without --model and HOLDFAST_MODEL.',
      );
    const { sites, spec, library, neverCall } = subject;
    const defined = await definedSymbols(sites.sanitized.machine, library, sites.sanitized.variant);
    const declared = new Set(spec.api.identifiers);
    await writeFiles(sites.measured.folder, supportFiles());
    const isTheLibrarys = (name: string): boolean => defined.has(name) && declared.has(name) && !neverCall.has(name);
    return new ModelSession(subject, client, await loadParser(), new ProgramTrials(sites.sanitized, isTheLibrarys));
  }

  get briefing(): ApiBriefing {
    const { library, settings, neverCall } = this.subject;
    return new ApiBriefing(this.spec, library, settings.llm, neverCall, this.mined);
  }

  get printOptions(): PrintOptions {
    const { library, neverPin, settings } = this.subject;
    return { spec: this.spec, library, neverPin, isStrict: settings.suite.promises_only };
  }

  /** A loop for one kind of task, which may ask `quota` questions. */
  loop(quota?: number): ModelLoop {
    return new ModelLoop(this.client, [this.scope], quota);
  }

  /** Whether a call of this function may stand in an assertion. */
  readonly isObserver = (name: string): boolean => {
    if (this.traits?.spec !== this.spec) this.traits = new ApiTraits(this.spec);
    return !this.subject.neverCall.has(name) && isObserver(this.traits, name);
  };

  private async examine(program: ModelProgram): Promise<ProgramOutcome> {
    const refusal = refusalByNeverCall(codeOf(program), this.subject.neverCall);
    if (refusal) return { stage: 'refused', reason: refusal, probes: [] };
    const tried = await this.trials.run(this.spec, program);
    if (tried.stage !== 'passed') return { ...tried, program };
    if (tried.calls.length === 0)
      return { stage: 'run', reason: 'it calls no function of the library', probes: [], program };
    const bare = { program, calls: tried.calls, results: tried.results, assertions: [], disputed: [], unused: [] };
    const { sanitized, optimized } = this.subject.sites;
    const { unused, warning } = await checkWarnings([sanitized, optimized], this.printOptions, bare);
    const checked = { ...bare, unused };
    const { features = [], isNovel = false } =
      (await this.meter.measure(printTest(this.printOptions, checked).text)) ?? {};
    return { ...checked, stage: 'valid', features, isNovel, warning, isLifted: false };
  }

  /** Finds the program in an answer, and tries it. One that was met before is not tried again. */
  async tryAnswer(answer: string): Promise<{ outcome: ProgramOutcome; isRepeat: boolean }> {
    const program = readProgram(this, answer);
    if (!program)
      return { outcome: { stage: 'compile', reason: 'the answer holds no C program', probes: [] }, isRepeat: false };
    return this.tryProgram(program);
  }

  async tryProgram(program: ModelProgram): Promise<{ outcome: ProgramOutcome; isRepeat: boolean }> {
    const earlier = this.outcomes.get(program.id);
    const outcome = earlier ?? this.examine(program);
    this.outcomes.set(program.id, outcome);
    return { outcome: await outcome, isRepeat: earlier !== undefined };
  }
}
