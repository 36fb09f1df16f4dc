// Starts the programs that use libclang. They run in the sandbox, where a header can include no file of the user's.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Library } from '../build/library.js';
import { withScratch } from '../system/cache.js';
import { JobError } from '../system/errors.js';
import type { Machine } from '../system/machine.js';
import { nodeProgram } from '../system/node-program.js';
import { runConfined } from '../system/sandbox.js';

const MINUTES = 10;

/** Runs the reader-process of a folder of src/. `read` names folders besides the library's that it may read. */
export function askReader<T>(
  { sandbox }: Machine,
  { home }: Pick<Library, 'home'>,
  folder: string,
  question: unknown,
  read: readonly string[] = [],
): Promise<T> {
  return withScratch(async (scratch) => {
    const program = nodeProgram(folder.replace('/', '-'), ['koffi']);
    await writeFile(join(scratch, 'question'), JSON.stringify(question));
    const job = {
      ...program,
      command: ['sh', '-c', 'exec "$@" <question >answer', 'sh', ...program.command],
      cwd: scratch,
      read: [...program.read, home, ...read],
      write: [scratch],
    };
    const { ok, timedOut, exitCode, output } = await runConfined(sandbox, job, MINUTES * 60);
    if (ok) return JSON.parse(await readFile(join(scratch, 'answer'), 'utf8')) as T;
    const cause = timedOut
      ? `it took more than the limit of ${MINUTES} minutes`
      : (/^(\w*Error|FATAL ERROR|sandbox)\b.*/m.exec(output)?.[0] ?? `it ended with status ${exitCode}`);
    throw new JobError(`libclang could not read the library: ${cause}`, 'Run `holdfast doctor`.');
  });
}
