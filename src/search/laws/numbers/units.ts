// Finds the units that a reader of texts knows, and what each counts.
import { isWhole, ONE, power, ratio } from '../../../relations/numbers/exact.js';
import type { Units } from '../../../relations/numbers/numerals.js';
import type { CallShape, NumberSampler } from './sampler.js';

const sizes = (base: number, names: (letter: string) => string[]): Units =>
  Object.fromEntries([
    ['B', '1'],
    ...Array.from('KMGTPE').flatMap((letter, at) =>
      names(letter).map((unit) => [unit, power(base, at + 1).toFraction()]),
    ),
  ]);

/** What a printer may use, where no reader has shown its own. */
export const USUAL_UNITS: readonly Units[] = [
  sizes(1024, (letter) => [letter, `${letter}B`, `${letter}iB`]),
  sizes(1000, (letter) => [letter, `${letter}B`, ...(letter === 'K' ? ['k', 'kB'] : [])]),
  { ns: '1/1000000000', us: '1/1000000', ms: '1/1000', s: '1', m: '60', min: '60', h: '3600', d: '86400', w: '604800' },
];

const SPELLED = [
  'sec',
  'second',
  'seconds',
  'minutes',
  'hr',
  'hours',
  'day',
  'days',
  'b',
  'kb',
  'mb',
  'gb',
  'g',
  'Ki',
  'Mi',
  'Gi',
  '%',
];
/** No unit. A reader that skips what follows the digits gives the same for this as for any other. */
const JUNK = 'zq';
const UNITS = [JUNK, ...new Set([...USUAL_UNITS.flatMap((units) => Object.keys(units)), ...SPELLED])];
const COUNT = 7;

/** The shape with the units that its text may have, if it knows at least two. */
export async function withUnits(sampler: NumberSampler, shape: CallShape): Promise<CallShape | undefined> {
  const [input, ...others] = shape.inputs;
  if (!input || others.length > 0 || input.notation.kind !== 'numeral' || input.notation.radix || input.at.length > 1)
    return undefined;
  const spelled = (units: Units): CallShape => ({
    ...shape,
    inputs: [{ ...input, notation: { kind: 'numeral', units } }],
  });
  // Each unit is given a prime of its own for a size, so that only it can spell its multiple.
  const primes = Array.from({ length: 400 }, (_, at) => at + 11).filter((each) =>
    Array.from({ length: 19 }, (_, at) => at + 2).every((divisor) => divisor >= each || each % divisor !== 0),
  );
  const probe = spelled(Object.fromEntries(UNITS.map((unit, at) => [unit, String(primes[at])])));
  const samples = await sampler.sample(
    probe,
    UNITS.map((_, at) => () => [ratio(COUNT * (primes[at] ?? 1))]),
    1,
  );
  for (const output of shape.outputs) {
    const given = new Map(
      samples.map((sample) => [
        UNITS[sample.index] ?? '',
        sample.hasRefused(output) ? undefined : sample.read(output)?.value.div(COUNT),
      ]),
    );
    const known = [...given].flatMap(([unit, size]) => {
      const isSize = size?.gt(0) && (isWhole(size) || isWhole(ONE.div(size))) && !given.get(JUNK)?.equals(size);
      return size && isSize ? [[unit, size.toFraction()] as const] : [];
    });
    if (new Set(known.map(([, size]) => size)).size > 1) return spelled(Object.fromEntries(known));
  }
  return undefined;
}
