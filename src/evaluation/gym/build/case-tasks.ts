// Runs one attempt at a case, on this machine or on a worker of the queue.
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
import { checkerOn } from '../judge/judge.js';
import { remoteChecker, CHECK_TASKS } from '../judge/check-tasks.js';
import { BUCKETS, ExecutionContexts } from './contexts.js';
import { type CaseOutcome, CaseBuilder, type InjectionAttempt, type InjectionSetup } from './case-builder.js';
import { type InjectionCandidate, candidatesFor } from './plan.js';
import type { CaseRequest } from './request.js';

const [text, count] = [z.string(), z.int().min(0)];
const tracesSchema: z.ZodType<TestTraces> = z.object({
  points: z.array(z.object({ file: text, line: z.int(), name: text.optional() })),
  tests: z.array(testSchema.extend({ seconds: z.number(), reached: z.array(count) })),
  leftOut: z.array(testSchema.extend({ reason: text })),
});
/** Every worker gets the coordinator's traces, so that all choose the same tests. */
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
const outcomeSchema: z.ZodType<CaseOutcome> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('rejected'), reason: text, detail: text.optional() }),
  z.object({
    kind: z.literal('accepted'),
    version: z.object({
      buggy: filesSchema,
      twin: filesSchema,
      template: filesSchema.optional(),
      operators: z.array(text),
    }),
    ...{ test: text, symptom: text, hidden: testsSchema, undone: count },
  }),
]);

function buildHere(setup: InjectionSetup, attempt: InjectionAttempt): Promise<CaseOutcome> {
  const { adapter, project } = setup.opened;
  return withScratch((scratch) =>
    new CaseBuilder(setup, checkerOn(adapter.tester(scratch), project.root), attempt).build(),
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
        return buildHere(setup, { candidate, slot: { bucket, depth } });
      },
    };
  },
};

/**
 * Call it before the tests are traced, so that the workers build the project meanwhile. A model or an agent is asked only
 * on this machine. Where one takes part, the workers therefore get single test runs and verdicts, and not whole cases.
 */
export async function openCaseExecutor(
  queue: Queue | undefined,
  opened: OpenedProject,
  { agent, byModel, lengths }: CaseRequest,
): Promise<(setup: InjectionSetup) => Executor<InjectionAttempt, CaseOutcome>> {
  if (!queue) return (setup) => localExecutor({ run: (each) => buildHere(setup, each) }, setup.opened.machine.jobs);
  const { remote, withheld } = await sendProject(queue, opened);
  if (agent || byModel.length > 0) {
    const executor = queue.executor(CHECK_TASKS, remote);
    return (setup) =>
      adapted(executor, (attempt) =>
        new CaseBuilder(setup, remoteChecker(executor, opened, withheld), attempt).build(),
      );
  }
  const executor = queue.executor(CASE_TASKS, remote);
  return ({ contexts: { traces }, seed, depths }) => {
    const shared = queue.put({ traces, seed, depths, lengths } satisfies z.infer<typeof sharedSchema>);
    return adapted(executor, ({ candidate: { key, specification }, slot: { bucket, depth } }) =>
      executor.run({ shared, key, bucket, depth, type: specification.id }),
    );
  };
}
