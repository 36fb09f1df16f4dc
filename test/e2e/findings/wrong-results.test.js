// The findings of `holdfast run`, and what the user's verdicts and contracts make of them.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { findBugs } from '../../../src/pipeline/run.js';
import { BAD_LEVEL, dial, exitCodeOf, HEADER, SOURCE } from '../../support/dial.js';
import { contentsOf, edit, folderWith, holdfast, progress } from '../../support/projects.js';
import { about, triaged } from '../../support/triaged.js';

const RUNS = '6000';

const command = (folder, ...args) => holdfast(args, { cwd: folder });
const outFile = (folder, name) => join(folder, 'holdfast-out', name);
async function run(folder, ...args) {
  const { exitCode, stdout, stderr } = await command(folder, 'run', '--runs', RUNS, '--json', ...args);
  if (exitCode > 1) throw new Error(stderr);
  const tests = Object.entries(contentsOf(outFile(folder, 'suite'))).filter(([name]) => /^test_.*\.c$/.test(name));
  return { ...JSON.parse(stdout), folder, exitCode, text: tests.map(([, text]) => text).join('\n') };
}
const fix = (folder) => {
  edit(join(folder, 'dial.c'), BAD_LEVEL, 'level');
  edit(join(folder, 'dial.c'), 'steps < -1', 'steps < 0');
};

