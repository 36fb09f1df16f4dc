// A crash, hang or leak as the sources of signs see it, with a way to try it with something changed.
import type { CType } from '../../program/api.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { ParamCheck } from '../../program/code-facts.js';
import { hasFailed } from '../../program/failure.js';
import { withCleanup } from '../../program/lifetimes.js';
import { type Ending, resultOf, type Trace } from '../../program/observation.js';
import type { Step } from '../../program/sequence.js';
import { sizeBasis } from '../../program/sizes.js';
import type { Reproducer, TriageContext } from '../reduce.js';

export interface Scene extends Reproducer {
  readonly context: TriageContext;
  readonly spec: ApiSpec;
  readonly trace: Trace;
  /** How the calls of the focus's function ended in the search. Only the crashes at this place are counted. */
  readonly counts: Partial<Record<Ending, number>>;
}

const bare = (code: string): string => code.replace(/[\s()]/g, '');

/** Whether this is the assertion that stopped the run. A check's text may have the macro's name, and its message, round the condition. */
export function isFailedAssertion({ trace }: Scene, { kind, text }: ParamCheck): boolean {
  const failed = trace.fault?.assertion?.text;
  const inner = /^\w+\s*\((.*)\)$/s.exec(text)?.[1] ?? text;
  const forms = [text, inner, inner.replace(/,\s*".*/s, '')];
  return kind === 'assertion' && failed !== undefined && forms.some((each) => bare(each) === bare(failed));
}

/** Whether the type is a struct that points to nothing. */
export function isPlainValue(spec: ApiSpec, name: string): boolean {
  const isPlain = (type: CType): boolean =>
    type.kind === 'record'
      ? isPlainValue(spec, type.name)
      : type.kind === 'pointer'
        ? Boolean(type.length) && isPlain(type.to)
        : true;
  return spec.api.records.find((record) => record.name === name)?.fields?.every(({ type }) => isPlain(type)) ?? false;
}

/** Runs the sequence with `changed` for the step that has its id. */
export function retry({ context, spec, sequence }: Scene, changed: Step): Promise<Trace> {
  return context.trace(
    withCleanup(
      spec,
      sequence.steps.map((step) => (step.id === changed.id ? changed : step)),
    ),
  );
}

export const isOtherFault = ({ trace }: Scene, { ending, at, fault }: Trace): boolean =>
  ending === 'crash' &&
  (at !== trace.at || fault?.site !== trace.fault?.site || fault?.memory?.owner !== trace.fault?.memory?.owner);

/** Whether the fault goes with that change. Undefined if the run did not get to try it. */
export async function survives(scene: Scene, changed: Step): Promise<boolean | undefined> {
  const trace = await retry(scene, changed);
  const { ending, skipped, at } = trace;
  // An earlier call that now refuses is as good as left out, which says nothing about its argument.
  const refuses = (each: Trace): boolean => hasFailed(scene.spec.get(changed.op), resultOf(each, changed.id));
  if (changed.id !== scene.focus.id && refuses(trace) && !refuses(scene.trace)) return undefined;
  const places = [changed, scene.focus].map(({ id }) => scene.sequence.steps.findIndex((step) => step.id === id));
  if (skipped.some((place) => place < scene.sequence.steps.length)) return undefined;
  return ending === 'clean' ? true : places.includes(at) || at > Math.max(...places) ? false : undefined;
}

/** Whether the failing call overran a buffer that it was given, and whose size is stated. */
export const isPastStatedSize = ({ spec, focus, trace: { fault } }: Scene): boolean =>
  fault?.kind === 'overrun' &&
  fault.memory?.ref?.step === focus.id &&
  sizeBasis(spec.get(focus.op), fault.memory.ref.arg ?? -1) === 'stated';
