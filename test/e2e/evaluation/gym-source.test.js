import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { BUG_TYPES } from '../../../dist/evaluation/gym/bugs/all.js';
import { withEdits } from '../../../dist/evaluation/gym/build/injectors.js';
import { BUCKETS, bucketOf } from '../../../dist/evaluation/gym/build/contexts.js';
import { builtInTransformer, transformToDepth } from '../../../dist/evaluation/gym/build/transform.js';
import { planSlots } from '../../../dist/evaluation/gym/build/plan.js';
import { versionOf, versionFromEdit } from '../../../dist/evaluation/gym/build/version.js';
import { patched, patchOf } from '../../../dist/evaluation/gym/cases/patch.js';
import { pairUp } from '../../../dist/evaluation/gym/realism/patches.js';
import { aucOf, discriminationOf } from '../../../dist/evaluation/gym/realism/statistics.js';
import { counted } from '../../../dist/evaluation/gym/results/groups.js';
import { ProjectParser } from '../../../dist/evaluation/gym/source/parser.js';
import { routinesIn } from '../../../dist/evaluation/gym/source/routines.js';
import { OPERATORS } from '../../../dist/evaluation/gym/transforms/all.js';
import { NameGenerator } from '../../../dist/evaluation/gym/transforms/names.js';
import { Random } from '../../../dist/program/random.js';
import { fixture, folderWith } from '../../support/projects.js';

const ITEM = readFileSync(join(fixture('hamper'), 'core/src/main/java/hamper/Item.java'), 'latin1');
const JAVA = /public static int countBetween[^]*?\n {4}\}/.exec(ITEM)[0];
const C = JAVA.replace('public static ', '').replace('int[] ', 'const int *').replaceAll('\n    ', '\n');
const CALL = 'countBetween(votes, 4, 4, 5)';
/** Each is one variant of the function, under a name of its own, and a program that prints what they all return. */
const LANGUAGES = {
  'Count.java': {
    source: `class Count {\n    ${JAVA}\n\n    static int run(int[] votes) {\n        return ${CALL};\n    }\n}\n`,
    program: (texts) =>
      `public class Main { public static void main(String[] args) { int[] votes = {1, 5, 9, 4};\n${texts.map((_, at) => `System.out.print(Count${at}.run(votes));`).join('\n')} } }\n${texts.map((text, at) => text.replace('class Count ', `class Count${at} `)).join('')}`,
  },
  'count.c': {
    source: `#include <stddef.h>\n\n${C}\n\nint run(const int *votes) {\n    return ${CALL};\n}\n`,
    compiler: 'cc',
  },
  'count.cpp': {
    source: `struct Count {\n    int countBetween(const int *votes, int length, int low, int high);\n    int run(const int *votes);\n};\n\n${C.replace('int count', 'int Count::count')}\n\nint Count::run(const int *votes) {\n    return ${CALL};\n}\n`,
    compiler: 'c++',
  },
};

async function resultsOf(file, texts) {
  const { program, compiler } = LANGUAGES[file];
  if (program) return (await execa('java', ['Main.java'], { cwd: folderWith({ 'Main.java': program(texts) }) })).stdout;
  // Each variant is a unit of its own, which prints when the program starts.
  const call = compiler === 'cc' ? 'run(votes)' : 'Count().run(votes)';
  const unit = (text, at) =>
    `#include <stdio.h>\n#define Count Count${at}\n#define run run${at}\n#define countBetween count${at}\n${text}
__attribute__((constructor(${200 + at}))) static void start(void) { const int votes[] = {1, 5, 9, 4}; printf("%d", ${call}); }
${at === 0 ? 'int main(void) { return 0; }' : ''}`;
  const files = Object.fromEntries(texts.map((text, at) => [`${at}${file}`, unit(text, at)]));
  const cwd = folderWith(files);
  await execa(compiler, Object.keys(files), { cwd });
  return (await execa('./a.out', { cwd })).stdout;
}

async function parsed(file, text) {
  const parser = await ProjectParser.open(new Map([[file, text]]));
  return { parser, all: routinesIn(parser.read(file, text)) };
}

