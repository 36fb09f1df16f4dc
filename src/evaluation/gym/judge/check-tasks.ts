// Test runs and verdicts, as tasks for a queue. An agent never runs on a worker: it needs the whole project, and has no sandbox.
import { basename } from 'node:path';
import { z } from 'zod';
import { kind } from '../../../program/stored-steps.js';
import { damaged } from '../../../distributed/wire.js';
import type { TaskRunner, TaskKind } from '../../../distributed/tasks.js';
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
import { readSource, type FileTexts } from '../source/files.js';
import { type CaseChecker, localChecker, OUTCOMES } from './judge.js';

const taskSchema = z.discriminatedUnion('kind', [
  kind('test', { files: filesSchema, tests: testsSchema }),
  kind('judge', {
    ...{ buggy: filesSchema, twin: filesSchema },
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
type GymCheckTask = z.infer<typeof taskSchema>;
type GymCheckResult = z.infer<typeof resultSchema>;

export const CHECK_TASKS: TaskKind<RemoteProject, GymCheckTask, GymCheckResult> = {
  name: 'gym trials',
  ...{ setup: remoteProjectSchema, task: taskSchema, result: resultSchema },
  async open(remote, place) {
    const checker = localChecker(await receiveProject(place, remote));
    return {
      run: async (task) =>
        task.kind === 'judge'
          ? { verdict: await checker.judge(task.submission, task) }
          : { failures: await checker.test(task.files, task.tests) },
    };
  },
};

function given<T>(part: T | undefined): T {
  if (part === undefined) throw damaged('it answers another question');
  return part;
}

/** A change that names one of the `withheld` files, which the workers lack, is checked on this machine. */
export function remoteChecker(
  executor: TaskRunner<GymCheckTask, GymCheckResult>,
  opened: OpenedProject,
  withheld: readonly string[],
): CaseChecker {
  const local = localChecker(opened);
  const names = [...new Set(withheld.map((file) => basename(file)))];
  const namesWithheld = (...all: readonly FileTexts[]): boolean =>
    all.some((files) =>
      [...files].some(([file, text]) => {
        const before = withheld.includes(file) ? '' : readSource(opened.project.root, file);
        return names.some((name) => text.includes(name) && !before.includes(name));
      }),
    );
  return {
    test: async (files, tests) =>
      namesWithheld(files)
        ? local.test(files, tests)
        : given((await executor.run({ kind: 'test', files, tests: tests.map(withoutTrace) })).failures),
    async judge(full, { buggy, twin }) {
      if (namesWithheld(full.submitted, buggy, twin)) return local.judge(full, { buggy, twin });
      const submission = { ...full, reference: withoutTrace(full.reference) };
      return given((await executor.run({ kind: 'judge', buggy, twin, submission })).verdict);
    },
  };
}
