// Has relations tested on regular arguments wherever some can be made, since what an irregular sequence breaks is only
// doubtful.
import type { BuilderContext } from '../builder.js';
import type { Catalogue } from '../catalogue.js';
import { isRegularSource } from './irregular.js';

export function preferenceFor(catalogue: Catalogue): NonNullable<BuilderContext['prefers']> {
  const { spec } = catalogue;
  const choices = new Map<string, boolean>();
  return (callable, index, maker) => {
    const role = callable.contract.roles[index];
    if (role?.kind !== 'object' || isRegularSource(spec, callable, index, maker)) return true;
    const key = `${index} ${callable.name}`;
    const hasChoice =
      choices.get(key) ??
      catalogue.producers(role, false).some(({ name }) => isRegularSource(spec, callable, index, name));
    choices.set(key, hasChoice);
    return !hasChoice;
  };
}
