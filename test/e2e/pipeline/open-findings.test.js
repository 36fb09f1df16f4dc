import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { contentsOf, edit, folderWith, holdfast, written } from '../../support/projects.js';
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
const MENDS = {
  band: ['return 9', 'return 3'],
  code: ["strchr(label, ':')[1]", "strchr(label, ':') ? strchr(label, ':')[1] : 0"],
};
const OUT = 'holdfast-out';
const NO_SEARCH = ['--runs', '1', '--seed', '2'];

function project(base) {
  const cwd = folderWith(base ? {} : VAT, base);
  const job = async (...args) => {
    const { exitCode, stdout, stderr } = await holdfast([...args, '--json'], { cwd });
    if (exitCode > 1) throw new Error(stderr);
    return { exitCode, ...JSON.parse(stdout) };
  };
  const path = (name) => join(cwd, name);
  rmSync(path(`${OUT}/corpus.json`), { force: true });
  return { cwd, job, path, mend: (name) => edit(path('vat.c'), ...MENDS[name]) };
}

let first, band, code;
beforeAll(async () => {
  first = project();
  [band, code] = (await first.job('run', '--runs', '3000')).findings;
});

/** All that a commit of the folder would hold. */
async function committed(cwd) {
  await execa('git', ['init', '-q'], { cwd });
  const { stdout } = await execa('git', ['ls-files', '--others', '--exclude-standard'], { cwd });
  return Object.fromEntries(stdout.split('\n').map((name) => [name, readFileSync(join(cwd, name), 'utf8')]));
}

test('a finding outlasts a short run and `unit`, and goes only when its own witness passes', async () => {
  const { job, path, mend } = project(first.cwd);
  expect([band.functions, code.kind]).toEqual([['vat_band'], 'crash']);
  expect(ids((await job('unit', '--focus', 'vat_round', '--runs', '100')).findings)).toEqual([band.id, code.id]);
  appendFileSync(path(`${OUT}/${code.witness}`), '/* my analysis */\n');
  mend('code');
  const { exitCode, findings } = await job('run', '--fresh', ...NO_SEARCH);
  expect([exitCode, ids(findings)]).toEqual([1, [band.id]]);
  expect(Object.keys(contentsOf(path(`${OUT}/findings`))).filter((name) => name.startsWith('vat-code'))).toEqual([
    `${code.id}.c`,
  ]);
  mend('band');
  expect(await job('run', ...NO_SEARCH)).toMatchObject({ exitCode: 0, findings: [] });
  expect(existsSync(path(`${OUT}/${band.witness}`))).toBe(false);
});

test('a witness that no longer builds leaves its finding open until a verdict, and a rule of use settles one only if it forbids its calls', async () => {
  const { job, path } = project(first.cwd);
  const contracts = (text) =>
    writeFileSync(path('holdfast.contracts.toml'), `[functions.vat_band]\nrequires = ["${text}"]\n`);
  for (const file of ['vat.h', 'vat.c']) edit(path(file), 'vat_code', 'vat_letter');
  writeFileSync(path('holdfast.toml'), '[functions]\nnever_call = ["vat_letter"]\n');
  contracts('price >= -5');
  await job('triage', band.id, '--fixed', '--why', 'It is not');
  const { findings } = await job('run', '--fresh', ...NO_SEARCH);
  expect(findings.map(({ id, remark }) => [id, remark])).toEqual([
    [band.id, undefined],
    [code.id, expect.stringContaining('does not build')],
  ]);
  contracts('price < 1000');
  await job('triage', code.id, '--fixed', '--why', 'It was renamed');
  const later = await job('run', ...NO_SEARCH);
  expect([ids(later.findings), ids(later.doubtful).filter((id) => [band.id, code.id].includes(id))]).toEqual([
    [],
    [band.id],
  ]);
});

test("a second report's witness stands beside the first", async () => {
  const { job, path } = project();
  const found = [];
  for (const report of ['vat_band gives 9 for 4711', 'vat_code crashes'])
    found.push(...(await job('witness', '--report', report, '--runs', '500')).findings);
  expect(found.map(({ witness }) => existsSync(path(`${OUT}/${witness}`)))).toEqual([true, true]);
  expect((await job('triage', found[0].id, '--wrong', '--why', 'It is a special price')).verdict).toBe('wrong');
  const later = ids((await job('run', '--runs', '500')).findings);
  expect([later.includes(found[1].id), later.filter((id) => id.includes('band'))]).toEqual([true, []]);
});

test('nothing that is committed describes a crash, known or not, until it is fixed and a regression test', async () => {
  const { job, cwd, mend } = project(first.cwd);
  await job('triage', code.id, '--known', '--why', 'Next release');
  expect(ids((await job('run', ...NO_SEARCH)).known)).toEqual([code.id]);
  expect((await job('check')).known).toEqual([{ id: code.id, status: 'fails' }]);
  const told = Object.entries(await committed(cwd)).filter(
    ([name, text]) => !/\.h$|^vat/.test(name) && /crash|a witness for|kind <=/.test(text),
  );
  expect(told).toEqual([]);
  expect(readFileSync(join(first.cwd, OUT, 'report.html'), 'utf8')).toContain('kind &lt;=');
  mend('code');
  expect((await job('run', ...NO_SEARCH)).known).toEqual([]);
  expect(Object.keys(await committed(cwd))).toContainEqual(expect.stringMatching(/suite\/test_fixed_vat_code_\w+\.c$/));
});

test('an overflow in the last call that a function makes is a finding', async () => {
  const library = folderWith({
    'tag.h':
      '/** Keeps a copy of the name. Any text may be given. */\nvoid tag_set(const char *name);\nint tag_first(void);\n',
    'tag.c':
      '#include <string.h>\nstatic char kept[8];\nvoid tag_set(const char *name) { strcpy(kept, name); }\nint tag_first(void) { return kept[0]; }\n',
  });
  expect((await written(library, '--runs', '1000')).summary.findings).toMatchObject([
    { kind: 'crash', functions: ['tag_set'] },
  ]);
});

test('a run says that the suite which it extends fails, and advises no commit', async () => {
  const { cwd, path, mend } = project(first.cwd);
  for (const name of Object.keys(MENDS)) mend(name);
  edit(path('vat.c'), '? 10 : 0', '? 11 : 1');
  const { exitCode, stdout } = await holdfast(['run', ...NO_SEARCH], { cwd });
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/The suite that was there fails[^]*vat_round/)]);
  expect(stdout).not.toMatch(/commit/);
});
