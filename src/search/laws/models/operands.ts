// Draws the arguments of a call from what its object holds, so that positions are valid and keys are often there.
import type { Random } from '../../../program/random.js';
import type { Ref } from '../../../program/sequence.js';
import {
  type Atom,
  countOf,
  type Layout,
  type Row,
  type Rows,
  textOf,
  upTo,
  wholeOf,
} from '../../../relations/models/contents.js';
import type { Slot } from '../../../relations/models/meaning.js';
import type { Input } from '../../../relations/models/methods.js';
import { type Behaviour, withSettings } from '../../../relations/models/model.js';
import type { Collection } from '../../../relations/models/simulate.js';
import { type Given, operandOf } from '../../../relations/models/requests.js';
import { clamped, type ColumnValues } from './palettes.js';

/** A function with a meaning that it may have. */
export type Conjecture = Omit<Behaviour, 'conventions' | 'name'>;

export interface Manner {
  readonly palette: ColumnValues;
  /** The chance of an argument that is out of range. */
  readonly daring: number;
  /** The lengths of long arrays, texts and ranges, and the distances of far moves. With none, all are short. */
  readonly sizes: readonly number[];
}

/** A vector takes two steps for each row. */
const LONGEST_VECTOR = 40;

const isSigned = (input: Input): boolean => input.sort === 'number' && input.least < 0n;

export class OperandDrawer {
  /** Edits and lookups gather round one place, as a user's do, and so meet whatever was cached about it. */
  private lastPlace = 0;
  private readonly atEnds: number;
  /** The limits that objects have had, to which they often go back. */
  private readonly limits: number[] = [];

  constructor(
    private readonly layout: Layout,
    private readonly manner: Manner,
    private readonly random: Random,
  ) {
    this.atEnds = random.pick([0.15, 0.15, 0.4, 0.9]);
  }

  row(): Row {
    return this.manner.palette.map((draw) => draw());
  }

  rowFor({ start }: Collection): Row {
    return start.universe === undefined ? this.row() : this.row().with(0, this.key(undefined, start));
  }

  /** Near a size that matters to the code, or a multiple of one, or anywhere below. */
  private large(chance: number): number | undefined {
    const { random } = this;
    const size = random.chance(chance) ? random.pick(this.manner.sizes) : undefined;
    const multiple = size && size * random.pick([1, 1, 1, 2, 3]);
    return multiple && (random.chance(0.5) ? multiple + random.pick([-1, 0, 0, 1]) : random.between(1, multiple + 9));
  }

  /** A key that is often at the end of the universe, which may have moved since the palette was chosen. */
  private key(known: Row | undefined, { universe }: Collection['start']): Atom {
    const { random } = this;
    const key = this.value(0, known);
    if (universe === undefined) return key;
    if (random.chance(this.manner.daring)) return universe + BigInt(random.pick([0, 0, 1, random.below(64)]));
    const isMoved = wholeOf(key) >= universe || random.chance(0.1);
    return clamped(
      isMoved ? universe - BigInt(random.between(1, random.pick([2, 8, 70]))) : wholeOf(key),
      0n,
      universe,
    );
  }

  private limit({ rows, start: { universe, capacity = 0 } }: Collection): number {
    const { random } = this;
    const old = Number(universe ?? capacity);
    this.limits.push(old);
    const held = universe === undefined ? rows.length : countOf(random.pick(rows)?.[0]);
    const near = random.pick([old + random.between(-9, 9), held + random.between(-2, 2), random.between(1, 2 * old)]);
    return Math.max(0, this.large(0.2) ?? (random.chance(0.25) ? (random.pick(this.limits) ?? old) : near));
  }

  private place(size: number): number {
    const { random } = this;
    if (random.chance(this.manner.daring)) return size + random.below(3);
    if (random.chance(this.atEnds)) return Math.max(0, random.pick([0, size - 1, size - 1, size]));
    if (random.chance(0.3)) return Math.max(0, Math.min(size, this.lastPlace + random.between(-2, 2)));
    return random.below(size);
  }

