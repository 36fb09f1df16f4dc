import { Lifetimes } from '../../program/lifetimes.js';
import { nextId, refIn, refTo } from '../../program/sequence.js';
import { Builder, type Workshop } from '../builder.js';
import { type Lab, ranThrough, type Specimen, stepsOf } from './experiment.js';

const MOST_CANDIDATES = 24;
const TRIALS = 3;

/** A call that crashes on every new object, and returns once a certain other call has been made on it, needs that call first. */
export async function studyState(lab: Lab, workshop: Workshop): Promise<boolean> {
  const { contract } = lab.callable;
  const index = contract.roles.findIndex(({ kind }) => kind === 'object');
  const role = contract.roles[index];
  if (role?.kind !== 'object' || role.effect === 'initialises' || role.preparedBy) return false;
  const objectOf = ({ before, call }: Specimen) => new Lifetimes(lab.model, before).find(call.args[index]);
  const isNew = (specimen: Specimen): boolean => objectOf(specimen)?.calls.length === 1;
  const crashed = lab.failed.filter((specimen) => specimen.trace.ending === 'crash' && isNew(specimen));
  if (crashed.length < TRIALS || lab.returned.some(isNew)) return false;

  const changers = workshop.catalogue
    .consumers(role.type, role.family)
    .filter(
      ({ name, contract: other }) =>
        name !== lab.name &&
        !other.observes &&
        other.roles.every((each) => each.kind !== 'object' || each.effect !== 'destroys'),
    );
  const trials = changers.slice(0, MOST_CANDIDATES).flatMap((candidate) =>
    crashed.slice(0, TRIALS).flatMap((specimen) => {
      const builder = new Builder(workshop, nextId(stepsOf(specimen)));
      for (const step of specimen.before) builder.keep(step);
      const ref = refIn(specimen.call.args[index]);
      const added = builder.call(candidate, ref && builder.lifetimes.find(refTo(ref)));
      return added ? [{ before: builder.steps, call: specimen.call, name: candidate.name }] : [];
    }),
  );
  const tried = await lab.run(trials);
  const helps = (name: string): boolean =>
    tried.filter((each) => each.name === name && ranThrough(each.trace)).length * 2 > TRIALS;
  const preparedBy = changers.map(({ name }) => name).filter(helps);
  if (preparedBy.length === 0) return false;
  const roles = contract.roles.with(index, { ...role, preparedBy });
  lab.conclude(
    index,
    'state',
    `must first go through ${preparedBy.join(' or ')}`,
    `the call crashed on a new one in ${crashed.length} of ${crashed.length} runs`,
    { roles },
  );
  return true;
}
