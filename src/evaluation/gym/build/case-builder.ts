// From one candidate to one case: inject, find the test that shows it, transform, and prove the result.
import { Random } from '../../../program/random.js';
import { contentId } from '../../../program/content-id.js';
import { withoutTrace, isDefiniteFailure, type TracedTest, type ProjectTest } from '../adapters/adapter.js';
import type { OpenedProject } from '../cases/project.js';
import type { CaseChecker } from '../judge/judge.js';
import type { FileTexts } from '../source/template.js';
import { NameGenerator } from '../transforms/names.js';
import { bucketOf, type TestContext, type ExecutionContexts } from './contexts.js';
import { builtInTransformer, transformToDepth, type Transformer } from './transform.js';
import type { InjectionCandidate, CaseSlot } from './plan.js';
import { type BugVersion, versionOf, writtenVersion } from './version.js';

/** Of the tests that are tried on a new bug, and of those that are run to learn which of them an agent may see. */
const SAMPLE = { seconds: 2, tests: 40, builds: 3 };
const SWEEP = { seconds: 20, tests: 5000, builds: 4 };
/** A slower test is hidden without being run. */
const WORTH_SWEEPING = 0.5;
/** What any quicker test is taken to cost. Its measured time would make the cases depend on the machine's load. */
const QUICK = { alone: 0.05, sharing: 0.004 };
const ATTEMPTS = 3;

/** A model or an agent. It gives the changed files, or what is wrong with its answer. */
export type Injector = (candidate: InjectionCandidate, complaints: readonly string[]) => Promise<FileTexts | string>;

export interface InjectionSetup {
  readonly opened: OpenedProject;
  readonly contexts: ExecutionContexts;
  readonly seed: number;
  readonly depths: readonly number[];
  readonly injector?: Injector;
  readonly transformer?: Transformer;
}

/** Plain data. `test` is the id of the one that shows the bug. */
export interface AcceptedBug {
  readonly version: BugVersion;
  readonly test: string;
  readonly symptom: string;
  readonly hidden: readonly ProjectTest[];
  readonly undone: number;
}

export type CaseOutcome = AcceptedBug | RejectedBug;

/** `reason` is one of a few, so that they can be counted. */
interface RejectedBug {
  readonly reason: string;
  readonly detail?: string;
}

interface WitnessedBug {
  readonly version: BugVersion;
  readonly context: TestContext;
  readonly symptom: string;
}

export class CaseBuilder {
  private readonly random: Random;

  constructor(
    private readonly setup: InjectionSetup,
    private readonly tester: CaseChecker,
    private readonly candidate: InjectionCandidate,
    private readonly slot: Omit<CaseSlot, 'candidates'>,
  ) {
    this.random = new Random(setup.seed, Number.parseInt(contentId(candidate.key).slice(0, 7), 16));
  }

  private within(tests: readonly TracedTest[], most: typeof SAMPLE): TracedTest[] {
    const [taken, builds] = [[] as TracedTest[], new Set<string>()];
    const { sharesProcess } = this.setup.opened.adapter;
    let seconds = 0;
    for (const test of tests) {
      const build = sharesProcess ? test.group : [test.group, ...test.files].join();
      const isFull = taken.length >= most.tests || seconds >= most.seconds;
      if (isFull || (builds.size >= most.builds && !builds.has(build))) continue;
      builds.add(build);
      taken.push(test);
      seconds += test.seconds > WORTH_SWEEPING ? test.seconds : QUICK[sharesProcess ? 'sharing' : 'alone'];
    }
    return taken;
  }

  private async show(version: BugVersion, sample: readonly TracedTest[]): Promise<WitnessedBug | RejectedBug> {
    const { contexts, specification } = this.candidate;
    const failures = await this.tester.test(version.buggy, sample);
    if ('error' in failures) return { reason: 'it does not build', detail: failures.error };
    const [shown] = sample.flatMap((test) => {
      const [symptom, context] = [failures.get(test.id), contexts.find((each) => each.test === test)];
      return context && isDefiniteFailure(symptom) && (specification.symptom?.test(symptom) ?? true)
        ? { version, context, symptom }
        : [];
    });
    const [detail] = failures.values();
    return (
      shown ?? { reason: detail ? 'a test fails, but not as this type of bug would make it' : 'no test fails', detail }
    );
  }

