// Finds the streams of a library, and the laws of each: with itself, with its inverse, and with the functions beside it.
import { saying } from '../../../contracts/docs/phrases.js';
import type { Callable } from '../../../program/api-spec.js';
import type { FoundLaw } from '../../../program/contract.js';
import { allOf, builtin, valueAt } from '../../../program/expression.js';
import { named } from '../../../program/lexicon.js';
import { firstOfEach, groupBy, sum } from '../../../program/lists.js';
import { isPipeOperation, PIPE } from '../../../program/pipes.js';
import { refAt, refIn, type Step, text } from '../../../program/sequence.js';
import { areNamedAlike, compareWithWhole } from '../../../relations/kinds/one-shot.js';
import { checkBound, sizePosition } from '../../../relations/kinds/stream-bound.js';
import { checkCount } from '../../../relations/kinds/stream-count.js';
import { compareAfterReset, compareWithCopy } from '../../../relations/kinds/stream-restart.js';
import { areNamedInverses, encodeThenDecode } from '../../../relations/kinds/stream-round-trip.js';
import { compareCuts, isNamedFeeder } from '../../../relations/kinds/streamed.js';
import { type BaseSequence, need, type RelationTest } from '../../../relations/relation-test.js';
import { type Flow, inputsOf, isByteFeed, objectsOf, type FlowPort, wholeOf } from '../../../relations/streams/flow.js';
import type { FlowRun } from '../../../relations/streams/flow-run.js';
import { kinship, type StreamLaw } from '../../../relations/streams/laws.js';
import { MATCHINGS } from '../../../relations/streams/options.js';
import { ESSENTIAL, equal } from '../../../relations/streams/same-runs.js';
import type { FlowSource } from '../../../relations/streams/stream-case.js';
import type { ApiTraits } from '../../../relations/traits.js';
import type { Learner, Learning } from '../learning.js';
import { type Fit, fitFlow } from './fit-flow.js';
import { basesFor, dataSizeOf, replanned, type Sighting, sight, type Supposal, tallyOf, varietyOf } from './trials.js';

/** How many cases it takes to fit a flow, to rule a law out, and to survey one that is left. */
const CASES = { fit: 7, glance: 5, survey: 72 };
/** The share of its cases in which a law must hold: where names or docs speak for it, where not, and to be sure. */
const SHARE = { hinted: 0.4, plain: 0.85, sure: 0.96 };
/** A check that is not essential may differ by design, so it must hold this often and never break, unless it is all there is or names back it. */
const VIEW = { held: 5, broken: 0.25 };
const LEAST = { held: 8, variety: 4 };
/** How many feeds are tried in one round, how many partners for each, and how many valid settings are kept. */
const MOST = { feeds: 24, partners: 6, refits: 2, settings: 16 };
const SAMPLE = 400;
const SAME_AS_INPUT = 'same as the input';
const [SHORTEST, LONGEST] = [6, 150];

interface Stream {
  readonly feeder: Callable;
  /** Short cases with valid options. */
  readonly bases: readonly BaseSequence[];
  law: StreamLaw;
  /** It gives bytes, and not those that it was given. */
  isCoder: boolean;
  /** It refuses much of what it is given, as a decoder does. */
  isPicky: boolean;
}

type LawTest = (test: RelationTest, law: StreamLaw) => readonly FlowRun[];

class StreamLearner {
  readonly laws: FoundLaw[] = [];
  private readonly traits: ApiTraits;
  private readonly pools = new Map<string, readonly BaseSequence[]>();

  private readonly refilled = new Set<string>();

  constructor(private readonly learning: Learning) {
    this.traits = learning.oracles.traits;
  }

  private pool(op: string): readonly BaseSequence[] {
    const bases = this.pools.get(op) ?? basesFor(this.learning, op, CASES.survey);
    this.pools.set(op, bases);
    return bases;
  }

  private shortCases(op: string): BaseSequence[] {
    return this.pool(op)
      .filter((base) => dataSizeOf(base) >= SHORTEST && dataSizeOf(base) <= LONGEST)
      .map((base, index) => replanned(base, { first: 1 + (index % 3), second: 2 + (index % 5), room: 0 }));
  }

  private closest<T>(items: readonly T[], to: Callable, op: (item: T) => string): T[] {
    const near = (item: T): number => kinship({ name: op(item) }, to);
    return items.toSorted((a, b) => near(b) - near(a)).slice(0, MOST.partners);
  }

