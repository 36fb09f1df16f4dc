// Builds the steps that give numbers to a call.
import type { ApiSpec, Callable } from '../../../program/api-spec.js';
import { MEMORY } from '../../../program/contract.js';
import { constructorName } from '../../../program/operation.js';
import { type Arg, number, type Ref, refIn, refTo, type Step } from '../../../program/sequence.js';
import { addCall, partTypes, placeAt, type StepSink, typeAt } from '../../../relations/numbers/calls.js';
import { type Exact, stored } from '../../../relations/numbers/exact.js';
import { formulasIn, type NumberSlot, type ValueMaking } from '../../../relations/numbers/formula.js';
import { VALIDITY } from '../../../relations/numbers/date-meanings.js';
import { IMPROPER } from '../../../relations/numbers/numerals.js';
import type { CallLayout } from '../../../relations/numbers/observe.js';
import { Arithmetic } from '../../../relations/numbers/verdict.js';
import type { Rule } from '../../../relations/relation.js';
import { NOT_APPLICABLE, need } from '../../../relations/relation-test.js';
import type { ApiTraits } from '../../../relations/traits.js';
import type { Generator } from '../../generator.js';
import type { OracleSet } from '../../oracles/oracle-set.js';
import { Draws } from './draws.js';
import { type Port, spell } from './spell.js';

/** Gives the operands that are to go through these ports. A list stands for all of its items. */
export type OperandSource = (ports: readonly Port[]) => readonly Exact[];

/** Undefined where the work gives up. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error === NOT_APPLICABLE) return undefined;
    throw error;
  }
}

/** The simplest call that makes an object of this type from nothing. */
function creatorOf(traits: ApiTraits, type: string): Callable | undefined {
  const isSimple = ({ contract, operation }: Callable): boolean =>
    operation.kind !== 'construct' &&
    !contract.unusable &&
    contract.yields.some((made) => made.type === type) &&
    contract.roles.every((role, index) =>
      role.kind === 'object'
        ? role.effect === 'initialises'
        : ['number', 'cell', 'context'].includes(role.kind) || contract.nullable.includes(index),
    );
  return traits.memoized(
    `creator ${type}`,
    () => traits.spec.callables.filter(isSimple).sort((a, b) => a.params.length - b.params.length)[0],
  );
}

/** The position at which a call gives or takes its first object. */
export const objectPosition = ({ contract }: Callable): number =>
  contract.yields.find(({ type }) => type !== MEMORY)?.position ??
  contract.roles.findIndex(({ kind }) => kind === 'object');

export class NumberCaseBuilder implements StepSink {
  readonly steps: Step[] = [];
  readonly spec: ApiSpec;

  constructor(
    private readonly traits: ApiTraits,
    private readonly draws: Draws,
    private readonly firstId = 0,
  ) {
    this.spec = traits.spec;
  }

  add(step: Omit<Step, 'id'>): Step {
    const added = { ...step, id: this.firstId + this.steps.length };
    this.steps.push(added);
    return added;
  }

  /** A new object, with nothing in it. */
  private blank(type: string, isToBeInitialised: boolean): Ref {
    const [zeroed, creator] = [this.spec.find(constructorName(type)), creatorOf(this.traits, type)];
    const maker = need(zeroed && (isToBeInitialised || !creator) ? zeroed : creator);
    return placeAt(this.call(maker, []), objectPosition(maker));
  }

  private withObjects(callable: Callable, given: readonly (Arg | undefined)[]): (Arg | undefined)[] {
    return callable.contract.roles.map(
      (role, index) =>
        given[index] ??
        (role.kind === 'object' ? refTo(this.blank(role.type, role.effect === 'initialises')) : undefined),
    );
  }

  private call(callable: Callable, given: readonly (Arg | undefined)[]): Step {
    return addCall(this, callable, this.withObjects(callable, given));
  }

  private byHand(zeroed: Callable, { readers = [] }: NumberSlot, parts: readonly Arg[]): Ref {
    const object = { step: this.call(zeroed, []).id };
    const type = zeroed.contract.yields[0]?.type;
    const writers = this.traits.memoized(`writers ${type}`, () =>
      this.spec.callables.filter(({ operation }) => operation.kind === 'write' && operation.record.name === type),
    );
    for (const { name: op, params } of writers) {
      const args = params.slice(1).map(({ name }) => parts[readers.findIndex((each) => each.op === `${type}.${name}`)]);
      if (args.some(Boolean)) this.add({ op, args: [refTo(object), ...args.map((arg) => arg ?? number(0))] });
    }
    return object;
  }

  private made(quantity: NumberSlot, { op, at }: ValueMaking, parts: readonly Arg[]): Ref {
    const maker = this.spec.get(op);
    if (maker.operation.kind === 'construct') return this.byHand(maker, quantity, parts);
    if (parts[0]?.kind === 'array') {
      const [container] = this.withObjects(maker, []);
      for (const item of parts[0].items) this.call(maker, [container, item]);
      return need(refIn(container));
    }
    const step = this.call(
      maker,
      maker.params.map((_, position) => parts[at.indexOf(position)]),
    );
    return placeAt(step, objectPosition(maker));
  }