  private count(left: number, most: bigint): bigint {
    const { random } = this;
    if (random.chance(this.manner.daring))
      return random.chance(0.3) ? most : BigInt(random.pick([0, left + 1, left + 3]));
    return BigInt(
      random.chance(0.15) ? left : random.between(Math.min(1, left), random.chance(0.6) ? Math.min(left, 4) : left),
    );
  }

  private value(column: number, model: Row | undefined): Atom {
    const [{ random }, known] = [this, model?.[column]];
    if (known === undefined) return this.manner.palette[column]?.() ?? 0n;
    return typeof known === 'bigint' && !this.layout.isBytes && random.chance(0.3)
      ? known + BigInt(random.pick([-2, -1, -1, 1, 1, 2]))
      : known;
  }

  private length(input: Input, isVector: boolean): number {
    const { random, manner } = this;
    if (random.chance(manner.daring / 2)) return 0;
    const long = random.chance(0.25) ? random.pick(manner.sizes) : undefined;
    if (long === undefined) return random.between(1, input.sort === 'text' && random.chance(0.6) ? 3 : 7);
    return Math.min(
      isVector ? LONGEST_VECTOR : long + 1,
      random.chance(0.5) ? long + random.between(-1, 1) : random.between(1, long),
    );
  }

  /** Often a piece of what the object holds, or nearly one, so that searches find something. */
  items(rows: Rows, input: Input, length: number, isPiece: boolean): Given {
    const { random } = this;
    const from = Math.max(
      0,
      random.chance(0.3) ? this.lastPlace - random.below(length + 1) : random.below(rows.length),
    );
    const piece = isPiece ? rows.slice(from, from + length) : [];
    const near = piece.map((row) => (random.chance(0.3 / piece.length) ? this.row() : row));
    const items = near.length > 0 ? near : upTo(length).map(() => this.row());
    if (input.sort !== 'text') return items;
    const text = input.isCounted ? textOf(items) : textOf(items).replaceAll('\0', 'a');
    return isPiece && random.chance(0.15) && this.holdsCapitals()
      ? text.replace(/[a-z]/g, (each) => each.toUpperCase())
      : text;
  }

  private holdsCapitals(): boolean {
    const [domain] = this.layout.columns;
    return domain?.sort === 'number' && domain.least <= 65n;
  }

  private second(first: Given | undefined, { rows, start }: Collection): Atom {
    const { random } = this;
    const other = this.key(random.chance(0.5) ? random.pick(rows) : undefined, start);
    if (typeof first !== 'bigint' || random.chance(this.manner.daring)) return other;
    const isNear = wholeOf(other) >= first && wholeOf(other) < first + 200n;
    if (isNear && random.chance(0.4)) return other;
    const end = first + BigInt(this.large(0.25) ?? random.below(random.pick([2, 4, 8])));
    return clamped(end, first, start.universe ?? end);
  }

