// Draws operands: mild ones, on which a meaning shows, and those on which arithmetic goes wrong.
import type { CType } from '../../../program/api.js';
import { endsOf } from '../../../program/integers.js';
import type { Random } from '../../../program/random.js';
import { dayNumber } from '../../../relations/numbers/calendar.js';
import {
  bitLength,
  type Exact,
  floorOf,
  HALF,
  isZero,
  ONE,
  power,
  ratio,
  squareRoot,
  stored,
} from '../../../relations/numbers/exact.js';
import type { OperandKind } from '../../../relations/numbers/meanings.js';
import { isDated } from '../../../relations/numbers/notations.js';
import { DAY_SECONDS } from '../../../relations/numbers/numerals.js';
import type { Arithmetic } from '../../../relations/numbers/verdict.js';
import type { Port } from './spell.js';

/**
 * Mild operands. No one style shows every meaning: a fixed-point product of small numbers is 0, a power of wide ones
 * overflows, and an alignment must be a power of two.
 */
export const STYLES = ['small', 'wide', 'mixed', 'powers', 'months', 'weeks'] as const;
export type DrawStyle = (typeof STYLES)[number];

type Ends = readonly [bigint, bigint];

const INT64: Ends = [-(2n ** 63n), 2n ** 63n - 1n];
const TYPE_BITS = [7, 8, 15, 16, 24, 31, 32, 53, 63, 64] as const;
const YEARS = [
  1, 4, 100, 400, 1600, 1899, 1900, 1969, 1970, 1999, 2000, 2001, 2038, 2099, 2100, 2101, 2400, 9999,
] as const;
const LONGEST_LIST = 24;

/** A smaller number is a year or a length, and a larger one is past the calendar. */
const isDayCount = (value: number): boolean => Number.isInteger(value) && value > 9999 && value < dayNumber(9999, 1, 1);
const endsFor = (type: CType | undefined): Ends => (type?.kind === 'int' ? endsOf(type) : INT64);

export class Draws {
  constructor(
    readonly random: Random,
    /** The numbers in the library's code. */
    private readonly constants: readonly number[],
  ) {}

  private ofBits(bits: number): bigint {
    let whole = 1n;
    while (bitLength(whole) < bits) whole = (whole << 24n) | BigInt(this.random.below(2 ** 24));
    return whole >> BigInt(Math.max(0, bitLength(whole) - bits));
  }

  private near(whole: bigint): bigint {
    return whole + BigInt(this.random.pick([-2, -1, -1, 0, 0, 0, 1, 1, 2]));
  }

  private magnitude(most: bigint): bigint {
    const { random } = this;
    const width = bitLength(most);
    const bits = random.between(1, width);
    return random.pick([
      () => BigInt(random.below(3)),
      () => BigInt(random.below(21)),
      () => BigInt(random.below(21)),
      () => this.ofBits(bits),
      () => this.ofBits(bits),
      () => this.ofBits(width - random.below(4)),
      () => this.ofBits(random.pick(TYPE_BITS) + random.below(2)),
      () => this.near(1n << BigInt(random.chance(0.5) ? bits : random.pick(TYPE_BITS))),
      () => this.near(10n ** BigInt(Math.floor(bits * Math.log10(2)))),
      () => this.near(most),
      () => this.near(random.chance(0.4) ? floorOf(squareRoot(ratio(most))) : this.ofBits((bits + 1) >> 1) ** 2n),
      () => BigInt(random.between(1, 15)) << BigInt(bits - 1),
      () => this.near(floorOf(ratio(Math.trunc(Math.abs(random.pick(this.constants) ?? 0))))),
    ])();
  }

  private whole([least, most]: Ends, isMild: boolean): bigint {
    const { random } = this;
    if (isMild)
      return this.ofBits(
        random.between(2, random.chance(0.5) ? 6 : Math.min(bitLength(most), (bitLength(most) >> 1) + 6)),
      );
    const whole = least < 0n && random.chance(0.4) ? -this.magnitude(-least) : this.magnitude(most);
    return whole < least || whole > most ? this.whole([least, most], random.chance(0.2)) : whole;
  }

  /** A text can spell what no type holds, and a reader may wrap just past a power of two or a digit beyond it. */
  private written(isMild: boolean, isUnbounded: boolean): Exact {
    const { random } = this;
    const most = 2n ** BigInt(isUnbounded && !isMild ? random.pick([63, 63, 130, 300]) : 66);
    const wrapped = (BigInt(random.pick([1, 1, 1, 2, 10])) << BigInt(random.pick([32, 64]))) + BigInt(random.below(10));
    const whole = ratio(!isMild && random.chance(0.06) ? wrapped : this.whole([-most, most], isMild));
    if (random.chance(0.6)) return whole;
    const places = random.between(1, random.chance(0.7) ? 4 : 18);
    return random.chance(0.2)
      ? whole.div(random.between(2, 24))
      : random.chance(0.5)
        ? whole.div(power(10, places))
        : whole.add(this.ofBits(3 * places), 10n ** BigInt(places));
  }

