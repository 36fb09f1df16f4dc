// Finds how a stream is fed, drained and finished, by trying one change to its flow at a time. The true flow gives the
// most output while the cuts make no difference.
import { lengthPosition } from '../../../program/contract.js';
import { evaluate } from '../../../program/evaluate.js';
import type { Expression } from '../../../program/expression.js';
import { isTruthType } from '../../../program/failure.js';
import { firstOfEach, groupBy, sumOf } from '../../../program/lists.js';
import { RESULT } from '../../../program/sequence.js';
import { isStatus } from '../../../relations/dataflow.js';
import { compareCuts } from '../../../relations/kinds/streamed.js';
import type { BaseSequence } from '../../../relations/relation-test.js';
import {
  endsOf,
  type Flow,
  feedsOf,
  isFixed,
  objectsOf,
  type FlowPort,
  type Statuses,
  UNLIMITED,
} from '../../../relations/streams/flow.js';
import { closestTo } from '../../../relations/streams/laws.js';
import { ESSENTIAL } from '../../../relations/streams/same-runs.js';
import type { FlowSource } from '../../../relations/streams/stream-case.js';
import type { Learning } from '../learning.js';
import { replanned, type Sighting, sight, tallyOf, varietyOf } from './trials.js';

export interface Fit {
  readonly flow: Flow;
  readonly sightings: readonly Sighting[];
}

const NARROW_FIRST: readonly Statuses[] = [
  [0, 0],
  [1, 1],
  [0, 1],
  [0, 2],
  [0, UNLIMITED],
];
const MOST_ENDS = 16;
const MOST_BEGINS = 6;
const MOST_READINGS = 3;
const ROOMS = [1, 16];
/**
 * What a different outcome earns and what a broken case costs, in bytes of output. A feed that tells how much it took
 * earns more, since ignoring that would get further, by going on past errors.
 */
const WORTH = { variety: 20, broken: 60, counted: 1.4 };
/** A finish with more results than this gives a value, and no status. */
const MOST_STATUSES = 3;
/** The share of cases that small buffers or empty pieces must pass, to count as allowed. */
const ALLOWED = 0.75;

const isUnbroken = ({ broken }: Sighting): boolean => !ESSENTIAL.some((label) => broken.has(label));

const meets = (condition: Expression | undefined, result: number): boolean =>
  condition !== undefined && evaluate(condition, () => result) === 1n;

class FlowFitter {
  private best: Fit;

  constructor(
    private readonly learning: Learning,
    private readonly bases: readonly BaseSequence[],
    flow: Flow,
    private readonly source?: FlowSource,
  ) {
    this.best = { flow, sightings: [] };
  }

  private get flow(): Flow {
    return this.best.flow;
  }

  private async see(flow: Flow, bases = this.bases): Promise<Fit> {
    const law = { flow, source: this.source, views: ['events'] };
    return { flow, sightings: await sight(this.learning, bases, (test) => compareCuts(test, law)) };
  }

  private score({ flow, sightings }: Fit): number {
    const unbroken = sightings.filter(isUnbroken);
    const isCounted = !isFixed(this.learning.oracles.traits, flow.finish);
    const gain =
      sumOf(unbroken, ({ size, taken }) => 1 + taken + (isCounted ? size : 0)) +
      WORTH.variety * varietyOf(unbroken, ({ mark, broken }) => (broken.has('events') ? undefined : mark));
    return gain * (flow.feed.taken ? WORTH.counted : 1) - WORTH.broken * (sightings.length - unbroken.length);
  }

  /** Takes the first of the changes that score highest. With `isForced`, it does even if none is a gain. */
  private async improve(changes: readonly Partial<Flow>[], isForced = false): Promise<void> {
    const { flow } = this;
    for (const [index, change] of changes.entries()) {
      const fit = await this.see({ ...flow, ...change });
      if (this.score(fit) > this.score(this.best) || (isForced && index === 0)) this.best = fit;
    }
  }

  private get hasOutput(): boolean {
    return this.best.sightings.some(({ size }) => size > 0);
  }

  private repeatsOf({ op, output }: FlowPort): FlowPort['again'][] {
    const { operation, contract } = this.learning.oracles.strict.get(op);
    const named = contract.resultNames
      .filter(({ value }) => value > 0 && value < 4)
      .map(({ value }): Statuses => [value, value]);
    const statuses: Statuses[] = [[1, UNLIMITED], [0, 0], [0, UNLIMITED], ...named];
    return [
      ...(operation.result.kind === 'int' ? statuses : []),
      ...(output?.count || output?.at === RESULT ? ['output' as const] : []),
    ];
  }

