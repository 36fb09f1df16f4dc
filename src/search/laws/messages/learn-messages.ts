// Finds the writers and readers of a library: the wire between them, which get reads back which put, and their groups.
import { quotesOf } from '../../../contracts/docs/phrases.js';
import { sizeOf } from '../../../program/api.js';
import type { Callable } from '../../../program/api-spec.js';
import type { FoundLaw } from '../../../program/contract.js';
import { binary, literal, valueAt } from '../../../program/expression.js';
import { exactly } from '../../../program/integers.js';
import { groupBy } from '../../../program/lists.js';
import { type Arg, number, refIn, type Step, text } from '../../../program/sequence.js';
import { areNamedAsPair, type Nesting, type MessageLaw, writeThenRead } from '../../../relations/kinds/write-read.js';
import { givenType, isPut, type PutAndGet, pairsOf, sharedPosition } from '../../../relations/messages/pairs.js';
import { closingsOf, makersOf, plainCallsOn, type Wire, wiresOf } from '../../../relations/messages/wire.js';
import type { BaseSequence } from '../../../relations/relation-test.js';
import { typeAt } from '../../../relations/streams/flow.js';
import { kinship } from '../../../relations/streams/laws.js';
import type { ApiTraits } from '../../../relations/traits.js';
import { messageBase, messageSteps, putting, type Writing } from '../../oracles/message-bases.js';
import type { Learner, Learning } from '../learning.js';
import { runSupposals } from '../streams/trials.js';

/** How many of each are tried. */
const MOST = { writers: 6, readers: 4, probes: 3, gets: 4, wires: 1500, puts: 40, rivals: 12, mixed: 8 };
const CASES = { rival: 8, survey: 24 };
const SHARE = { named: 0.5, plain: 0.8, sure: 0.95 };
/** A short message takes no more bytes than this, so a larger figure is not its size. */
const SHORT = 200;
/** Widths that a value often has though its type is wider. Any other must be named, or stand in the docs. */
const COMMON = [8, 16, 24, 255, 65_535];

interface MessageCase {
  readonly law: MessageLaw;
  readonly base: BaseSequence | undefined;
  readonly isShort?: boolean;
}

/** A reader, and the type on which its gets are called. */
interface Reading {
  readonly reader: string;
  readonly next?: string;
  readonly holder: string;
}

class MessageLearner {
  private readonly traits: ApiTraits;
  private readonly puts: readonly Callable[];
  private readonly shortBases = new Map<string, BaseSequence | undefined>();

  constructor(
    private readonly learning: Learning,
    private readonly writer: string,
  ) {
    this.traits = learning.oracles.traits;
    this.puts = this.traits
      .on(writer)
      .filter((each) => isPut(this.traits, each))
      .slice(0, MOST.puts);
  }

  private baseOf(steps: readonly Step[], put: string): BaseSequence | undefined {
    const anchor = steps.findLast(({ op }) => op === put);
    return anchor && { steps, anchor: anchor.id, salt: 0 };
  }

  private writing(pair: PutAndGet, writings: readonly Writing[]): BaseSequence | undefined {
    const steps = [0, 1, 2].reduce<Step[]>(
      (made) => (made.length > 0 ? made : messageSteps(this.traits, this.learning.generator, writings)),
      [],
    );
    return this.baseOf(steps, pair.put);
  }

  /** A small value that any pair of its kind can carry, and that differs with `turn`. */
  private sample(pair: PutAndGet, turn: number): Writing {
    const { contract, params } = this.traits.spec.get(pair.put);
    const [kind, type] = [contract.roles[pair.value]?.kind, params[pair.value]?.type];
    const isTruth = type?.kind === 'int' && type.base === '_Bool';
    const value: Arg =
      kind === 'array'
        ? { kind, items: [3, 20 + turn].map(number) }
        : kind === 'bytes'
          ? text('word'.padEnd(4 + turn, 's'))
          : number(isTruth ? turn % 2 : 37 + 22 * turn);
    return putting(this.traits, pair, value, 7 + turn, 1 + turn);
  }