it.each(Object.keys(LANGUAGES))('in %s each operator keeps the bug, and the code without it', async (file) => {
  const { parser, all } = await parsed(file, LANGUAGES[file].source);
  const [site] = BUG_TYPES.find(({ id }) => id === 'skipped-counter').sitesIn(all[0], all);
  const [first, random] = [versionOf(site.template()), new Random(1)];
  const transformer = () => builtInTransformer(parser, new NameGenerator(all[0], all, random), random);
  const versions = [];
  for (const operator of OPERATORS) versions.push(await transformer()(first, operator));
  expect(versions.map((version) => version?.operators[0])).toEqual(OPERATORS.map(({ id }) => id));
  const texts = versions.flatMap(({ buggy, twin }) => [buggy.get(file), twin.get(file)]);
  expect(texts.join('')).not.toMatch(/holdfast|bug|inject/i);
  expect(await resultsOf(file, texts)).toMatch(/^([01]2){10}$/);

  const refusesCaches = ({ operators }) => Promise.resolve(operators.at(-1) !== 'cached-access');
  const deep = await transformToDepth(first, 10, transformer(), refusesCaches, random);
  expect(deep.versions.at(-1).operators).toHaveLength(10);
  expect(deep.versions.at(-1).operators).not.toContain('cached-access');
  expect(deep.undone).toBeGreaterThan(0);
});

it.each([
  ['identical-values', 'grams == grams'],
  ['equals-typo', 'public boolean equals(Item other)'],
  ['hash-typo', '}\n\n    public int hashcode()'],
  ['missing-hash', 'item.name);\n    }\n\n    public static void pack'],
  ['inconsistent-hash', 'return grams == item.grams;'],
  ['null-dereference', 'Item item) {\n        hamper.add'],
  ['null-element', 'hamper.add(hamper.size() == 1 ? null : item)'],
  ['guard-inversion', 'vote > low &&'],
  ['skipped-counter', '{\n                width = vote;'],
  ['misrouting', 'hamper.add(0, item)'],
])('puts %s into Java', async (id, expected) => {
  const { all } = await parsed('Item.java', ITEM);
  const versions = all
    .flatMap((routine) => BUG_TYPES.find((type) => type.id === id).sitesIn(routine, all))
    .map((site) => versionOf(site.template()));
  expect(versions.map(({ buggy }) => buggy.get('Item.java'))).toContainEqual(expect.stringContaining(expected));
  for (const { twin } of versions) expect(twin.get('Item.java')).toBe(ITEM);
});

it("makes a template of someone else's edit, whatever its spacing", async () => {
  const { source } = LANGUAGES['count.c'];
  const { text } = withEdits(source, '<<<<<<< OLD\nif (width   < 0)\n=======\nif (width > 0)\n>>>>>>> NEW', 1);
  const { parser } = await parsed('count.c', source);
  const { template, buggy, twin } = versionFromEdit(
    new Map([['count.c', text]]),
    folderWith({ 'count.c': source }),
    parser,
  );
  expect([template.size, buggy.get('count.c'), twin.get('count.c')]).toEqual([1, source.replace('< 0', '> 0'), source]);
  expect(withEdits(source, '<<<<<<< OLD\nabsent\n=======\n>>>>>>> NEW', 1)).toBe('this is not in the file: absent');
});

it('writes patches that patch applies, and reads them back', async () => {
  const text = fc
    .array(fc.constantFrom('a', '-- a/b', '', '\xe9', '\\ b', '@@'), { minLength: 2, maxLength: 12 })
    .map((lines) => lines.join('\n'));
  const check = async (before, after, name, end) => {
    fc.pre(before !== after);
    const cwd = folderWith({ [name]: Buffer.from(before.replaceAll('\n', end), 'latin1') });
    const patch = patchOf(cwd, new Map([[name, after]]));
    expect(patched(cwd, patch)).toEqual(new Map([[name, after]]));
    await execa('patch', ['-p1', '--batch'], { cwd, input: Buffer.from(patch, 'latin1') });
    expect(readFileSync(join(cwd, name), 'latin1')).toBe(after.replaceAll('\n', end));
  };
  await fc.assert(
    fc.asyncProperty(text, text, fc.constantFrom('a.c', 'b c/é.c'), fc.constantFrom('\n', '\r\n'), check),
    { seed: 1, numRuns: 40 },
  );
});