describe('a library with two wrong results', () => {
  let first;
  let level;
  beforeAll(async () => {
    first = await run(dial());
    level = first.findings.find(({ kind }) => kind === 'relation');
  });
  const copyOfRun = () => join(folderWith({}, join(first.folder, '..')), 'dial');

  test('gives a finding for each, and exit code 1', () => {
    expect(about(first.findings)).toEqual(['contract dial_notches', 'relation dial_set_level dial_get_level']);
    expect(first.exitCode).toBe(1);
  });

  test('a documented clamp is no finding, and an undocumented relation is only doubtful', () => {
    expect(about(first.doubtful)).toEqual(['relation dial_set_tone dial_get_tone']);
    expect(first.doubtful[0].remark).toBe('the docs never mention it');
  });

  test('each witness stands alone, fails here, and passes once the fault is fixed', async () => {
    const fixed = dial();
    fix(fixed);
    for (const { witness } of first.findings) {
      expect(await exitCodeOf(readFileSync(outFile(first.folder, witness)), first.folder)).toBe(1);
      expect(await exitCodeOf(readFileSync(outFile(first.folder, witness)), fixed, '-fsanitize=address')).toBe(0);
    }
  });

  test('the text fits a screen, and says what, why, what happened and how to see it', () => {
    const text = readFileSync(outFile(first.folder, first.findings[0].witness.replace(/c$/, 'txt')), 'utf8');
    expect(text.split('\n').length).toBeLessThanOrEqual(24);
    expect(text).toContain('Machine-generated');
    expect(text).toMatch(
      /Why +The docs say "Returns the number of notches, or -1 if steps is negative\."\s+\(dial\.h:19\)/,
    );
    expect(text).toMatch(/Happened +actual == -1 should hold, but actual is 0/);
    expect(text).toMatch(/cc .*holdfast-out\/findings\/dial-notches-\w+\.c dial\.c/);
  });

  test('the suite pins neither wrong value, and passes', async () => {
    expect(first.text).not.toMatch(/dial_notches\(-1\)|dial_set_level\(dial, 16\)/);
    expect((await command(first.folder, 'check')).exitCode).toBe(0);
  });

  test('ids survive a new seed and moved lines', async () => {
    const moved = await triaged(dial({ 'dial.h': `\n\n\n${HEADER}`, 'dial.c': `\n\n${SOURCE}` }), {
      runs: RUNS,
      seed: '7',
    });
    expect(moved.findings.map(({ id }) => id)).toEqual(first.findings.map(({ id }) => id));
  });

  test("the knowledge base gives each ground and its evidence, and can serve as the user's own file", async () => {
    const text = readFileSync(outFile(first.folder, 'contracts.toml'), 'utf8');
    expect(text).toContain(
      '{ that = "steps < 0 ==> result == -1", ground = "documented", evidence = "\\"Returns the number',
    );
    expect(text).toMatch(/kind = "set-get"\nfunctions = \["dial_set_volume", "dial_get_volume"\]/);
    expect((await command(dial({ 'holdfast.contracts.toml': text }), 'contracts', '--runs', '10')).exitCode).toBe(0);
  });

  test('--wrong retires the rule, and what the user wrote is kept or set aside', async () => {
    const folder = copyOfRun();
    writeFileSync(join(folder, 'holdfast.contracts.toml'), '# Mine.\r\nformat = 1');
    const why = 'Level 16 is "reserved".\n[x]';
    for (const { id } of first.findings)
      expect((await command(folder, 'triage', id, '--wrong', '--why', why)).exitCode).toBe(0);
    expect(readFileSync(join(folder, 'holdfast.contracts.toml'), 'utf8')).toMatch(/^# Mine\.\r\nformat = 1\r\n/);
    expect(JSON.parse((await command(folder, 'report', '--json')).stdout).findings).toEqual([]);
    edit(outFile(folder, 'contracts.toml'), 'format = 1', 'format = 1\n# My remark.');
    const again = await run(folder, '--runs', '1000');
    expect([again.exitCode, again.findings, again.known]).toEqual([0, [], []]);
    expect(readFileSync(outFile(folder, 'contracts.toml'), 'utf8')).not.toContain('"dial_set_level", "dial_get_level"');
    expect(existsSync(outFile(folder, level.witness))).toBe(false);
    expect(
      Object.entries(contentsOf(outFile(folder, '.'))).find(([, text]) => text.includes('# My remark.'))?.[0],
    ).toMatch(/^contracts\.edited-/);
  });

  test('--known makes an expected failure, then a regression test, and a relapse is reported', async () => {
    const folder = copyOfRun();
    for (const { id } of first.findings) await command(folder, 'triage', id, '--known', '--why', 'Next release.');
    expect(await command(folder, 'check')).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining(`${level.id} still fails, as expected`),
    });
    writeFileSync(outFile(folder, 'suite/known/NOTES.md'), 'Mine.');
    const still = await run(folder, '--runs', '500');
    expect([still.exitCode, still.known.length]).toEqual([0, 2]);
    expect(existsSync(outFile(folder, `suite/known/${level.id}.c`))).toBe(true);

    fix(folder);
    const mended = await run(folder, '--runs', '300');
    expect([mended.exitCode, mended.known]).toEqual([0, []]);
    expect(mended.text).toContain(`a witness for finding ${level.id}`);
    expect(contentsOf(outFile(folder, 'suite/known'))).toEqual({ 'NOTES.md': 'Mine.' });

    writeFileSync(join(folder, 'dial.c'), SOURCE);
    expect((await command(folder, 'check')).stdout).toMatch(/FAIL .*test_fixed_dial_set_level/);
    expect(
      about(
        (await findBugs({ folder, out: outFile(folder, '.'), flags: { runs: RUNS, jobs: '1' }, progress })).findings,
      ),
    ).toEqual(about(first.findings));
  });

  test('a known finding hides no new fault of its function, and is not fixed by a call that now fails', async () => {
    const folder = copyOfRun();
    for (const { id } of first.findings) await command(folder, 'triage', id, '--known', '--why', 'Next release.');
    appendFileSync(
      join(folder, 'holdfast.contracts.toml'),
      '[functions.dial_notches]\nensures = ["dial_notches(steps) < 50"]\n',
    );
    const { findings, known } = await triaged(folder, { runs: RUNS });
    expect([findings.map(({ id }) => id.slice(0, -7)), known.length]).toEqual([['dial-notches'], 2]);
    edit(join(folder, 'dial.c'), 'calloc(1, sizeof(dial))', 'NULL');
    expect((await command(folder, 'check')).stdout).toContain(`${level.id} can no longer be tested`);
  });

  test('git sees no finding', async () => {
    const folder = copyOfRun();
    await execa('git', ['init', '-q'], { cwd: folder });
    expect((await execa('git', ['status', '--porcelain', '-uall'], { cwd: folder })).stdout).not.toMatch(
      /findings|report\.html|run\.json/,
    );
  });

  test('a damaged record of the run is named', async () => {
    const folder = copyOfRun();
    edit(outFile(folder, 'findings.json'), '"findings":[', '"findings":[{},');
    expect(await command(folder, 'report')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('findings.json is damaged'),
    });
  });

  test.each([
    [['triage', 'nothing-123456', '--known', '--why', 'x'], /has no finding nothing-123456\nIt has: dial-/],
    [['triage', 'x', '--why', 'x'], /--known, --wrong or --fixed/],
    [['triage', 'x', '--known', '--wrong', '--why', 'x'], /--known, --wrong or --fixed/],
    [['triage', 'x', '--known', '--why', ' '], /--why is empty/],
    [['report', '--out', 'elsewhere'], /no finished run in .*elsewhere/],
  ])('%j is refused', async (args, complaint) => {
    expect(await command(first.folder, ...args)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(complaint),
    });
  });
});

