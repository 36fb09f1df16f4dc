import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { candidateFixes } from '../../../src/evaluation/bench/fixes.js';
import { Repository } from '../../../src/system/git.js';
import { folderWith, holdfast } from '../../support/projects.js';
import { commit, commitAll, repositoryWith } from '../../support/repositories.js';

const rate = (successes, trials) => ({ successes, trials });
const stepOf = (coarse) => ({
  'step.h':
    'typedef enum { STEP_FINE, STEP_COARSE } step_mode;\n/* Returns the size of a step. */\nint step_size(step_mode mode);\n',
  'step.c': `#include "step.h"\nint step_size(step_mode mode) { return mode == STEP_FINE ? 1 : ${coarse}; }\n`,
});

test('a bug that a suite pins and no promise forbids counts as a regression, and not as a discovery', async () => {
  const folder = repositoryWith(stepOf(11));
  const fix = commit(folder, 'Fix the coarse step', stepOf(10));
  const inputs = folderWith({
    'fixes.txt': `\uFEFF# One bug\r\n${fix.slice(0, 9)} the step\r\n\r\n`,
    'earlier.json': JSON.stringify({ format: 1, bugs: [{ fix, regression: { caught: false, detail: '' } }] }),
  });
  const out = join(folderWith(), 'out');
  const args = ['--fixes', join(inputs, 'fixes.txt'), '--against', join(inputs, 'earlier.json'), '--development'];
  const { stdout } = await holdfast(['bench', 'history', folder, '--runs', '50', '--out', out, ...args]);
  expect(JSON.parse(readFileSync(join(out, 'history.json'), 'utf8'))).toMatchObject({
    set: 'development',
    rates: { regression: { ...rate(1, 1), against: { ...rate(0, 1), own: 1, p: 1 } }, discovery: rate(0, 1) },
  });
  expect(stdout).toMatch(/1 bug, a development set\nregression +1 of 1: 100%, with a 95% interval of 21% to 100%/);
});

test('candidates are the small fixes to code that speak of no crash, the newest first', async () => {
  const folder = repositoryWith(stepOf(11));
  const touched = (count) => ({ 'step.c': stepOf(10)['step.c'] + '\n'.repeat(count) });
  const ids = commitAll(folder, [
    ['Fix the step', stepOf(10)],
    ['Fix the parser\n\nIt could overflow a buffer.', touched(1)],
    ['Add a blank line', touched(2)],
    ['Fix a test', { 'tests/check.c': '\n' }],
    ['Fix everything', touched(200)],
    ['Correct the rounding', touched(201)],
  ]);
  expect(await candidateFixes(await Repository.at(folder))).toEqual([ids.at(-1), ids[0]]);
});

describe('bench history', () => {
  let cwd;
  test.each([
    [['--measure', 'luck'], /no measure "luck"/],
    [['--fix', 'nowhere'], /A fix: nowhere is neither/],
    [['--fix', 'HEAD'], /HEAD is a first commit/],
    [['--against', 'step.c'], /--against: step\.c cannot be read/],
  ])('refuses %s', async (args, message) => {
    expect(await holdfast(['bench', 'history', ...args], { cwd: (cwd ??= repositoryWith(stepOf(10))) })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(message),
    });
  });
});
