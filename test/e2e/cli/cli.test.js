import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'shell-quote';
import { describe, expect, test } from 'vitest';
import { EXAMPLES } from '../../../src/cli/examples.js';
import { openProject } from '../../../src/pipeline/stages/build.js';
import { contentsOf, folderWith, holdfast, PANTRY, progress, spawned } from '../../support/projects.js';

const TINY = { 'tiny.h': 'int tiny(int a);\n', 'tiny.c': 'int tiny(int a) { return a > 2; }\n' };
const withSettings = (text) => ({ ...TINY, 'holdfast.toml': text });

describe('bad input gets one message with its cause, a next step and the exit code', () => {
  test.each([
    ['a missing folder', {}, ['nowhere'], 2, /There is no folder nowhere/],
    ['a file for a folder', TINY, ['tiny.c'], 2, /tiny\.c is a file/],
    ['an empty folder', {}, [], 3, /holds no C or C\+\+ source/],
    [
      'a compile error',
      { ...TINY, 'tiny.c': '\nint tiny(int a) { return b; }\n' },
      [],
      3,
      /sources: tiny\.c:2:26: error: use of undeclared identifier 'b'/,
    ],
    [
      'a missing dependency',
      { ...TINY, 'tiny.c': 'int gone(void);\nint tiny(int a) { return gone(); }\n' },
      [],
      3,
      /does not link: .*undefined symbol: gone/,
    ],
    ['no header', { 'tiny.c': TINY['tiny.c'] }, [], 3, /No API was found/],
    ['no function', { ...TINY, 'tiny.h': '#define ONE 1\n' }, [], 3, /No API was found/],
    ['a broken header', { ...TINY, 'tiny.h': 'int tiny(what a;\n' }, [], 3, /tiny\.h:1:\d+: error/],
    ['a wrong time', TINY, ['--time', 'soon'], 2, /--time soon is wrong/],
    ['no workers', TINY, ['--jobs', '0'], 2, /--jobs 0 is wrong/],
    ['an unknown framework', TINY, ['--framework', 'unity'], 2, /one of plain, gtest, catch2, doctest/],
    ['an unknown flag', TINY, ['--fast'], 2, /unknown option '--fast'/],
    ['an output folder that is the library', TINY, ['--out', '.'], 2, /holds the library itself/],
    ['an output folder that is a file', TINY, ['--out', 'tiny.c'], 2, /cannot be written/],
    ["another program's summary", { ...TINY, 'o/summary.json': '{}' }, ['--out', 'o'], 2, /would be overwritten/],
    ['broken TOML', withSettings('\n[build\n'), [], 2, /holdfast\.toml:2: /],
    [
      'an unknown setting',
      withSettings('[search]\nseed = 1\nspeed = 2\n'),
      [],
      2,
      /holdfast\.toml:3: there is no setting `search\.speed`/,
    ],
    ['a wrong value', withSettings('[search]\n\nepsilon = 2\n'), [], 2, /holdfast\.toml:3: `search\.epsilon` is wrong/],
    ['a later format', withSettings('format = 2\n'), [], 2, /holdfast\.toml:1: .*newer Holdfast/],
    ['a quoted format', withSettings('format = "1"\n'), [], 2, /holdfast\.toml:1: .*without quotes/],
    [
      'a missing source',
      withSettings('[build]\nsources = [\n"tiny.c",\n"big.c"]\n'),
      [],
      2,
      /holdfast\.toml:4: no file matches "big\.c"/,
    ],
    [
      'an absent build system',
      withSettings('[build]\nsystem = "meson"\n'),
      [],
      2,
      /holdfast\.toml:2: the library has no files for "meson"/,
    ],
    [
      'a misspelt function',
      withSettings('[functions]\nnever_call = ["tinny"]\n'),
      [],
      2,
      /holdfast\.toml:2: no function of the API matches "tinny"/,
    ],
    [
      'a wrong condition',
      { ...TINY, 'holdfast.contracts.toml': '[functions.tiny]\nrequires = ["b > 0"]\n' },
      [],
      2,
      /contracts\.toml:2: `b` is no constant/,
    ],
  ])('%s', async (_, files, args, exitCode, cause) => {
    const cwd = folderWith(files);
    const result = await holdfast(['run', '--runs', '50', ...args], { cwd });
    expect(result).toMatchObject({ exitCode, stdout: '', stderr: expect.stringMatching(cause) });
    expect(result.stderr).toMatch(/^(holdfast|error): .*\n[^]*\S/m);
    expect(result.stderr).not.toMatch(/^\s+at /m);
    expect(contentsOf(cwd)).toEqual(files);
  });

  test('check with no suite', async () => {
    expect(await holdfast(['check', PANTRY])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/no suite.*\n.*holdfast run/),
    });
  });
});

