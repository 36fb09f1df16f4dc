// The report as an oracle: calls that take its values and give the result that it complains of show its fault.
import { bind } from '../program/bind.js';
import { stringLiteral } from '../program/c-text.js';
import { allOf, type Expression, not, refsIn, TRUE } from '../program/expression.js';
import { withCleanup } from '../program/lifetimes.js';
import { isComplete, type Trace } from '../program/observation.js';
import { type Step, without } from '../program/sequence.js';
import type { Account, ToldValue } from '../search/aim/account.js';
import { type Answer, answerIs, fitsAnswer, isAnswer, withAnswers } from '../search/aim/answers.js';
import type { Reenactment } from '../search/aim/reenact.js';
import type { Generator } from '../search/generator.js';
import { type Defect, familyOf, sequenceTest } from './finding.js';
import type { TriageContext } from './reduce.js';
import { type Signs, sign, weigh } from './weigh.js';

export interface Complaint extends Account {
  /** The functions that the report leads to, the surest first, and those of them that it names. */
  readonly functions: readonly string[];
  readonly named: readonly string[];
}

/** A reenactment that was run, with one of its answers. */
interface ReportReading extends Reenactment {
  /** The steps, with the calls that observe the result. */
  readonly observed: readonly Step[];
  readonly last: Step;
  readonly answer: Answer;
  readonly trace: Trace;
}

const MOST_TRIED = 100;
/** A result of this many characters seldom comes by chance. */
const DISTINCTIVE = 4;

/** Whether the rule that it breaks is the report's own word. */
export const isReported = ({ key = '' }: { readonly key?: string }): boolean => key.startsWith('reported(');

/** A text is shown as a literal, since it may be empty or hold any byte. */
const shownAs = ({ isText }: Answer, value: ToldValue | undefined): string | undefined =>
  value &&
  ((isText && !value.constant && !value.isTruth) || /^$|[^!-~]/.test(value.text)
    ? stringLiteral(value.text)
    : value.text);

/** Whether the answer is what the report got or, if it does not say, other than it expected. */
function isWrong({ got, expected }: Account, { answer, last }: ReportReading, trace: Trace): boolean {
  if (got) return isAnswer(trace, answer, got);
  // With no result to recognise, calls that lack some state of the reporter's would pass for the fault. So only a refusal counts.
  const isRefusal = expected && (expected.isTruth || expected.constant) && answer.refs[0]?.step === last.id;
  return Boolean(isRefusal && answer.refs[0]?.arg === undefined && !isAnswer(trace, answer, expected));
}

/** The claim that the report makes of an answer: that it is what was expected, or else that it is not what came. */
function claimOf(
  { oracles: { intended } }: TriageContext,
  { got, expected }: Account,
  { last, answer }: ReportReading,
): Expression {
  const { contract, operation } = intended.get(last.op);
  const status = { refs: [{ step: last.id }], isText: false };
  if (got?.isTruth) return not(answerIs(answer, got));
  if ((expected?.isTruth || expected?.constant) && operation.result.kind === 'int') return answerIs(status, expected);
  if (expected && fitsAnswer(answer, expected)) return answerIs(answer, expected);
  const success = contract.success ? bind(intended, last, contract.success) : TRUE;
  return not(allOf(success, got ? answerIs(answer, got) : TRUE));
}

/** The steps that the answer depends on. Undefined if it does not depend on all that take the report's inputs. */
async function essentials(
  context: TriageContext,
  account: Account,
  reading: ReportReading,
): Promise<readonly Step[] | undefined> {
  let steps = reading.observed;
  for (const { id } of reading.observed.toReversed()) {
    const fewer = without(steps, (step) => step.id === id);
    if (!reading.answer.refs.every((ref) => fewer.some((step) => step.id === ref.step))) continue;
    const trace = await context.trace(withCleanup(context.oracles.intended, fewer));
    if (isComplete(trace) && isWrong(account, reading, trace)) steps = fewer;
  }
  return reading.told.every((id) => steps.some((step) => step.id === id)) ? steps : undefined;
}

