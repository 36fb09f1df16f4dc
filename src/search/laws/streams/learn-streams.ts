// Finds the streams of a library, the likeliest first, and then the laws of each.
import { PIPE } from '../../../program/pipes.js';
import { isNamedFeeder } from '../../../relations/kinds/streamed.js';
import { inputsOf, objectsOf, wholeOf } from '../../../relations/streams/flow.js';
import type { Learner } from '../learning.js';
import { findStream, type Stream } from './find-stream.js';
import { findEncoder, findWholeDecoder } from './inverses.js';
import { addBounds, addCounts, addOneShot, addRestarts, addStreamed } from './own-laws.js';
import { Surveyor } from './surveyor.js';

/** How many feeds are tried in one round. */
const MOST_FEEDS = 24;

export const learnStreams: Learner = async (learning) => {
  const { oracles, generator, settled, favourites } = learning;
  const { traits } = oracles;
  if (!traits.spec.find(PIPE.open)) return [];
  const ports = generator.catalogue.functions
    .filter((each) => traits.calls.includes(each))
    .flatMap((callable) =>
      inputsOf(traits, callable).map((input) => ({
        callable,
        input,
        isWhole: objectsOf(traits, callable).subject < 0,
      })),
    );
  const wholes = ports.filter(({ isWhole }) => isWhole).map(({ callable, input }) => wholeOf(traits, callable, input));
  const rank = ({ callable, input }: (typeof ports)[number]): number => {
    const { outputs, inputs } = traits.dataflow(callable);
    const isLikely =
      input < 0 || inputs.some(({ length }) => length !== undefined) || outputs.some(({ kind }) => kind === 'bytes');
    return (
      4 * Number(favourites.includes(callable.name)) + 2 * Number(isNamedFeeder(traits, callable)) + Number(isLikely)
    );
  };
  const isSetting = ({ callable, input }: (typeof ports)[number]): boolean =>
    callable.contract.roles[input]?.kind === 'number' && traits.does(callable, 'sets');
  const feeds = ports
    .filter((port) => !isSetting(port))
    .filter(
      ({ callable, isWhole }) => !isWhole && !settled.has(`stream ${callable.name}`) && !traits.isConst(callable),
    );
  const surveyor = new Surveyor(learning);
  const streams: Stream[] = [];
  for (const { callable, input } of feeds.toSorted((a, b) => rank(b) - rank(a)).slice(0, MOST_FEEDS)) {
    if (learning.isOver()) break;
    const found = await findStream(surveyor, { op: callable.name, input });
    // One that refuses much may only lack valid inputs, which a later round's corpus has.
    if (found === 'none' || found?.isPicky === false) settled.add(`stream ${callable.name}`);
    if (found && found !== 'none') streams.push(found);
  }
  for (const stream of streams.toSorted((a, b) => Number(b.isPicky) - Number(a.isPicky)))
    if (
      (stream.isCoder || stream.isPicky) &&
      !stream.law.flow.isFramed &&
      !streams.some(({ law }) => law.source?.flow === stream.law.flow)
    )
      await findEncoder(surveyor, stream, streams, wholes);
  for (const stream of streams) {
    const { law, isCoder } = stream;
    const isStreamed = !law.flow.isFramed && (await addStreamed(surveyor, stream));
    if (isCoder && !law.source && !streams.some((each) => each.law.source?.flow === law.flow))
      await findWholeDecoder(surveyor, stream, wholes);
    if (isCoder && law.flow.isFramed) await addCounts(surveyor, stream);
    if (!isStreamed) continue;
    settled.add(`stream ${stream.feeder.name}`);
    await addOneShot(surveyor, stream, wholes);
    if (law.kind === 'store') continue;
    await addRestarts(surveyor, stream);
    await addCounts(surveyor, stream);
    if (isCoder && !law.source) await addBounds(surveyor, stream);
  }
  return surveyor.laws;
};
