// A stored project as workers get it, and the parts of a case that go through a queue.
import { join } from 'node:path';
import { z } from 'zod';
import { contentId } from '../../../program/content-id.js';
import { hashTree, listTree } from '../../../build/tree.js';
import { usedPart, within } from '../../../build/used-part.js';
import { innerPath, sendSnapshot } from '../../../distributed/snapshot.js';
import { payloadId } from '../../../distributed/wire.js';
import type { Queue, WorkerContext } from '../../../distributed/tasks.js';
import { cached, withScratch } from '../../../system/cache.js';
import { openMachine } from '../../../system/machine.js';
import { type Uses, usesOf } from '../../../system/watch.js';
import { ROOT } from '../adapters/adapter.js';
import { ADAPTER_FILE } from '../adapters/file.js';
import { testSchema } from './case.js';
import { adapterFor, type OpenedProject, openProject } from './project.js';

export const remoteProjectSchema = z.object({
  snapshot: payloadId,
  name: z.string().regex(/^\w[\w.+-]*$/),
  options: z.array(z.string()).readonly(),
});
export type RemoteProject = z.infer<typeof remoteProjectSchema>;

export const filesSchema = z.map(innerPath, z.string()).readonly();
export const testsSchema = z.array(testSchema).readonly();

/** Builds the project and runs its tests once more, apart from the cache, to see which of its files they use. */
function filesUsedBy({ machine, project, home }: OpenedProject): Promise<Uses> {
  return cached(`${home}-uses`, () =>
    withScratch((scratch) =>
      usesOf(machine, ROOT, async (watched) =>
        (await adapterFor({ project, machine: watched, home: join(scratch, 'project') })).traceTests(),
      ),
    ),
  );
}

/** Sends only the files that the build and the tests use. `withheld` are the others. */
export async function sendProject(
  queue: Queue,
  opened: OpenedProject,
): Promise<{ remote: RemoteProject; withheld: string[] }> {
  const [{ adapter, project }, { read, seen }] = [opened, await filesUsedBy(opened)];
  // The gym itself rewrites the production code, and hides the tests that no build knows of.
  const own = [ADAPTER_FILE, ...adapter.production, ...adapter.untracedTests([]).flatMap(({ files }) => files)];
  const uses = { read: [...read, ...own], seen: [...seen, ...(adapter.numberedSources ?? [])] };
  const part = within(listTree(project.root), usedPart(project.root, uses));
  const [sent, blanks] = [new Set(part.files), new Set(part.blanks)];
  return {
    remote: { name: project.name, options: project.options, snapshot: sendSnapshot(queue, part) },
    withheld: project.files.filter((file) => !sent.has(file) || blanks.has(file)),
  };
}

/** Its id comes from what arrived, so that no project can take another's place in the cache. */
export async function receiveProject(
  place: WorkerContext,
  { snapshot, name, options }: RemoteProject,
): Promise<OpenedProject> {
  const tree = listTree(await place.folder(snapshot));
  const id = `${name}-${contentId([hashTree(tree), options])}`;
  return openProject(await openMachine(place.jobs, 'bubblewrap'), {
    id,
    name,
    options,
    root: tree.root,
    files: tree.files,
  });
}
