// The strength of the generator at the states in which rules fail, and the pools that keep those states.
import { describe, expect, test } from 'vitest';
import { LONG, SIZE } from '../../../src/program/c-types.js';
import { evaluate } from '../../../src/program/evaluate.js';
import { binary, literal, ordersPastSigned, param } from '../../../src/program/expression.js';
import { exactly, integerOf } from '../../../src/program/integers.js';
import { unrolled } from '../../../src/program/loops.js';
import { Random } from '../../../src/program/random.js';
import { itemsIn, MAX_STEPS, number, refTo } from '../../../src/program/sequence.js';
import { stepsSchema } from '../../../src/program/stored-steps.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { boundaryInteger, withOtherNumber } from '../../../src/search/boundaries.js';
import { Catalogue } from '../../../src/search/catalogue.js';
import { Generator } from '../../../src/search/generator.js';
import { nudged } from '../../../src/search/mutators/nudge.js';
import { BasePools, isInGroup } from '../../../src/search/oracles/base-pools.js';
import { HistoryGenerator } from '../../../src/search/oracles/history.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { preferenceFor } from '../../../src/search/oracles/preference.js';
import { urgency } from '../../../src/search/oracles/rule-shares.js';
import { WorkingPool } from '../../../src/search/oracles/working-pool.js';
import { Palette } from '../../../src/search/palette.js';
import { recorded } from '../../support/recorded.js';

const { guessed: spec, hints, choices } = recorded('cell');
const oracles = new OracleSet(spec, choices);
const catalogue = new Catalogue(oracles.strict);
const times = (count, make) => Array.from({ length: count }, make);
const generatorWith = (options) =>
  new Generator(catalogue, new Random(1), { hints, prefers: preferenceFor(catalogue), ...options });
const list = [
  { id: 0, op: 'cell_new_list', args: [] },
  { id: 1, op: 'cell_append', args: [refTo({ step: 0 }), number(5)] },
];

describe('integers', () => {
  test('those past 2^53 survive storing, and count exactly', () => {
    const steps = [{ id: 0, op: 'f', args: [2n ** 53n + 1n, -(2n ** 63n), 2n ** 64n - 1n, 7n].map(exactly) }];
    const [{ args }] = stepsSchema.parse(JSON.parse(JSON.stringify(steps)));
    expect(args.map(integerOf)).toEqual([2n ** 53n + 1n, -(2n ** 63n), 2n ** 64n - 1n, 7n]);
    expect(args[3]).toEqual(number(7));
    expect(evaluate(binary(args[0], '-', exactly(2n ** 53n)), () => undefined)).toBe(1n);
  });

  test('one that expressions would count as negative may be compared, but not ordered', () => {
    const ordered = (operator, value) =>
      ordersPastSigned(binary(literal(1), '&&', binary(param(0), operator, exactly(value))));
    expect([ordered('<=', 2n ** 63n), ordered('==', 2n ** 63n), ordered('<=', 2n ** 63n - 1n)]).toEqual([
      true,
      false,
      false,
    ]);
  });

  test.each([
    [LONG, -(2n ** 63n), 2n ** 63n - 1n],
    [SIZE, 0n, 2n ** 64n - 1n],
  ])('boundaries stay inside the type, and reach its ends and the neighbours of constants', (type, least, most) => {
    const random = new Random(1);
    const made = new Set(times(5000, () => boundaryInteger(random, type, [4711])));
    expect([...made].filter((each) => each < least || each > most)).toEqual([]);
    expect([least, most, most - 1n, 2n ** 53n + 1n, 999n, 4710n, 4712n].filter((each) => !made.has(each))).toEqual([]);
  });

  test('a number in a text is replaced by one at or just past an end', () => {
    const random = new Random(1);
    const made = times(3000, () => withOtherNumber(random, 'wait 15s', []));
    expect(made.every((each) => /^wait \d+s$/.test(each))).toBe(true);
    expect(made).toEqual(expect.arrayContaining(['wait 14s', 'wait 4294967296s', 'wait 18446744073709551617s']));
  });

  test('a nudge puts an argument beside a result', () => {
    const generator = generatorWith();
    const values = times(200, () => nudged(generator, list, 1, [777n])[1].args[1].value);
    expect(values).toEqual(expect.arrayContaining([4, 6, 776, 777, 778]));
  });
});

