import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { checkReport } from '../../../src/cli/print/check.js';
import { openMachine } from '../../../src/system/machine.js';
import { runConfined } from '../../../src/system/sandbox.js';
import { contentsOf, edit, fixture, folderWith, holdfast, PANTRY, written } from '../../support/projects.js';

const REPEATABLE = ['--runs', '6000', '--seed', '7'];

describe('the suite for the example library', () => {
  let first;
  beforeAll(async () => {
    first = await written(PANTRY, ...REPEATABLE, '--jobs', '2');
  });

  const bodies = () => first.text.match(/^static void \w+\(void\) \{\n[^]*?^\}/gm);

  test('calls every function and covers most branches, as summary.json says', () => {
    const { summary, out, text } = first;
    expect(JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8'))).toEqual(summary);
    expect(summary).toMatchObject({
      format: 1,
      api: { functions: 24, called: 24 },
      sequences: { run: 6000 },
      findings: [],
      unreached: [],
    });
    expect(summary.coverage.branches.covered / summary.coverage.branches.total).toBeGreaterThan(0.85);
    expect(summary.tests).toBe(text.match(/^ {4}TEST\(/gm).length);
    expect(Object.keys(summary.files)).toEqual(['src/list.c', 'src/pantry.c', 'src/scale.c']);
  });

  test('names things from the API, asserts in every test, and holds no absolute path', () => {
    expect(bodies().filter((body) => !/CHECK|REQUIRE/.test(body))).toEqual([]);
    expect(first.text).toMatch(/CHECK_INT\(pantry_store\(shelf, jar\), PANTRY_OK\);/);
    expect(first.text).toMatch(/static void (store|format|parse)_returns_\w+\(void\)/);
    expect(Object.values(first.files).join()).not.toMatch(/["\s]\/[a-z]+\//);
  });

  test('is the same with one worker, from another folder', async () => {
    expect((await written(folderWith({}, PANTRY), ...REPEATABLE, '--jobs', '1')).files).toEqual(first.files);
  });

  test('builds with its own CMakeLists.txt and passes, with nothing of Holdfast in sight', async () => {
    const { sandbox, toolchain } = await openMachine(1);
    const script =
      'cmake -S "$0" -B b -DLIBRARY_DIR="$1" -DCMAKE_BUILD_TYPE=Release && cmake --build b && cd b && ctest';
    const suite = join(first.out, 'suite');
    const { ok, output } = await runConfined(sandbox, {
      command: ['sh', '-c', script, suite, PANTRY],
      read: [suite, PANTRY],
      env: { CC: toolchain.gcc ?? toolchain.clang },
    });
    expect(output).toContain('100% tests passed');
    expect(ok).toBe(true);
  });

  test('is, with the contracts, all that git sees of the output folder', async () => {
    const repository = folderWith({}, first.out);
    await execa('git', ['init', '-q'], { cwd: repository });
    expect((await execa('git', ['status', '--porcelain'], { cwd: repository })).stdout).toBe(
      '?? contracts.toml\n?? suite/',
    );
  });

  test('progress in a pipe is plain lines on standard error', () => {
    expect(first.stderr).toContain('Built pantry with cmake: 3 source files\n');
    expect(first.stderr).not.toContain('\u001b');
  });

  describe('check', () => {
    const changed = (edits, files = {}) => {
      const library = folderWith(files, PANTRY);
      for (const [file, from, to] of edits) edit(join(library, file), from, to);
      return library;
    };
    const checked = async (...edits) => {
      const { exitCode, stdout } = await holdfast([
        'check',
        changed(edits),
        '--suite',
        join(first.out, 'suite'),
        '--json',
      ]);
      return { exitCode, ...JSON.parse(stdout) };
    };

    // Each edit breaks the tests of another part of the library, so one build shows two.
    let crashing, leaking;
    beforeAll(async () => {
      crashing = await checked(
        ['src/scale.c', 'free(scale->history);', 'free(scale->history); free(scale->history);'],
        ['src/pantry.c', 'return PANTRY_DUPLICATE', 'return PANTRY_INVALID'],
      );
      leaking = await checked(
        ['src/scale.c', 'free(scale->history);', ''],
        ['include/pantry.h', 'unsigned pantry_jar_pour(pantry_jar *jar, unsigned grams);', ''],
      );
    });

    test("passes after a change to the version and the wording of errors, and prefers the library's own suite to another in the current folder", async () => {
      const cwd = folderWith({ 'holdfast-out/suite/other.c': 'int main(void) { return 1; }\n' });
      const library = changed(
        [
          [
            'src/pantry.c',
            '"1.0.0"; }\n\nconst char *pantry_strerror(pantry_status status) { return status == PANTRY_OK ? "all is well" : "something',
            '"2"; }\nconst char *pantry_strerror(pantry_status status) { return status == PANTRY_OK ? "fine" : "it',
          ],
        ],
        Object.fromEntries(Object.entries(first.files).map(([name, text]) => [`holdfast-out/suite/${name}`, text])),
      );
      expect(await holdfast(['check', library], { cwd })).toMatchObject({
        exitCode: 0,
        stdout: `${first.summary.tests} passed, 0 failed`,
      });
    });

    test('names a broken assertion with both values', () => {
      expect(checkReport(crashing)).toMatch(
        /FAIL \S+test_\w+\.c:\d+: \w+\n {2}(pantry_store\(.*\)|status)\n {2}expected: 2 \(PANTRY_DUPLICATE\)\n {2}actual: {3}3\n/,
      );
    });

    test.each([
      ['a crash', () => crashing, /double-free/, 'PANTRY_DUPLICATE'],
      ['a leak', () => leaking, /leaked/, 'pantry_jar_pour('],
    ])('names each test with %s, and runs the rest', (_, result, reason, alsoBroken) => {
      const { exitCode, failures, passed, failed } = result();
      const ofScale = failures.filter(({ file }) => file === 'test_scale.c');
      expect(exitCode).toBe(1);
      expect(ofScale).toHaveLength(bodies().filter((body) => body.includes('pantry_scale_end')).length);
      for (const failure of ofScale)
        expect(failure).toMatchObject({ kind: 'fault', reason: expect.stringMatching(reason) });
      expect(passed + failed).toBe(first.summary.tests);
      expect(failed - ofScale.length).toBe(bodies().filter((body) => body.includes(alsoBroken)).length);
    });

    test("gives the compiler's error when a function has left the API", () => {
      expect(checkReport(leaking)).toMatch(/does not build: .*pantry_jar_pour/);
    });
  });

  test('a failed run leaves it whole', async () => {
    const out = folderWith({}, first.out);
    const before = contentsOf(out);
    const library = folderWith({ 'holdfast.toml': '[functions]\nnever_call = ["*"]\n' }, PANTRY);
    const { exitCode, stderr } = await holdfast(['run', library, '--out', out, '--runs', '1']);
    expect([exitCode, stderr]).toEqual([
      3,
      expect.stringMatching(/No test could be written\.\n {2}pantry_version: holdfast.toml lists it under never_call/),
    ]);
    expect(contentsOf(out)).toEqual(before);
  });

  test("a fresh run obeys the settings, keeps the old suite aside, and keeps the user's own files", async () => {
    const out = folderWith(
      { 'suite/mine.c': first.files['test_scale.c'], 'suite/CMakeLists.txt': '# mine\n' },
      first.out,
    );
    const settings =
      '[functions]\nnever_call = ["pantry_scale_*"]\nnever_pin = ["pantry_count", "pantry_store"]\n[suite]\nmax_tests = 3\n';
    const { stdout } = await holdfast([
      'run',
      folderWith({ 'holdfast.toml': settings }, PANTRY),
      '--out',
      out,
      '--runs',
      '500',
      '--fresh',
      '--max-tests',
      '12',
    ]);
    expect(stdout).toMatch(/Wrote 12 tests[^]*Never reached:[^]*never_call[^]*holdfast check .* --suite/);
    const files = contentsOf(join(out, 'suite'));
    expect(Object.values(files).join()).toMatch(/^ {4}pantry_store\(/m);
    expect(Object.values({ ...files, 'mine.c': '' }).join()).not.toMatch(/pantry_scale_|\(pantry_(count|store)\(/);
    expect(files).toHaveProperty(['mine.c']);
    expect(contentsOf(join(out, 'suite.previous'))).toMatchObject({ ...first.files, 'CMakeLists.txt': '# mine\n' });
    expect(Object.values(contentsOf(join(out, 'suite.edited')))).toEqual(['# mine\n']);
  });
});

describe('a library with unstable results, in a folder with an awkward name that also holds the output', () => {
  const library = join(folderWith(), `it's "a" $(touch made) lib`);
  const inside = (...args) => holdfast(args, { cwd: library });
  let run, text;
  beforeAll(async () => {
    cpSync(fixture('fickle'), library, { recursive: true });
    run = await inside('run', '--runs', '3000');
    text = Object.entries(contentsOf(join(library, 'holdfast-out/suite')))
      .flatMap(([name, content]) => (name.endsWith('.c') ? content : []))
      .join('\n');
  });

  test('has only stable values pinned, and no accidents', () => {
    for (const pinned of [
      /CHECK_INT\(steady\(.*\), 4[12]\)|(\w+) = steady\(.*\);\s+CHECK_INT\(\1, 4[12]\)/,
      /gauge->level/,
      /CHECK_BYTES\(out\d?, "hi!", 3\)/,
      /CHECK_NEAR\(third\(\), 0.333333333\)/,
      /CHECK_NOT_NULL\(fickle_version\(\)\)/,
    ]) {
      expect(text).toMatch(pinned);
    }
    expect(text).toMatch(/CHECK_INT\(conversion_factor\(\), 254\)/);
    expect(text).toMatch(/CHECK_INT\(version_compare\(/);
    expect(text).toMatch(/CHECK_STR\(test_callback_log, "\(one 1\)\(two 2\)"\)/);
    expect(text).toMatch(/(\w+) = pair_add\((\w+), (?!\2\))\w+\);\n.*\(\1\.x, .*\n.*\(\1\.y, /);
    expect(text).toMatch(/\.shown/);
    expect(text).not.toMatch(/\.stage|\.cursor|^ +under_limit\(/m);
    expect(text).toMatch(/CHECK_INT\(under_limit\(.*\), 1\)/);
    expect(text).not.toMatch(/(\(|= )(read_\w+|next_ticket|meter_sizeof)\(/);
    expect(text).not.toMatch(/9\.8\.7|wording|_secret|spare|CHECK_BYTES\(out\d?, "\\201/);
  });

  test('has one finding: the answer that comes from uninitialised memory', () => {
    expect(run.stdout).toMatch(/^1 finding\b.*\n.*what read_fresh_heap gives depends on uninitialised memory/m);
  });

  test('has its name taken only as text, and its output folder not taken for part of it', async () => {
    const stderr = expect.stringContaining(': 1 source file');
    expect(run).toMatchObject({ exitCode: 1, stderr });
    for (const command of ['api', 'check']) expect(await inside(command)).toMatchObject({ exitCode: 0, stderr });
    expect(existsSync(join(library, 'made'))).toBe(false);
    writeFileSync(join(library, 'holdfast-out/suite/later.c'), '/* Written by Holdfast (suite format 2) */');
    expect(await inside('check')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('suite format 2'),
    });
  });
});

test('a C89 project gets a suite that is warning-free under its strict flags', async () => {
  const flags =
    '-std=c89 -pedantic -Wall -Wextra -Wconversion -Wcast-qual -Wwrite-strings -Wshadow -Wmissing-prototypes -Wc++-compat -Wformat=2 -Wfloat-equal';
  const library = folderWith({
    Makefile: `libold.a: old.c\n\t$(CC) ${flags} -c old.c\n\tar rcs $@ old.o\n`,
    'old.h':
      'typedef struct old old;\nold *old_new(float index);\nvoid old_free(old *class_);\nint old_shout(old *it, char *text, const unsigned char *data, unsigned short length);\n',
    'old.c': `#include <stdlib.h>\n#include "old.h"\nstruct old { float x; };\nold *old_new(float x) { old *it = (old *)malloc(sizeof *it); it->x = x; return it; }
void old_free(old *it) { free(it); }\nint old_shout(old *it, char *text, const unsigned char *data, unsigned short length) { if (*text) *text = '!'; return length > 40 && data[40] && it->x > 1; }\n`,
  });
  const { out, programs, text } = await written(library, '--runs', '1000');
  expect(text).toMatch(/test_fill_[^]*old_shout/);
  const { toolchain } = await openMachine(1);
  for (const compiler of [toolchain.clang, toolchain.gcc ?? toolchain.clang]) {
    const result = await execa(compiler, [...flags.split(' '), '-Werror', '-O2', '-c', `-I${library}`, ...programs], {
      cwd: join(out, 'suite'),
      reject: false,
    });
    expect(result).toMatchObject({ exitCode: 0, stderr: '' });
  }
});