  private portOf(taker: Callable, quantity: NumberSlot, maker: ValueMaking | undefined, allows: Port['allows']): Port {
    if (!maker) return { notation: quantity.notation, types: partTypes(this.spec, taker, quantity), allows };
    const types = maker.at.map((position) => typeAt(this.spec.get(maker.op), position));
    return types.length > 0
      ? { notation: maker.notation, types }
      : { notation: maker.notation, types: partTypes(this.spec, taker, quantity), allows };
  }

  /** Adds the steps that make the operands, and gives the call that is to follow them. */
  prepare(
    callable: Callable,
    { inputs, source, mode }: CallLayout,
    operandsFor: OperandSource,
    allows?: Port['allows'],
  ): Step {
    const { random } = this.draws;
    const taker = source === undefined ? callable : this.spec.get(source);
    const makers = inputs.map(({ makers: all = [] }) => (random.chance(0.6) ? all[0] : random.pick(all)));
    const ports = inputs.map((quantity, index) => this.portOf(taker, quantity, makers[index], allows));
    const values = operandsFor(ports);
    const given: (Arg | undefined)[] = [];
    const isList = inputs[0]?.notation.kind === 'list';
    const items = isList ? values.flatMap((value) => need(spell(random, value, need(ports[0])))) : [];
    for (const [index, quantity] of inputs.entries()) {
      const [maker, value] = [makers[index], need(values[index])];
      const parts = isList
        ? [{ kind: 'array', items } as const]
        : need(spell(random, value.div(stored(maker?.factor ?? '1')), need(ports[index])));
      const args = maker ? [refTo(this.made(quantity, maker, parts))] : parts;
      for (const [part, position] of quantity.at.entries()) given[position] = args[part];
    }
    const role = callable.contract.roles[mode ?? -1];
    if (mode !== undefined && role?.kind === 'number') {
      const constant = random.pick(role.constants);
      given[mode] = constant ? { kind: 'constant', names: [constant.name] } : number(random.below(2));
    }
    const args = source === undefined ? given : this.keptBy(taker, callable, given, items);
    const filled = this.withObjects(callable, args);
    return addCall({ spec: this.spec, add: (step) => ({ ...step, id: -1 }) }, callable, filled);
  }

  /** Has `source` keep the operands in an object, and gives the arguments with which `getter` takes that. */
  private keptBy(
    source: Callable,
    getter: Callable,
    given: readonly (Arg | undefined)[],
    items: readonly Arg[],
  ): (Arg | undefined)[] {
    const args = this.withObjects(source, given);
    const calls =
      items.length > 0 ? items.map((item) => args.map((arg) => (arg?.kind === 'array' ? item : arg))) : [args];
    const [first] = calls.map((each) => addCall(this, source, each));
    const [holder, at] = [
      placeAt(need(first), objectPosition(source)),
      getter.contract.roles.findIndex(({ kind }) => kind === 'object'),
    ];
    return getter.params.map((_, position) => (position === at ? refTo(holder) : undefined));
  }
}

/** Draws operands for a formula. */
export const operandsOf =
  (draws: Draws, arithmetic: Arithmetic, isMild: boolean): OperandSource =>
  (ports) =>
    arithmetic.meaning.operands[0] === 'list'
      ? draws.list(ports[0]?.types[0], isMild)
      : draws.operands(arithmetic, ports, isMild);

const MILD_SHARE = 0.25;
/** Low enough that a law with one bug still holds in most of its cases. */
const SUSPECT_SHARE = 0.08;
const OUTSIDE_CHANCE = 0.2;
const TRIES = 4;

/** Seldom draws outside the regions in which a formula held, where it is either not judged or always wrong. */
const mostlyWithin =
  (draws: Draws, arithmetic: Arithmetic, regions: readonly string[]): OperandSource =>
  (ports) => {
    for (;;) {
      const values = operandsOf(draws, arithmetic, draws.random.chance(MILD_SHARE))(ports);
      const expectation = arithmetic.expect(values.map((value) => ({ value })));
      const [, ...own] = expectation && !arithmetic.overflow(expectation) ? arithmetic.regionsOf(expectation) : [];
      if (own.every((region) => regions.includes(region)) || draws.random.chance(OUTSIDE_CHANCE)) return values;
    }
  };

export function numberCase(rule: Rule, { traits }: OracleSet, { random, hints }: Generator): readonly Step[] {
  const callable = traits.spec.get(rule.members[0] ?? '');
  const fitted = traits.memoized(`formulas ${rule.key}`, () =>
    formulasIn(rule.variant).map((formula) => ({ formula, arithmetic: Arithmetic.of(traits.spec, callable, formula) })),
  );
  const [{ formula, arithmetic } = {}, draws] = [random.pick(fitted), new Draws(random, hints.numbers)];
  for (let turn = 0; formula && arithmetic && turn < TRIES; turn++) {
    const builder = new NumberCaseBuilder(traits, draws);
    const allows = (spelling: string): boolean =>
      spelling === IMPROPER
        ? formula.checksDates || arithmetic.meaning === VALIDITY
        : formula.regions.includes(`form ${spelling}`);
    const suspect = random.chance(SUSPECT_SHARE) ? random.pick(formula.suspects) : undefined;
    const source = suspect ? () => suspect.map(stored) : mostlyWithin(draws, arithmetic, formula.regions);
    if (attempt(() => builder.add(builder.prepare(callable, formula, source, allows)))) return builder.steps;
  }
  return [];
}
