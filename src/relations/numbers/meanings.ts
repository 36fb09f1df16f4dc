// The vocabulary of arithmetic. Where libraries differ by convention, as on 0 to the power 0, a meaning has no value.
import {
  bitLength,
  type Exact,
  floorOf,
  isNegative,
  isPowerOfTwo,
  isWhole,
  isZero,
  numeratorOf,
  ONE,
  power,
  type Rounding,
  ratio,
  roundTo,
  squareRoot,
  ZERO,
} from './exact.js';

/** What an operand is, which decides how it is drawn. Only a `date` may be in a notation of dates. */
export type OperandKind =
  'any' | 'count' | 'places' | 'step' | 'date' | 'year' | 'month' | 'day' | 'span' | 'zone' | 'nth' | 'list';

export interface Meaning {
  readonly name: string;
  /** What it gives, with $0, $1 and so on for the operands. */
  readonly phrase: string;
  /** Words that a name or a description would use for it. They only raise the confidence. */
  readonly words: string;
  readonly operands: readonly OperandKind[];
  /** A `whole` is never scaled or rounded. Of a `sign` or a `truth` only that counts. */
  readonly gives: 'number' | 'whole' | 'date' | 'sign' | 'truth';
  /** `width` is that of the first operand in bits, if it is a plain integer, and else 0. */
  of(operands: readonly Exact[], width: number): Exact | undefined;
}

type Operands = readonly [Exact, Exact, Exact];

function arithmetic(
  name: string,
  phrase: string,
  words: string,
  of: (operands: Operands, width: number) => Exact | undefined | false,
  gives: Meaning['gives'] = 'number',
  operands: readonly OperandKind[] = Array.from(new Set(phrase.match(/\$\d/g)), () => 'any'),
): Meaning {
  return {
    name,
    phrase,
    words,
    operands,
    gives,
    of: ([a = ZERO, b = ZERO, c = ZERO], width) => of([a, b, c], width) || undefined,
  };
}

const truthOf = (holds: boolean): Exact => (holds ? ONE : ZERO);
const MOST_BITS = 4096;

function raise([base, exponent]: Operands): Exact | false {
  const times = Number(exponent.n);
  const isUnit = base.n <= 1n && base.d === 1n;
  if (!isWhole(exponent) || (isZero(base) && exponent.lte(0n))) return false;
  if (isUnit) return exponent.n % 2n === 0n ? base.abs() : base;
  if (times * bitLength(base.n * base.d) > MOST_BITS) return false;
  const raised = ratio(numeratorOf(base) ** exponent.n, base.d ** exponent.n);
  return isNegative(exponent) ? raised.inverse() : raised;
}

/** Of two equally near, the one with the smaller denominator. Undefined if that is a tie too. */
function nearestFraction([value, most]: Operands): Exact | false {
  if (!isWhole(most) || most.lt(ONE)) return false;
  if (value.d <= most.n) return value;
  let [before, last, rest] = [{ top: 1n, bottom: 0n }, { top: floorOf(value), bottom: 1n }, value];
  for (;;) {
    rest = rest.sub(floorOf(rest)).inverse();
    const [term, room] = [floorOf(rest), (most.n - before.bottom) / last.bottom];
    const times = term < room ? term : room;
    const next = { top: before.top + times * last.top, bottom: before.bottom + times * last.bottom };
    if (term <= room) {
      [before, last] = [last, next];
      continue;
    }
    const [one, other] = [ratio(last.top, last.bottom), ratio(next.top, next.bottom)];
    const order = one.sub(value).abs().compare(other.sub(value).abs()) || Number(one.d - other.d);
    return order !== 0 && (order < 0 ? one : other);
  }
}

const remainder = (name: string, rounding: Rounding, isEuclidean = false): Meaning =>
  arithmetic(name, `the ${name} of $0 by $1`, 'mod modulo rem remainder divmod wrap', ([a, b]) =>
    isZero(b) ? false : a.sub(isEuclidean ? roundTo(a, b.abs(), rounding) : roundTo(a.div(b), ONE, rounding).mul(b)),
  );