  /** Two values, so that a property which keeps only the last is no pair. */
  private short(wire: Wire, pair: PutAndGet): MessageCase {
    const key = `${pair.put} ${pair.value} ${sharedPosition(this.traits, pair)}`;
    if (!this.shortBases.has(key))
      this.shortBases.set(
        key,
        this.writing(
          pair,
          [0, 1].map((turn) => this.sample(pair, turn)),
        ),
      );
    return { law: { wire, pairs: [pair] }, base: this.shortBases.get(key), isShort: true };
  }

  private varied(law: MessageLaw, count: number): MessageCase[] {
    return Array.from({ length: count }, () => ({
      law,
      base: this.baseOf(messageBase(this.traits, this.learning.generator, law), law.pairs[0].put),
    }));
  }

  /** For each attempt, whether the value came back. Undefined where the rule did not apply. */
  private async outcomes(attempts: readonly MessageCase[]): Promise<(boolean | undefined)[]> {
    const runs = await runSupposals(
      this.learning,
      attempts.map(({ law, base, isShort }) => ({
        base,
        supposal(test) {
          const size = refIn(writeThenRead(test, law).size);
          if (isShort && size) test.check('size', binary(valueAt(size), '<=', literal(SHORT)));
        },
      })),
    );
    return runs.map((run) =>
      run?.broken.length ? false : run?.held.some(({ label }) => label === 'value') || undefined,
    );
  }

  private async share(attempts: readonly MessageCase[]): Promise<number> {
    const judged = (await this.outcomes(attempts)).filter((each) => each !== undefined);
    return judged.length < attempts.length / 4 ? 0 : judged.filter(Boolean).length / judged.length;
  }

  private async passing<T>(items: readonly T[], attempt: (item: T) => MessageCase): Promise<T[]> {
    const outcomes = await this.outcomes(items.map(attempt));
    return items.filter((_, index) => outcomes[index]);
  }

  private pairsFor(put: Callable, holder: string, most: number): PutAndGet[] {
    const rank = (get: Callable): number =>
      10 * Number(areNamedAsPair(this.traits, put, get)) +
      kinship(put, get) +
      Number(get.params.length === put.params.length) / 20;
    const gets = this.traits.on(holder).toSorted((a, b) => rank(b) - rank(a));
    return gets
      .map((get) => pairsOf(this.traits, put, get))
      .filter(({ length }) => length > 0)
      .slice(0, most)
      .flat();
  }

  /** The reader itself, or a struct that one of its calls fills or gives. */
  private readingsOf(reader: string): Reading[] {
    const { traits } = this;
    const movers = traits
      .on(reader)
      .filter((each) => !traits.isConst(each) && traits.dataflow(each).inputs.every(({ kind }) => kind === 'object'));
    const given = (each: Callable): string[] => [
      ...each.params.flatMap((_, at) => typeAt(each, at) ?? []),
      ...each.contract.yields.map(({ type }) => type),
    ];
    const fillers = movers.flatMap((each) =>
      given(each)
        .filter((type) => type !== reader && traits.on(type).length > 0)
        .map((holder) => ({ reader, next: each.name, holder })),
    );
    const steppers = movers
      .filter((each) => each.params.length === 1 && reader !== this.writer)
      .map(({ name }) => ({ reader, next: name, holder: reader }));
    return [{ reader, holder: reader }, ...fillers.slice(0, 2), ...steppers.slice(0, 2)];
  }

