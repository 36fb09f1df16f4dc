import { expect } from 'vitest';
import { folderWith, holdfast } from './projects.js';
import { commit, repositoryWith } from './repositories.js';

/** `files` with each first text replaced by the second, in every file. */
export function changed(files, ...edits) {
  const edit = (text) => edits.reduce((now, [from, to]) => now.replaceAll(from, to), text);
  for (const [from] of edits) expect(Object.values(files).join()).toContain(from);
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, edit(text)]));
}

export async function diff(base, head, ...args) {
  const cwd = repositoryWith(base);
  commit(cwd, 'Change it', head);
  const { exitCode, stdout } = await holdfast(['diff', 'HEAD~1', '--json', '--out', folderWith(), ...args], { cwd });
  return { exitCode, ...JSON.parse(stdout) };
}
