// Finds the calls by which a stream is fed, drained and finished, by trying one change to its flow at a time.
import { isTruthType } from '../../../program/failure.js';
import { groupBy } from '../../../program/lists.js';
import { RESULT } from '../../../program/sequence.js';
import { isStatus } from '../../../relations/dataflow.js';
import { type BaseSequence, need } from '../../../relations/relation-test.js';
import {
  endsOf,
  type Flow,
  feedsOf,
  isByteFeed,
  isFixed,
  looksOf,
  objectsOf,
  type FlowPort,
  SOURCE,
  type Statuses,
  UNLIMITED,
} from '../../../relations/streams/flow.js';
import { closestTo } from '../../../relations/streams/laws.js';
import { LISTENING } from '../../../relations/streams/options.js';
import type { FlowSource } from '../../../relations/streams/stream-case.js';
import type { Learning } from '../learning.js';
import { isUnbroken, varietyOf } from './trials.js';
import { type Fit, FlowFitter } from './flow-fitter.js';
import { findGoodEnding, findGoodStatuses, findLeastRoom, repeatsOf } from './fit-statuses.js';

/** The statuses with which a feed may say that an item is ready. */
const STOPS: readonly Statuses[] = [
  [1, 1],
  [2, 2],
  [0, 0],
];
const MOST_ENDS = 16;
const MOST_BEGINS = 6;
const MOST_READINGS = 3;
const MOST_LOOKS = 8;
/** In this many cases, the cuts may leave a writer's output the same by chance. */
const MOST_BY_CHANCE = 2;

/** A parser may only say that an item is ready, and leave it to other calls to show it. */
async function findLooks(fitter: FlowFitter): Promise<void> {
  const { traits, strict } = fitter.learning.oracles;
  const side = fitter.flow.drain ? 'drain' : 'feed';
  const port = need(fitter.flow[side]);
  const callable = strict.get(port.op);
  const all = looksOf(traits, objectsOf(traits, callable).type)
    .toSorted(([a], [b]) => Number(!a?.output) - Number(!b?.output))
    .slice(0, MOST_LOOKS);
  const showing = (when: Statuses, looks: readonly FlowPort[]): Partial<Flow> => ({
    [side]: { ...port, shows: { when, looks } },
  });
  // A feed that stops after each item has a status for that, beside those for no item and for an error.
  const stops = isByteFeed(traits, port) || (port.taken && port.taken.at !== RESULT);
  const own = stops && !isTruthType(callable.operation.result) ? STOPS : [];
  const whens = port.again === undefined ? own : port.again === 'output' ? [] : [port.again];
  if (callable.operation.result.kind !== 'int' || (fitter.hasOutput && !port.again)) return;
  await fitter.improve(whens.flatMap((when) => all.slice(0, MOST_READINGS).map((looks) => showing(when, looks))));
  // The others are numbers, such as the item's line. Each is kept unless the cuts change it.
  const steady = ({ sightings }: Fit): number => sightings.filter(({ broken }) => broken.size === 0).length;
  for (const looks of all.filter(([first]) => !first?.output)) {
    const { when = port.again, looks: known = [] } = fitter.flow[side]?.shows ?? {};
    if (when === undefined || when === 'output' || known.includes(need(looks[0]))) continue;
    const fit = await fitter.see({ ...fitter.flow, ...showing(when, [...known, ...looks]) });
    if (steady(fit) >= Math.max(1, steady(fitter.best))) fitter.best = fit;
  }
}

async function findEnds(fitter: FlowFitter, feeds: readonly Pick<Flow, 'feed'>[]): Promise<void> {
  const { traits, strict } = fitter.learning.oracles;
  const { feed } = fitter.flow;
  const all = closestTo(feed.op, endsOf(traits, feed), ({ op }) => op);
  const onlyShows = ({ op }: FlowPort): boolean => traits.isConst(strict.get(op));
  const ends = all.filter((port) => !onlyShows(port) && port.op !== fitter.flow.begin?.op).slice(0, MOST_ENDS);
  const tells = ({ op, output }: FlowPort): boolean =>
    output !== undefined || strict.get(op).params.length > 1 || !isStatus(strict.get(op));
  const drains = ends.filter(
    (port) => !port.flag && !isFixed(traits, port) && (fitter.flow.isFramed ? port.output : tells(port)),
  );
  const loops = drains.flatMap((port) => repeatsOf(fitter, port).map((again) => ({ drain: { ...port, again } })));
  // Until there is output, nothing shows how the feed counts.
  const withFeeds = (changes: readonly Partial<Flow>[]): Partial<Flow>[] =>
    (fitter.hasOutput ? [{}] : feeds.slice(0, MOST_READINGS)).flatMap((each) =>
      changes.map((change) => ({ ...each, ...change })),
    );
  if (!fitter.hasOutput) await fitter.improve(withFeeds(loops));
  const others = ends.filter(
    (port) => port.op !== fitter.flow.drain?.op && !(fitter.hasOutput && isFixed(traits, port)),
  );
  await fitter.improve(withFeeds(others.map((finish) => ({ finish }))));
  // A compressor may give nothing until it is both finished and drained.
  const quiet = ends.filter(({ op }) => drains.every((each) => each.op !== op || !each.output));
  const pairs = loops
    .filter(({ drain }) => drain.output?.count)
    .flatMap((loop) => quiet.map((finish) => ({ ...loop, finish })));
  if (!fitter.hasOutput) await fitter.improve(pairs.slice(0, 2 * MOST_ENDS));
  if (!fitter.flow.isFramed) await findLooks(fitter);
  // The output may be kept inside, to be shown at the end.
  if (!fitter.hasOutput && !fitter.flow.finish)
    await fitter.improve(
      all
        .filter((port) => onlyShows(port) && port.output)
        .slice(0, MOST_ENDS)
        .map((finish) => ({ finish })),
    );
  if (fitter.flow.isFramed)
    await fitter.improve(ends.filter(({ op, flag }) => !flag && op !== fitter.flow.finish?.op).map((end) => ({ end })));
}

