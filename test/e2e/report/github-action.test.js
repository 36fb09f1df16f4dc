import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../../../src/system/files.js';
import { contentsOf, folderWith, holdfast } from '../../support/projects.js';
import { commit, git, repositoryWith } from '../../support/repositories.js';
import { sarifResults } from '../../support/sarif.js';

const OVERREAD = " + (label[0] == 'q' ? ((volatile char *)label)[strlen(label) + 1] * 0 : 0)";

/** The base of every pull request. It reads past a label that starts with q, and guards its callers from a crash. */
const BASE = {
  'holdfast.contracts.toml': '[functions.dial_step]\nensures = ["result > 0"]\n',
  'dial.h': `int dial_level(int level);
int dial_step(void);
/* Counts the letters of a label. */
int dial_letters(const char *label);
int dial_initial(const char *label);
int dial_retired(void);
`,
  'dial.c': `#include <string.h>
#include "dial.h"
static int stored(int level) { return level == -77 ? *(volatile int *)0 : level; }
int dial_level(int level) { return stored(level < 0 ? 0 : level); }
int dial_step(void) { return 10; }
int dial_letters(const char *label) { return (int)strlen(label)${OVERREAD}; }
int dial_initial(const char *label) { return label[0]; }
int dial_retired(void) { return 3; }
`,
};
const headWith = (...edits) => ({
  ...BASE,
  'dial.c': edits.reduce((text, [from, to]) => text.replace(from, to), BASE['dial.c']),
});

describe('the GitHub Action', () => {
  const action = parse(readFileSync(packageFile('action.yml'), 'utf8'));
  const step = action.runs.steps.find(({ id }) => id === 'diff');

  /** Runs its step as a runner would, in a shallow clone of the branch `checkedOut` of `origin`. */
  async function runStep(origin, checkedOut, pull, { inputs = {}, actionPath = packageFile('') } = {}) {
    const context = {
      ...Object.fromEntries(
        Object.entries(action.inputs).map(([name, input]) => [`inputs.${name}`, inputs[name] ?? input.default]),
      ),
      'github.event.pull_request.base.sha': pull.base,
      'github.event.pull_request.head.sha': pull.head,
    };
    const [cwd, temporary] = [folderWith(), folderWith()];
    git(cwd, 'clone', '--quiet', '--depth=1', '--branch', checkedOut, `file://${origin}`, '.');
    const env = {
      ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, context[value.split(' ')[1]]])),
      ...{ GITHUB_ACTION_PATH: actionPath, RUNNER_TEMP: temporary, GITHUB_BASE_REF: 'main' },
      ...{ GITHUB_OUTPUT: join(temporary, 'output'), GITHUB_STEP_SUMMARY: join(temporary, 'summary') },
    };
    const { exitCode, all } = await execa('bash', ['-eo', 'pipefail', '-c', step.run], {
      cwd,
      env,
      reject: false,
      all: true,
    });
    return { exitCode, all, env, cwd, temporary };
  }

  test('compares with the commit that the checkout builds on, and not the older one of the event', async () => {
    const origin = repositoryWith({ a: '' });
    const [forked, named] = [git(origin, 'rev-parse', 'HEAD'), commit(origin, 'Named', { b: '' })];
    const [taken, latest] = [commit(origin, 'Taken', { c: '' }), commit(origin, 'Latest', { d: '' })];
    const merged = (branch, from, other) => {
      git(origin, 'checkout', '--quiet', '-b', branch, from);
      git(origin, 'merge', '--quiet', '--no-ff', '--no-edit', other);
      return git(origin, 'rev-parse', 'HEAD');
    };
    git(origin, 'checkout', '--quiet', '-b', 'change', forked);
    const change = commit(origin, 'Change it', { e: '' });
    const updated = merged('updated', change, taken);
    merged('merge', latest, change);
    const actionPath = folderWith({ 'dist/cli/main.js': 'console.log(`base ${process.argv.at(-1)}`);' });
    const baseFor = async (checkedOut, head, inputs) => {
      const { exitCode, all, cwd } = await runStep(origin, checkedOut, { base: named, head }, { actionPath, inputs });
      return exitCode === 0 ? git(cwd, 'rev-parse', '--verify', `${/^base (.*)/m.exec(all)[1]}^{commit}`) : all;
    };
    expect(await baseFor('merge', change)).toBe(latest);
    expect(await baseFor('change', change)).toBe(forked);
    expect(await baseFor('updated', updated)).toBe(taken);
    expect(await baseFor('change', change, { base: 'main' })).toBe(latest);
    expect(await baseFor('main', change)).toMatch(/::error::The checkout does not hold the pull request/);
  });

  async function pullRequest(head) {
    const origin = repositoryWith(BASE);
    const pull = { base: git(origin, 'rev-parse', 'HEAD') };
    git(origin, 'checkout', '--quiet', '-b', 'change');
    pull.head = commit(origin, 'Change it', head);
    const { exitCode, all, env, temporary } = await runStep(origin, 'change', pull, { inputs: { time: '2s' } });
    const out = /^out=(.*)/.exec(readFileSync(env.GITHUB_OUTPUT, 'utf8'))[1];
    return {
      exitCode,
      out,
      summary: readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8'),
      seen: [all, ...Object.values(contentsOf(temporary))].join(),
    };
  }

  test('reports a difference without failing, and says nothing of a memory fault that the change mends', async () => {
    const { exitCode, summary, seen, out } = await pullRequest(headWith([OVERREAD, ''], ['return 3;', 'return 4;']));
    expect([exitCode, summary]).toEqual([0, expect.stringMatching(/1 difference[^]*dial_retired/)]);
    expect(seen).not.toMatch(/overflow|Gone|gone|"q/);
    expect(sarifResults(join(out, 'diff.sarif'))).toEqual(['difference note dial.c:8']);
  });

  test('fails on a newly broken contract, though the change tries to excuse itself in the settings', async () => {
    const excuses = { 'holdfast.contracts.toml': '', 'holdfast.toml': '[functions]\nnever_call = ["dial_step"]\n' };
    const { exitCode, summary } = await pullRequest({ ...headWith(['return 10;', 'return -10;']), ...excuses });
    expect([exitCode, summary]).toEqual([1, expect.stringMatching(/dial_step.*newly broken/)]);
  });

  test('fails on a new way into an old memory fault, and into a crash that no call of the base can reach, and shows neither', async () => {
    const head = headWith(
      ['level < 0 ? 0 :', 'level < 0 ? -77 :'],
      ['return label[0];', 'return label[0] + 0 * dial_letters(label);'],
    );
    // The step's own command, with a budget of runs.
    const out = folderWith();
    const flags = [
      '--out',
      out,
      '--runs',
      '1000',
      '--fail-on',
      action.inputs['fail-on'].default,
      '--base-settings',
      '--public',
    ];
    const { exitCode, all } = await holdfast(['diff', ...flags, folderWith(BASE), folderWith(head)]);
    const files = contentsOf(out);
    expect([exitCode, files['diff.md']]).toEqual([
      1,
      expect.stringContaining('2 new faults cannot be shown in public'),
    ]);
    expect([all, ...Object.values(files)].join()).not.toMatch(/null pointer|crashed|overflow|"q/);
    expect(readdirSync(join(out, 'findings'))).toEqual([]);
  });
});
