import { saying } from '../contracts/docs/phrases.js';
import * as names from '../contracts/names.js';
import { ownName } from '../program/cpp-name.js';
import type { Callable } from '../program/api-spec.js';
import { type Arg, type Step, without } from '../program/sequence.js';
import { need, type Probe } from './probe.js';
import { doubted, ifSuccessKnown, law, type Support, stated, unless } from './relation.js';
import type { Survey } from './survey.js';
import { usesObject } from './twins.js';

const isCopier = (survey: Survey, callable: Callable): boolean =>
  names.copies(ownName(callable.name)) &&
  survey.ports(callable).inputs.every(({ position }) => {
    const role = callable.contract.roles[position];
    return role?.kind === 'number' && role.style === 'truth';
  });

export const suggestCopiers = (survey: Survey): Callable[][] =>
  survey.calls.filter((each) => isCopier(survey, each)).map((copier) => [copier]);

export const makesItsLike = (survey: Survey, copier: Callable): boolean =>
  survey.ports(copier).outputs.some(({ object }) => object !== undefined && object === survey.typeOf(copier));

export function copySupport(copier: Callable): Support {
  const promise = saying([copier], /\b(identical|equal|exact|complete|same|independent|deep)\b/i);
  const exception = saying(
    [copier],
    /\b(shallow|not (be )?(copied|duplicated|carried|included|inherited)|except|without (its|the|any)|(is|are) reset|(starts?|begins?)(?! (out|as|with the same|equal))|only the)\b/i,
  );
  const support = ifSuccessKnown(unless(stated(promise) ?? law(copier), exception), copier);
  const fillsAnother = copier.operation.form === 'method' && copier.contract.yields.length === 0;
  return fillsAnother ? doubted(support, 'the object that it copies into may keep settings of its own') : support;
}

/** The copy that a step made. A flag must ask for the whole. */
export function copyOf(probe: Probe, step: Step): Arg {
  need(probe.inputs(step).every(({ arg }) => probe.spec.valueOf(arg) === 1));
  probe.assume(probe.succeeded(step));
  return need(probe.outputs(step).find(({ port }) => port.kind === 'object')).arg;
}

/** The rest of the sequence, as far as it can be done to either the original or the copy. */
export function onSourceAlone(probe: Probe): Step[] {
  const { anchor, subject } = probe;
  const filled = anchor.args.filter((arg) => arg.kind === 'ref' && arg !== subject);
  const isPart = (step: Step): boolean =>
    step.args.some(
      (arg) => arg.kind === 'ref' && probe.before.some((made) => made.id === arg.ref.step && usesObject(made, subject)),
    );
  const isShared = probe.before.some(
    (step) => usesObject(step, subject) && step.args.filter(({ kind }) => kind === 'ref').length > 1,
  );
  const rest = without(
    probe.after,
    (step) => filled.some((arg) => usesObject(step, arg)) || isPart(step),
    new Set([anchor.id]),
  );
  return rest.filter(
    (step) => !isShared || (usesObject(step, subject) && step.args.filter(({ kind }) => kind === 'ref').length === 1),
  );
}
