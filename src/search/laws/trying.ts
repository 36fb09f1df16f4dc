// Tries each relation on every tuple of functions whose types fit, and keeps what holds and is not trivial, as
// QuickSpec does.
import type { FoundLaw } from '../../program/contract.js';
import { refsIn } from '../../program/expression.js';
import { firstOfEach, groupBy } from '../../program/lists.js';
import { describeObserved, isComplete, type Trace } from '../../program/observation.js';
import { keyOf } from '../../program/sequence.js';
import type { Rule } from '../../relations/relation.js';
import { candidatesOf, type Derived } from '../../relations/rules.js';
import { irregularity } from '../oracles/irregular.js';
import { checkVerdicts } from '../oracles/outcome-checker.js';
import { RelationFuzzer } from '../oracles/relation-fuzzer.js';
import type { Learning } from './learning.js';

interface Trial {
  readonly rule: Rule;
  /** What was compared, in each case that held. */
  readonly held: string[];
  broken: number;
}

/** Most candidates fail at once, so each round gives more cases to the few that are left. */
const ROUNDS = [4, 12, 48];
const CANDIDATES_AT_ONCE = 32;
const LEAST_HELD = 12;
/** A law with a bug in it still holds in this share of ordinary cases. */
const LEAST_SHARE = 0.8;
/** A law is trivial if it compares one and the same value in more than this share of its cases. */
const MOST_ALIKE = 0.85;

function record(trial: Trial, { sequence, judge }: Derived, trace: Trace): void {
  const judged = judge?.(trace);
  const { held, broken } = checkVerdicts(sequence, trace);
  const compared = held.flatMap(({ holds }) => refsIn(holds)).map((ref) => trace.values.get(keyOf(ref)));
  if (broken.length > 0 || judged?.broken) trial.broken++;
  else if (judged) trial.held.push(judged.seen);
  else if (held.length > 0) trial.held.push(compared.map(describeObserved).join());
}

const shareOf = ({ held, broken }: Trial): number => held.length / (held.length + broken);

function isLaw(trial: Trial): boolean {
  const alike = Math.max(...[...groupBy(trial.held, (seen) => seen).values()].map(({ length }) => length));
  return trial.held.length >= LEAST_HELD && shareOf(trial) >= LEAST_SHARE && alike <= MOST_ALIKE * trial.held.length;
}

async function tryEach(learning: Learning, fuzzer: RelationFuzzer, rules: readonly Rule[]): Promise<Trial[]> {
  const { strict, traits } = learning.oracles;
  let trials = rules.map((rule): Trial => ({ rule, held: [], broken: 0 }));
  for (const [round, count] of ROUNDS.entries()) {
    const cases = trials.flatMap((trial) =>
      Array.from({ length: count }, () => fuzzer.caseFor(trial.rule) ?? [])
        .flat()
        .filter(({ sequence }) => !irregularity(strict, sequence.steps))
        .map((derived) => ({ trial, derived })),
    );
    const traces = await learning.trace(cases.map(({ derived }) => derived.sequence));
    for (const [index, { trial, derived }] of cases.entries()) {
      const trace = traces[index];
      if (trace && isComplete(trace) && !traits.threwUnsafely(derived.sequence, trace)) record(trial, derived, trace);
    }
    trials = trials.filter(({ held, broken }) => held.length >= broken && (round === 0 || held.length > 0));
  }
  return trials.filter(isLaw);
}

export async function tryCandidates(learning: Learning): Promise<FoundLaw[]> {
  const { oracles, generator, settled, favourites } = learning;
  const fuzzer = new RelationFuzzer(oracles, generator, new Map());
  const known = new Set(oracles.rules.map(({ key }) => key));
  const nameOf = ({ key, variant }: Rule): string => `${key} ${variant}`;
  const rank = ({ members, support }: Rule): number =>
    2 * Number(members.some((name) => favourites.includes(name))) + Number(support.hint !== undefined);
  const open = generator.random
    .shuffled(candidatesOf(oracles.traits))
    .filter((rule) => !known.has(rule.key) && !settled.has(nameOf(rule)))
    .sort((a, b) => rank(b) - rank(a));
  const laws: Trial[] = [];
  for (let start = 0; start < open.length && !learning.isOver(); start += CANDIDATES_AT_ONCE) {
    const some = open.slice(start, start + CANDIDATES_AT_ONCE);
    laws.push(...(await tryEach(learning, fuzzer, some)));
    for (const rule of some) settled.add(nameOf(rule));
  }
  const best = firstOfEach(
    laws.toSorted((a, b) => shareOf(b) - shareOf(a)),
    ({ rule }) => rule.key,
  );
  return best.map(({ rule: { relation, members, variant } }) => ({ relation, functions: members, variant }));
}
