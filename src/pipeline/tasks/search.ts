// Slices of a search, as work for a queue.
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
import { deltaSchema, type SliceTask, sliceTaskSchema } from '../../search/shared/messages.js';
import { SharedSlicing, SliceRunner } from '../../search/shared/slicing.js';
import type { SliceResult } from '../../search/slice.js';
import type { Machine } from '../../system/machine.js';
import type { Subject } from '../stages/analyze.js';
import type { Progress } from '../../system/progress.js';
import { builtOtherwise, receiveWithApi } from './receive-library.js';

const setupSchema = z.object({
  snapshot: payloadId,
  /** An older version, to compare with. */
  baseline: payloadId.optional(),
  /** Of the coordinator's build, once there is one. */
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

async function build(place: WorkerContext, snapshot: string): Promise<BuiltHarness> {
  const { machine, library, api } = await receiveWithApi(place, snapshot);
  return { machine, library, api, harness: await buildHarness(machine, library, api) };
}

export const SEARCH_TASKS: TaskKind<SearchTaskSetup, SliceTask, SliceResult> = {
  name: 'a search',
  ...{ setup: setupSchema, task: sliceTaskSchema, result: deltaSchema },
  async open({ snapshot, baseline, digest }, place) {
    const head = await build(place, snapshot);
    if (digest !== undefined && digest !== digestOf(head)) throw builtOtherwise('functions or source files');
    if (baseline === undefined) return new SliceRunner(head, place);
    const pair = await pairOf(head.machine, await build(place, baseline), head);
    return new SliceRunner({ harness: pair.head, api: pair.api, baseline: pair.base }, place);
  },
};

/** Has the workers build while this machine makes its other builds. */
export function warmUp({ shared }: Pick<Subject, 'shared'>): void {
  if (shared?.snapshot) shared.queue.executor(SEARCH_TASKS, { snapshot: shared.snapshot });
}

/** The search's time begins once the workers have built. */
export function sharedSearch(
  subject: Pick<Subject, 'shared' | 'library' | 'harness'>,
  progress: Progress,
  { signal, ...more }: Pick<SearchTaskSetup, 'baseline'> & Pick<SearchPlan, 'signal'> = {},
): SearchPlan['share'] {
  const { queue, snapshot } = subject.shared ?? {};
  if (!queue || snapshot === undefined) return undefined;
  return async (premises) => {
    const executor = queue.executor(SEARCH_TASKS, { snapshot, ...more, digest: digestOf(subject) });
    progress.status('Waiting for the workers to build');
    if (!signal?.aborted) await Promise.race([executor.ready(), ...(signal ? [once(signal, 'abort')] : [])]);
    progress.status('Learning valid use by experiment');
    return new SharedSlicing(queue, executor, premises);
  };
}
