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
import { generatorFor } from '../../support/generators.js';
import { fixture, folderWith, progress } from '../../support/projects.js';

const NAMES = RELATIONS.filter(({ isOnValues }) => isOnValues).map(({ name }) => name);
const CASES = 20;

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

/** Tests the laws of each relation until one breaks, and gives each with its tally. */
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
        .filter(({ rule }) => !done.includes(rule.relation))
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

let laws;
let sound;
let faulty;
let foundInFaulty;
beforeAll(async () => {
  const [good, bad] = [await open(), await open('FAULTY')];
  [laws, foundInFaulty] = await Promise.all([learn(good), learn(bad, ['septets_size', 'moment_format'])]);
  [sound, faulty] = await Promise.all([attack(good, laws, 2), attack(bad, laws, 60)]);
});

const keysOf = (found) => found.map(({ relation, functions }) => `${relation}(${functions.join(', ')})`);

test.each(NAMES)('%s is found in a sound library, and broken by a faulty one', (name) => {
  expect(laws.map(({ relation }) => relation)).toContain(name);
  expect(faulty.filter(({ rule, broken }) => rule.relation === name && broken > 0)).not.toEqual([]);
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
