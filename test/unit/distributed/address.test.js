import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { addressOf, withoutPasswords } from '../../../src/distributed/address.js';

describe('an address', () => {
  it.each([
    ['redis://box', {}, { host: 'box', port: 6379, db: 0, password: undefined, isSecure: false }],
    [
      'rediss://me:p%2Fw@[::1]:7/3',
      {},
      { host: '::1', port: 7, db: 3, username: 'me', password: 'p/w', isSecure: true },
    ],
    ['valkey://word@box', {}, { username: undefined, password: 'word', shown: 'valkey://box:6379' }],
    ['redis://me@box', { HOLDFAST_QUEUE_PASSWORD: 'word' }, { username: 'me', password: 'word' }],
  ])('%s is read', (typed, env, address) => {
    expect(addressOf(typed, env)).toMatchObject(address);
  });

  it('never shows its password, whatever that holds', () => {
    const mark = fc.string({ unit: fc.constantFrom(...'/?#%@: 1a'.split('')) });
    fc.assert(
      fc.property(mark, mark, fc.constantFrom('', 'me'), (before, after, user) => {
        const typed = `redis://${user}:${before}Secret${after}@box:7`;
        const said = () => {
          try {
            return addressOf(typed, {}).shown;
          } catch (error) {
            return error.message + error.next;
          }
        };
        expect(said() + withoutPasswords(`unknown option '--queue=${typed}'`, [`--queue=${typed}`])).not.toMatch(
          /secret/i,
        );
      }),
      { seed: 10, numRuns: 2000 },
    );
  });
});