describe('the same library, mended', () => {
  const mended = (files) => {
    const folder = dial(files);
    fix(folder);
    return folder;
  };

  test('has no finding, and its suite gives each ground, also when it fails', async () => {
    const { exitCode, grounds, text, folder } = await run(mended());
    expect(exitCode).toBe(0);
    expect(Object.keys(grounds).filter((ground) => grounds[ground] > 0)).toEqual([
      'documented',
      'relation',
      'mined',
      'observed',
    ]);
    expect(text).toMatch(/\/\* relation: dial_get_level gives what dial_set_level was given \*\/\n +CHECK_INT/);
    edit(join(folder, 'dial.c'), '? -1 :', '? -2 :');
    expect((await command(folder, 'check')).stdout).toMatch(
      /actual: +-2\n +ground: +documented: "Returns the number of notches/,
    );
  });

  test('--promises-only leaves out what was mined or observed, so an unpromised change passes', async () => {
    const { grounds, folder } = await run(mended(), '--promises-only', '--runs', '1500');
    expect(Object.keys(grounds).filter((ground) => grounds[ground] > 0)).toEqual(['documented', 'relation']);
    edit(join(folder, 'dial.c'), 'steps / 2', 'steps / 3 + 1');
    expect((await command(folder, 'check')).exitCode).toBe(0);
  });

  test("the user's own contracts raise findings, and what they drop does not", async () => {
    const contracts = `[functions.dial_set_volume]
ensures = ["dial_get_volume(dial) <= 10", "dial_get_level(dial) == old(dial_get_level(dial))"]
[functions.dial_notches]
drop = ["steps<0 ==> result==-1"]
[[relations]]
kind = "set-get"
functions = ["dial_set_tone", "dial_get_tone"]
[[relations]]
kind = "set-get"
functions = ["dial_set_level", "dial_get_level"]
holds = false
`;
    const { findings, text, folder } = await run(dial({ 'holdfast.contracts.toml': contracts }));
    expect(about(findings)).toEqual(['contract dial_set_volume', 'relation dial_set_tone dial_get_tone']);
    expect(text).toContain('/* declared: holdfast.contracts.toml:2 */');
    expect(readFileSync(join(folder, 'holdfast.contracts.toml'), 'utf8')).toBe(contracts);
  });
});

test('a mistake in a contract ends the run, and is named by its line', async () => {
  const folder = dial({ 'holdfast.contracts.toml': '[functions.dial_set_level]\nensures = ["result == 0"]' });
  expect(await command(folder, 'run')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/toml:2: `result` has no value/),
  });
});
