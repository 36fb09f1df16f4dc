import { parse } from 'shell-quote';
import { describe, expect, test, vi } from 'vitest';
import { EXAMPLES } from '../../../src/cli/examples.js';
import { Interruption } from '../../../src/cli/interruption.js';
import { refusal, TINY, withSettings } from '../../support/bad-input.js';
import { inProcess } from '../../support/command.js';
import { contentsOf, folderWith, PANTRY } from '../../support/projects.js';
import { released } from '../../support/released.js';

describe('bad input gets one message with its cause, a next step and the exit code, before anything is built', () => {
  test.each([
    ['a missing folder', {}, ['nowhere'], 2, /There is no folder nowhere/],
    ['a file for a folder', TINY, ['tiny.c'], 2, /tiny\.c is a file/],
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
  ])('%s', async (_, files, args, exitCode, cause) => {
    expect(await refusal(inProcess, files, args)).toEqual({ exitCode, stderr: expect.stringMatching(cause) });
  });

  test('check with no suite', async () => {
    expect(await inProcess(['check', PANTRY])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/no suite.*\n.*holdfast run/),
    });
  });

  test.each(['corpus.json', 'run.json', 'summary.json', 'suite/generated.json'])(
    'a %s from a newer version, which stays untouched',
    async (name) => {
      const out = folderWith({ [name]: '{"format": 2, "other": true}' }, released().out);
      const before = contentsOf(out);
      expect(await inProcess(['run', PANTRY, '--out', out, '--fresh'])).toMatchObject({
        exitCode: 2,
        stderr: expect.stringMatching(/is in format 2.*\nUpgrade Holdfast/),
      });
      expect(contentsOf(out)).toEqual(before);
    },
  );
});

test("--help puts a maintainer's commands first", async () => {
  const { stdout } = await inProcess(['--help']);
  expect(stdout).toMatch(/For a maintainer:\n {2}run [^]*\n {2}check [^]*Setting up:[^]*For research:[^]*Examples:/);
});

/** The host is checked once the command line has been accepted, and before the job starts. */
async function onMac(args) {
  const platform = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  try {
    return await inProcess(args);
  } finally {
    Object.defineProperty(process, 'platform', platform);
  }
}

test('another host is told what to use', async () => {
  expect(await onMac(['run'])).toMatchObject({
    exitCode: 3,
    stderr: expect.stringMatching(/runs on Linux.*darwin.*\n.*WSL/),
  });
});

test('every example of --help is a valid command line', async () => {
  expect((await onMac(['run', '--fast'])).stderr).toMatch(/^error: unknown option/);
  for (const [typed] of Object.values(EXAMPLES).flat())
    expect((await onMac(parse(typed))).stderr).toMatch(/^holdfast: Holdfast runs on Linux/);
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s ends a search the first time and the process the second, with %i', (name, code) => {
  const handlers = {};
  const on = vi.spyOn(process, 'on').mockImplementation((signal, handler) => (handlers[signal] = handler));
  const interruption = new Interruption();
  on.mockRestore();
  const [exit, write] = [vi.spyOn(process, 'exit'), vi.spyOn(process.stderr, 'write')].map((spy) =>
    spy.mockReturnValue(),
  );
  try {
    const signal = interruption.defer();
    handlers[name]();
    expect([signal.aborted, interruption.exitCode, exit.mock.calls]).toEqual([true, code, []]);
    handlers[name]();
    expect(exit.mock.calls).toEqual([[code]]);
  } finally {
    exit.mockRestore();
    write.mockRestore();
  }
});
