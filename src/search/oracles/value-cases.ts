// Makes the values for laws of functions on values. They come from the library's own makers and from each other, and
// their literals are close to ones that it has accepted, since few random values are valid and fewer are related.
import { quotesOf } from '../../contracts/docs/phrases.js';
import { type CType, type IntType, pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import type { BytesRole, NumberRole } from '../../program/contract.js';
import { integerOf } from '../../program/integers.js';
import { constructorName, isSmallValue } from '../../program/operation.js';
import type { Random } from '../../program/random.js';
import {
  type Arg,
  isBytes,
  mapRefs,
  number,
  refIn,
  refTo,
  type Sequence,
  type Step,
  text,
  textsIn,
} from '../../program/sequence.js';
import type { ValueSlot } from '../../relations/dataflow.js';
import type { Rule } from '../../relations/relation.js';
import type { BaseSequence } from '../../relations/relation-test.js';
import {
  type Blank,
  canFail,
  fits,
  type ValueFunction,
  valueFunction,
  valueFunctions,
} from '../../relations/terms/functions.js';
import { outputArg, stepsMaking } from '../../relations/terms/terms.js';
import { drawnItems } from '../arrays.js';
import { boundaryCharacter, boundaryInteger, clamped } from '../boundaries.js';
import { Builder } from '../builder.js';
import type { Generator } from '../generator.js';
import { isOpenInteger } from '../numbers.js';
import { objectionTo } from './irregular.js';
import type { OracleSet } from './oracle-set.js';

const LONGEST = 60;
/** How many calls deep a value is made. */
const DEEPEST = 2;
/** Past this many steps, objects are made from literals alone. */
const CROWDED = 12;
/** Tells the builder to make no objects of its own, and to set no fields. */
const AS_GIVEN = Number.POSITIVE_INFINITY;
const MOST_REMEMBERED = 48;
const FEW_EXAMPLES = 6;
const CORPUS_LOOKS = 4;
/** How many of the cases it makes: for a law on values, and for another rule about such a function. */
const SHARE = { laws: 0.92, others: 0.5 };

/** By function: the arguments of calls that succeeded. */
type AcceptedCalls = Map<string, (readonly Arg[])[]>;

/** The making of one case. */
class ValueCase {
  private readonly builder: Builder;
  private readonly random: Random;
  /** The objects that it has made to be passed on. */
  private readonly objects: Arg[] = [];
  private readonly literals: Arg[] = [];
  /** Structs are filled field by field where they can be, so that the rows of an array can be like them. */
  private isByHand = false;

  constructor(
    private readonly oracles: OracleSet,
    private readonly generator: Generator,
    private readonly accepted: AcceptedCalls,
  ) {
    this.builder = new Builder(generator, 0, LONGEST);
    this.random = generator.random;
  }

  /** Ends with the calls, in the reverse order. */
  endingIn(calls: readonly Callable[]): readonly Step[] | undefined {
    // Any call's values may be made first, for the others to be made from.
    this.isByHand = calls.some(({ contract }) => contract.roles.some(({ kind }) => kind === 'array'));
    const planned = new Map(
      this.random.shuffled([...calls.entries()]).map(([at, each]) => [at, this.argsFor(each, 0)]),
    );
    const isMade = [...calls.entries()].reverse().every(([at, callable]) => {
      const args = planned.get(at);
      return args && this.complete(callable, args);
    });
    return isMade ? this.builder.steps : undefined;
  }

  /** The same steps with one literal changed. */
  near(steps: readonly Step[]): readonly Step[] | undefined {
    return this.replay(steps, true) && this.builder.steps;
  }

  private complete(callable: Callable, args: readonly (Arg | undefined)[]): Step | undefined {
    const filled = callable.contract.roles.map((role, index): Arg | undefined => {
      if (args[index]) return args[index];
      if (role.kind === 'output') return { kind: 'space', size: Math.max(role.size ?? 0, 512) };
      return role.kind === 'object'
        ? this.made(valueFunction(this.oracles.traits, callable)?.blanks.get(index))
        : undefined;
    });
    return this.builder.complete(callable, filled, AS_GIVEN);
  }

  private made({ maker, initialiser }: Partial<Blank> = {}): Arg | undefined {
    const step = maker && this.builder.complete(maker, [], AS_GIVEN);
    const object = step && refTo({ step: step.id });
    if (object && initialiser) this.builder.complete(initialiser, [object], AS_GIVEN);
    return object;
  }

  private exampleOf({ name }: Callable): readonly Arg[] | undefined {
    const known = this.accepted.get(name) ?? [];
    if (this.random.chance(Math.min(0.75, known.length / FEW_EXAMPLES))) return this.random.pick(known);
    for (let look = this.random.chance(0.4) ? CORPUS_LOOKS : 0; look > 0; look--) {
      const found = this.generator.other().find(({ op }) => op === name);
      if (found) return found.args;
    }
    return undefined;
  }

  /** The inputs of a call. Most literals of an example stay, so that the call is likely to succeed too. */
  private argsFor(callable: Callable, depth: number, subject?: Arg): (Arg | undefined)[] | undefined {
    const { random } = this;
    const f = valueFunction(this.oracles.traits, callable);
    const isChoosy = !f || canFail(f) || f.ins.some(({ kind }) => kind === 'bytes');
    const example = isChoosy || random.chance(0.2) ? this.exampleOf(callable) : undefined;
    const slots = f?.ins ?? this.oracles.traits.dataflow(callable).inputs;
    const change = random.pick([0.4, 1, 1.5]) / slots.filter(({ kind }) => kind !== 'object').length;
    const isTame = random.chance(slots.length > 1 ? 0.2 : 0.05);
    const args: (Arg | undefined)[] = [subject];
    for (const slot of slots) {
      const shown = example?.[slot.position];
      const old = shown && shown.kind !== 'null' && !refIn(shown) ? shown : undefined;
      const arg =
        slot.kind === 'object'
          ? this.object(slot, depth, args)
          : (depth < DEEPEST && this.computed(slot, depth)) ||
            (old && old.kind !== 'array' && !random.chance(change)
              ? old
              : this.literal(callable, slot.position, old, args, isTame));
      if (!arg) return undefined;
      args[slot.position] = arg;
    }
    for (const arg of args) if (arg && !refIn(arg)) this.literals.push(arg);
    return args;
  }

  private makersOf(slot: ValueSlot): readonly ValueFunction[] {
    const { traits } = this.oracles;
    return traits.memoized(`makers ${slot.object ?? `${slot.kind} ${slot.type.spelling}`}`, () =>
      valueFunctions(traits).filter(
        ({ outs: [out], callable }) =>
          fits(out, slot) &&
          !objectionTo(callable) &&
          (slot.kind !== 'number' || out?.type.spelling === slot.type.spelling),
      ),
    );
  }

  /** The first output of a new call. */
  private resultOf(f: ValueFunction, depth: number): Arg | undefined {
    const args = this.argsFor(f.callable, depth + 1);
    const [out] = f.outs;
    if (!args || !out) return undefined;
    if (f.isInPlace) args[out.position] = this.twin(args[out.position], false);
    const step = this.complete(f.callable, args);
    if (!step || !f.wrapper) return step && outputArg(step, out);
    const opened = this.builder.complete(f.wrapper.get, [outputArg(step, f.wrapper.slot)], AS_GIVEN);
    return opened && refTo({ step: opened.id });
  }

  /** Now and then, a number or a text that another function gives. */
  private computed(slot: ValueSlot, depth: number): Arg | undefined {
    const isTyped = slot.kind === 'bytes' || slot.type.typedefs.length > 0;
    const maker = this.random.chance(isTyped ? 0.15 : 0.03) ? this.random.pick(this.makersOf(slot)) : undefined;
    return maker && this.resultOf(maker, depth);
  }

  /** Makes an object again. With `differs`, one literal of its making is changed. */
  private twin(original: Arg | undefined, differs: boolean): Arg | undefined {
    const ref = refIn(original);
    const ids = original && this.replay(stepsMaking(this.oracles.traits, this.builder.steps, [original]), differs);
    return ref && ids && refTo({ ...ref, step: ids.get(ref.step) ?? -1 });
  }

  /** Gives the new id of each step. */
  private replay(steps: readonly Step[], differs: boolean): Map<number, number> | undefined {
    const { builder, random, oracles } = this;
    const ids = new Map<number, number>();
    const places = steps.flatMap((step) =>
      oracles.traits
        .dataflow(oracles.strict.get(step.op))
        .inputs.flatMap(({ position }) => (refIn(step.args[position]) ? [] : { step, position })),
    );
    const changed = differs ? random.pick(places) : undefined;
    for (const step of steps) {
      const callable = oracles.strict.get(step.op);
      const { args } = mapRefs(step, (each) => ({ ...each, step: ids.get(each.step) ?? -1 }));
      const given = args.map((arg, index) => {
        const role = callable.contract.roles[index];
        if (step !== changed?.step) return arg;
        if (role?.kind === 'length' && role.of === changed.position) return undefined;
        return index === changed.position
          ? this.literal(
              callable,
              index,
              arg,
              steps.flatMap((each) => each.args),
              false,
            )
          : arg;
      });
      const again = builder.complete(callable, given, AS_GIVEN);
      if (!again) return undefined;
      ids.set(step.id, again.id);
    }
    return ids;
  }

  private object(slot: ValueSlot, depth: number, taken: readonly (Arg | undefined)[]): Arg | undefined {
    const { random, builder } = this;
    const earlier = random.pick(this.objects.filter((arg) => builder.lifetimes.find(arg)?.type === slot.object));
    if (earlier && depth > 0 && !taken.includes(earlier) && random.chance(0.75)) return earlier;
    const made = earlier && random.chance(0.4) ? this.twin(earlier, random.chance(0.85)) : this.fresh(slot, depth);
    if (made) this.objects.push(made);
    return made;
  }

  private fresh(slot: ValueSlot, depth: number): Arg | undefined {
    const { random, builder, generator } = this;
    const type = slot.object ?? '';
    const isDeep = depth >= DEEPEST || builder.steps.length > CROWDED;
    const makers = this.makersOf(slot).filter(({ ins }) => !isDeep || ins.every(({ object }) => !object));
    const direct = makers.filter(({ ins }) => ins.every(({ object }) => !object));
    const isYielded = makers.some(({ callable }) => callable.contract.yields.some((made) => made.type === type));
    const writers = type.startsWith('std::') || !isYielded ? generator.catalogue.writers(type) : [];
    const proven = makers.filter(({ name }) => this.accepted.has(name));
    const isAtHand = ({ object }: ValueSlot): boolean =>
      this.objects.some((arg) => builder.lifetimes.find(arg)?.type === object);
    const derived = makers.filter(({ ins }) => ins.some((each) => each.object !== undefined && isAtHand(each)));
    const maker = random.pick(
      random.pick([direct, direct, proven, derived, derived, makers].filter(({ length }) => length > 0)) ?? [],
    );
    if (maker && (writers.length === 0 || (!this.isByHand && random.chance(0.7)))) return this.resultOf(maker, depth);
    const role = { kind: 'object', type, effect: 'uses' } as const;
    const producer = random.pick(generator.catalogue.producers(role, true));
    const made =
      (this.oracles.strict.initialised.has(type)
        ? undefined
        : this.made({ maker: this.oracles.strict.find(constructorName(type)) })) ??
      (producer && builder.call(producer) && builder.lifetimes.objects.at(-1));
    const object = made && 'ref' in made ? refTo(made.ref) : undefined;
    const rounds = type.startsWith('std::') ? random.below(5) : 1;
    for (const writer of object ? Array.from({ length: rounds }, () => writers).flat() : []) {
      const args = this.argsFor(writer, DEEPEST, object);
      if (args) builder.complete(writer, args, AS_GIVEN);
    }
    return object;
  }

  private literal(
    callable: Callable,
    index: number,
    old: Arg | undefined,
    beside: readonly (Arg | undefined)[],
    isTame: boolean,
  ): Arg | undefined {
    const [role, type] = [callable.contract.roles[index], callable.params[index]?.type];
    const others = [...this.literals, ...beside.flatMap((arg) => arg ?? [])];
    if (role?.kind === 'bytes' && !role.isClosed) return this.bytes(callable, role, old, others);
    const isOpen = role?.kind === 'number' && type && isOpenInteger(role, type) && role.constants.length < 3;
    if (isOpen && isTame) return clamped(type, BigInt(this.random.between(1, 12)));
    if (isOpen && this.random.chance(0.85)) return this.integer(role, type, old, others);
    const rows = role?.kind === 'array' && role.size === undefined && type ? this.rows(type) : undefined;
    const made = rows ?? this.builder.values.make(callable, index, old);
    return made.kind === 'null' || refIn(made) ? old : made;
  }

  /** A few rows, some of them twice, that differ in their last field from the structs which the case has filled. */
  private rows(type: CType): Arg | undefined {
    const { random } = this;
    const element = pointee(type);
    const filled = this.builder.steps.filter(({ op }) => {
      const { operation } = this.oracles.strict.get(op);
      return (
        operation.kind === 'write' &&
        element?.kind === 'record' &&
        operation.record.name === element.name &&
        isSmallValue(operation.record)
      );
    });
    const row = (): Arg => {
      const items = random.pick(filled)?.args.slice(1) ?? [];
      const last = items.at(-1);
      return {
        kind: 'array',
        items: last?.kind === 'number' && !last.exact ? items.with(-1, number(last.value + random.below(5))) : items,
      };
    };
    const isPlain = filled.length > 0 && filled.every(({ args }) => !args.slice(1).some(refIn));
    return isPlain ? { kind: 'array', items: drawnItems(random, random.between(2, 7), row) } : undefined;
  }

  private integer({ style }: NumberRole, type: IntType, old: Arg | undefined, others: readonly Arg[]): Arg {
    const { random } = this;
    if (style === 'character') {
      const shown = random.pick(
        Array.from(random.pick(others.flatMap((arg) => (arg.kind === 'text' ? arg.text : []))) ?? ''),
      );
      return clamped(type, BigInt((shown ?? random.pick([',', ' ', '/', 'a'])).charCodeAt(0)));
    }
    const near =
      old?.kind === 'number' && random.chance(0.7) ? old : random.pick(others.filter(({ kind }) => kind === 'number'));
    const from = near?.kind === 'number' ? integerOf(near) : 0n;
    if (near && near !== old && random.chance(0.3)) return clamped(type, from + random.pick([-1n, 0n, 0n, 1n]));
    const sign = type.signed && random.chance(0.4) ? -1n : 1n;
    const uniform = (bits: number): bigint =>
      BigInt.asUintN(bits, (BigInt(random.below(2 ** 32)) << 32n) + BigInt(random.below(2 ** 32)));
    const width = 8 * type.bytes - Number(type.signed);
    const make = random.pick([
      () => from + random.pick([-1n, 1n, 0n, -2n, 2n]),
      () => from + BigInt(random.between(-32, 32)),
      () => from * random.pick([-1n, 2n, 10n]),
      () => sign * BigInt(random.below(13)),
      () => sign * BigInt(random.below(64)),
      () => sign * uniform(random.between(6, 20)),
      () => sign * uniform(width),
      () => sign * uniform(random.between(1, width)),
      () => sign * BigInt(random.below(100)) * random.pick([10n, 1000n, 1024n, 60n]) ** BigInt(random.below(5)),
      () => boundaryInteger(random, type, this.generator.hints.numbers),
      () => boundaryInteger(random, type, this.generator.hints.numbers),
    ]);
    return clamped(type, make());
  }

  /** The literals in the library's code, but for formats. */
  private tokens(): readonly string[] {
    return this.oracles.traits.memoized('input tokens', () =>
      this.generator.hints.tokens.filter((each) => !/%[-+.*\d]*[a-z]/i.test(each)),
    );
  }

  /** The texts that its docs put in quotation marks. */
  private quotedFor(callable: Callable): readonly string[] {
    return this.oracles.traits.memoized(`quoted ${callable.name}`, () =>
      quotesOf(callable, 'general').flatMap(({ text: sentence }) =>
        [...sentence.matchAll(/"([ !#-~]{1,80})"/g)].map(([, quoted = '']) => quoted),
      ),
    );
  }

  private bytes(callable: Callable, role: BytesRole, old: Arg | undefined, others: readonly Arg[]): Arg {
    const { random, generator } = this;
    const earlier = textsIn([{ id: 0, op: '', args: others }]);
    const isUnknown = !old && (this.accepted.get(callable.name)?.length ?? 0) < FEW_EXAMPLES;
    const sample =
      isUnknown && random.chance(0.5) ? random.pick([...this.quotedFor(callable), ...role.samples]) : undefined;
    // A part of another text may be a member of what that stands for, as a bound is of a range.
    const part =
      !old && random.chance(0.15) ? random.pick(random.pick(earlier)?.match(/\w[\w.:-]*/g) ?? []) : undefined;
    if (sample ?? part) return generator.bytes.fit(role, text(sample ?? part ?? ''));
    const shown = (): string | undefined => {
      const example = random.pick(this.accepted.get(callable.name) ?? [])?.find(({ kind }) => kind === 'text');
      return random.chance(0.5) && example?.kind === 'text'
        ? example.text
        : random.pick(random.chance(0.3) ? generator.bytes.dictionary : this.quotedFor(callable));
    };
    const start =
      (random.chance(0.5) ? random.pick(earlier) : undefined) ??
      (old?.kind === 'text' ? old.text : undefined) ??
      (random.chance(0.5) ? shown() : undefined);
    const piece = (): string =>
      (random.chance(0.55) ? random.pick(this.tokens()) : undefined) ??
      (random.chance(0.15) ? boundaryCharacter(random) : random.pick(['a', 'b', 'a', 'A', '0', '1', '10', ' ']));
    if (start === undefined || random.chance(0.1))
      return random.chance(0.6)
        ? generator.bytes.fresh(role, earlier)
        : generator.bytes.fit(role, text(Array.from({ length: random.between(1, 8) }, piece).join('')));
    if (random.chance(0.25)) return generator.bytes.mutate(role, old && isBytes(old) ? old : text(start), earlier);
    return generator.bytes.fit(role, text(this.edited(start, piece, shown() ?? start)));
  }

  private numeral(digits: string): string {
    const { random } = this;
    const value = random.pick([
      BigInt(digits) + 1n,
      BigInt(digits) - 1n,
      BigInt(digits),
      0n,
      BigInt(random.below(13)),
      BigInt(random.below(10 ** Math.min(9, digits.length + random.below(2)))),
      BigInt(random.pick(this.generator.hints.numbers) ?? 255) + random.pick([-1n, 0n, 0n, 1n]),
      2n ** random.pick([8n, 16n, 31n, 32n, 63n, 64n]) - random.pick([0n, 1n]),
    ]);
    const width = random.chance(0.12) ? digits.length + random.between(1, 2) : random.pick([0, digits.length]);
    return String(value < 0n ? 9n : value).padStart(width, '0');
  }

  /** One change to a text that is likely to keep its form. */
  private edited(start: string, piece: () => string, donor: string): string {
    const { random } = this;
    const tokens = (whole: string): string[] => whole.match(/\d+|[A-Za-z]+|[^]/g) ?? [];
    const [own, other] = [tokens(start), tokens(donor)];
    const at = random.below(own.length + 1);
    const put = (replaced: number, ...pieces: string[]): string => own.toSpliced(at, replaced, ...pieces).join('');
    const numeral = random.pick(own.flatMap((token, index) => (/^\d/.test(token) ? index : [])));
    if (numeral !== undefined && random.chance(0.45)) {
      const changed = this.numeral(own[numeral] ?? '0');
      if (random.chance(0.8)) return own.with(numeral, changed).join('');
      const isAlike = random.chance(0.5);
      return start.replace(/\d+/g, (digits) => (isAlike ? changed : this.numeral(digits)));
    }
    return random.pick([
      () => start,
      () => put(random.between(1, 2)),
      () => put(0, piece()),
      () => put(1, piece()),
      () => start + piece() + piece(),
      () => put(0, ...own.slice(at, at + 2)),
      () => put(1, own[at]?.replace(/[a-z]/g, (letter) => letter.toUpperCase()) ?? ''),
      () => put(own.length),
      () => own.slice(random.below(3), own.length - random.below(3)).join(''),
      () => put(own.length, ...other.slice(random.chance(0.5) ? at : random.below(other.length))),
    ])();
  }
}

export class ValueCases {
  private readonly accepted: AcceptedCalls = new Map();
  /** By rule: bases to which it applied. Some laws need values that seldom meet by chance. */
  private readonly applied = new Map<string, (readonly Step[])[]>();
  private readonly tries = new Map<string, number>();

  constructor(
    private readonly oracles: OracleSet,
    private readonly generator: Generator,
  ) {}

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
  baseFor({ key, draws, members: [first = ''] }: Rule, parent?: readonly Step[]): readonly Step[] | undefined {
    const [{ random }, anchor] = [this.generator, this.oracles.strict.get(first)];
    if (draws ? !random.chance(SHARE.laws) : parent || !this.isOnFixedValues(anchor) || !random.chance(SHARE.others))
      return undefined;
    const [known, tries] = [this.applied.get(key) ?? [], (this.tries.get(key) ?? 0) + 1];
    this.tries.set(key, tries);
    // Varying earlier cases narrows the values, so it is for laws that seldom apply.
    const isRare = known.length < MOST_REMEMBERED && known.length < tries / 3;
    const varied = parent ?? (random.chance(isRare ? 0.6 : 0.1) ? random.pick(known) : undefined);
    const made = new ValueCase(this.oracles, this.generator, this.accepted);
    return varied ? made.near(varied) : made.endingIn(draws?.calls ?? [anchor]);
  }

  private keep<T>(lists: Map<string, T[]>, key: string, item: T): void {
    const known = lists.get(key) ?? [];
    lists.set(key, known);
    known[known.length < MOST_REMEMBERED ? known.length : this.generator.random.below(MOST_REMEMBERED)] = item;
  }

  /** Takes note of a case to which its rule applied, and so of calls that succeeded. */
  remember({ rule: { key, draws }, base, sequence }: { rule: Rule; base: BaseSequence; sequence: Sequence }): void {
    if (!draws) return;
    this.keep(this.applied, key, base.steps);
    for (const step of base.steps)
      if (step.id === base.anchor ? !draws.takesAny : sequence.steps.includes(step))
        this.keep(this.accepted, step.op, step.args);
  }
}
