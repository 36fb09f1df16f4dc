// A setter and its getter are each covered by a test of their own, and by zeros. Neither shows a value that is scaled, or stored in the wrong place.
import { withCleanup } from '../../program/lifetimes.js';
import type { Callable } from '../../program/api-spec.js';
import { isFit } from '../../program/observation.js';
import { type Arg, number, type Step, weightOf } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { tameNumber } from '../../search/numbers.js';
import { readBack } from './effects.js';
import { withMakers, isUnobjectionable, type SequenceRun, type Amplifier } from './amplifier.js';

/** Calls in the suite to start from, and draws of small numbers for each once the distinct ones are refused. */
const TRIES = { calls: 3, draws: 4 };

const numbersOf = ({ contract }: Callable): number => contract.roles.filter(({ kind }) => kind === 'number').length;

/** Setters of several numbers with the getters that are named after them, those of the most numbers first. */
function pairsOf({ oracles: { traits } }: Amplifier): (readonly [setter: Callable, getter: Callable])[] {
  const byName = new Map(traits.calls.map((each) => [words(each.name).join(), each]));
  return traits.calls
    .filter((setter) => numbersOf(setter) > 1)
    .sort((a, b) => numbersOf(b) - numbersOf(a))
    .flatMap((setter) => {
      const getter = byName.get(
        words(setter.name)
          .map((word) => (word === 'set' ? 'get' : word))
          .join(),
      );
      return getter && getter !== setter ? [[setter, getter] as const] : [];
    });
}

/** The call with other numbers: first each different from the others, then just small. */
function renumbered({ spec, generator }: Amplifier, step: Step): Step[] {
  const { contract, params } = spec.get(step.op);
  const withEach = (choose: (tame: Arg, isFloat: boolean, place: number) => Arg): Step => {
    let place = 0;
    const args = step.args.map((arg, index) => {
      const [role, type] = [contract.roles[index], params[index]?.type];
      const tame = role?.kind === 'number' && type && tameNumber(generator.random, role, type);
      return tame ? choose(tame, type.kind === 'float', ++place) : arg;
    });
    return { ...step, args };
  };
  return [
    withEach((_, isFloat, place) => number(isFloat ? place / 16 : place)),
    withEach((_, __, place) => number(place * 100)),
    ...Array.from({ length: TRIES.draws }, () => withEach((tame) => tame)),
  ];
}

async function roundTrip(
  amplifier: Amplifier,
  runs: readonly SequenceRun[],
  [setter, getter]: readonly [Callable, Callable],
): Promise<SequenceRun | undefined> {
  const { spec, runner } = amplifier;
  const variants = runs
    .flatMap(({ sequence: { steps } }) =>
      steps
        .filter(({ op }) => op === setter.name)
        .map((last) => ({ steps: withMakers(steps, last), cleanup: [], last })),
    )
    .filter(({ steps }) => isUnobjectionable(amplifier, steps))
    .sort((a, b) => weightOf(a) - weightOf(b))
    .slice(0, TRIES.calls)
    .flatMap(({ steps, last }) => renumbered(amplifier, last).map((step) => steps.with(-1, step)))
    .filter((steps) => isUnobjectionable(amplifier, steps))
    .map((steps) => ({ sequence: withCleanup(spec, steps) }));
  for (const run of variants.length > 0 ? await runner.traceEach(spec, variants) : []) {
    const read = isFit(run.trace) ? await readBack(amplifier, run, getter) : undefined;
    if (read) return read;
  }
  return undefined;
}

/** For at most `room` setters, a new object is given numbers that are not 0, and is asked for them. */
export async function setAndRead(
  amplifier: Amplifier,
  runs: readonly SequenceRun[],
  room: number,
): Promise<SequenceRun[]> {
  const found: SequenceRun[] = [];
  for (const pair of pairsOf(amplifier)) {
    if (found.length + 1 > room) break;
    const run = await roundTrip(amplifier, runs, pair);
    if (run) found.push(run);
  }
  return found;
}