  private async inject(sample: readonly TracedTest[]): Promise<WitnessedBug | RejectedBug> {
    const { candidate, setup } = this;
    const { project, parser, adapter } = setup.opened;
    if (candidate.site) return this.show(versionOf(candidate.site.template()), sample);
    const complaints: string[] = [];
    for (;;) {
      const files = (await setup.injector?.(candidate, complaints)) ?? 'there is no injector';
      const stray =
        typeof files === 'string' ? undefined : [...files.keys()].find((file) => !adapter.production.includes(file));
      const result: WitnessedBug | RejectedBug =
        typeof files === 'string'
          ? { reason: 'no usable change was made', detail: files }
          : stray === undefined
            ? await this.show(writtenVersion(files, project.root, parser), sample)
            : { reason: 'it changes more than production code', detail: stray };
      if (
        !('reason' in result) ||
        complaints.push([result.reason, result.detail].filter(Boolean).join(': ')) === ATTEMPTS
      )
        return result;
    }
  }

  private async passes(files: FileTexts, tests: readonly ProjectTest[]): Promise<boolean> {
    const failures = await this.tester.test(files, tests);
    return !('error' in failures) && failures.size === 0;
  }

  /** The twin is tried at the end. Only if it fails there is it tried after each step. */
  private async transform(
    shown: WitnessedBug,
    sample: readonly ProjectTest[],
    isWary = false,
  ): Promise<{ version: BugVersion; undone: number } | RejectedBug> {
    const { setup, random, tester, slot } = this;
    const { routine } = this.candidate.target;
    const { test } = shown.context;
    const holds = async ({ buggy, twin }: BugVersion): Promise<boolean> => {
      const failures = await tester.test(buggy, [test]);
      return (
        !('error' in failures) &&
        failures.get(test.id) === shown.symptom &&
        (!isWary || (await this.passes(twin, sample)))
      );
    };
    const names = routine && new NameGenerator(routine, setup.contexts.routines, random);
    const transformer = setup.transformer ?? builtInTransformer(setup.opened.parser, names, random);
    const { versions, undone } = await transformToDepth(shown.version, slot.depth, transformer, holds, random);
    const version = versions.findLast((_, depth) => setup.depths.includes(depth));
    if (!version) return { reason: 'too few transformations keep it' };
    const isSound = isWary || version.operators.length === 0 || (await this.passes(version.twin, sample));
    return isSound ? { version, undone } : this.transform(shown, sample, true);
  }

  /** Those that fail, those that enter the function and were not run, and those of which nothing is known. */
  private async hiddenBy(buggy: FileTexts, witness: TracedTest): Promise<ProjectTest[]> {
    const { opened, contexts } = this.setup;
    const { tests, leftOut } = contexts.traces;
    const entering = new Set(this.candidate.target.contexts.map(({ test }) => test));
    const affected = tests.filter((test) => opened.adapter.sharesProcess || entering.has(test));
    const quick = affected.filter(({ seconds }) => seconds <= WORTH_SWEEPING);
    const isBeside = ({ files }: ProjectTest): number => Number(files.join() === witness.files.join());
    const run = new Set(
      this.within(
        quick.toSorted((a, b) => isBeside(b) - isBeside(a)),
        SWEEP,
      ),
    );
    const failures = await this.tester.test(buggy, [...run]);
    const isHidden = (test: TracedTest): boolean =>
      test === witness || (run.has(test) && !('error' in failures) ? failures.has(test.id) : entering.has(test));
    return [...affected.filter(isHidden), ...leftOut, ...opened.adapter.untracedTests([...tests, ...leftOut])];
  }

  async make(): Promise<CaseOutcome> {
    const { setup, candidate, slot } = this;
    const { adapter, parser } = setup.opened;
    const isWanted = ({ functions }: TestContext): number => Number(bucketOf(functions.length) === slot.bucket);
    const ordered = this.random.shuffled(candidate.contexts).sort((a, b) => isWanted(b) - isWanted(a));
    const sample = this.within(
      ordered.map(({ test }) => test),
      SAMPLE,
    );
    const shown = await this.inject(sample);
    if ('reason' in shown) return shown;
    const deep = await this.transform(shown, sample);
    if ('reason' in deep) return deep;
    const [{ version, undone }, { test }] = [deep, shown.context];
    const hidden = await this.hiddenBy(version.buggy, test);
    const { tests, leftOut } = setup.contexts.traces;
    const witness = adapter.isolateTest(test, [...tests, ...leftOut], parser);
    const submission = { reference: test, submitted: witness, hidden: adapter.withoutTests(hidden, parser) };
    const { outcome, detail } = await this.tester.judge(submission, version);
    if (outcome !== 'validated') return { reason: `its test, run alone, ${outcome}`, detail };
    return { version, undone, test: test.id, symptom: shown.symptom, hidden: hidden.map(withoutTrace) };
  }
}
