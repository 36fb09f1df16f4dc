// One try at a gym case, as work for this machine or for a queue.
import { z } from 'zod';
import { damaged, payloadId } from '../../../distributed/wire.js';
import { adapted, type Executor, localExecutor, type Queue, type TaskKind } from '../../../distributed/tasks.js';
import { withScratch } from '../../../system/cache.js';
import type { TestTraces } from '../adapters/adapter.js';
import { BUG_TYPES } from '../bugs/all.js';
import { testSchema } from '../cases/case.js';
import type { OpenedProject } from '../cases/project.js';
import {
  filesSchema,
  remoteProjectSchema,
  receiveProject,
  type RemoteProject,
  sendProject,
  testsSchema,
} from '../cases/remote-project.js';
import { localChecker } from '../judge/judge.js';
import { remoteChecker, CHECK_TASKS } from '../judge/check-tasks.js';
import { BUCKETS, type Bucket, ExecutionContexts } from './contexts.js';
import { type CaseOutcome, CaseBuilder, type InjectionSetup } from './case-builder.js';
import { type InjectionCandidate, candidatesFor, type CaseSlot } from './plan.js';

const [text, count] = [z.string(), z.int().min(0)];
const tracesSchema: z.ZodType<TestTraces> = z.object({
  points: z.array(z.object({ file: text, line: z.int(), name: text.optional() })),
  tests: z.array(testSchema.extend({ seconds: z.number(), reached: z.array(count) })),
  leftOut: z.array(testSchema.extend({ reason: text })),
});
/** The coordinator's survey serves all, so that all choose the same tests. */
const sharedSchema = z.object({
  traces: tracesSchema,
  seed: count,
  depths: z.array(count.max(20)).readonly(),
  lengths: z.array(z.enum(BUCKETS)).readonly(),
});
const taskSchema = z.object({
  shared: payloadId,
  type: text,
  key: text,
  bucket: z.enum(BUCKETS),
  depth: count.max(20),
});
const outcomeSchema: z.ZodType<CaseOutcome> = z.union([
  z.object({ reason: text, detail: text.optional() }),
  z
    .looseObject({
      version: z.object({
        buggy: filesSchema,
        twin: filesSchema,
        template: filesSchema.optional(),
        operators: z.array(text),
      }),
      ...{ test: text, symptom: text, hidden: testsSchema, undone: count },
    })
    .refine((made) => !('reason' in made)),
]);

export interface InjectionAttempt {
  readonly candidate: InjectionCandidate;
  readonly slot: Omit<CaseSlot, 'candidates'>;
}

function makeHere(setup: InjectionSetup, { candidate, slot }: InjectionAttempt): Promise<CaseOutcome> {
  const { adapter, project } = setup.opened;
  return withScratch((scratch) =>
    new CaseBuilder(setup, localChecker(adapter.tester(scratch), project.root), candidate, slot).make(),
  );
}

export const CASE_TASKS: TaskKind<RemoteProject, z.infer<typeof taskSchema>, CaseOutcome> = {
  name: 'gym cases',
  ...{ setup: remoteProjectSchema, task: taskSchema, result: outcomeSchema },
  async open(remote, place) {
    const opened = await receiveProject(place, remote);
    let known: { shared: string; setup: InjectionSetup; candidates: Map<string, InjectionCandidate[]> } | undefined;
    return {
      async run({ shared, type, key, bucket, depth }) {
        const { traces, seed, depths, lengths } = await place.payload(shared, sharedSchema);
        if (known?.shared !== shared)
          known = {
            shared,
            setup: { opened, seed, depths, contexts: new ExecutionContexts(opened, traces) },
            candidates: new Map(),
          };
        const { setup, candidates } = known;
        const specification = BUG_TYPES.find(({ id }) => id === type);
        if (specification && !candidates.has(type))
          candidates.set(type, candidatesFor(specification, setup.contexts, lengths));
        const candidate = candidates.get(type)?.find((each) => each.key === key);
        if (!candidate) throw damaged(`the project has no site ${key}`);
        return makeHere(setup, { candidate, slot: { bucket, depth } });
      },
    };
  },
};

/**
 * Is called before the tests are surveyed here, so that the workers build meanwhile. A model or an agent is asked only
 * here,
 * so where one takes part (`isAuthored`), the workers get each build and each verdict by itself.
 */
export async function openCaseExecutor(
  queue: Queue | undefined,
  opened: OpenedProject,
  isAuthored: boolean,
): Promise<(setup: InjectionSetup, lengths: readonly Bucket[]) => Executor<InjectionAttempt, CaseOutcome>> {
  if (!queue) return (setup) => localExecutor({ run: (each) => makeHere(setup, each) }, setup.opened.machine.jobs);
  const { remote, withheld } = await sendProject(queue, opened);
  if (isAuthored) {
    const executor = queue.executor(CHECK_TASKS, remote);
    return (setup) =>
      adapted(executor, ({ candidate, slot }) =>
        new CaseBuilder(setup, remoteChecker(executor, opened, withheld), candidate, slot).make(),
      );
  }
  const executor = queue.executor(CASE_TASKS, remote);
  return ({ contexts: { traces }, seed, depths }, lengths) => {
    const shared = queue.put({ traces, seed, depths, lengths } satisfies z.infer<typeof sharedSchema>);
    return adapted(executor, ({ candidate: { key, specification }, slot: { bucket, depth } }) =>
      executor.run({ shared, key, bucket, depth, type: specification.id }),
    );
  };
}
