// What earlier calls mean for a later use of their object, where that depends on how they ran.
import type { ApiSpec } from './api-spec.js';
import type { ObjectRole } from './contract.js';
import { type Expression, not, rewrite, valueAt } from './expression.js';
import { keyOf, RESULT, type Ref, refIn, type Step } from './sequence.js';

const known = new WeakMap<ApiSpec, boolean>();

/** Few specs have any, and the others need not be searched at every step. */
export function hasAftermath(spec: ApiSpec): boolean {
  const has =
    known.get(spec) ??
    spec.callables.some(({ contract }) =>
      contract.roles.some((role) => role.kind === 'object' && (role.survives ?? role.finishes?.when) !== undefined),
    );
  known.set(spec, has);
  return has;
}

function usesOf(spec: ApiSpec, steps: readonly Step[], ref: Ref): { step: Step; role: ObjectRole }[] {
  return steps.flatMap((step) =>
    spec.get(step.op).contract.roles.flatMap((role, index) => {
      const used = refIn(step.args[index]);
      return role.kind === 'object' && used && keyOf(used) === keyOf(ref) ? [{ step, role }] : [];
    }),
  );
}

/** Whether the object is meant to have outlived the `earlier` steps, and none may rightly have given it to another. */
export function mustSurvive(spec: ApiSpec, earlier: readonly Step[], ref: Ref): boolean {
  const uses = usesOf(spec, earlier, ref);
  const yieldsOf = ({ op }: Step) => spec.get(op).contract.yields;
  const isShared = (step: Step): boolean =>
    spec.get(step.op).contract.roles.filter(({ kind }) => kind === 'object').length > 1 ||
    yieldsOf(step).some(({ ownership }) => ownership !== 'borrowed');
  const maker = earlier.find(({ id }) => id === ref.step);
  return (
    uses.some(({ role }) => role.survives) &&
    uses.every(({ step, role }) => role.survives || (role.effect === 'uses' && !isShared(step))) &&
    maker !== undefined &&
    yieldsOf(maker).some(({ position, ownership }) => position === (ref.arg ?? RESULT) && ownership === 'owned')
  );
}

/** What must hold of the results of the `earlier` steps, for none of them to have finished an object that `step` needs. */
export function unfinishedConditions(spec: ApiSpec, earlier: readonly Step[], step: Step): Expression[] {
  return step.args
    .flatMap((arg) => refIn(arg) ?? [])
    .flatMap((ref) => usesOf(spec, earlier, ref))
    .flatMap(({ step: { id }, role: { finishes } }, at, uses) => {
      if (!finishes?.when || !finishes.precluded.includes(step.op)) return [];
      if (uses.slice(at + 1).some((later) => finishes.resets.includes(later.step.op))) return [];
      return [not(rewrite(finishes.when, ({ kind }) => (kind === 'param' ? valueAt({ step: id }) : undefined)))];
    });
}
