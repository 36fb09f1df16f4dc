// Makes the numbers, texts and arrays of a case. They are close to ones that the library has accepted, and to each other.
import { quotesOf } from '../../../contracts/docs/phrases.js';
import { type CType, type IntType, pointee } from '../../../program/api.js';
import type { Callable } from '../../../program/api-spec.js';
import type { BytesRole, NumberRole } from '../../../program/contract.js';
import { integerOf } from '../../../program/integers.js';
import type { Numeral } from '../../../program/numeral.js';
import { isSmallValue } from '../../../program/operation.js';
import type { Random } from '../../../program/random.js';
import { type Arg, isBytes, number, refIn, text, textsIn } from '../../../program/sequence.js';
import { drawnItems } from '../../arrays.js';
import { boundaryCharacter, boundaryInteger, clamped } from '../../boundaries.js';
import type { Builder } from '../../builder.js';
import type { Generator } from '../../generator.js';
import { isOpenInteger } from '../../numbers.js';
import type { OracleSet } from '../oracle-set.js';
import { type AcceptedCalls, FEW_EXAMPLES } from './accepted-calls.js';
import { editedText } from './text-edits.js';

const NARROW = 300;
const MODEST = 10_000n;
const FILLERS = ['a', 'b', 'a', 'A', '0', '1', '10', '41', 'ff', ' '] as const;

const textsOf = (args: readonly Arg[]): string[] => textsIn([{ id: 0, op: '', args }]);

export class CaseLiterals {
  private readonly random: Random;
  private readonly used: Arg[] = [];
  /** Its integers are small. Many laws say nothing where one of them is large enough to overflow. */
  private readonly isModest: boolean;

  constructor(
    private readonly oracles: OracleSet,
    private readonly generator: Generator,
    private readonly accepted: AcceptedCalls,
    private readonly builder: Builder,
  ) {
    this.random = generator.random;
    this.isModest = this.random.chance(0.35);
  }

  /** Later literals may be made from these. */
  note(args: readonly (Arg | undefined)[]): void {
    for (const arg of args) if (arg && !refIn(arg)) this.used.push(arg);
  }

  make(
    callable: Callable,
    index: number,
    old: Arg | undefined,
    beside: readonly (Arg | undefined)[],
    isTame: boolean,
  ): Arg | undefined {
    const [role, type] = [callable.contract.roles[index], callable.params[index]?.type];
    const others = [...this.used, ...beside.flatMap((arg) => arg ?? [])];
    if (role?.kind === 'bytes' && !role.isClosed) return this.bytes(callable, role, old, others);
    const isOpen = role?.kind === 'number' && type && isOpenInteger(role, type) && role.constants.length < 3;
    if (isOpen && isTame) return clamped(type, BigInt(this.random.between(1, 12)));
    const [least = 0, most = NARROW] = (isOpen && this.accepted.range(callable.name, index)) || [];
    // Where only a few numbers were accepted, as for a month, most others would be refused.
    if (isOpen && most - least < NARROW && this.random.chance(0.6))
      return clamped(type, BigInt(this.random.between(least - 1, most + 1)));
    if (isOpen && (this.isModest || this.random.chance(0.85))) {
      const made = integerOf(this.integer(role, type, old, others));
      return clamped(type, this.isModest && made * made > MODEST * MODEST ? made % 400n : made);
    }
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

  private integer({ style }: NumberRole, type: IntType, old: Arg | undefined, others: readonly Arg[]): Numeral {
    const { random } = this;
    if (style === 'character') {
      const shown = random.pick(
        Array.from(random.pick(others.flatMap((arg) => (arg.kind === 'text' ? arg.text : []))) ?? ''),
      );
      return clamped(type, BigInt((shown ?? random.pick([',', ' ', '/', 'a'])).charCodeAt(0)));
    }
    const spelled = random.chance(0.3) ? random.pick(textsOf(others))?.match(/\d{1,9}/g) : undefined;
    const near =
      old?.kind === 'number' && random.chance(0.7)
        ? old
        : random.pick(spelled?.map(Number).map(number) ?? others.filter(({ kind }) => kind === 'number'));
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

  /** A text that may well be valid: one that was accepted, that the library wrote, or that its docs or tests show. */
  private example(callable: Callable, role: BytesRole): string | undefined {
    const { random, generator, accepted } = this;
    const isKnown = random.chance(Math.min(0.6, accepted.count(callable.name) / FEW_EXAMPLES));
    const { examples = [], texts } = generator.hints;
    const sources = isKnown
      ? [textsOf(accepted.pick(callable.name) ?? [])]
      : [this.quotedFor(callable), role.samples, examples, examples, texts, generator.bytes.dictionary];
    return random.pick(random.pick(sources.filter(({ length }) => length > 0)) ?? []);
  }

  /** A sign from the library's code often opens something, such as an escape, so digits or letters may follow it. */
  private piece(): string {
    const { random } = this;
    const token = random.chance(0.55) ? random.pick(this.tokens()) : undefined;
    if (token !== undefined) return token.length === 1 && random.chance(0.3) ? token + random.pick(FILLERS) : token;
    return random.chance(0.25) ? boundaryCharacter(random) : random.pick(FILLERS);
  }

  private bytes(callable: Callable, role: BytesRole, old: Arg | undefined, others: readonly Arg[]): Arg {
    const { random, generator } = this;
    const [earlier, shown] = [textsOf(others), this.example(callable, role)];
    const fitted = (made: string): Arg => generator.bytes.fit(role, text(made));
    if (!old && shown !== undefined && random.chance(0.4)) return fitted(shown);
    // A part of another text may be a member of what that stands for, as a bound is of a range.
    const part =
      !old && random.chance(0.25)
        ? random.pick((random.pick(earlier) ?? shown)?.match(/\w[\w.:-]*/g) ?? [])
        : undefined;
    if (part !== undefined) return fitted(part);
    const start =
      (random.chance(0.4) ? random.pick(earlier) : undefined) ??
      (old?.kind === 'text' ? old.text : undefined) ??
      (random.chance(0.6) ? shown : undefined);
    const piece = (): string => this.piece();
    if (start === undefined || random.chance(0.08))
      return random.chance(0.6)
        ? generator.bytes.fresh(role, earlier)
        : fitted(Array.from({ length: random.between(1, 8) }, piece).join(''));
    if (random.chance(0.15)) return generator.bytes.mutate(role, old && isBytes(old) ? old : text(start), earlier);
    if (random.chance(0.08)) return fitted(start);
    return fitted(editedText(random, start, { piece, donor: shown ?? start, constants: generator.hints.numbers }));
  }
}
