import { expect, test } from 'vitest';
import { inProcess } from '../../support/command.js';
import { ids, KNOWN, OPEN, released } from '../../support/released.js';

test('`report` lists every finding that release 0.1.0 stored, also those that only their files recorded', async () => {
  const { findings, known } = JSON.parse((await inProcess(['report', '--out', released().out, '--json'])).stdout);
  expect([ids(findings), ids(known)]).toEqual([OPEN, [KNOWN]]);
  expect(findings[1]).toMatchObject({ kind: 'crash', functions: ['silo_batch'] });
});