const comparison = (sign: string, words: string, holds: (order: number) => boolean): Meaning =>
  arithmetic(sign, `whether $0 ${sign} $1`, words, ([a, b]) => truthOf(holds(a.compare(b))), 'truth');

/** A meaning of integers that are not negative. */
const natural = (
  name: string,
  phrase: string,
  words: string,
  of: (a: bigint, b: bigint, c: bigint, width: number) => bigint | number | boolean | undefined,
  operands?: readonly OperandKind[],
): Meaning =>
  arithmetic(
    name,
    phrase,
    words,
    (all, width) => {
      const result = all.every((each) => isWhole(each) && !isNegative(each))
        ? of(all[0].n, all[1].n, all[2].n, width)
        : undefined;
      return result !== undefined && ratio(BigInt(result));
    },
    phrase.startsWith('whether') ? 'truth' : 'whole',
    operands,
  );

const ones = (whole: bigint): number => whole.toString(2).replaceAll('0', '').length;
const digitsOf = (whole: bigint, width: number): string => whole.toString(2).padStart(width, '0');
const mirrored = (whole: bigint, width: number, piece: RegExp): bigint | undefined =>
  width > 8 || piece.source === '.'
    ? BigInt(`0b${digitsOf(whole, width).match(piece)?.reverse().join('')}`)
    : undefined;
const rotated = (whole: bigint, left: number, width: number): bigint =>
  BigInt(
    `0b${digitsOf(whole, width)
      .repeat(2)
      .slice(left, left + width)}`,
  );

function powerModulo(base: bigint, exponent: bigint, modulus: bigint): bigint {
  return Array.from(exponent.toString(2)).reduce((sum, bit) => (sum * sum * (bit === '1' ? base : 1n)) % modulus, 1n);
}

/** With these bases the test of Miller and Rabin is exact for 64 bits. */
const PRIMES = [2n, 3n, 5n, 7n, 11n, 13n, 17n, 19n, 23n, 29n, 31n, 37n];

function isPrime(whole: bigint): boolean {
  if (whole < 2n || PRIMES.some((prime) => whole % prime === 0n)) return PRIMES.includes(whole);
  const twos = bitLength((whole - 1n) & (1n - whole)) - 1;
  return PRIMES.every((base) => {
    const chain = Array.from({ length: twos }, (_, at) => powerModulo(base, (whole - 1n) >> BigInt(twos - at), whole));
    return chain[0] === 1n || chain.includes(whole - 1n);
  });
}

const MOST_FACTORS = 200n;
const product = (from: bigint, count: bigint): bigint => (count <= 0n ? 1n : from * product(from - 1n, count - 1n));

function binomial(all: bigint, some: bigint): bigint | undefined {
  const fewer = some < all - some ? some : all - some;
  return some > all || fewer > MOST_FACTORS ? undefined : product(all, fewer) / product(fewer, fewer);
}

const shifted =
  (direction: number) =>
  ([a, b]: Operands, width: number): Exact | false =>
    isWhole(b) && !isNegative(b) && b.lt(width || MOST_BITS) && a.mul(power(2, direction * Number(b)));

const COUNTED: readonly OperandKind[] = ['any', 'count'];

