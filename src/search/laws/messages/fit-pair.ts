// Finds the get that reads back what a put wrote, and the values for which it is meant to.
import { quotesOf } from '../../../contracts/docs/phrases.js';
import { sizeOf } from '../../../program/api.js';
import type { Callable } from '../../../program/api-spec.js';
import { exactly } from '../../../program/integers.js';
import { type Arg, number } from '../../../program/sequence.js';
import { areNamedAsPair } from '../../../relations/kinds/write-read.js';
import {
  canGive,
  domainOf,
  givenType,
  type PutAndGet,
  pairsOf,
  sharedPosition,
} from '../../../relations/messages/pairs.js';
import { type Wire } from '../../../relations/messages/wire.js';
import { kinship } from '../../../relations/streams/laws.js';
import { CASES, MessageTrials, MOST } from './message-trials.js';

/** Widths that a value often has though its type is wider. Any other must be named, or stand in the docs. */
const COMMON = [8, 16, 24, 255, 65_535];

export function pairsFor(trials: MessageTrials, put: Callable, holder: string, most: number): PutAndGet[] {
  const rank = (get: Callable): number =>
    10 * Number(areNamedAsPair(trials.traits, put, get)) +
    kinship(put, get) +
    Number(get.params.length === put.params.length) / 20;
  const gets = trials.traits.on(holder).toSorted((a, b) => rank(b) - rank(a));
  return gets
    .map((get) => pairsOf(trials.traits, put, get))
    .filter(({ length }) => length > 0)
    .slice(0, most)
    .flat();
}

/** The pair with what its shared number is for, and with the limits that it has by design. */
async function withDomain(trials: MessageTrials, wire: Wire, pair: PutAndGet): Promise<PutAndGet> {
  const { traits } = trials;
  const [put, get] = [traits.spec.get(pair.put), traits.spec.get(pair.get)];
  const type = put.params[pair.value]?.type ?? put.operation.result;
  const carrying = (values: readonly (readonly [Arg, number])[]): Promise<(boolean | undefined)[]> =>
    trials.outcomes(values.map(([value, shared]) => trials.single(wire, pair, value, shared)));
  const said = [put, get]
    .flatMap((each) => [each.name, ...quotesOf(each).map((quote) => quote.text)])
    .flatMap((each) => each.match(/\d+/g) ?? [])
    .map(Number);
  /** The largest size that works, if the next does not and it looks meant. */
  const limitAmong = async (
    sizes: readonly number[],
    value: (size: number) => readonly [Arg, number],
  ): Promise<number | undefined> => {
    const outcomes = await carrying(sizes.map(value));
    const last = sizes[outcomes.indexOf(false) - 1];
    return last !== undefined &&
      !outcomes.slice(outcomes.indexOf(false)).includes(true) &&
      (said.includes(last) || COMMON.includes(last))
      ? last
      : undefined;
  };
  const hasShared = sharedPosition(traits, pair) !== undefined;
  if (type.kind === 'float')
    return { ...pair, most: (await carrying([[number(0.1), 8]]))[0] === false ? 32 : undefined };
  if (type.kind !== 'int') {
    const isUnchecked = put.contract.roles[pair.value]?.kind === 'bytes' && !put.contract.failure;
    const most = isUnchecked
      ? await limitAmong([255, 256, 65_535, 65_536], (size) => [{ kind: 'noise', size, symbols: 26 }, 8])
      : undefined;
    return { ...pair, most, shared: hasShared ? 'key' : undefined };
  }
  const [fits, isNegative] = await carrying([
    [number(100), 3],
    [number(-3), 7],
  ]);
  const isWidth = hasShared && !fits;
  const isNatural = type.signed && !isNegative;
  const top = 8 * Math.min(sizeOf(type), sizeOf(givenType(traits.spec, get, pair.at)));
  const widths = [...new Set([...COMMON, ...said].flatMap((bits) => [bits, bits + 1]))]
    .filter((bits) => bits > 1 && bits <= top)
    .toSorted((a, b) => a - b);
  const sign = type.signed && !isNatural ? 1 : 0;
  const most = await limitAmong(widths, (bits) => [exactly((1n << BigInt(bits - sign)) - 1n), isWidth ? bits : 8]);
  return { ...pair, most, isNatural, shared: isWidth ? 'width' : hasShared ? 'key' : undefined };
}

/** Several gets read a small value back. The true one is named so, or carries the most. */
export async function findPair(
  trials: MessageTrials,
  wire: Wire,
  put: Callable,
  holder: string,
): Promise<PutAndGet | undefined> {
  const { traits } = trials;
  const rivals = await trials.passing(
    pairsFor(trials, put, holder, MOST.rivals).filter(({ converts }) => !converts),
    (pair) => trials.short(wire, pair),
  );
  const isSameType = (pair: PutAndGet): boolean =>
    put.params[pair.value]?.type.spelling === givenType(traits.spec, traits.spec.get(pair.get), pair.at).spelling;
  const rank = (pair: PutAndGet): number =>
    2 * Number(areNamedAsPair(traits, put, traits.spec.get(pair.get))) + Number(isSameType(pair));
  const best = rivals.filter((pair) => rivals.every((other) => rank(other) <= rank(pair)));
  const scored: { pair: PutAndGet; share: number }[] = [];
  for (const rival of best.slice(0, MOST.gets)) {
    const pair = await withDomain(trials, wire, rival);
    scored.push({
      pair,
      share: best.length > 1 ? await trials.share(trials.varied({ wire, pairs: [pair] }, CASES.rival)) : 1,
    });
  }
  return scored.toSorted((a, b) => b.share - a.share)[0]?.pair;
}

/** The gets of other types that read a put's small integers too, and refuse those at its ends which they cannot hold. */
export async function findConversions(
  trials: MessageTrials,
  wire: Wire,
  own: PutAndGet,
  holder: string,
): Promise<PutAndGet[]> {
  const { traits } = trials;
  const ends = own.shared === 'width' ? undefined : domainOf(traits, own);
  const beyond = (pair: PutAndGet): bigint[] => (ends ?? []).filter((end) => !canGive(traits.spec, pair, end));
  const others = pairsFor(trials, traits.spec.get(own.put), holder, MOST.rivals)
    .filter(({ get, value }) => get !== own.get && value === own.value)
    .map(({ get, at }) => ({ ...own, get, at, converts: true }))
    .filter((pair) => beyond(pair).length > 0);
  const found: PutAndGet[] = [];
  for (const pair of await trials.passing(others, (each) => trials.short(wire, each))) {
    const refused = await trials.outcomes(beyond(pair).map((end) => trials.single(wire, pair, exactly(end), 8)));
    if (refused.every(Boolean)) found.push(pair);
  }
  return found.slice(0, MOST.gets);
}