function signsOf({ got, expected, named }: Complaint, shown: ReportReading, all: readonly ReportReading[]): Signs {
  const { last, licence } = shown;
  // Another reading that gives what was expected shows that this one may merely be a wrong call.
  const isAmbiguous = all.some(
    (other) =>
      expected &&
      other.licence <= licence &&
      other.last.op === last.op &&
      isAnswer(other.trace, other.answer, expected),
  );
  return [
    sign('reported-result', 'the report complains of this very result, and is taken at its word on what is right'),
    (got?.text.length ?? 0) >= DISTINCTIVE &&
      !got?.isTruth &&
      !got?.constant &&
      sign('distinctive', `${shownAs(shown.answer, got)} would hardly come by chance`),
    !named.includes(last.op) && sign('guessed-function', `the report does not name ${last.op}`),
    !(got && expected) && sign('half-told', `the report gives no value that ${got ? 'was expected' : 'came'}`),
    licence > 0 && sign('made-up', 'it adds values to those of the report, or takes them in another order'),
    isAmbiguous && sign('other-reading', 'with its values passed in another way, the result is as expected'),
  ];
}

export async function reportedDefect(
  context: TriageContext,
  generator: Generator,
  complaint: Complaint,
  reenactments: readonly Reenactment[],
): Promise<Defect | undefined> {
  const [{ intended, traits }, { got, expected, functions }] = [context.oracles, complaint];
  if (!got && !expected) return undefined;
  const read = async (each: Reenactment): Promise<ReportReading[]> => {
    const [{ steps: observed, answers }, last] = [withAnswers(generator, traits, each.steps), each.steps.at(-1)];
    const trace = await context.trace(withCleanup(intended, observed));
    const isWhole = last && isComplete(trace) && trace.thrown.length === 0 && each.told.length > 0;
    return isWhole ? answers.map((answer) => ({ ...each, observed, last, answer, trace })) : [];
  };
  const readings = (await Promise.all(reenactments.map(read))).flat();
  const isUnfit = ({ answer }: ReportReading): number => Number(!expected || !fitsAnswer(answer, expected));
  const distance = ({ licence, last }: ReportReading): number =>
    licence + (functions.includes(last.op) ? functions.indexOf(last.op) / functions.length : 1);
  const showings = readings
    .filter((each) => isWrong(complaint, each, each.trace))
    .sort((a, b) => isUnfit(a) - isUnfit(b) || distance(a) - distance(b) || a.steps.length - b.steps.length);
  for (const shown of showings.slice(0, MOST_TRIED)) {
    const steps = await essentials(context, complaint, shown);
    const focus = steps?.findLast(({ op }) => functions.includes(op));
    if (!steps || !focus) continue;
    const holds = claimOf(context, complaint, shown);
    const ids = refsIn(holds).map(({ step }) => step);
    const step = steps.findLast(({ id }) => ids.includes(id))?.id ?? focus.id;
    const [came, wanted] = [shownAs(shown.answer, got), shownAs(shown.answer, expected)];
    return {
      kind: 'contract',
      family: familyOf(intended, 'reported', [focus.op]),
      key: `reported(${focus.op})`,
      functions: [...new Set([focus.op, shown.last.op])],
      reason: `${shown.last.op} ${got ? `gives ${came}` : `does not give ${wanted}`}, as the report says`,
      expected: `${shown.last.op} ${expected ? `gives ${wanted}` : `does not give ${came}`}`,
      why: "These calls take the report's values, and give the result that it complains of.",
      ...weigh('contract', signsOf(complaint, shown, readings)),
      test: sequenceTest(withCleanup(intended, steps), focus.id, [
        { given: TRUE, holds, label: 'reported', step, ground: 'observed' },
      ]),
    };
  }
  return undefined;
}