  private async findWire(readers: readonly string[]): Promise<{ wire: Wire; holder: string } | undefined> {
    const { traits, writer } = this;
    const probes = this.puts
      .toSorted((a, b) => Number(traits.does(b, 'puts')) - Number(traits.does(a, 'puts')))
      .slice(0, MOST.probes);
    const tries = readers
      .flatMap((type) => this.readingsOf(type))
      .flatMap(({ reader, next, holder }) => {
        const pairs = probes.flatMap((put) => this.pairsFor(put, holder, MOST.gets));
        return (pairs.length > 0 ? wiresOf(traits, writer, reader) : []).flatMap((bare) => {
          const closings = closingsOf(traits, writer, bare.bytes).filter(({ size }) =>
            bare.reopen === undefined || !bare.bytes ? !size : true,
          );
          return closings.map((closing, place) => ({ wire: { ...bare, ...closing, next }, holder, pairs, place }));
        });
      });
    let left = MOST.wires;
    for (const { wire, holder, pairs } of tries.toSorted((a, b) => a.place - b.place)) {
      left -= pairs.length;
      if (left < 0 || this.learning.isOver()) break;
      if ((await this.passing(pairs, (pair) => this.short(wire, pair))).length > 0) return { wire, holder };
    }
    return undefined;
  }

  /** The pair with what its shared number is for, and with the limits that it has by design. */
  private async withDomain(wire: Wire, pair: PutAndGet): Promise<PutAndGet> {
    const { traits } = this;
    const [put, get] = [traits.spec.get(pair.put), traits.spec.get(pair.get)];
    const type = put.params[pair.value]?.type ?? put.operation.result;
    const carrying = (values: readonly (readonly [Arg, number])[]): Promise<(boolean | undefined)[]> =>
      this.outcomes(
        values.map(([value, shared]) => ({
          law: { wire, pairs: [pair] },
          base: this.writing(pair, [putting(traits, pair, value, shared, 1)]),
        })),
      );
    const said = [put, get]
      .flatMap((each) => [each.name, ...quotesOf(each).map((quote) => quote.text)])
      .flatMap((each) => each.match(/\d+/g) ?? [])
      .map(Number);
    /** The largest size that works, if the next does not and it looks meant. */
    const limitAmong = async (
      sizes: readonly number[],
      value: (size: number) => readonly [Arg, number],
    ): Promise<number | undefined> => {
      const outcomes = await carrying(sizes.map(value));
      const last = sizes[outcomes.indexOf(false) - 1];
      return last !== undefined &&
        !outcomes.slice(outcomes.indexOf(false)).includes(true) &&
        (said.includes(last) || COMMON.includes(last))
        ? last
        : undefined;
    };
    const hasShared = sharedPosition(traits, pair) !== undefined;
    if (type.kind === 'float')
      return { ...pair, most: (await carrying([[number(0.1), 8]]))[0] === false ? 32 : undefined };
    if (type.kind !== 'int') {
      const isUnchecked = put.contract.roles[pair.value]?.kind === 'bytes' && !put.contract.failure;
      const most = isUnchecked
        ? await limitAmong([255, 256, 65_535, 65_536], (size) => [{ kind: 'noise', size, symbols: 26 }, 8])
        : undefined;
      return { ...pair, most, shared: hasShared ? 'key' : undefined };
    }
    const [fits, isNegative] = await carrying([
      [number(100), 3],
      [number(-3), 7],
    ]);
    const isWidth = hasShared && !fits;
    const isNatural = type.signed && !isNegative;
    const top = 8 * Math.min(sizeOf(type), sizeOf(givenType(traits.spec, get, pair.at)));
    const widths = [...new Set([...COMMON, ...said].flatMap((bits) => [bits, bits + 1]))]
      .filter((bits) => bits > 1 && bits <= top)
      .toSorted((a, b) => a - b);
    const sign = type.signed && !isNatural ? 1 : 0;
    const most = await limitAmong(widths, (bits) => [exactly((1n << BigInt(bits - sign)) - 1n), isWidth ? bits : 8]);
    return { ...pair, most, isNatural, shared: isWidth ? 'width' : hasShared ? 'key' : undefined };
  }

