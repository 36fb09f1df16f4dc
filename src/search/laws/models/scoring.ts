// How well a guess explains what a function did, and by which conventions it answers.
import { isTruthType } from '../../../program/failure.js';
import { groupBy, sumOf } from '../../../program/lists.js';
import type { Layout } from '../../../relations/models/contents.js';
import { isReadOnly, type PlainFunction, type Sight } from '../../../relations/models/methods.js';
import { type Behaviour, type Convention, OVERFLOWS, type Source } from '../../../relations/models/model.js';
import { agrees, canShow, valueFrom } from '../../../relations/models/replay.js';
import { isKeeping, vocabularyOf } from '../../../relations/models/vocabulary.js';
import type { Reply } from '../../../relations/models/transcript.js';
import type { Conjecture } from './operands.js';
import type { Departure, TriedCall, Specimen, Trials } from './trials.js';

export interface Score {
  readonly guess: Conjecture;
  readonly behaviour: Behaviour;
  readonly points: number;
  /** Its points for each call. */
  readonly share: number;
  /** It explains nearly all of the calls, and those show enough to tell it from chance. */
  readonly isConvincing: boolean;
}

interface Explained {
  readonly convention: Convention;
  readonly attempts: readonly TriedCall[];
  readonly held: readonly TriedCall[];
  /** The share of a query's outputs that are left unexplained. */
  readonly open: number;
}

/** The share of calls in which a meaning must hold. One with a bug holds in most, but an edge case may be left open. */
const LEAST_SHARE = { plain: 0.78, edge: 0.92 };
const LEAST_ATTEMPTS = 4;
/** How many calls must change something, or give another answer than the commonest, and the share of them to explain. */
const TELLING = { changes: 2, answers: 4, share: 0.7 };
/** A guess is dropped early if it explains less than half of the first calls. */
const FIRST_LOOK = 8;

const commonest = <T>(items: readonly T[]): T | undefined =>
  [...groupBy(items, (each) => each).values()].sort((a, b) => b.length - a.length)[0]?.[0];

const isStatus = ({ callable: { contract, operation } }: PlainFunction): boolean =>
  contract.success !== undefined || contract.resultNames.length > 0 || isTruthType(operation.result);

function sourcesFor(layout: Layout, sight: Sight, attempts: readonly TriedCall[], output: number): Source[] {
  const [first] = attempts;
  const usual = commonest(attempts.map(({ answers }) => answers[output]));
  const sign = first?.effect.tag === 'less' ? -1 : first?.effect.tag === 'more' ? 1 : undefined;
  const figures = [...vocabularyOf(layout).figures.keys()].filter(
    (figure) => canShow(sight, figure) && (figure !== 'size' || first?.effect.rows !== undefined),
  );
  if (sign !== undefined) return [{ sign }];
  return [
    ...(usual === undefined || sight.kind === 'buffer' ? [] : [{ is: usual }]),
    ...figures.map((figure) => ({ figure })),
  ];
}

/** The sources that explain an output best, and the attempts that they get wrong. */
function explain(
  layout: Layout,
  sight: Sight,
  attempts: readonly TriedCall[],
  output: number,
): { sources: Source[]; wrong: TriedCall[] } {
  const seen = attempts.filter(({ answers }) => answers[output] !== undefined);
  let best = { sources: [] as Source[], wrong: seen, misses: seen.length / 2 };
  for (const source of sourcesFor(layout, sight, seen, output)) {
    const wrong: TriedCall[] = [];
    let misses = 0;
    for (const attempt of seen) {
      const expected = valueFrom(layout, source, sight, attempt.effect, attempt.size);
      // A sum that does not fit its type says nothing for the source, and little against it.
      if (expected === undefined) misses += 0.6;
      else if (!agrees(source, sight, expected, attempt.answers[output])) misses += wrong.push(attempt) && 1;
      if (misses > best.misses) break;
    }
    if (misses < best.misses) best = { sources: [source], wrong, misses };
    else if (misses === best.misses)
      best = { ...best, sources: [...best.sources, source], wrong: best.sources.length > 0 ? best.wrong : wrong };
  }
  return best;
}

export const hasFigure = (sources: readonly Source[]): boolean => sources.some((source) => 'figure' in source);

/** The one value that the first output always has, if it has one. */
const statusOf = (convention: Convention | undefined): Reply =>
  convention?.sources[0]?.find((source) => 'is' in source)?.is;

/** Whether it tells only which way it went, and no figure. */
export const isPredicate = ({ conventions }: Pick<Behaviour, 'conventions'>): boolean =>
  Object.values(conventions).every((convention) =>
    convention?.sources.every((sources) => sources.length === 0 || sources.some((source) => !('figure' in source))),
  );

