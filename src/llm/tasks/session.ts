import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { printProgram, supportFiles } from '../../emit/suite.js';
import type { WitnessSites } from '../../findings/run-witness.js';
import type { Client, ModelQuestion } from '../client/client.js';
import { ModelLoop } from '../loop.js';
import { pointee } from '../../program/api.js';
import { contentId } from '../../program/content-id.js';
import type { Guarantee } from '../../program/contract.js';
import { withCleanup } from '../../program/lifetimes.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { edgeOf } from '../../program/observation.js';
import { reduce } from '../../program/reduce.js';
import type { SequenceTest } from '../../program/test-case.js';
import type { Library } from '../../build/library.js';
import type { Settings } from '../../build/settings.js';
import { definedSymbols } from '../../build/variants.js';
import { ApiTraits } from '../../relations/traits.js';
import { countsOf } from '../../exec/coverage/measure.js';
import type { Harness } from '../../exec/harness/build.js';
import type { TestSite } from '../../exec/programs/site.js';
import type { Corpus } from '../../search/corpus.js';
import { JobError, UsageError } from '../../system/errors.js';
import { writeFiles } from '../../system/files.js';
import { ApiBriefing } from '../context/api-briefing.js';
import { ProposalCounts } from './figures.js';
import { checkWarnings } from './programs/warnings.js';
import { type HeldAssertion, type TriedProgram, type PrintOptions, printTest } from './programs/print.js';
import { CoverageGaps } from '../context/coverage-gaps.js';
import { refusalByNeverCall } from '../answers/forbidden.js';
import { codeOf, type ModelProgram, readProgram } from '../answers/program.js';
import { loadParser, type Parse } from '../../source/syntax-tree.js';
import { type Rejection, ProgramTrials } from './programs/trial.js';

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

