// How far a promise or a relation can be trusted: where it comes from, and how it fared in the search.
import { ownName } from '../../program/cpp-name.js';
import { speaksOf } from '../../program/lexicon.js';
import { words } from '../../program/words.js';
import { quotesOf } from '../../contracts/docs/phrases.js';
import { cite } from '../../contracts/docs/quotes.js';
import { type CType, pointee } from '../../program/api.js';
import type { ApiSpec, Callable } from '../../program/api-spec.js';
import type { Guarantee } from '../../program/contract.js';
import { TAKE_LOG } from '../../program/helpers.js';
import { withCleanup } from '../../program/lifetimes.js';
import { filterAll, holdsForAny } from '../../program/lists.js';
import { isFit } from '../../program/observation.js';
import { usesPipes } from '../../program/pipes.js';
import { isBytes, itemsIn, lengthOf, number, refAt, refTo, type Step, withArg } from '../../program/sequence.js';
import { MODEL } from '../../relations/models/model.js';
import type { Rule, Support } from '../../relations/relation.js';
import type { ApiTraits } from '../../relations/traits.js';
import type { OracleTally } from '../../search/oracles/violation-log.js';
import { figureAfter } from '../figures.js';
import type { Neighbour } from '../neighbours.js';
import { findCounterexample, type Reproducer, type TriageContext } from '../reduce.js';
import { LEAST, type Sign, type Signs, sign, weigh } from '../weigh.js';
import { LARGEST_ORDINARY } from './arguments.js';
import { isPlainValue } from './scene.js';

/** How many times a rule holds for each failure, if it mostly holds and if its failures are a sliver. */
const HELD = { mostly: 4, sliver: 40 };
/** How often a relation must have held to count as confirmed. */
const LEAST_HELD = 20;
/** A relation that fails more than this share of its tests looks like a wrong guess. */
const MOST_BROKEN = { stated: 0.85, law: 0.85, implied: 0.5, tried: 0.35 };
const FEW_SENTENCES = 3;
const ROOM = 64;

export function howOften({ held, broken, excused }: OracleTally): string {
  return `in ${held.toLocaleString('en-US')} of ${(held + broken + excused).toLocaleString('en-US')} trials`;
}

/** Why a relation should hold, as a clause. */
function sourceOf({ basis, quotes }: Support): string {
  const cited = quotes.map(cite).join(' and ');
  return {
    declared: 'you declared this relation',
    stated: `the docs say ${cited}`,
    law: `that is what the operation means${cited && `: ${cited}`}`,
    implied: cited ? `it follows from ${cited}` : 'the names and types suggest it',
    tried: 'experiments found that the code behaves so',
  }[basis];
}

/** A clause that starts with a name from the code keeps its case. */
export const asSentence = (clause: string): string =>
  `${clause.replace(/^(?=(?:it|its|the|that|you|an?|only|nothing|what|experiments) )./, (first) => first.toUpperCase())}.`;

/** Why a relation should hold, and how often it did, in two sentences. */
export const evidenceFor = ({ support }: Rule, tally: OracleTally): string =>
  `${asSentence(sourceOf(support))} It held ${howOften(tally)}.`;

const tallySigns = (tally: OracleTally): Signs => [
  tally.held > HELD.mostly * tally.broken &&
    tally.held >= LEAST_HELD &&
    sign('mostly-held', `it held ${howOften(tally)}`),
  tally.held > HELD.sliver * Math.max(1, tally.broken) && sign('sliver', 'its failures are a sliver of its trials'),
];

/** A callback that always gives the same, and writes nothing, may be why a result is wrong. */
export function stubSign(steps: readonly Step[]): Sign | undefined {
  // A pipe listens to its callbacks, and they answer alike in the runs that are compared.
  if (usesPipes(steps)) return undefined;
  // Here it is what the callback is given that differs.
  if (steps.some(({ op }) => op === TAKE_LOG)) return undefined;
  const stub = steps.find(({ args }) =>
    args.some((arg) => arg.kind === 'callback' && ['zero', 'one'].includes(arg.script)),
  );
  return stub && sign('stub-callback', `a callback of ${stub.op} is a stub that always gives the same`);
}

