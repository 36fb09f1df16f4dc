// Makes the bases on which laws of streams are tested: a stream with valid options, and a pipe that says what to feed
// it and how. As steps of the base, the data and the cuts shrink with the rest.
import type { Callable } from '../../program/api-spec.js';
import { LONGEST_LITERAL } from '../../program/c-text.js';
import { lengthPosition } from '../../program/contract.js';
import { named } from '../../program/lexicon.js';
import { PIPE } from '../../program/pipes.js';
import type { Random } from '../../program/random.js';
import {
  type Arg,
  type Bytes,
  isBytes,
  lengthOf,
  nextId,
  number,
  refTo,
  type Step,
  text,
} from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import { objectsOf, takesSink } from '../../relations/streams/flow.js';
import type { StreamLaw } from '../../relations/streams/laws.js';
import { isSetter } from '../../relations/streams/stream-case.js';
import { Builder } from '../builder.js';
import { type Catalogue, catalogueOf } from '../catalogue.js';
import type { Generator } from '../generator.js';
import type { OracleSet } from './oracle-set.js';

const RUN_BYTES = ['\0', '\0', ' ', ' ', '\xff', 'a', '\n'] as const;
const MARKS = [
  '\r\n',
  '\n',
  ' ',
  '\t',
  '"',
  ',',
  '\\',
  '=',
  ';',
  "'",
  '#',
  '\r',
  '\xef\xbb\xbf',
  '\xc3\xa9',
  '\xe2\x82\xac',
  '\xf0\x9f\x98\x80',
] as const;
const LARGEST = 70_000;
/** The pieces and the room grow with the input, so that a run has about this many rounds at most. */
const ROUNDS = 100;

/** At or beside a size that the library's code holds, or a power of two. */
function nearConstant({ random, hints }: Generator, most: number): number {
  const known = random.chance(0.6) ? random.pick(hints.numbers.filter((each) => each <= most)) : undefined;
  return Math.max(1, (known ?? 2 ** random.between(2, Math.floor(Math.log2(most)))) + random.between(-2, 2));
}

const anyBytes = (random: Random, count: number): string =>
  Array.from({ length: count }, () => String.fromCharCode(random.below(256))).join('');

const token = ({ random, hints }: Generator): string =>
  (random.chance(0.6) ? random.pick(hints.tokens) : undefined) ?? random.pick(MARKS);

/** Runs, tokens, words and random bytes, of every length. `sample` is an input that a call was given. */
export function streamData(generator: Generator, sample?: Bytes): Bytes {
  const { random, bytes } = generator;
  const role = { kind: 'bytes', style: 'data', samples: [] } as const;
  if (sample && random.chance(0.7)) return random.chance(0.5) ? sample : bytes.mutate(role, sample, []);
  if (random.chance(0.12)) {
    const size = random.chance(0.04)
      ? random.between(2 ** 16, LARGEST)
      : nearConstant(generator, random.chance(0.8) ? 1100 : 8200);
    const pattern = random.pick(['a', ' ', '\xff', 'ab', 'hello, ', token(generator).replaceAll('\0', '') || 'a']);
    return random.chance(0.5)
      ? { kind: 'noise', size, symbols: random.pick([2, 4, 26, 256, 256]) }
      : { kind: 'repeat', text: pattern, size };
  }
  if (random.chance(0.04)) return text(anyBytes(random, random.below(3)));
  const length = (): number =>
    random.chance(0.6)
      ? random.between(1, 9)
      : random.chance(0.75)
        ? random.between(10, 70)
        : nearConstant(generator, 300);
  // Code that takes a word at a time may overlook one odd byte in plain text, and the two ends have rules of their own.
  if (random.chance(0.15)) {
    const [plain, odd] = ['plaintext'.repeat(8), random.chance(0.7) ? token(generator) : anyBytes(random, 1)];
    const some = (most: number): string => (random.chance(0.3) ? '' : plain.slice(0, random.below(most)));
    return text(some(36) + odd + some(20));
  }
  const parts = [
    () => random.pick(RUN_BYTES).repeat(length()),
    () => anyBytes(random, length()),
    () => token(generator),
    () => {
      // A few tokens in any order give syntax that nests and repeats.
      const few = ['a', random.pick(MARKS), token(generator), token(generator), token(generator)] as const;
      return Array.from({ length: random.between(2, 12) }, () => random.pick(few)).join('');
    },
    () => token(generator).slice(0, 1).repeat(random.between(1, 4)),
    () => [bytes.fresh(role, [])].map((made) => (made.kind === 'text' ? made.text : 'word')).join(),
  ] as const;
  // Keeping to a few sorts of part gives data that is all text, or all runs.
  const sorts = [random.pick(parts), random.pick(parts), random.pick(parts)] as const;
  return text(
    Array.from({ length: random.between(1, 6) }, () => random.pick(sorts)())
      .join('')
      .slice(0, LONGEST_LITERAL),
  );
}

function cutsFor(generator: Generator, size: number): number[] {
  const { random } = generator;
  const least = Math.floor(size / ROUNDS);
  const some = (): number =>
    random.pick([
      () => 1,
      () => random.between(1, 7),
      () => random.between(1, size + 1),
      () => nearConstant(generator, size + 8),
    ])();
  const second = random.chance(0.3) ? 8 * size + 1 : some() + least;
  return [
    random.chance(0.12) ? 0 : some(),
    second,
    random.chance(0.6) ? 0 : (random.chance(0.7) ? random.between(1, 5) : some()) + 2 * least,
  ];
}

