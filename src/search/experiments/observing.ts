// The experiment that finds observers: functions that only report on an object.
import { isNumber, isText, pointee } from '../../program/api.js';
import { named } from '../../program/lexicon.js';
import { describeObserved, isComplete, resultOf } from '../../program/observation.js';
import { nextId } from '../../program/sequence.js';
import { type Experiment, stepsOf } from './experiment.js';

/** A function observes if it takes one object, its name or `const` says that it only reports, and asking twice gives one answer. */
export async function learnObserving(experiment: Experiment): Promise<void> {
  const { contract, params, operation, name } = experiment.callable;
  const [role] = contract.roles;
  const [param] = params;
  if (
    params.length !== 1 ||
    !param ||
    role?.kind !== 'object' ||
    role.effect !== 'uses' ||
    !(isNumber(operation.result) || isText(operation.result))
  )
    return;
  if (!pointee(param.type)?.isConst && !named('reports', name)) return;
  const twice = experiment.returned.slice(0, 12).map((sampleCall) => ({
    before: stepsOf(sampleCall),
    call: { ...sampleCall.call, id: nextId(stepsOf(sampleCall)) },
    first: sampleCall.call.id,
  }));
  const tried = await experiment.run(twice);
  const observes =
    tried.length > 0 &&
    tried.every(
      ({ call, first, trace }) =>
        isComplete(trace) && describeObserved(resultOf(trace, first)) === describeObserved(resultOf(trace, call.id)),
    );
  if (observes)
    experiment.conclude(
      'call',
      'observes',
      `only reports on ${param.name}`,
      `asked twice, it agreed with itself in ${tried.length} of ${tried.length} runs`,
      { observes },
    );
}