export function relationSigns({ support, kind }: Rule, tally: OracleTally, steps: readonly Step[] = []): Signs {
  const { basis, doubt, hint } = support;
  const { held, broken } = tally;
  // Many functions on values agree on most inputs by chance.
  const isBare = kind.isOnValues === true && basis === 'tried' && hint === undefined;
  const isMostlyBroken =
    basis !== 'declared' && broken > (held + broken) * (isBare ? 1 / HELD.sliver : MOST_BROKEN[basis]);
  const isWeak = isMostlyBroken || held < LEAST_HELD;
  const isSure = !doubt && (basis === 'stated' || basis === 'law' || basis === 'declared') && kind.isUnmistakable;
  const isSpecial = steps.some(({ args }) =>
    args.some((arg) =>
      arg.kind === 'number' ? !(arg.value > 0 && arg.value <= LARGEST_ORDINARY) : isBytes(arg) && !lengthOf(arg),
    ),
  );
  const exception =
    doubt?.quote && (['own', 'shared'].includes(doubt.quote.scope) ? 'own-exception' : 'other-exception');
  return [
    sign(basis, basis === 'tried' ? 'the rule was found by experiment, and may not be meant' : sourceOf(support)),
    hint !== undefined && sign('hinted', hint),
    ...tallySigns(tally),
    stubSign(steps),
    isWeak && !isSure && sign(isMostlyBroken ? 'mostly-broken' : 'seldom-held', `it held only ${howOften(tally)}`),
    isMostlyBroken &&
      !doubt &&
      basis !== 'tried' &&
      kind.isNamedPlainly &&
      sign('unmistakable', 'the names leave little doubt of it'),
    doubt && sign(exception ?? 'unsupported', `${doubt.reason}${doubt.quote ? `: ${cite(doubt.quote)}` : ''}`),
    doubt && isSpecial && sign('special-value', 'it needs a zero, an extreme or an empty text, which may be special'),
  ];
}

/** A rule that is only implied rests on the first sentence about each function. Those after it may take it back. */
export function longDocsSign(spec: ApiSpec, { members, support }: Rule): Sign | undefined {
  const prose = (name: string): number =>
    quotesOf(spec.get(name), 'own').filter(({ about }) => about === undefined).length;
  const long = support.basis === 'implied' ? members.find((name) => prose(name) > FEW_SENTENCES) : undefined;
  return long === undefined ? undefined : sign('long-docs', `the docs of ${long} say more than Holdfast can read`);
}

/** Where the docs of another call in the witness speak of both functions of a tried law, they may say how it differs. */
export function interplaySign(spec: ApiSpec, { members, support }: Rule, steps: readonly Step[]): Sign | undefined {
  if (support.basis !== 'tried' || members.length < 2) return undefined;
  const [first = [], second = []] = members.map((name) => words(ownName(name)));
  const sides = [first.filter((word) => !second.includes(word)), second.filter((word) => !first.includes(word))];
  const quote = steps
    .filter(({ op }) => !members.includes(op))
    .flatMap(({ op }) => quotesOf(spec.get(op), 'own'))
    .find(({ text }) => sides.every((side) => side.length > 0 && side.every((word) => speaksOf(word, text))));
  return quote && sign('own-exception', `the docs say how another call bears on it: ${cite(quote)}`);
}

/** Rounding and NaN break laws that hold of exact numbers. */
export function inexactSign(spec: ApiSpec, { members, support }: Rule): Sign | undefined {
  // A function that gives a real number of a struct shows what it holds, also where that is an array.
  const recordIn = (type: CType): string[] =>
    [pointee(type) ?? type].flatMap((each) => (each.kind === 'record' ? each.name : []));
  const measured = spec.callables
    .flatMap(({ operation, params }) => (operation.result.kind === 'float' ? params : []))
    .flatMap(({ type }) => recordIn(type));
  const isOfIntegers = (name: string): boolean =>
    spec.api.records.find((record) => record.name === name)?.fields?.every(({ type }) => type.kind === 'int') === true;
  const isInexact = (type: CType): boolean =>
    recordIn(type).some((name) => measured.includes(name) && isPlainValue(spec, name) && !isOfIntegers(name));
  const inexact = members.find((name) => spec.get(name).params.some(({ type }) => isInexact(type)));
  return inexact && support.basis !== 'declared'
    ? sign('inexact', `${inexact} works on floating-point values`)
    : undefined;
}

/** The size of a type of object, or where that is not known, all the queries that may be it. */
function measuresOf(traits: ApiTraits, type: string | undefined): readonly Callable[] {
  const size = traits.size(type);
  return size ? [size] : traits.observerCalls(type).filter(({ params }) => params.length === 1);
}

/** A figure that differs only once something has been removed may count the room that this left, and not the contents. */
export async function leftoverSign(
  context: TriageContext,
  { members }: Rule,
  { sequence: { steps }, check }: Reproducer,
): Promise<Sign | undefined> {
  const { traits } = context.oracles;
  const figure = traits.spec.find(check?.label ?? '');
  const size = figure && traits.size(traits.typeOf(figure));
  const isFigure =
    figure?.params.length === 1 &&
    figure.operation.result.kind === 'int' &&
    traits.isQuery(figure) &&
    figure !== size &&
    !traits.does(figure, 'contents', 'predicate', 'amount', 'lowerBound', 'upperBound', 'lifetimeTotal', 'hash');
  const others = measuresOf(traits, figure && traits.typeOf(figure)).filter((each) => each !== figure);
  const removes = async (step: Step): Promise<boolean> => {
    const callable = traits.spec.get(step.op);
    const [at, object] = [steps.indexOf(step), step.args[traits.dataflow(callable).subject]];
    const falls = async ({ name }: Callable): Promise<boolean> =>
      (await figureAfter(context, steps.slice(0, at + 1), name, object)) <
      (await figureAfter(context, steps.slice(0, at), name, object));
    return traits.does(callable, 'removes', 'pops') || holdsForAny(others, falls);
  };
  const [removal] = await filterAll(isFigure ? steps.filter(({ op }) => !members.includes(op)) : [], removes);
  return removal && sign('leftover', `${figure?.name} may count room that ${removal.op} has left`);
}

