// Runs each learner of laws on its share of an allowance, and writes what they find into the contracts.
import type { Runner } from '../../exec/harness/runner.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { FoundLaw } from '../../program/contract.js';
import { firstOfEach, groupBy } from '../../program/lists.js';
import { ruleKey } from '../../relations/relation.js';
import type { RuleChoices } from '../../relations/rules.js';
import { type Catalogue, catalogueOf } from '../catalogue.js';
import type { Generator } from '../generator.js';
import { OracleSet } from '../oracles/oracle-set.js';
import type { Learner, Learning } from './learning.js';
import { learnMessages } from './messages/learn-messages.js';
import { learnModels } from './models/learn-models.js';
import { learnNumbers } from './numbers/learn-numbers.js';
import { findObjectLaws, findQueries } from './objects/learners.js';
import { learnStreams } from './streams/learn-streams.js';
import { tryCandidates } from './trying.js';

/** What one leaves of its share goes to those after it, so the one with no end of work is last. */
const LEARNERS: readonly Learner[] = [
  findQueries,
  learnNumbers,
  learnStreams,
  learnMessages,
  findObjectLaws,
  learnModels,
  tryCandidates,
];

export interface LearningRound extends Pick<Learning, 'favourites' | 'settled'> {
  readonly choices: RuleChoices;
  readonly runner: Runner;
  readonly generatorFor: (catalogue: Catalogue) => Generator;
  /** The allowance, in sequences and in milliseconds. Either may be infinite. */
  readonly runs: number;
  readonly ms: number;
  readonly isAborted: () => boolean;
  /** Gets the spec whenever a learner has added to it, so that its laws are tested while the others learn. */
  readonly adopt?: (spec: ApiSpec) => void;
}

/** Each law stands in the contract of its first function. */
export function withLaws(spec: ApiSpec, laws: readonly FoundLaw[]): ApiSpec {
  const changes = [...groupBy(laws, ({ functions: [first = ''] }) => first)].map(([name, own]) => {
    const { contract } = spec.get(name);
    const all = [...own, ...(contract.laws ?? [])];
    return [name, { ...contract, laws: firstOfEach(all, (law) => ruleKey(law.relation, law.functions)) }] as const;
  });
  return changes.length > 0 ? spec.with(Object.fromEntries(changes)) : spec;
}

export async function learnLaws(initial: ApiSpec, round: LearningRound): Promise<ApiSpec> {
  const end = Date.now() + round.ms;
  let [spec, runsLeft] = [initial, round.runs];
  let oracles = new OracleSet(spec, round.choices);
  const turns = [...LEARNERS];
  for (const [index, learner] of turns.entries()) {
    if (oracles.spec !== spec) oracles = new OracleSet(spec, round.choices);
    // Few of them find work in any one library, so each may take about twice an even share.
    const waiting = (index < LEARNERS.length ? LEARNERS : turns).length - index;
    const [{ strict }, share] = [oracles, 2 / (1 + waiting)];
    const [floor, ownEnd] = [runsLeft * (1 - share), Date.now() + (end - Date.now()) * share];
    const laws = await learner({
      ...round,
      oracles,
      generator: round.generatorFor(catalogueOf(strict)),
      trace(sequences) {
        runsLeft -= sequences.length;
        return sequences.length > 0 ? round.runner.trace(strict, sequences) : Promise.resolve([]);
      },
      isOver: () => round.isAborted() || (Number.isFinite(runsLeft) && runsLeft <= floor) || Date.now() > ownEnd,
    });
    spec = withLaws(spec, laws);
    if (laws.length > 0) round.adopt?.(spec);
    // One that ran out of time goes on with what the others leave, since no later round may come.
    if (index < LEARNERS.length && Date.now() > ownEnd && Date.now() < end && !round.isAborted()) turns.push(learner);
  }
  return spec;
}