function conventionFor(
  layout: Layout,
  { method, meaning }: Conjecture,
  attempts: readonly TriedCall[],
  way: Departure,
): Explained {
  const sound = attempts.filter(({ isSound }) => isSound);
  const isNone = attempts[0]?.effect.tag === 'none';
  const all = method.outputs.map((sight, output) => {
    // What a call leaves in its other outputs when it finds nothing is seldom specified.
    if (isNone && output > 0) return { sources: [], wrong: [], isOpen: false };
    const best = explain(layout, sight, sound, output);
    const isConstant = !hasFigure(best.sources);
    // A function that changes the rows may answer with something that no model knows.
    const slack = !meaning.changes ? 1 - LEAST_SHARE.edge : isConstant && !isStatus(method) ? 0 : 0.15;
    // A further output that seldom varies shows something that the guess does not know of.
    const isIdle = isConstant && output > 0 && sight.kind !== 'pointer' && !isTruthType(sight.type);
    return { ...best, wrong: isIdle ? sound : best.wrong, isOpen: isIdle || best.wrong.length > slack * sound.length };
  });
  // An output that is not explained costs only itself, as long as the call shows something else.
  const mayOmit = meaning.changes || all.some(({ isOpen, sources }) => !isOpen && sources.length > 0);
  const judged = all.map((each) => (each.isOpen && mayOmit ? { sources: [], wrong: [] } : each));
  const wrong = new Set(judged.flatMap((each) => each.wrong));
  const [first] = all;
  const usual = meaning.changes && first?.isOpen ? first.sources.find((source) => 'is' in source)?.is : undefined;
  return {
    convention: { sources: judged.map(({ sources }) => sources), usual, ...way },
    attempts,
    held: sound.filter((each) => !wrong.has(each)),
    open: meaning.changes || !mayOmit ? 0 : all.filter(({ isOpen }) => isOpen).length / all.length,
  };
}

function isAdmitted({ attempts, held }: Explained): boolean {
  const share = attempts[0]?.effect.edge === undefined ? LEAST_SHARE.plain : LEAST_SHARE.edge;
  return held.length >= LEAST_ATTEMPTS && held.length >= share * attempts.length;
}

/** Whether the calls that it explains could have gone otherwise. `changed` are the specimens whose contents did change. */
function isTelling(
  { meaning, method, conventions }: Behaviour,
  admitted: readonly Explained[],
  changed: ReadonlySet<Specimen>,
): boolean {
  const [attempts, held] = [admitted.flatMap((each) => each.attempts), admitted.flatMap((each) => each.held)];
  if (isKeeping(meaning)) return held.length === attempts.length && held.length > 0;
  const isFlawless = held.length === attempts.length;
  const explainsMost = (test: (attempt: TriedCall) => boolean, least: number): boolean =>
    held.filter(test).length >= Math.max(least, TELLING.share * attempts.filter(test).length);
  if (meaning.changes) return explainsMost(({ specimen }) => changed.has(specimen), TELLING.changes);
  if (method.made !== undefined) return explainsMost(({ effect }) => Boolean(effect.picked?.length), TELLING.answers);
  if (isPredicate({ conventions })) {
    // To meet a stale handle, or the end of a walk, is what such a function is for.
    const plain = admitted.filter(
      ({ attempts: [first] }) => (first?.effect.edge ?? 'stale') === 'stale' || method.cursor,
    );
    const answers = new Set(plain.map(({ convention }) => statusOf(convention)));
    // A number that is one thing for an empty object and another for a small one may well be a capacity.
    const isTruth = isStatus(method) || [...answers].every((each) => typeof each !== 'bigint' || each <= 1n);
    // One that reports an error for what is there is looking for more, as for a value that is a number.
    const found = statusOf(conventions.some);
    if (typeof found === 'bigint' && found < 0n) return false;
    const isComparison = plain.some(({ attempts: [first] }) => first?.effect.tag === 'less');
    if (!isComparison && (answers.size < 2 || !isTruth || (method.inputs.length === 0 && !isFlawless))) return false;
  }
  const shown = ({ answers, situation }: TriedCall): string =>
    answers.filter((_, output) => conventions[situation]?.sources[output]?.length).join();
  const usual = commonest(attempts.map(shown));
  return explainsMost((attempt) => shown(attempt) !== usual, TELLING.answers);
}

/** The specimens in which the calls on trial changed what can be read. */
const changedAmong = (trials: Trials, method: PlainFunction, specimens: readonly Specimen[]): Set<Specimen> =>
  new Set(
    isReadOnly(method)
      ? []
      : specimens.filter((each) => trials.attempts(each, undefined).some(({ isSound }) => !isSound)),
  );

function explanations(
  trials: Trials,
  guess: Conjecture,
  specimens: readonly Specimen[],
  way: Departure = {},
): Map<string, Explained> {
  const attempts = specimens.flatMap((specimen) => trials.attempts(specimen, guess, way));
  const groups = [...groupBy(attempts, ({ situation }) => situation)];
  return new Map(groups.map(([situation, own]) => [situation, conventionFor(trials.model.layout, guess, own, way)]));
}

