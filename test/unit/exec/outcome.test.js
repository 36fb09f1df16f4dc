import { expect, test } from 'vitest';
import { faultReason, outcomeOf } from '../../../src/exec/programs/outcome.js';

const ended = (exitCode, output = '') => ({ ok: exitCode === 0, timedOut: false, exitCode, stdout: '', output });
const LEAK = '==1==ERROR: LeakSanitizer: detected\nSUMMARY: AddressSanitizer: 8 byte(s) leaked';

test('a program passes only if it ends with 0 after its last test', () => {
  expect([true, false].map((isComplete) => outcomeOf(ended(0), isComplete).kind)).toEqual(['passed', 'failed']);
});

test.each([
  [{ ...ended(143), timedOut: true }, 'timeout', 'it did not end'],
  [ended(1, LEAK), 'leaked', 'AddressSanitizer: 8 byte(s) leaked'],
  [
    ended(1, '/home/a/set.c:3:1: runtime error: division by zero'),
    'failed',
    'set.c:3:1: runtime error: division by zero',
  ],
  [ended(1, 'should hold: a == 1\nbut a is 2'), 'failed', 'should hold: a == 1, but a is 2'],
  [ended(3), 'failed', 'the process ended with status 3'],
  [ended(undefined), 'failed', 'it printed too much'],
])('%j is named and explained', (finished, kind, reason) => {
  const outcome = outcomeOf(finished);
  expect([outcome.kind, faultReason(outcome)]).toEqual([kind, reason]);
});
