// A stored project as workers get it, and the parts of a case that go through a queue.
import { z } from 'zod';
import { contentId } from '../../program/content-id.js';
import { hashTree, listTree } from '../../project/tree.js';
import { innerPath, sendSnapshot } from '../../queue/snapshot.js';
import { parcelId } from '../../queue/wire.js';
import type { Queue, Workplace } from '../../queue/work.js';
import { openMachine } from '../../system/machine.js';
import type { Subject } from '../adapters/adapter.js';
import { testSchema } from './case.js';
import { type Opened, openStored } from './project.js';

export const projectSchema = z.object({
  snapshot: parcelId,
  name: z.string().regex(/^\w[\w.+-]*$/),
  options: z.array(z.string()).readonly(),
});
export type SharedProject = z.infer<typeof projectSchema>;

export const filesSchema = z.map(innerPath, z.string()).readonly();
export const testsSchema = z.array(testSchema).readonly();

export const sendStored = (queue: Queue, { root, name, options }: Subject): SharedProject => ({
  name,
  options,
  snapshot: sendSnapshot(queue, listTree(root)),
});

/** Its id comes from what arrived, so that no project can take another's place in the cache. */
export async function receiveStored(place: Workplace, { snapshot, name, options }: SharedProject): Promise<Opened> {
  const tree = listTree(await place.folder(snapshot));
  const id = `${name}-${contentId([hashTree(tree), options])}`;
  return openStored(await openMachine(place.jobs, 'bubblewrap'), {
    id,
    name,
    options,
    root: tree.root,
    files: tree.files,
  });
}
