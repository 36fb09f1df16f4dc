// A model's unit tests for one method, by CITYWALK's Algorithm 1: understand, generate, refine and fix. Then each is run.
import type { LimitFunction } from 'p-limit';
import type { ProgramBuilder } from '../../../exec/programs/build.js';
import type { Finding } from '../../../findings/finding.js';
import type { WitnessSites } from '../../../findings/run-witness.js';
import { type Client, fixedQuestion, type ModelQuestion } from '../../client/client.js';
import { ModelLoop } from '../../loop.js';
import type { UnitTestFile } from '../../../program/test-case.js';
import { identifiersIn } from '../../../program/words.js';
import { type LlmSettings, uses } from '../../../build/llm-settings.js';
import { WITH_COVERAGE } from '../../../build/variants.js';
import type { Failure } from '../../../exec/programs/protocol.js';
import { type TestAttempt, type PassingTest, type ErrorKind, reject } from '../../../suite/unit/attempt.js';
import type { MethodFields, MethodBriefing } from '../../context/method-briefing.js';
import { type FocalCoverage, hasRun } from '../../../suite/unit/coverage.js';
import type { Method } from '../../../source/index/facts.js';
import { type FailingTest, findingFromTest } from './finding.js';
import { testFileIn, type TestDraft, draftIn, withNeededHelpers, type WrittenTest } from '../../answers/test-draft.js';
import type { BrokenTest, FixedDraft, Fixer } from './fixer.js';
import { fixRemotely, type RemoteFixer } from './remote-fixer.js';
import { printDrafts } from './print.js';
import { assertionsIn, canFail } from '../../answers/assertions.js';
import type { BuiltDraft, DraftTrials } from './trial.js';

const LONGEST_INTENT = 1200;
const MOST_ERRORS_EACH = 3;

/** What the writers of all focal methods share. */
export interface WriterTools {
  readonly client: Client;
  readonly settings: LlmSettings;
  readonly briefing: MethodBriefing;
  readonly fixer: Fixer;
  /** The workers of a queue, which then do the fixer's work. */
  readonly remoteFixer?: RemoteFixer;
  readonly trials: DraftTrials;
  /** Builds with coverage. */
  readonly measuring: ProgramBuilder;
  readonly focalCoverage: FocalCoverage;
  readonly sites: WitnessSites;
  /** Keeps the compilers to the cores, however many requests are open. */
  readonly onCore: LimitFunction;
}

/** A failing test, as a file of its own for a person to look at. */
export interface SetAside {
  readonly name: string;
  readonly method: Method;
  readonly testFile: UnitTestFile;
  readonly text: string;
  readonly happened: string;
  readonly why: string;
}

function describe(failure: Failure): string {
  return failure.kind === 'fault'
    ? failure.reason
    : `${failure.expression} should be ${failure.expected}, but is ${failure.actual}`;
}

function errorOf(failure: Failure): ErrorKind {
  if (/SetUp|fixture|mock function|call count/i.test(describe(failure))) return 'test setup';
  return failure.kind === 'fault' ? 'runtime' : 'assertion';
}

/** The declarations that the model said it needs come first, so that they are the last to be cut. */
function neededFirst(dependencies: readonly string[], intent: string): string[] {
  const named = new Set(identifiersIn(intent));
  const isNeeded = (card: string): boolean => named.has(identifiersIn(card.split(',')[0] ?? '').at(-1) ?? '');
  return dependencies.toSorted((a, b) => Number(isNeeded(b)) - Number(isNeeded(a)));
}

