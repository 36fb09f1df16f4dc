import { expect, test } from 'vitest';
import { Random } from '../../../src/program/random.js';
import { editedText } from '../../../src/search/oracles/values/text-edits.js';

function editsOf(start) {
  const random = new Random(1);
  const material = { piece: () => '!', donor: 'x?y', constants: [] };
  return new Set(Array.from({ length: 3000 }, () => editedText(random, start, material)));
}

test('a field in hexadecimal is stepped and filled as one number', () => {
  expect([...editsOf('1a2f:7')]).toEqual(expect.arrayContaining(['1a30:7', 'ffff:7']));
});

test('the fields after a changed one may all become zero, so that a step back borrows across them', () => {
  expect(editsOf('3.14.15.9')).toContain('4.0.0.0');
});

test('a part of another text is put in', () => {
  expect(editsOf('a/b')).toContain('a?y/b');
});