  private add(relation: string, functions: readonly string[], law: StreamLaw): void {
    this.laws.push({ relation, functions, variant: JSON.stringify(law) });
  }

  /** The share of a few cases that hold, or 0 if that is too small for a law. */
  private async glance(bases: readonly BaseSequence[], law: StreamLaw, test: LawTest): Promise<number> {
    const sightings = await sight(this.learning, bases, (own) => test(own, law));
    const { held, share } = tallyOf(sightings, 'output', 'value');
    return held > 1 && share >= SHARE.hinted ? share : 0;
  }

  private settingsIn(sightings: readonly Sighting[]): StreamLaw['settings'] {
    const steps = sightings.flatMap(({ base }) => base.steps).filter(({ op }) => !isPipeOperation(op));
    const numbersOf = ({ op, args }: Step): (number | null)[] =>
      args.map((arg, index) =>
        arg.kind === 'number' &&
        this.traits.spec.get(op).contract.roles[index]?.kind === 'number' &&
        Number.isSafeInteger(arg.value)
          ? arg.value
          : null,
      );
    const groups = groupBy(
      steps.filter((step) => numbersOf(step).filter((each) => each !== null).length > 1),
      ({ op }) => op,
    );
    // Most valid settings are alike, such as those with no flag. The ones with the rarest values are kept.
    const rarest = (lists: (number | null)[][]): (number | null)[][] => {
      const rarity = (list: (number | null)[]): number =>
        sum(list.map((value, at) => 1 / lists.filter((each) => each[at] === value).length));
      return firstOfEach(lists, String)
        .toSorted((a, b) => rarity(b) - rarity(a))
        .slice(0, MOST.settings);
    };
    return Object.fromEntries([...groups].map(([op, own]) => [op, rarest(own.map(numbersOf))]));
  }

  /** Tries all of a law's checks on varied cases. Gives the law with those that hold, if the essential ones do. */
  private async survey(
    op: string,
    law: StreamLaw,
    test: LawTest,
    isHinted: boolean,
    isLenient = false,
  ): Promise<{ law: StreamLaw; sightings: Sighting[] } | undefined> {
    const supposal: Supposal = (own) => test(own, { ...law, views: ['*'] });
    const sightings = await sight(this.learning, this.pool(op), supposal);
    // Many bases have options that are refused. Others take their place, for the surveys after this one too.
    if (sightings.length >= LEAST.held && sightings.length < CASES.survey * SHARE.plain && !this.refilled.has(op)) {
      sightings.push(...(await sight(this.learning, basesFor(this.learning, op, CASES.survey), supposal)));
      this.pools.set(op, sightings.map(({ base }) => base).slice(0, CASES.survey));
      this.refilled.add(op);
    }
    const { share } = tallyOf(sightings, ...ESSENTIAL);
    const held = sightings.filter((each) => each.held.size > 0).length;
    if (held < LEAST.held || share < (isHinted ? SHARE.hinted : SHARE.plain)) return undefined;
    const sound = sightings.filter(({ broken }) => !ESSENTIAL.some((label) => broken.has(label)));
    const showsNothing = varietyOf(sightings, ({ size, mark }) => `${size} ${mark}`) < LEAST.variety;
    const holds = (label: string): boolean => {
      const tally = tallyOf(sound, label);
      return tally.held >= VIEW.held && tally.share >= 1 - (showsNothing || isLenient ? VIEW.broken : 0);
    };
    const views = [...new Set(sound.flatMap((each) => [...each.held.keys()]))].filter(
      (label) => !ESSENTIAL.includes(label) && holds(label),
    );
    const isVaried = (label: string): boolean => varietyOf(sound, (each) => each.held.get(label)) >= LEAST.variety;
    const isDenied = sound.some(({ broken }) =>
      [...broken].some((label) => tallyOf(sound, label).share < SHARE.hinted),
    );
    const isTrivial = showsNothing && (isDenied || ![...views, 'value'].some(isVaried));
    return isTrivial
      ? undefined
      : { law: { ...law, views, isSure: share >= SHARE.sure, settings: this.settingsIn(sightings) }, sightings };
  }

