// The experiment that finds calls which must come before another.
import { Lifetimes } from '../../program/lifetimes.js';
import { isComplete } from '../../program/observation.js';
import { nextId, refIn, refTo } from '../../program/sequence.js';
import { Builder, type BuilderContext } from '../builder.js';
import { type Experiment, type SampleCall, stepsOf } from './experiment.js';

const MOST_CANDIDATES = 24;
const TRIALS = 3;

/** A call that crashes on every new object, and returns once a certain other call has been made on it, needs that call first. */
export async function learnState(experiment: Experiment, context: BuilderContext): Promise<boolean> {
  const { contract } = experiment.callable;
  const index = contract.roles.findIndex(({ kind }) => kind === 'object');
  const role = contract.roles[index];
  if (role?.kind !== 'object' || role.effect === 'initialises' || role.preparedBy) return false;
  const objectOf = ({ before, call }: SampleCall) => new Lifetimes(experiment.spec, before).find(call.args[index]);
  const isNew = (sampleCall: SampleCall): boolean => objectOf(sampleCall)?.calls.length === 1;
  const crashed = experiment.failed.filter((sampleCall) => sampleCall.trace.ending === 'crash' && isNew(sampleCall));
  if (crashed.length < TRIALS || experiment.returned.some(isNew)) return false;

  const changers = context.catalogue
    .consumers(role.type, role.family)
    .filter(
      ({ name, contract: other }) =>
        name !== experiment.name &&
        !other.observes &&
        other.roles.every((each) => each.kind !== 'object' || each.effect !== 'destroys'),
    );
  const trials = changers.slice(0, MOST_CANDIDATES).flatMap((candidate) =>
    crashed.slice(0, TRIALS).flatMap((sampleCall) => {
      const builder = new Builder(context, nextId(stepsOf(sampleCall)));
      for (const step of sampleCall.before) builder.keep(step);
      const ref = refIn(sampleCall.call.args[index]);
      const added = builder.call(candidate, ref && builder.lifetimes.find(refTo(ref)));
      return added ? [{ before: builder.steps, call: sampleCall.call, name: candidate.name }] : [];
    }),
  );
  const tried = await experiment.run(trials);
  const helps = (name: string): boolean =>
    tried.filter((each) => each.name === name && isComplete(each.trace)).length * 2 > TRIALS;
  const preparedBy = changers.map(({ name }) => name).filter(helps);
  if (preparedBy.length === 0) return false;
  const roles = contract.roles.with(index, { ...role, preparedBy });
  experiment.conclude(
    index,
    'state',
    `must first go through ${preparedBy.join(' or ')}`,
    `the call crashed on a new one in ${crashed.length} of ${crashed.length} runs`,
    { roles },
  );
  return true;
}
