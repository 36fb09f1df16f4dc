// Which rule gets the time, and on which sequences.
import { expect, test } from 'vitest';
import { Random } from '../../../src/program/random.js';
import { Catalogue } from '../../../src/search/catalogue.js';
import { Generator } from '../../../src/search/generator.js';
import { BasePools } from '../../../src/search/oracles/base-pools.js';
import { CorpusCalls } from '../../../src/search/oracles/corpus-calls.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { OutcomeChecker } from '../../../src/search/oracles/outcome-checker.js';
import { RelationFuzzer } from '../../../src/search/oracles/relation-fuzzer.js';
import { shareOf, urgency } from '../../../src/search/oracles/rule-shares.js';
import { recorded } from '../../support/recorded.js';

const { guessed: spec, hints, choices } = recorded('cell');
const oracles = new OracleSet(spec, choices);
const generator = () => new Generator(new Catalogue(oracles.strict), new Random(1), { hints });
const rule = oracles.rules.find(({ key }) => key === 'success-has-effect(cell_pop, cell_size)');
const maker = generator();
const corpus = Array.from({ length: 8 }, (_, warmUp) =>
  JSON.stringify(maker.leadingTo(oracles.strict.get('cell_pop'), warmUp) ?? []),
);

test('a rule whose cases take long to run gets fewer of them', () => {
  const casesAt = (cost) => {
    const [fuzzer, checker] = [new RelationFuzzer(oracles, generator(), new Map()), new OutcomeChecker(oracles)];
    const own = () => fuzzer.cases(600).filter((each) => each.rule === rule);
    for (const each of own()) fuzzer.record(checker, each, { ending: 'clean', cost, verdicts: [], thrown: [] });
    return own().length;
  };
  expect(casesAt(2_000_000)).toBeLessThan(casesAt(100) / 3);
});

test('each call in the corpus goes to a rule once, also across slices', () => {
  const pools = new BasePools();
  const slice = (most) => {
    const calls = new CorpusCalls(corpus, pools.nextGroup().given, new Random(most));
    const given = Array.from({ length: most }, () => calls.next(rule) ?? []).flat();
    pools.merge(new Map(), calls.given);
    return given;
  };
  const given = [...slice(3), ...slice(100)];
  expect(new Set(given.map(({ steps }) => JSON.stringify(steps)))).toEqual(
    new Set(corpus.filter((each) => each !== '[]')),
  );
  expect(new Set(given.map(({ steps, anchor }) => JSON.stringify([steps, anchor.id]))).size).toBe(given.length);
  expect(given.every(({ anchor }) => anchor.op === 'cell_pop')).toBe(true);
  expect(slice(100)).toEqual([]);
});

test("a slice tests rules on the corpus's own sequences", () => {
  const fuzzer = new RelationFuzzer(oracles, generator(), new Map(), [], new BasePools().nextGroup(), corpus);
  const bases = fuzzer.cases(1500).flatMap((each) => (each.rule === rule ? JSON.stringify(each.base.steps) : []));
  expect(corpus.filter((each) => bases.includes(each)).length).toBeGreaterThan(2);
});

test('a rule gets more time while its tests meet new states, and for having met many', () => {
  const shareAfter = (...turns) => {
    const pools = new BasePools();
    let state = 0;
    const base = () => ({ isCentral: true, states: Uint16Array.of(state++) });
    for (const count of turns) pools.merge(new Map([[rule.key, Array.from({ length: count }, base)]]));
    return shareOf(oracles, rule, undefined, [], pools.nextGroup());
  };
  expect(shareAfter(10, 10, 10, 10)).toBeGreaterThan(shareAfter(40, 0, 0, 0));
  expect(shareAfter(40, 0, 0, 0)).toBeGreaterThan(shareAfter(5, 0, 0, 0));
});

test('a rule that is nearly always excused gets little time', () => {
  const of = (excused) => urgency({ support: {} }, { held: 20, broken: 0, excused });
  expect(of(500)).toBeLessThan(of(0) / 10);
});
