// Evaluations, as work for a queue. An agent is no part of it: it reads the whole project, and runs outside the
// sandbox.
import { basename } from 'node:path';
import { z } from 'zod';
import { kind } from '../../../program/stored-steps.js';
import { damaged } from '../../../distributed/wire.js';
import type { TaskRunner, TaskKind } from '../../../distributed/tasks.js';
import { withScratch } from '../../../system/cache.js';
import { withoutTrace } from '../adapters/adapter.js';
import { testSchema } from '../cases/case.js';
import type { OpenedProject } from '../cases/project.js';
import {
  filesSchema,
  remoteProjectSchema,
  receiveProject,
  type RemoteProject,
  testsSchema,
} from '../cases/remote-project.js';
import { readSource } from '../source/files.js';
import type { FileTexts } from '../source/template.js';
import { type CaseChecker, OUTCOMES } from './judge.js';
import { judgeHere } from './score-agent.js';

const versions = { buggy: filesSchema, twin: filesSchema };
const taskSchema = z.discriminatedUnion('kind', [
  kind('test', { files: filesSchema, tests: testsSchema }),
  kind('judge', {
    ...versions,
    submission: z.object({ reference: testSchema, submitted: filesSchema, hidden: filesSchema }),
  }),
]);
const resultSchema = z.object({
  failures: z
    .map(z.string(), z.string())
    .readonly()
    .or(z.object({ error: z.string() }))
    .optional(),
  verdict: z.object({ outcome: z.enum(OUTCOMES), detail: z.string().optional() }).optional(),
});
type CheckTask = z.infer<typeof taskSchema>;
type CheckResult = z.infer<typeof resultSchema>;

export const CHECK_TASKS: TaskKind<RemoteProject, CheckTask, CheckResult> = {
  name: 'gym trials',
  ...{ setup: remoteProjectSchema, task: taskSchema, result: resultSchema },
  async open(remote, place) {
    const opened = await receiveProject(place, remote);
    const judge = judgeHere(opened);
    return {
      async run(task) {
        if (task.kind === 'judge') return { verdict: await judge(task.submission, task) };
        return {
          failures: await withScratch((scratch) => opened.adapter.tester(scratch).test(task.files, task.tests)),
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
export function remoteChecker(
  executor: TaskRunner<CheckTask, CheckResult>,
  opened: OpenedProject,
  withheld: readonly string[],
): CaseChecker {
  const names = [...new Set(withheld.map((file) => basename(file)))];
  const needsMore = (...all: readonly FileTexts[]): boolean =>
    all.some((files) =>
      [...files].some(([file, text]) => {
        const before = withheld.includes(file) ? '' : readSource(opened.project.root, file);
        return names.some((name) => text.includes(name) && !before.includes(name));
      }),
    );
  return {
    test: async (files, tests) =>
      needsMore(files)
        ? withScratch((scratch) => opened.adapter.tester(scratch).test(files, tests))
        : given((await executor.run({ kind: 'test', files, tests: tests.map(withoutTrace) })).failures),
    judge: async (submission, { buggy, twin }) =>
      needsMore(submission.submitted, buggy, twin)
        ? judgeHere(opened)(submission, { buggy, twin })
        : given(
            (
              await executor.run({
                kind: 'judge',
                buggy,
                twin,
                submission: { ...submission, reference: withoutTrace(submission.reference) },
              })
            ).verdict,
          ),
  };
}