  private year(isMild: boolean): number {
    const { random } = this;
    if (isMild) return random.between(1971, 2037);
    return random.pick([
      random.pick(YEARS),
      random.pick(YEARS),
      100 * random.between(1, 99),
      random.between(1900, 2100),
      random.between(1, 9999),
    ]);
  }

  /** Often near the end of a year, of February or of another month, or near a count of days in the library's code. */
  date(isMild: boolean): Exact {
    const { random } = this;
    const known = !isMild && random.chance(0.12) ? random.pick(this.constants.filter(isDayCount)) : undefined;
    if (known !== undefined) return ratio(this.near(BigInt(known)));
    const month = isMild
      ? random.between(1, 12)
      : random.pick([1, 3, 13, random.between(1, 12), random.between(1, 12)]);
    // Away from the end of a month, any three numbers behave as a date.
    const day = random.chance(isMild ? 0.5 : 0.3) ? random.between(1, 28) : isMild ? 0 : random.between(-3, 4);
    const second = random.pick([0, 86_399, 43_200, random.below(86_400)]);
    const part = random.pick([ratio(0), ratio(0), ratio(random.below(1000), 1000), ratio(random.below(1e6), 1e6)]);
    const time = isMild && random.chance(0.35) ? ratio(0) : part.add(second);
    return time.div(DAY_SECONDS).add(dayNumber(this.year(isMild), month, day));
  }

  private any({ notation, types }: Port, isMild: boolean, isUnbounded: boolean): Exact {
    const { random } = this;
    const whole = ratio(this.whole(endsFor(types[0]), isMild));
    switch (notation.kind) {
      case 'numeral': {
        const size = random.pick(Object.values(notation.units ?? {}));
        return size && random.chance(0.7)
          ? ratio(this.whole([-1n, 2n ** 40n], isMild)).mul(stored(size))
          : this.written(isMild, isUnbounded);
      }
      case 'fraction':
        return whole.div(
          random.chance(0.5) ? BigInt(random.between(1, 12)) : this.whole([0n, endsFor(types[1])[1]], isMild) || 1n,
        );
      case 'decimal':
        return whole.div(power(10, random.below(isMild || random.chance(0.7) ? 5 : 19)));
      case 'split':
        return whole.add(random.pick([ratio(0), HALF, ratio(random.below(1e9), 1e9), ratio(1e9 - 1, 1e9)]));
      default:
        return types[0]?.kind === 'float'
          ? whole.div(random.pick([ONE, power(2, random.below(24)), power(10, random.below(5))]))
          : whole;
    }
  }

  operand(kind: OperandKind, port: Port, isMild: boolean, isUnbounded: boolean): Exact {
    const { random } = this;
    const signed = (size: number): Exact => ratio(!isMild && random.chance(0.45) ? -size : size);
    if (isDated(port.notation)) return this.date(isMild);
    if (kind === 'year') return ratio(this.year(isMild));
    if (kind === 'month') return ratio(random.chance(0.2) ? 2 : random.between(1, 12));
    if (kind === 'day') return ratio(random.chance(0.3) ? random.between(0, 27) : random.between(28, 32));
    if (kind === 'nth') return signed(random.between(1, 5));
    if (kind === 'zone') return signed(random.pick([0, 30, 60, 330, 1439, random.below(60), random.below(1440)]));
    if (kind === 'places') return ratio(random.chance(0.6) ? random.below(4) : Math.min(18, random.below(24)));
    if (kind === 'span') return signed(random.below(random.pick([3, 14, 14, 50, 400, 1500, isMild ? 50 : 200_000])));
    if (kind === 'count' && random.chance(0.85)) {
      const count = random.chance(0.6)
        ? random.below(9)
        : random.chance(0.5)
          ? random.below(70)
          : random.pick(TYPE_BITS);
      return ratio(!isMild && random.chance(0.2) ? -count : count);
    }
    if (kind === 'step')
      return random.chance(0.4) ? power(2, random.below(13)) : this.any(port, random.chance(0.7), false).abs();
    return this.any(port, isMild, isUnbounded);
  }

  /** Numbers of one sign or both, with repeats, and perhaps far from zero. */
  list(type: CType | undefined, isMild: boolean): Exact[] {
    const { random } = this;
    const isSigned = type?.kind !== 'int' || type.signed;
    const [spread, unit] = [random.pick([4, 30, 100]), type?.kind === 'float' ? random.pick([1, 4]) : 1];
    const start = isMild ? 1 : random.pick([0, 1000, ...(isSigned ? [-spread / 2, -spread - 1, -1000] : [])]);
    const length = isMild ? random.between(2, 4) : random.between(1, random.chance(0.6) ? 6 : LONGEST_LIST);
    return Array.from({ length }, () => ratio(start + random.below(spread), unit));
  }

