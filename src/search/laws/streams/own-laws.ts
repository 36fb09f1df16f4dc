// Finds the laws of one stream: with itself, and with the functions beside it.
import { saying } from '../../../contracts/docs/phrases.js';
import type { Callable } from '../../../program/api-spec.js';
import { named } from '../../../program/lexicon.js';
import { text } from '../../../program/sequence.js';
import { areNamedAlike, compareWithWhole } from '../../../relations/kinds/one-shot.js';
import { checkBound, sizePosition } from '../../../relations/kinds/stream-bound.js';
import { checkCount } from '../../../relations/kinds/stream-count.js';
import { compareAfterReset, compareWithCopy } from '../../../relations/kinds/stream-restart.js';
import { compareCuts, isNamedFeeder } from '../../../relations/kinds/streamed.js';
import { type Flow, isByteFeed, objectsOf, observersOf } from '../../../relations/streams/flow.js';
import { replanned, sight, tallyOf, varietyOf } from './trials.js';
import { type Stream } from './find-stream.js';
import { type LawTest, MOST_PARTNERS, partnersOf, SHARE, Surveyor } from './surveyor.js';

/** With how many sets of options a store is probed, and a piece that holds all of a probe. */
const [MOST_PROBED, WHOLE] = [3, 8];

/** Whether the cuts make no difference. */
export async function addStreamed(surveyor: Surveyor, { feeder, law, bases }: Stream): Promise<boolean> {
  const { flow } = law;
  if (law.kind === 'store') {
    // What a store shows may depend on its options alone. To refuse an input for lack of room shows nothing of it.
    const showsInput = async (base: Stream['bases'][number]): Promise<boolean> => {
      const cases = ['a', 'other', '1,2\n'].map((data) => replanned(base, { data: text(data), first: WHOLE }));
      const sightings = await sight(surveyor.learning, cases, (test) => compareCuts(test, { ...law, views: ['*'] }));
      const taken = sightings.filter(({ hasStopped }) => !hasStopped);
      return varietyOf(taken, ({ size, held }) => `${size} ${[...held.values()].join()}`) > 1;
    };
    let isShown = false;
    for (const base of bases.slice(0, MOST_PROBED)) isShown ||= await showsInput(base);
    if (!isShown) return false;
  }
  const isHinted = isNamedFeeder(surveyor.traits, feeder) || saying([feeder], 'inPieces') !== undefined;
  const found = await surveyor.survey(feeder.name, law, compareCuts, isHinted);
  // What holds its input until it is drained may overflow, and have no way to say so.
  const mayOverflow = flow.drain && !flow.feed.taken && !flow.feed.good && !found?.law.isSure;
  const hasChoice = !isByteFeed(surveyor.traits, flow.feed) || flow.leastRoom !== undefined;
  if (found && !mayOverflow && hasChoice) surveyor.add('streamed', [feeder.name], found.law);
  return found !== undefined;
}

export async function addOneShot(surveyor: Surveyor, { feeder, law }: Stream, wholes: readonly Flow[]): Promise<void> {
  const { traits } = surveyor;
  const { flow } = law;
  const gives = (callable: Callable): boolean =>
    traits.dataflow(callable).inputs.length === 0 && traits.dataflow(callable).outputs[0]?.kind === 'number';
  const ends = [
    ...(flow.finish ? [traits.spec.get(flow.finish.op)] : []),
    ...traits.observerCalls(objectsOf(traits, feeder).type),
  ];
  const values = ends
    .filter(gives)
    .slice(0, 3)
    .map(({ name }) => name);
  const hasBytes = law.kind !== 'store';
  for (const other of partnersOf(wholes, feeder, ({ feed }) => feed.op)) {
    const whole = traits.spec.get(other.feed.op);
    for (const form of other.feed.output ? (hasBytes ? [undefined] : []) : values) {
      const matched = await surveyor.matchingFor(whole.name, { ...law, other, form }, compareWithWhole);
      const found =
        matched && (await surveyor.survey(whole.name, matched, compareWithWhole, areNamedAlike(whole, feeder)));
      const last = form ?? (flow.finish ?? flow.drain ?? flow.feed).op;
      if (found) return surveyor.add('one-shot', [whole.name, flow.start ?? feeder.name, feeder.name, last], found.law);
    }
  }
}

