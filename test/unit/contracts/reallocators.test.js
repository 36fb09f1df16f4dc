import { expect, test } from 'vitest';
import { reallocates } from '../../../src/contracts/names.js';

test('a reallocator is known with its width after its name', () => {
  expect(['x_realloc', 'x_realloc64', 'x_realloc_count'].map(reallocates)).toEqual([true, true, false]);
});
