import { beforeAll, expect, test } from 'vitest';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { relationStatus } from '../../../src/findings/signs/rule.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { Random } from '../../../src/program/random.js';
import { MAX_STEPS } from '../../../src/program/sequence.js';
import { catalogueOf } from '../../../src/search/catalogue.js';
import { Generator } from '../../../src/search/generator.js';
import { learnLaws } from '../../../src/search/laws/learn.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { OutcomeChecker } from '../../../src/search/oracles/outcome-checker.js';
import { RelationFuzzer } from '../../../src/search/oracles/relation-fuzzer.js';
import { fixture, folderWith, progress } from '../../support/projects.js';

const LAWS = [
  ['a sum that is not worked out anew', 'query-changes-nothing(scale_heft)'],
  ['a section that leaves a trace when it is cancelled', 'undoes(draft_begin, draft_cancel)'],
  ['the same with letters in it', 'rolls-back(draft_begin, draft_cancel, draft_add)'],
  ['an amount that differs from its parts', 'in-parts(wheel_turn)'],
  ['a limit that is passed', 'invariant(tray_pour, tray_level)'],
  ['a hidden field that is not copied', 'copy-equal(rope_clone)'],
  ['a handle that keeps a flag of its last use', 'undoes(rope_tie, rope_cut)'],
  ['a count that outlasts its entry, in a set that has a cursor', 'last-call-wins(rack_remove, rack_hold)'],
];
const CASES = 300;

function open(defines) {
  const folder = folderWith({ 'holdfast.toml': `[build]\ndefines = ${JSON.stringify(defines)}\n` }, fixture('keeper'));
  return openSubject({ folder, progress, flags: { jobs: '1' } });
}

let oracles;
let sound;
let faulty;
const ruleOf = (key) => oracles.rules.find((rule) => rule.key === key);

beforeAll(async () => {
  const subjects = await Promise.all([open([]), open(['FAULTY'])]);
  const [{ spec, choices, harness }] = subjects;
  const generatorFor = (catalogue, longest) =>
    new Generator(catalogue, new Random(1), { hints: planFor(subjects[0]).hints, longest });
  const round = { choices, generatorFor, favourites: [], settled: new Set(), isAborted: () => false };
  const learned = await withRunner(harness, (runner) =>
    learnLaws(spec, { ...round, runner, runs: 20_000, ms: Infinity }),
  );
  oracles = new OracleSet(learned, choices);
  const attack = async (runner) => {
    const checker = new OutcomeChecker(oracles);
    const fuzzer = new RelationFuzzer(oracles, generatorFor(catalogueOf(oracles.strict), MAX_STEPS), new Map());
    for (const rule of LAWS.flatMap(([, key]) => ruleOf(key) ?? [])) {
      const cases = Array.from({ length: CASES }, () => fuzzer.caseFor(rule) ?? []).flat();
      const traces = await runner.trace(
        oracles.strict,
        cases.map(({ sequence }) => sequence),
      );
      for (const [index, each] of cases.entries()) checker.checkRelation(rule, each.base, each, traces[index]);
    }
    return checker.violationLog;
  };
  [sound, faulty] = await Promise.all(subjects.map((each) => withRunner(each.harness, attack)));
});

test.each(LAWS)('%s breaks %s, which experiments find and confirm of the sound library', (_, key) => {
  expect(ruleOf(key)).toBeDefined();
  expect(sound.tally(key).broken).toBe(0);
  expect(relationStatus(ruleOf(key), sound.tally(key))).toBe('confirmed');
  expect(faulty.tally(key).broken).toBeGreaterThan(0);
});

test('a count of calls is found to be an exception', () => {
  expect(ruleOf('in-parts(wheel_turn)').except).toContain('wheel_nudges');
});

test('a call that is not idempotent is not taken to be', () => {
  expect(ruleOf('idempotent(scale_wear)')).toBeUndefined();
});