/** What all of an author's work shares: the library as it is known by now, and the means to try a program on it. */
export class ModelSession {
  spec: ApiSpec;
  readonly counts = new ProposalCounts();
  readonly coverage: CoverageGaps;
  /** By function: what the miner found once the search had levelled off. */
  readonly mined = new Map<string, readonly Guarantee[]>();
  private readonly admitted = new Map<string, Promise<ProgramOutcome>>();
  private readonly measured = new Set<string>();
  private readonly scope: string;
  private traits: ApiTraits | undefined;
  private files = 0;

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
    // The library's own code is left out: an answer is verified anew against whatever it is today.
    const said = spec.callables.map(({ name, params, contract }) => [
      name,
      params,
      contract.docs.map(({ text }) => text),
    ]);
    const ablations = settings.llm.without.filter((part) => part !== 'engine').sort();
    this.scope = contentId([library.name, said, settings.search.seed, ablations]);
  }

  static async open(premises: SessionSubject, client: Client): Promise<ModelSession> {
    if (premises.library.language !== 'c')
      throw new UsageError(
        'A model or an agent can work on C libraries only, and this one is C++.',
        'Use `holdfast run` without --model and HOLDFAST_MODEL.',
      );
    const { sites, spec, library, neverCall } = premises;
    const defined = await definedSymbols(sites.sanitized.machine, library, sites.sanitized.variant);
    const declared = new Set(spec.api.identifiers);
    await writeFiles(sites.measured.folder, supportFiles());
    const isTheLibrarys = (name: string): boolean => defined.has(name) && declared.has(name) && !neverCall.has(name);
    return new ModelSession(premises, client, await loadParser(), new ProgramTrials(sites.sanitized, isTheLibrarys));
  }

  get briefing(): ApiBriefing {
    return new ApiBriefing(this.spec, this.subject.library, this.subject.settings.llm, this.mined);
  }

  get printOptions(): PrintOptions {
    const { library, neverPin, settings } = this.subject;
    return { spec: this.spec, library, neverPin, isStrict: settings.suite.promises_only };
  }

  /** A loop for one kind of task, which may ask `quota` questions. */
  loop(quota?: number): ModelLoop {
    return new ModelLoop(this.client, [this.scope], quota);
  }

  ask(question: ModelQuestion): Promise<string | undefined> {
    return this.loop().ask(question);
  }

  /** Whether a call of this function may stand in an assertion. */
  readonly isObserver = (name: string): boolean => {
    const callable = this.spec.find(name);
    if (callable?.operation.kind !== 'call' || this.subject.neverCall.has(name)) return false;
    if (this.traits?.spec !== this.spec) this.traits = new ApiTraits(this.spec);
    const { roles, yields } = callable.contract;
    const writes = roles.some((role) =>
      role.kind === 'object' ? role.effect !== 'uses' : role.kind === 'output' || role.kind === 'cell',
    );
    const isPlain =
      callable.params.length > 0 && callable.params.every(({ type }) => type.kind !== 'pointer' || type.to.isConst);
    const { params, operation } = callable;
    // What a function of constant inputs gives is new, unless it is constant too or known to be lent.
    const makes = yields.some(
      ({ ownership }) =>
        ownership === 'owned' || (ownership === 'unknown' && isPlain && !pointee(operation.result)?.isConst),
    );
    const changeable = params.filter(({ type }) => pointee(type)?.isConst === false).length;
    return (
      !writes &&
      !makes &&
      operation.result.kind !== 'void' &&
      (isPlain || (changeable <= 1 && this.traits.isQuery(callable)))
    );
  };

  /** Adds what a whole program of the suite's kind reaches. Undefined if it does not build. */
  private async measure(text: string): Promise<ReturnType<CoverageGaps['add']> | undefined> {
    const { measured } = this.subject.sites;
    const file = `reach_${this.files++}.c`;
    await writeFile(join(measured.folder, file), text);
    try {
      return this.coverage.add(await countsOf(measured, [file]));
    } catch (error) {
      if (error instanceof JobError) return undefined;
      throw error;
    }
  }

  /** Adds what the search has reached. With no corpus, it only learns what there is to reach. */
  async measureSearch(corpus?: Corpus): Promise<void> {
    const { spec } = this;
    const candidates = (corpus?.entries ?? []).map(({ sequence, features }) => ({
      item: sequence,
      features: [...features].map(edgeOf),
      weight: 1,
    }));
    const tests = reduce(candidates).map(({ item }): SequenceTest => {
      const sequence = item.cleanup.length > 0 ? item : withCleanup(spec, item.steps);
      return {
        kind: 'sequence',
        id: '',
        sequence,
        focus: sequence.steps.at(-1)?.id ?? 0,
        observers: [],
        invariants: [],
      };
    });
    await this.measure(
      tests.length > 0 ? printProgram(spec, this.subject.library, '', tests).text : 'int main(void) { return 0; }\n',
    );
  }

  /** Adds what a written suite reaches, if there is one in `folder`. */
  async measureSuite(folder: string): Promise<void> {
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.c')) : [];
    const texts = names
      .map((name) => readFileSync(join(folder, name), 'utf8'))
      .filter((text) => !this.measured.has(text));
    for (const text of texts) this.measured.add(text);
    await pMap(texts, (text) => this.measure(text), { concurrency: this.subject.sites.measured.machine.jobs });
  }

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
    const proven = { ...bare, unused };
    const { features = [], isNovel = false } = (await this.measure(printTest(this.printOptions, proven).text)) ?? {};
    return { ...proven, stage: 'valid', features, isNovel, warning: warning, isLifted: false };
  }

  /** Finds the program in an answer, and tries it. One that was met before is not tried again. */
  async tryAnswer(answer: string): Promise<{ admission: ProgramOutcome; isRepeat: boolean }> {
    const program = readProgram(this, answer);
    if (!program)
      return { admission: { stage: 'compile', reason: 'the answer holds no C program', probes: [] }, isRepeat: false };
    return this.tryProgram(program);
  }

  async tryProgram(program: ModelProgram): Promise<{ admission: ProgramOutcome; isRepeat: boolean }> {
    const earlier = this.admitted.get(program.id);
    const admission = earlier ?? this.examine(program);
    this.admitted.set(program.id, admission);
    return { admission: await admission, isRepeat: earlier !== undefined };
  }
}