/** Undefined for a guess that is plainly wrong. */
function scoreOf(
  trials: Trials,
  guess: Conjecture,
  specimens: readonly Specimen[],
  changed: ReadonlySet<Specimen>,
): Score | undefined {
  const isPlain = ({ attempts }: Explained): boolean => attempts[0]?.effect.edge === undefined;
  const telling = guess.meaning.changes && changed.size > 0 ? [...changed] : specimens;
  const early = [
    ...explanations(trials, guess, telling.slice(0, Math.ceil(FIRST_LOOK / (telling[0]?.tried.size ?? 1)))).values(),
  ].filter(isPlain);
  if (2 * sumOf(early, ({ held }) => held.length) < sumOf(early, ({ attempts }) => attempts.length)) return undefined;

  const all = explanations(trials, guess, specimens);
  // A call that answers otherwise in an edge case has likelier refused than done something with the same result.
  const usual = statusOf([...all.values()].find(isPlain)?.convention);
  const objects = ({ convention, attempts }: Explained): boolean =>
    guess.meaning.changes &&
    attempts[0]?.situation.includes('too many') === true &&
    usual !== undefined &&
    (statusOf(convention) ?? usual) !== usual;
  for (const way of [{ refuses: true }, ...OVERFLOWS.slice(1).map((overflow) => ({ overflow }))]) {
    const open = [...all].filter(
      ([situation, each]) =>
        !isPlain(each) &&
        (each.held.length < each.attempts.length || ('refuses' in way && objects(each))) &&
        ('refuses' in way || situation.includes('too many')),
    );
    const others = open.length > 0 ? explanations(trials, guess, specimens, way) : all;
    for (const [situation, own] of open) {
      const other = others.get(situation);
      if (other && other.held.length + Number('refuses' in way && objects(own)) > own.held.length)
        all.set(situation, other);
    }
  }
  // A function that says the same whether or not it finds something has found something that the guess does not know of.
  const found = statusOf(all.get('some')?.convention);
  const isMute = (situation: string, { convention }: Explained): boolean =>
    guess.method.outputs.length > 1 &&
    situation.startsWith('none') &&
    found !== undefined &&
    statusOf(convention) === found;
  const admitted = [...all].filter(([situation, each]) => isAdmitted(each) && !isMute(situation, each));
  // A guess that leaves an output open has little else to be tested by.
  const plain = [...all.values()].filter(isPlain);
  if (plain.some(({ open }) => open > 0) && plain.some(({ held, attempts }) => held.length < attempts.length))
    return undefined;
  const isRefuted = [...all.values()].some(
    (each) =>
      isPlain(each) &&
      each.attempts[0]?.effect.tag !== 'none' &&
      each.attempts.length >= 2 * LEAST_ATTEMPTS &&
      !isAdmitted(each),
  );
  // Each situation is a free parameter, which explains one call at no cost. So is a change to a copy.
  const points = sumOf([...all.values()], ({ held, attempts, convention, open }) =>
    2 * held.length < attempts.length || held.length === 0
      ? 0
      : held.length * (1 - open / 2) -
        (guess.meaning.isOnCopy ? 0.6 : 0.1) -
        0.05 * sumOf(held, ({ doubts }) => doubts) +
        (guess.meaning.changes && convention.sources.some(hasFigure) ? 0.03 * held.length : 0),
  );
  const conventions = Object.fromEntries(admitted.map(([situation, { convention }]) => [situation, convention]));
  // A count of nothing is 0, however seldom that was tried.
  const isZero = (all.get('none')?.attempts ?? []).every(({ isSound, answers }) => isSound && answers[0] === 0n);
  const totals = conventions.some?.sources[0] ?? [];
  if (
    isZero &&
    totals.length > 0 &&
    totals.every((source) => 'figure' in source && /^(count|distinct|sum|length)/.test(source.figure))
  )
    conventions.none ??= { sources: [[{ is: 0n }]] };
  const behaviour = { ...guess, name: guess.method.callable.name, conventions };
  const isExplained = !isRefuted && admitted.some(([, each]) => isPlain(each));
  return {
    guess,
    behaviour,
    points,
    share: points / sumOf([...all.values()], ({ attempts }) => attempts.length),
    isConvincing:
      isExplained &&
      isTelling(
        behaviour,
        admitted.map(([, each]) => each),
        changed,
      ),
  };
}

/** The best first. Of two that do equally well, the one that was given first. */
export function ranked(trials: Trials, guesses: readonly Conjecture[], specimens: readonly Specimen[]): Score[] {
  const method = guesses[0]?.method;
  const changed = method ? changedAmong(trials, method, specimens) : new Set<Specimen>();
  const isApt = ({ meaning }: Conjecture): boolean => (meaning.changes && !isKeeping(meaning)) === changed.size > 0;
  return guesses
    .filter(isApt)
    .flatMap((guess) => scoreOf(trials, guess, specimens, changed) ?? [])
    .sort((a, b) => b.points - a.points);
}
