import { describe, expect, test } from 'vitest';
import {
  possibleFaults,
  spreadOverTypes,
  withFaults,
  withFaultsSwitched,
} from '../../../src/evaluation/measure/survey/faults.js';
import { examplesIn, fitWeights, heldOutLosses } from '../../../src/evaluation/measure/survey/fit.js';
import { listedIn } from '../../../src/evaluation/measure/survey/records.js';
import { surveyedLibraries } from '../../../src/evaluation/measure/survey/roster.js';
import { scoreOf, weighedAgain } from '../../../src/evaluation/measure/survey/score.js';
import {
  namesIn,
  renamingBetween,
  renamingOf,
  stripComments,
  swapperOf,
} from '../../../src/evaluation/measure/survey/scramble.js';
import { splitOf } from '../../../src/evaluation/measure/survey/split.js';
import { totalsTable } from '../../../src/evaluation/measure/survey/tables.js';
import { folderWith } from '../../support/projects.js';

describe('the split', () => {
  const roster = { seed: 1, libraries: 'abcdefgh'.split(''), known: ['a', 'b'], opened: [], spares: ['x', 'y'] };

  test('has equal halves that depend on the seed, and never tests on a known library', () => {
    const splits = [1, 2, 3, 4, 5].map((seed) => splitOf({ ...roster, seed }));
    for (const { tuning, test: held } of splits) {
      expect([...tuning, ...held].sort()).toEqual(roster.libraries);
      expect(held).toHaveLength(4);
      expect(tuning).toEqual(expect.arrayContaining(roster.known));
    }
    expect(new Set(splits.map(({ test: held }) => held.join())).size).toBeGreaterThan(1);
    expect(splitOf({ ...roster, libraries: roster.libraries.toReversed() })).toEqual(splits[0]);
  });

  test('replaces an opened library with a spare, and never with one that was tuned on', () => {
    const {
      tuning,
      test: [first, ...rest],
    } = splitOf(roster);
    expect(splitOf({ ...roster, opened: [first] })).toEqual({
      tuning: [...tuning, first].sort(),
      test: [...rest, 'x'],
    });
    expect(splitOf({ ...roster, opened: [first, 'x'] }).test).toEqual([...rest, 'y']);
    expect(() => splitOf({ ...roster, opened: [first, 'x', 'y'] })).toThrow(/Add spares/);
  });

  test('of the committed list has twelve libraries to test on', () => {
    const { tuning, test: held } = surveyedLibraries();
    expect(held).toHaveLength(12);
    expect(tuning.filter((name) => held.includes(name))).toEqual([]);
  });
});

describe('faults', () => {
  const SOURCE = [
    'int tally(const int *marks, int count, int pass) {',
    '  int passed = 0;',
    '  if (marks == NULL) return 0;',
    '  for (int i = 0; i < count; i++) if (marks[i] >= pass) { passed++; }',
    '  return passed;',
    '}',
  ].join('\n');
  const texts = new Map([['tally.c', SOURCE]]);

  test('of each type take turns', async () => {
    const faults = await possibleFaults(texts);
    const types = spreadOverTypes(faults, 1).map(({ type }) => type);
    expect(types.slice(0, 4).sort()).toEqual([
      'guard-inversion',
      'identical-values',
      'null-dereference',
      'skipped-counter',
    ]);
    expect(spreadOverTypes(faults.toReversed(), 1)).toEqual(spreadOverTypes(faults, 1));
  });

  test('are plain edits, or stand behind numbered switches', async () => {
    const two = (await possibleFaults(texts)).filter(({ type }) => /null|counter/.test(type));
    expect(withFaults(texts, two).get('tally.c')).toBe(
      SOURCE.replace('if (marks == NULL) return 0;', '').replace('passed++;', ''),
    );
    const switched = withFaultsSwitched(texts, two).get('tally.c');
    expect(switched).toContain('if (holdfast_mutant(1)) {} else if (marks == NULL) return 0;');
    expect(switched).toContain('if (holdfast_mutant(2)) {} else passed++;');
  });
});

