import { expect } from 'vitest';
import { contentsOf, folderWith } from './projects.js';

export const TINY = { 'tiny.h': 'int tiny(int a);\n', 'tiny.c': 'int tiny(int a) { return a > 2; }\n' };
export const withSettings = (text) => ({ ...TINY, 'holdfast.toml': text });

/** A test of one row of bad input: `run` gives one message with the cause and a next step, and changes no file. */
export const refusedBy = (command) => async (_, files, args, exitCode, cause) => {
  const cwd = folderWith(files);
  const result = await command(['run', '--runs', '50', ...args], { cwd });
  expect(result).toMatchObject({ exitCode, stdout: '', stderr: expect.stringMatching(cause) });
  expect(result.stderr).toMatch(/^(holdfast|error): .*\n[^]*\S/m);
  expect(result.stderr).not.toMatch(/^\s+at /m);
  expect(contentsOf(cwd)).toEqual(files);
};