test('init writes settings that give the same library, and never overwrites', async () => {
  const folder = folderWith({}, PANTRY);
  const facts = async () => {
    const { library } = await openProject({ folder, progress });
    return JSON.stringify(library).replaceAll(library.home, '');
  };
  const guessed = await facts();
  expect((await holdfast(['init', folder])).exitCode).toBe(0);
  expect(readFileSync(join(folder, 'holdfast.toml'), 'utf8')).toMatch(
    /^system = "cmake"[^]*^headers = \["include\/pantry.h"\]/m,
  );
  expect(await facts()).toBe(guessed);
  expect(await holdfast(['init', folder])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('already exists'),
  });
});

test('api and contracts print for a person', async () => {
  expect((await holdfast(['api', PANTRY])).stdout).toMatch(
    /int pantry_count\(const pantry \*shelf\) {2}\(include\/pantry.h:\d+\)\n.*\n +\| Returns the number of jars\./,
  );
  expect((await holdfast(['contracts', PANTRY, '--runs', '500'])).stdout).toContain(
    "result is the caller's, to release with pantry_free  [experiment: ",
  );
});

test('doctor passes here, and gives the remedy when clang is missing', async () => {
  expect(await holdfast(['doctor'])).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/ok +sanitizers/) });
  const env = { HOLDFAST_CLANG: 'no-such-clang' };
  expect(await holdfast(['doctor'], { env })).toMatchObject({
    exitCode: 3,
    stdout: expect.stringMatching(/failure +clang: .*no-such-clang.*\n +Correct it/),
  });
  expect((await holdfast(['run', PANTRY], { env })).exitCode).toBe(3);
});

test('bench speed counts both sides in one run', async () => {
  const { interpreted, compiled, ratio } = JSON.parse(
    (await holdfast(['bench', 'speed', folderWith(TINY), '--runs', '1000', '--json'])).stdout,
  );
  expect(interpreted.sequences).toBe(1000);
  expect(compiled.sequences).toBeGreaterThan(0);
  expect(ratio).toBeCloseTo(
    interpreted.sequences / interpreted.cpuSeconds / (compiled.sequences / compiled.cpuSeconds),
  );
});

test("--help puts a maintainer's commands first, and every example is a valid command line", async () => {
  const { stdout } = await holdfast(['--help']);
  expect(stdout).toMatch(/For a maintainer:\n {2}run [^]*\n {2}check [^]*Setting up:[^]*For research:[^]*Examples:/);
  for (const [typed] of Object.values(EXAMPLES).flat())
    expect((await holdfast(parse(typed))).stderr).toMatch(/^holdfast: /m);
});

test('another host is told what to use', async () => {
  const asMac = 'data:text/javascript,Object.defineProperty(process,%22platform%22,{value:%22darwin%22})';
  expect(await spawned(['run'], { env: { NODE_OPTIONS: `--import=${asMac}` } })).toMatchObject({
    exitCode: 3,
    stderr: expect.stringMatching(/runs on Linux.*darwin.*\n.*WSL/),
  });
});
