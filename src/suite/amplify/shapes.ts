// A call may leave an object in a wrong state that later calls happen to mend, or that only they would show. So the edges
// of makers are covered again on objects that nothing else has touched, and those of removers on containers that adders filled.
import { withCleanup } from '../../program/lifetimes.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { edgeOf, isFit, reportsError, resultOf } from '../../program/observation.js';
import { renumber, type Step, weightOf } from '../../program/sequence.js';
import { preferenceFor } from '../../search/oracles/preference.js';
import { HistoryGenerator } from '../../search/oracles/history.js';
import { catalogueOf } from '../../search/catalogue.js';
import { Generator } from '../../search/generator.js';
import { endsInChange } from './effects.js';
import { withMakers, isUnobjectionable, type SequenceRun, type Amplifier } from './amplifier.js';

const REMOVALS = { removers: 16, tries: 60, longestKey: 16 };

const textOf = (steps: readonly Step[]): string => JSON.stringify(renumber({ steps, cleanup: [] }).steps);

/** Whether the step makes or initialises an object, under options. */
function configures(spec: ApiSpec, { op }: Step): boolean {
  const { operation, contract } = spec.get(op);
  const makes =
    contract.yields.some(({ ownership }) => ownership === 'owned') ||
    contract.roles.some((role) => role.kind === 'object' && role.effect === 'initialises');
  return (
    operation.kind === 'call' &&
    makes &&
    contract.roles.some((role) => role.kind === 'number' && role.constants.length > 0) &&
    contract.roles.every(({ kind }) => kind !== 'bytes')
  );
}

function newObjects({ spec }: Amplifier, runs: readonly SequenceRun[]): (readonly Step[])[] {
  return runs.flatMap(({ sequence: { steps } }) =>
    steps.filter((step) => configures(spec, step)).map((step) => withMakers(steps, step)),
  );
}

const isMade = ({ sequence, trace }: SequenceRun): boolean =>
  sequence.steps.every(({ id }) => resultOf(trace, id)?.kind !== 'null' && !reportsError(resultOf(trace, id)));

const hasShortTexts = ({ args }: Step): boolean =>
  args.every((arg) => arg.kind !== 'text' || arg.text.length <= REMOVALS.longestKey);

function removals(
  { oracles, generator: { random, hints } }: Amplifier,
  runs: readonly SequenceRun[],
): (readonly Step[])[] {
  const { traits, strict } = oracles;
  const catalogue = catalogueOf(strict);
  const histories = new HistoryGenerator(
    oracles,
    new Generator(catalogue, random, { hints, prefers: preferenceFor(catalogue) }),
  );
  const called = new Set(runs.flatMap(({ sequence }) => sequence.steps.map(({ op }) => op)));
  return traits.calls
    .filter((each) => called.has(each.name) && traits.does(each, 'removes', 'handsOver'))
    .slice(0, REMOVALS.removers)
    .flatMap((remover) => Array.from({ length: REMOVALS.tries }, () => histories.addThenRemove(remover)))
    .filter((steps) => steps.length > 0 && steps.every(hasShortTexts));
}

/** A greedy cover of the edges of those `bodies` that succeed, the most useful first. One that the suite has already counts as chosen. */
async function cover(
  amplifier: Amplifier,
  runs: readonly SequenceRun[],
  bodies: readonly (readonly Step[])[],
  succeeds: (run: SequenceRun) => boolean | Promise<boolean>,
): Promise<SequenceRun[]> {
  const { spec, runner } = amplifier;
  const proposed = [...new Map(bodies.map((steps) => [textOf(steps), steps])).values()]
    .filter((steps) => isUnobjectionable(amplifier, steps))
    .map((steps) => ({ sequence: withCleanup(spec, steps) }))
    .sort((a, b) => weightOf(a.sequence) - weightOf(b.sequence));
  const traced = proposed.length > 0 ? await runner.traceEach(spec, proposed) : [];
  const fit = traced.filter(({ trace }) => isFit(trace) && trace.thrown.length === 0);
  const had = new Set(runs.map(({ sequence }) => textOf(sequence.steps)));
  const seen = new Set(
    fit.filter(({ sequence }) => had.has(textOf(sequence.steps))).flatMap(({ trace }) => trace.features.map(edgeOf)),
  );
  const worth = ({ sequence, trace }: SequenceRun): number =>
    new Set(trace.features.map(edgeOf).filter((edge) => !seen.has(edge))).size / weightOf(sequence);
  const chosen: SequenceRun[] = [];
  for (;;) {
    const worths = fit.map(worth);
    const most = Math.max(0, ...worths);
    const [best] = most > 0 ? fit.splice(worths.indexOf(most), 1) : [];
    if (!best) return chosen;
    if (!(await succeeds(best))) continue;
    chosen.push(best);
    for (const feature of best.trace.features) seen.add(edgeOf(feature));
  }
}

/** At most `room` more runs, of which either shape may claim half. */
export async function inPlainShapes(
  amplifier: Amplifier,
  runs: readonly SequenceRun[],
  room: number,
): Promise<SequenceRun[]> {
  const made = await cover(amplifier, runs, newObjects(amplifier, runs), isMade);
  const removed = await cover(amplifier, runs, removals(amplifier, runs), (run) => endsInChange(amplifier, run));
  return [...made.slice(0, Math.max(room / 2, room - removed.length)), ...removed].slice(0, room);
}
