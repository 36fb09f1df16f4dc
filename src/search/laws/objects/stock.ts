// Histories whose last call was seen to change its object. Most others leave the object empty, or end in a call that
// is refused, and of those every law holds.
import type { Callable } from '../../../program/api-spec.js';
import { addTo } from '../../../program/lists.js';
import type { Step } from '../../../program/sequence.js';
import type { Rule } from '../../../relations/relation.js';
import { derive } from '../../../relations/rules.js';
import { Sequel, withFuture } from '../../oracles/future.js';
import { irregularity } from '../../oracles/irregular.js';
import type { RelationCase, RelationFuzzer } from '../../oracles/relation-fuzzer.js';
import type { Learning } from '../learning.js';

const LONGEST = 24;
const SALTS = 2 ** 16;
/** The shares of cases that end in a call which is known to work, and that add a call to such a history. */
const SHARES = { known: 0.5, extended: 0.35 };
/** So many tries go into each case that is wanted. */
const TRIES = 4;

export class Stock {
  /** By the last call's function, and by the type of its object. */
  private readonly byFunction = new Map<string, (readonly Step[])[]>();
  private readonly byType = new Map<string | undefined, (readonly Step[])[]>();

  add({ oracles: { traits } }: Learning, { base: { steps, anchor }, rule }: RelationCase): void {
    const history = steps.slice(0, steps.findIndex(({ id }) => id === anchor) + 1);
    const callable = traits.spec.get(rule.members[0] ?? '');
    addTo(this.byFunction, callable.name, history);
    if (history.length < LONGEST) addTo(this.byType, traits.typeOf(callable), history);
  }

  private history(
    { oracles: { traits }, generator }: Learning,
    callable: Callable,
    isNew: boolean,
  ): readonly Step[] | undefined {
    const { random } = generator;
    const roll = random.fraction();
    const known = roll < SHARES.known && !isNew ? random.pick(this.byFunction.get(callable.name) ?? []) : undefined;
    if (known || roll > SHARES.known + SHARES.extended) return known;
    // Drawing the function first gives a state that is seldom reached, such as one after an undo, its turn.
    const other = random.pick(traits.on(traits.typeOf(callable)));
    const past = random.pick(this.byFunction.get(other?.name ?? '') ?? this.byType.get(traits.typeOf(callable)) ?? []);
    const sequel = past && past.length < LONGEST ? new Sequel(traits, generator, past) : undefined;
    return sequel?.add(callable, 0.5) && sequel.steps;
  }

  /** Up to `count` regular cases of a rule. With `isNew`, none has a history that is in stock. */
  cases(learning: Learning, fuzzer: RelationFuzzer, rule: Rule, count: number, isNew = false): RelationCase[] {
    const { oracles, generator } = learning;
    const { traits, strict } = oracles;
    const make = (): RelationCase | undefined => {
      const history = this.history(learning, strict.get(rule.members[0] ?? ''), isNew);
      const anchor = history?.at(-1);
      if (!history || !anchor) return fuzzer.caseFor(rule);
      const steps = withFuture(traits, generator, rule, history, anchor);
      const base = { steps, anchor: anchor.id, salt: generator.random.below(SALTS) };
      const derived = derive(traits, rule, base);
      return derived && { ...derived, rule, base };
    };
    const cases: RelationCase[] = [];
    for (let tries = TRIES * count; tries > 0 && cases.length < count; tries--) {
      const made = make();
      if (made && !irregularity(strict, made.base.steps)) cases.push(made);
    }
    return cases;
  }
}
