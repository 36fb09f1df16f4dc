import fc from 'fast-check';
import { binary, literal, PRECEDENCE } from '../../src/program/expression.js';

/** Conditions over the integer parameters at `indexes`. */
export function expressions(indexes) {
  return fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(fc.integer({ min: -9, max: 9 }), fc.maxSafeInteger()).map(literal),
      fc.constantFrom(...indexes).map((index) => ({ kind: 'param', index })),
      tie('expression').map((operand) => ({ kind: 'not', operand })),
      {
        weight: 5,
        arbitrary: fc
          .tuple(tie('expression'), fc.constantFrom(...PRECEDENCE.flat()), tie('expression'))
          .map((parts) => binary(...parts)),
      },
    ),
  })).expression;
}

export const byteStrings = fc
  .array(fc.oneof(fc.integer({ min: 0, max: 255 }), fc.constantFrom(0, 34, 42, 47, 48, 63, 92)), { maxLength: 60 })
  .map((codes) => String.fromCharCode(...codes));
