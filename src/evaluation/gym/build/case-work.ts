// One try at a gym case, as work for this machine or for a queue.
import { z } from 'zod';
import { damaged, payloadId } from '../../../distributed/wire.js';
import { adapted, type Executor, localExecutor, type Queue, type TaskKind } from '../../../distributed/tasks.js';
import { withScratch } from '../../../system/cache.js';
import type { Survey } from '../adapters/adapter.js';
import { BUG_TYPES } from '../bugs/all.js';
import { testSchema } from '../cases/case.js';
import type { Opened } from '../cases/project.js';
import {
  filesSchema,
  projectSchema,
  receiveStored,
  type SharedProject,
  sendStored,
  testsSchema,
} from '../cases/shared.js';
import { examinerAt } from '../judge/judge.js';
import { examinerFrom, TRIAL_WORK } from '../judge/trial-work.js';
import { BUCKETS, type Bucket, Contexts } from './contexts.js';
import { type Made, Maker, type Works } from './maker.js';
import { type Candidate, candidatesFor, type Slot } from './plan.js';

const [text, count] = [z.string(), z.int().min(0)];
const surveySchema: z.ZodType<Survey> = z.object({
  points: z.array(z.object({ file: text, line: z.int(), name: text.optional() })),
  tests: z.array(testSchema.extend({ seconds: z.number(), reached: z.array(count) })),
  leftOut: z.array(testSchema.extend({ reason: text })),
});
/** The coordinator's survey serves all, so that all choose the same tests. */
const premisesSchema = z.object({
  survey: surveySchema,
  seed: count,
  depths: z.array(count.max(20)).readonly(),
  lengths: z.array(z.enum(BUCKETS)).readonly(),
});
const taskSchema = z.object({
  premises: payloadId,
  type: text,
  key: text,
  bucket: z.enum(BUCKETS),
  depth: count.max(20),
});
const madeSchema: z.ZodType<Made> = z.union([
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

export interface Try {
  readonly candidate: Candidate;
  readonly slot: Omit<Slot, 'candidates'>;
}

function makeHere(works: Works, { candidate, slot }: Try): Promise<Made> {
  const { adapter, subject } = works.opened;
  return withScratch((scratch) =>
    new Maker(works, examinerAt(adapter.bench(scratch), subject.root), candidate, slot).make(),
  );
}

export const CASE_WORK: TaskKind<SharedProject, z.infer<typeof taskSchema>, Made> = {
  name: 'gym cases',
  ...{ setup: projectSchema, task: taskSchema, result: madeSchema },
  async open(project, place) {
    const opened = await receiveStored(place, project);
    let known: { premises: string; works: Works; candidates: Map<string, Candidate[]> } | undefined;
    return {
      async run({ premises, type, key, bucket, depth }) {
        const { survey, seed, depths, lengths } = await place.payload(premises, premisesSchema);
        if (known?.premises !== premises)
          known = {
            premises,
            works: { opened, seed, depths, contexts: new Contexts(opened, survey) },
            candidates: new Map(),
          };
        const { works, candidates } = known;
        const specification = BUG_TYPES.find(({ id }) => id === type);
        if (specification && !candidates.has(type))
          candidates.set(type, candidatesFor(specification, works.contexts, lengths));
        const candidate = candidates.get(type)?.find((each) => each.key === key);
        if (!candidate) throw damaged(`the project has no site ${key}`);
        return makeHere(works, { candidate, slot: { bucket, depth } });
      },
    };
  },
};

/**
 * Is called before the tests are surveyed here, so that the workers build meanwhile. A model or an agent is asked only
 * here,
 * so where one takes part (`isAuthored`), the workers get each build and each verdict by itself.
 */
export async function hireMakers(
  queue: Queue | undefined,
  opened: Opened,
  isAuthored: boolean,
): Promise<(works: Works, lengths: readonly Bucket[]) => Executor<Try, Made>> {
  if (!queue) return (works) => localExecutor({ run: (each) => makeHere(works, each) }, works.opened.machine.jobs);
  const { project, withheld } = await sendStored(queue, opened);
  if (isAuthored) {
    const executor = queue.executor(TRIAL_WORK, project);
    return (works) =>
      adapted(executor, ({ candidate, slot }) =>
        new Maker(works, examinerFrom(executor, opened, withheld), candidate, slot).make(),
      );
  }
  const executor = queue.executor(CASE_WORK, project);
  return ({ contexts: { survey }, seed, depths }, lengths) => {
    const premises = queue.put({ survey, seed, depths, lengths } satisfies z.infer<typeof premisesSchema>);
    return adapted(executor, ({ candidate: { key, specification }, slot: { bucket, depth } }) =>
      executor.run({ premises, key, bucket, depth, type: specification.id }),
    );
  };
}
