// What counts as a disagreement between two builds, and what may differ by design.
import { pinningOf } from '../../contracts/accidents.js';
import { pointee } from '../../program/api.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { type Divergence, divergence, floatIn } from '../../program/divergence.js';
import { hasFailed } from '../../program/failure.js';
import { isMeantByte } from '../../program/fresh-memory.js';
import { resultOf, type Trace } from '../../program/observation.js';
import { keyOf, RESULT, type Sequence } from '../../program/sequence.js';
import type { Expected } from '../../program/test-case.js';

/** Rounding grows where nearly equal numbers cancel, so only a gross difference counts. */
const ROUNDING = { relative: 1e-3, absolute: 1e-4 };
const REAL = /-?(\d+\.\d+(?:e[+-]?\d+)?|nan)/gi;

/** Compilers are free to choose the sign of a NaN, but not to give a number in its place. */
export const isRounding = (a: number, b: number): boolean =>
  Number.isFinite(a - b)
    ? Math.abs(a - b) <= ROUNDING.absolute + ROUNDING.relative * Math.max(Math.abs(a), Math.abs(b))
    : Object.is(a, b);

function differInRounding(a: string, b: string): boolean {
  const [first = [], second = []] = [a, b].map((text) => (text.match(REAL) ?? []).map(Number));
  return (
    first.length > 0 &&
    a.replace(REAL, '') === b.replace(REAL, '') &&
    first.every((each, at) => isRounding(each, second[at] ?? Number.NaN))
  );
}

const textOf = (value: Expected | undefined): string => (value && 'text' in value ? value.text : '');

function isByDesign(
  spec: ApiSpec,
  { step, place, expected, actual }: Extract<Divergence, { kind: 'value' }>,
  traces: readonly [Trace, Trace],
  neverPin: ReadonlySet<string>,
): boolean {
  if (typeof place === 'string') return false;
  const callable = spec.get(step.op);
  const type = callable.params[place.arg ?? -1]?.type;
  const isBuffer = type !== undefined && expected.kind === 'slice';
  const [first = '', second = ''] = traces.map(({ values }) => textOf(values.get(keyOf(place))));
  if (pinningOf(callable, place.arg ?? RESULT, first !== '', neverPin) === 'presence') return true;
  // Two objects may or may not share an address, as two equal literals may.
  if (expected.kind === 'pointer' && actual.kind === 'pointer') return true;
  if (expected.kind === 'float' && actual.kind === 'float') return isRounding(expected.value, actual.value);
  if (isBuffer && pointee(type)?.kind === 'float') return isRounding(floatIn(expected), floatIn(actual));
  if (isBuffer && !isMeantByte(callable, step, place, traces[0], expected.at + expected.text.length - 1)) return true;
  if (type && !isBuffer && hasFailed(callable, resultOf(traces[0], step.id))) return true;
  return differInRounding(first, second);
}

/** The first thing in which an optimised run departs from the unoptimised one, unless it may do so by design. */
export function disagreementIn(
  spec: ApiSpec,
  sequence: Sequence,
  traces: readonly [unoptimised: Trace, optimised: Trace],
  neverPin: ReadonlySet<string>,
): Divergence | undefined {
  const found = divergence(spec, sequence, ...traces);
  // An optimiser may remove an allocation, and with it a leak or an excess.
  if (found?.kind === 'ending') return ['crash', 'hang'].includes(found.ending) ? found : undefined;
  return found && !isByDesign(spec, found, traces, neverPin) ? found : undefined;
}
