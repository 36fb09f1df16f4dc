import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import Ajv from 'ajv-draft-04';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { saveSarif } from '../../../src/report/ci/files.js';
import { junitReport } from '../../../src/report/ci/junit.js';
import { packageFile } from '../../../src/system/files.js';
import { contentsOf, edit, folderWith, holdfast, written } from '../../support/projects.js';
import { commit, git, meterWith, repositoryWith } from '../../support/repositories.js';

const schema = createRequire(import.meta.url)('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
const isSarif = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: false }).compile(schema);

function sarifResults(path) {
  const log = JSON.parse(readFileSync(path, 'utf8'));
  expect(isSarif(log) ? [] : isSarif.errors).toEqual([]);
  // What GitHub requires beyond the schema.
  const [{ tool, results }] = log.runs;
  expect(log.$schema).toMatch(/^https:.*sarif-2\.1\.0\.json$/);
  const text = { text: expect.stringMatching(/^.{1,1024}$/) };
  for (const rule of tool.driver.rules)
    expect(rule).toMatchObject({ shortDescription: text, fullDescription: text, help: text });
  for (const { ruleId, locations } of results) {
    expect(tool.driver.rules.map(({ id }) => id)).toContain(ruleId);
    expect(Object.keys(locations[0].physicalLocation.region)).toEqual([
      'startLine',
      'startColumn',
      'endLine',
      'endColumn',
    ]);
  }
  const fingerprints = results.flatMap((each) => each.partialFingerprints.primaryLocationLineHash ?? []);
  expect(new Set(fingerprints).size).toBe(results.length);
  return results.map(
    ({ ruleId, level, locations: [{ physicalLocation: place }] }) =>
      `${ruleId} ${level} ${place.artifactLocation.uri}:${place.region.startLine}`,
  );
}

/** What junitparser reads: each test's name, with the message of its result. */
async function readJunit(path) {
  const script = `import json, sys, junitparser
print(json.dumps([[c.name, *[r.message for r in c.result]] for s in junitparser.JUnitXml.fromfile(sys.argv[1]) for c in s]))`;
  return JSON.parse((await execa('/usr/bin/python3', ['-c', script, path])).stdout);
}

const inFolder = (files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [`the lib/${name}`, text]));

describe('a run in a repository', () => {
  const files = meterWith(['    return 0;\n}\nint meter_retired', "    return label[0] == 'h';\n}\nint meter_retired"]);
  let repository, library, run;
  beforeAll(async () => {
    repository = repositoryWith({ README: '' });
    git(repository, 'branch', 'empty');
    commit(
      repository,
      'Add it',
      inFolder({ ...files, 'holdfast.contracts.toml': '[functions.meter_initial]\nensures = ["result == 0"]\n' }),
    );
    library = join(repository, 'the lib');
    run = await written(library, '--runs', '3000');
  });

  test('gives its findings as SARIF, placed from the root of the repository', () => {
    expect(isSarif({ version: '2.1.0', runs: [{}] })).toBe(false);
    expect(sarifResults(join(run.out, 'findings.sarif'))).toContain('contract error the%20lib/meter.c:20');
  });

  test('gives coverage that lcov and diff-cover read as summary.json has it', async () => {
    const { lines, branches } = run.summary.coverage;
    const { all } = await execa(
      'lcov',
      ['--rc', 'lcov_branch_coverage=1', '--summary', join(run.out, 'coverage.lcov')],
      { all: true },
    );
    expect(all).toContain(`(${lines.covered} of ${lines.total} lines)`);
    expect(all).toContain(`(${branches.covered} of ${branches.total} branches)`);
    const report = join(folderWith(), 'report.json');
    await execa('diff-cover', [join(run.out, 'coverage.xml'), '--compare-branch=empty', '--json-report', report], {
      cwd: repository,
    });
    expect(JSON.parse(readFileSync(report, 'utf8'))).toMatchObject({
      total_num_lines: lines.total,
      total_num_violations: lines.total - lines.covered,
    });
  });

  test('check writes JUnit XML that junitparser reads', async () => {
    const [changed, path] = [folderWith(files), join(folderWith(), 'new/junit.xml')];
    edit(join(changed, 'meter.c'), 'return 3;', 'return 4;');
    await holdfast(['check', changed, '--out', run.out, '--junit', path]);
    const cases = await readJunit(path);
    expect(cases.length).toBe(run.summary.tests);
    expect(cases.filter((each) => each.length > 1)).toEqual([
      ['retired_returns_3', expect.stringMatching(/expected 3, got 4/)],
    ]);
  });
});

