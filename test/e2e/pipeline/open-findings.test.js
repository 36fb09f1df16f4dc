import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { findBugs } from '../../../src/pipeline/run.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { openSites } from '../../../src/pipeline/stages/build.js';
import { triageSearch } from '../../../src/pipeline/stages/triage.js';
import { unsearched } from '../../../src/search/result.js';
import { listsOf } from '../../../src/store/finding-record.js';
import { saveFindings } from '../../../src/store/findings.js';
import { contentsOf, edit, folderWith, holdfast, progress } from '../../support/projects.js';
import { ids } from '../../support/released.js';

const VAT = {
  'vat.h': `/** Returns the band of that price, from 1 to 3. */
int vat_band(int price);
/** Returns the letter after the colon, or 0. Any text may be given. */
int vat_code(const char *label);
/** Returns the rate of that class. */
int vat_rate(int kind);
int vat_round(int price);
`,
  'vat.c': `#include <string.h>
#include "vat.h"
static const int rates[3] = {0, 7, 19};
int vat_band(int price) {
  if (price == 4711) return 9;
  return price > 99 ? 3 : 1;
}
int vat_code(const char *label) { return strchr(label, ':')[1]; }
int vat_rate(int kind) { return rates[kind]; }
int vat_round(int price) { return price > 5 ? 10 : 0; }
`,
};
/** The last is no mend: it breaks the suite. */
const EDITS = {
  band: ['return 9', 'return 3'],
  code: ["strchr(label, ':')[1]", "strchr(label, ':') ? strchr(label, ':')[1] : 0"],
  round: ['? 10 : 0', '? 11 : 1'],
};
const OUT = 'holdfast-out';
const NO_SEARCH = ['--runs', '1', '--seed', '2'];

const bugsIn = async (folder, runs) =>
  (await findBugs({ folder, out: join(folder, OUT), progress, flags: { runs: String(runs), jobs: '1' } })).findings;

/** The triage stage of a run whose search found nothing. Gives the lists that it leaves. */
async function review(folder) {
  const [out, subject] = [join(folder, OUT), await openSubject({ folder, progress, flags: { jobs: '1' } })];
  const { record } = await triageSearch({
    ...{ out, progress, subject, sites: await openSites(subject, folderWith(), progress) },
    ...{ searched: unsearched(subject.spec), ofModel: { tests: [], findings: [] }, drafts: [] },
    ...{ inside: () => Promise.resolve(subject), interrupted: false },
  });
  await saveFindings(out, record);
  return listsOf(record);
}

function project(base) {
  const cwd = folderWith(base ? {} : VAT, base);
  const job = async (...args) => {
    const { exitCode, stdout, stderr } = await holdfast([...args, '--json'], { cwd });
    if (exitCode > 1) throw new Error(stderr);
    return { exitCode, ...JSON.parse(stdout) };
  };
  const path = (name) => join(cwd, name);
  rmSync(path(`${OUT}/corpus.json`), { force: true });
  return { cwd, job, path, change: (...names) => names.forEach((name) => edit(path('vat.c'), ...EDITS[name])) };
}

let first, band, code;
beforeAll(async () => {
  first = project();
  [band, code] = (await first.job('run', '--runs', '1000')).findings;
});

/** All that a commit of the folder would hold. */
async function committed(cwd) {
  await execa('git', ['init', '-q'], { cwd });
  const { stdout } = await execa('git', ['ls-files', '--others', '--exclude-standard'], { cwd });
  return Object.fromEntries(stdout.split('\n').map((name) => [name, readFileSync(join(cwd, name), 'utf8')]));
}

test('a finding outlasts `unit` and a search that misses it, and goes only when its own witness passes', async () => {
  const { cwd, job, path, change } = project(first.cwd);
  expect([band.functions, code.kind]).toEqual([['vat_band'], 'crash']);
  expect(ids((await job('unit', '--focus', 'vat_round', '--runs', '1')).findings)).toEqual([band.id, code.id]);
  appendFileSync(path(`${OUT}/${code.witness}`), '/* my analysis */\n');
  change('code');
  expect(ids((await review(cwd)).findings)).toEqual([band.id]);
  expect(Object.keys(contentsOf(path(`${OUT}/findings`))).filter((name) => name.startsWith('vat-code'))).toEqual([
    `${code.id}.c`,
  ]);
  change('band', 'round');
  expect((await review(cwd)).findings).toEqual([]);
  expect(existsSync(path(`${OUT}/${band.witness}`))).toBe(false);
});