  /** A store gives its input back as it is, or shows nothing that depends on what the bytes are. */
  private async kindOf({ flow, sightings }: Fit, base: BaseSequence): Promise<StreamLaw['kind']> {
    const size = dataSizeOf(base);
    const samples = [
      { kind: 'repeat', text: 'ab', size: SAMPLE },
      { kind: 'noise', size: SAMPLE, symbols: 256 },
      text('a "b",\xc0\x7e\r\n\\c\n'),
      undefined,
      { kind: 'repeat', text: 'a', size },
      { kind: 'noise', size, symbols: 128 },
    ] as const;
    const cases = samples.map((data) => replanned(base, { data, first: SAMPLE }));
    const probes = await sight(this.learning, cases, (test) => {
      const runs = compareCuts(test, { flow });
      const [, run] = runs;
      const [data, taken] = [valueAt(refAt(need(refIn(run.pipe)).step, 0)), run.ask(PIPE.inputTaken)];
      test.check(
        SAME_AS_INPUT,
        allOf(equal(run.ask(PIPE.outputSize), taken), builtin('same_bytes', run.output, data, taken)),
      );
      return runs;
    });
    const [repeats, noise, , ...alike] = cases.map((each) => probes.find((seen) => seen.base === each));
    const gives = [...sightings, ...probes].some((each) => each.size > 0);
    const hears = flow.script !== undefined && varietyOf(sightings, ({ mark }) => mark) > 1;
    const discerns = varietyOf(alike, (each) => each && `${each.mark} ${each.hasStopped} ${each.ending}`) > 1;
    if (!hears && (gives ? tallyOf(probes, SAME_AS_INPUT).share === 1 : !discerns)) return 'store';
    return repeats?.size && noise && repeats.size < SAMPLE / 4 && noise.size > 0.9 * SAMPLE ? 'compressor' : 'coder';
  }

  /** Undefined if no valid options are known yet. */
  async find(feed: FlowPort): Promise<Stream | 'none' | undefined> {
    const feeder = this.traits.spec.get(feed.op);
    const tried = await sight(this.learning, this.shortCases(feed.op), (test) => compareCuts(test, { flow: { feed } }));
    // The inputs that reach most code are those that a parser understands.
    const working = tried.filter(({ held }) => held.size > 0).toSorted((a, b) => b.reach - a.reach);
    if (working.length < 3) return undefined;
    const bases = working.slice(0, CASES.fit).map(({ base }) => base);
    const fit = await fitFlow(this.learning, feed, bases);
    if (!fit || fit.sightings.every(({ taken, hasStopped }) => taken === 0 && !hasStopped)) return 'none';
    const kind = await this.kindOf(fit, need(bases[0]));
    const flow =
      kind === 'store'
        ? { ...fit.flow, drain: undefined, leastRoom: undefined, finish: fit.flow.finish?.output && fit.flow.finish }
        : fit.flow;
    const giving = fit.sightings.filter(({ size, hasStopped }) => size > 0 && !hasStopped).length;
    const mayGive =
      kind !== 'store' || flow.feed.output !== undefined || fit.sightings.some(({ hasStopped }) => hasStopped);
    return {
      feeder,
      bases,
      law: { flow, kind },
      isCoder: kind !== 'store' && giving > 0,
      isPicky: mayGive && giving < bases.length,
    };
  }

  private async matchingFor(
    op: string,
    law: StreamLaw,
    test: LawTest,
    bases: readonly BaseSequence[] = this.shortCases(op).slice(0, 2 * CASES.glance),
  ): Promise<StreamLaw | undefined> {
    const ops = [law.flow, law.other].flatMap((flow) => [flow?.start ?? flow?.feed.op ?? []].flat());
    const hasNumbers = ops.some((name) =>
      this.traits.spec.get(name).contract.roles.some(({ kind }) => kind === 'number'),
    );
    let best: { law?: StreamLaw; share: number } = { share: 0 };
    for (const matching of hasNumbers ? MATCHINGS : MATCHINGS.slice(0, 1)) {
      const share = best.share < 1 ? await this.glance(bases, { ...law, matching }, test) : 0;
      if (share > best.share) best = { law: { ...law, matching }, share };
    }
    return best.law;
  }

  private async addRoundTrip(
    encoder: Flow,
    decoder: Flow,
    bases?: readonly BaseSequence[],
  ): Promise<FlowSource | undefined> {
    const ops = [encoder.feed.op, decoder.feed.op] as const;
    const law = await this.matchingFor(ops[0], { flow: encoder, other: decoder }, encodeThenDecode, bases);
    const isNamed = areNamedInverses(this.traits.spec.get(ops[0]), this.traits.spec.get(ops[1]));
    const found = law && (await this.survey(ops[0], law, encodeThenDecode, isNamed));
    if (found) this.add('stream-round-trip', ops, found.law);
    return law && (found ?? isNamed) ? { flow: encoder, matching: law.matching ?? MATCHINGS[0] } : undefined;
  }

