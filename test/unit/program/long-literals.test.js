import { expect, test } from 'vitest';
import { stringsIn } from '../../../src/program/c-source.js';

test('a string literal of many megabytes is read', () => {
  expect(stringsIn(`a = "${'x'.repeat(20 << 20)}\\"";`).map(({ length }) => length)).toEqual([(20 << 20) + 1]);
});
