import { expect, test } from 'vitest';
import { PASSED } from '../../../src/emit/witness.js';
import { outcomeOf } from '../../../src/exec/programs/outcome.js';
import { describeFailure } from '../../../src/findings/confirm.js';
import { sequenceTest } from '../../../src/findings/finding.js';
import { outcomeOfRun, statusOf } from '../../../src/findings/witness-outcome.js';
import { binary, TRUE, valueAt } from '../../../src/program/expression.js';
import { recorded } from '../../support/recorded.js';

const LIBRARY = { home: '/cache/box', root: '/cache/box/source' };
const RULE = `${'='.repeat(65)}\n`;
const LEAK = `${RULE}==2==ERROR: LeakSanitizer: detected memory leaks\nSUMMARY: AddressSanitizer: 8 byte(s) leaked\n`;
const OVERFLOW = `${RULE}==2==ERROR: AddressSanitizer: heap-buffer-overflow
    #0 0x1 in __asan_memcpy (/scratch/witness+0x1)
    #1 0x2 in int box::fill<int>(char const*) /cache/box/source/src/box.cpp:12:5
    #2 0x3 in main /scratch/witness.cpp:20:3

    #0 0x4 in box_new /cache/box/source/src/box.cpp:4:1
SUMMARY: AddressSanitizer: heap-buffer-overflow /cache/box/source/src/box.cpp:12:5 in fill
`;

const ending = (exitCode, output, timedOut = false) =>
  outcomeOfRun(outcomeOf({ ok: exitCode === 0, timedOut, exitCode, stdout: output, output }), LIBRARY);

test.each([
  ['gets to its end', ending(0, PASSED), { kind: 'passes' }, 'passes'],
  ['leaves at a false premise', ending(0, ''), { kind: 'does not apply' }, 'does not apply'],
  ['is ended by its alarm', ending(142, ''), { kind: 'hang' }, 'fails'],
  ['runs out of time', ending(undefined, '', true), { kind: 'hang' }, 'fails'],
  ['leaks at its end', ending(1, `${PASSED}\n${LEAK}`), { kind: 'leak', ranToEnd: true }, 'fails'],
  ['overruns a buffer', ending(1, OVERFLOW), { kind: 'crash', isDeliberate: false }, 'fails'],
  ['is aborted', ending(1, 'SUMMARY: AddressSanitizer: ABRT'), { kind: 'crash', isDeliberate: true }, 'fails'],
  ['is ended by a call of exit', ending(3, ''), { kind: 'crash', isDeliberate: true }, 'fails'],
  ['prints too much', ending(undefined, ''), { kind: 'crash', isDeliberate: false }, 'fails'],
])('a witness that %s', (_, outcome, expected, status) => {
  expect([outcome, statusOf(outcome)]).toMatchObject([expected, status]);
});

test("a crash has its first stack, with the library's own functions apart", () => {
  const { stack, reason } = ending(1, OVERFLOW);
  expect(stack.functions).toEqual(['box::fill<int>']);
  expect(stack.places[0]).toEqual({ file: 'src/box.cpp', line: 12 });
  expect(reason).toBe('AddressSanitizer: heap-buffer-overflow box.cpp:12:5 in fill');
});

const { spec } = recorded('cell');
const sequence = { steps: ['cell_size', 'cell_get'].map((op, id) => ({ id, op, args: [] })), cleanup: [] };

test('the leaks of a witness that failed are not part of the value that it saw', () => {
  const failure = ending(1, `should hold: a == 1\nbut a is 2\n\n${LEAK}`);
  expect(describeFailure(spec, sequenceTest(sequence, 0), failure)).toBe('a == 1 should hold, but a is 2');
});

test('a wrong value names the calls that gave the two sides', () => {
  const claim = { given: TRUE, holds: binary(valueAt({ step: 1 }), '==', valueAt({ step: 0 })), step: 1 };
  const failure = ending(1, 'should hold: actual == expected\nbut actual is 0 and expected is 1');
  expect(describeFailure(spec, sequenceTest(sequence, 1, [claim]), failure)).toBe(
    'actual == expected should hold, but actual is 0 and expected is 1 (actual comes from cell_get, and expected comes from cell_size)',
  );
});