  private async findEnds(feeds: readonly Pick<Flow, 'feed'>[]): Promise<void> {
    const { traits, strict } = this.learning.oracles;
    const { feed } = this.flow;
    const all = closestTo(feed.op, endsOf(traits, feed), ({ op }) => op);
    const onlyShows = ({ op }: FlowPort): boolean => traits.isConst(strict.get(op));
    const ends = all.filter((port) => !onlyShows(port) && port.op !== this.flow.begin?.op).slice(0, MOST_ENDS);
    const tells = ({ op, output }: FlowPort): boolean =>
      output !== undefined || strict.get(op).params.length > 1 || !isStatus(strict.get(op));
    const drains = ends.filter((port) => !port.flag && !isFixed(traits, port) && tells(port));
    const loops = drains.flatMap((port) => this.repeatsOf(port).map((again) => ({ drain: { ...port, again } })));
    // Until there is output, nothing shows how the feed counts.
    const withFeeds = (changes: readonly Partial<Flow>[]): Partial<Flow>[] =>
      (this.hasOutput ? [{}] : feeds.slice(0, MOST_READINGS)).flatMap((each) =>
        changes.map((change) => ({ ...each, ...change })),
      );
    if (!this.hasOutput) await this.improve(withFeeds(loops));
    const others = ends.filter((port) => port.op !== this.flow.drain?.op && !(this.hasOutput && isFixed(traits, port)));
    await this.improve(withFeeds(others.map((finish) => ({ finish }))));
    // A compressor may give nothing until it is both finished and drained.
    const quiet = ends.filter(({ op }) => drains.every((each) => each.op !== op || !each.output));
    const pairs = loops
      .filter(({ drain }) => drain.output?.count)
      .flatMap((loop) => quiet.map((finish) => ({ ...loop, finish })));
    if (!this.hasOutput) await this.improve(pairs.slice(0, 2 * MOST_ENDS));
    // The output may be kept inside, to be shown at the end.
    if (!this.hasOutput && !this.flow.finish)
      await this.improve(
        all
          .filter((port) => onlyShows(port) && port.output)
          .slice(0, MOST_ENDS)
          .map((finish) => ({ finish })),
      );
  }

  private async findBeginning(): Promise<boolean> {
    const { traits, strict } = this.learning.oracles;
    const begins = endsOf(traits, this.flow.feed).filter(({ op, flag }) => !flag && !traits.isQuery(strict.get(op)));
    await this.improve(begins.slice(0, MOST_BEGINS).map((begin) => ({ begin, drain: undefined, finish: undefined })));
    return this.flow.begin !== undefined;
  }

  /** A status is taken for an error unless the law fails so. Any other result is one only if the law fails otherwise. */
  private async findGoodStatuses(): Promise<void> {
    const { feed } = this.flow;
    const feeder = this.learning.oracles.strict.get(feed.op);
    if (!feed.good || feed.taken?.at === RESULT || feed.output?.count?.at === RESULT) return;
    const isKnown = isStatus(feeder) || isTruthType(feeder.operation.result) || feeder.contract.resultNames.length > 0;
    const fits: (Fit & { good: Statuses })[] = [];
    for (const good of isKnown ? NARROW_FIRST : NARROW_FIRST.toReversed()) {
      const law = { flow: { ...this.flow, feed: { ...feed, good } }, source: this.source };
      // It is the run in pieces that shows how far the stream got.
      const sightings = await sight(this.learning, this.bases, (test) => compareCuts(test, law).toReversed());
      fits.push({ flow: law.flow, good, sightings });
    }
    const progress = ({ sightings }: Fit): number => sumOf(sightings, ({ taken }) => taken);
    const isSuccess = ([least, most]: Statuses): boolean =>
      least === most &&
      (feeder.contract.success
        ? meets(feeder.contract.success, least)
        : isTruthType(feeder.operation.result) && least === 1);
    const applying = fits.filter(
      (fit) =>
        isSuccess(fit.good) ||
        fits.every((other) => progress(other) <= progress(fit)) ||
        (fit.sightings.some(({ hasStopped }) => !hasStopped) &&
          !(isTruthType(feeder.operation.result) && fit.good[1] === 0)),
    );
    const failures = ({ sightings }: Fit): number => tallyOf(sightings, ...ESSENTIAL).broken;
    this.best = applying.toSorted((a, b) => failures(a) - failures(b))[0] ?? this.best;
  }

  private findGoodEnding(): void {
    const { finish } = this.flow;
    const { contract, operation } = this.learning.oracles.strict.get(finish?.op ?? this.flow.feed.op);
    if (!finish || operation.result.kind !== 'int') return;
    const endings = this.best.sightings.flatMap(({ ending }) => ending ?? []);
    const seen = [...groupBy(endings, (value) => value)]
      .toSorted(([, a], [, b]) => b.length - a.length)
      .map(([value]) => value);
    const status =
      seen.find((value) => meets(contract.success, value)) ??
      seen.find((value) => value >= 0 && !meets(contract.failure, value)) ??
      (isTruthType(operation.result) ? 1 : 0);
    const isCount = finish.output?.count?.at === RESULT;
    const isValue = !finish.output && seen.length > MOST_STATUSES && contract.resultNames.length === 0;
    // With a drain, a finish may only say whether there was more to fetch.
    const good: Statuses =
      isCount || (this.flow.drain && seen.every((value) => value >= 0 && !meets(contract.failure, value)))
        ? [0, UNLIMITED]
        : [status, status];
    if (!isValue) this.best = { ...this.best, flow: { ...this.flow, finish: { ...finish, good } } };
  }

