// Slices of a search, as tasks for a queue.
import { once } from 'node:events';
import { relative } from 'node:path';
import { z } from 'zod';
import { pairOf } from '../../findings/diff/pair.js';
import type { Api } from '../../program/api.js';
import { contentId } from '../../program/content-id.js';
import type { Library } from '../../build/library.js';
import { payloadId } from '../../distributed/wire.js';
import type { TaskKind, WorkerContext } from '../../distributed/tasks.js';
import { buildHarness, type Harness } from '../../exec/harness/build.js';
import type { SearchPlan } from '../../search/search.js';
import { sliceResultSchema, type QueuedSlice, queuedSliceSchema } from '../../search/shared/messages.js';
import { QueuedSliceRunner, queuedSlices } from '../../search/shared/queued-slices.js';
import type { SliceResult } from '../../search/slice.js';
import type { Machine } from '../../system/machine.js';
import type { Subject } from '../stages/analyze.js';
import type { Progress } from '../../system/progress.js';
import { builtOtherwise, receiveWithApi } from './receive-library.js';

const setupSchema = z.object({
  snapshot: payloadId,
  /** An older version, to compare with. */
  baseline: payloadId.optional(),
  /** Identifies the coordinator's build, once there is one. A worker whose build differs declines. */
  digest: z.string().optional(),
});
type SearchTaskSetup = z.infer<typeof setupSchema>;

interface BuiltHarness {
  readonly machine: Machine;
  readonly library: Library;
  readonly api: Api;
  readonly harness: Harness;
}

const digestOf = ({ library, harness }: Pick<BuiltHarness, 'library' | 'harness'>): string =>
  contentId([harness.thunks, harness.callbacks, library.units.map(({ file }) => relative(library.home, file))]);

async function build(context: WorkerContext, snapshot: string): Promise<BuiltHarness> {
  const { machine, library, api } = await receiveWithApi(context, snapshot);
  return { machine, library, api, harness: await buildHarness(machine, library, api) };
}

export const SEARCH_TASKS: TaskKind<SearchTaskSetup, QueuedSlice, SliceResult> = {
  name: 'a search',
  ...{ setup: setupSchema, task: queuedSliceSchema, result: sliceResultSchema },
  async open({ snapshot, baseline, digest }, context) {
    const head = await build(context, snapshot);
    if (digest !== undefined && digest !== digestOf(head)) throw builtOtherwise('functions or source files');
    if (baseline === undefined) return new QueuedSliceRunner(head, context);
    const pair = await pairOf(head.machine, await build(context, baseline), head);
    return new QueuedSliceRunner({ harness: pair.head, api: pair.api, baseline: pair.base }, context);
  },
};

/** Has the workers build while this machine makes its other builds. */
export function warmUp({ shared }: Pick<Subject, 'shared'>): void {
  if (shared?.snapshot) shared.queue.executor(SEARCH_TASKS, { snapshot: shared.snapshot });
}

/** Undefined with no queue. The search's time begins once the workers have built. */
export function sharedSearch(
  subject: Pick<Subject, 'shared' | 'library' | 'harness'>,
  progress: Progress,
  { signal, ...more }: Pick<SearchTaskSetup, 'baseline'> & Pick<SearchPlan, 'signal'> = {},
): SearchPlan['share'] {
  const { queue, snapshot } = subject.shared ?? {};
  if (!queue || snapshot === undefined) return undefined;
  return async (constants) => {
    const executor = queue.executor(SEARCH_TASKS, { snapshot, ...more, digest: digestOf(subject) });
    progress.status('Waiting for the workers to build');
    if (!signal?.aborted) await Promise.race([executor.ready(), ...(signal ? [once(signal, 'abort')] : [])]);
    progress.status('Learning valid use by experiment');
    return queuedSlices(queue, executor, constants);
  };
}
