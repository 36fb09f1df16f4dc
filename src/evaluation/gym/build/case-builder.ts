// From one candidate to one case: inject the bug, find a test that shows it, transform the code, and validate the result.
import { contentId } from '../../../program/content-id.js';
import { Random } from '../../../program/random.js';
import { isDefiniteFailure, type ProjectTest, type TracedTest, withoutTrace } from '../adapters/adapter.js';
import type { OpenedProject } from '../cases/project.js';
import type { CaseChecker } from '../judge/judge.js';
import type { FileTexts } from '../source/files.js';
import { NameGenerator } from '../transforms/names.js';
import { bucketOf, type ExecutionContexts, type TestContext } from './contexts.js';
import type { CaseSlot, InjectionCandidate } from './plan.js';
import { builtInTransformer, type Transformer, transformToDepth } from './transform.js';
import { type BugVersion, versionFromEdit, versionOf } from './version.js';

/** The most that is spent on tests that may show a new bug. */
const WITNESS_BUDGET = { seconds: 2, tests: 40, builds: 3 };
/** The most that is spent on learning which tests fail on the finished bug, and must be hidden from an agent. */
const HIDING_BUDGET = { seconds: 20, tests: 5000, builds: 4 };
/** A test that takes more seconds is hidden without being run. */
const QUICK_SECONDS = 0.5;
/** The seconds that any quick test is taken to cost. Its measured time would make the cases depend on the machine's load. */
const NOMINAL_SECONDS = { ownProcess: 0.05, sharedProcess: 0.004 };
/** How often a model or an agent may try one function. */
const ATTEMPTS = 3;

/** A model or an agent. It gives the changed files, or what is wrong with its answer. */
export type Injector = (candidate: InjectionCandidate, complaints: readonly string[]) => Promise<FileTexts | string>;

/** What all the injections of one build share. Without an injector or a transformer, the built-in ones serve. */
export interface InjectionSetup {
  readonly opened: OpenedProject;
  readonly contexts: ExecutionContexts;
  readonly seed: number;
  readonly depths: readonly number[];
  readonly injector?: Injector;
  readonly transformer?: Transformer;
}

export interface InjectionAttempt {
  readonly candidate: InjectionCandidate;
  readonly slot: Omit<CaseSlot, 'candidates'>;
}

export interface AcceptedBug {
  readonly kind: 'accepted';
  readonly version: BugVersion;
  /** The id of the project's test that shows it. */
  readonly test: string;
  readonly symptom: string;
  readonly hidden: readonly ProjectTest[];
  /** How many transformations lost the symptom, and were taken back. */
  readonly undone: number;
}

interface RejectedBug {
  readonly kind: 'rejected';
  /** One of a few fixed texts, so that the summary can count them. */
  readonly reason: string;
  readonly detail?: string;
}

/** Plain data, so that a worker can send it. */
export type CaseOutcome = AcceptedBug | RejectedBug;

interface WitnessedBug {
  readonly kind: 'witnessed';
  readonly version: BugVersion;
  readonly test: TracedTest;
  readonly symptom: string;
}

const rejected = (reason: string, detail?: string): RejectedBug => ({ kind: 'rejected', reason, detail });

export class CaseBuilder {
  private readonly random: Random;

  constructor(
    private readonly setup: InjectionSetup,
    private readonly checker: CaseChecker,
    private readonly attempt: InjectionAttempt,
  ) {
    this.random = new Random(setup.seed, Number.parseInt(contentId(attempt.candidate.key).slice(0, 7), 16));
  }

  async build(): Promise<CaseOutcome> {
    const { candidate, slot } = this.attempt;
    const { opened, contexts } = this.setup;
    const hasLength = ({ functions }: TestContext): number => Number(bucketOf(functions.length) === slot.bucket);
    const ordered = this.random.shuffled(candidate.contexts).sort((a, b) => hasLength(b) - hasLength(a));
    const sample = this.withinBudget(
      ordered.map(({ test }) => test),
      WITNESS_BUDGET,
    );
    const bug = await this.inject(sample);
    if (bug.kind === 'rejected') return bug;
    const transformed = await this.transform(bug, sample);
    if (!transformed) return rejected('too few transformations keep it');
    const [{ version, undone }, { test, symptom }] = [transformed, bug];
    const hidden = await this.testsToHide(version.buggy, test);
    const submission = {
      reference: test,
      submitted: opened.adapter.isolateTest(test, contexts.allTests),
      hidden: opened.adapter.withoutTests(hidden),
    };
    const { outcome, detail } = await this.checker.judge(submission, version);
    if (outcome !== 'validated') return rejected(`its test, run alone, ${outcome}`, detail);
    return { kind: 'accepted', version, undone, test: test.id, symptom, hidden: hidden.map(withoutTrace) };
  }

