// Makes and mutates strings and byte buffers.
import type { Hints } from '../contracts/usage.js';
import type { CType } from '../program/api.js';
import { isReadable, LONGEST_LITERAL } from '../program/c-text.js';
import type { BytesRole, NumberRole } from '../program/contract.js';
import { DIRECTIVES } from '../program/format.js';
import type { Numeral } from '../program/numeral.js';
import type { Random } from '../program/random.js';
import { type Bytes, lengthOf, text } from '../program/sequence.js';
import { FILE_NAMES } from '../program/validate.js';
import { boundaryCharacter, withOtherNumber } from './boundaries.js';
import { interestingBytes, interestingNumber } from './interesting-values.js';
import { TextEditor } from './text.js';

const WORDS = [
  'key',
  'name',
  'a',
  'hello',
  'value',
  'Key',
  '',
  '42',
  'hello world',
  'one,two',
  '-1.5',
  'a\tb\n',
] as const;
const MODES = ['rb', 'wb', 'rb', 'wb', 'r', 'w', 'ab', 'r+'] as const;
/** Those of `fopen`, and then any, since a library may give other letters a meaning. */
const MODE_LETTERS = 'b+x'.repeat(6) + 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
const SIZES = [40, 100, 260, 300, 600, 1100] as const;
/** Just past the sizes that internal buffers tend to have. */
const LARGE_SIZES = [2100, 4200, 8300, 17_000, 33_000, 70_000] as const;
const ODD_BYTES = [0, 1, 0x1f, 0x7f, 0x80, 0xc3, 0xe2, 0xf0, 0xff] as const;

export class ByteMaker {
  private readonly editor: TextEditor;

  constructor(
    private readonly random: Random,
    readonly hints: Hints,
    /** Text that the library has given as output. */
    readonly dictionary: readonly string[],
    /** The share of values that come from interesting-values.ts. */
    private readonly interestingShare = 0,
    private readonly other: () => string | undefined = () => undefined,
  ) {
    this.editor = new TextEditor(random, hints, other);
  }

  /** Whether its values serve to find bugs, and so may be extreme, long or unprintable. */
  get isBold(): boolean {
    return this.interestingShare > 0;
  }

  interestingNumber(role: NumberRole, type: CType, earlier: () => readonly Numeral[]): Numeral | undefined {
    const isInteresting =
      this.interestingShare > 0 &&
      !role.combines &&
      !role.isClosed &&
      role.constants.length < 3 &&
      this.random.chance(this.interestingShare);
    return isInteresting ? interestingNumber(this.random, this.hints, role, type, earlier()) : undefined;
  }

  size(): number {
    const { random } = this;
    return random.chance(0.06) ? random.pick(LARGE_SIZES) : random.pick(SIZES);
  }

  /** `earlier` holds the strings that the sequence already uses, since a key is of use only if it recurs. */
  fresh(role: BytesRole, earlier: readonly string[]): Bytes {
    const { random } = this;
    if (role.style === 'path') return text(random.chance(0.88) ? FILE_NAMES[0] : random.pick(FILE_NAMES));
    if (role.isClosed) return text(random.pick(role.samples) ?? '');
    if (role.conversions)
      return text(role.conversions.map((kind) => random.pick(DIRECTIVES[kind])).join(random.pick([' ', ', ', ''])));
    if (role.style === 'mode')
      return this.fit(role, text((random.chance(0.2) && random.pick(role.samples)) || random.pick(MODES)));
    if (this.interestingShare > 0 && random.chance(this.interestingShare))
      return this.fit(role, interestingBytes(random, this.hints, role, earlier, this.dictionary));
    if (random.chance(role.style === 'data' ? 0.22 : 0.02)) return this.fit(role, this.recipe());
    const recurring = (): string | undefined => {
      const whole = random.pick(earlier) ?? '';
      return whole.length <= 12 ? whole || undefined : random.pick(whole.match(/\w+/g) ?? []);
    };
    const chosen =
      (random.chance(0.3) ? random.pick(role.samples) : undefined) ??
      (role.style === 'data' && random.chance(0.3)
        ? random.pick(random.chance(0.6) ? this.hints.files : this.dictionary)
        : undefined) ??
      (random.chance(0.4) ? recurring() : undefined) ??
      (this.hints.keywords.length > 0 && random.chance(0.3) ? this.editor.fresh() : undefined) ??
      (random.chance(0.35) ? random.pick(this.hints.texts) : undefined) ??
      (random.chance(0.15) ? this.other() : undefined) ??
      (random.chance(0.25) ? random.pick(this.dictionary) : undefined) ??
      (random.chance(0.15) ? random.pick(this.hints.tokens) : undefined);
    return this.fit(role, text(chosen ?? random.pick(WORDS)));
  }

