import { beforeAll, expect, test } from 'vitest';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { assess } from '../../../src/findings/assess.js';
import { EFFORT, openTriageContext } from '../../../src/findings/triage.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { Random } from '../../../src/program/random.js';
import { catalogueOf } from '../../../src/search/catalogue.js';
import { Generator } from '../../../src/search/generator.js';
import { withLaws } from '../../../src/search/laws/learn.js';
import { learnModels } from '../../../src/search/laws/models/learn-models.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { OutcomeChecker } from '../../../src/search/oracles/outcome-checker.js';
import { RelationFuzzer } from '../../../src/search/oracles/relation-fuzzer.js';
import { search } from '../../../src/search/search.js';
import { fixture, folderWith, progress } from '../../support/projects.js';

/** Learns the models and spends every run on them, which takes far fewer than a whole search does. */
async function modelled(name, defines, histories) {
  const folder = folderWith({ 'holdfast.toml': `[build]\ndefines = ${JSON.stringify(defines)}\n` }, fixture(name));
  const subject = await openSubject({ folder, progress, flags: { jobs: '1', runs: '500' } });
  const [plan, random] = [planFor(subject), new Random(1)];
  const searched = await search(subject.spec, plan);
  const generatorFor = ({ strict }) => new Generator(catalogueOf(strict), random, { hints: plan.hints });
  return withRunner(subject.harness, async (runner) => {
    const before = new OracleSet(searched.spec, subject.choices);
    const laws = await learnModels({
      ...{ oracles: before, generator: generatorFor(before), favourites: [], settled: new Set() },
      trace: async (sequences) => (sequences.length > 0 ? runner.trace(before.strict, sequences) : []),
      isOver: () => false,
    });
    const oracles = new OracleSet(withLaws(searched.spec, laws), subject.choices);
    const rules = oracles.rules.filter(({ relation }) => relation === 'model');
    const [fuzzer, checker] = [
      new RelationFuzzer(oracles, generatorFor(oracles), new Map()),
      new OutcomeChecker(oracles),
    ];
    const cases = Array.from({ length: histories }, () => fuzzer.caseFor(random.pick(rules)) ?? []).flat();
    for (const { trace, ...tested } of await runner.traceEach(oracles.strict, cases))
      fuzzer.record(checker, tested, trace);
    const { violationLog } = checker;
    const context = openTriageContext(oracles, runner, EFFORT.usual);
    const defects = await Promise.all(
      violationLog.groups().map(async ([first]) => assess(context, first, { violationLog })),
    );
    return { statements: rules.map(({ statement }) => statement).join('\n'), defects: defects.filter(Boolean) };
  });
}

let sound;
let faulty;
let trove;
beforeAll(async () => {
  [sound, faulty, trove] = await Promise.all([
    modelled('hoard', [], 600),
    modelled('hoard', ['FAULTY'], 1800),
    modelled('trove', [], 1500),
  ]);
});

test.each([
  ['a heap that overlooks a child on its fifth level', 'alpha_d'],
  ['a bitset whose range loses the last bit of a word', 'beta_g'],
  ['a search that skips an overlapping match', 'omega_f'],
])('%s is blamed on its function', (_, name) => {
  const sure = faulty.defects.filter(({ doubt }) => !doubt);
  expect(sure.flatMap(({ functions }) => functions)).toContain(name);
});

test.each([
  'alpha behaves as a sorted list, of which alpha_d removes the first item',
  'beta behaves as a set, of which beta_e toggles every value',
  'delta behaves as a map, of which delta_d makes the item with a given key the newest',
  'omega behaves as a string of bytes, of which omega_e removes a number of items from a position',
  'omega_h answers alike wherever the contents are alike',
])('experiment alone finds that %s', (statement) => {
  expect(sound.statements).toContain(statement);
});

test.each([
  ['a limit that moves', 'gamma_g', 'gamma behaves as a set, of which gamma_g sets its limit'],
  ['a ring that one function overwrites', 'kappa_f', 'kappa behaves as a list, of which kappa_f appends an item'],
  ['an interval map', 'sigma_c', 'sigma_c stores one value for the values from one to before another by key'],
  ['handles', 'tau_e', 'tau_e removes the item with a given handle'],
  ['a cursor in no known order', 'rho_f', 'rho_f steps to the next item'],
  ['items that are passed as void *', 'eta_e', 'eta_e removes the item at a position'],
])('a model takes in %s, and shows the fault in %s', (_, name, statement) => {
  expect(trove.statements).toContain(statement);
  const shown = trove.defects.flatMap(({ reproducer }) => reproducer.sequence.steps.map(({ op }) => op));
  expect(shown).toContain(name);
});

test('a count of all that was ever added, and an undo, are given no meaning', () => {
  expect(sound.statements).not.toMatch(/alpha_f|omega_g/);
});

test('the sound library keeps to its models, though its heap gives equal keys in any order', () => {
  expect(sound.defects).toEqual([]);
});
