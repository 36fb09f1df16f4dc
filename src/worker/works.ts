// All that a worker does for a queue.
import { CASE_WORK } from '../gym/build/case-work.js';
import { TRIAL_WORK } from '../gym/judge/trial-work.js';
import { METHOD_WORK } from '../jobs/method-work.js';
import { MUTANT_WORK } from '../jobs/mutant-work.js';
import { SEARCH_WORK } from '../jobs/search-work.js';
import type { Work } from '../queue/work.js';

export const WORKS: readonly Work<unknown, unknown, unknown>[] = [
  SEARCH_WORK,
  METHOD_WORK,
  MUTANT_WORK,
  CASE_WORK,
  TRIAL_WORK,
];
