import { expect, test } from 'vitest';
import { named } from '../../../src/program/lexicon.js';

test('a reallocator is known with its width after its name', () => {
  expect(['x_realloc', 'x_realloc64', 'x_realloc_count'].map((name) => named('reallocates', name))).toEqual([
    true,
    true,
    false,
  ]);
});
