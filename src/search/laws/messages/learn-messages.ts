// Finds the writers and readers of a library: the wire between them, which get reads back which put, and their groups.
import type { Callable } from '../../../program/api-spec.js';
import type { FoundLaw } from '../../../program/contract.js';
import { groupBy } from '../../../program/lists.js';
import { areNamedAsPair, type MessageLaw } from '../../../relations/kinds/write-read.js';
import { isPut, type PutAndGet } from '../../../relations/messages/pairs.js';
import { makersOf } from '../../../relations/messages/wire.js';
import { closestTo } from '../../../relations/streams/laws.js';
import type { Learner } from '../learning.js';
import { findGrouping } from './fit-nesting.js';
import { findConversions, findPair } from './fit-pair.js';
import { findWire, refine } from './fit-wire.js';
import { CASES, MessageTrials, MOST } from './message-trials.js';

const SHARE = { named: 0.5, plain: 0.8, sure: 0.95 };

async function lawsOf(trials: MessageTrials, readers: readonly string[]): Promise<FoundLaw[]> {
  const { traits } = trials;
  const found = await findWire(trials, readers);
  if (!found) return [];
  const all: PutAndGet[] = [];
  for (const put of trials.puts) {
    const pair = await findPair(trials, found.wire, put, found.holder);
    if (pair) all.push(pair);
  }
  const [first, ...rest] = all;
  const kinds = groupBy(all, ({ put, value }) => traits.spec.get(put).params[value]?.type.spelling);
  // One object that gives back values of one kind is a queue.
  if (!first || (found.wire.reopen === undefined && kinds.size < 2)) return [];
  const wire = await refine(trials, found.wire, [first, ...rest]);
  const grouping = await findGrouping(trials, wire, [first, ...rest], found.holder);
  const laws: FoundLaw[] = [];
  // A conversion goes wrong at the ends of a type, which only the widest puts reach.
  const widthOf = ({ put, value }: PutAndGet): number => {
    const type = traits.spec.get(put).params[value]?.type;
    return type?.kind === 'int' ? type.bytes : 0;
  };
  const conversions: PutAndGet[] = [];
  for (const pair of all.filter((each) => widthOf(each) === Math.max(1, ...all.map(widthOf))))
    conversions.push(...(await findConversions(trials, wire, pair, found.holder)));
  for (const pair of [...all, ...conversions]) {
    const mixed = pair.converts ? [] : all.filter((each) => each !== pair);
    const others = trials.learning.generator.random.shuffled(mixed).slice(0, MOST.mixed);
    const isNamed = areNamedAsPair(traits, traits.spec.get(pair.put), traits.spec.get(pair.get));
    // Some values cannot follow others by design, as bytes may not follow bits, and are then tested alone.
    const choices: MessageLaw[] = [
      { wire, pairs: [pair, ...others], grouping },
      { wire, pairs: [pair] },
    ];
    for (const [index, law] of choices.entries()) {
      const share = await trials.share(trials.varied(law, CASES.survey));
      if (share < (isNamed && index > 0 ? SHARE.named : SHARE.plain)) continue;
      laws.push({
        relation: 'write-read',
        functions: [pair.put, pair.get],
        variant: JSON.stringify({ ...law, isSure: share >= SHARE.sure }),
      });
      break;
    }
  }
  return laws;
}

export const learnMessages: Learner = async (learning) => {
  const { oracles, generator, settled, favourites } = learning;
  const { traits } = oracles;
  const usable = generator.catalogue.functions.filter((each) => traits.calls.includes(each));
  const types = [...new Set(usable.flatMap((each) => traits.typeOf(each) ?? []))];
  const writers = [
    ...groupBy(
      usable.filter((each) => isPut(traits, each)),
      (each) => traits.typeOf(each) ?? '',
    ),
  ].filter(([type]) => !settled.has(`writer ${type}`));
  const rank = (puts: readonly Callable[]): number =>
    puts.filter((each) => traits.does(each, 'puts')).length +
    100 * Number(puts.some(({ name }) => favourites.includes(name)));
  const laws: FoundLaw[] = [];
  for (const [writer, puts] of writers.toSorted(([, a], [, b]) => rank(b) - rank(a)).slice(0, MOST.writers)) {
    if (learning.isOver()) break;
    const takesBytes = (type: string): boolean => makersOf(traits, type).some(({ params }) => params.length > 0);
    const others = closestTo(
      writer,
      types.filter((type) => type !== writer),
      String,
    );
    const readers = [
      ...others
        .slice(0, 4 * MOST.readers)
        .filter(takesBytes)
        .slice(0, MOST.readers),
      ...(puts.length > 1 ? [writer] : []),
    ];
    laws.push(...(await lawsOf(new MessageTrials(learning, writer), readers)));
    if (!learning.isOver()) settled.add(`writer ${writer}`);
  }
  return laws;
};