  /** A decoder shows how it works only on what its encoder wrote, so one that refuses much is fitted again on that. */
  async findEncoder(decoder: Stream, streams: readonly Stream[], wholes: readonly Flow[]): Promise<void> {
    const encoders = [
      ...streams.filter((each) => each !== decoder && each.isCoder && !each.law.source).map(({ law }) => law.flow),
      ...wholes.filter(({ feed }) => feed.output),
    ];
    const rank = ({ feed }: Flow): number => Number(areNamedInverses(this.traits.spec.get(feed.op), decoder.feeder));
    for (const [index, encoder] of this.closest(encoders, decoder.feeder, ({ feed }) => feed.op)
      .toSorted((a, b) => rank(b) - rank(a))
      .entries()) {
      const { op, input } = decoder.law.flow.feed;
      const guess = { flow: encoder, matching: MATCHINGS[0] };
      const refit =
        decoder.isPicky && index < MOST.refits
          ? await fitFlow(this.learning, { op, input }, decoder.bases, guess)
          : undefined;
      const flow = refit?.sightings.length ? refit.flow : decoder.law.flow;
      const source = await this.addRoundTrip(encoder, flow, streams.find(({ law }) => law.flow === encoder)?.bases);
      if (!source) continue;
      decoder.law = { flow, source, kind: 'coder' };
      return;
    }
  }

  async findWholeDecoder({ feeder, law, bases }: Stream, wholes: readonly Flow[]): Promise<void> {
    for (const whole of this.closest(
      wholes.filter(({ feed }) => feed.output),
      feeder,
      ({ feed }) => feed.op,
    ))
      if (await this.addRoundTrip(law.flow, whole, bases)) return;
  }

  /** Whether the cuts make no difference. */
  async addStreamed({ feeder, law, bases: [base] }: Stream): Promise<boolean> {
    const { flow } = law;
    if (law.kind === 'store' && base) {
      // What a store shows may depend on its options alone.
      const cases = ['a', 'other', '1,2\n'].map((data) => replanned(base, { data: text(data) }));
      const sightings = await sight(this.learning, cases, (test) => compareCuts(test, { ...law, views: ['*'] }));
      if (varietyOf(sightings, ({ size, held }) => `${size} ${[...held.values()].join()}`) < 2) return false;
    }
    const isHinted = isNamedFeeder(this.traits, feeder) || saying([feeder], 'inPieces') !== undefined;
    const found = await this.survey(feeder.name, law, compareCuts, isHinted);
    // What holds its input until it is drained may overflow, and have no way to say so.
    const mayOverflow = flow.drain && !flow.feed.taken && !flow.feed.good && !found?.law.isSure;
    const hasChoice = !isByteFeed(this.traits, flow.feed) || flow.leastRoom !== undefined;
    if (found && !mayOverflow && hasChoice) this.add('streamed', [feeder.name], found.law);
    return found !== undefined;
  }

  async addOneShot({ feeder, law }: Stream, wholes: readonly Flow[]): Promise<void> {
    const { traits } = this;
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
    for (const other of this.closest(wholes, feeder, ({ feed }) => feed.op)) {
      const whole = traits.spec.get(other.feed.op);
      for (const form of other.feed.output ? (hasBytes ? [undefined] : []) : values) {
        const matched = await this.matchingFor(whole.name, { ...law, other, form }, compareWithWhole);
        const found =
          matched && (await this.survey(whole.name, matched, compareWithWhole, areNamedAlike(whole, feeder)));
        const last = form ?? (flow.finish ?? flow.drain ?? flow.feed).op;
        if (found) return this.add('one-shot', [whole.name, flow.start ?? feeder.name, feeder.name, last], found.law);
      }
    }
  }

