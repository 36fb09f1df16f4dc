// Whether a leak was the caller's to release. One more call is tried on each thing that the witness holds.
import { pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { hasFailed } from '../../program/failure.js';
import { FREE } from '../../program/helpers.js';
import { destruction, Lifetimes } from '../../program/lifetimes.js';
import { filterAll } from '../../program/lists.js';
import { isComplete, reportsError, resultOf } from '../../program/observation.js';
import { allSteps, nextId, refIn, refTo, type Step } from '../../program/sequence.js';
import { effectsOf } from '../../search/experiments/intent.js';
import { type Signs, sign } from '../weigh.js';
import { conflictSign, sharedLife } from './fault.js';
import { destroys } from './history.js';
import { type Scene } from './scene.js';

const MOST_TRIED = 40;

/** The functions that take one such object, and after which nothing leaks. */
async function cures({ context, spec, sequence }: Scene, { objects }: Lifetimes): Promise<Callable[]> {
  const takesOnly = ({ contract: { roles, unusable, observes } }: Callable, type: string): boolean =>
    !unusable && !observes && roles.length === 1 && roles[0]?.kind === 'object' && spec.isA(type, roles[0].type);
  const extra = objects
    .flatMap(({ ref, type }) => spec.callables.filter((each) => takesOnly(each, type)).map((call) => ({ ref, call })))
    .sort((a, b) => Number(destroys(b.call)) - Number(destroys(a.call)))
    .slice(0, MOST_TRIED);
  const cured = await filterAll(extra, async ({ ref, call }) => {
    const cleanup = [destruction(call, ref, nextId(allSteps(sequence))), ...sequence.cleanup];
    return (await context.trace({ ...sequence, cleanup })).ending === 'clean';
  });
  return cured.map(({ call }) => call);
}

export async function leakSigns(scene: Scene): Promise<Signs> {
  const { context, spec, sequence, focus, trace } = scene;
  const lifetimes = new Lifetimes(spec, sequence.steps);
  const [cure] = await cures(scene, lifetimes);
  const isPassedOn = (id: number): boolean =>
    allSteps(sequence).some(({ args }) => args.some((arg) => refIn(arg)?.step === id));
  const isFresh = (id: number): boolean => {
    const result = resultOf(trace, id);
    const isBorrowed = lifetimes.find(refTo({ step: id }))?.ownership === 'borrowed';
    return !isBorrowed && result?.kind !== 'null' && !(result?.kind === 'pointer' && result.same);
  };
  // What cannot even be passed to `free` is no block that was handed over.
  const isBlock = async ({ id }: Step): Promise<boolean> => {
    const freeing = { id: nextId(allSteps(sequence)), op: FREE, args: [refTo({ step: id })] };
    const freed = await context.trace({ ...sequence, cleanup: [...sequence.cleanup, freeing] });
    return isComplete(freed) && !freed.skipped.includes(allSteps(sequence).length);
  };
  const isUnowned = ({ id }: Step): boolean =>
    lifetimes.objects.some(
      ({ ref, ownership, destructor, isStruct, calls }) =>
        ref.step === id && ownership !== 'borrowed' && !destructor && (!isStruct || calls.includes(focus.op)),
    );
  const [vague] = await filterAll(sequence.steps, async (step) => {
    const target = pointee(spec.get(step.op).operation.result);
    const isDropped = target?.isConst === false && isFresh(step.id) && !isPassedOn(step.id);
    return (isDropped || isUnowned(step)) && (target?.kind !== 'void' || isBlock(step));
  });
  const refused = allSteps(sequence).find(({ id, op }) => destroys(spec.get(op)) && reportsError(resultOf(trace, id)));
  const refilling = sequence.steps.slice(sequence.steps.indexOf(focus) + 1).find(({ op, args }) =>
    args.some((arg, index) => {
      const isOverwritten = op === focus.op || effectsOf(spec.get(op), index).reads === false;
      return (
        isOverwritten &&
        focus.args.some(
          (each) =>
            (op !== focus.op || lifetimes.find(each)?.isStruct) &&
            lifetimes.find(each) &&
            lifetimes.find(each) === lifetimes.find(arg),
        )
      );
    }),
  );
  const exposed = spec.api.records.find(
    ({ name, fields = [] }) =>
      lifetimes.objects.some(({ type }) => type === name) &&
      fields.some(({ type }) => pointee(type)?.isConst === false),
  );
  return [
    exposed && sign('public-fields', `what the fields of ${exposed.spelling} point to may be the caller's to release`),
    cure && sign(destroys(cure) ? 'unreleased' : 'cured-by-call', `nothing leaks after one more call of ${cure.name}`),
    vague && sign('unknown-owner', `it is not certain who releases what ${vague.op} gives`),
    refused && sign('unknown-owner', `${refused.op} reports an error, and may have refused to release the object`),
    refilling && sign('refilled', `${refilling.op} may overwrite the struct that ${focus.op} has filled`),
    hasFailed(spec.get(focus.op), resultOf(trace, focus.id)) && sign('error-path', `it leaks where ${focus.op} fails`),
    conflictSign(scene, [focus]) ?? sharedLife(scene),
  ];
}
