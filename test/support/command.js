import { vi } from 'vitest';
import { runCommandLine } from '../../src/cli/command-line.js';
import { folderWith } from './projects.js';

/** The command in this process, from src/. It is for unit tests, so it gets only as far as the first program that it starts. */
export async function inProcess(args, { cwd = folderWith() } = {}) {
  const [printed, home] = [{ stdout: '', stderr: '' }, process.cwd()];
  const spies = Object.keys(printed).map((name) =>
    vi.spyOn(process[name], 'write').mockImplementation((text) => Boolean((printed[name] += text))),
  );
  process.chdir(cwd);
  try {
    const exitCode = await runCommandLine(args, { defer: () => new AbortController().signal });
    return { exitCode, stdout: printed.stdout.replace(/\n$/, ''), stderr: printed.stderr.replace(/\n$/, '') };
  } finally {
    process.chdir(home);
    for (const spy of spies) spy.mockRestore();
  }
}
