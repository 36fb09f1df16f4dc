import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blind, candidateFixes } from '../../../src/evaluation/bench/fixes.js';
import { fisher, intervalOf } from '../../../src/program/statistics.js';
import { Repository } from '../../../src/system/git.js';
import { contentsOf, folderWith, holdfast } from '../../support/projects.js';
import { commit, METER, meterWith, repositoryWith, WRONG_LEVEL } from '../../support/repositories.js';

const rate = (successes, trials) => ({ successes, trials });

test('a bug that a suite pins and no promise forbids counts as a regression, and not as a discovery', async () => {
  const folder = repositoryWith(meterWith(['? 1 : 10', '? 1 : 11']));
  const fix = commit(folder, 'Fix the coarse step', METER);
  const inputs = folderWith({
    'fixes.txt': `\uFEFF# One bug\r\n${fix.slice(0, 9)} the step\r\n\r\n`,
    'earlier.json': JSON.stringify({ format: 1, bugs: [{ fix, regression: { caught: false, detail: '' } }] }),
  });
  const out = join(folderWith(), 'out');
  const args = ['--fixes', join(inputs, 'fixes.txt'), '--against', join(inputs, 'earlier.json'), '--development'];
  const { stdout } = await holdfast(['bench', 'history', folder, '--runs', '500', '--out', out, ...args]);
  expect(JSON.parse(readFileSync(join(out, 'history.json'), 'utf8'))).toMatchObject({
    set: 'development',
    rates: { regression: { ...rate(1, 1), against: { ...rate(0, 1), own: 1, p: 1 } }, discovery: rate(0, 1) },
  });
  expect(stdout).toMatch(/1 bug, a development set\nregression +1 of 1: 100%, with a 95% interval of 21% to 100%/);
});

test('candidates are the small fixes to code that speak of no crash, the newest first', async () => {
  const folder = repositoryWith(meterWith(WRONG_LEVEL));
  const touched = (count) => ({ 'meter.c': METER['meter.c'] + '\n'.repeat(count) });
  const older = commit(folder, 'Fix the level', METER);
  commit(folder, 'Fix the parser\n\nIt could overflow a buffer.', touched(1));
  commit(folder, 'Add a blank line', touched(2));
  commit(folder, 'Fix a test', { 'tests/check.c': '\n' });
  commit(folder, 'Fix everything', touched(200));
  const newer = commit(folder, 'Correct the rounding', touched(201));
  expect(await candidateFixes(await Repository.at(folder))).toEqual([newer, older]);
});

test("a blinded fix has its own code and build, and the parent's tests, samples and notes", async () => {
  const files = (text, ...names) => Object.fromEntries(names.map((name) => [name, text]));
  const [kept, told] = [
    ['a.c', 'CMakeLists.txt', 'tests/CMakeLists.txt'],
    ['tests/t.c', 'CHANGES', 'README.md'],
  ];
  const fix = folderWith(files('new', ...kept, ...told, 'tests/inputs/bug.json'));
  await blind(fix, folderWith(files('old', ...kept, ...told)));
  expect(contentsOf(fix)).toEqual({ ...files('new', ...kept), ...files('old', ...told) });
});

test.each([
  [['--measure', 'luck'], /no measure "luck"/],
  [['--fix', 'nowhere'], /A fix: nowhere is neither/],
  [['--fix', 'HEAD'], /HEAD is a first commit/],
  [['--against', 'meter.c'], /--against: meter\.c cannot be read/],
])('%s is refused', async (args, message) => {
  expect(await holdfast(['bench', 'history', ...args], { cwd: repositoryWith(METER) })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(message),
  });
});

test("Fisher's test and Wilson's interval give the textbook values", () => {
  expect(fisher(rate(3, 4), rate(1, 4))).toBeCloseTo(34 / 70, 9);
  expect(fisher(rate(1, 12), rate(9, 12))).toBeCloseTo(0.002759, 6);
  expect(intervalOf(rate(12, 20)).map((each) => each.toFixed(3))).toEqual(['0.387', '0.781']);
});

test('an interval holds its rate, and the test does not mind which side is which', () => {
  const rates = fc
    .integer({ min: 1, max: 60 })
    .chain((trials) => fc.nat(trials).map((successes) => rate(successes, trials)));
  fc.assert(
    fc.property(rates, rates, (a, b) => {
      const [least, most] = intervalOf(a);
      expect([0, least, a.successes / a.trials, most, 1]).toEqual(
        [0, least, a.successes / a.trials, most, 1].sort((x, y) => x - y),
      );
      expect(fisher(a, b)).toBeCloseTo(fisher(b, a), 9);
    }),
    { seed: 1 },
  );
});
