// Every kind of task that a worker can run.
import { CASE_TASKS } from '../../evaluation/gym/build/case-tasks.js';
import { CHECK_TASKS } from '../../evaluation/gym/judge/check-tasks.js';
import { METHOD_TASKS } from '../../pipeline/tasks/methods.js';
import { MUTANT_TASKS } from '../../pipeline/tasks/mutants.js';
import { SEARCH_TASKS } from '../../pipeline/tasks/search.js';
import type { TaskKind } from '../../distributed/tasks.js';

export const TASK_KINDS: readonly TaskKind<unknown, unknown, unknown>[] = [
  SEARCH_TASKS,
  METHOD_TASKS,
  MUTANT_TASKS,
  CASE_TASKS,
  CHECK_TASKS,
];
