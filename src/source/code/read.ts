// Adds to an API what the syntax trees of its functions show.
import { type Api, withFacts } from '../../program/api.js';
import type { Library } from '../../build/library.js';
import { JobError } from '../../system/errors.js';
import type { Machine } from '../../system/machine.js';
import { askReader } from '../ask-reader.js';
import type { CodeAnswer } from './answer.js';

/** If libclang fails on a body, the functions have no facts, and are tested all the same. */
export async function withCodeFacts(machine: Machine, library: Library, api: Api): Promise<Api> {
  const answer = await askReader(machine, library, 'code', { library, api }).catch((error: unknown): CodeAnswer => {
    if (error instanceof JobError && error.message.startsWith('libclang')) return { functions: [], unionMembers: [] };
    throw error;
  });
  const [facts, members] = [new Map(answer.functions), new Map(answer.unionMembers)];
  const records = api.records.map((each) =>
    members.has(each.name) ? { ...each, unionMembers: members.get(each.name) } : each,
  );
  return withFacts({ ...api, records }, (name) => facts.get(name));
}
