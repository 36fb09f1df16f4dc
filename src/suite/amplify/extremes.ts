// Arithmetic goes wrong at the ends of a type without taking another branch, so coverage never asks for those values.
import { type CType, rangeOf } from '../../program/api.js';
import type { Role } from '../../program/contract.js';
import { describeObserved, isFit, resultOf } from '../../program/observation.js';
import { number, type Sequence, type Step, weightOf, withArg, without } from '../../program/sequence.js';
import { withCleanup } from '../../program/lifetimes.js';
import { isUnobjectionable, type SequenceRun, countDifferences, type Amplifier } from './amplifier.js';

interface ExtremeCall {
  readonly sequence: Sequence;
  readonly from: SequenceRun;
  readonly step: Step;
  readonly index: number;
  /** The lower, the likelier it is to show a fault. */
  readonly rank: number;
}

/** Tests of one parameter that are tried, the shortest first. */
const TRIES = 5;

function extremeOf(role: Role | undefined, type: CType | undefined): [value: number, rank: number] | undefined {
  if (role?.kind !== 'number' || role.style !== 'any' || role.constants.length > 0) return undefined;
  if (type?.kind === 'float') return [type.bytes > 4 ? 1e-30 / 3 : Math.fround(1e-30 / 3), 1];
  if (type?.kind !== 'int' || type.group || type.bytes < 4) return undefined;
  return type.bytes === 8 && !type.signed ? [-1, 0] : [rangeOf(type)[1], 2];
}

function variantsOf(amplifier: Amplifier, runs: readonly SequenceRun[]): ExtremeCall[] {
  const { spec } = amplifier;
  const byPlace = new Map<string, ExtremeCall[]>();
  for (const from of runs)
    for (const [at, old] of from.sequence.steps.entries()) {
      const { operation, contract, params } = spec.get(old.op);
      const isLone = from.sequence.cleanup.length === 0 && old.args.every((arg) => !('ref' in arg));
      for (const index of operation.kind === 'call' ? old.args.keys() : []) {
        const [value, rank = 0] = extremeOf(contract.roles[index], params[index]?.type) ?? [];
        if (value === undefined) continue;
        const step = withArg(old, index, number(value));
        const steps = isLone ? [step] : without(from.sequence.steps.with(at, step), (_, each) => each > at);
        if (!isUnobjectionable(amplifier, steps)) continue;
        const key = `${old.op} ${index}`;
        byPlace.set(key, [
          ...(byPlace.get(key) ?? []),
          { sequence: withCleanup(spec, steps), from, step, index, rank },
        ]);
      }
    }
  return [...byPlace.values()].flatMap((variants) =>
    variants.sort((a, b) => weightOf(a.sequence) - weightOf(b.sequence)).slice(0, TRIES),
  );
}

const standsAlone = ({ sequence: { steps, cleanup } }: ExtremeCall): boolean => steps.length + cleanup.length === 1;

/** Joins calls that need no object into one test. Each parameter gets its best call, and its shortest, since long input can hide a fault. */
function together(variants: readonly ExtremeCall[]): Sequence {
  const chosen = [...new Set(variants.map(({ index }) => index))].flatMap((index) => {
    const its = variants.filter((each) => each.index === index);
    return [its[0], its.toSorted((a, b) => weightOf(a.sequence) - weightOf(b.sequence))[0]].flatMap(
      (each) => each?.step ?? [],
    );
  });
  const distinct = new Map(chosen.map((step) => [JSON.stringify(step.args), step]));
  return { steps: [...distinct.values()].map((step, id) => ({ ...step, id })), cleanup: [] };
}

/** For at most `room` functions, a call with an extreme number that is not refused, and that makes a difference. */
export async function atExtremes(
  amplifier: Amplifier,
  runs: readonly SequenceRun[],
  room: number,
): Promise<SequenceRun[]> {
  const { spec, oracles, runner } = amplifier;
  const variants = variantsOf(amplifier, runs);
  const traced = variants.length > 0 ? await runner.traceEach(spec, variants) : [];
  const fit = traced.filter(({ step, trace, from }) => {
    const [result, usual] = [resultOf(trace, step.id), resultOf(from.trace, step.id)];
    const { contract } = spec.get(step.op);
    const isStatus =
      usual?.kind === 'int' && (contract.resultNames.length > 0 || (usual.value >= -1n && usual.value <= 1n));
    const isRefused =
      result?.kind !== usual?.kind ||
      (isStatus && (usual.value < 0n || describeObserved(result) !== describeObserved(usual)));
    const changes =
      step.args.some((arg, index) => arg.kind === 'ref' && contract.roles[index]?.kind === 'object') &&
      !oracles.traits.isQuery(oracles.strict.get(step.op));
    const makes = result?.kind === 'pointer' && contract.yields.length > 0;
    const hasEffect = changes || makes || countDifferences(step, trace, from.trace) > 0;
    return isFit(trace) && trace.thrown.length === 0 && !isRefused && hasEffect;
  });
  fit.sort((a, b) => a.rank - b.rank || b.trace.features.length - a.trace.features.length);
  const best = [...new Set(fit.map(({ step }) => step.op))].slice(0, room).flatMap((op) => {
    const its = fit.filter(({ step }) => step.op === op);
    return its.some(standsAlone) ? [{ sequence: together(its.filter(standsAlone)) }] : its.slice(0, 1);
  });
  return best.length > 0 ? (await runner.traceEach(spec, best)).filter(({ trace }) => isFit(trace)) : [];
}
