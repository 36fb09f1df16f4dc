import { expect, test } from 'vitest';
import { foreignSymbolsIn, refusalBySymbols, refusalOf } from '../../../../src/llm/answers/forbidden.js';
import { codeOf, readProgram } from '../../../../src/llm/answers/program.js';
import { tariffContext, withPlan } from '../../../support/tariff.js';

const context = await tariffContext();

test.each([
  ['__asm__("nop");', /uses __asm__/, /uses __asm__/],
  ['holdfast_log(1);', /uses holdfast_log/, /uses holdfast_log/],
  ['HOLDFAST_LEAVE;', /uses HOLDFAST_LEAVE/, undefined],
  ['if (!plan) exit(1);', undefined, /uses exit/],
  ['#include "other.h"', /uses #include, and a test may use only #define/, /uses #include/],
  ['#define twice(x) x + x', /macro that is no constant/, /uses #define/],
  ['#define COUNT 3', undefined, undefined],
  ['tariff_save(plan, "/etc/rate");', /"\/etc\/rate" looks like a file/, /"\/etc\/rate" looks like a file/],
  ['remove("../rate");', /string literal that names a file/, /"..\/rate" looks like a file/],
  ['remove(name);', /string literal that names a file/, undefined],
  ['remove("rate.txt"); /* asm */ tariff_voucher(plan, "__x #if");', undefined, undefined],
])('%s is judged in a program, and in a unit test', (source, inProgram, inUnitTest) => {
  const reasons = [
    refusalOf({ form: 'program', nodes: codeOf(readProgram(context, withPlan(source))) }),
    refusalOf({ form: 'unit test', source, symbols: [], neverCall: [] }),
  ];
  expect(reasons.map((reason) => reason ?? 'allowed')).toEqual(
    [inProgram, inUnitTest].map((pattern) => expect.stringMatching(pattern ?? /^allowed$/)),
  );
});

test('a unit test answers only for the symbols and the forbidden functions that it names', () => {
  const symbols = foreignSymbolsIn('  U system\n  U strlen\n  U fee\n', new Set(['fee']));
  const refusal = (source) => refusalOf({ form: 'unit test', source, symbols, neverCall: ['wipe'] });
  expect(['system("");', 'wipe();', 'desk.system(); fee(strlen("wipe"));'].map(refusal)).toEqual([
    'it uses system, which a test may not',
    'it calls wipe, which the settings list under never_call',
    undefined,
  ]);
});

test("a program needs only harmless symbols and the library's, and defines none", () => {
  const refusal = (line) =>
    refusalBySymbols(`0 T holdfast_program\n  U malloc\n  U fee\n${line}`, (name) => name === 'fee');
  expect(['', '  U getenv', '0 T free'].map(refusal)).toEqual([
    undefined,
    'it uses getenv, which a test may not',
    'it uses free, which a test may not',
  ]);
});