  /** Several gets read a small value back. The true one is named so, or carries the most. */
  private async findPair(wire: Wire, put: Callable, holder: string): Promise<PutAndGet | undefined> {
    const { traits } = this;
    const rivals = await this.passing(this.pairsFor(put, holder, MOST.rivals), (pair) => this.short(wire, pair));
    const isSameType = (pair: PutAndGet): boolean =>
      put.params[pair.value]?.type.spelling === givenType(traits.spec, traits.spec.get(pair.get), pair.at).spelling;
    const rank = (pair: PutAndGet): number =>
      2 * Number(areNamedAsPair(traits, put, traits.spec.get(pair.get))) + Number(isSameType(pair));
    const best = rivals.filter((pair) => rivals.every((other) => rank(other) <= rank(pair)));
    const scored: { pair: PutAndGet; share: number }[] = [];
    for (const rival of best.slice(0, MOST.gets)) {
      const pair = await this.withDomain(wire, rival);
      scored.push({
        pair,
        share: best.length > 1 ? await this.share(this.varied({ wire, pairs: [pair] }, CASES.rival)) : 1,
      });
    }
    return scored.toSorted((a, b) => b.share - a.share)[0]?.pair;
  }

  /** A flush and a size matter only to some values, so the wire is chosen again with all the pairs. */
  private async refine(wire: Wire, pairs: MessageLaw['pairs']): Promise<Wire> {
    const closings =
      wire.reopen === undefined
        ? []
        : closingsOf(this.traits, this.writer, wire.bytes).map((closing) => ({ ...wire, ...closing }));
    const working = await this.passing(closings, (each) => this.short(each, pairs[0]));
    const bases = pairs
      .slice(0, MOST.mixed)
      .flatMap((pair) => this.varied({ wire, pairs: [pair, ...pairs] }, Math.ceil(CASES.survey / pairs.length)));
    let best = { wire, share: -1 };
    for (const each of working.slice(0, MOST.rivals)) {
      const share =
        best.share < 1 ? await this.share(bases.map(({ law, base }) => ({ law: { ...law, wire: each }, base }))) : 0;
      if (share > best.share) best = { wire: each, share };
    }
    return best.wire;
  }

  private async findGrouping(wire: Wire, pairs: MessageLaw['pairs'], holder: string): Promise<Nesting | undefined> {
    const { traits } = this;
    const [pair] = pairs;
    const reader = traits.typeOf(traits.spec.get(wire.next ?? pair.get));
    const isFree = (each: Callable): boolean =>
      !traits.isConst(each) && each.name !== wire.close && pairs.every(({ put }) => put !== each.name);
    const takesTag = (each: Callable): boolean =>
      traits.dataflow(each).inputs.length <= 1 &&
      each.contract.roles.every(({ kind }) => kind === 'object' || kind === 'number');
    const begins = traits
      .on(this.writer)
      .filter((each) => isFree(each) && takesTag(each))
      .slice(0, MOST.mixed);
    const ends = plainCallsOn(traits, this.writer).filter(isFree).slice(0, MOST.mixed);
    const enters = traits
      .on(holder)
      .filter(
        (each) =>
          each.params.some((_, at) => at !== traits.dataflow(each).subject && typeAt(each, at) === reader) ||
          each.contract.yields.some(({ type }) => type === reader),
      );
    const attempt = (grouping: Nesting, closer: string): MessageCase => {
      const begin = {
        op: grouping.begin,
        args: traits.spec
          .get(grouping.begin)
          .contract.roles.map(({ kind }) => (kind === 'number' ? number(5) : undefined)),
      };
      const inner = [
        begin,
        this.sample(pair, 0),
        ...(closer === grouping.end ? [this.sample(pair, 1)] : []),
        { op: closer },
      ];
      return {
        law: { wire, pairs, grouping },
        base: this.writing(pair, [
          this.sample(pair, 2),
          ...inner,
          ...(closer === grouping.end ? [] : [this.sample(pair, 1)]),
        ]),
      };
    };
    const all = enters
      .slice(0, 2)
      .flatMap((enter) =>
        begins.flatMap((begin) =>
          ends.filter((end) => end !== begin).map((end) => ({ begin: begin.name, end: end.name, enter: enter.name })),
        ),
      );
    // A reader can step over a group only if it has a call that moves it on.
    const [grouping] = wire.next === undefined ? [] : await this.passing(all, (each) => attempt(each, each.end));
    const others = grouping
      ? ends.map(({ name }) => name).filter((name) => name !== grouping.end && name !== grouping.begin)
      : [];
    const [cancel] = grouping ? await this.passing(others, (name) => attempt({ ...grouping, cancel: name }, name)) : [];
    return grouping && { ...grouping, cancel };
  }

