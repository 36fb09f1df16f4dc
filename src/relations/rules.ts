import { isRigged } from '../program/helpers.js';
import { withCleanup } from '../program/lifetimes.js';
import { allSteps, MAX_CLAIMS, MAX_STEPS, type Sequence } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import { addFind } from './kinds/add-find.js';
import { anyRoom } from './kinds/any-room.js';
import { assignEqual } from './kinds/assign-equal.js';
import { batchItems } from './kinds/batch-items.js';
import { boundCovers } from './kinds/bound-covers.js';
import { combine } from './kinds/combine.js';
import { copyEqual } from './kinds/copy-equal.js';
import { copyIndependent } from './kinds/copy-independent.js';
import { equalityAgrees } from './kinds/equality-agrees.js';
import { equalityDiscerns } from './kinds/equality-discerns.js';
import { equalitySymmetric } from './kinds/equality-symmetric.js';
import { failureChangesNothing } from './kinds/failure-changes-nothing.js';
import { hashAgrees } from './kinds/hash-agrees.js';
import { idempotent } from './kinds/idempotent.js';
import { inversePair } from './kinds/inverse-pair.js';
import { locateFetch } from './kinds/locate-fetch.js';
import { madeWith } from './kinds/made-with.js';
import { merge } from './kinds/merge.js';
import { moveKeeps } from './kinds/move-keeps.js';
import { oneShot } from './kinds/one-shot.js';
import { operatorsAgree } from './kinds/operators-agree.js';
import { order } from './kinds/order.js';
import { othersUndisturbed } from './kinds/others-undisturbed.js';
import { ownOutput } from './kinds/own-output.js';
import { peekTake } from './kinds/peek-take.js';
import { positions } from './kinds/positions.js';
import { readOnly } from './kinds/read-only.js';
import { removeAbsent } from './kinds/remove-absent.js';
import { replaceKeeps } from './kinds/replace-keeps.js';
import { resetNew } from './kinds/reset-new.js';
import { roundTrip } from './kinds/round-trip.js';
import { setGet } from './kinds/set-get.js';
import { streamBound } from './kinds/stream-bound.js';
import { streamRoundTrip } from './kinds/stream-round-trip.js';
import { streamed } from './kinds/streamed.js';
import { strictOrder } from './kinds/strict-order.js';
import { successHasEffect } from './kinds/success-has-effect.js';
import { swapExchanges } from './kinds/swap-exchanges.js';
import { twiceUndoes } from './kinds/twice-undoes.js';
import { twoRoutes } from './kinds/two-routes.js';
import { writeRead } from './kinds/write-read.js';
import { type BaseSequence, RelationTest, NOT_APPLICABLE } from './relation-test.js';
import { type Relation, type Rule, ruleKey } from './relation.js';
import type { ApiTraits } from './traits.js';

export const RELATIONS: readonly Relation[] = [
  addFind,
  anyRoom,
  assignEqual,
  batchItems,
  boundCovers,
  combine,
  copyEqual,
  copyIndependent,
  equalityAgrees,
  equalityDiscerns,
  equalitySymmetric,
  failureChangesNothing,
  hashAgrees,
  idempotent,
  inversePair,
  locateFetch,
  madeWith,
  merge,
  moveKeeps,
  oneShot,
  operatorsAgree,
  order,
  othersUndisturbed,
  ownOutput,
  peekTake,
  positions,
  readOnly,
  removeAbsent,
  replaceKeeps,
  resetNew,
  roundTrip,
  setGet,
  streamBound,
  streamed,
  streamRoundTrip,
  strictOrder,
  successHasEffect,
  swapExchanges,
  twiceUndoes,
  twoRoutes,
  writeRead,
];

/** Names one relation between particular functions. */
export interface RuleName {
  readonly relation: string;
  readonly functions: readonly string[];
}

/** What the user has said of relations. */
export interface RuleChoices {
  readonly declared: readonly RuleName[];
  /** Rules' keys. */
  readonly dropped: readonly string[];
}

export interface Derived {
  readonly sequence: Sequence;
  readonly observerCalls: ReadonlySet<number>;
}

export function instantiate(traits: ApiTraits, { relation, functions }: RuleName): Rule | undefined {
  const members = functions.flatMap(
    (name) =>
      traits.calls.find((each) => each.name === name) ??
      (name.includes('.') ? traits.spec.find(name) : undefined) ??
      [],
  );
  const kind = RELATIONS.find(({ name }) => name === relation);
  const instance = members.length === functions.length ? kind?.instantiate(traits, members) : undefined;
  return kind && instance && { ...instance, kind, relation, members: functions, key: ruleKey(relation, functions) };
}

/** A quotation settles any doubt but an exception that the docs themselves make. A proposal never weakens a rule. */
function proposedRules(traits: ApiTraits, found: readonly Rule[]): Rule[] {
  return traits.calls
    .flatMap(({ contract }) => contract.relations ?? [])
    .flatMap(({ quote, doubt, ...name }): Rule[] => {
      const rule = instantiate(traits, name);
      const isKnown = found.some(({ key }) => key === rule?.key);
      if (!rule || (isKnown && (doubt || !rule.support.doubt))) return [];
      const exception = rule.support.doubt?.quote ? rule.support.doubt : undefined;
      const support = { quotes: quote ? [quote] : [], doubt: doubt === undefined ? exception : { reason: doubt } };
      return [{ ...rule, support: { basis: 'implied', ...support } }];
    });
}

/** Every relation that might hold. The same model always gives the same list. */
export function rulesOf(traits: ApiTraits, { declared, dropped }: RuleChoices): Rule[] {
  const suggested = RELATIONS.flatMap((kind) =>
    kind.suggest(traits).map((members) => ({ relation: kind.name, functions: members.map((each) => each.name) })),
  );
  const found = suggested.flatMap((each) => instantiate(traits, each) ?? []);
  const rules = [
    ...[...found, ...proposedRules(traits, found)].filter(({ key }) => !dropped.includes(key)),
    ...declared
      .flatMap((each) => instantiate(traits, each) ?? [])
      .map((rule): Rule => ({ ...rule, support: { basis: 'declared', quotes: [] } })),
  ];
  return [...new Map(rules.map((rule) => [rule.key, rule])).values()];
}

/** The valid sequence that tests a rule on a base, if the rule has anything to say about it. */
export function derive(traits: ApiTraits, rule: Rule, base: BaseSequence, isControl = false): Derived | undefined {
  if (isRigged(base.steps)) return undefined;
  try {
    const test = new RelationTest(traits, base, isControl);
    if (test.anchor.op !== rule.members[0]) return undefined;
    rule.derive(test);
    const { steps, checks, observerCalls } = test;
    const isCrowded = steps.some(({ id }) => checks.filter(({ step }) => step === id).length > MAX_CLAIMS);
    if (checks.length === 0 || steps.length > MAX_STEPS || isCrowded || firstMisuse(traits.spec, steps))
      return undefined;
    const sequence = { ...withCleanup(traits.spec, steps), checks };
    return allSteps(sequence).length <= MAX_STEPS ? { sequence, observerCalls } : undefined;
  } catch (error) {
    if (error === NOT_APPLICABLE) return undefined;
    throw error;
  }
}
