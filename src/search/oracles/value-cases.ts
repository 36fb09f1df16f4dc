// Chooses how each case for a law on values is made, and learns from those to which the law applied.
import type { Callable } from '../../program/api-spec.js';
import type { Sequence, Step } from '../../program/sequence.js';
import type { ValueSlot } from '../../relations/dataflow.js';
import type { Rule } from '../../relations/relation.js';
import type { BaseSequence } from '../../relations/relation-test.js';
import { valueFunction } from '../../relations/terms/functions.js';
import type { Generator } from '../generator.js';
import { BASES } from './bases.js';
import type { OracleSet } from './oracle-set.js';
import { AcceptedCalls } from './values/accepted-calls.js';
import { ValueCase } from './values/value-case.js';

const MOST_REMEMBERED = 48;
/** How many of the cases it makes: for a law on values, for a rule with a maker of its own, and for any other. */
const SHARE = { laws: 0.92, catered: 0.15, others: 0.5 };

export class ValueCases {
  readonly accepted: AcceptedCalls;
  /** By rule: bases to which it applied. Some laws need values that seldom meet by chance. */
  private readonly applied = new Map<string, (readonly Step[])[]>();
  private readonly tries = new Map<string, number>();

  constructor(
    private readonly oracles: OracleSet,
    private readonly generator: Generator,
  ) {
    this.accepted = new AcceptedCalls(oracles.strict, generator.random);
  }

  /** Whether it is a function on values that nothing changes once they are made, so that histories would add nothing. */
  private isOnFixedValues(callable: Callable): boolean {
    const { traits } = this.oracles;
    const isFixed = ({ object }: ValueSlot): boolean =>
      traits.on(object).every((each) => valueFunction(traits, each) !== undefined || traits.isQuery(each));
    return traits.memoized(
      `fixed ${callable.name}`,
      () => valueFunction(traits, callable)?.ins.every(isFixed) === true,
    );
  }

  /**
   * Steps that end with the calls from which a rule draws its values, or undefined to have an ordinary history made. They
   * vary `parent`, if there is one.
   */
  baseFor(
    { key, relation, draws, members: [first = ''] }: Rule,
    parent?: readonly Step[],
  ): readonly Step[] | undefined {
    const [{ random }, anchor] = [this.generator, this.oracles.strict.get(first)];
    if (!draws && (parent || !this.isOnFixedValues(anchor))) return undefined;
    if (!random.chance(draws ? SHARE.laws : relation in BASES ? SHARE.catered : SHARE.others)) return undefined;
    const [known, tries] = [this.applied.get(key) ?? [], (this.tries.get(key) ?? 0) + 1];
    this.tries.set(key, tries);
    // Varying earlier cases narrows the values, so it is for laws that seldom apply.
    const isRare = known.length < MOST_REMEMBERED && known.length < tries / 3;
    const varied = parent ?? (random.chance(isRare ? 0.6 : 0.1) ? random.pick(known) : undefined);
    const made = new ValueCase(this.oracles, this.generator, this.accepted);
    return varied ? made.near(varied) : made.endingIn(draws?.calls ?? [anchor]);
  }

  /** Takes note of a case to which its rule applied, and so of calls that succeeded. */
  remember({ rule: { key, draws }, base, sequence }: { rule: Rule; base: BaseSequence; sequence: Sequence }): void {
    if (!draws) return;
    const known = this.applied.get(key) ?? [];
    known[known.length < MOST_REMEMBERED ? known.length : this.generator.random.below(MOST_REMEMBERED)] = base.steps;
    this.applied.set(key, known);
    for (const step of base.steps)
      if (step.id === base.anchor ? !draws.takesAny : sequence.steps.includes(step)) this.accepted.add(step);
  }
}