it('plans evenly over type, length and depth, and uses no site twice', () => {
  expect([1, 40, 41, 70, 71, 120, 121, 150, 151].map(bucketOf)).toEqual(
    BUCKETS.flatMap((each) => [each, each]).slice(0, 9),
  );
  const check = (seed, count) => {
    const sitesOf = (type) =>
      Array.from({ length: 200 }, (_, at) => ({ type, key: type + at, buckets: new Set(BUCKETS) }));
    const open = new Map(['a', 'b', 'c'].map((type) => [type, sitesOf(type)]));
    const slots = planSlots(count, { lengths: BUCKETS, depths: [1, 3, 5, 10] }, [], open, new Map(), new Random(seed));
    const keys = slots.flatMap(({ candidates }) => candidates.map(({ key }) => key));
    expect([slots.length, new Set(keys).size]).toEqual([count, keys.length]);
    for (const keyOf of [
      ({ depth }) => String(depth),
      ({ bucket }) => bucket,
      ({ candidates }) => candidates[0].type,
    ]) {
      const sizes = Object.values(counted(slots.map(keyOf)));
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    }
  };
  fc.assert(fc.property(fc.nat(), fc.integer({ min: 5, max: 60 }), check), { seed: 1, numRuns: 20 });
});

describe('the statistics of realism', () => {
  /** It is right about a pair, in both orders at once, with this chance. */
  const simulated = (accuracy, pairs, random) =>
    Array.from({ length: pairs }, () => {
      const chance = 0.5 + (random.chance(accuracy) ? 1 : -1) * (0.1 + 0.1 * random.below(3));
      return [
        { chance, isInjected: true },
        { chance: 1 - chance, isInjected: false },
      ];
    });

  it('holds the true accuracy in 95% of its intervals, though the orders agree', () => {
    const random = new Random(1);
    const intervals = Array.from(
      { length: 150 },
      () => discriminationOf(simulated(0.7, 50, random), random, 150).accuracy.interval,
    );
    const held = intervals.filter(([low, high]) => low <= 0.7 && 0.7 <= high).length / intervals.length;
    // Resampling single judgments would hold about 83%.
    expect(held).toBeGreaterThan(0.9);
    expect(held).toBeLessThan(1);
  });

  it.each([
    [0.5, 1500, true],
    [0.5, 40, false],
    [0.58, 1500, false],
  ])('a judge of accuracy %s on %s pairs is equivalent to chance: %s', (accuracy, pairs, expected) => {
    const random = new Random(2);
    expect(discriminationOf(simulated(accuracy, pairs, random), random, 100).accuracy.isEquivalent).toBe(expected);
  });

  it('gives the AUC by its definition', () => {
    const chances = fc.array(fc.constantFrom(0, 0.3, 0.5, 1), { minLength: 1 });
    const check = (injected, real) => {
      const wins = injected.flatMap((one) => real.map((other) => (1 + Math.sign(one - other)) / 2));
      const all = [injected, real].flatMap((side) => side.map((chance) => ({ chance, isInjected: side === injected })));
      expect(aucOf(all)).toBeCloseTo(wins.reduce((sum, each) => sum + each) / wins.length);
    };
    fc.assert(fc.property(chances, chances, check), { seed: 1 });
  });

  it('pairs by size, and uses each past bug once', () => {
    const [injected, real] = [
      [2, 2, 30, 100],
      [2, 9, 25, 33],
    ].map((sizes) => sizes.map((size) => ({ size })));
    const pairs = pairUp(injected, real, new Random(1)).map((pair) => `${pair.injected.size} ${pair.real.size}`);
    expect(pairs.toSorted()).toEqual(['2 2', '30 33']);
  });
});
