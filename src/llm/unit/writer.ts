// CITYWALK's Algorithm 1 for one method: understand, generate, refine, and fix. Then each test is tried.
import type { LimitFunction } from 'p-limit';
import type { Sites } from '../../findings/confirm.js';
import type { Finding } from '../../findings/finding.js';
import type { Client } from '../client/client.js';
import type { Fields } from '../client/template.js';
import type { Home } from '../../program/test-case.js';
import { identifiersIn } from '../../program/words.js';
import { type LlmSettings, uses } from '../../build/llm-settings.js';
import { WITH_COVERAGE } from '../../build/variants.js';
import type { Failure } from '../../exec/programs/protocol.js';
import { type Attempt, type Candidate, type ErrorKind, reject } from '../../suite/unit/attempt.js';
import type { Brief, Briefing } from '../context/briefing.js';
import { type Gauge, hasRun } from '../../suite/unit/coverage.js';
import type { Method } from '../../source/index/facts.js';
import { type Workshop } from '../../suite/unit/workshop.js';
import { accuse, type Failing } from './accusation.js';
import { codeIn, type Draft, draftIn, withNeededHelpers, type Written } from './draft.js';
import type { Broken, Fixed, Fixer } from './fixing.js';
import { type Mending, mendedBy } from './mending.js';
import { printPage } from './page.js';
import { tellingAssertions } from './refusals.js';
import type { Runnable, Trials } from './trial.js';

const LONGEST_INTENT = 1200;
const MOST_ERRORS_EACH = 3;

export interface Studio {
  readonly client: Client;
  readonly settings: LlmSettings;
  readonly briefing: Briefing;
  readonly fixer: Fixer;
  /** The workers of a queue, which then do the fixer's work. */
  readonly executor?: Mending;
  readonly trials: Trials;
  /** Builds with coverage. */
  readonly measuring: Workshop;
  readonly gauge: Gauge;
  readonly sites: Sites;
  /** Keeps the compilers to the cores, however many requests are open. */
  readonly onCore: LimitFunction;
}

/** A failing test, as a file of its own for a person to look at. */
export interface SetAside {
  readonly name: string;
  readonly method: Method;
  readonly home: Home;
  readonly text: string;
  readonly happened: string;
  readonly why: string;
}

export interface Spent {
  requests: number;
  inputTokens: number;
  outputTokens: number;
  seconds: number;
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

export class Writer {
  readonly attempts: Attempt[] = [];
  /** Each holds one test, with the helpers that it needs. */
  readonly candidates: Candidate<Draft>[] = [];
  readonly setAside: SetAside[] = [];
  readonly findings: Finding[] = [];
  readonly spent: Spent = { requests: 0, inputTokens: 0, outputTokens: 0, seconds: 0 };
  /** Why it proposed no test. */
  silence: string | undefined;

  constructor(
    private readonly studio: Studio,
    readonly method: Method,
    readonly home: Home,
  ) {}

  private ask(task: string, fields: Fields): Promise<string | undefined> {
    const { spent } = this;
    return this.studio.client.ask({
      tier: task === 'review' ? 'strong' : 'cheap',
      slot: [task, fields],
      compose: () => ({ task, fields }),
      onAnswer({ inputTokens, outputTokens }) {
        spent.requests++;
        spent.inputTokens += inputTokens;
        spent.outputTokens += outputTokens;
      },
    });
  }