test('the texts of a palette are often prefixes of each other, or differ by case alone', () => {
  const random = new Random(1);
  const sets = times(200, () => {
    const palette = new Palette(random, hints, 6, false);
    return times(6, () => palette.text('key', false) ?? '');
  });
  const having = (related) => sets.filter((all) => all.some((a) => all.some((b) => a && a !== b && related(a, b))));
  expect(having((a, b) => b.startsWith(a)).length).toBeGreaterThan(50);
  expect(having((a, b) => a.toLowerCase() === b.toLowerCase()).length).toBeGreaterThan(10);
});

describe('histories', () => {
  const historiesWith = (options) => {
    const histories = new HistoryGenerator(oracles, generatorWith(options));
    return times(1200, () => histories.endingIn(oracles.strict.get('cell_remove_key')));
  };

  test('are valid, and grow past a constant of the code by many calls and by loops', () => {
    const all = historiesWith({ longest: MAX_STEPS, interestingShare: 0.35, hints: { ...hints, numbers: [90] } });
    expect(all.filter((steps) => firstMisuse(oracles.strict, steps))).toEqual([]);
    expect(all.filter((steps) => steps.length > 90).length).toBeGreaterThan(20);
    expect(all.flat().filter(({ repeat }) => repeat?.limit >= 89 && repeat.limit <= 95).length).toBeGreaterThan(6);
    expect(all.filter((steps) => steps.length <= 20).length).toBeGreaterThan(900);
  });

  test('a short loop can be written out, with its counter', () => {
    const loop = { id: 2, op: 'cell_append', args: [refTo({ step: 0 }), number(0)], repeat: { limit: 3, counts: 1 } };
    const written = unrolled([...list, loop], 3);
    expect(written.slice(1).map(({ args }) => args[1].value)).toEqual([5, 0, 1, 2]);
    expect(firstMisuse(spec, written)).toBeUndefined();
    expect(unrolled([...list, loop], 2)).toEqual([...list, loop]);
  });

  test('stay short where the generator is not told otherwise', () => {
    expect(Math.max(...historiesWith().map(itemsIn))).toBeLessThanOrEqual(16);
  });
});

describe('the pool of a rule', () => {
  const offer = (pool, states, bearing = 'central') =>
    pool.offer({ steps: list, anchor: 1 }, { states: Uint32Array.from(states) }, 2, () => bearing);

  test('takes a base only for a new state that bears on the rule, also across slices', () => {
    const [pools, first] = [new BasePools(), new WorkingPool(spec)];
    const taken = [offer(first, [1, 2]), offer(first, [2]), offer(first, [3], 'none'), offer(first, [4], 'history')];
    expect(taken.map((base) => base?.isCentral)).toEqual([true, undefined, undefined, false]);
    pools.merge(new Map([['rule', first.found]]));
    pools.merge(new Map([['rule', first.found]]));
    const sent = pools.nextGroup().pools.get('rule');
    expect(sent.bases).toHaveLength(2);
    const second = new WorkingPool(spec, sent);
    expect(second.pick(new Random(1)).steps).toEqual(list);
    expect([offer(second, [1, 4]), offer(second, [3])].map(Boolean)).toEqual([false, true]);
  });

  test('drops a base that the contracts have since ruled out', () => {
    const first = new WorkingPool(spec);
    offer(first, [1]);
    const stricter = spec.with({ cell_append: { ...spec.get('cell_append').contract, unusable: 'it hangs' } });
    const second = new WorkingPool(stricter, { known: new Uint8Array(8192), bases: first.found });
    expect(second.pick(new Random(1))).toBeUndefined();
  });

  test('of many rules, each slice gets a few, and every rule has its turn', () => {
    const [pools, keys] = [new BasePools(), times(200, (_, index) => `rule(${index})`)];
    pools.merge(new Map(keys.map((key) => [key, []])));
    const groups = times(9, () => pools.nextGroup());
    expect(Math.max(...groups.map((group) => group.pools.size))).toBeLessThan(50);
    expect(keys.map((key) => groups.filter((group) => group.pools.has(key)).length)).toEqual(keys.map(() => 1));
    expect(groups.every((group) => [...group.pools.keys()].every((key) => isInGroup(group, key)))).toBe(true);
  });
});

test('a rule that was broken once is tested until that is a sliver of its tests', () => {
  const of = (held) => urgency({ support: {} }, { held, broken: 1, excused: 0 });
  expect(of(30)).toBeGreaterThan(of(150));
});