test('a witness that no longer builds leaves its finding open until a verdict, and a rule of use settles one only if it forbids its calls', async () => {
  const { cwd, job, path } = project(first.cwd);
  const contracts = (text) =>
    writeFileSync(path('holdfast.contracts.toml'), `[functions.vat_band]\nrequires = ["${text}"]\n`);
  for (const file of ['vat.h', 'vat.c']) edit(path(file), 'vat_code', 'vat_letter');
  writeFileSync(path('holdfast.toml'), '[functions]\nnever_call = ["vat_letter"]\n');
  contracts('price >= -5');
  await job('triage', band.id, '--fixed', '--why', 'It is not');
  const { findings } = await review(cwd);
  expect(findings.map(({ id, remark }) => [id, remark])).toEqual([
    [band.id, undefined],
    [code.id, expect.stringContaining('does not build')],
  ]);
  contracts('price < 1000');
  await job('triage', code.id, '--fixed', '--why', 'It was renamed');
  const later = await review(cwd);
  expect([ids(later.findings), ids(later.doubtful).filter((id) => [band.id, code.id].includes(id))]).toEqual([
    [],
    [band.id],
  ]);
});

test("a second report's witness stands beside the first, and a run does not list its fault again", async () => {
  const { cwd, job, path } = project();
  const found = [];
  for (const report of ['vat_band gives 9 for 4711', 'vat_code crashes'])
    found.push(...(await job('witness', '--report', report, '--runs', '500')).findings);
  expect(found.map(({ witness }) => existsSync(path(`${OUT}/${witness}`)))).toEqual([true, true]);
  expect((await job('triage', found[0].id, '--wrong', '--why', 'It is a special price')).verdict).toBe('wrong');
  const later = ids(await bugsIn(cwd, 500));
  expect(later.filter((id) => /band|code/.test(id))).toEqual([found[1].id]);
});

describe('a crash that is marked as known', () => {
  let known;
  beforeAll(async () => {
    known = project(first.cwd);
    await known.job('triage', code.id, '--known', '--why', 'Next release');
  });

  test('stays known when a report leads to it', async () => {
    const { job } = project(known.cwd);
    const { exitCode, findings } = await job('witness', '--report', 'vat_code crashes', '--runs', '300');
    expect([exitCode, findings]).toMatchObject([0, [{ isKnown: true, sameAs: code.id }]]);
    const listed = await job('report');
    expect([ids(listed.findings), ids(listed.known)]).toEqual([[band.id], [code.id]]);
  });

  test('outlasts a fresh run beside the open finding, and nothing that is committed describes it', async () => {
    const { job, cwd } = known;
    const summary = await job('run', '--fresh', ...NO_SEARCH);
    expect([summary.exitCode, ids(summary.findings), ids(summary.known)]).toEqual([1, [band.id], [code.id]]);
    expect((await job('check')).known).toEqual([{ id: code.id, status: 'fails' }]);
    const told = Object.entries(await committed(cwd)).filter(
      ([name, text]) => !/\.h$|^vat/.test(name) && /crash|a witness for|kind <=/.test(text),
    );
    expect(told).toEqual([]);
    expect(readFileSync(join(first.cwd, OUT, 'report.html'), 'utf8')).toContain('kind &lt;=');
  });

  describe('and then fixed, by a change that also breaks the suite', () => {
    let result;
    beforeAll(async () => {
      known.change('code', 'band', 'round');
      result = await holdfast(['run', ...NO_SEARCH], { cwd: known.cwd });
    });

    test('becomes a regression test', async () => {
      expect(JSON.parse(readFileSync(known.path(`${OUT}/summary.json`), 'utf8'))).toMatchObject({
        findings: [],
        known: [],
      });
      expect(Object.keys(await committed(known.cwd))).toContainEqual(
        expect.stringMatching(/suite\/test_fixed_vat_code_\w+\.c$/),
      );
    });

    test('has the run say that the suite which it extends fails, and advise no commit', () => {
      const { exitCode, stdout } = result;
      expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/The suite that was there fails[^]*vat_round/)]);
      expect(stdout).not.toMatch(/commit/);
    });
  });
});

test('an overflow in the last call that a function makes is a finding', async () => {
  const library = folderWith({
    'tag.h':
      '/** Keeps a copy of the name. Any text may be given. */\nvoid tag_set(const char *name);\nint tag_first(void);\n',
    'tag.c':
      '#include <string.h>\nstatic char kept[8];\nvoid tag_set(const char *name) { strcpy(kept, name); }\nint tag_first(void) { return kept[0]; }\n',
  });
  expect(await bugsIn(library, 100)).toMatchObject([{ kind: 'crash', functions: ['tag_set'] }]);
});