describe('scrambling', () => {
  const SOURCE = [
    '#include <ring/ring.h>',
    '#define RING_SIZE 1.e3f /* A comment',
    '   in a macro. */ + 0xF',
    'int ring_push(struct ring *ring) __attribute__((nonnull(1))); // Adds one.',
    'int ring_log(void) { return printf("ring_push /* kept */", L"ring", RING_SIZE); }',
  ].join('\n');

  test("renames the library's names, and nothing else", () => {
    const renaming = renamingOf([SOURCE], ['printf']);
    expect(Object.keys(renaming)).toEqual(['RING_SIZE', 'ring_push', 'ring', 'ring_log']);
    expect(Object.values(renaming).join()).toMatch(/^[^a-zAEIOU,]{7}(,[^A-Zaeiou,]{7}){3}$/);
    const { RING_SIZE: size, ring_push: push, ring, ring_log: log } = renaming;
    expect(swapperOf(renaming)(stripComments(SOURCE)).split('\n')).toEqual([
      '#include <ring/ring.h>',
      `#define ${size} 1.e3f   + 0xF`,
      `int ${push}(struct ${ring} *${ring}) __attribute__((nonnull(1)));  `,
      `int ${log}(void) { return printf("ring_push /* kept */", L"ring", ${size}); }`,
    ]);
  });

  test('by word keeps the names that macros paste together', () => {
    const renaming = renamingOf(['#define GET(type) ring_##type##_get\nint ring_int_get;'], [], true);
    expect(renaming.ring_int_get).toBe(`${renaming.ring_}int${renaming._get}`);
    expect(renamingOf(['#define REAL(value) value##f\n#define HEX(n) 0x##n##LU'], [])).not.toHaveProperty('f');
  });

  test('counts only if the preprocessed copy is the same program', () => {
    const original = 'int ring_size(void); int ring_size(void) { return 1; }';
    expect(renamingBetween(original, 'int qx(void); int qx(void) { return 1; }')).toEqual({ ring_size: 'qx' });
    expect(renamingBetween(original, 'int qx(void); int zv(void) { return 1; }')).toBeUndefined();
    expect(renamingBetween('int head, tail;', 'int qx, qx;')).toBeUndefined();
  });

  test("is undone in a witness, whose own variable keeps apart from the library's names", () => {
    const renaming = renamingOf([SOURCE], []);
    const witness = `int ring = ${renaming.ring_push}((struct ${renaming.ring} *)0);`;
    expect(namesIn(swapperOf(renaming)(witness))).toEqual(['int', renaming.ring, 'ring_push', 'struct', 'ring']);
  });
});

const violation = (id, standing, more = {}) => ({
  ...{ id, standing, kind: 'crash', functions: [id], group: id, confidence: 0.5 },
  ...more,
});
const runOf = (kind, violations, library = 'ring') => ({
  ...{ library, kind, violations, number: Number(kind !== 'unchanged') },
  faults: kind === 'unchanged' ? [] : 'ABCDE'.split('').map((id) => ({ id })),
});
const labelOf = (_, id) => ({ pop: 'real', peek: 'arguable', push: 'false' })[id];

describe('the score', () => {
  const faulty = runOf('faulty', [
    violation('pop', 'finding', { fault: 'A', confidence: 0.9 }),
    violation('peek', 'finding', { fault: 'B', group: 'pop' }),
    violation('push', 'finding', { fault: 'C' }),
    violation('size', 'dropped', { fault: 'C' }),
    violation('clear', 'dropped', { fault: 'D' }),
    violation('copy', 'finding'),
    violation('equal', 'finding', { kind: 'relation' }),
  ]);

  test('counts a fault as found only if the witness that is shown belongs to it', () => {
    expect(scoreOf([faulty], labelOf).faults).toEqual({ injected: 5, runInto: 4, found: 2, merged: 1 });
  });

  test('counts the labels of what is shown on unchanged libraries', () => {
    const runs = [
      runOf('unchanged', [
        violation('push', 'finding'),
        violation('size', 'finding', { group: 'push', confidence: 0 }),
      ]),
      runOf(
        'unchanged',
        [...['pop', 'peek', 'copy'].map((id) => violation(id, 'doubtful')), violation('push', 'dropped')],
        'heap',
      ),
      faulty,
    ];
    expect(scoreOf(runs, labelOf)).toMatchObject({
      ...{ libraries: 2, mostDoubtful: 3 },
      findings: { real: 0, arguable: 0, false: 1, unlabelled: 0 },
      doubtful: { real: 1, arguable: 1, false: 0, unlabelled: 1 },
    });
    const table = totalsTable(new Map([['Half', runs]]), labelOf);
    expect(table).toMatch(/False findings for 5 libraries *\| 2\.5 /);
    expect(table).toMatch(/real or arguable *\| 2 of 2 /);
    expect(totalsTable(new Map([['Half', runs]]), () => undefined)).toMatch(/libraries *\| 0\.0 to 2\.5 /);
    expect(table).not.toMatch(/ring|heap/);
  });

  test('matches the crashes of a scrambled version by their fault, or else by their function', () => {
    const scrambled = runOf('scrambled', [
      violation('other', 'finding', { fault: 'A' }),
      violation('push', 'doubtful', { fault: 'C' }),
      violation('copy', 'finding'),
    ]);
    expect(scoreOf([faulty, scrambled], labelOf).crashes).toEqual({ named: 3, kept: 2 });
    expect(scoreOf([faulty, { ...scrambled, library: 'heap' }], labelOf).crashes).toEqual({ named: 0, kept: 0 });
  });
});