const hasTests = (answer: string): boolean => draftIn(answer).tests.length > 0 || /\bmain\s*\(/.test(answer);

export class UnitTestWriter {
  readonly attempts: TestAttempt[] = [];
  /** The tests that pass, each as a draft with the helpers that it needs. */
  readonly candidates: PassingTest<TestDraft>[] = [];
  readonly setAside: SetAside[] = [];
  readonly findings: Finding[] = [];
  readonly loop: ModelLoop;
  seconds = 0;
  /** Why it proposed no test. */
  whyNoTests: string | undefined;

  constructor(
    private readonly tools: WriterTools,
    readonly method: Method,
    readonly testFile: UnitTestFile,
  ) {
    this.loop = new ModelLoop(tools.client);
  }

  /** The request for tests. Unless `steps` is left out, the model first says what the method is meant to do. */
  private async generation(brief: MethodFields): Promise<ModelQuestion> {
    const { settings, briefing } = this.tools;
    const { method, language, body, comment } = brief;
    if (!uses(settings, 'steps'))
      return fixedQuestion('cheap', 'unit-generate', { ...brief, intent: '', guidelines: briefing.guidelines });
    const understood = await this.loop.ask(
      fixedQuestion('cheap', 'unit-understand', { method, language, body, comment }),
    );
    const intent = (understood ?? '')
      .replace(/```[^]*/, '')
      .trim()
      .slice(0, LONGEST_INTENT);
    const dependencies = neededFirst(brief.dependencies, intent);
    return fixedQuestion('cheap', 'unit-generate', { ...brief, dependencies, intent, guidelines: '' });
  }

  /** The answer, once the model has checked it against the guidelines. */
  private async refined(
    { method, language, body, configuration, siblings }: MethodFields,
    first: string,
  ): Promise<string> {
    const { settings, briefing } = this.tools;
    const { guidelines } = briefing;
    if (!uses(settings, 'steps') || guidelines === '' || !hasTests(first)) return first;
    const fields = { method, language, body, configuration, guidelines, tests: testFileIn(first), siblings };
    const answer = await this.loop.ask(fixedQuestion('cheap', 'unit-refine', fields));
    return answer !== undefined && hasTests(answer) ? answer : first;
  }

  /** Builds the draft, with the rules' fixes, and notes why each test that still fails does not build. */
  private async build(draft: TestDraft): Promise<FixedDraft> {
    const { fixer, onCore, remoteFixer } = this.tools;
    const here = (each: TestDraft): Promise<FixedDraft> => onCore(() => fixer.fix(this.testFile, each));
    const fixed = await (remoteFixer && draft.tests.length > 0
      ? fixRemotely(remoteFixer, this.testFile, draft, here)
      : here(draft));
    for (const { test, errors } of fixed.broken)
      reject(test.attempt, 'uncompiled', errors[0]?.message ?? '', errors[0]?.kind);
    return fixed;
  }

  private readFirst(answer: string): TestDraft {
    return this.tools.fixer.read(answer, ({ name }) => {
      this.attempts.push({ method: this.method, name, author: 'model', fate: 'uncompiled', errors: [] });
      return this.attempts.at(-1);
    });
  }

  /** The tests that did not build as a repair's prompt shows them, and the name that each has there. */
  private brokenPart({ draft, broken }: FixedDraft): {
    failing: TestDraft;
    text: string;
    nameOf: (each: BrokenTest) => string;
  } {
    const failing = withNeededHelpers({ ...draft, tests: broken.map(({ test }) => test) });
    const printed = printDrafts(this.tools.trials.style, '', this.testFile.topic, [{ ...failing, includes: [] }]);
    return {
      failing,
      text: [...failing.includes.map((name) => `#include ${name}`), printed.text.trim()].join('\n'),
      nameOf: ({ test }) => printed.placed.find(({ piece }) => piece === test)?.name ?? '',
    };
  }

  /** The model sees the errors of the build, and never what a test did when it ran. */
  private repairOf(brief: MethodFields, fixed: FixedDraft): ModelQuestion | undefined {
    if (fixed.broken.length === 0) return undefined;
    const { method, language, surroundings, siblings, configuration, dependencies } = brief;
    const { text: tests, nameOf } = this.brokenPart(fixed);
    const errorsOf = (each: BrokenTest): string[] => {
      const lines = each.errors.map(({ message, code }) => `- ${nameOf(each)}: ${message}${code && `\n  at: ${code}`}`);
      return [...new Set(lines)].slice(0, MOST_ERRORS_EACH);
    };
    const errors = fixed.broken.flatMap(errorsOf).join('\n');
    const fields = { method, language, surroundings, configuration, tests, errors, siblings, dependencies };
    return fixedQuestion('cheap', 'unit-fix', fields);
  }

  /** Matches each test of the repair to the broken one that it replaces: by name, or else in order. */
  private readRepair(answer: string, fixed: FixedDraft): TestDraft {
    const { draft, broken } = fixed;
    const { failing, nameOf } = this.brokenPart(fixed);
    const letters = (name: string): string => name.replace(/[\W_]/g, '').toLowerCase();
    const isSame = (written: WrittenTest, name: string): boolean => letters(name).endsWith(letters(written.name));
    const [open, given] = [new Set(broken), draftIn(answer).tests];
    const repaired = this.tools.fixer.read(answer, (written) => {
      const isOld = draft.tests.some(({ name }) => isSame(written, name));
      const match =
        [...open].find((each) => isSame(written, nameOf(each)) || isSame(written, each.test.name)) ??
        [...open].find((each) => !isOld && !given.some((other) => isSame(other, nameOf(each))));
      if (!match) return undefined;
      open.delete(match);
      match.test.attempt.mendedBy = 'model-fix';
      return match.test.attempt;
    });
    // An answer often leaves out what it did not change.
    const kept = failing.helpers.filter(
      ({ name, text }) => !repaired.helpers.some((each) => (name === '' ? each.text === text : each.name === name)),
    );
    return withNeededHelpers({
      ...repaired,
      includes: [...new Set([...draft.includes, ...repaired.includes])],
      helpers: [...kept, ...repaired.helpers],
    });
  }

  /** Runs each test. Those that pass become candidates, and those that fail are returned. */
  private async runTests(built: BuiltDraft): Promise<Omit<FailingTest, 'docs'>[]> {
    const { trials, measuring, focalCoverage } = this.tools;
    const { draft, printed } = built;
    const failing: Omit<FailingTest, 'docs'>[] = [];
    let measured: ReturnType<ProgramBuilder['build']> | undefined;
    for (const test of draft.tests) {
      const { attempt } = test;
      attempt.name = printed.placed.find(({ piece }) => piece === test)?.name ?? '';
      const outcome = await trials.run(built, test);
      if (outcome.kind === 'unfit') reject(attempt, 'unfit', outcome.reason);
      else if (outcome.kind === 'failed')
        failing.push({ testFile: this.testFile, built, test, failures: outcome.failures });
      else {
        measured ??= measuring.build(measuring.freshFile(), { text: printed.text, flags: ['-w', ...WITH_COVERAGE] });
        const { program } = await measured;
        const probed = program && (await focalCoverage.probe(program, [attempt.name]));
        const alone = withNeededHelpers({ ...draft, tests: [{ ...test, usesFiles: outcome.usesFiles }] });
        if (!program || !probed) reject(attempt, 'unfit', 'it fails without the sanitizers');
        else if (!assertionsIn(printed.text).some((each) => canFail(each) && hasRun(probed, printed.text, each.start)))
          reject(attempt, 'unfit', 'none of its assertions runs');
        else {
          reject(attempt, 'needless', '');
          this.candidates.push({ attempt, probed, program, name: attempt.name, builder: measuring, test: alone });
        }
      }
    }
    await built.program.remove();
    return failing;
  }

  private async setAsideOrReport(failing: FailingTest): Promise<void> {
    const { trials, sites } = this.tools;
    const { test, failures, built, testFile } = failing;
    const happened = failures.map(describe).join('; ');
    reject(test.attempt, 'failed', happened, failures.map(errorOf)[0]);
    const outcome =
      this.findings.length > 0
        ? 'the method has a finding already'
        : await findingFromTest(trials.style, sites, failing, this.loop);
    if (typeof outcome !== 'string') return void this.findings.push(outcome);
    const { text } = trials.print(testFile, withNeededHelpers({ ...built.draft, tests: [test] }));
    this.setAside.push({ name: test.attempt.name, method: this.method, testFile, text, happened, why: outcome });
  }

  async write(callers: readonly Method[]): Promise<void> {
    const { briefing, settings, onCore } = this.tools;
    const started = performance.now();
    const brief = await briefing.of(this.method, this.testFile.includes, callers);
    const rounds = await this.loop.run<FixedDraft>({
      question: await this.generation(brief),
      revise: (answer) => this.refined(brief, answer),
      try: (answer, last) => this.build(last ? this.readRepair(answer, last) : this.readFirst(answer)),
      repair: { most: uses(settings, 'model-fix') ? 1 : 0, question: (last) => this.repairOf(brief, last) },
    });
    if (this.attempts.length === 0)
      this.whyNoTests = rounds.length === 0 ? 'the model gave no answer' : "the model's answer held no test";
    const allBuilt = rounds.flatMap((each) => each.built);
    const hasBuilt = new Set(allBuilt.flatMap(({ draft }) => draft.tests.map(({ attempt }) => attempt)));
    for (const attempt of this.attempts) if (!hasBuilt.has(attempt)) attempt.mendedBy = undefined;
    const { own, retrieved } = await briefing.docsOf(this.method);
    for (const built of allBuilt)
      for (const failing of await onCore(() => this.runTests(built)))
        await this.setAsideOrReport({ ...failing, docs: [...own, ...retrieved] });
    this.seconds = (performance.now() - started) / 1000;
  }
}