  async addRestarts({ feeder, law, bases }: Stream): Promise<void> {
    const { traits } = this;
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
        ? await sight(this.learning, bases, (test) => compareAfterReset(test, { ...law, views: ['*'] }))
        : [];
    for (const other of this.closest(
      [...copies, ...(unreset.some(({ broken }) => broken.size > 0) ? resets : [])],
      feeder,
      ({ name }) => name,
    )) {
      const test: LawTest = (each, tried) =>
        (copies.includes(other) ? compareWithCopy : compareAfterReset)(each, tried, other);
      const isNamed = traits.does(other, 'copies', 'resets');
      const found =
        (isNamed || (await this.glance(bases, law, test))) && (await this.survey(feeder.name, law, test, isNamed));
      if (found && (isNamed || found.law.isSure)) this.add('stream-restart', [feeder.name, other.name], found.law);
    }
  }

  async addCounts({ feeder, law, bases }: Stream): Promise<void> {
    const { traits } = this;
    const counters = traits
      .observerCalls(objectsOf(traits, feeder).type)
      .filter(({ params, operation }) => params.length === 1 && operation.result.kind === 'int');
    for (const counter of counters
      .filter((each) => traits.does(each, 'runningTotal'))
      .concat(counters)
      .slice(0, MOST.partners)) {
      const test: LawTest = (each, tried) => checkCount(each, tried, counter);
      const isTotal = traits.does(counter, 'runningTotal');
      for (const form of ['input', 'output']) {
        const isKnown = this.laws.some(
          ({ functions }) => functions[0] === feeder.name && functions[1] === counter.name,
        );
        const found =
          !isKnown &&
          (await this.glance(bases, { ...law, form }, test)) &&
          (await this.survey(feeder.name, { ...law, form }, test, false, isTotal));
        // A count of characters or of columns equals that of bytes, until it does not.
        const least = isTotal ? SHARE.plain : 1;
        if (found && tallyOf(found.sightings, 'value').share >= least)
          this.add('stream-count', [feeder.name, counter.name], found.law);
      }
    }
  }

  /** Any large figure is a bound, so one counts only if it comes close, or is named for this stream. */
  async addBounds({ feeder, law }: Stream): Promise<void> {
    const { traits } = this;
    const { type } = objectsOf(traits, feeder);
    const sizers = traits.calls.filter(
      (each) =>
        sizePosition(each) !== undefined &&
        each !== feeder &&
        (traits.typeOf(each) === undefined || traits.typeOf(each) === type || traits.isConst(each)),
    );
    for (const bound of this.closest(
      sizers.filter((each) => named('bound', each.name) || traits.isQuery(each)),
      feeder,
      ({ name }) => name,
    )) {
      const test: LawTest = (each, tried) => checkBound(each, tried, bound);
      const matched = await this.matchingFor(bound.name, { flow: law.flow }, test);
      const isNamed = named('bound', bound.name) && bound.name.startsWith(feeder.name);
      const found = matched && (await this.survey(bound.name, matched, test, isNamed));
      if (!found) continue;
      const isExact = tallyOf(found.sightings, 'exact').share >= SHARE.hinted;
      if (isNamed || tallyOf(found.sightings, 'close').share >= SHARE.plain)
        this.add('stream-bound', [bound.name, feeder.name], { ...found.law, views: isExact ? ['exact'] : [] });
    }
  }
}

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
  const learner = new StreamLearner(learning);
  const streams: Stream[] = [];
  for (const { callable, input } of feeds.toSorted((a, b) => rank(b) - rank(a)).slice(0, MOST.feeds)) {
    if (learning.isOver()) break;
    const found = await learner.find({ op: callable.name, input });
    // One that refuses much may only lack valid inputs, which a later round's corpus has.
    if (found === 'none' || found?.isPicky === false) settled.add(`stream ${callable.name}`);
    if (found && found !== 'none') streams.push(found);
  }
  for (const stream of streams.toSorted((a, b) => Number(b.isPicky) - Number(a.isPicky)))
    if ((stream.isCoder || stream.isPicky) && !streams.some(({ law }) => law.source?.flow === stream.law.flow))
      await learner.findEncoder(stream, streams, wholes);
  for (const stream of streams) {
    const { law, isCoder } = stream;
    const isStreamed = await learner.addStreamed(stream);
    if (isCoder && !law.source && !streams.some((each) => each.law.source?.flow === law.flow))
      await learner.findWholeDecoder(stream, wholes);
    if (!isStreamed) continue;
    settled.add(`stream ${stream.feeder.name}`);
    await learner.addOneShot(stream, wholes);
    if (law.kind === 'store') continue;
    await learner.addRestarts(stream);
    await learner.addCounts(stream);
    if (isCoder && !law.source) await learner.addBounds(stream);
  }
  return learner.laws;
};
