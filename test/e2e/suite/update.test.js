import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { testsIn, withoutTests, withTestsOf } from '../../../src/suite/update/test-file.js';
import { textOf } from '../../../src/program/text-edit.js';
import { contentsOf, edit, folderWith, holdfast, written } from '../../support/projects.js';

const TILL = {
  'holdfast.toml': '[build]\ndefines = ["TILL_TAXES"]\n',
  'till.h': `#ifndef TILL_H
#define TILL_H
typedef struct till till;
typedef enum { TILL_SHUT, TILL_OPEN, TILL_AJAR } till_state;
till *till_new(void);
void till_free(till *till);
void till_add(till *till, int coins);
int till_total(const till *till);
till_state till_drawer(const till *till);
const char *till_greeting(int is_morning);
/* Vets a price. Returns 0 on success and -1 on error. */
int till_vet(int price);

int till_legacy_fee(int price);
int till_width(int unused);
#ifdef TILL_TAXES
int till_tax(int price);
#endif
#endif
`,
  'till.c': `#include <stdlib.h>
#include "till.h"
struct till { int total; };
till *till_new(void) { return calloc(1, sizeof(till)); }
void till_free(till *till) { free(till); }
void till_add(till *till, int coins) { if (coins > 0 && coins < 100) till->total += coins; }
int till_total(const till *till) { return till->total; }
till_state till_drawer(const till *till) { return till->total > 0 ? TILL_OPEN : TILL_SHUT; }
const char *till_greeting(int is_morning) { return is_morning ? "good morning" : "good day"; }
int till_vet(int price) { return price > 100 ? -1 : 0; }
int till_legacy_fee(int price) { return price > 5 ? 2 : 1; }
int till_width(int unused) { return 8 * sizeof(long); }
#ifdef TILL_TAXES
int till_tax(int price) { return price > 9 ? 3 : 0; }
#endif
`,
};

