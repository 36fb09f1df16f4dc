// Finds how the bytes of a writer get to a reader.
import type { Callable } from '../../../program/api-spec.js';
import { type MessageLaw } from '../../../relations/kinds/write-read.js';
import { closingsOf, type Wire, wiresOf } from '../../../relations/messages/wire.js';
import { typeAt } from '../../../relations/streams/flow.js';
import { pairsFor } from './fit-pair.js';
import { CASES, MessageTrials, MOST } from './message-trials.js';

/** A reader, and the type on which its gets are called. */
interface Reading {
  readonly reader: string;
  readonly next?: string;
  readonly holder: string;
}

/** The reader itself, or a struct that one of its calls fills or gives. */
function readingsOf(trials: MessageTrials, reader: string): Reading[] {
  const { traits } = trials;
  const movers = traits
    .on(reader)
    .filter((each) => !traits.isConst(each) && traits.dataflow(each).inputs.every(({ kind }) => kind === 'object'));
  const given = (each: Callable): string[] => [
    ...each.params.flatMap((_, at) => typeAt(each, at) ?? []),
    ...each.contract.yields.map(({ type }) => type),
  ];
  const fillers = movers.flatMap((each) =>
    given(each)
      .filter((type) => type !== reader && traits.on(type).length > 0)
      .map((holder) => ({ reader, next: each.name, holder })),
  );
  const steppers = movers
    .filter((each) => each.params.length === 1 && reader !== trials.writer)
    .map(({ name }) => ({ reader, next: name, holder: reader }));
  return [{ reader, holder: reader }, ...fillers.slice(0, 2), ...steppers.slice(0, 2)];
}

export async function findWire(
  trials: MessageTrials,
  readers: readonly string[],
): Promise<{ wire: Wire; holder: string } | undefined> {
  const { traits, writer } = trials;
  const probes = trials.puts
    .toSorted((a, b) => Number(traits.does(b, 'puts')) - Number(traits.does(a, 'puts')))
    .slice(0, MOST.probes);
  const tries = readers
    .flatMap((type) => readingsOf(trials, type))
    .flatMap(({ reader, next, holder }) => {
      const pairs = probes.flatMap((put) => pairsFor(trials, put, holder, MOST.gets));
      return (pairs.length > 0 ? wiresOf(traits, writer, reader) : []).flatMap((bare) => {
        const closings = closingsOf(traits, writer, bare.bytes).filter(({ size }) =>
          bare.reopen === undefined || !bare.bytes ? !size : true,
        );
        return closings.map((closing, place) => ({ wire: { ...bare, ...closing, next }, holder, pairs, place }));
      });
    });
  let left = MOST.wires;
  for (const { wire, holder, pairs } of tries.toSorted((a, b) => a.place - b.place)) {
    left -= pairs.length;
    if (left < 0 || trials.learning.isOver()) break;
    if ((await trials.passing(pairs, (pair) => trials.short(wire, pair))).length > 0) return { wire, holder };
  }
  return undefined;
}

/** A flush and a size matter only to some values, so the wire is chosen again with all the pairs. */
export async function refine(trials: MessageTrials, wire: Wire, pairs: MessageLaw['pairs']): Promise<Wire> {
  const closings =
    wire.reopen === undefined
      ? []
      : closingsOf(trials.traits, trials.writer, wire.bytes).map((closing) => ({ ...wire, ...closing }));
  const working = await trials.passing(closings, (each) => trials.short(each, pairs[0]));
  const bases = pairs
    .slice(0, MOST.mixed)
    .flatMap((pair) => trials.varied({ wire, pairs: [pair, ...pairs] }, Math.ceil(CASES.survey / pairs.length)));
  let best = { wire, share: -1 };
  for (const each of working.slice(0, MOST.rivals)) {
    const share =
      best.share < 1 ? await trials.share(bases.map(({ law, base }) => ({ law: { ...law, wire: each }, base }))) : 0;
    if (share > best.share) best = { wire: each, share };
  }
  return best.wire;
}
