// From a model's answer to tests that build: the two phases of rules, and then the dropping of each test that still fails.
import { MOCK_HEADER } from '../../../emit/frameworks/mocks.js';
import type { UnitTestFile } from '../../../program/test-case.js';
import { type LlmSettings, uses } from '../../../build/llm-settings.js';
import type { TestAttempt } from '../../../suite/unit/attempt.js';
import { type NameLookup, withCompileRules } from './compile-rules.js';
import {
  type TestDraft,
  type DraftTest,
  type DraftHelper,
  draftIn,
  withNeededHelpers,
  type WrittenTest,
} from '../../answers/test-draft.js';
import type { BuildError } from './build-errors.js';
import { isTest } from './print.js';
import { noteSyntaxFix, withBracketsClosed, withKnownIncludes, withoutAssert, withOneMain } from './syntax-rules.js';
import type { BuiltDraft, DraftTrials } from './trial.js';

/** One corrected name may uncover the next. */
const RULE_PASSES = 4;
/** The file has these already, or has no use for them. Catch2's further headers stay. */
const NEEDLESS_HEADER =
  /^.(gtest\/|gmock\/|(.*\/)?(catch(_test_macros|_approx|_amalgamated)?|doctest)\.h|holdfast_|(assert\.h|cassert).$)/;

export interface BrokenTest {
  readonly test: DraftTest;
  readonly errors: readonly BuildError[];
}

export interface FixedDraft {
  readonly built: readonly BuiltDraft[];
  readonly broken: readonly BrokenTest[];
  /** With all its helpers, also those that did not build. */
  readonly draft: TestDraft;
}

export class Fixer {
  constructor(
    private readonly trials: DraftTrials,
    private readonly knowledge: NameLookup,
    private readonly settings: LlmSettings,
    private readonly hasMocks: boolean,
  ) {}

  /** `attemptFor` says which attempt a test of the answer is. One that it gives none is left out. */
  read(answer: string, attemptFor: (test: WrittenTest) => TestAttempt | undefined): TestDraft {
    const { available, library } = this.trials.style;
    const check = available?.framework.truthMacro ?? 'CHECK';
    const hasRules = uses(this.settings, 'syntax-rules');
    const given = draftIn(answer);
    // The framework's own header is there already, as this copy of it is spelled.
    const mocks = this.hasMocks && /gmock|MOCK_|_THAT\b/.test(answer) ? [`<${MOCK_HEADER}>`] : [];
    const own = {
      ...given,
      includes: [...given.includes.filter((include) => !NEEDLESS_HEADER.test(include)), ...mocks],
    };
    const written = withoutAssert(hasRules ? withKnownIncludes(withOneMain(own, check), library) : own, check);
    const tests = written.tests.flatMap((test) => {
      const attempt = attemptFor(test);
      return attempt ? [{ ...test, attempt }] : [];
    });
    for (const test of tests)
      if (tests.find(({ name }) => name === test.name) !== test) noteSyntaxFix(test, 'multiple definition');
    return hasRules ? withBracketsClosed({ ...written, tests }) : { ...written, tests };
  }

  /** The tests that a error is about: itself, those that need the helper, or all. */
  private testsHitBy(draft: TestDraft, { piece }: BuildError): DraftTest[] {
    if (piece && isTest(piece)) return [piece];
    return draft.tests.filter(
      (test) => !piece || withNeededHelpers({ ...draft, tests: [test] }).helpers.includes(piece),
    );
  }

  private async withRules(
    testFile: UnitTestFile,
    given: TestDraft,
  ): Promise<{ draft: TestDraft; result: BuiltDraft | BuildError[] }> {
    let draft = given;
    for (let pass = 0; ; pass++) {
      const result = await this.trials.build(testFile, draft);
      if (!Array.isArray(result) || pass === RULE_PASSES || !uses(this.settings, 'compile-rules'))
        return { draft, result };
      const next = withCompileRules(draft, result, this.knowledge);
      if (this.trials.print(testFile, next).text === this.trials.print(testFile, draft).text) return { draft, result };
      for (const error of result)
        for (const { attempt } of this.testsHitBy(draft, error)) {
          if (attempt.errors.length === 0) attempt.errors.push(error.kind);
          attempt.mendedBy = attempt.mendedBy === 'model-fix' ? attempt.mendedBy : 'compile-rules';
        }
      draft = next;
    }
  }

  async fix(testFile: UnitTestFile, given: TestDraft): Promise<FixedDraft> {
    if (given.tests.length === 0) return { built: [], broken: [], draft: given };
    const { draft, result } = await this.withRules(testFile, given);
    if (!Array.isArray(result)) return { built: [result], broken: [], draft };
    const placed = result.filter(({ piece }) => piece);
    // What points nowhere is found by building each test alone.
    if (placed.length === 0 && draft.tests.length > 1) {
      const parts: FixedDraft[] = [];
      for (const test of draft.tests)
        parts.push(await this.fix(testFile, withNeededHelpers({ ...draft, tests: [test] })));
      return { built: parts.flatMap(({ built }) => built), broken: parts.flatMap(({ broken }) => broken), draft };
    }
    const errors = placed.length > 0 ? placed : result;
    // A helper that defines nothing may be of no use to any test, so it goes alone.
    const isNameless = ({ piece }: BuildError): boolean => piece !== undefined && !isTest(piece) && piece.name === '';
    const broken = draft.tests
      .map((test) => ({
        test,
        errors: errors.filter((each) => !isNameless(each) && this.testsHitBy(draft, each).includes(test)),
      }))
      .filter((each) => each.errors.length > 0);
    const isSound = (helper: DraftHelper): boolean => !errors.some(({ piece }) => piece === helper);
    const tests = draft.tests.filter((test) => !broken.some((each) => each.test === test));
    const rest = await this.fix(testFile, { ...draft, helpers: draft.helpers.filter(isSound), tests });
    return { built: rest.built, broken: [...broken, ...rest.broken], draft };
  }
}
