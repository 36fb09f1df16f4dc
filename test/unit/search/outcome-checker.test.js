import { expect, test } from 'vitest';
import { faultLabel } from '../../../src/program/fault.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { OutcomeChecker } from '../../../src/search/oracles/outcome-checker.js';
import { siteKey, ViolationLog } from '../../../src/search/oracles/violation-log.js';
import { recorded } from '../../support/recorded.js';

const { spec, runs } = recorded('pantry');
const { sequence } = runs.find(({ sequence: { steps } }) => steps.length > 1 && steps[0].op !== steps.at(-1).op);
const last = sequence.steps.length - 1;
const ended = (more) => ({ at: last, whileReading: false, skipped: [], thrown: [], verdicts: [], ...more });
const newChecker = () => new OutcomeChecker(new OracleSet(spec, { declared: [], dropped: [] }));

test('a site that is hit often hides no other, and each has its count', () => {
  const checker = newChecker();
  const faults = [1, 2].map((site) => ({ kind: 'overrun', site }));
  for (const fault of [...Array(200).fill(faults[0]), faults[1]])
    checker.checkEnding(sequence, ended({ ending: 'crash', fault }));
  const { violations, tallies } = checker.violationLog.entries();
  expect(violations.map(({ label }) => label)).toEqual(faults.map(faultLabel));
  const hits = violations.map((each) => tallies.get(siteKey(each))).map(({ broken, excused }) => broken + excused);
  expect(hits).toEqual([200, 1]);
});

test('a leak is laid to the call that allocated', () => {
  const checker = newChecker();
  checker.checkEnding(sequence, ended({ ending: 'leak', leakedAt: 0 }));
  const [{ op, id }] = sequence.steps;
  expect(checker.violationLog.entries().violations).toMatchObject([{ key: op, anchor: id, steps: sequence.steps }]);
});

const crash = (label, isRegular, ...ops) => ({
  ...{ kind: 'crash', key: 'f', label, isRegular, anchor: ops.length },
  steps: [...ops, 'f'].map((op, id) => ({ id, op, args: [] })),
});

test('any number of irregular sites leaves room for a regular one', () => {
  const log = new ViolationLog();
  for (let site = 0; site < 100; site++) log.add(crash(`null@${site}`, false));
  log.add(crash('overrun@1', true, 'g'));
  expect(log.groups()[0][0].label).toBe('overrun@1');
  expect(log.groups()[0]).toHaveLength(49);
});

test('a heavy crash after another call is kept before more of the same', () => {
  const log = new ViolationLog();
  for (let length = 1; length < 8; length++) log.add(crash('null@1', true, ...Array(length).fill('g')));
  log.add(crash('null@1', true, ...Array(9).fill('h')));
  expect(log.groups()[0].map(({ steps }) => steps.length)).toEqual([2, 10, 3, 4]);
});
