import { insertCall } from './insert-call.js';
import { type Mutator, rebuild } from './mutator.js';

/** Calls another function of the same signature, or else another that makes the same object. */
export const swapFunction: Mutator = (context, steps) => {
  const { random, catalogue } = context;
  const at = random.below(steps.length);
  const step = steps[at];
  if (!step) return insertCall(context, steps);
  const old = catalogue.spec.get(step.op);
  const [made] = old.contract.yields;
  const makers =
    made && random.chance(0.5)
      ? catalogue.producers({ kind: 'object', type: made.type, family: made.destructor, effect: 'uses' }, false)
      : [];
  const callable = random.pick(makers) ?? random.pick(catalogue.siblings(old)) ?? old;
  if (callable === old) return insertCall(context, steps);
  return rebuild(context, steps, at, at + 1, (builder) => {
    // An argument carries over to a parameter of the same name and type.
    const given = callable.params.map(({ name, type }, index) => {
      const from = old.params.findIndex(
        (param, position) => param.type.spelling === type.spelling && (param.name === name || position === index),
      );
      return callable.contract.roles[index]?.kind === old.contract.roles[from]?.kind &&
        callable.contract.roles[index]?.kind !== 'length'
        ? step.args[from]
        : undefined;
    });
    if (!builder.complete(callable, given, 0, step.id)) builder.keepOrMend(step);
  });
};
