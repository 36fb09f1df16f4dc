import { expect, test } from 'vitest';
import { supportFor } from '../../../src/emit/support-code.js';
import { printWitness } from '../../../src/emit/witness.js';
import { binary, literal, valueAt } from '../../../src/program/expression.js';
import { NULL, number, refTo } from '../../../src/program/sequence.js';
import { recorded } from '../../support/recorded.js';

const { spec } = recorded('pantry');
const pantry = refTo({ step: 0 });

/** A witness whose claim is made only if the value at `ref`, which comes from `step`, is not negative. */
function witnessGiven(step, ref) {
  const steps = [{ id: 0, op: 'pantry_new', args: [number(2)] }, step, { id: 2, op: 'pantry_count', args: [pantry] }];
  const given = binary(valueAt(ref), '>=', literal(0));
  const claim = {
    step: 2,
    label: '',
    ground: 'observed',
    given,
    holds: binary(valueAt({ step: 2 }), '==', literal(0)),
  };
  const shown = { kind: 'sequence', sequence: { steps, cleanup: [] }, observers: [], invariants: [claim] };
  return printWitness(spec, { name: 'pantry', declarationsFirst: false }, shown, []);
}

test('a premise about a repeated call reads the result of its last round', () => {
  const loop = { id: 1, op: 'pantry_count', args: [pantry], repeat: { limit: 3 } };
  expect(witnessGiven(loop, { step: 1 })).toMatch(/ (\w+) = pantry_count\(\w+\);\n +}\n +if \(\1 < 0\) _exit/);
});

test('a premise never orders NULL', () => {
  const call = { id: 1, op: 'pantry_weigh', args: [pantry, number(0), NULL] };
  expect(witnessGiven(call, { step: 1, arg: 2 })).not.toMatch(/NULL [<>]/);
});

test('a witness has only the lines of a helper that its own calls need', () => {
  const support = (code) => supportFor(code).join('\n');
  expect(support('test_pipe test_next test_log_bytes')).not.toMatch(/events|test_callback_log|test_valve/);
  expect(support('test_pipe test_next test_events')).toContain('test_end_round(p');
  expect(support('test_log_bytes test_callback_log')).not.toMatch(/test_listener|TestPipe/);
});
