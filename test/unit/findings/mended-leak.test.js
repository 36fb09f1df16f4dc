import { expect, test } from 'vitest';
import { mayLeakWhenMended } from '../../../src/findings/confirm.js';
import { withCleanup } from '../../../src/program/lifetimes.js';
import { number, text } from '../../../src/program/sequence.js';
import { recorded } from '../../support/recorded.js';

test('a witness that releases nothing of its last call may leak once that call gives an object', () => {
  const { spec } = recorded('pantry');
  const steps = [{ id: 0, op: 'pantry_parse', args: [text('a'), number(1)] }];
  expect(mayLeakWhenMended(spec, { steps, cleanup: [] })).toBe(true);
  expect(mayLeakWhenMended(spec, withCleanup(spec, steps))).toBe(false);
});
