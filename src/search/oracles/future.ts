// Gives an object a future after the call under test, since hidden state shows only in what later calls do.
import type { Callable } from '../../program/api-spec.js';
import type { Tracked } from '../../program/lifetimes.js';
import { type Arg, isBytes, nextId, number, type Step } from '../../program/sequence.js';
import { fitsRole } from '../../program/validate.js';
import { areAlike } from '../../relations/dataflow.js';
import { invariant } from '../../relations/kinds/invariant.js';
import type { Rule } from '../../relations/relation.js';
import { onlyAsks } from '../../relations/sight.js';
import type { ApiTraits } from '../../relations/traits.js';
import { Builder } from '../builder.js';
import type { Generator } from '../generator.js';
import { objectionTo } from './irregular.js';

const FUTURES = [0, 1, 2, 3, 4, 6, 8, 12] as const;
/** The chances that an input is one that an earlier call was given, and that a number is otherwise small. */
const CHANCES = { used: 0.55, small: 0.5 };
/** The steps that one call may take, with those that make its arguments. */
const STEPS_PER_CALL = 3;

/** More calls on the object of a sequence's last step, many of them with values that were used before. */
export class Sequel {
  private readonly builder: Builder;
  readonly subject: Tracked | undefined;

  constructor(
    private readonly traits: ApiTraits,
    private readonly generator: Generator,
    private readonly past: readonly Step[],
    calls: number,
  ) {
    this.builder = new Builder(generator, nextId(past), past.length + STEPS_PER_CALL * (calls + 1));
    for (const step of past) this.builder.keep(step);
    const last = past.at(-1);
    const object = last && this.builder.lifetimes.find(last.args[traits.dataflow(traits.spec.get(last.op)).subject]);
    this.subject = object?.state === 'live' ? object : undefined;
  }

  get steps(): readonly Step[] {
    return this.builder.steps;
  }

  private input(callable: Callable, position: number): Arg | undefined {
    const { traits, generator } = this;
    const { random } = generator;
    const [slot, role] = [
      traits.dataflow(callable).inputs.find((each) => each.position === position),
      callable.contract.roles[position],
    ];
    const step = random.chance(0.3) ? this.past.at(-1) : random.pick(this.steps);
    const alike = step ? traits.dataflow(traits.spec.get(step.op)).inputs.filter((each) => areAlike(each, slot)) : [];
    const used = step?.args[(alike.find(({ name }) => name === slot?.name) ?? random.pick(alike))?.position ?? -1];
    const isCount =
      role?.kind === 'number' && role.constants.length === 0 && ['any', 'index', 'size'].includes(role.style);
    const small = isCount && random.chance(CHANCES.small) ? number(random.below(random.pick([2, 4, 8]))) : undefined;
    const arg = used && (used.kind === 'number' || isBytes(used)) && random.chance(CHANCES.used) ? used : small;
    return arg && fitsRole(callable, position, arg) ? arg : undefined;
  }

  add(callable: Callable): Step | undefined {
    const given = callable.params.map((_, position) => this.input(callable, position));
    return this.subject && this.builder.call(callable, this.subject, 0, given);
  }
}

/** Replaces what follows the anchor, if the rule is one that compares futures. */
export function withFuture(
  traits: ApiTraits,
  generator: Generator,
  rule: Rule,
  steps: readonly Step[],
  anchor: Step | undefined,
): readonly Step[] {
  if (!anchor || !rule.kind.paired || rule.kind === invariant) return steps;
  const { random, catalogue } = generator;
  const [past, count] = [steps.slice(0, steps.indexOf(anchor) + 1), random.pick(FUTURES)];
  const sequel = new Sequel(traits, generator, past, count);
  if (!sequel.subject) return steps;
  const { type, destructor } = sequel.subject;
  const [queries, changers] = traits.memoized(`future ${type} ${destructor}`, () => {
    const all = catalogue
      .consumers(type, destructor)
      .filter((each) => traits.on(type).includes(each) && !objectionTo(each));
    return [all.filter((each) => onlyAsks(traits, each)), all.filter((each) => !onlyAsks(traits, each))];
  });
  const among = (names: readonly string[]): Callable[] =>
    names.flatMap((op) => changers.find(({ name }) => name === op) ?? []);
  // The changes of the history are those that are likeliest to work.
  const [familiar, asking] = [among(past.map(({ op }) => op)), random.pick([0, 0.3, 0.6])];
  for (const member of among(rule.members.slice(2))) sequel.add(member);
  for (let left = count; left > 0; left--) {
    const next = random.pick(random.chance(asking) ? queries : random.chance(0.4) ? familiar : changers);
    if (next && !rule.except?.includes(next.name)) sequel.add(next);
  }
  return sequel.steps;
}
