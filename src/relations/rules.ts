// Finds the rules of an API, and derives the sequences that test them.
import { isRigged } from '../program/helpers.js';
import { Lifetimes } from '../program/lifetimes.js';
import { groupBy } from '../program/lists.js';
import { MAX_CLAIMS, MAX_STEPS, nextId, type Sequence } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import * as kinds from './kinds.js';
import { type Relation, type Rule, ruleKey, tried, UNMENTIONED } from './relation.js';
import { type BaseSequence, type Judge, NOT_APPLICABLE, RelationTest } from './relation-test.js';
import type { ApiTraits } from './traits.js';

const sortKey = ({ name }: Relation): string => name.replaceAll('-', '');

/** Sorted, because the search draws rules by their place, and bundlers differ in how they order a module's exports. */
export const RELATIONS: readonly Relation[] = Object.values(kinds).sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));

/** Names one relation between particular functions. */
export interface RuleName {
  readonly relation: string;
  readonly functions: readonly string[];
  readonly variant?: string;
}

/** What the user has said of relations. */
export interface RuleChoices {
  readonly declared: readonly RuleName[];
  /** The keys of the rules not to test. */
  readonly dropped: readonly string[];
}

export interface Derived {
  readonly sequence: Sequence;
  readonly observerCalls: ReadonlySet<number>;
  readonly judge?: Judge;
}

export function instantiate(traits: ApiTraits, { relation, functions, variant }: RuleName): Rule | undefined {
  const members = functions.flatMap(
    (name) =>
      traits.calls.find((each) => each.name === name) ??
      (name.includes('.') ? traits.spec.find(name) : undefined) ??
      [],
  );
  const kind = RELATIONS.find(({ name }) => name === relation);
  if (!kind || members.length < functions.length) return undefined;
  const instance =
    variant !== undefined
      ? kind.instantiateVariant?.(traits, variant, ...members)
      : members.length >= (kind.instantiate?.length ?? 0) - 1
        ? kind.instantiate?.(traits, ...members)
        : undefined;
  const key = ruleKey(relation, functions);
  const { except } = members[0]?.contract.laws?.find((law) => ruleKey(law.relation, law.functions) === key) ?? {};
  return instance && { ...instance, kind, relation, members: functions, variant, key, except };
}

/** What the docs imply does not count where no name led to the rule, but a sentence that states it does. */
export function asTried(traits: ApiTraits, name: RuleName): Rule[] {
  const rule = instantiate(traits, name);
  const hint = rule?.kind.paired?.hint;
  if (rule && hint) {
    const { doubt } = rule.support;
    const support = tried(hint(traits, ...rule.members.map((name) => traits.spec.get(name))));
    return [{ ...rule, support: { ...support, doubt: doubt === UNMENTIONED.doubt ? undefined : doubt } }];
  }
  // A law on values weighs its names itself.
  if (!rule || rule.draws || rule.support.basis === 'tried' || rule.support.basis === 'stated')
    return rule ? [rule] : [];
  const { doubt } = rule.support;
  return [{ ...rule, support: { ...tried(), doubt: doubt === UNMENTIONED.doubt ? undefined : doubt } }];
}

/** Every rule whose types fit, to be tried. */
export const candidatesOf = (traits: ApiTraits): Rule[] =>
  RELATIONS.flatMap((kind) =>
    (kind.candidates?.(traits) ?? []).flatMap(({ members, variant }) =>
      asTried(traits, { relation: kind.name, functions: members.map(({ name }) => name), variant }),
    ),
  );

/**
 * The rules that a model proposed. Its quotation removes any doubt but an exception in the docs. It never weakens a
 * rule that was found anyway.
 */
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

/** Every rule that might hold. The same spec always gives the same list. */
export function rulesOf(traits: ApiTraits, { declared, dropped }: RuleChoices): Rule[] {
  const suggested = RELATIONS.flatMap((kind) =>
    (kind.suggest?.(traits) ?? []).map((members) => ({
      relation: kind.name,
      functions: [members].flat().map((each) => each.name),
    })),
  );
  const found = suggested.flatMap((each) => instantiate(traits, each) ?? []);
  const laws = traits.spec.callables
    .flatMap(({ contract }) => contract.laws ?? [])
    .flatMap((law) => asTried(traits, law));
  const lawNamed = ({ relation, functions }: RuleName): Rule | undefined =>
    laws.find(({ key }) => key === ruleKey(relation, functions));
  const rules = [
    ...[...laws, ...found, ...proposedRules(traits, found)].filter(({ key }) => !dropped.includes(key)),
    ...declared
      .flatMap((each) => instantiate(traits, each) ?? lawNamed(each) ?? [])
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
    test.except = rule.except;
    rule.derive(test);
    const { steps, checks, observerCalls, judge, replays } = test;
    const isCrowded =
      checks.length > MAX_CLAIMS &&
      [...groupBy(checks, ({ step }) => step).values()].some(({ length }) => length > MAX_CLAIMS);
    if ((checks.length === 0 && !judge) || steps.length > MAX_STEPS || isCrowded) return undefined;
    const lifetimes = new Lifetimes(traits.spec);
    if (firstMisuse(traits.spec, steps, lifetimes)) return undefined;
    const cleanup = lifetimes.cleanup(nextId(steps));
    const sequence = replays.size > 0 ? { steps, cleanup, checks, replays } : { steps, cleanup, checks };
    return steps.length + cleanup.length <= MAX_STEPS ? { sequence, observerCalls, judge } : undefined;
  } catch (error) {
    if (error === NOT_APPLICABLE) return undefined;
    throw error;
  }
}
