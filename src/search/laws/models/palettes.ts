// The values from which one history draws. They are few and close together, so that they repeat, touch and overlap.
import type { Random } from '../../../program/random.js';
import { type Atom, type Domain, isIn, type Layout, upTo } from '../../../relations/models/contents.js';
import type { Start } from '../../../relations/models/model.js';
import { domainOf } from '../../../relations/models/simulate.js';

/** For each column, a way to draw a value. */
export type ColumnValues = readonly (() => Atom)[];

type NumberDomain = Extract<Domain, { sort: 'number' }>;
type TextDomain = Extract<Domain, { sort: 'text' }>;

const WIDTHS = [3, 6, 12, 24, 60, 150, 400] as const;
const LARGEST_UNIVERSE = 10_000n;
const PLAIN_WORDS = ['a', 'b', 'c', 'ab', 'ba', 'abc', 'cb'] as const;
const SPECIAL_BYTES = [
  '\n',
  '\n',
  ' ',
  'AB',
  '\t',
  '\r\n',
  '\0',
  '\x01\x0b',
  '\x7f\x80',
  '\xff',
  '\xc3\xa9',
  ',-',
  '0z',
] as const;

export const clamped = (value: bigint, least: bigint, most: bigint): bigint =>
  value < least ? least : value > most ? most : value;

function numbers({ least, most }: NumberDomain, random: Random, isPlain: boolean): () => Atom {
  const width = isPlain ? 9 : random.pick(WIDTHS);
  const anywhere = (): bigint => least + ((most - least) * BigInt(random.below(2 ** 30))) / 2n ** 30n;
  const far = [least, most - BigInt(width), BigInt(-width >> 1)];
  const manner = isPlain ? 0 : random.below(8);
  // A universe has room for few items far apart.
  if (most - least < LARGEST_UNIVERSE && manner % 4 === 3) return anywhere;
  const bases = manner < 4 ? [0n] : manner < 7 ? far.slice(manner - 4, manner - 3) : [...far, anywhere(), anywhere()];
  return () => clamped((random.pick(bases) ?? 0n) + BigInt(random.between(0, width)), least, most);
}

function bytes(domain: NumberDomain, random: Random, isPlain: boolean): () => Atom {
  const letters = random.pick(
    isPlain ? ['abc', 'abcde', 'ab \n', 'abAB', 'a\r\n'] : ['a', 'ab', 'abc', 'abAB', 'abcdefghijklmnop'],
  );
  const specials = isPlain
    ? ''
    : upTo(random.below(3))
        .map(() => random.pick(SPECIAL_BYTES))
        .join('');
  const all = Array.from(letters + specials, (each) => BigInt(each.charCodeAt(0))).filter((byte) => isIn(domain, byte));
  const isAny = !isPlain && random.chance(0.1);
  return () =>
    isAny ? BigInt(random.between(Number(domain.least), Number(domain.most))) : (random.pick(all) ?? domain.least);
}

function texts({ alphabet, shortest, longest }: TextDomain, random: Random, isPlain: boolean): () => Atom {
  const padded = (word: string): string => word.padEnd(shortest, word.charAt(0) || 'a');
  if (isPlain) return () => padded(random.pick(PLAIN_WORDS));
  const odd = alphabet.slice(random.chance(0.5) ? -3 : 0);
  const letters = `ab${upTo(random.below(4))
    .map(() => odd.charAt(random.below(odd.length)))
    .join('')}`;
  const word = (length: number): string =>
    upTo(length)
      .map(() => letters.charAt(random.below(letters.length)))
      .join('');
  const words: string[] = [];
  // Many words extend one another, as keys do in a trie.
  for (let left = random.pick([3, 6, 12, 40, 120]); left > 0; left--) {
    const stem = random.chance(0.4) ? (random.pick(words) ?? '') : '';
    const length = random.chance(0.1)
      ? random.between(shortest, longest)
      : random.between(random.chance(0.1) ? shortest : 1, 3);
    // A callback may compare only the start of an item of fixed width.
    words.push(padded((stem + word(length)).slice(0, shortest === longest ? 3 : longest)));
  }
  return () => random.pick(words) ?? 'a';
}

export function paletteOf(layout: Layout, start: Start, random: Random, isPlain: boolean): ColumnValues {
  return layout.columns.map((whole, column) => {
    const domain = domainOf(layout, start, column) ?? whole;
    // Whether two keys that differ only in case are one key is a matter of design, which the model does not know.
    const cased = (alphabet: string): string => (column < layout.keys ? alphabet.replace(/[A-Z]/g, '') : alphabet);
    if (domain.sort === 'text') return texts({ ...domain, alphabet: cased(domain.alphabet) }, random, isPlain);
    return (layout.isBytes ? bytes : numbers)(domain, random, isPlain);
  });
}
