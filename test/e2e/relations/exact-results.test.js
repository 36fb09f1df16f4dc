import { beforeAll, expect, test } from 'vitest';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { assess } from '../../../src/findings/assess.js';
import { libertySigns } from '../../../src/findings/signs/arguments.js';
import { EFFORT, openTriageContext } from '../../../src/findings/triage.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { Random } from '../../../src/program/random.js';
import { number, refTo } from '../../../src/program/sequence.js';
import { catalogueOf } from '../../../src/search/catalogue.js';
import { Generator } from '../../../src/search/generator.js';
import { withLaws } from '../../../src/search/laws/learn.js';
import { learnNumbers } from '../../../src/search/laws/numbers/learn-numbers.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { OutcomeChecker } from '../../../src/search/oracles/outcome-checker.js';
import { RelationFuzzer } from '../../../src/search/oracles/relation-fuzzer.js';
import { fixture, folderWith, progress } from '../../support/projects.js';

const CASES = 800;

const reckon = (...defines) =>
  folderWith({ 'holdfast.toml': `[build]\ndefines = ${JSON.stringify(defines)}\n` }, fixture('reckon'));

/** Fits the library, attacks each formula, and weighs what broke. */
async function attacked(folder) {
  const { spec, choices, hints, harness } = await openSubject({ folder, progress, flags: { jobs: '1' } });
  return withRunner(harness, async (runner) => {
    const guessed = new OracleSet(spec, choices);
    const generator = new Generator(catalogueOf(guessed.strict), new Random(1), { hints });
    const trace = (sequences) => runner.trace(guessed.strict, sequences);
    const learning = { oracles: guessed, generator, trace, favourites: [], settled: new Set(), isOver: () => false };
    const oracles = new OracleSet(withLaws(spec, await learnNumbers(learning)), choices);
    const [fuzzer, checker] = [new RelationFuzzer(oracles, generator, new Map()), new OutcomeChecker(oracles)];
    const rules = oracles.rules.filter(({ relation }) => relation === 'exact-result');
    for (const rule of rules) {
      const cases = Array.from({ length: CASES }, () => fuzzer.caseFor(rule) ?? []).flat();
      const traces = await trace(cases.map(({ sequence }) => sequence));
      for (const [index, each] of cases.entries()) checker.checkRelation(rule, each.base, each, traces[index]);
    }
    const { violationLog } = checker;
    const context = openTriageContext(oracles, runner, EFFORT.usual);
    const defects = [];
    for (const [violation] of violationLog.groups()) defects.push(await assess(context, violation, { violationLog }));
    return {
      spec,
      statements: rules.map(({ statement }) => statement),
      blamed: defects.filter((defect) => defect && !defect.doubt).map(({ functions }) => functions[0]),
    };
  });
}

let sound;
let faulty;
beforeAll(async () => {
  [sound, faulty] = await Promise.all([attacked(reckon()), attacked(reckon('FAULTY'))]);
});

test.each([
  'share_add gives a + b',
  'share_round gives the value of a, rounded as rule says',
  'fixed_mul gives a * b, divided by 65536, rounded down',
  'ceil_div gives a / b, rounded up',
  'day_add gives from plus days days',
])('experiments find that %s', (statement) => {
  expect(sound.statements).toContain(statement);
});

test.each([
  ['a negative tie that is rounded the wrong way', 'share_round'],
  ['a fixed-point product that wraps where it should saturate', 'fixed_mul'],
  ['a text with a unit that is past the end of the type', 'parse_seconds'],
  ['a leap day that is missing', 'day_add'],
  ['a 366th day in a year that has none, where a sentinel refuses others', 'day_read'],
  ['a maximum of negative numbers', 'tally_max'],
])('%s is blamed on the library', (_, name) => {
  expect(faulty.blamed).toContain(name);
});

test('an approximation, a function for positive numbers only, and sound arithmetic are not blamed', () => {
  expect(sound.blamed).toEqual([]);
});

test('three numbers that are only stored, read back and compared are not taken for a date', async () => {
  const { statements } = await attacked(
    folderWith({
      'shelf.h': `typedef struct { int aisle, rack, level; } shelf;
        int shelf_aisle(shelf at);
        int shelf_rack(shelf at);
        int shelf_level(shelf at);
        int shelf_order(int aisle, int rack, int level, shelf at);
        int larger(int a, int b);`,
      'shelf.c': `#include "shelf.h"
        static int order(int a, int b, int tie) { return a == b ? tie : a < b ? -1 : 1; }
        int shelf_aisle(shelf at) { return at.aisle; }
        int shelf_rack(shelf at) { return at.rack; }
        int shelf_level(shelf at) { return at.level; }
        int shelf_order(int aisle, int rack, int level, shelf at) {
          return order(aisle, at.aisle, order(rack, at.rack, order(level, at.level, 0)));
        }
        int larger(int a, int b) { return a > b ? a : b; }`,
    }),
  );
  expect(statements).toEqual(['larger gives the greater of a and b']);
});

test('a write over a fraction that the library made counts as filling it by hand', () => {
  const steps = [
    { id: 0, op: 'share_of', args: [number(1), number(1)] },
    { id: 1, op: 'share.over,under=', args: [refTo({ step: 0 }), number(4), number(2)] },
    { id: 2, op: 'share_round', args: [refTo({ step: 0 }), number(0)] },
  ];
  const scene = { spec: sound.spec, sequence: { steps, cleanup: [] }, trace: {}, focus: steps[2] };
  expect(libertySigns(scene, []).map(({ name }) => name)).toEqual(['hand-filled']);
});