const having = (...names) => ({ signs: names.map((name) => ({ name, text: name })) });

test('stored signs are weighed again, and a run without them keeps its lists', () => {
  const run = runOf('unchanged', [violation('pop', 'dropped', having('a')), violation('push', 'finding', having('b'))]);
  const standings = ({ violations }) => violations.map(({ standing }) => standing);
  expect(standings(weighedAgain(run, { a: 9, b: -9 }))).toEqual(['finding', 'dropped']);
  expect(standings(weighedAgain(runOf('unchanged', [violation('pop', 'finding')]), {}))).toEqual(['finding']);
});

describe('fitting', () => {
  test('takes injected violations for real, and those of unchanged libraries for false unless they are labelled', () => {
    const unchanged = ['pop', 'peek', 'copy'].map((id) => violation(id, 'doubtful', having(id)));
    const faulty = [
      violation('size', 'dropped', { fault: 'A', ...having('size') }),
      violation('clear', 'dropped', { fault: 'A', ...having('clear') }),
      violation('equal', 'finding', having('equal')),
    ];
    const examples = examplesIn([runOf('unchanged', unchanged), runOf('faulty', faulty)], labelOf);
    expect(examples.map(({ names, isReal, count }) => [...names, isReal, count])).toEqual([
      ['kind:crash', 'pop', true, 1],
      ['kind:crash', 'copy', false, 1],
      ['kind:crash', 'size', true, 0.5],
      ['kind:crash', 'clear', true, 0.5],
    ]);
  });

  test('moves a weight as far as its examples outweigh the prior', () => {
    const examples = [
      { names: ['many'], isReal: true, count: 9000 },
      { names: ['many'], isReal: false, count: 1000 },
      { names: ['few'], isReal: false, count: 1 },
    ];
    const { many, few, unseen } = fitWeights(examples, { many: -1, few: 2, unseen: 3 });
    expect(many).toBeCloseTo(Math.log(9), 1);
    // At the optimum, the pull of the prior equals the example's error.
    expect(2 - few).toBeCloseTo(1 / (1 + Math.exp(-few)), 5);
    expect(unseen).toBe(3);
  });

  test('a fit is trusted only as far as it carries over to a library that it did not see', () => {
    const library = (isReal) => [{ names: ['sign'], isReal, count: 20 }];
    const best = (libraries) => heldOutLosses(libraries, { sign: 0 }).sort(([, a], [, b]) => a - b)[0][0];
    expect(best([library(true), library(true)])).toBe(1);
    expect(best([library(true), library(false)])).toBe(0.01);
  });
});

test('a checkout that writes only witnesses and their texts has its two lists read from those', () => {
  const files = (path, title, expected) => ({
    [`findings/${path}.c`]: '/* Machine-generated by Holdfast. */\n',
    [`findings/${path}.txt`]: `${title} in ring\nMachine-generated by Holdfast.\n\nExpected  ${expected}\n`,
  });
  const out = folderWith({
    ...files('grow-0a0a0a', 'Finding grow-0a0a0a (crash)', 'ring_push returns.'),
    ...files('doubtful/ring-pop-1b1b1b', 'Doubtful finding ring-pop-1b1b1b (hang)', 'ring_pop ends.'),
  });
  expect(
    listedIn(out)
      .map(({ standing, kind, functions }) => [standing, kind, ...functions].join(' '))
      .sort(),
  ).toEqual(['doubtful hang ring_pop', 'finding crash ring_push']);
});
