// Finds what the statuses of a flow's calls mean: which are errors, and which ask for the call to be repeated.
import { lengthPosition } from '../../../program/contract.js';
import { evaluate } from '../../../program/evaluate.js';
import type { Expression } from '../../../program/expression.js';
import { isTruthType } from '../../../program/failure.js';
import { firstOfEach, groupBy, sumOf } from '../../../program/lists.js';
import { RESULT } from '../../../program/sequence.js';
import { isStatus } from '../../../relations/dataflow.js';
import { compareCuts } from '../../../relations/kinds/streamed.js';
import { type FlowPort, SOURCE, type Statuses, UNLIMITED } from '../../../relations/streams/flow.js';
import { ESSENTIAL } from '../../../relations/streams/same-runs.js';
import { sight, tallyOf } from './trials.js';
import { type Fit, FlowFitter } from './flow-fitter.js';

const NARROW_FIRST: readonly Statuses[] = [
  [0, 0],
  [1, 1],
  [0, 1],
  [0, 2],
  [0, UNLIMITED],
];
const ROOMS = [1, 16];
/** A finish with more results than this gives a value, and no status. */
const MOST_STATUSES = 3;

const meets = (condition: Expression | undefined, result: number): boolean =>
  condition !== undefined && evaluate(condition, () => result) === 1n;

export function repeatsOf(fitter: FlowFitter, { op, output }: FlowPort): FlowPort['again'][] {
  const { operation, contract } = fitter.learning.oracles.strict.get(op);
  const named = contract.resultNames
    .filter(({ value }) => value > 0 && value < 4)
    .map(({ value }): Statuses => [value, value]);
  const statuses: Statuses[] = [[1, UNLIMITED], [0, 0], [0, UNLIMITED], ...named];
  return [
    ...(operation.result.kind === 'int' ? statuses : []),
    ...(output?.count || output?.at === RESULT ? ['output' as const] : []),
  ];
}

/** A status is taken for an error unless the law fails so. Any other result is one only if the law fails otherwise. */
export async function findGoodStatuses(fitter: FlowFitter): Promise<void> {
  const { feed } = fitter.flow;
  const feeder = fitter.learning.oracles.strict.get(feed.op);
  if (!feed.good || feed.taken?.at === RESULT || feed.output?.count?.at === RESULT) return;
  const isKnown = isStatus(feeder) || isTruthType(feeder.operation.result) || feeder.contract.resultNames.length > 0;
  const fits: (Fit & { good: Statuses })[] = [];
  for (const good of isKnown ? NARROW_FIRST : NARROW_FIRST.toReversed()) {
    const law = { flow: { ...fitter.flow, feed: { ...feed, good } }, source: fitter.source };
    // It is the run in pieces that shows how far the stream got.
    const sightings = await sight(fitter.learning, fitter.bases, (test) => compareCuts(test, law).toReversed());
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
  fitter.best = applying.toSorted((a, b) => failures(a) - failures(b))[0] ?? fitter.best;
}

export function findGoodEnding(fitter: FlowFitter): void {
  const side = fitter.flow.feed.input === SOURCE ? 'feed' : 'finish';
  const finish = fitter.flow[side];
  const { contract, operation } = fitter.learning.oracles.strict.get(finish?.op ?? fitter.flow.feed.op);
  if (!finish || operation.result.kind !== 'int') return;
  const endings = fitter.best.sightings.flatMap(({ ending }) => ending ?? []);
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
    isCount || (fitter.flow.drain && seen.every((value) => value >= 0 && !meets(contract.failure, value)))
      ? [0, UNLIMITED]
      : [status, status];
  if (!isValue) fitter.best = { ...fitter.best, flow: { ...fitter.flow, [side]: { ...finish, good } } };
}

/** With little room, a call has to be repeated, and may have another status when it is. */
export async function findLeastRoom(fitter: FlowFitter): Promise<void> {
  const { feed, drain, finish } = fitter.flow;
  const isLimited = ({ op, output }: FlowPort): boolean =>
    output?.count !== undefined &&
    (output.count.isLeft || lengthPosition(fitter.learning.oracles.strict.get(op).contract, output.at) >= 0);
  // A callback that tells how much it took may be called again with the rest.
  const counts = fitter.callbacksWith('collect').every(({ result }) => result.kind === 'int' && !isTruthType(result));
  if (fitter.flow.script === 'collect' && counts) {
    await fitter.allow([{ ...fitter.flow, leastRoom: 1 }], { room: 1 }, 1);
    return;
  }
  if (![feed, drain].some((port) => port && isLimited(port)) || (feed.output && !feed.taken && !feed.good)) return;
  const wider = NARROW_FIRST.filter(
    ([least, most]) => feed.good && feed.output && least <= feed.good[0] && most > feed.good[1],
  );
  const feeds = [feed, ...wider.slice(0, 2).map((good) => ({ ...feed, good }))];
  const repeated = (port: FlowPort): FlowPort[] =>
    firstOfEach([port, ...repeatsOf(fitter, port).map((again) => ({ ...port, again }))], ({ again }) => String(again));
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
    const flows = feeds.flatMap((each) => ordered.map((end) => ({ ...fitter.flow, ...end, feed: each, leastRoom })));
    if (await fitter.allow(flows, { room: leastRoom })) return;
  }
}
