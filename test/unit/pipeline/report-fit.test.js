// Which findings `witness` takes to be about a report.
import { expect, test } from 'vitest';
import { fitting } from '../../../src/pipeline/witness/report.js';

const about = (name, more) => ({ key: name, functions: [name], also: [], ...more });
const report = (named, at) => ({ at, clues: { named }, lead: { functions: ['put', 'get'] } });
const names = (findings) => findings.map(({ functions }) => functions[0]);

test('a finding fits if it is about a function that the report leads to, the surest first', () => {
  const findings = [about('other'), about('get'), about('copy', { also: [about('put')] })];
  expect(names(fitting(report(['put']), findings, false))).toEqual(['copy', 'get']);
});

test('a difference also fits if its witness calls such a function, and any does if the report names none', () => {
  const calling = (...ops) => about(ops.at(-1), { kind: 'difference', steps: ops.map((op) => ({ op })) });
  const differences = [calling('other'), calling('put', 'size')];
  expect(names(fitting(report(['put']), differences, true))).toEqual(['size']);
  expect(names(fitting(report([]), differences, true))).toEqual(['size', 'other']);
});

test('what triage chose at a named place keeps its order', () => {
  expect(names(fitting(report([], 'box.c:3'), [about('other'), about('put')], false))).toEqual(['other', 'put']);
});
