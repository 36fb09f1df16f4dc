// libclang runs in a process of its own, since it can crash and its memory goes back only when the process ends. That
// process runs in the sandbox, where a header can include no file of the user's.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Library } from '../build/library.js';
import { contentId } from '../program/content-id.js';
import { cached, withScratch } from '../system/cache.js';
import { JobError } from '../system/errors.js';
import type { Machine } from '../system/machine.js';
import { nodeProgram } from '../system/node-program.js';
import { release } from '../system/release.js';
import { runConfined } from '../system/sandbox.js';
import type { ReaderAnswer, ReaderQuestion, ReaderRequest, ReaderTopic } from './reader-process.js';

const MINUTES = 10;

/** The answer is cached with the library's build. `read` names folders besides that one which the reader may read. */
export function askReader<T extends ReaderTopic>(
  { sandbox, toolchain }: Machine,
  { home }: Pick<Library, 'home'>,
  topic: T,
  question: ReaderQuestion<T>,
  read: readonly string[] = [],
): Promise<ReaderAnswer<T>> {
  const ask = async (scratch: string): Promise<ReaderAnswer<T>> => {
    const request: ReaderRequest<T> = { toolchain, topic, question };
    await writeFile(join(scratch, 'question'), JSON.stringify(request));
    const program = nodeProgram('reader', ['koffi']);
    const job = { ...program, cwd: scratch, read: [...program.read, home, ...read], write: [scratch] };
    const { ok, timedOut, exitCode, output } = await runConfined(sandbox, job, MINUTES * 60);
    if (ok) return JSON.parse(await readFile(join(scratch, 'answer'), 'utf8')) as ReaderAnswer<T>;
    const cause = timedOut
      ? `it took more than the limit of ${MINUTES} minutes`
      : (/^(\w*Error|FATAL ERROR|sandbox)\b.*/m.exec(output)?.[0] ?? `it ended with status ${exitCode}`);
    throw new JobError(`libclang could not read the library: ${cause}`, 'Run `holdfast doctor`.');
  };
  const key = contentId([release().fingerprints.source, question, read]);
  return cached(join(home, `${topic}-${key}`), () => withScratch(ask));
}