  /** Takes the flow with which most cases pass under `plan`, if enough do. */
  private async allow(flows: readonly Flow[], plan: Parameters<typeof replanned>[1]): Promise<boolean> {
    const bases = this.bases.map((base) => replanned(base, plan));
    const passing = ({ sightings }: Fit): number =>
      sightings.filter((each) => isUnbroken(each) && each.held.has('output')).length;
    const passed = async (flow: Flow, cases: readonly BaseSequence[]): Promise<number> => {
      const law = { flow, source: this.source };
      return passing({ flow, sightings: await sight(this.learning, cases, (test) => compareCuts(test, law)) });
    };
    const usual = await passed(this.flow, this.bases);
    let [chosen, most]: [Flow | undefined, number] = [undefined, Math.max(0, ALLOWED * usual - 0.5)];
    for (const flow of flows) {
      const count = most < usual ? await passed(flow, bases) : 0;
      if (count > most) [chosen, most] = [flow, count];
    }
    if (chosen) this.best = { ...this.best, flow: chosen };
    return chosen !== undefined;
  }

  /** With little room, a call has to be repeated, and may have another status when it is. */
  private async findLeastRoom(): Promise<void> {
    const { feed, drain, finish } = this.flow;
    const isLimited = ({ op, output }: FlowPort): boolean =>
      output?.count !== undefined &&
      (output.count.isLeft || lengthPosition(this.learning.oracles.strict.get(op).contract, output.at) >= 0);
    if (![feed, drain].some((port) => port && isLimited(port)) || (feed.output && !feed.taken && !feed.good)) return;
    const wider = NARROW_FIRST.filter(
      ([least, most]) => feed.good && feed.output && least <= feed.good[0] && most > feed.good[1],
    );
    const feeds = [feed, ...wider.slice(0, 2).map((good) => ({ ...feed, good }))];
    const repeated = (port: FlowPort): FlowPort[] =>
      firstOfEach([port, ...this.repeatsOf(port).map((again) => ({ ...port, again }))], ({ again }) => String(again));
    const ends = drain
      ? repeated(drain).map((port) => ({ drain: port }))
      : finish?.output
        ? repeated(finish)
            .toReversed()
            .map((port) => ({ finish: port }))
        : [{}];
    // A loop that goes by the output hides the status of the finish, so it is tried last.
    const ordered = ends.toSorted(
      (a, b) => Number(JSON.stringify(a).includes('"output"}')) - Number(JSON.stringify(b).includes('"output"}')),
    );
    for (const leastRoom of ROOMS) {
      const flows = feeds.flatMap((each) => ordered.map((end) => ({ ...this.flow, ...end, feed: each, leastRoom })));
      if (await this.allow(flows, { room: leastRoom })) return;
    }
  }

  async fit(): Promise<Fit | undefined> {
    const { traits, strict } = this.learning.oracles;
    const { op, input = 0 } = this.flow.feed;
    const feeder = strict.get(op);
    const good: Statuses | undefined = feeder.operation.result.kind === 'int' ? [0, UNLIMITED] : undefined;
    const feeds = feedsOf(traits, feeder, input).map((feed) => ({ feed: { ...feed, good } }));
    await this.improve(feeds, true);
    const takesNothing = (): boolean => this.best.sightings.every(({ taken }) => taken === 0);
    // It may refuse all input until a frame is opened.
    if (takesNothing()) await this.findBeginning();
    if (takesNothing()) return this.source ? undefined : this.best;
    const { type } = objectsOf(traits, feeder);
    const hasCallbacks = this.bases.some(({ steps }) =>
      steps.some(({ args }) => args.some(({ kind }) => kind === 'callback')),
    );
    if (hasCallbacks)
      await this.improve(
        (['collect', 'zero', 'one'] as const).map((script) => ({ script })),
        true,
      );
    await this.findEnds(feeds);
    const mayGive = hasCallbacks || this.flow.feed.output;
    if (!this.hasOutput && mayGive && !this.flow.begin && (await this.findBeginning())) await this.findEnds(feeds);
    await this.findGoodStatuses();
    this.findGoodEnding();
    if (this.hasOutput) await this.findLeastRoom();
    await this.allow([{ ...this.flow, takesEmpty: true }], { first: 0 });
    const makers = this.best.sightings.flatMap(({ base }) =>
      base.steps.filter(
        (step) =>
          strict.get(step.op).operation.kind !== 'construct' &&
          strict.get(step.op).contract.yields.some((made) => made.type === type),
      ),
    );
    const [start] = [...groupBy(makers, (step) => step.op)].toSorted(([, a], [, b]) => b.length - a.length)[0] ?? [];
    return { ...this.best, flow: { ...this.flow, start } };
  }
}

/** `bases` are short cases with valid options. */
export const fitFlow = (
  learning: Learning,
  feed: FlowPort,
  bases: readonly BaseSequence[],
  source?: FlowSource,
): Promise<Fit | undefined> => new FlowFitter(learning, bases, { feed }, source).fit();
