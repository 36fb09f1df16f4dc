import { expect, test } from 'vitest';
import { cluesIn } from '../../../src/search/aim/clues.js';

test('a report gives its functions, texts and numbers', () => {
  const functions = ['box_put', 'box_get_size', 'box_print'].map((name) => ({
    name,
    doc: { text: name === 'box_put' ? 'Takes the item and keeps it.' : '' },
  }));
  const api = { functions, constants: [{ members: [{ name: 'BOX_BIG', value: 77 }] }] };
  const clues = cluesIn(
    api,
    `It's odd: get_size() of {"a":[1]} with BOX_BIG, "x\\ty" or 'é' is -2.5e3, not 0x10 or 1,000. See a/b.`,
  );
  expect(clues.named).toEqual(['box_get_size']);
  expect(clues.texts).toEqual(expect.arrayContaining(['{"a":[1]}', 'x\ty', '\xc3\xa9', 'a/b']));
  expect(clues.numbers).toEqual([1, -2500, 16, 1000, 77]);
  expect(cluesIn(api, 'The house and the garden').likely).toEqual([]);
  expect(cluesIn(api, 'Printing goes wrong').likely).toEqual(['box_print']);
});

test.each([
  ['There is a NULL pointer dereference in box_put', true],
  ['AddressSanitizer: heap-buffer-overflow', true],
  ['A use-after-free, once the box is full', true],
  ['When the buffer overflows, the wrong bytes are dropped', false],
  ['No null is dereferenced, but the size is wrong', false],
])('whether "%s" tells of a crash: %s', (report, isCrash) => {
  expect(cluesIn({ functions: [], constants: [] }, report).isCrash).toBe(isCrash);
});
