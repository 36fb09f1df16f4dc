// Evaluations, as work for a queue. An agent is no part of it: it reads the whole project, and runs outside the
// sandbox.
import { basename } from 'node:path';
import { z } from 'zod';
import { kind } from '../../../program/stored-steps.js';
import { damaged } from '../../../distributed/wire.js';
import type { TaskRunner, TaskKind } from '../../../distributed/tasks.js';
import { withScratch } from '../../../system/cache.js';
import { bare } from '../adapters/adapter.js';
import { testSchema } from '../cases/case.js';
import type { Opened } from '../cases/project.js';
import { filesSchema, projectSchema, receiveStored, type SharedProject, testsSchema } from '../cases/shared.js';
import { readText } from '../source/files.js';
import type { Files } from '../source/template.js';
import { type Examiner, OUTCOMES } from './judge.js';
import { judgeHere } from './trial.js';

const versions = { buggy: filesSchema, twin: filesSchema };
const taskSchema = z.discriminatedUnion('kind', [
  kind('test', { files: filesSchema, tests: testsSchema }),
  kind('judge', { ...versions, entry: z.object({ like: testSchema, handed: filesSchema, hidden: filesSchema }) }),
]);
const answerSchema = z.object({
  failures: z
    .map(z.string(), z.string())
    .readonly()
    .or(z.object({ error: z.string() }))
    .optional(),
  verdict: z.object({ outcome: z.enum(OUTCOMES), detail: z.string().optional() }).optional(),
});
type Task = z.infer<typeof taskSchema>;
type Answer = z.infer<typeof answerSchema>;

export const TRIAL_WORK: TaskKind<SharedProject, Task, Answer> = {
  name: 'gym trials',
  ...{ setup: projectSchema, task: taskSchema, result: answerSchema },
  async open(project, place) {
    const opened = await receiveStored(place, project);
    const judge = judgeHere(opened);
    return {
      async run(task) {
        if (task.kind === 'judge') return { verdict: await judge(task.entry, task) };
        return {
          failures: await withScratch((scratch) => opened.adapter.bench(scratch).test(task.files, task.tests)),
        };
      },
    };
  },
};

function given<T>(part: T | undefined): T {
  if (part === undefined) throw damaged('it answers another question');
  return part;
}

/**
 * A test or a change that names a file which the workers lack, such as a sample that no other test reads, is tried
 * here.
 */
export function examinerFrom(
  executor: TaskRunner<Task, Answer>,
  opened: Opened,
  withheld: readonly string[],
): Examiner {
  const names = [...new Set(withheld.map((file) => basename(file)))];
  const needsMore = (...all: readonly Files[]): boolean =>
    all.some((files) =>
      [...files].some(([file, text]) => {
        const before = withheld.includes(file) ? '' : readText(opened.subject.root, file);
        return names.some((name) => text.includes(name) && !before.includes(name));
      }),
    );
  return {
    test: async (files, tests) =>
      needsMore(files)
        ? withScratch((scratch) => opened.adapter.bench(scratch).test(files, tests))
        : given((await executor.run({ kind: 'test', files, tests: tests.map(bare) })).failures),
    judge: async (entry, { buggy, twin }) =>
      needsMore(entry.handed, buggy, twin)
        ? judgeHere(opened)(entry, { buggy, twin })
        : given(
            (await executor.run({ kind: 'judge', buggy, twin, entry: { ...entry, like: bare(entry.like) } })).verdict,
          ),
  };
}