  mutate(role: BytesRole, old: Bytes, earlier: readonly string[]): Bytes {
    const { random } = this;
    if (role.style === 'path' || role.isClosed || role.conversions || random.chance(0.2))
      return this.fresh(role, earlier);
    if (old.kind !== 'text') {
      const size = random.chance(0.5)
        ? this.size()
        : Math.min(LARGE_SIZES[5], Math.max(1, Math.round(old.size * (0.5 + random.fraction()))));
      return this.fit(role, random.chance(0.6) ? { ...old, size } : { ...this.recipe(), size: old.size });
    }
    if (role.style === 'mode')
      return text(old.text.slice(0, random.between(1, 3)) + MODE_LETTERS.charAt(random.below(MODE_LETTERS.length)));
    if (random.chance(0.02))
      return this.fit(role, { kind: 'repeat', text: old.text.slice(0, random.between(1, 8)), size: this.size() });
    if (this.isBold && random.chance(0.4)) return this.fit(role, text(this.editBoldly(old.text)));
    let changed = old.text;
    const byWords = isReadable(changed) && random.chance(this.hints.keywords.length > 0 ? 0.85 : 0.3);
    for (let edits = random.pick([1, 1, 1, 2, 2, 4]); edits > 0; edits--)
      changed = byWords
        ? this.editor.edit(changed, earlier)
        : role.style === 'data' && random.chance(0.2)
          ? this.editNumber(changed)
          : this.edit(changed);
    return this.fit(role, text(changed));
  }

  private editBoldly(old: string): string {
    const { random } = this;
    if (/\d/.test(old) && random.chance(0.7)) return withOtherNumber(random, old, this.hints.numbers);
    const at = random.pick([0, old.length, random.below(old.length), random.below(old.length)]);
    const piece = random.chance(0.75) ? boundaryCharacter(random) : old.charAt(at - 1).repeat(random.between(1, 16));
    return old.slice(0, at) + piece + old.slice(at + random.below(2));
  }

  /** Long bytes, which a test makes with a helper instead of spelling them out. */
  private recipe(): Extract<Bytes, { size: number }> {
    const { random } = this;
    if (random.chance(0.6)) return { kind: 'noise', size: this.size(), symbols: random.pick([2, 4, 16, 26, 256]) };
    return {
      kind: 'repeat',
      text: random.pick(['a', 'ab', 'hello, ', 'line\n', random.pick(this.hints.tokens) ?? 'a']),
      size: this.size(),
    };
  }

  /** Binary formats open with magic numbers, and go on with small counts and flags. */
  private editNumber(old: string): string {
    const { random, hints } = this;
    const value = (random.chance(0.5) ? random.pick(hints.numbers) : undefined) ?? random.below(32);
    const width = value >= 2 ** 16 ? 4 : value >= 2 ** 8 ? 2 : random.pick([1, 1, 2, 4]);
    const bytes = Array.from({ length: width }, (_, index) => String.fromCharCode((value >>> (8 * index)) & 0xff));
    const at = random.below(1 + Math.min(old.length, random.pick([0, 4, 16, old.length])));
    return old.slice(0, at) + (random.chance(0.5) ? bytes : bytes.toReversed()).join('') + old.slice(at + width);
  }

  private edit(old: string): string {
    const { random, hints } = this;
    const at = random.below(old.length + 1);
    const put = (piece: string, replaced = 0): string => old.slice(0, at) + piece + old.slice(at + replaced);
    const part = (whole: string): string => whole.slice(random.below(whole.length)).slice(0, random.between(1, 24));
    const token = random.pick(hints.tokens) ?? ' ';
    switch (random.below(12)) {
      case 0:
      case 1:
        return put(token);
      case 2:
      case 3:
        return put(token, token.length);
      case 4:
        return put('', random.between(1, 8));
      case 5:
        return old.slice(0, at);
      case 6:
        return put(part(old));
      case 7:
        return put(part((random.chance(0.5) ? this.other() : undefined) ?? random.pick(hints.texts) ?? old));
      case 8:
        return put(String.fromCharCode(random.between(32, 126)), random.below(2));
      case 9:
        return put(
          String.fromCharCode(random.chance(0.5) ? random.pick(ODD_BYTES) : random.below(256)),
          random.below(2),
        );
      case 10:
        return put(String.fromCharCode((old.charCodeAt(at) || 0) ^ (1 << random.below(8))), 1);
      default:
        return put(
          random.pick(random.chance(0.5) ? hints.texts : this.dictionary) ?? random.pick(WORDS),
          random.below(4),
        );
    }
  }

  /** Brings bytes within what the role allows. */
  fit({ style, least = 0 }: BytesRole, bytes: Bytes): Bytes {
    let fitted = bytes;
    if (bytes.kind !== 'noise') {
      const allowed = bytes.text.slice(0, LONGEST_LITERAL).replaceAll(style === 'format' ? '%' : '', '');
      const cleaned = style === 'data' && bytes.kind === 'text' ? allowed : allowed.replaceAll('\0', '');
      fitted = { ...bytes, text: bytes.kind === 'repeat' || style === 'format' ? cleaned || 'a' : cleaned };
    } else if (style !== 'data')
      fitted =
        style === 'format'
          ? { kind: 'repeat', text: 'a', size: bytes.size }
          : { ...bytes, symbols: Math.min(bytes.symbols, 26) };
    if ((lengthOf(fitted) ?? 0) >= least) return fitted;
    return style === 'format'
      ? { kind: 'repeat', text: 'a', size: least }
      : { kind: 'noise', size: least, symbols: this.random.pick([2, 16, style === 'data' ? 256 : 26]) };
  }
}