  /** With no steps, one request does it all. */
  private async generate(brief: Brief): Promise<string | undefined> {
    const { settings, briefing } = this.studio;
    const { guidelines } = briefing;
    const { method, language, body, comment, siblings, configuration } = brief;
    if (!uses(settings, 'steps')) return this.ask('unit-generate', { ...brief, intent: '', guidelines });
    const understood = (await this.ask('unit-understand', { method, language, body, comment })) ?? '';
    const intent = understood
      .replace(/```[^]*/, '')
      .trim()
      .slice(0, LONGEST_INTENT);
    const first = await this.ask('unit-generate', {
      ...brief,
      dependencies: neededFirst(brief.dependencies, intent),
      intent,
      guidelines: '',
    });
    const hasTests = (answer = ''): boolean => draftIn(answer).tests.length > 0 || /\bmain\s*\(/.test(answer);
    if (!hasTests(first) || guidelines === '') return first;
    const refined = await this.ask('unit-refine', {
      method,
      language,
      body,
      configuration,
      guidelines,
      tests: codeIn(first ?? ''),
      siblings,
    });
    return hasTests(refined) ? refined : first;
  }

  private fix(draft: Draft): Promise<Fixed> {
    const { fixer, onCore, executor } = this.studio;
    const here = (each: Draft): Promise<Fixed> => onCore(() => fixer.fix(this.home, each));
    return executor && draft.tests.length > 0 ? mendedBy(executor, this.home, draft, here) : here(draft);
  }

  /** The one round with the model. It sees errors of the build, and never what a test did when it ran. */
  private async mend(brief: Brief, { draft, broken }: Fixed): Promise<Fixed | undefined> {
    const { fixer, trials } = this.studio;
    const { method, language, surroundings, siblings, configuration, dependencies } = brief;
    const failing = withNeededHelpers({ ...draft, tests: broken.map(({ test }) => test) });
    const page = printPage(trials.style, '', this.home.topic, [{ ...failing, includes: [] }]);
    const nameOf = ({ test }: Broken): string => page.placed.find(({ piece }) => piece === test)?.name ?? '';
    const errors = broken.flatMap((each) =>
      [
        ...new Set(
          each.complaints.map(({ message, code }) => `- ${nameOf(each)}: ${message}${code && `\n  at: ${code}`}`),
        ),
      ].slice(0, MOST_ERRORS_EACH),
    );
    const tests = [...failing.includes.map((name) => `#include ${name}`), page.text.trim()].join('\n');
    const answer = await this.ask('unit-fix', {
      method,
      language,
      surroundings,
      configuration,
      tests,
      errors: errors.join('\n'),
      siblings,
      dependencies,
    });
    if (answer === undefined) return undefined;
    const letters = (name: string): string => name.replace(/[\W_]/g, '').toLowerCase();
    const isSame = (written: Written, name: string): boolean => letters(name).endsWith(letters(written.name));
    const [open, given] = [new Set(broken), draftIn(answer).tests];
    const attemptFor = (written: Written): Attempt | undefined => {
      const isOld = draft.tests.some(({ name }) => isSame(written, name));
      const match =
        [...open].find((each) => isSame(written, nameOf(each)) || isSame(written, each.test.name)) ??
        [...open].find((each) => !isOld && !given.some((other) => isSame(other, nameOf(each))));
      if (!match) return undefined;
      open.delete(match);
      match.test.attempt.mendedBy = 'model-fix';
      return match.test.attempt;
    };
    const mended = fixer.read(answer, attemptFor);
    // An answer often leaves out what it did not change.
    const kept = failing.helpers.filter(
      ({ name, text }) => !mended.helpers.some((each) => (name === '' ? each.text === text : each.name === name)),
    );
    const whole = {
      ...mended,
      includes: [...new Set([...draft.includes, ...mended.includes])],
      helpers: [...kept, ...mended.helpers],
    };
    return this.fix(withNeededHelpers(whole));
  }

  private async try(runnable: Runnable): Promise<Omit<Failing, 'docs'>[]> {
    const { trials, measuring, gauge } = this.studio;
    const { draft, page } = runnable;
    const failing: Omit<Failing, 'docs'>[] = [];
    let measured: ReturnType<Workshop['build']> | undefined;
    for (const test of draft.tests) {
      const { attempt } = test;
      attempt.name = page.placed.find(({ piece }) => piece === test)?.name ?? '';
      const verdict = await trials.judge(runnable, test);
      if (verdict.kind === 'unfit') reject(attempt, 'unfit', verdict.reason);
      else if (verdict.kind === 'failed') failing.push({ home: this.home, runnable, test, failures: verdict.failures });
      else {
        const { ok, program } = await (measured ??= measuring.build(page.text, ['-w', ...WITH_COVERAGE]));
        const probed = ok ? await gauge.probe(program, [attempt.name]) : undefined;
        const alone = withNeededHelpers({ ...draft, tests: [{ ...test, usesFiles: verdict.usesFiles }] });
        if (!probed) reject(attempt, 'unfit', 'it fails without the sanitizers');
        else if (!tellingAssertions(page.text).some((offset) => hasRun(probed, page.text, offset)))
          reject(attempt, 'unfit', 'none of its assertions runs');
        else {
          reject(attempt, 'needless', '');
          this.candidates.push({ attempt, probed, program, name: attempt.name, workshop: measuring, test: alone });
        }
      }
    }
    await runnable.program.remove();
    return failing;
  }

  private async setApart(failing: Failing): Promise<void> {
    const { trials, sites } = this.studio;
    const { test, failures, runnable, home } = failing;
    const happened = failures.map(describe).join('; ');
    reject(test.attempt, 'failed', happened, failures.map(errorOf)[0]);
    const outcome =
      this.findings.length > 0
        ? 'the method has a finding already'
        : await accuse(trials.style, sites, failing, (fields) => this.ask('review', fields));
    if (typeof outcome !== 'string') return void this.findings.push(outcome);
    const { text } = trials.print(home, withNeededHelpers({ ...runnable.draft, tests: [test] }));
    this.setAside.push({ name: test.attempt.name, method: this.method, home, text, happened, why: outcome });
  }

  async write(callers: readonly Method[]): Promise<void> {
    const { briefing, fixer, settings, onCore } = this.studio;
    const { method, home } = this;
    const started = performance.now();
    const brief = await briefing.of(method, home.includes, callers);
    const answer = await this.generate(brief);
    const draft = fixer.read(answer ?? '', ({ name }) => {
      this.attempts.push({ method, name, author: 'model', fate: 'uncompiled', errors: [] });
      return this.attempts.at(-1);
    });
    if (draft.tests.length === 0)
      this.silence = answer === undefined ? 'the model gave no answer' : "the model's answer held no test";
    const first = await this.fix(draft);
    const noteErrors = ({ broken }: Fixed): void => {
      for (const { test, complaints } of broken)
        reject(test.attempt, 'uncompiled', complaints[0]?.message ?? '', complaints[0]?.kind);
    };
    noteErrors(first);
    const second = first.broken.length > 0 && uses(settings, 'model-fix') ? await this.mend(brief, first) : undefined;
    if (second) noteErrors(second);
    for (const attempt of this.attempts)
      if (
        ![...first.built, ...(second?.built ?? [])].some((each) =>
          each.draft.tests.some((test) => test.attempt === attempt),
        )
      )
        attempt.mendedBy = undefined;
    const { own, retrieved } = await briefing.docsOf(method);
    for (const runnable of [...first.built, ...(second?.built ?? [])])
      for (const failing of await onCore(() => this.try(runnable)))
        await this.setApart({ ...failing, docs: [...own, ...retrieved] });
    this.spent.seconds = (performance.now() - started) / 1000;
  }
}
