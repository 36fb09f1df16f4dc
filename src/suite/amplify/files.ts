// What a call wrote to a file is its result too.
import { pinningOf } from '../../contracts/accidents.js';
import { isReadable } from '../../program/c-text.js';
import { WRITE_FILE } from '../../program/helpers.js';
import { withCleanup } from '../../program/lifetimes.js';
import { resultOf, settle } from '../../program/observation.js';
import { contentOf, isBytes, RESULT, type Step } from '../../program/sequence.js';
import { fileObserverCall } from '../../search/observer-calls.js';
import type { SequenceRun, Amplifier } from './amplifier.js';

const wrote = ({ op, args: [, contents] }: Step, text: string): boolean =>
  op === WRITE_FILE && contents !== undefined && isBytes(contents) && contentOf(contents).startsWith(text);

/** A sequence that leaves text in a file goes on to read it. */
export async function withFilesRead(
  { spec, runner, neverPin }: Amplifier,
  runs: readonly SequenceRun[],
): Promise<SequenceRun[]> {
  const reading = runs.flatMap((run) => {
    // Any of the calls may have written a part of it.
    const isPinnable = run.sequence.steps.every(
      ({ op }) => pinningOf(spec.get(op), RESULT, true, neverPin) === 'value',
    );
    const observerCall =
      isPinnable && run.trace.thrown.length === 0 ? fileObserverCall(spec, run.sequence.steps) : undefined;
    return observerCall
      ? [{ run, observerCall, sequence: withCleanup(spec, [...run.sequence.steps, observerCall]) }]
      : [];
  });
  const traced = reading.length > 0 ? await runner.traceEach(spec, reading, { alone: true }) : [];
  const withText = traced.flatMap(({ run, observerCall, sequence, trace }) => {
    const seen = resultOf(trace, observerCall.id);
    const isNew =
      seen?.kind === 'text' && isReadable(seen.text) && !sequence.steps.some((step) => wrote(step, seen.text));
    const isWhole = trace.ending === 'clean' && settle(sequence, trace).steps.length === sequence.steps.length;
    return isNew && seen.length > 0 && isWhole ? [{ run, sequence: settle(sequence, trace), trace }] : [];
  });
  return runs.map((run) => withText.find((each) => each.run === run) ?? run);
}
