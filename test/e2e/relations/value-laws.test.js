// The laws of functions on values: trying finds them in a sound library, and their cases break them in a faulty one.
import { beforeAll, expect, test } from 'vitest';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { relationSigns } from '../../../src/findings/signs/rule.js';
import { weigh } from '../../../src/findings/weigh.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { RELATIONS } from '../../../src/relations/rules.js';
import { withLaws } from '../../../src/search/laws/learn.js';
import { tryCandidates } from '../../../src/search/laws/trying.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { OutcomeChecker } from '../../../src/search/oracles/outcome-checker.js';
import { RelationFuzzer } from '../../../src/search/oracles/relation-fuzzer.js';
import { contentOf } from '../../../src/program/sequence.js';
import { ACCEPTED } from '../../../src/search/oracles/values/accepted-calls.js';
import { generatorFor } from '../../support/generators.js';
import { fixture, folderWith, progress } from '../../support/projects.js';

const NAMES = RELATIONS.filter(({ isOnValues }) => isOnValues).map(({ name }) => name);
const CASES = 20;
const SHAPES = [
  ['a distance that wraps, between structs that only the library fills', 'inverse(serial_distance, serial_add)'],
  ['a field that is not the larger of two, as the docs say', 'view-follows(serial_later, serial.width)'],
  ['a value that is set and not found', 'inverse(tags_set, tags_get)'],
  ['a long step under a setting', 'adds-up(hall_advance)'],
];
const shaped = SHAPES.map(([, key]) => key);

function open(...defines) {
  const folder = folderWith({ 'holdfast.toml': `[build]\ndefines = ${JSON.stringify(defines)}\n` }, fixture('sundry'));
  return openSubject({ folder, progress, flags: { jobs: '1' } });
}

const generatorOf = ({ hints }, { strict }, seed) =>
  generatorFor({ hints, spec: strict, runs: [{ sequence: { steps: [] } }] }, seed);

/** With `favourites`, it tries only the first few candidates, which are theirs. */
function learn(subject, favourites = []) {
  const settled = new Set();
  const oracles = new OracleSet(subject.spec, subject.choices);
  return withRunner(subject.harness, (runner) =>
    tryCandidates({
      oracles,
      generator: generatorOf(subject, oracles, 1),
      favourites,
      settled,
      trace: async (sequences) => (sequences.length > 0 ? runner.trace(oracles.strict, sequences) : []),
      isOver: () => favourites.length > 0 && settled.size > 0,
    }),
  );
}

/** Tests the laws of each relation until one breaks, and those of SHAPES until they do. Gives each with its tally. */
async function attack(subject, laws, rounds) {
  const oracles = new OracleSet(withLaws(subject.spec, laws), subject.choices);
  const fuzzer = new RelationFuzzer(oracles, generatorOf(subject, oracles, 2), new Map());
  const checker = new OutcomeChecker(oracles);
  const rules = () =>
    oracles.rules.filter(({ draws }) => draws).map((rule) => ({ rule, ...checker.violationLog.tally(rule.key) }));
  await withRunner(subject.harness, async (runner) => {
    for (let round = 0; round < rounds; round++) {
      const done = rules().flatMap(({ rule, broken }) => (broken > 0 ? rule.relation : []));
      const cases = rules()
        .filter(({ rule, broken }) => !done.includes(rule.relation) || (shaped.includes(rule.key) && broken === 0))
        .flatMap(({ rule }) => Array.from({ length: CASES }, () => fuzzer.caseFor(rule) ?? []).flat());
      if (cases.length === 0) return;
      const outcomes = await runner.run(
        oracles.strict,
        cases.map(({ sequence }) => sequence),
      );
      for (const [index, each] of cases.entries()) fuzzer.record(checker, each, outcomes[index]);
    }
  });
  return rules();
}

let examples;
let laws;
let sound;
let faulty;
let foundInFaulty;
beforeAll(async () => {
  const [good, bad] = [await open(), await open('FAULTY')];
  ({ examples } = good.hints);
  [laws, foundInFaulty] = await Promise.all([learn(good), learn(bad, ['septets_size', 'moment_format'])]);
  [sound, faulty] = await Promise.all([attack(good, laws, 2), attack(bad, laws, 60)]);
});

const keysOf = (found) => found.map(({ relation, functions }) => `${relation}(${functions.join(', ')})`);

test.each(NAMES)('%s is found in a sound library, and broken by a faulty one', (name) => {
  expect(laws.map(({ relation }) => relation)).toContain(name);
  expect(faulty.filter(({ rule, broken }) => rule.relation === name && broken > 0)).not.toEqual([]);
});

test.each(SHAPES)('%s breaks a law that has backing', (_, key) => {
  const { rule, broken } = faulty.find((each) => each.rule.key === key);
  expect(broken).toBeGreaterThan(0);
  expect(weigh('relation', relationSigns(rule, { held: 1000, broken: 1, excused: 0 })).doubt).toBeUndefined();
});

test('the examples in the comments of a header are kept, with or without quotation marks', () => {
  expect(examples.toSorted()).toEqual(['1:e0', '23:59', '2kg', '5g', '7:05']);
});

test('the texts that a parser accepts are kept for later slices', () => {
  const { variant } = laws.find(({ relation, functions }) => relation === ACCEPTED && functions[0] === 'serial_parse');
  const texts = JSON.parse(variant).map(([bytes]) => contentOf(bytes));
  expect(texts.filter((text) => !/^[\da-f]{1,2}(:[\da-f]{1,2})?$/.test(text))).toEqual([]);
  expect(new Set(texts.map((text) => text.includes(':')))).toEqual(new Set([true, false]));
});

test('the items of a vector are reordered and repeated', async () => {
  const folder = folderWith({
    'tops.hpp':
      '#include <vector>\n/// The largest number, or 0 if there is none.\nint list_max(const std::vector<int>& all);\n',
    'tops.cpp': `#include "tops.hpp"
      int list_max(const std::vector<int>& all) {
        int most = all.empty() ? 0 : all[0];
        for (unsigned at = 1; at < all.size() && at < 4; at++) most = all[at] > most ? all[at] : most;
        return most;
      }`,
  });
  const subject = await openSubject({ folder, progress, flags: { jobs: '1' } });
  const [{ rule, broken }] = await attack(subject, await learn(subject), 30);
  expect([rule.key, rule.variant]).toEqual(['any-order(list_max)', 'repeats']);
  expect(broken).toBeGreaterThan(0);
});

test('no law that a sound library breaks could end in a finding', () => {
  const sliver = { held: 1000, broken: 1, excused: 0 };
  const counted = sound.filter(
    ({ rule, broken }) => broken > 0 && !weigh('relation', relationSigns(rule, sliver)).doubt,
  );
  expect(counted.map(({ rule }) => rule.key)).toEqual([]);
});

test('functions that differ or lose something by design get no law that says otherwise', () => {
  expect(keysOf(laws)).not.toContain('same-result(half_floor, half_trunc)');
  expect(keysOf(laws)).not.toContain('inverse(grams_format, grams_parse)');
  expect(keysOf(laws)).toContain('stable(grams_format, grams_parse)');
});

test('a law that another implies is left out', () => {
  expect(keysOf(laws)).toContain('inverse(moment_format, moment_parse)');
  expect(keysOf(laws)).not.toContain('stable(moment_format, moment_parse)');
});

test('a law that docs or names back is found in spite of a bug that often shows', () => {
  expect(keysOf(foundInFaulty)).toEqual(
    expect.arrayContaining(['doc-example(septets_size)', 'inverse(moment_format, moment_parse)']),
  );
});