  private withinBudget(tests: readonly TracedTest[], budget: typeof WITNESS_BUDGET): TracedTest[] {
    const [taken, builds] = [[] as TracedTest[], new Set<string>()];
    const { sharesProcess } = this.setup.opened.adapter;
    const nominal = sharesProcess ? NOMINAL_SECONDS.sharedProcess : NOMINAL_SECONDS.ownProcess;
    let seconds = 0;
    for (const test of tests) {
      const build = sharesProcess ? test.group : [test.group, ...test.files].join();
      const isFull = taken.length >= budget.tests || seconds >= budget.seconds;
      if (isFull || (builds.size >= budget.builds && !builds.has(build))) continue;
      builds.add(build);
      taken.push(test);
      seconds += test.seconds > QUICK_SECONDS ? test.seconds : nominal;
    }
    return taken;
  }

  /** The first test of the sample that fails as this type of bug would make it. */
  private async findWitness(version: BugVersion, sample: readonly TracedTest[]): Promise<WitnessedBug | RejectedBug> {
    const expected = this.attempt.candidate.specification.symptom;
    const failures = await this.checker.test(version.buggy, sample);
    if ('error' in failures) return rejected('it does not build', failures.error);
    for (const test of sample) {
      const symptom = failures.get(test.id);
      if (isDefiniteFailure(symptom) && (expected?.test(symptom) ?? true))
        return { kind: 'witnessed', version, test, symptom };
    }
    const [detail] = failures.values();
    return rejected(detail ? 'a test fails, but not as this type of bug would make it' : 'no test fails', detail);
  }

  /** Tries what a model or an agent answered. */
  private async tryEdit(files: FileTexts | string, sample: readonly TracedTest[]): Promise<WitnessedBug | RejectedBug> {
    const { project, parser, adapter } = this.setup.opened;
    if (typeof files === 'string') return rejected('no usable change was made', files);
    const stray = [...files.keys()].find((file) => !adapter.production.includes(file));
    if (stray !== undefined) return rejected('it changes more than production code', stray);
    return this.findWitness(versionFromEdit(files, project.root, parser), sample);
  }

  private async inject(sample: readonly TracedTest[]): Promise<WitnessedBug | RejectedBug> {
    const { candidate } = this.attempt;
    if (candidate.site) return this.findWitness(versionOf(candidate.site.template()), sample);
    const complaints: string[] = [];
    for (;;) {
      const bug = await this.tryEdit(
        (await this.setup.injector?.(candidate, complaints)) ?? 'there is no injector',
        sample,
      );
      if (bug.kind === 'witnessed') return bug;
      complaints.push([bug.reason, bug.detail].filter(Boolean).join(': '));
      if (complaints.length === ATTEMPTS) return bug;
    }
  }

  private async passes(files: FileTexts, tests: readonly ProjectTest[]): Promise<boolean> {
    const failures = await this.checker.test(files, tests);
    return !('error' in failures) && failures.size === 0;
  }

  /**
   * Undefined if it reaches none of the wanted depths. The twin seldom breaks, so it is tested only at the end. If it fails
   * there, the work is done again with `checksEachTwin`.
   */
  private async transform(
    bug: WitnessedBug,
    sample: readonly ProjectTest[],
    checksEachTwin = false,
  ): Promise<{ version: BugVersion; undone: number } | undefined> {
    const { setup, random, attempt } = this;
    const { routine } = attempt.candidate.target;
    const keepsBug = async ({ buggy, twin }: BugVersion): Promise<boolean> => {
      const failures = await this.checker.test(buggy, [bug.test]);
      return (
        !('error' in failures) &&
        failures.get(bug.test.id) === bug.symptom &&
        (!checksEachTwin || (await this.passes(twin, sample)))
      );
    };
    const names = routine && new NameGenerator(routine, setup.contexts.routines, random);
    const transformer = setup.transformer ?? builtInTransformer(setup.opened.parser, names, random);
    const { versions, undone } = await transformToDepth(bug.version, attempt.slot.depth, transformer, keepsBug, random);
    const version = versions.findLast((_, depth) => setup.depths.includes(depth));
    if (!version) return undefined;
    const isSound = checksEachTwin || version.operators.length === 0 || (await this.passes(version.twin, sample));
    return isSound ? { version, undone } : this.transform(bug, sample, true);
  }

  /** The tests that fail on the bug, those that enter its function and were not run, and those that have no trace. */
  private async testsToHide(buggy: FileTexts, witness: TracedTest): Promise<ProjectTest[]> {
    const { opened, contexts } = this.setup;
    const { tests, leftOut } = contexts.traces;
    const entering = new Set(this.attempt.candidate.target.contexts.map(({ test }) => test));
    const affected = tests.filter((test) => opened.adapter.sharesProcess || entering.has(test));
    const inWitnessFile = ({ files }: ProjectTest): number => Number(files.join() === witness.files.join());
    const quick = affected.filter(({ seconds }) => seconds <= QUICK_SECONDS);
    const tried = new Set(
      this.withinBudget(
        quick.sort((a, b) => inWitnessFile(b) - inWitnessFile(a)),
        HIDING_BUDGET,
      ),
    );
    const failures = await this.checker.test(buggy, [...tried]);
    const isHidden = (test: TracedTest): boolean =>
      test === witness || (tried.has(test) && !('error' in failures) ? failures.has(test.id) : entering.has(test));
    return [...affected.filter(isHidden), ...leftOut, ...opened.adapter.untracedTests(contexts.allTests)];
  }
}
