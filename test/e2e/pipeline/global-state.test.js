import { expect, test } from 'vitest';
import { folderWith, holdfast, written } from '../../support/projects.js';

test('a library with global state and threads gets a suite that passes', async () => {
  const folder = folderWith({
    'pool.h': 'int pool_sum(int count);\nint pool_ticket(void);\nvoid pool_set_step(int step);\n',
    'pool.c': `#include <pthread.h>\n#include "pool.h"\nstatic int step = 1, tickets;
static void *add(void *total) { __atomic_add_fetch((int *)total, step, __ATOMIC_RELAXED); return 0; }
int pool_sum(int count) { pthread_t threads[4]; int total = 0, n = count & 3;
  for (int at = 0; at < n; at++) pthread_create(&threads[at], 0, add, &total);
  for (int at = 0; at < n; at++) pthread_join(threads[at], 0);
  return total; }
int pool_ticket(void) { return ++tickets; }\nvoid pool_set_step(int to) { step = to & 7; }\n`,
  });
  const { text, out, summary } = await written(folder, '--runs', '200');
  expect(text).toMatch(/CHECK_INT\((pool_sum|result)/);
  expect(text).not.toMatch(/CHECK_INT\(pool_ticket/);
  expect([summary.findings, (await holdfast(['check', folder, '--out', out])).exitCode]).toEqual([[], 0]);
});