async function findBeginning(fitter: FlowFitter): Promise<boolean> {
  const { traits, strict } = fitter.learning.oracles;
  const begins = endsOf(traits, fitter.flow.feed).filter(({ op, flag }) => !flag && !traits.isQuery(strict.get(op)));
  await fitter.improve(begins.slice(0, MOST_BEGINS).map((begin) => ({ begin, drain: undefined, finish: undefined })));
  return fitter.flow.begin !== undefined;
}

async function fitReader(fitter: FlowFitter): Promise<void> {
  await findLooks(fitter);
  findGoodEnding(fitter);
}

/** False if it takes no input. */
async function fitFed(fitter: FlowFitter, feeds: readonly Pick<Flow, 'feed'>[]): Promise<boolean> {
  const takesNothing = (): boolean => fitter.best.sightings.every(({ taken }) => taken === 0);
  // It may refuse all input until a frame is opened.
  if (takesNothing()) await findBeginning(fitter);
  if (takesNothing()) return false;
  const scripts = LISTENING.filter((script) => fitter.callbacksWith(script).length > 0);
  await fitter.improve(
    scripts.map((script) => ({ script })),
    true,
  );
  await findEnds(fitter, feeds);
  const mayGive = scripts.length > 0 || fitter.flow.feed.output;
  if (!fitter.hasOutput && mayGive && !fitter.flow.begin && (await findBeginning(fitter)))
    await findEnds(fitter, feeds);
  await findGoodStatuses(fitter);
  findGoodEnding(fitter);
  if (fitter.hasOutput) await findLeastRoom(fitter);
  await fitter.allow([{ ...fitter.flow, takesEmpty: true }], { first: 0 });
  return true;
}

async function fitCalls(fitter: FlowFitter): Promise<Fit | undefined> {
  const { traits, strict } = fitter.learning.oracles;
  const { op, input = 0 } = fitter.flow.feed;
  const feeder = strict.get(op);
  const good: Statuses | undefined = feeder.operation.result.kind === 'int' ? [0, UNLIMITED] : undefined;
  const readings = feedsOf(traits, feeder, input);
  // A result of 1 for success would pass for a count, of a call that takes one byte at a time.
  const isCounting = ({ taken }: FlowPort): boolean => taken?.at === RESULT;
  const plain = readings.some(isCounting) ? await fitter.see({ ...fitter.flow, feed: { op, input, good } }) : undefined;
  const isAlwaysOne = plain?.sightings.length && plain.sightings.every(({ status }) => status === 1);
  const feeds = readings
    .filter((feed) => !(isAlwaysOne && isCounting(feed)))
    .flatMap((feed) =>
      (input === SOURCE ? repeatsOf(fitter, feed) : [undefined]).map((again) => ({ feed: { ...feed, good, again } })),
    );
  await fitter.improve(feeds, true);
  if (input === SOURCE) await fitReader(fitter);
  else if (!(await fitFed(fitter, feeds))) return fitter.source ? undefined : fitter.best;
  const { type } = objectsOf(traits, feeder);
  const makers = fitter.best.sightings.flatMap(({ base }) =>
    base.steps.filter(
      (step) =>
        strict.get(step.op).operation.kind !== 'construct' &&
        strict.get(step.op).contract.yields.some((made) => made.type === type),
    ),
  );
  const [start] = [...groupBy(makers, (step) => step.op)].toSorted(([, a], [, b]) => b.length - a.length)[0] ?? [];
  return { ...fitter.best, flow: { ...fitter.flow, start } };
}

/** `bases` are short cases with valid options. */
export async function fitFlow(
  learning: Learning,
  feed: FlowPort,
  bases: readonly BaseSequence[],
  source?: FlowSource,
): Promise<Fit | undefined> {
  const fitter = new FlowFitter(learning, bases, { feed }, source);
  const fit = await fitCalls(fitter);
  const sizes = varietyOf(fit?.sightings.filter(isUnbroken) ?? [], ({ size }) => (size > 0 ? `${size}` : undefined));
  return fitter.mayBeFramed && !source && feed.input !== SOURCE && sizes <= MOST_BY_CHANCE
    ? fitCalls(new FlowFitter(learning, bases, { feed, isFramed: true }))
    : fit;
}
