// Evaluations, as work for a queue. A user's agent is no part of it: a worker runs no command outside the sandbox.
import pLimit from 'p-limit';
import { z } from 'zod';
import { kind } from '../../program/stored-steps.js';
import { damaged } from '../../queue/wire.js';
import type { Station, Work } from '../../queue/work.js';
import { withScratch } from '../../system/cache.js';
import { bare } from '../adapters/adapter.js';
import { type Case, caseSchema, contextSchema, testSchema } from '../cases/case.js';
import { filesSchema, projectSchema, receiveStored, type SharedProject, testsSchema } from '../cases/shared.js';
import { resultSchema, type Setting, settingSchema } from '../results/evaluation.js';
import { type Examiner, OUTCOMES } from './judge.js';
import { baselineCommand, judgeHere, type Tried, tryCase } from './trial.js';

const versions = { buggy: filesSchema, twin: filesSchema };
const taskSchema = z.discriminatedUnion('kind', [
  kind('test', { files: filesSchema, tests: testsSchema }),
  kind('judge', { ...versions, entry: z.object({ like: testSchema, handed: filesSchema, hidden: filesSchema }) }),
  kind('baseline', {
    ...{ seconds: z.number().positive(), setting: settingSchema },
    given: z.object({ ...versions, record: caseSchema, context: contextSchema, hidden: testsSchema }),
  }),
]);
const answerSchema = z.object({
  failures: z
    .map(z.string(), z.string())
    .readonly()
    .or(z.object({ error: z.string() }))
    .optional(),
  verdict: z.object({ outcome: z.enum(OUTCOMES), detail: z.string().optional() }).optional(),
  tried: z.object({ result: resultSchema, handed: filesSchema, output: z.string() }).optional(),
});
type Task = z.infer<typeof taskSchema>;
type Answer = z.infer<typeof answerSchema>;

export const TRIAL_WORK: Work<SharedProject, Task, Answer> = {
  name: 'gym trials',
  ...{ setup: projectSchema, task: taskSchema, result: answerSchema },
  async open(project, place) {
    const opened = await receiveStored(place, project);
    const judge = judgeHere(opened);
    return {
      async run(task) {
        if (task.kind === 'judge') return { verdict: await judge(task.entry, task) };
        if (task.kind === 'test')
          return {
            failures: await withScratch((scratch) => opened.adapter.bench(scratch).test(task.files, task.tests)),
          };
        const agent = { judge, command: baselineCommand(task.seconds), setting: task.setting, inTurn: pLimit(1) };
        return { tried: await tryCase(opened, task.given, agent) };
      },
    };
  },
};

function given<T>(part: T | undefined): T {
  if (part === undefined) throw damaged('it answers another question');
  return part;
}

export function examinerFrom(crew: Station<Task, Answer>): Examiner {
  return {
    test: async (files, tests) => given((await crew.run({ kind: 'test', files, tests: tests.map(bare) })).failures),
    judge: async (entry, { buggy, twin }) =>
      given((await crew.run({ kind: 'judge', buggy, twin, entry: { ...entry, like: bare(entry.like) } })).verdict),
  };
}

export async function baselineFrom(
  crew: Station<Task, Answer>,
  seconds: number,
  setting: Setting,
  each: Case,
): Promise<Tried> {
  return given((await crew.run({ kind: 'baseline', seconds, setting, given: each })).tried);
}
