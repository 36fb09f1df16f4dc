// A variable that was 0 before a call and is 0 after it does not show that the call wrote to it.
import { pointee } from '../../program/api.js';
import { describeObserved, isFit, type Trace } from '../../program/observation.js';
import { keyOf, number, refAt, type Step } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { SequenceRun, Amplifier } from './amplifier.js';

function preset({ spec }: Amplifier, trace: Trace, step: Step): Step {
  const { contract, params } = spec.get(step.op);
  const args = step.args.map((arg, index) => {
    const [type, seen] = [params[index]?.type, trace.values.get(keyOf(refAt(step.id, index)))];
    const target = type && pointee(type);
    const isZero = (seen?.kind === 'int' || seen?.kind === 'float') && Number(seen.value) === 0;
    const isPlain = target?.kind === 'float' || (target?.kind === 'int' && !target.group);
    return contract.roles[index]?.kind === 'cell' && arg.kind === 'cell' && isPlain && isZero
      ? { ...arg, initial: number(1) }
      : arg;
  });
  return args.some((arg, index) => arg !== step.args[index]) ? { ...step, args } : step;
}

const fingerprint = ({ values, features }: Trace): string =>
  [...[...values.values()].map(describeObserved), ...features].join();

/** Starts such variables at 1, where that changes no result and no path. */
export async function withSentinels(amplifier: Amplifier, runs: readonly SequenceRun[]): Promise<SequenceRun[]> {
  const { spec, runner } = amplifier;
  const changed = runs.flatMap((run) => {
    const steps = run.sequence.steps.map((step) => preset(amplifier, run.trace, step));
    const isNew = steps.some((step, index) => step !== run.sequence.steps[index]) && !firstMisuse(spec, steps);
    return isNew ? [{ run, sequence: { ...run.sequence, steps } }] : [];
  });
  const traced = changed.length > 0 ? await runner.traceEach(spec, changed, { alone: true }) : [];
  return runs.map(
    (run) =>
      traced.find(
        (each) => each.run === run && isFit(each.trace) && fingerprint(each.trace) === fingerprint(run.trace),
      ) ?? run,
  );
}
