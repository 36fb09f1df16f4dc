// Sorts assertions on a valid program into those that hold, those that fail, and those that are refused.
import type { Quote } from '../../../program/contract.js';
import type { Callable } from '../../../program/api-spec.js';
import type { Observed } from '../../../program/observation.js';
import { identifiersIn } from '../../../program/words.js';
import { type Objection, verifyInRounds } from '../../../suite/verify/loop.js';
import type { ModelSession } from '../session.js';
import type { ProgramContext } from '../../answers/straighten.js';
import { quoteIn } from '../../answers/quotations.js';
import { effectsIn, normalForm, outcomesOf, subjectsOf } from '../../answers/conditions.js';
import type { AssertionProbe } from '../programs/instrument.js';
import { refusalOf } from '../../answers/forbidden.js';
import type { PlacedAssertion, ModelProgram } from '../../answers/program.js';
import { calledIn, type Node, parseExpression } from '../../../source/syntax-tree.js';
import type { PassedTrial } from '../programs/trial.js';

export interface CandidateAssertion extends AssertionProbe {
  /** Equal for two that say the same at the same point. */
  readonly form: string;
  readonly subjects: readonly string[];
  /** The function that it is about: the one whose docs it quotes, or else the last that was called. */
  readonly callable: Callable | undefined;
  /** Only if it is really in the docs. */
  readonly quote: Quote | undefined;
  /** The value that it is about, once it has run. */
  readonly seen?: Observed;
}

export interface RefusedAssertion {
  readonly condition: string;
  readonly reason: string;
}

/** The library's functions that the code names, the latest first. */
export function callablesIn({ spec }: ProgramContext, nodes: readonly Node[]): Callable[] {
  return [...new Set(nodes.flatMap(calledIn).reverse())]
    .flatMap((name) => spec.find(name) ?? [])
    .filter(({ operation }) => operation.kind === 'call');
}

/** The names whose values may come from the library: those in a statement with one of its calls, or with such a name. */
function namesTouched(context: ProgramContext, program: ModelProgram, after: number): Set<string> {
  const touched = new Set(program.prelude.flatMap(({ text }) => identifiersIn(text)));
  for (const { node } of program.statements.slice(0, after)) {
    const names = identifiersIn(node.text.replace(/"(?:[^"\\]|\\.)*"/g, '')).filter(
      (name) => !context.spec.constants.has(name),
    );
    const isTouched =
      callablesIn(context, [node]).length > 0 ||
      (/[=(]/.test(node.text) &&
        identifiersIn(node.text.replace(/^[^=(]*/, '')).some(
          (name) => touched.has(name) && !/^(int|char|const|unsigned|long|sizeof|NULL)$/.test(name),
        ));
    if (isTouched) for (const name of names) touched.add(name);
  }
  return touched;
}

export function vetAssertion(
  context: ProgramContext,
  program: ModelProgram,
  { condition, quotation, after }: PlacedAssertion,
): CandidateAssertion | RefusedAssertion {
  const { constants } = context.spec;
  const node = parseExpression(context.parse, condition);
  const refuse = (reason: string): RefusedAssertion => ({ condition, reason });
  if (!node) return refuse('it is not one C expression');
  if (effectsIn(node, context.isObserver).length > 0)
    return refuse('it has a side effect, or calls a function that may have one');
  const refusal = refusalOf({ form: 'program', nodes: [node] });
  if (refusal) return refuse(refusal);
  const [subjects, touched] = [subjectsOf(node, constants), namesTouched(context, program, after)];
  const isAboutTheLibrary = subjects
    .flatMap(identifiersIn)
    .some((name) => touched.has(name) || context.isObserver(name));
  if (!outcomesOf(node, constants).has(false) || !isAboutTheLibrary)
    return refuse('its truth does not depend on what the library does');
  const called = callablesIn(context, [
    ...program.prelude,
    ...program.statements.slice(0, after).map((each) => each.node),
    node,
  ]);
  const callable = called.find((each) => quoteIn(each, quotation));
  // A variable says the same until a statement touches it. A call may say something new at any point.
  const names = subjects.flatMap(identifiersIn);
  const touches = (each: ModelProgram['statements'][number]): boolean =>
    identifiersIn(each.node.text).some((name) => names.includes(name));
  const point =
    callablesIn(context, [node]).length > 0 ? after : program.statements.slice(0, after).findLastIndex(touches);
  const form = `${point} ${normalForm(node, constants)}`;
  return {
    node,
    after,
    form,
    subjects,
    callable:
      callable ??
      callablesIn(
        context,
        program.statements.slice(0, after).map((each) => each.node),
      )[0] ??
      called[0],
    quote: callable && quoteIn(callable, quotation),
  };
}

/** Runs the candidates in place, along with those that were accepted before. */
export async function tryAssertions(
  session: ModelSession,
  program: ModelProgram,
  accepted: readonly CandidateAssertion[],
  candidates: readonly CandidateAssertion[],
): Promise<{ held: CandidateAssertion[]; failed: CandidateAssertion[]; refused: RefusedAssertion[] }> {
  const examine = async (
    open: readonly CandidateAssertion[],
  ): Promise<{ passed?: PassedTrial; objections: Objection<CandidateAssertion>[] }> => {
    if (open.length === 0) return { objections: [] };
    const tried = await session.trials.run(session.spec, program, [...accepted, ...open]);
    if (tried.stage === 'passed') return { passed: tried, objections: [] };
    const named = open.filter((_, index) => tried.probes.includes(accepted.length + index));
    const reasonAt = (index: number): string =>
      tried.stage === 'compile'
        ? `it does not compile${index === 0 ? `: ${tried.reason}` : ''}`
        : 'the program does not run cleanly with it';
    return { objections: (named.length > 0 ? named : open).map((test, index) => ({ test, reason: reasonAt(index) })) };
  };
  const { tests, dropped, last } = await verifyInRounds(candidates, { examine });
  const having = (wanted: PassedTrial['verdicts'][number]['state']): CandidateAssertion[] =>
    tests.flatMap((each, index) => {
      const { state, seen } = last.passed?.verdicts[accepted.length + index] ?? {};
      return state === wanted ? [{ ...each, seen }] : [];
    });
  const unstable = having('unstable').map((test) => ({ test, reason: 'it does not give the same on every run' }));
  return {
    held: having('holds'),
    failed: having('fails'),
    refused: [...dropped, ...unstable].map(({ test, reason }) => ({ condition: test.node.text, reason })),
  };
}
