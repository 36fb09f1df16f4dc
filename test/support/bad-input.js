import { expect } from 'vitest';
import { contentsOf, folderWith } from './projects.js';

export const TINY = { 'tiny.h': 'int tiny(int a);\n', 'tiny.c': 'int tiny(int a) { return a > 2; }\n' };
export const withSettings = (text) => ({ ...TINY, 'holdfast.toml': text });

/** What `run` ends with on these files. It must give one message with a next step, print no result and change no file. */
export async function refusal(command, files, args) {
  const cwd = folderWith(files);
  const { exitCode, stdout, stderr } = await command(['run', '--runs', '50', ...args], { cwd });
  expect(stdout).toBe('');
  expect(stderr).toMatch(/^(holdfast|error): .*\n[^]*\S/m);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(contentsOf(cwd)).toEqual(files);
  return { exitCode, stderr };
}
