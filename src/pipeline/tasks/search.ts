// Slices of a search, as work for a queue.
import { once } from 'node:events';
import { relative } from 'node:path';
import { z } from 'zod';
import { pairOf } from '../../findings/diff/pair.js';
import type { Api } from '../../program/api.js';
import { contentId } from '../../program/content-id.js';
import type { Library } from '../../build/library.js';
import { parcelId } from '../../distributed/wire.js';
import type { Work, Workplace } from '../../distributed/tasks.js';
import { buildHarness, type Harness } from '../../exec/harness.js';
import type { SearchPlan } from '../../search/search.js';
import { deltaSchema, type SliceTask, sliceTaskSchema } from '../../search/shared/messages.js';
import { SharedSlicing, SliceStation } from '../../search/shared/slicing.js';
import type { Delta } from '../../search/slice.js';
import type { Machine } from '../../system/machine.js';
import type { Subject } from '../stages/open.js';
import type { Progress } from '../../system/progress.js';
import { builtOtherwise, receiveWithApi } from './receive-library.js';

const setupSchema = z.object({
  snapshot: parcelId,
  /** An older version, to compare with. */
  rival: parcelId.optional(),
  /** Of the coordinator's build, once there is one. */
  digest: z.string().optional(),
});
type Setup = z.infer<typeof setupSchema>;

interface Built {
  readonly machine: Machine;
  readonly library: Library;
  readonly api: Api;
  readonly harness: Harness;
}

const digestOf = ({ library, harness }: Pick<Built, 'library' | 'harness'>): string =>
  contentId([harness.thunks, harness.callbacks, library.units.map(({ file }) => relative(library.home, file))]);

async function build(place: Workplace, snapshot: string): Promise<Built> {
  const { machine, library, api } = await receiveWithApi(place, snapshot);
  return { machine, library, api, harness: await buildHarness(machine, library, api) };
}

export const SEARCH_WORK: Work<Setup, SliceTask, Delta> = {
  name: 'a search',
  ...{ setup: setupSchema, task: sliceTaskSchema, result: deltaSchema },
  async open({ snapshot, rival, digest }, place) {
    const head = await build(place, snapshot);
    if (digest !== undefined && digest !== digestOf(head)) throw builtOtherwise('functions or source files');
    if (rival === undefined) return new SliceStation(head, place);
    const pair = await pairOf(head.machine, await build(place, rival), head);
    return new SliceStation({ harness: pair.head, api: pair.api, rival: pair.base }, place);
  },
};

/** Has the workers build while this machine makes its other builds. */
export function warmUp({ shared }: Pick<Subject, 'shared'>): void {
  if (shared?.snapshot) shared.queue.crew(SEARCH_WORK, { snapshot: shared.snapshot });
}

/** The search's time begins once the workers have built. */
export function sharedSearch(
  subject: Pick<Subject, 'shared' | 'library' | 'harness'>,
  progress: Progress,
  { signal, ...more }: Pick<Setup, 'rival'> & Pick<SearchPlan, 'signal'> = {},
): SearchPlan['share'] {
  const { queue, snapshot } = subject.shared ?? {};
  if (!queue || snapshot === undefined) return undefined;
  return async (premises) => {
    const crew = queue.crew(SEARCH_WORK, { snapshot, ...more, digest: digestOf(subject) });
    progress.status('Waiting for the workers to build');
    if (!signal?.aborted) await Promise.race([crew.ready(), ...(signal ? [once(signal, 'abort')] : [])]);
    progress.status('Learning valid use by experiment');
    return new SharedSlicing(queue, crew, premises);
  };
}
