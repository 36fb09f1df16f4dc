// A range check takes one branch for all that it accepts, so coverage keeps only the first such value.
// This adds the last one, where a table or a mask that is too small shows.
import { withCleanup } from '../../program/lifetimes.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { isFit } from '../../program/observation.js';
import { number, type Step, weightOf, withArg } from '../../program/sequence.js';
import { nameOf } from '../../search/numbers.js';
import { endsInChange } from './effects.js';
import { withMakers, isUnobjectionable, type SequenceRun, type Amplifier } from './amplifier.js';

/** Values below `end` are tried, and the paths of those from `beyond` count as refusals. Up to `paths` others are examined. */
const SCAN = { end: 24, beyond: 20, paths: 3 };

interface SelectorParam {
  readonly steps: readonly Step[];
  readonly last: Step;
  readonly index: number;
}

/** A plain integer that may pick one of a few things, such as a slot or a switch. */
function isSelector(spec: ApiSpec, { op }: Step, index: number): boolean {
  const { contract, params } = spec.get(op);
  const [role, type] = [contract.roles[index], params[index]?.type];
  const isOpen = role?.kind === 'number' && !role.combines && !role.isClosed && !role.fields;
  return isOpen && (role.style === 'any' || role.style === 'index') && type?.kind === 'int' && !type.group;
}

/** For each selector of a call that changes an object, the shortest way to make the call. */
function selectorsIn(amplifier: Amplifier, runs: readonly SequenceRun[]): SelectorParam[] {
  const { spec, oracles } = amplifier;
  const selectors = new Map<string, SelectorParam>();
  const bodies = runs
    .flatMap(({ sequence: { steps } }) => steps.map((last) => ({ steps: withMakers(steps, last), last })))
    .sort((a, b) => weightOf({ ...a, cleanup: [] }) - weightOf({ ...b, cleanup: [] }));
  for (const { steps, last } of bodies) {
    const callable = oracles.strict.get(last.op);
    if (callable.operation.kind !== 'call' || steps.length < 2 || oracles.traits.isPureQuery(callable)) continue;
    for (const index of last.args.keys()) {
      const key = `${last.op} ${index}`;
      if (!selectors.has(key) && isSelector(spec, last, index) && isUnobjectionable(amplifier, steps))
        selectors.set(key, { steps, last, index });
    }
  }
  return [...selectors.values()];
}

async function boundaryOf(
  amplifier: Amplifier,
  { steps, last, index }: SelectorParam,
): Promise<SequenceRun | undefined> {
  const { spec, runner } = amplifier;
  const role = spec.get(last.op).contract.roles[index];
  if (role?.kind !== 'number') return undefined;
  const variants = Array.from({ length: SCAN.end }, (_, value) => ({
    value,
    sequence: withCleanup(spec, steps.with(-1, withArg(last, index, nameOf(role, number(value))))),
  })).filter(({ sequence }) => isUnobjectionable(amplifier, sequence.steps));
  const traced = await runner.traceEach(spec, variants);
  const pathOf = ({ trace }: SequenceRun): string => trace.features.join();
  const refusals = new Set(traced.filter(({ value }) => value >= SCAN.beyond).map(pathOf));
  const paths = traced.map(pathOf);
  const lasts = traced.filter(
    (run, at) => paths.lastIndexOf(pathOf(run)) === at && paths.indexOf(pathOf(run)) < at && !refusals.has(pathOf(run)),
  );
  // A number within the range may be refused too, on a path of its own.
  for (const run of lasts.reverse().slice(0, SCAN.paths))
    if (isFit(run.trace) && (await endsInChange(amplifier, run))) return run;
  return undefined;
}

/** At most `room` calls with the last small number that is accepted, where an earlier one takes the same path. */
export async function atBoundaries(
  amplifier: Amplifier,
  runs: readonly SequenceRun[],
  room: number,
): Promise<SequenceRun[]> {
  const found: SequenceRun[] = [];
  for (const selector of selectorsIn(amplifier, runs)) {
    if (found.length + 1 > room) break;
    const boundary = await boundaryOf(amplifier, selector);
    if (boundary) found.push(boundary);
  }
  return found;
}
