import { expect, test } from 'vitest';
import { bitFields } from '../../../src/source/api/bit-fields.js';

test('a field that every word sets is not joined to one, and a wide field has two settings', () => {
  const macros = Object.entries({
    KIND: '(k) ((k) << 8)',
    GAP: '(n)  (n << 2)',
    FAST: '(f) ((f)<<1)',
    AREA: '(a) ((a) << 3)',
    E1: ' AREA(1)',
    IGNORED: '(f) ((g) << 1)',
    A: ' (KIND(1) | GAP(1))',
    B: ' (KIND(2) | FAST(1) | IGNORED(1))',
  }).map(([name, text]) => ({ name, text }));
  const words = { name: 'A', members: [{ name: 'A' }, { name: 'B' }] };
  expect(bitFields([words, { name: 'E1', members: [{ name: 'E1' }] }], macros)).toMatchObject([
    {
      words: ['A'],
      members: [
        { name: 'GAP(1)', value: 4 },
        { name: 'GAP(2)', value: 8 },
        { name: 'FAST(1)', value: 2 },
      ],
    },
  ]);
});