/** Where two fit equally well, the earlier is taken. */
export const ARITHMETIC: readonly Meaning[] = [
  arithmetic(
    'value',
    'the value of $0',
    'to from make new convert parse read get format print write string str text round floor ceil trunc quantize rescale scale align cast narrow',
    ([a]) => a,
  ),
  arithmetic('negation', '-$0', 'neg negate minus opposite', ([a]) => a.neg()),
  arithmetic('magnitude', 'the magnitude of $0', 'abs absolute magnitude', ([a]) => a.abs()),
  arithmetic('sign', 'the sign of $0', 'sign signum sgn', ([a]) => a, 'sign'),
  arithmetic('reciprocal', '1 / $0', 'inv inverse invert reciprocal recip', ([a]) => !isZero(a) && a.inverse()),
  arithmetic('square', '$0 squared', 'square sqr', ([a]) => a.mul(a)),
  arithmetic('root', 'the square root of $0', 'sqrt isqrt root', ([a]) => !isNegative(a) && squareRoot(a)),
  arithmetic('sum', '$0 + $1', 'add plus sum mid midpoint average avg mean', ([a, b]) => a.add(b)),
  arithmetic('difference', '$0 - $1', 'sub subtract minus diff difference', ([a, b]) => a.sub(b)),
  arithmetic('distance', 'the distance from $0 to $1', 'diff difference distance', ([a, b]) => a.sub(b).abs()),
  arithmetic('product', '$0 * $1', 'mul mult multiply times product scale percent', ([a, b]) => a.mul(b)),
  arithmetic(
    'quotient',
    '$0 / $1',
    'div divide divmod over quotient ratio fraction make new',
    ([a, b]) => !isZero(b) && a.div(b),
  ),
  arithmetic(
    'decimal',
    '$0 / 10^$1',
    'make new from scale',
    ([a, b]) => isWhole(b) && b.abs().lte(40n) && a.mul(power(10, -Number(b))),
    'number',
    ['any', 'places'],
  ),
  remainder('remainder, with the sign of the dividend,', 'toward zero'),
  remainder('remainder, with the sign of the divisor,', 'down'),
  remainder('remainder, never negative,', 'down', true),
  arithmetic(
    'scaled',
    '$0 * $1 / $2',
    'muldiv mul multiply scale rescale ratio',
    ([a, b, c]) => !isZero(c) && a.mul(b).div(c),
  ),
  arithmetic('fused', '$0 * $1 + $2', 'fma mad muladd mul multiply', ([a, b, c]) => a.mul(b).add(c)),
  arithmetic('power', '$0 to the power $1', 'pow ipow powi power raise', raise, 'number', COUNTED),
  arithmetic('gcd', 'the greatest common divisor of $0 and $1', 'gcd divisor', ([a, b]) => a.gcd(b), 'whole'),
  arithmetic('lcm', 'the least common multiple of $0 and $1', 'lcm multiple', ([a, b]) => a.lcm(b), 'whole'),
  arithmetic('least', 'the lesser of $0 and $1', 'min minimum smaller lesser', ([a, b]) => (a.lt(b) ? a : b), 'whole'),
  arithmetic('most', 'the greater of $0 and $1', 'max maximum larger greater', ([a, b]) => (a.gt(b) ? a : b), 'whole'),
  arithmetic(
    'clamp',
    '$0, kept from $1 to $2',
    'clamp clip limit',
    ([a, b, c]) => b.lte(c) && (a.lt(b) ? b : a.gt(c) ? c : a),
    'whole',
  ),
  arithmetic(
    'nearest',
    'the fraction nearest to $0 with a denominator up to $1',
    'approximate limit nearest closest',
    nearestFraction,
    'whole',
    COUNTED,
  ),
  arithmetic('left', '$0 shifted left by $1', 'shift shl lshift left', shifted(1), 'number', COUNTED),
  arithmetic('right', '$0 shifted right by $1', 'shift shr rshift right', shifted(-1), 'number', COUNTED),
  arithmetic('order', 'the order of $0 and $1', 'cmp compare order', ([a, b]) => a.sub(b), 'sign'),
  comparison('==', 'equal equals eq same', (order) => order === 0),
  comparison('!=', 'differs ne unequal', (order) => order !== 0),
  comparison('<', 'less lt greater gt before after', (order) => order < 0),
  comparison('<=', 'most least le ge lte gte', (order) => order <= 0),
  natural('and', '$0 & $1', 'and', (a, b) => a & b),
  natural('or', '$0 | $1', 'or', (a, b) => a | b),
  natural('xor', '$0 ^ $1', 'xor', (a, b) => a ^ b),
  natural('ones', 'the number of set bits of $0', 'popcount popcnt population count ones weight', ones),
  natural('parity', 'the parity of $0', 'parity', (a) => ones(a) % 2),
  natural('bits', 'the number of bits of $0', 'width length bits fls', (a) => (a > 0n ? bitLength(a) : undefined)),
  natural('log2', 'the logarithm of $0 to base 2, rounded down', 'log ilog logarithm msb highest', (a) =>
    a > 0n ? bitLength(a) - 1 : undefined,
  ),
  natural('log2 up', 'the logarithm of $0 to base 2, rounded up', 'log ilog logarithm', (a) =>
    a > 1n ? bitLength(a - 1n) : undefined,
  ),
  natural('digits', 'the number of digits of $0', 'digits', (a) => (a > 0n ? String(a).length : undefined)),
  natural('log10', 'the logarithm of $0 to base 10, rounded down', 'log ilog logarithm', (a) =>
    a > 0n ? String(a).length - 1 : undefined,
  ),
  natural('leading', 'the number of leading zeros of $0', 'clz nlz leading', (a, _, __, width) =>
    a > 0n && width > 0 ? width - bitLength(a) : undefined,
  ),
  natural('trailing', 'the number of trailing zeros of $0', 'ctz ntz trailing lowest', (a) =>
    a > 0n ? bitLength(a & -a) - 1 : undefined,
  ),
  natural('power above', 'the least power of two that is at least $0', 'pow power ceil', (a) =>
    a > 1n ? 1n << BigInt(bitLength(a - 1n)) : undefined,
  ),
  natural('power past', 'the least power of two above $0', 'pow power', (a) =>
    a > 1n ? 1n << BigInt(bitLength(a)) : undefined,
  ),
  natural('power below', 'the greatest power of two that is at most $0', 'pow power floor', (a) =>
    a > 0n ? 1n << BigInt(bitLength(a) - 1) : undefined,
  ),
  natural('is power', 'whether $0 is a power of two', 'pow power single', (a) =>
    a > 0n ? isPowerOfTwo(ratio(a)) : undefined,
  ),
  natural('is prime', 'whether $0 is prime', 'prime', (a) => (bitLength(a) <= 64 ? isPrime(a) : undefined)),
  natural('mirror', '$0 with its bits reversed', 'reverse rev', (a, _, __, width) =>
    width > 0 ? mirrored(a, width, /./g) : undefined,
  ),
  natural('swap', '$0 with its bytes reversed', 'swap bswap byteswap', (a, _, __, width) =>
    mirrored(a, width, /.{8}/g),
  ),
  natural(
    'rotl',
    '$0 rotated left by $1',
    'rotl rol rotate',
    (a, b, _, width) => (b < width ? rotated(a, Number(b), width) : undefined),
    COUNTED,
  ),
  natural(
    'rotr',
    '$0 rotated right by $1',
    'rotr ror rotate',
    (a, b, _, width) => (b < width ? rotated(a, width - Number(b), width) : undefined),
    COUNTED,
  ),
  natural(
    'factorial',
    'the factorial of $0',
    'factorial fact',
    (a) => (a <= MOST_FACTORS ? product(a, a) : undefined),
    ['count'],
  ),
  natural('binomial', '$0 choose $1', 'binomial binom choose combinations', binomial, ['count', 'count']),
  natural('sum modulo', '$0 + $1 modulo $2', 'addmod add', (a, b, c) => (a < c && b < c ? (a + b) % c : undefined)),
  natural('product modulo', '$0 * $1 modulo $2', 'mulmod mul multiply', (a, b, c) =>
    c > 0n ? (a * b) % c : undefined,
  ),
  natural('power modulo', '$0 to the power $1 modulo $2', 'powmod modpow pow power', (a, b, c) =>
    c > 0n && a + b > 0n ? powerModulo(a, b, c) : undefined,
  ),
];
