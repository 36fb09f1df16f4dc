// Makes the bases on which writers and readers are tested: puts of several kinds, some in groups, with values at the
// ends of their widths.
import { pointee, sizeOf } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { lengthPosition } from '../../program/contract.js';
import { endsOf, exactly } from '../../program/integers.js';
import type { Random } from '../../program/random.js';
import { type Arg, type Bytes, lengthOf, nextId, number, type Step, text } from '../../program/sequence.js';
import type { MessageLaw } from '../../relations/kinds/write-read.js';
import { domainOf, givenType, type PutAndGet, sharedPosition } from '../../relations/messages/pairs.js';
import type { ApiTraits } from '../../relations/traits.js';
import { Builder } from '../builder.js';
import type { Generator } from '../generator.js';
import { streamData } from './stream-bases.js';

/** A call on the writer, with the arguments that are chosen for it. */
export interface Writing {
  readonly op: string;
  readonly args?: readonly (Arg | undefined)[];
}

/** Where a length takes another byte, in one encoding or another. */
const LENGTHS = [32, 128, 256, 16_384, 65_536] as const;
const REALS = [0, 1.5, -0.25, 0.1, 1e10, 16_777_217, 1e-40, 1e-310, 3.5e38, 1e300, Number.POSITIVE_INFINITY] as const;
const LONGEST_BASE = 40;

/** At an end of the range, or beside a power of two, or anywhere. */
function integerIn(random: Random, [least, most]: readonly [bigint, bigint]): bigint {
  const power = 1n << BigInt(random.below(most.toString(2).length + 1));
  const any = (BigInt(random.below(2 ** 32)) << 32n) + BigInt(random.below(2 ** 32));
  const size = random.chance(0.6) ? power + BigInt(random.between(-1, 1)) : any % (power + 1n);
  const value = random.chance(0.15) ? random.pick([least, most]) : least < 0n && random.chance(0.5) ? -size : size;
  return value < least ? least : value > most ? most : value;
}

function payload(generator: Generator, isText: boolean): Bytes {
  const { random } = generator;
  if (random.chance(0.1))
    return { kind: 'noise', size: random.pick(LENGTHS) + random.between(-6, 2), symbols: isText ? 26 : 256 };
  const data = streamData(generator);
  return isText && data.kind === 'text' && random.chance(0.5) ? text(data.text.replace(/[\0\x80-\xff]/g, 'x')) : data;
}

/** A put's arguments, with this value and this width or key. Its other numbers, such as a tag, are `tag`. */
export function putting(traits: ApiTraits, pair: PutAndGet, value: Arg, shared: number, tag = shared): Writing {
  const { contract } = traits.spec.get(pair.put);
  const at = sharedPosition(traits, pair);
  const args = contract.roles.map((role, index) => {
    if (index === pair.value) return value;
    if (index === lengthPosition(contract, pair.value)) return number(lengthOf(value) ?? 0);
    return role.kind === 'number' && role.constants.length === 0 && role.style !== 'truth'
      ? number(index === at ? shared : tag)
      : undefined;
  });
  return { op: pair.put, args };
}

/** Only a call that can refuse a tag is given a large one. */
const tagFor = (random: Random, { contract }: Callable): number =>
  contract.failure && random.chance(0.4) ? 2 ** random.between(3, 20) + random.between(-1, 8) : random.between(1, 15);

function anyPut(traits: ApiTraits, generator: Generator, pair: PutAndGet): Writing {
  const { random } = generator;
  const put = traits.spec.get(pair.put);
  const type = put.params[pair.value]?.type ?? put.operation.result;
  const bits =
    pair.most ?? 8 * Math.min(sizeOf(type), sizeOf(givenType(traits.spec, traits.spec.get(pair.get), pair.at)));
  const width =
    pair.shared === 'width' ? (random.chance(0.25) ? bits - random.below(2) : random.between(1, bits)) : undefined;
  const [domain, item] = [domainOf(traits, pair, width), pointee(type)];
  const real = (): Arg => {
    const value = random.chance(0.5) ? random.pick(REALS) : (random.fraction() - 0.5) * 10 ** random.between(-6, 12);
    return number(
      sizeOf(item ?? type) < 8 || pair.most !== undefined || random.chance(0.3) ? Math.fround(value) : value,
    );
  };
  // Neighbours are often coded by their difference, so each item is a step from the one before it.
  const items = (ends: readonly [bigint, bigint] | undefined): Arg[] => {
    let last = 0n;
    // One odd item spoils a whole array, so most arrays have few, lest a slip break most cases and hide the law.
    const isWalk = random.chance(0.8);
    return Array.from({ length: random.chance(0.9) ? random.between(1, 8) : random.between(9, 140) }, () => {
      if (!ends) return real();
      const next = isWalk
        ? last + (random.chance(0.12) ? integerIn(random, [-256n, 256n]) : BigInt(random.between(-9, 9)))
        : integerIn(random, ends);
      last = next < ends[0] || next > ends[1] ? last : next;
      return exactly(last);
    });
  };
  const value: Arg = domain
    ? exactly(integerIn(random, domain))
    : type.kind === 'float'
      ? real()
      : put.contract.roles[pair.value]?.kind === 'array'
        ? { kind: 'array', items: items(item?.kind === 'int' ? endsOf(item) : undefined) }
        : payload(generator, item?.spelling.includes('unsigned') === false && item.kind !== 'void');
  return putting(traits, pair, value, width ?? tagFor(random, put), tagFor(random, put));
}

/** The steps that make a writer and these calls on it. Empty if one of them is not valid. */
export function messageSteps(traits: ApiTraits, generator: Generator, writings: readonly Writing[]): Step[] {
  const first = traits.spec.get(writings[0]?.op ?? '');
  const draft = new Builder(generator);
  const writer = draft.call(first)?.args[traits.dataflow(first).subject];
  const builder = new Builder(generator, nextId(draft.steps), LONGEST_BASE);
  for (const step of draft.steps.slice(0, -1)) builder.keep(step);
  const isValid = writings.every(({ op, args = [] }) => {
    const callable = traits.spec.get(op);
    return builder.complete(
      callable,
      callable.params.map((_, index) => (index === traits.dataflow(callable).subject ? writer : args[index])),
      Number.POSITIVE_INFINITY,
    );
  });
  return writer?.kind === 'ref' && isValid ? builder.steps : [];
}

/** The last call of the law's own put is to be the anchor. */
export function messageBase(traits: ApiTraits, generator: Generator, { pairs, grouping }: MessageLaw): Step[] {
  const { random } = generator;
  const [own, ...others] = pairs;
  const begin = (op: string): Writing => {
    const callable = traits.spec.get(op);
    return {
      op,
      args: callable.contract.roles.map(({ kind }) =>
        kind === 'number' ? number(tagFor(random, callable)) : undefined,
      ),
    };
  };
  const some = (count: number, among: readonly PutAndGet[]): Writing[] =>
    Array.from({ length: count }, (): Writing[] => {
      const pair = random.pick(among);
      if (grouping && random.chance(0.35))
        return [
          random.chance(0.55) ? begin(grouping.begin) : { op: (random.chance(0.5) && grouping.cancel) || grouping.end },
        ];
      return pair ? [anyPut(traits, generator, pair)] : [];
    }).flat();
  return messageSteps(traits, generator, [
    ...some(random.below(7), pairs),
    anyPut(traits, generator, own),
    ...some(random.below(3), others),
  ]);
}
