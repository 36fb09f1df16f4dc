// A failing test is a finding if its assertion quotes the docs, and a second request agrees that it follows from them.
import { quotes } from '../../answers/quotations.js';
import { DOUBTS, review, reviewFields } from '../review.js';
import { lineAt } from '../../../program/text-edit.js';
import { witnessOpening } from '../../../emit/witness.js';
import { confirmAssertion } from '../../../findings/confirm.js';
import type { Finding } from '../../../findings/finding.js';
import type { WitnessSites } from '../../../findings/run-witness.js';
import { headingFor } from '../../../findings/text.js';
import { fixedQuestion } from '../../client/client.js';
import type { ModelLoop } from '../../loop.js';
import { contentId } from '../../../program/content-id.js';
import { plainName } from '../../../program/cpp-name.js';
import { extensionOf } from '../../../program/language.js';
import type { UnitTestFile } from '../../../program/test-case.js';
import type { Failure } from '../../../exec/programs/protocol.js';
import type { DocPassage } from '../../context/passages.js';
import { placeOf, titleOf } from '../../../source/index/facts.js';
import { type DraftTest, withNeededHelpers } from '../../answers/test-draft.js';
import type { FileStyle } from './print.js';
import type { BuiltDraft } from './trial.js';
import { assertionsIn, markedQuotationOf } from '../../answers/assertions.js';
import { mainFor } from './witness.js';

export interface FailingTest {
  readonly testFile: UnitTestFile;
  readonly built: BuiltDraft;
  readonly test: DraftTest;
  readonly failures: readonly Failure[];
  readonly docs: readonly DocPassage[];
}

/** Gives a finding, or why the test is only set aside. The review is shown the test and the docs, and no result. */
export async function findingFromTest(
  style: FileStyle,
  sites: WitnessSites,
  failing: FailingTest,
  loop: ModelLoop,
): Promise<Finding | string> {
  const { testFile, built, test, docs } = failing;
  const { method } = test.attempt;
  // After a first failure, the test's state is no longer what the model had in mind.
  const [failure] = failing.failures;
  if (failure?.kind !== 'assertion') return 'a model wrote it, and it may misuse the code';
  const line = failure.line - (built.printed.placed.find(({ piece }) => piece === test)?.firstLine ?? 0) + 1;
  const failed = assertionsIn(test.body).find(
    ({ start, end }) => lineAt(test.body, start) <= line && line <= lineAt(test.body, end),
  );
  const quotation = failed && markedQuotationOf(failed);
  const source = docs.find(({ text }) => quotes(text, quotation));
  if (!failed || !quotation || !source) return DOUBTS.unquoted;

  const { helpers, includes } = withNeededHelpers({ ...built.draft, tests: [test] });
  const claim = failed.text.replace(/\s+/g, ' ');
  const fields = reviewFields({
    library: style.library.name,
    docs: docs.map(({ text }) => text),
    program: [...helpers.map(({ text }) => text), `void test(void) ${test.body}`].join('\n'),
    claims: [{ about: titleOf(method), claim, quotation }],
  });
  const [doubt] = await review(loop, fixedQuestion('strong', 'review', fields), 1);
  if (doubt) return doubt;

  const cited = `"${quotation}" (${placeOf(source)})`;
  const described = {
    family: `assertion(${plainName(method.name)})`,
    functions: [method.name],
    reason: `${method.name} breaks its documented promise ${cited}`,
    expected: `after ${method.name}, ${claim} holds`,
    why: `The docs say ${cited}, as a model read them.`,
    happened: `${failure.expression} should be ${failure.expected}, but is ${failure.actual}`,
  };
  const more = [...new Set(['<math.h>', ...includes])]
    .filter((name) => !name.includes('gmock'))
    .map((name) => `#include ${name}`);
  const opening = witnessOpening(
    { ...style.api, includes: testFile.includes },
    headingFor(described, style.library.name),
    more,
  );
  const main = mainFor(test.body, failed, style.available === undefined);
  const witness = main && [...opening, ...helpers.map(({ text }) => `${text}\n`), main].join('\n');
  const finding =
    witness === undefined
      ? undefined
      : await confirmAssertion(
          sites,
          { file: `assertion_${contentId(witness)}${extensionOf(style.library)}`, source: witness },
          described,
        );
  return finding ?? `the docs seem to ground it, ${cited}, but it cannot be shown without its framework`;
}
