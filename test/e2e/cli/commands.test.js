import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openProject } from '../../../src/pipeline/stages/build.js';
import { refusal, TINY, withSettings } from '../../support/bad-input.js';
import { folderWith, holdfast, PANTRY, progress } from '../../support/projects.js';

describe('bad input that shows in the build gets one message with its cause, a next step and the exit code', () => {
  test.each([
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
    expect(await refusal(holdfast, files, args)).toEqual({ exitCode, stderr: expect.stringMatching(cause) });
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
    (await holdfast(['bench', 'speed', folderWith(TINY), '--runs', '200', '--json'])).stdout,
  );
  expect(interpreted.sequences).toBe(200);
  expect(compiled.sequences).toBeGreaterThan(0);
  expect(ratio).toBeCloseTo(
    interpreted.sequences / interpreted.cpuSeconds / (compiled.sequences / compiled.cpuSeconds),
  );
});