  async learn(readers: readonly string[]): Promise<FoundLaw[]> {
    const { traits } = this;
    const found = await this.findWire(readers);
    const all: PutAndGet[] = [];
    for (const put of found ? this.puts : [])
      all.push(...[(found && (await this.findPair(found.wire, put, found.holder))) ?? []].flat());
    const [first, ...rest] = all;
    const kinds = groupBy(all, ({ put, value }) => traits.spec.get(put).params[value]?.type.spelling);
    // One object that gives back values of one kind is a queue.
    if (!found || !first || (found.wire.reopen === undefined && kinds.size < 2)) return [];
    const wire = await this.refine(found.wire, [first, ...rest]);
    const grouping = await this.findGrouping(wire, [first, ...rest], found.holder);
    const laws: FoundLaw[] = [];
    for (const pair of all) {
      const others = this.learning.generator.random.shuffled(all.filter((each) => each !== pair)).slice(0, MOST.mixed);
      const isNamed = areNamedAsPair(traits, traits.spec.get(pair.put), traits.spec.get(pair.get));
      // Some values cannot follow others by design, as bytes may not follow bits, and are then tested alone.
      const choices: MessageLaw[] = [
        { wire, pairs: [pair, ...others], grouping },
        { wire, pairs: [pair] },
      ];
      for (const [index, law] of choices.entries()) {
        const share = await this.share(this.varied(law, CASES.survey));
        if (share < (isNamed && index > 0 ? SHARE.named : SHARE.plain)) continue;
        laws.push({
          relation: 'write-read',
          functions: [pair.put, pair.get],
          variant: JSON.stringify({ ...law, isSure: share >= SHARE.sure }),
        });
        break;
      }
    }
    return laws;
  }
}

export const learnMessages: Learner = async (learning) => {
  const { oracles, generator, settled, favourites } = learning;
  const { traits } = oracles;
  const usable = generator.catalogue.functions.filter((each) => traits.calls.includes(each));
  const types = [...new Set(usable.flatMap((each) => traits.typeOf(each) ?? []))];
  const writers = [
    ...groupBy(
      usable.filter((each) => isPut(traits, each)),
      (each) => traits.typeOf(each) ?? '',
    ),
  ].filter(([type]) => !settled.has(`writer ${type}`));
  const rank = (puts: readonly Callable[]): number =>
    puts.filter((each) => traits.does(each, 'puts')).length +
    100 * Number(puts.some(({ name }) => favourites.includes(name)));
  const laws: FoundLaw[] = [];
  for (const [writer, puts] of writers.toSorted(([, a], [, b]) => rank(b) - rank(a)).slice(0, MOST.writers)) {
    if (learning.isOver()) break;
    const takesBytes = (type: string): boolean => makersOf(traits, type).some(({ params }) => params.length > 0);
    const others = types
      .filter((type) => type !== writer)
      .toSorted((a, b) => kinship({ name: b }, { name: writer }) - kinship({ name: a }, { name: writer }));
    const readers = [
      ...others
        .slice(0, 4 * MOST.readers)
        .filter(takesBytes)
        .slice(0, MOST.readers),
      ...(puts.length > 1 ? [writer] : []),
    ];
    laws.push(...(await new MessageLearner(learning, writer).learn(readers)));
    if (!learning.isOver()) settled.add(`writer ${writer}`);
  }
  return laws;
};
