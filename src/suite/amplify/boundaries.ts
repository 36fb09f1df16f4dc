// A range check takes one branch for all that it accepts, so coverage is content with the first such value. The last is the one that does not fit.
import { withCleanup } from '../../program/lifetimes.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { isFit } from '../../program/observation.js';
import { number, type Step, weightOf, withArg } from '../../program/sequence.js';
import { nameOf } from '../../search/numbers.js';
import { endsInChange } from './effects.js';
import { alone, isFair, type Run, type Amplifier } from './amplifier.js';

/** Values below `end` are tried. What those from `beyond` do is taken for a refusal. */
const SCAN = { end: 24, beyond: 20, paths: 3 };

interface Place {
  readonly steps: readonly Step[];
  readonly last: Step;
  readonly index: number;
}

function isSelector(spec: ApiSpec, { op }: Step, index: number): boolean {
  const { contract, params } = spec.get(op);
  const [role, type] = [contract.roles[index], params[index]?.type];
  const isOpen = role?.kind === 'number' && !role.combines && !role.isClosed && !role.fields;
  return isOpen && (role.style === 'any' || role.style === 'index') && type?.kind === 'int' && !type.group;
}

/** For each such parameter of a call that changes an object, the shortest way to make the call. */
function placesIn(stone: Amplifier, runs: readonly Run[]): Place[] {
  const { spec, oracles } = stone;
  const places = new Map<string, Place>();
  const bodies = runs
    .flatMap(({ sequence: { steps } }) => steps.map((last) => ({ steps: alone(steps, last), last })))
    .sort((a, b) => weightOf({ ...a, cleanup: [] }) - weightOf({ ...b, cleanup: [] }));
  for (const { steps, last } of bodies) {
    const callable = oracles.strict.get(last.op);
    if (callable.operation.kind !== 'call' || steps.length < 2 || oracles.traits.isPureQuery(callable)) continue;
    for (const index of last.args.keys()) {
      const key = `${last.op} ${index}`;
      if (!places.has(key) && isSelector(spec, last, index) && isFair(stone, steps))
        places.set(key, { steps, last, index });
    }
  }
  return [...places.values()];
}

async function boundaryOf(stone: Amplifier, { steps, last, index }: Place): Promise<Run | undefined> {
  const { spec, runner } = stone;
  const role = spec.get(last.op).contract.roles[index];
  if (role?.kind !== 'number') return undefined;
  const variants = Array.from({ length: SCAN.end }, (_, value) => ({
    value,
    sequence: withCleanup(spec, steps.with(-1, withArg(last, index, nameOf(role, number(value))))),
  })).filter(({ sequence }) => isFair(stone, sequence.steps));
  const traced = await runner.traceEach(spec, variants);
  const pathOf = ({ trace }: Run): string => trace.features.join();
  const refusals = new Set(traced.filter(({ value }) => value >= SCAN.beyond).map(pathOf));
  const paths = traced.map(pathOf);
  const lasts = traced.filter(
    (run, at) => paths.lastIndexOf(pathOf(run)) === at && paths.indexOf(pathOf(run)) < at && !refusals.has(pathOf(run)),
  );
  // A number within the range may be refused too, on a path of its own.
  for (const run of lasts.reverse().slice(0, SCAN.paths))
    if (isFit(run.trace) && (await endsInChange(stone, run))) return run;
  return undefined;
}

/** At most `room` calls with the last small number that is accepted, where an earlier one takes the same path. */
export async function atBoundaries(stone: Amplifier, runs: readonly Run[], room: number): Promise<Run[]> {
  const found: Run[] = [];
  for (const place of placesIn(stone, runs)) {
    if (found.length + 1 > room) break;
    const boundary = await boundaryOf(stone, place);
    if (boundary) found.push(boundary);
  }
  return found;
}
