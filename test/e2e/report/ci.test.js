import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { saveSarif } from '../../../src/report/ci/files.js';
import { junitReport } from '../../../src/report/ci/junit.js';
import { edit, folderWith, holdfast, written } from '../../support/projects.js';
import { commit, git, meterWith, repositoryWith } from '../../support/repositories.js';
import { isSarif, sarifResults } from '../../support/sarif.js';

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
    run = await written(library, '--runs', '500');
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
