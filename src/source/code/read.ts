// Adds to an API what the syntax trees of its functions show.
import type { Api } from '../../program/api.js';
import { withFacts } from '../../program/code-facts.js';
import type { Library } from '../../build/library.js';
import { JobError } from '../../system/errors.js';
import type { Machine } from '../../system/machine.js';
import { askReader } from '../ask-reader.js';

/** If libclang fails on a body, the functions have no facts, and are tested all the same. */
export async function withCodeFacts(machine: Machine, library: Library, api: Api): Promise<Api> {
  const answer = await askReader(machine, library, 'code', { library, api }).catch((error: unknown) => {
    if (error instanceof JobError && error.message.startsWith('libclang')) return [];
    throw error;
  });
  const facts = new Map(answer);
  return withFacts(api, (name) => facts.get(name));
}