test("a library's text stays text in JUnit XML", async () => {
  const xml = await junitReport('lib', {
    passed: [],
    skipped: [],
    failures: [{ kind: 'fault', file: 'a.c', test: '<a b="c">', reason: ']]>&\x01\ud800' }],
    known: [{ id: 'k', status: 'fails' }],
  });
  expect(await readJunit(join(folderWith({ 'j.xml': xml }), 'j.xml'))).toEqual([
    ['<a b="c">', ']]>&\ufffd\ufffd'],
    ['k', 'A known finding, whose witness fails'],
  ]);
});

test('a SARIF result about generated or linked code stands in a real file of the repository', async () => {
  const folder = repositoryWith({ 'src/a #1.h': 'one\ntwo\n', 'lib.c': '' });
  symlinkSync('src/a #1.h', join(folder, 'link.h'));
  const library = { root: folder, files: ['lib.c', 'link.h'], headers: [], units: [{ file: join(folder, 'lib.c') }] };
  const at = (file) => ({ id: file, kind: 'crash', reason: 'r', witness: '', functions: [], place: { file, line: 2 } });
  const out = folderWith();
  await saveSarif(out, 'diff.sarif', { folder, library }, [at('../build/made.h'), at('link.h')]);
  expect(sarifResults(join(out, 'diff.sarif'))).toEqual(['crash error lib.c:1', 'crash error src/a%20%231.h:2']);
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

  async function pullRequest(base, head) {
    const origin = repositoryWith(base);
    const pull = { base: git(origin, 'rev-parse', 'HEAD') };
    git(origin, 'checkout', '--quiet', '-b', 'change');
    pull.head = commit(origin, 'Change it', head);
    const { exitCode, all, env, temporary } = await runStep(origin, 'change', pull, { inputs: { time: '3s' } });
    const out = /^out=(.*)/.exec(readFileSync(env.GITHUB_OUTPUT, 'utf8'))[1];
    return {
      exitCode,
      out,
      summary: readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8'),
      seen: [all, ...Object.values(contentsOf(temporary))].join(),
    };
  }
  const OVERREAD = [
    '    return (int)strlen(label);',
    "    return (int)strlen(label) + (label[0] == 'q' ? ((volatile char *)label)[strlen(label) + 1] * 0 : 0);",
  ];

  test('reports a difference without failing, and says nothing of a memory fault that the change mends', async () => {
    const { exitCode, summary, seen, out } = await pullRequest(
      meterWith(OVERREAD),
      meterWith(['return 3;', 'return 4;']),
    );
    expect([exitCode, summary]).toEqual([0, expect.stringMatching(/1 difference[^]*meter_retired/)]);
    expect(seen).not.toMatch(/overflow|Gone|gone|"q/);
    expect(sarifResults(join(out, 'diff.sarif'))).toEqual(['difference note meter.c:26']);
  });

  test('fails on a newly broken contract, though the change tries to excuse itself in the settings', async () => {
    const contracts = { 'holdfast.contracts.toml': '[functions.meter_step]\nensures = ["result > 0"]\n' };
    const excuses = { 'holdfast.contracts.toml': '', 'holdfast.toml': '[functions]\nnever_call = ["meter_step"]\n' };
    const { exitCode, summary } = await pullRequest(
      { ...meterWith(), ...contracts },
      { ...meterWith(['1 : 10', '1 : -10']), ...excuses },
    );
    expect([exitCode, summary]).toEqual([1, expect.stringMatching(/meter_step.*newly broken/)]);
  });

  test('does not show a crash in unchanged code, even where no call of the base can reach it', async () => {
    const hidden = ['    return level;', '    return level == -77 ? *(volatile int *)0 : level;'];
    const guarded = ['= stored(level);', '= stored(level < 0 ? 0 : level);'];
    const opened = ['= stored(level);', '= stored(level < 0 ? -77 : level);'];
    const { exitCode, summary, seen } = await pullRequest(meterWith(hidden, guarded), meterWith(hidden, opened));
    expect([exitCode, summary]).toEqual([1, expect.stringContaining('1 new fault cannot be shown in public')]);
    expect(seen).not.toMatch(/null pointer|crashed/);
  });

  test('fails on a new way into an old memory fault, and does not show it', async () => {
    const reaching = ['    out[1] = 0;', '    out[1] = 0 * meter_letters(label);'];
    const { exitCode, summary, seen, out } = await pullRequest(meterWith(OVERREAD), meterWith(OVERREAD, reaching));
    expect([exitCode, summary]).toEqual([1, expect.stringContaining('1 new fault cannot be shown in public')]);
    expect(seen).not.toMatch(/overflow|"q/);
    expect(readdirSync(join(out, 'findings'))).toEqual([]);
  });
});
