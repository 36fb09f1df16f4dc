import { expect, test } from 'vitest';
import { explained } from '../../../src/search/laws/objects/screen.js';

const OBSERVERS = ['size', 'revision', 'peek'];
const trial = (differed, further = []) => ({ compared: new Set(OBSERVERS), differed, further: new Set(further) });
const times = (count, each) => Array.from({ length: count }, () => each);
const explain = (cases, mayExcept = () => true) => explained(cases, (name) => OBSERVERS.includes(name), mayExcept);
const failing = ({ cases }) => cases.filter(({ differed }) => differed.length > 0).length;

test('an observer that often differs is an exception, and one that seldom does is left to count', () => {
  const found = explain([...times(20, trial(['revision'])), trial(['revision', 'peek']), ...times(9, trial([]))]);
  expect(found.except).toEqual(['revision']);
  expect(failing(found)).toBe(1);
});

test('a later change is blamed where the runs differ only after it', () => {
  const cases = [...times(3, trial(['size'], ['rewind', 'add'])), ...times(30, trial([], ['add']))];
  const found = explain(cases);
  expect(found.except).toEqual(['rewind']);
  expect(failing(found)).toBe(0);
});

test('what the law is about is never an exception', () => {
  const found = explain(times(10, trial(['size'])), (name) => name !== 'size');
  expect(found.except).toEqual([]);
  expect(failing(found)).toBe(10);
});
