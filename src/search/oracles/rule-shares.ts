// Divides the time for relations among the rules. A rule whose cases are short gets more of them, since each doubling of
// a rule's cases is worth about the same.
import { isCovered, MODEL } from '../../relations/models/model.js';
import type { Rule } from '../../relations/relation.js';
import { isInGroup, type PoolGroup } from './base-pools.js';
import type { OracleSet } from './oracle-set.js';
import type { OracleTally } from './violation-log.js';

/** How often a rule is to hold for each failure, so that triage can count its failures as a sliver. */
const SLIVER = 50;
/** The weight of a law that only behaviour speaks for. There are many, and few can end in a finding. */
const UNHINTED = 0.15;
/** The weight of a rule that a reference model covers. It is still tested a little, so that the suite can assert it. */
const COVERED = 0.1;
/** The weight of a function's rule in a reference model. Each of its cases tests the model's other functions too. */
const MODELLED = 3;
/** How much more a rule is tested if an aimed search favours one of its functions. */
const FAVOUR = 12;

/**
 * The weight of a rule by its tally. It is low if the rule cannot end in a finding, already has enough violations for
 * one, or is mostly excused. It is high if the rule seldom applies, or is documented and has yet to apply. It is highest
 * if a few irregular sequences broke it and a regular one is still to be found, or if more tests may show its few
 * failures to be a sliver.
 */
export function urgency({ support }: Pick<Rule, 'support'>, tally: OracleTally | undefined): number {
  const { held = 0, broken = 0, excused = 0 } = tally ?? {};
  if (broken > 60 || excused > 60 + held) return held > 60 ? 0.2 : 0.05;
  if (support.doubt) return broken === 0 ? 0.5 : 0.15;
  if (broken > 0 && broken < 10 && held >= 4 * broken && held < SLIVER * (broken + 1)) return 8;
  if (broken === 0 && excused > 0 && excused < 20 && held < 1000) return 8;
  const isWrittenDown = support.basis === 'stated' || support.basis === 'declared';
  return held < 200 && (held > 0 || isWrittenDown) ? 2 : 1;
}

/** Lowers the weight of an unbroken rule that has hardly applied in several turns of its group, and may never do more. */
function patience(tally: OracleTally | undefined, { turn = 0, groups = 1 }: Partial<PoolGroup> = {}): number {
  const { held = 0, broken = 0, excused = 0 } = tally ?? {};
  return broken + excused > 0 ? 1 : Math.min(1, (3 + held / 6) / (1 + Math.min(24, turn / groups)));
}

/** A rule's share of one slice's time, in proportion to the others'. */
export function shareOf(
  oracles: OracleSet,
  rule: Rule,
  tally: OracleTally | undefined,
  favourites: readonly string[],
  group: PoolGroup | undefined,
): number {
  const { kind, support, members, key } = rule;
  return (
    ((kind.name === MODEL ? MODELLED : (kind.weight ?? 1)) *
      ((kind.paired ?? rule.draws) && support.basis === 'tried' && !support.hint ? UNHINTED : 1) *
      (members.some((name) => favourites.includes(name)) ? FAVOUR : 1) *
      (group && isInGroup(group, key) ? 2 * group.groups : 1) *
      (group?.richness.get(key) ?? 1) *
      patience(tally, group) *
      (isCovered(oracles.traits, rule) ? COVERED : 1) *
      urgency(rule, tally)) /
    // The square root keeps a function with many rules from taking most of the time.
    Math.sqrt(oracles.rulesAt(members[0] ?? '').length)
  );
}
