// All that a worker does for a queue.
import { CASE_WORK } from '../../evaluation/gym/build/case-work.js';
import { TRIAL_WORK } from '../../evaluation/gym/judge/trial-work.js';
import { METHOD_WORK } from '../../pipeline/tasks/methods.js';
import { MUTANT_WORK } from '../../pipeline/tasks/mutants.js';
import { SEARCH_WORK } from '../../pipeline/tasks/search.js';
import type { Work } from '../../distributed/tasks.js';

export const WORKS: readonly Work<unknown, unknown, unknown>[] = [
  SEARCH_WORK,
  METHOD_WORK,
  MUTANT_WORK,
  CASE_WORK,
  TRIAL_WORK,
];