export async function addRestarts(surveyor: Surveyor, { feeder, law, bases }: Stream): Promise<void> {
  const { traits } = surveyor;
  const { type } = objectsOf(traits, feeder);
  const own = [law.flow.feed, law.flow.drain, law.flow.finish].map((port) => port?.op);
  const others = traits
    .on(type)
    .filter((each) => !own.includes(each.name) && traits.dataflow(each).inputs.length === 0);
  const copies = others.filter((each) => traits.dataflow(each).outputs.some(({ object }) => object === type));
  const resets = others.filter(
    (each) => each.params.length === 1 && !traits.isQuery(each) && each.contract.yields.length === 0,
  );
  const unreset =
    resets.length > 0
      ? await sight(surveyor.learning, bases, (test) => compareAfterReset(test, { ...law, views: ['*'] }))
      : [];
  for (const other of partnersOf(
    [...copies, ...(unreset.some(({ broken }) => broken.size > 0) ? resets : [])],
    feeder,
    ({ name }) => name,
  )) {
    const test: LawTest = (each, tried) =>
      (copies.includes(other) ? compareWithCopy : compareAfterReset)(each, tried, other);
    const isNamed = traits.does(other, 'copies', 'resets');
    const found =
      (isNamed || (await surveyor.glance(bases, law, test))) &&
      (await surveyor.survey(feeder.name, law, test, isNamed));
    if (found && (isNamed || found.law.isSure)) surveyor.add('stream-restart', [feeder.name, other.name], found.law);
  }
}

export async function addCounts(surveyor: Surveyor, { feeder, law, bases }: Stream): Promise<void> {
  const { traits } = surveyor;
  const counters = observersOf(traits, objectsOf(traits, feeder).type).filter(
    ({ params, operation }) => params.length === 1 && operation.result.kind === 'int',
  );
  for (const counter of counters
    .filter((each) => traits.does(each, 'runningTotal'))
    .concat(counters)
    .slice(0, MOST_PARTNERS)) {
    const test: LawTest = (each, tried) => checkCount(each, tried, counter);
    const isTotal = traits.does(counter, 'runningTotal');
    for (const form of ['input', 'output']) {
      const isKnown = surveyor.laws.some(
        ({ functions }) => functions[0] === feeder.name && functions[1] === counter.name,
      );
      const found =
        !isKnown &&
        (await surveyor.glance(bases, { ...law, form }, test)) &&
        (await surveyor.survey(feeder.name, { ...law, form }, test, false, isTotal));
      // A count of characters or of columns equals that of bytes, until it does not.
      const least = isTotal ? SHARE.plain : 1;
      if (found && tallyOf(found.sightings, 'value').share >= least)
        surveyor.add('stream-count', [feeder.name, counter.name], found.law);
    }
  }
}

/** Any large figure is a bound, so one counts only if it comes close, or is named for this stream. */
export async function addBounds(surveyor: Surveyor, { feeder, law }: Stream): Promise<void> {
  const { traits } = surveyor;
  const { type } = objectsOf(traits, feeder);
  const sizers = traits.calls.filter(
    (each) =>
      sizePosition(each) !== undefined &&
      each !== feeder &&
      (traits.typeOf(each) === undefined || traits.typeOf(each) === type || traits.isConst(each)),
  );
  for (const bound of partnersOf(
    sizers.filter((each) => named('bound', each.name) || traits.isQuery(each)),
    feeder,
    ({ name }) => name,
  )) {
    const test: LawTest = (each, tried) => checkBound(each, tried, bound);
    const matched = await surveyor.matchingFor(bound.name, { flow: law.flow }, test);
    const isNamed = named('bound', bound.name) && bound.name.startsWith(feeder.name);
    const found = matched && (await surveyor.survey(bound.name, matched, test, isNamed));
    if (!found) continue;
    const isExact = tallyOf(found.sightings, 'exact').share >= SHARE.hinted;
    if (isNamed || tallyOf(found.sightings, 'close').share >= SHARE.plain)
      surveyor.add('stream-bound', [bound.name, feeder.name], { ...found.law, views: isExact ? ['exact'] : [] });
  }
}