  /** One value for each input. `peer` gives another object. */
  draw({ method, meaning, binding, settings }: Conjecture, own: Collection, peer: () => Ref): Given[] {
    const [{ random, layout }, { rows }] = [this, own];
    const args: Given[] = [];
    const drawn = new Map<Slot, Given>();
    const known = random.chance(meaning.isPlain ? 0.25 : 0.6) ? random.pick(rows) : undefined;
    const operand = (slot: Slot, input: Input): Given => {
      const [earlier, place] = [drawn.get(slot), drawn.get('place')];
      const from = typeof place === 'bigint' ? countOf(place) : 0;
      if (input.sort === 'peer') return peer();
      if (slot === 0 && earlier !== undefined && meaning.slots[1] === 0) return this.second(earlier, own);
      if (slot === 0) return this.key(known, own.start);
      if (typeof slot === 'number')
        return this.value(slot, slot < (layout.keys || 1) || random.chance(0.3) ? known : undefined);
      switch (slot) {
        case 'place':
          if (earlier !== undefined && !random.chance(this.manner.daring))
            return BigInt(random.between(from, Math.max(from, rows.length)));
          this.lastPlace = this.place(rows.length);
          return BigInt(this.lastPlace);
        case 'handle': {
          const all = [...(own.handles?.values() ?? [])];
          const live = all.filter(({ row }) => rows.includes(row));
          const stale = random.chance(2 * this.manner.daring) ? all.filter((each) => !live.includes(each)) : [];
          return (random.pick(stale) ?? random.pick(live))?.ref ?? 0n;
        }
        case 'limit':
          return BigInt(this.limit(own));
        case 'word': {
          const bits = upTo(4).reduce((word) => (word << 16n) | BigInt(random.below(2 ** 16)), 0n);
          const most = random.chance(0.6) ? (1n << (wholeOf(operandOf(drawn.get('count'))) & 127n)) - 1n : bits;
          return bits & most & (input.sort === 'number' ? input.most : 0n);
        }
        case 'count': {
          const wide = drawn.has(0) && random.chance(0.2) ? (this.large(0.5) ?? random.between(1, 64)) : undefined;
          if (wide !== undefined) return BigInt(wide);
          const left =
            drawn.has(0) || random.chance(place === undefined ? 0.2 : 0) ? 8 + rows.length : rows.length - from;
          return this.count(Math.max(0, left), input.sort === 'number' ? input.most : 0n);
        }
        case 'shift':
          return random.chance(0.8)
            ? BigInt((this.large(0.5) ?? random.between(0, 6)) * (isSigned(input) ? random.pick([-1, 1]) : 1))
            : wholeOf(this.value(0, undefined)) * BigInt(random.pick([-1, 1]));
        case 'weight': {
          const passed = rows.slice(0, this.place(rows.length)).reduce((sum, row) => sum + wholeOf(row.at(-1)), 0n);
          return passed + BigInt(random.pick([0, 0, 1, -1]));
        }
        case 'prefix':
          return random.chance(method.cursor ? 0.6 : this.manner.daring / 4)
            ? ''
            : String(this.value(0, known)).slice(0, random.between(1, 3));
        default: {
          const isPiece = earlier === undefined && random.chance(meaning.isPlain ? 0.1 : 0.6);
          const isErased = earlier !== undefined && random.chance(0.25);
          const length = isErased
            ? 0
            : this.length(
                input,
                method.ports.some(({ kind }) => kind === 'vector'),
              );
          return this.items(rows, input, length, isPiece);
        }
      }
    };
    const anyFor = (input: Input): Slot =>
      input.sort === 'number'
        ? random.pick<Slot>(
            input.isRoom ? ['count'] : ['place', 'count', layout.columns[0]?.sort === 'number' ? 0 : 'count'],
          )
        : layout.isBytes
          ? 'items'
          : Math.max(
              0,
              layout.columns.findIndex(({ sort }, column) => sort === 'text' && !drawn.has(column)),
            );
    // A query whose meaning is not known has no slots, and each of its inputs may be anything.
    const unbound = method.inputs.flatMap((_, at) => (settings[at] === null && !binding.includes(at) ? [at] : []));
    [...binding, ...unbound].forEach((at, index) => {
      const input = method.inputs[at] ?? { sort: 'peer' };
      const slot = meaning.slots[index] ?? anyFor(input);
      const given =
        input.sort === 'text' && !layout.isBytes && slot === 0 && layout.columns[0]?.sort !== 'text'
          ? 'a'
          : operand(slot, input);
      args[at] = input.sort === 'number' && typeof given === 'bigint' ? clamped(given, input.least, input.most) : given;
      drawn.set(slot, args[at]);
    });
    return withSettings(settings, args);
  }
}