/** Where to change an encoded text, how much to take out, and what to put in. */
function damage(generator: Generator, size: number): Arg[] {
  const { random } = generator;
  const character = String.fromCharCode(random.chance(0.8) ? random.between(33, 126) : random.below(256));
  const inserted = random.pick([
    token(generator),
    random.pick(MARKS),
    character,
    character,
    character.repeat(random.between(2, 10)),
    '',
  ]);
  const removed = random.pick([0, inserted.length, inserted.length, 1, inserted === '' ? LARGEST : 0]);
  return [
    number(random.chance(0.15) ? 0 : random.below(2 * size + 8)),
    number(removed),
    text(inserted),
    number(inserted.length),
  ];
}

/** Options are mostly small numbers, and a number drawn freely is nearly always refused. */
function tamed({ strict }: OracleSet, random: Random, step: Step, share: number): Step {
  const { roles } = strict.get(step.op).contract;
  const args = step.args.map((arg, index) => {
    const role = roles[index];
    if (arg.kind !== 'number' || role?.kind !== 'number' || role.style === 'character' || !random.chance(share))
      return arg;
    return number(random.chance(0.35) && role.style !== 'size' ? 0 : random.between(1, random.chance(0.8) ? 15 : 80));
  });
  return strict.satisfies({ op: step.op, args }) ? { ...step, args } : step;
}

/** Gives each option that is a character, such as a delimiter or a quote, a mark of its own, as its docs will ask. */
function withDistinctMarks({ strict }: OracleSet, random: Random, steps: readonly Step[]): Step[] {
  const marks = random.shuffled([';', "'", '#', '|']);
  return steps.map((step) => {
    const { contract, params } = strict.get(step.op);
    const args = step.args.map((arg, index) => {
      const role = contract.roles[index];
      if (step.op === steps.at(-1)?.op || role?.kind !== 'number' || role.style !== 'character') return arg;
      const mark = named('separator', params[index]?.name ?? '') && random.chance(0.4) ? '\t' : marks.pop();
      return number(mark?.charCodeAt(0) ?? 0);
    });
    return { ...step, args };
  });
}

/** Options that the search mostly leaves NULL, since few are valid, are worth the waste here. */
const withOptions = ({ traits, strict }: OracleSet): Catalogue =>
  traits.memoized('catalogue with options', () =>
    catalogueOf(
      strict.map(
        ({ contract }) =>
          contract.usuallyNull && {
            ...contract,
            usuallyNull: contract.usuallyNull.filter((index) => contract.roles[index]?.kind !== 'object'),
          },
      ),
    ),
  );

/** A call with its objects made afresh, and some of the stream's settings changed. */
function freshCall(oracles: OracleSet, generator: Generator, callable: Callable): Step[] {
  const { traits } = oracles;
  const { random } = generator;
  const { bytes, risks, prefers } = generator;
  const context = random.chance(0.8) ? { random, bytes, risks, prefers, catalogue: withOptions(oracles) } : generator;
  const draft = new Builder(context);
  const last = draft.call(context.catalogue.spec.get(callable.name));
  const builder = new Builder(context, nextId(draft.steps));
  for (const step of draft.steps.slice(0, -1)) builder.keep(step);
  const { subject, type } = objectsOf(traits, callable);
  const stream = builder.lifetimes.find(last?.args[subject]);
  const setters = traits
    .on(type)
    .filter((each) => each !== callable && isSetter(traits, each) && !traits.isQuery(each));
  for (const setter of stream ? setters : [])
    if (takesSink(setter) || random.chance(Math.min(0.4, 1 / setters.length))) builder.call(setter, stream);
  return last ? [...builder.steps, last] : [];
}

/** A base whose last step calls `op`. */
export function streamBase(
  op: string,
  oracles: OracleSet,
  generator: Generator,
  settings: StreamLaw['settings'] = {},
): readonly Step[] | undefined {
  const { random } = generator;
  const callable = oracles.strict.get(op);
  const kept = Array.from({ length: random.chance(0.4) ? 4 : 0 }, () => generator.other()).find((steps) =>
    steps.some((step) => step.op === op),
  );
  const drafted =
    kept?.slice(0, kept.findIndex((step) => step.op === op) + 1) ?? freshCall(oracles, generator, callable);
  const changed = drafted.map((step) => {
    const known = random.chance(0.75) ? random.pick(settings[step.op] ?? []) : undefined;
    const args = step.args.map((arg, index) => (typeof known?.[index] === 'number' ? number(known[index]) : arg));
    return tamed(oracles, random, { ...step, args }, known || kept ? 0.25 : 0.8);
  });
  const steps = [changed, drafted]
    .map((each) => withDistinctMarks(oracles, random, each))
    .find((each) => !firstMisuse(oracles.strict, each));
  const anchor = steps?.at(-1);
  if (!steps || !anchor || !oracles.strict.find(PIPE.open)) return undefined;
  const sample = kept || random.chance(0.3) ? anchor.args.findLast(isBytes) : undefined;
  const made = streamData(generator, sample);
  const isText = callable.contract.roles.some(
    (role, index) => role.kind === 'bytes' && lengthPosition(callable.contract, index) < 0 && !role.least,
  );
  const data = isText && made.kind === 'text' ? text(made.text.replaceAll('\0', '')) : made;
  const [id, size] = [nextId(steps), lengthOf(data) ?? 0];
  const pipe = { id, op: PIPE.open, args: [data, ...[size, ...cutsFor(generator, size)].map(number)] };
  const edits = random.chance(0.5)
    ? [{ id: id + 1, op: PIPE.edit, args: [refTo({ step: id }), ...damage(generator, size)] }]
    : [];
  return [...steps.slice(0, -1), pipe, ...edits, anchor];
}
