// The few values from which one history draws, so that its operations touch, overlap, nest and repeat. Values that are
// drawn each by itself seldom meet.
import type { Hints } from '../contracts/usage.js';
import type { IntType } from '../program/api.js';
import type { NumberRole } from '../program/contract.js';
import { endsOf, integerOf } from '../program/integers.js';
import type { Numeral } from '../program/numeral.js';
import { keyInRound } from '../program/loops.js';
import type { Random } from '../program/random.js';
import { boundaryCharacter, boundaryInteger, clamped } from './boundaries.js';

/** Short texts over these are prefixes of each other, or differ by case. */
const ALPHABETS = ['ab', 'ab', 'aA', 'abA', 'abc', 'a1', 'abcdefgh'] as const;
const SEPARATORS = ' \n\t\r.,/=-';

export class Palette {
  /** The share of values that it gives. The others are made as usual. */
  share: number;
  private readonly scales = new Map<string, () => bigint>();
  private readonly writers = new Map<string, (() => string) | undefined>();
  private readonly texts: string[] = [];
  private last = 0n;
  /** Whether parameters of one type have a scale each, as keys and weights might. */
  private readonly isByName: boolean;
  /** How far positions and sizes go, as a multiple of what has been put in. */
  private readonly stretch: number;

  constructor(
    private readonly random: Random,
    private readonly hints: Hints,
    /** About how many items the history puts in. */
    private readonly size: number,
    /** Whether values may be extreme or unprintable. */
    private readonly isBold: boolean,
  ) {
    this.share = random.pick([0.6, 0.9, 0.97, 1]);
    this.isByName = random.chance(0.3);
    this.stretch = random.pick([0.25, 0.5, 1, 1, 3]);
  }

  private width(): number {
    return Math.max(2, Math.ceil(this.random.pick([3, 8, 20, ...[0.3, 1, 2, 4, 10].map((each) => each * this.size)])));
  }

  private scale(type: IntType): () => bigint {
    const { random, hints } = this;
    const boundary = (): bigint => boundaryInteger(random, type, hints.numbers);
    if (this.isBold && random.chance(0.08)) {
      const few = [boundary(), boundary(), 0n, boundary()] as const;
      return () => random.pick(few) + random.pick([-1n, 0n, 0n, 0n, 1n]);
    }
    const [width, [least, most]] = [this.width(), endsOf(type)];
    const middle = this.isBold && random.chance(0.16) ? boundary() : random.chance(0.12) ? 0n : BigInt(width >> 1);
    const wanted = middle - BigInt(width >> 1);
    const highest = most - BigInt(width - 1);
    const origin = wanted < least || highest < least ? least : wanted > highest ? highest : wanted;
    if (this.size < 8 || random.chance(0.7)) return () => origin + BigInt(random.below(width));
    // Items that come in order take paths of their own, and with gaps between them they do not merge.
    const [stride, isFalling] = [random.pick([1, 2, 3, 5]), random.chance(0.3)];
    let reached = 0;
    return () => {
      const offset = random.chance(0.8) ? (reached += stride) : random.below(reached + 2);
      return origin + BigInt(isFalling ? stride * this.size - offset : offset);
    };
  }

  /**
   * `held` is how many items or bytes the history has put in so far. With `follows`, the parameter before has the same
   * type, so the two may be the ends of a range.
   */
  number(name: string, { style }: NumberRole, type: IntType, held: () => number, follows = false): Numeral | undefined {
    const { random } = this;
    if (style === 'character' || !random.chance(this.share)) return undefined;
    const key = this.isByName ? name : type.spelling;
    const scale = this.scales.get(key) ?? this.scale(type);
    this.scales.set(key, scale);
    const value =
      style === 'index' || (style === 'size' && random.chance(0.6))
        ? BigInt(random.below(2 + this.stretch * (held() || this.size)))
        : style === 'size'
          ? BigInt(random.between(1, 4))
          : follows && random.chance(0.55)
            ? this.last + BigInt(random.pick([0, 0, 1, 1, 2, 3, random.below(this.size + 8)]))
            : scale();
    const numeral = clamped(type, value);
    this.last = integerOf(numeral);
    return numeral;
  }

  private writer(): () => string {
    const { random, hints } = this;
    if (random.chance(this.size < 8 ? 0.05 : 0.35)) {
      const width = this.width();
      return () => keyInRound(random.below(width));
    }
    const odd = (): string =>
      (random.chance(0.4) ? random.pick(hints.tokens.filter(({ length }) => length <= 2)) : undefined) ??
      (this.isBold && random.chance(0.5)
        ? boundaryCharacter(random)
        : SEPARATORS.charAt(random.below(SEPARATORS.length)));
    const letters = [
      ...random.pick(ALPHABETS).split(''),
      ...Array.from({ length: random.pick([0, 0, 0, 1, 1, 2]) }, odd),
    ];
    const longest = random.pick([1, 2, 2, 3, 3, 6, 12, 40]);
    const own: string[] = [];
    const fresh = (): string =>
      Array.from({ length: random.chance(0.06) ? 0 : random.between(1, longest) }, () => random.pick(letters)).join('');
    return () => {
      const made = (random.chance(0.35) ? random.pick(own) : undefined) ?? fresh();
      own.push(made);
      return made;
    };
  }

  /** Undefined for some of the parameters, and more often for one that `hasSamples`, which may need a grammar. */
  text(name: string, hasSamples: boolean): string | undefined {
    const { random, writers, texts } = this;
    if (!writers.has(name)) writers.set(name, random.chance(hasSamples ? 0.4 : 0.85) ? this.writer() : undefined);
    const writer = writers.get(name);
    if (!writer || !random.chance(this.share)) return undefined;
    const other = random.chance(0.15) ? random.pick(texts) : undefined;
    const start = random.chance(0.6) ? 0 : random.below(other?.length ?? 0);
    texts.push(other?.slice(start, start + random.between(1, other.length + 1)) ?? writer());
    return texts.at(-1);
  }
}
