// The experiment that finds optional arguments which nothing in the API can make.
import { Catalogue } from '../catalogue.js';
import { type Experiment, hasMade, type SampleCall } from './experiment.js';

/** A constructor often takes options or an allocator that nothing makes. If it makes its object without them, they are optional. */
export async function learnOptional(
  experiment: Experiment,
  catalogue: Catalogue,
  sampleCalls: (catalogue: Catalogue) => SampleCall[],
): Promise<void> {
  const { spec } = experiment;
  const { contract } = experiment.callable;
  const lacking = [...contract.roles.entries()].flatMap(([index, role]) =>
    role.kind === 'object' && role.effect === 'uses' && !catalogue.canMake(role.type) ? [index] : [],
  );
  const nullable = [...contract.nullable, ...lacking];
  experiment.spec = spec.with({ [experiment.name]: { ...contract, nullable } });
  await experiment.admit(sampleCalls(new Catalogue(experiment.spec)));
  const made = experiment.returned.filter((each) => hasMade(experiment.callable, each));
  if (made.length <= experiment.failed.length) experiment.spec = spec;
  else
    for (const index of lacking)
      experiment.conclude(
        index,
        'null',
        'may be NULL',
        `the call made its object without it in ${made.length} runs`,
        {},
      );
}