describe.each(['plain', 'doctest'])('a %s suite', (framework) => {
  let first;
  const file = framework === 'plain' ? 'test_till.c' : 'test_till.cpp';
  beforeAll(async () => {
    first = await written(folderWith(TILL), '--runs', '1000', '--framework', framework);
  });

  /** A copy of the library and of the output folder, after these edits. */
  function changed(...edits) {
    const [library, out] = [folderWith(TILL), folderWith({}, first.out)];
    for (const [name, from, to] of edits) edit(join(library, name), from, to);
    const path = join(out, 'suite', file);
    const job = async (...args) => {
      const { exitCode, stdout, stderr } = await holdfast([...args, library, '--out', out]);
      if (exitCode > 1) throw new Error(stderr);
      return { exitCode, stdout, ...(args.includes('--json') && JSON.parse(stdout)) };
    };
    return { library, out, path, job, text: () => readFileSync(path, 'utf8') };
  }
  const calling = (name, text = first.text) => testsIn(text).filter((each) => textOf(text, each).includes(name));
  const GREETING = ['till.c', '"good day"', '"good \\"evening\\""'];
  const NEW_CODE = ['till.c', 'price > 100 ? -1', 'price > 100 ? -2'];

  test('--update accepts values, retires a quotation that is gone, and drops the tests of a removed function', async () => {
    const { job, text } = changed(
      GREETING,
      NEW_CODE,
      ['till.c', '? TILL_OPEN', '? TILL_AJAR'],
      ['till.h', ' Returns 0 on success and -1 on error.', ''],
      ['till.h', 'int till_legacy_fee(int price);', ''],
    );
    const { exitCode, stdout } = await job('check', '--update');
    expect(stdout).toMatch(/ACCEPTED \S+:\d+: .*\n {2}- .*"good day".*\n {2}\+ .*"good \\"evening\\""/);
    expect(stdout).toMatch(/\n {2}- .*TILL_OPEN.*\n {2}\+ .*TILL_AJAR/);
    expect(stdout).toMatch(/RETIRED .*\n {2}the docs no longer say ".*0 on success/);
    expect(stdout).toMatch(/REMOVED .*\n {2}till_legacy_fee has left the API/);
    expect(exitCode).toBe(0);
    expect(text()).not.toMatch(/0 on success|till_legacy_fee/);
    expect(testsIn(text()).length).toBe(first.summary.tests - calling('till_legacy_fee').length);
  });

  test("a new run keeps names, edits and deletions, and adds a new function's tests to their file", async () => {
    const { job, path, text, out } = changed(
      ['till.h', 'int till_width', 'int till_discount(int price);\nint till_width'],
      ['till.c', 'int till_width', 'int till_discount(int price) { return price > 50 ? 5 : 0; }\nint till_width'],
    );
    const deleted = calling('till_greeting').map(({ name }) => name);
    const mine = withoutTests(first.text, deleted)
      .replace('    CHECK', '    /* naïve, but mine */\n    CHECK')
      .replaceAll('\n', '\r\n');
    writeFileSync(path, mine);
    rmSync(join(out, 'corpus.json'));
    const { added, tests, coverage } = await job('run', '--runs', '1000', '--seed', '2', '--json');
    const [before, after] = [mine, text()].map((each) => testsIn(each).map((own) => textOf(each, own)));
    expect(after.slice(0, before.length)).toEqual(before);
    expect([after.length, added]).toEqual([tests, tests - before.length]);
    expect(after.slice(before.length).join()).toContain('till_discount(');
    expect(text()).not.toMatch(/till_greeting|[^\r]\n/);
    expect(coverage.lines.total - coverage.lines.covered).toBe(1);
    expect(existsSync(join(out, 'suite.edited'))).toBe(false);
  });

  if (framework !== 'plain') return;

  test('failures are grouped by cause, and a removed function costs only its own tests', async () => {
    const { job } = changed(
      GREETING,
      ['till.c', '+= coins', '+= coins + 1'],
      ['till.c', 'int till_legacy_fee', 'int till_fee'],
    );
    const { causes, passed, failed } = await job('check', '--json');
    expect(causes.map(({ cause }) => cause).sort()).toEqual([
      'it does not build: undefined symbol: till_legacy_fee',
      'the behaviour of till_add',
      'the behaviour of till_greeting',
    ]);
    expect(causes.find(({ cause }) => cause.includes('legacy')).tests.length).toBe(calling('till_legacy_fee').length);
    expect([causes.flatMap(({ tests }) => tests).length, passed + failed]).toEqual([failed, first.summary.tests]);
  });

  test("--update follows a renamed test, and leaves alone promises, remarked assertions, and the user's tests and files", async () => {
    const { job, path, text, out } = changed(GREETING, NEW_CODE, ['till.c', '? TILL_OPEN', '? TILL_AJAR']);
    const own = (name, body) => `static void ${name}(void) {\n    ${body}\n}\n`;
    const mine = `${own('my_spec', 'CHECK_STR(till_greeting(0), "good day"); CHECK_INT(till_vet(0), 0);')}${own('my_draft', 'CHECK_INT(till_vet(1), expcted);')}`;
    const [{ name }] = calling('"good day"');
    const before = withTestsOf(first.text, `${mine}struct test_case tests[] = { TEST(my_spec), TEST(my_draft) };`)
      .replaceAll(name, 'greets')
      .replace(/^.*TILL_OPEN\)/gm, '    // by the law\n$&');
    writeFileSync(path, before);
    const unmarked = first.text.replace(/Written by Holdfast.*\*\//, '*/').replaceAll(name, 'my_copy');
    writeFileSync(join(out, 'suite/mine.c'), unmarked);
    const { exitCode, stdout } = await job('check', '--update');
    expect([exitCode, stdout]).toEqual([
      1,
      expect.stringMatching(/ground: +documented: [^]*A promise is never rewritten/),
    ]);
    expect(text()).toBe(before.replace('"good day"', '"good \\"evening\\""'));
    expect(readFileSync(join(out, 'suite/mine.c'), 'utf8')).toBe(unmarked);
  });

  test('a run follows a renamed file, and a library with a new name', async () => {
    const { job, path, out } = changed(['holdfast.toml', '[build]', '[build]\nname = "register"']);
    renameSync(path, join(out, 'suite/checks.c'));
    expect(await job('run', '--runs', '300', '--json')).toMatchObject({ added: 0, tests: first.summary.tests });
    expect(contentsOf(join(out, 'suite'))).toMatchObject({
      'checks.c': first.text,
      'CMakeLists.txt': expect.stringContaining(' checks.c)'),
    });
  });

  test("a feature's functions are tested, under its guard", () => {
    expect(first.text).toMatch(/^#if defined\(TILL_TAXES\)\n.*till_tax\(/m);
    expect(first.text).not.toContain('#define TILL_TAXES');
  });

  test('a run that finds nothing new changes no test, and only --fresh changes the framework', async () => {
    const { job, out, library, path } = changed();
    appendFileSync(path, Buffer.from('/* caf\xe9 */\n', 'latin1'));
    const before = contentsOf(join(out, 'suite'));
    expect((await job('run', '--runs', '500')).stdout).toContain(`Added 0 tests`);
    expect({ ...contentsOf(join(out, 'suite')), 'generated.sha256': '' }).toEqual({
      ...before,
      'generated.sha256': '',
    });
    expect(await holdfast(['run', library, '--out', out, '--framework', 'gtest'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('--fresh'),
    });
  });

  test.each([
    ['gcc', '-DTILL_TAXES'],
    ['gcc', '-DTEST_NO_POSIX'],
    ['gcc', '-m32', '-idirafter', '/usr/include/x86_64-linux-gnu'],
    ['gcc', '-funsigned-char'],
  ])('one line of %s %s builds it, and it passes', async (compiler, ...flags) => {
    const cwd = folderWith(TILL);
    await execa(
      compiler,
      [...flags, '-Wall', '-Werror', '-I.', join(first.out, 'suite', file), 'till.c', '-o', 'tests'],
      { cwd },
    );
    expect((await execa('./tests', { cwd })).stdout).toContain(`${first.summary.tests} passed, 0 failed`);
    expect(
      first.text.match(/^#if .*/gm).filter((line) => !/^#if (defined\(TILL_TAXES\)|LONG_MAX >)/.test(line)),
    ).toEqual([]);
  });
});