/** Only a relation whose failure would be a finding is confirmed, and asserted in tests. A refuted one was a wrong guess. */
export function relationStatus(rule: Rule, tally: OracleTally): 'confirmed' | 'unconfirmed' | 'refuted' {
  const { confidence, doubt, signs } = weigh('relation', relationSigns(rule, tally));
  if (tally.broken > 0 && confidence < LEAST.doubtful) return 'refuted';
  const isUntried = rule.support.basis !== 'declared' && signs.some(({ name }) => name === 'seldom-held');
  return doubt || isUntried ? 'unconfirmed' : 'confirmed';
}

/** Whether the object that step `at` makes starts alike in both sequences, and ends up with more in the second. */
async function holdsMore(
  context: TriageContext,
  at: number,
  ...sequences: readonly [readonly Step[], readonly Step[]]
): Promise<boolean> {
  const { intended, traits } = context.oracles;
  const maker = sequences[0][at];
  const [made] = maker ? intended.get(maker.op).contract.yields : [];
  if (!maker || !made) return false;
  const given = maker.args[made.position];
  const object = given?.kind === 'ref' ? given : refTo(refAt(maker.id, made.position));
  const gap = async (op: string, end?: number): Promise<number> => {
    const [own = 0, other = 0] = await Promise.all(
      sequences.map((steps) => figureAfter(context, steps.slice(0, end), op, object)),
    );
    return other - own;
  };
  return holdsForAny(
    measuresOf(traits, made.type),
    async ({ name }) => (await gap(name, at + 1)) === 0 && (await gap(name)) > 0,
  );
}

/** An object that was made with a small number may be full, and let go of things on purpose. Then a larger number cures it. */
export async function limitSign(
  context: TriageContext,
  rule: Rule,
  { base, check, sequence }: Reproducer,
  neighbours: readonly Neighbour[] = [],
): Promise<Sign | undefined> {
  const spec = context.oracles.intended;
  const items = itemsIn(base.steps);
  const bytes = usesPipes(sequence.steps)
    ? Math.max(...sequence.steps.flatMap(({ args }) => args.map((arg) => (isBytes(arg) ? (lengthOf(arg) ?? 0) : 0))))
    : 0;
  for (const [at, step] of ['implied', 'tried'].includes(rule.support.basis) ? base.steps.entries() : []) {
    const { contract, params } = spec.get(step.op);
    if (contract.yields.length === 0 || rule.members.includes(step.op)) continue;
    for (const [index, arg] of step.args.entries()) {
      const role = contract.roles[index];
      if (arg.kind !== 'number' || role?.kind !== 'number' || role.constants.length > 0) continue;
      if (arg.value < 1 || arg.value > LARGEST_ORDINARY) continue;
      // Where a stream also holds with a smaller number, that is a width or a block size, and no limit.
      const isFlooded =
        arg.value < bytes &&
        !neighbours.some(
          ({ holds, change }) =>
            holds &&
            change?.step === step &&
            change.index === index &&
            (spec.valueOf(change.to) ?? 0) > 0 &&
            (spec.valueOf(change.to) ?? 0) < arg.value,
        );
      const larger = number(Math.max(items, bytes, 2 * arg.value) + ROOM);
      const steps = base.steps.with(at, withArg(step, index, larger));
      // A model says nothing of an object that was made otherwise, so there a cure alone shows nothing.
      const mayBeFull =
        isFlooded ||
        (arg.value <= items && rule.relation !== MODEL) ||
        (await holdsMore(context, at, base.steps, steps));
      if (!mayBeFull || !isFit(await context.trace(withCleanup(spec, steps)))) continue;
      const remains = await holdsForAny([0, 1, 2], (turn) =>
        findCounterexample(context, rule, { ...base, steps, salt: base.salt + turn }, check?.label),
      );
      if (!remains)
        return sign('small-limit', `it needs ${step.op} to get only ${arg.value} for ${params[index]?.name}`);
    }
  }
  return undefined;
}

/** Where a promise comes from, as a clause. */
export function sourceOfPromise({ quote, ground, basis, isProposed }: Guarantee): string {
  if (quote) return `the docs say ${cite(quote)}${isProposed ? ', as a model read them' : ''}`;
  return ground === 'declared' ? `you declared it in ${basis}` : (basis ?? '');
}

export function promiseSigns(promise: Guarantee, tally: OracleTally): Signs {
  const { ground, topic, doubt } = promise;
  const isMisread = ground !== 'declared' && tally.held === 0 && (topic === 'codes' || topic === 'bounds');
  return [
    sign(ground === 'declared' ? 'declared' : 'stated', sourceOfPromise(promise)),
    ...(doubt === undefined ? tallySigns(tally) : [sign('unquoted-claim', doubt)]),
    isMisread && sign('mostly-broken', 'it never held, so the sentence may have been misread'),
  ];
}
