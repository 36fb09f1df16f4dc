import { keyOf, refAt } from '../../program/sequence.js';
import { Catalogue } from '../catalogue.js';
import type { Lab, Specimen } from './experiment.js';

/** A constructor often takes options or an allocator that nothing makes. If it makes its object without them, they are optional. */
export async function studyOptional(
  lab: Lab,
  catalogue: Catalogue,
  specimens: (catalogue: Catalogue) => Specimen[],
): Promise<void> {
  const { model } = lab;
  const { contract } = lab.callable;
  const lacking = [...contract.roles.entries()].flatMap(([index, role]) =>
    role.kind === 'object' && role.effect === 'uses' && !catalogue.canMake(role.type) ? [index] : [],
  );
  const nullable = [...contract.nullable, ...lacking];
  lab.model = model.with({ [lab.name]: { ...contract, nullable } });
  await lab.admit(specimens(new Catalogue(lab.model)));
  const made = lab.returned.filter(({ call, trace }) =>
    contract.yields.some(({ position }) => trace.values.get(keyOf(refAt(call.id, position)))?.kind === 'pointer'),
  );
  if (made.length <= lab.failed.length) lab.model = model;
  else
    for (const index of lacking)
      lab.conclude(index, 'null', 'may be NULL', `the call made its object without it in ${made.length} runs`, {});
}
