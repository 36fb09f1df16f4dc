import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/system/files.js';
import { edit, folderWith, holdfast } from './projects.js';

/**
 * A copy of a library with the output folder that release 0.1.0 left in it. That came from `run`, two verdicts, a second `run`,
 * `gym build`, `gym eval`, `witness`, `unit` and an agent's program, so its run.json lists only the finding of `unit`.
 */
export function released() {
  const library = folderWith({}, packageFile('test/released/format-1'));
  const out = join(library, 'out');
  renameSync(join(out, 'gitignore'), join(out, '.gitignore'));
  const job = async (...args) => {
    const { exitCode, stdout, stderr } = await holdfast([...args, '--out', 'out', '--json'], { cwd: library });
    if (exitCode > 1) throw new Error(stderr);
    return { exitCode, ...JSON.parse(stdout) };
  };
  return { library, out, job, change: (file, from, to) => edit(join(library, file), from, to) };
}

/** The ids of its open findings, and of its known one. */
export const OPEN = ['report-silo-fee-d445a9', 'silo-batch-a3a446', 'silo-fee-d445a9', 'silo-tenths-687ee8'];
export const KNOWN = 'silo-grade-842fdd';

export const ids = (list) => list.map(({ id }) => id);
