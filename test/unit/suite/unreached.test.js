import { expect, test } from 'vitest';
import { callsOf } from '../../../src/program/test-case.js';
import { unreachedFunctions } from '../../../src/suite/unreached.js';
import { recorded } from '../../support/recorded.js';

test('a finding is blamed for an untested function only if it took all its tests', () => {
  const { spec, runs } = recorded('cell');
  const draft = { kind: 'sequence', sequence: runs[0].sequence };
  const reasonWith = (dropped) =>
    unreachedFunctions(
      { spec, corpus: { entries: [] }, endings: new Map() },
      { suite: { tests: [] }, dropped },
      { cut: [], needless: [], unpromised: [], tainted: [draft] },
    ).find(({ name }) => callsOf(draft).includes(name)).reason;
  expect(reasonWith([])).toBe('its tests would pin what a finding says is wrong');
  expect(reasonWith([{ test: { ...draft }, reason: 'it does not build' }])).toBe(
    'its test was dropped: it does not build',
  );
});
