import { deflateRawSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { decode, encode, idOf } from '../../../src/distributed/wire.js';

describe('a message', () => {
  it('comes back as it was, with the order of its keys', () => {
    const key = fc.constantFrom('$', 'v', 'b', 'a', '__proto__');
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.double(),
        fc.string({ unit: 'binary' }),
        fc.constantFrom(null, true, -0, Number.NaN, 'Map'),
        fc.uint16Array(),
        fc.float64Array(),
        fc.array(tie('value')),
        fc.array(fc.tuple(key, tie('value'))).map((entries) => new Map(entries)),
        fc.array(fc.tuple(key, tie('value'))).map(Object.fromEntries),
      ),
    }));
    fc.assert(
      fc.property(value, (sent) => {
        const received = decode(encode(sent), z.unknown());
        expect(received).toEqual(sent);
        expect(JSON.stringify(received)).toBe(JSON.stringify(sent));
      }),
      { seed: 10, numRuns: 200 },
    );
  });

  it.each([
    [Buffer.from('plain'), /not valid/],
    [deflateRawSync('{"count":'), /not valid/],
    [deflateRawSync('{"count":{"$":"Function","v":"x"}}'), /no known type/],
    [deflateRawSync(`${'['.repeat(1e5)}${']'.repeat(1e5)}`), /not valid/],
    [encode({ count: -1 }), /not valid: count: /],
  ])('that is damaged is refused (%#)', (bytes, message) => {
    expect(() => decode(bytes, z.object({ count: z.int().min(0) }))).toThrow(message);
  });
});

it('equal values have one id, whether or not they share their parts', () => {
  const part = { files: ['a.c'] };
  expect(idOf(encode([part, part]))).toBe(idOf(encode([part, structuredClone(part)])));
});
