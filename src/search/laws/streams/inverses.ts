// Finds which stream, or function of a whole buffer, decodes what another encodes.
import { areNamedInverses, encodeThenDecode } from '../../../relations/kinds/stream-round-trip.js';
import { type BaseSequence } from '../../../relations/relation-test.js';
import { type Flow } from '../../../relations/streams/flow.js';
import { MATCHINGS } from '../../../relations/streams/options.js';
import type { FlowSource } from '../../../relations/streams/stream-case.js';
import { fitFlow } from './fit-flow.js';
import { type Stream } from './find-stream.js';
import { partnersOf, Surveyor } from './surveyor.js';

/** For how many encoders a decoder is fitted again. */
const MOST_REFITS = 2;

async function addRoundTrip(
  surveyor: Surveyor,
  encoder: Flow,
  decoder: Flow,
  bases?: readonly BaseSequence[],
): Promise<FlowSource | undefined> {
  const ops = [encoder.feed.op, decoder.feed.op] as const;
  const law = await surveyor.matchingFor(ops[0], { flow: encoder, other: decoder }, encodeThenDecode, bases);
  const isNamed = areNamedInverses(surveyor.traits.spec.get(ops[0]), surveyor.traits.spec.get(ops[1]));
  const found = law && (await surveyor.survey(ops[0], law, encodeThenDecode, isNamed));
  if (found) surveyor.add('stream-round-trip', ops, found.law);
  return law && (found ?? isNamed) ? { flow: encoder, matching: law.matching ?? MATCHINGS[0] } : undefined;
}

/** A decoder shows how it works only on what its encoder wrote, so one that refuses much is fitted again on that. */
export async function findEncoder(
  surveyor: Surveyor,
  decoder: Stream,
  streams: readonly Stream[],
  wholes: readonly Flow[],
): Promise<void> {
  const encoders = [
    ...streams.filter((each) => each !== decoder && each.isCoder && !each.law.source).map(({ law }) => law.flow),
    ...wholes.filter(({ feed }) => feed.output),
  ];
  const rank = ({ feed }: Flow): number => Number(areNamedInverses(surveyor.traits.spec.get(feed.op), decoder.feeder));
  for (const [index, encoder] of partnersOf(encoders, decoder.feeder, ({ feed }) => feed.op)
    .toSorted((a, b) => rank(b) - rank(a))
    .entries()) {
    const { op, input } = decoder.law.flow.feed;
    const guess = { flow: encoder, matching: MATCHINGS[0] };
    const refit =
      decoder.isPicky && index < MOST_REFITS
        ? await fitFlow(surveyor.learning, { op, input }, decoder.bases, guess)
        : undefined;
    const flow = refit?.sightings.length ? refit.flow : decoder.law.flow;
    const source = await addRoundTrip(surveyor, encoder, flow, streams.find(({ law }) => law.flow === encoder)?.bases);
    if (!source) continue;
    decoder.law = { flow, source, kind: 'coder' };
    return;
  }
}

export async function findWholeDecoder(
  surveyor: Surveyor,
  { feeder, law, bases }: Stream,
  wholes: readonly Flow[],
): Promise<void> {
  for (const whole of partnersOf(
    wholes.filter(({ feed }) => feed.output),
    feeder,
    ({ feed }) => feed.op,
  ))
    if (await addRoundTrip(surveyor, law.flow, whole, bases)) return;
}
