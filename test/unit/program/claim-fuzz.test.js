import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ExpressionError, parseClaim } from '../../../src/program/parse-expression.js';
import { SCALE, soup } from '../../support/fuzzing.js';
import { recorded } from '../../support/recorded.js';

test('a contract is parsed, or refused with a message', () => {
  const { spec } = recorded('tariff');
  const tokens = [
    ...'()!-+*/%&|,. "\''.split(''),
    '==',
    '==>',
    '->',
    '&&',
    '<',
    'result',
    'plan',
    'old',
    'strlen',
    'tariff_rate',
    'TARIFF_WINTER',
    'NULL',
    '1',
    '0x',
    '1e999',
    '99999999999999999999999',
    '09',
    'constructor',
  ];
  let parsed = 0;
  const short = fc.array(fc.constantFrom(...tokens), { maxLength: 7 }).map((parts) => parts.join(' '));
  const parse = (text) => {
    try {
      parsed += Number(parseClaim(text, spec.get('tariff_rate'), spec) !== undefined);
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
    }
  };
  fc.assert(fc.property(fc.oneof(short, soup(tokens)), parse), { seed: 1, numRuns: 4000 * SCALE });
  expect(parsed).toBeGreaterThan(10);
  expect(() => parseClaim('('.repeat(100_000), spec.get('tariff_rate'), spec)).toThrow(ExpressionError);
});