  mild(style: DrawStyle, index: number, port: Port): Exact {
    const { random } = this;
    const { notation, types } = port;
    if (isDated(notation)) return style === 'months' ? this.date(true).floor() : this.date(true);
    if (style === 'months' || style === 'weeks')
      return ratio(index === 0 ? this.year(true) : random.between(1, style === 'months' ? 12 : 4));
    if (style === 'powers' && index > 0) return power(2, random.between(1, 5));
    const width = bitLength(endsFor(types[0])[1]);
    const isWide = style === 'wide' || (style !== 'small' && index === 0);
    const whole = ratio(
      isWide
        ? this.ofBits(Math.min(width - 1, (width >> 1) + random.between(0, 6)))
        : BigInt(random.between(1, index > 0 ? 9 : 30)),
    );
    if (notation.units)
      return ratio(random.between(1, 30)).mul(stored(random.pick(Object.values(notation.units)) ?? '1'));
    if (notation.kind === 'fraction')
      return style === 'small' && index > 0 && random.chance(0.3) ? whole : whole.div(random.between(1, 9));
    if (notation.kind === 'decimal') return whole.div(power(10, random.below(3)));
    if (notation.kind === 'split') return whole.add(random.below(100), 100);
    return types[0]?.kind === 'float' ? whole.div(4) : whole;
  }

  /** A result that is hard to get right: a tie, an exact multiple, an end of the type or of a month. */
  private target(arithmetic: Arithmetic, exact: Exact, step: Exact): Exact {
    const { random } = this;
    const { ends, equation, meaning } = arithmetic;
    if (meaning.gives === 'date') return this.date(false).mul(stored(equation.factor)).add(stored(equation.offset));
    if (ends && random.chance(0.45)) {
      const beyond = random.chance(0.6) ? this.near(0n) : this.ofBits(random.between(1, 40)) * random.pick([1n, -1n]);
      return ends[random.below(2)]?.add(beyond) ?? exact;
    }
    const steps = random.chance(0.6) ? floorOf(exact.div(step)) : BigInt(random.between(-6, 6));
    return step.mul(random.chance(0.7) ? HALF.add(steps) : ratio(steps));
  }

  /** Operands for a formula. They often touch one another, or lead to a result that is hard to get right. */
  operands(arithmetic: Arithmetic, ports: readonly Port[], isMild: boolean): Exact[] {
    const { random } = this;
    const { meaning, equation, ends } = arithmetic;
    const kinds = [...meaning.operands, equation.grid === 'places' ? 'places' : 'step'] as const;
    const values = ports.map((port, index) => this.operand(kinds[index] ?? 'any', port, isMild, !ends));
    const [first = ONE, second = ONE] = values;
    const isPair = values.length > 1 && (kinds[1] === kinds[0] || kinds[1] === 'step');
    if (isPair && random.chance(0.25)) {
      const days = second.add(random.pick([0, 1, -1, random.between(27, 32), 365, 366]) * random.pick([1, -1]));
      const related = random.pick([
        second,
        second.neg(),
        second.mul(random.between(-9, 9)),
        second.add(1),
        second.sub(1),
      ]);
      return values.with(0, kinds[0] === 'date' ? days : isMild ? related.abs() : related);
    }
    if (meaning.gives !== 'number' && meaning.gives !== 'date') return values;
    // A product or a quotient is a tie only if one operand is round.
    if (!isMild && kinds[1] === 'any' && values.length > 1 && random.chance(0.2))
      values[1] = power(random.pick([2, 2, 10]), random.below(random.pick([4, 17]))).mul(random.pick([1, 1, -1, 3, 5]));
    // A root is hardest to round beside a square.
    if (!isMild && meaning.name === 'root' && random.chance(0.35)) {
      const step = equation.grid === 'places' ? power(10, -Number(second)) : ONE;
      return values.with(0, step.mul(step).mul(this.near(this.ofBits(random.between(2, 32)) ** 2n)));
    }
    // Most meanings are linear in their first operand, which can then be solved for.
    const at = (value: Exact) => arithmetic.expect(values.with(0, value).map((each) => ({ value: each })));
    const here = !isMild && random.chance(0.5) ? at(first) : undefined;
    const slope = here && at(first.add(1))?.exact.sub(here.exact);
    if (!here || !slope || isZero(slope)) return values;
    const target = this.target(arithmetic, here.exact, here.step ?? power(10, -random.below(4)));
    return values.with(0, first.add(target.sub(here.exact).div(slope)));
  }
}
