// `check` counts only the tests that ran, and `--update` changes only what Holdfast wrote.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { supportFiles } from '../../../src/emit/suite.js';
import { edit, folderWith, holdfast, written } from '../../support/projects.js';

const LAMP = {
  'lamp.h': `#define LAMP_DIMS
int lamp_watts(int level);
int lamp_hours(int watts);
#ifdef LAMP_DIMS
int lamp_dim(int level);
#endif
`,
  'lamp.c':
    '#include "lamp.h"\nint lamp_watts(int level) { return level > 3 ? 60 : 40; }\nint lamp_dim(int level) { return level > 0 ? 1 : 2; }\n',
  'hours.c': '#include "lamp.h"\nint lamp_hours(int watts) { return watts > 50 ? 900 : 2000; }\n',
};
const MARK = '/* Written by Holdfast (suite format 1) */\n';

async function check(library, ...args) {
  const { exitCode, stdout, stderr } = await holdfast(['check', library, '--json', ...args]);
  if (exitCode > 1) throw new Error(stderr);
  const result = JSON.parse(stdout);
  const reasons = (list) => Object.fromEntries(list.map(({ test: name, reason }) => [name, reason]));
  return { exitCode, ...result, why: reasons([...result.failures, ...result.skipped]) };
}

test('in a plain suite, a test that proves nothing is no pass', async () => {
  const bodies = {
    runs: 'CHECK_INT(lamp_watts(1), 40);',
    guarded: '#if defined(ELSEWHERE)\nCHECK(0);\n#endif',
    leaves: 'if (lamp_watts(1)) return;\nCHECK(0);',
    premise: '/* documented: "So." */\nif (lamp_watts(1) == 0) CHECK(0);',
    empty: 'lamp_watts(1); /* CHECK(0); */',
    lost: 'CHECK(0);',
    off: 'CHECK(0);',
  };
  const program = `${MARK}#include "holdfast_check.h"\n#include "lamp.h"
${Object.entries(bodies)
  .map(([name, body]) => `static void ${name}(void) {\n${body}\n}`)
  .join('\n')}
static const struct test_case tests[] = {TEST(runs), TEST(guarded), TEST(leaves), TEST(premise), TEST(empty) /* TEST(off) */};
int main(int argc, char **argv) { return RUN_TESTS(tests, argc, argv); }\n`;
  const fixed =
    '#include <stdio.h>\n#include "lamp.h"\nint main(void) { if (lamp_watts(1)) return 0; puts("the fault is not present"); }\n';
  const suite = folderWith({ ...supportFiles(), 'test_lamp.c': program, 'test_fixed.c': fixed });
  const junit = join(folderWith(), 'junit.xml');
  const result = await check(folderWith(LAMP), '--suite', suite, '--junit', junit);
  expect(result).toMatchObject({ exitCode: 1, tests: 8, passed: 1, failed: 2 });
  expect(result.why).toEqual({
    'test_fixed.c': expect.stringContaining('stopped before its assertion'),
    lost: expect.stringContaining('missing from the table'),
    guarded: 'its `#if defined(ELSEWHERE)` is false',
    leaves: 'it reached no assertion',
    premise: 'it reached no assertion',
    empty: 'it reached no assertion',
    off: 'it is switched off',
  });
  expect(readFileSync(junit, 'utf8').match(/<skipped/g)).toHaveLength(5);
});

test("a framework's skipped tests are no passes, and a suite in which none ran fails", async () => {
  const suite = folderWith({
    'a.cpp': `${MARK}#include <gtest/gtest.h>
TEST(Lamp, DISABLED_Off) { EXPECT_EQ(1, 2); }
TEST(Lamp, Skips) { GTEST_SKIP(); }
TEST(Lamp, Guarded) {\n#if 0\n  EXPECT_EQ(1, 2);\n#endif\n}\n`,
  });
  const result = await check(folderWith(LAMP), '--suite', suite);
  expect(result).toMatchObject({ exitCode: 1, passed: 0, failed: 0 });
  expect(Object.keys(result.why).sort()).toEqual(['Lamp.DISABLED_Off', 'Lamp.Guarded', 'Lamp.Skips']);
});

let first;
beforeAll(async () => {
  first = await written(folderWith(LAMP), '--runs', '500');
});
function copies() {
  const [library, out] = [folderWith(LAMP), folderWith({}, first.out)];
  return { library, file: (name) => join(out, 'suite', name), job: (...args) => check(library, '--out', out, ...args) };
}

test('a test whose guard has become false still runs while its function is there, and is skipped once that is gone', async () => {
  const { library, job } = copies();
  const count = first.text.match(/^#if defined\(LAMP_DIMS\)/gm).length;
  writeFileSync(join(library, 'lamp.h'), LAMP['lamp.h'].replace(/^#.*\n/gm, ''));
  edit(join(library, 'lamp.c'), '? 1 : 2', '? 3 : 4');
  expect(await job()).toMatchObject({ exitCode: 1, failed: count, skipped: [] });
  writeFileSync(join(library, 'lamp.h'), LAMP['lamp.h'].replace('#define LAMP_DIMS', ''));
  expect(await job()).toMatchObject({ exitCode: 0, passed: first.summary.tests - count, skipped: { length: count } });
});

test('a run fails on a suite of which no test runs', async () => {
  const { library, file } = copies();
  for (const name of first.programs)
    writeFileSync(file(name), first.files[name].replaceAll('(void) {', '$& return;').replace(/^#(if|endif).*\n/gm, ''));
  const { exitCode, stdout } = await holdfast(['run', library, '--out', file('..'), '--runs', '1']);
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining(`${first.summary.tests} tests skipped`)]);
});

test('a lost file fails the check until an update accepts that', async () => {
  const { job, file } = copies();
  rmSync(file('test_hours.c'));
  expect(await job()).toMatchObject({ exitCode: 1, why: { 'test_hours.c': expect.stringContaining('is gone') } });
  expect(await job('--update')).toMatchObject({ exitCode: 0, changes: [{ kind: 'removed', file: 'test_hours.c' }] });
  expect((await job()).exitCode).toBe(0);
});

test('a build that has broken is not passed over for a plainer one', async () => {
  const { library, job, file } = copies();
  edit(file('generated.json'), '"system":"sources"', '"system":"make"');
  writeFileSync(join(library, 'Makefile'), 'all:\n\tfalse\n');
  await expect(job()).rejects.toThrow('built with make when the suite was written, and now does not');
});

test("an update neither rewrites the user's assertion nor removes a test that holds one", async () => {
  const { library, job, file } = copies();
  const mine = '    CHECK_INT(lamp_watts(7), 60);\n';
  edit(file('test_hours.c'), '    CHECK', `${mine}    CHECK`);
  edit(join(library, 'lamp.c'), '60', '75');
  expect((await job()).failures).toContainEqual(expect.objectContaining({ ground: 'you wrote or changed it' }));
  for (const more of [() => {}, () => edit(join(library, 'lamp.h'), 'int lamp_hours(int watts);', '')]) {
    more();
    expect(await job('--update')).toMatchObject({ exitCode: 1, failed: 1 });
    expect(readFileSync(file('test_hours.c'), 'utf8')).toContain(mine);
  }
  expect(readFileSync(file('test_lamp.c'), 'utf8')).toBe(first.files['test_lamp.c'].replaceAll(', 60)', ', 75)'));
});
