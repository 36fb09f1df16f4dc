// The sequences on which relations are tested, and which relation gets the time.
import { expect, test } from 'vitest';
import { Random } from '../../../src/program/random.js';
import { RelationFuzzer } from '../../../src/search/oracles/relation-fuzzer.js';
import { urgency } from '../../../src/search/oracles/rule-shares.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { irregularity } from '../../../src/search/oracles/irregular.js';
import { preferenceFor } from '../../../src/search/oracles/preference.js';
import { HistoryGenerator } from '../../../src/search/oracles/history.js';
import { Catalogue } from '../../../src/search/catalogue.js';
import { Generator } from '../../../src/search/generator.js';
import { recorded } from '../../support/recorded.js';

const { guessed: spec, hints, choices } = recorded('cell');

const oracles = new OracleSet(spec, choices);
const catalogue = new Catalogue(oracles.strict);

test('a relation is tested on the kind of object that its calls name, and after a removal', () => {
  const rule = oracles.rules.find(({ key }) => key === 'success-has-effect(cell_pop, cell_size)');
  const bases = (prefers) => {
    const generator = new Generator(catalogue, new Random(1), { hints, prefers });
    const fuzzer = new RelationFuzzer(oracles, generator, new Map());
    return Array.from({ length: 300 }, () => fuzzer.caseFor(rule)?.base.steps ?? []);
  };
  const irregular = (all) => all.filter((steps) => irregularity(oracles.strict, steps)).length;
  const preferred = bases(preferenceFor(catalogue));
  expect(irregular(bases(undefined))).toBeGreaterThan(100);
  expect(irregular(preferred)).toBe(0);
  const churned = preferred.filter((steps) =>
    /(append|insert),cell_pop,cell_pop/.test(steps.map(({ op }) => op).join()),
  );
  expect(churned.length).toBeGreaterThan(60);
});

test('a history often ends on a key that the object was given', () => {
  const generator = new Generator(catalogue, new Random(1), {
    hints,
    prefers: preferenceFor(catalogue),
  });
  const histories = new HistoryGenerator(oracles, generator);
  const reuses = Array.from({ length: 600 }, () => histories.endingIn(oracles.strict.get('cell_remove_key'))).flatMap(
    (steps) => {
      const at = steps.findIndex(({ id }, index) => steps[index - 1]?.id > id);
      const keys = steps.slice(0, at + 1).flatMap(({ args }) => (args[1] ? JSON.stringify(args[1]) : []));
      return keys.length === 2 ? [keys[0] === keys[1]] : [];
    },
  );
  expect(reuses.filter(Boolean).length / reuses.length).toBeGreaterThan(0.3);
});

test('time goes first to a rule that only irregular sequences broke, then to one that seldom applies', () => {
  const of = (tally) => urgency({ support: {} }, { held: 0, broken: 0, excused: 0, ...tally });
  expect(of({ held: 40, excused: 3 })).toBeGreaterThan(of({ held: 40 }));
  expect(of({ held: 40 })).toBeGreaterThan(of({ held: 5000 }));
  for (const hopeless of [{}, { held: 5000, excused: 3 }, { held: 500, excused: 500 }])
    expect(of(hopeless)).toBe(of({ held: 5000 }));
  expect(urgency({ support: { basis: 'stated' } }, undefined)).toBe(of({ held: 40 }));
});
