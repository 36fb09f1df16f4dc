// Mutates text by its words and brackets, which keeps more of a grammar than changing bytes does.
import type { Hints } from '../contracts/usage.js';
import type { Random } from '../program/random.js';

const TOKEN = /\w+|\s+|[^]/g;
const NUMBERS = [
  '0',
  '1',
  '2',
  '-1',
  '10',
  '255',
  '256',
  '1000',
  '65536',
  '2147483648',
  '0.5',
  '1e10',
  '0x1f',
  '010',
] as const;
const OPERATORS = ['=', '<', '>', '<=', '>=', '!=', '+', '-', '*', '/', '%', '&', '|', '||', '<<', ',', '.'] as const;
const BRACKETS = ['()', '()', '[]', '{}', "''", '""'] as const;
const MOST_PER_WORD = 200;

const indexes = new WeakMap<Hints, Map<string, string[]>>();

/** The samples that hold each word or sign. */
function samplesByToken(hints: Hints): Map<string, string[]> {
  const known = indexes.get(hints);
  if (known) return known;
  const index = new Map<string, string[]>();
  const statements = hints.scripts.flat();
  const stride = Math.ceil(statements.length / 20_000);
  for (const text of [...hints.texts, ...statements.filter((_, at) => at % stride === 0)])
    for (const token of new Set(text.match(/\w+|\S/g))) {
      const list = index.get(token) ?? [];
      if (list.length < MOST_PER_WORD) index.set(token, list).get(token)?.push(text);
    }
  indexes.set(hints, index);
  return index;
}

export class TextEditor {
  constructor(
    private readonly random: Random,
    private readonly hints: Hints,
    /** A text from another sequence of the corpus. */
    private readonly other: () => string | undefined,
  ) {}

  private word(): string {
    const { random, hints } = this;
    const shown = random.chance(0.4)
      ? random.pick(random.pick(hints.scripts) ?? [])?.match(/[A-Za-z_][\w-]+/g)
      : undefined;
    return (
      random.pick(shown ?? []) ??
      (random.chance(0.8) ? random.pick(hints.keywords) : undefined) ??
      random.pick(hints.tokens) ??
      'a'
    );
  }

  /** A short run of keywords, or a statement that the project shows. */
  fresh(): string {
    const { random, hints } = this;
    const shown = random.chance(0.6) ? random.pick(random.pick(hints.scripts) ?? []) : undefined;
    return (
      shown ??
      Array.from({ length: random.between(1, 3) }, () =>
        random.chance(0.8) ? this.word() : random.pick(NUMBERS),
      ).join(' ')
    );
  }

  private donor(token: string): string[] {
    const { random } = this;
    const found = random.chance(0.5) ? this.other() : undefined;
    const text =
      (found?.includes(token) ? found : undefined) ??
      random.pick(samplesByToken(this.hints).get(token) ?? []) ??
      found ??
      this.fresh();
    return text.match(TOKEN) ?? [];
  }

  /** `names` are the other texts of the sequence, whose words may name what they made. */
  edit(old: string, names: readonly string[]): string {
    const { random } = this;
    const tokens: string[] = old.match(TOKEN) ?? [];
    const solid = tokens.flatMap((token, index) => (token.trim() === '' ? [] : [index]));
    const at = random.pick(solid) ?? 0;
    const token = tokens[at] ?? '';
    const put = (piece: string, replaced: number): string => tokens.toSpliced(at, replaced, piece).join('');
    const gap = this.hints.keywords.length > 0 || random.chance(0.3) ? ' ' : '';
    switch (random.below(12)) {
      case 0:
        return put(this.word(), 1);
      case 1:
        return put(this.word() + gap, 0);
      case 2:
        return put(random.pick((random.pick([old, ...names]) ?? '').match(/\w+/g) ?? []) ?? 'a', 1);
      case 3:
        return put('', random.between(1, 6));
      case 4:
        return put(/^\w/.test(token) ? random.pick(NUMBERS) : random.pick(OPERATORS), 1);
      case 5: {
        const [open, close] = random.pick(BRACKETS);
        const size = random.pick([1, 1, 3, 5]);
        return put(
          `${open === '(' && random.chance(0.6) ? this.word() : ''}${open}${tokens.slice(at, at + size).join('')}${close}`,
          size,
        );
      }
      case 6:
        return put(
          `${token}${gap}${random.pick(OPERATORS)}${gap}${random.chance(0.5) ? token : random.pick(NUMBERS)}`,
          1,
        );
      case 7:
        return [old, ...(gap && random.chance(0.7) ? [this.word()] : []), this.other() ?? this.fresh()].join(
          gap || random.pick(['', '\n']),
        );
      default: {
        // Two texts that share a token can often trade what follows it.
        const donor = this.donor(token);
        const from =
          random.pick(donor.flatMap((each, index) => (each === token ? [index] : []))) ?? random.below(donor.length);
        if (random.chance(0.4)) return tokens.slice(0, at).join('') + donor.slice(from).join('');
        const size = random.between(2, 12);
        const end = donor[from + size] === undefined ? -1 : tokens.indexOf(donor[from + size] ?? '', at + 1);
        return put(donor.slice(from, from + size).join(''), end < 0 || random.chance(0.3) ? 0 : end - at);
      }
    }
  }
}
