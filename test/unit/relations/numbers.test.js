import { expect, test } from 'vitest';
import { addMonths, addWorkdays, civilOf, dayNumber, isoWeekOf } from '../../../src/relations/numbers/calendar.js';
import { fromReal, nearestReal, ROUNDINGS, ratio, roundTo, squareRoot } from '../../../src/relations/numbers/exact.js';
import { formulasIn } from '../../../src/relations/numbers/formula.js';
import { ARITHMETIC } from '../../../src/relations/numbers/meanings.js';
import { readParts } from '../../../src/relations/numbers/notations.js';
import { readIsoDate, readNumeral } from '../../../src/relations/numbers/numerals.js';
import { roundingNamed } from '../../../src/relations/numbers/wording.js';
import { Random } from '../../../src/program/random.js';
import { spell } from '../../../src/search/laws/numbers/spell.js';

const TIME = { ms: '1', s: '1000', h: '3600000' };

test('each way of rounding differs from the others on ties and signs', () => {
  const values = [ratio(5, 2), ratio(-5, 2), ratio(7, 2), ratio(1, 4), ratio(3, 4)];
  const results = ROUNDINGS.map((way) => [
    way,
    values.map((each) => roundTo(each, ratio(1), way).toFraction()).join(' '),
  ]);
  expect(Object.fromEntries(results)).toEqual({
    'toward zero': '2 -2 3 0 0',
    down: '2 -3 3 0 0',
    up: '3 -2 4 1 1',
    'away from zero': '3 -3 4 1 1',
    'half away from zero': '3 -3 4 0 1',
    'half to even': '2 -2 4 0 1',
    'half up': '3 -2 4 0 1',
    'half down': '2 -3 3 0 1',
    'half toward zero': '2 -2 3 0 1',
  });
});

test('the nearest double is the one that the machine gives', () => {
  expect(nearestReal(ratio(1, 3)).equals(fromReal(1 / 3))).toBe(true);
  expect(nearestReal(ratio(2n ** 53n + 1n)).toFraction()).toBe('9007199254740992');
  expect(nearestReal(ratio(1, 10), 4).equals(fromReal(Math.fround(0.1)))).toBe(true);
});

test('a root just below a whole number rounds down', () => {
  expect(roundTo(squareRoot(ratio(2n ** 64n - 1n)), ratio(1), 'down').toFraction()).toBe('4294967295');
  expect(squareRoot(ratio(9, 4)).toFraction()).toBe('3/2');
});

test.each([
  ['nearest', [ratio(5, 12), ratio(3)], '1/2'],
  ['remainder, with the sign of the divisor,', [ratio(7), ratio(-3)], '-2'],
  ['remainder, never negative,', [ratio(-7), ratio(-3)], '2'],
  ['power', [ratio(-1), ratio(-3)], '-1'],
  ['power', [ratio(0), ratio(0)], undefined],
  ['rotl', [ratio(0x81), ratio(1)], '3'],
  ['is prime', [ratio(3_215_031_751)], '0'],
])('the meaning "%s" has its value, or none where conventions differ', (name, operands, value) => {
  expect(
    ARITHMETIC.find((each) => each.name === name)
      .of(operands, 8)
      ?.toFraction(),
  ).toBe(value);
});

test.each([
  ['-1 3/4', '-7/4'],
  ['0.1(6)', '1/6'],
  ['0xFF', '255'],
  ['-$1,234.50', '-2469/2'],
  ['25e-1', '5/2'],
  ['1h30s', '3630000'],
  ['1:02:03', '3723'],
  ['30s1h', undefined],
  ['12 apples', undefined],
  ['1/0', undefined],
])('the text %s spells %s', (text, value) => {
  expect(readNumeral(text, 10, TIME)?.value.toFraction()).toBe(value);
});

test('every spelling of a number reads back as that number', () => {
  const [random, notation] = [new Random(1), { kind: 'numeral', units: TIME }];
  const spellings = new Set();
  for (let turn = 0; turn < 500; turn++) {
    const value = ratio(random.between(-9e6, 9e6), random.pick([1, 1, 4, 6]));
    const [{ text }] = spell(random, value, {
      notation,
      types: [{ kind: 'pointer' }],
      allows: (spelling) => spelling !== '',
    });
    expect(readParts(notation, [text]).value.toFraction()).toBe(value.toFraction());
    spellings.add(readParts(notation, [text]).spelling);
  }
  expect(spellings.size).toBeGreaterThan(12);
});

test('the calendar knows short months, ISO weeks and weekends', () => {
  const january = dayNumber(2100, 1, 31);
  expect(civilOf(addMonths(january, 1, 'stops'))).toEqual({ year: 2100, month: 2, day: 28 });
  expect(civilOf(addMonths(january, 1, 'runs on'))).toEqual({ year: 2100, month: 3, day: 3 });
  expect(isoWeekOf(dayNumber(2021, 1, 3))).toEqual({ year: 2020, week: 53 });
  expect(addWorkdays(dayNumber(2021, 1, 3), -1)).toBe(dayNumber(2021, 1, 1));
  expect(readIsoDate('1970-01-01T00:00:00-00:30').value.toFraction()).toBe('1/48');
  expect(readIsoDate('1900-02-29').spelling).toBe('improper');
});

test('a date is read by its week or its day of the year, unless its year is too short for that', () => {
  expect(Number(readIsoDate('2020-W53-7').value)).toBe(dayNumber(2021, 1, 3));
  expect(Number(readIsoDate('2000-366').value)).toBe(dayNumber(2000, 12, 31));
  expect(['2021-W53-1', '2100-366', '2021-W54-1', '2021-367'].map((text) => readIsoDate(text)?.spelling)).toEqual([
    'improper',
    'improper',
    undefined,
    undefined,
  ]);
});

test('a name settles a rounding only where libraries agree on it', () => {
  expect(['ROUND_HALF_EVEN', 'div_ceil', 'ROUND_HALF_CEIL', 'ROUND_UP'].map(roundingNamed)).toEqual([
    'half to even',
    'up',
    undefined,
    undefined,
  ]);
});

test('a stored formula that cannot be read is no law', () => {
  expect([formulasIn('{'), formulasIn('[{"meaning":"sum"}]')]).toEqual([[], []]);
});
