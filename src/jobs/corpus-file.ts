// corpus.json: the sequences that a run kept, from which a later search can start.
import { join } from 'node:path';
import { z } from 'zod';
import type { Step } from '../program/sequence.js';
import type { Library } from '../project/library.js';
import type { Corpus } from '../search/corpus.js';
import { readText, writeAtomically } from '../system/files.js';
import { writeIgnoreFile } from './output.js';
import type { Progress } from './progress.js';
import { storedSequences } from './stored-steps.js';

const FILE = 'corpus.json';
const FORMAT = 1;

const file = z.object({ format: z.literal(FORMAT), library: z.string(), sequences: z.array(z.unknown()) });

const CHECKPOINT_MS = 3000;

/** Saves a corpus as it grows, so that a run that is killed can be resumed. */
export class Checkpoints {
  private savedAt = 0;
  private writing = Promise.resolve();

  constructor(
    private readonly out: string,
    private readonly library: Library,
  ) {}

  /** Only now and then. One that fails is left for the last to report. */
  offer(corpus: Corpus): void {
    if (Date.now() - this.savedAt >= CHECKPOINT_MS) this.save(corpus).catch(() => {});
  }

  save({ entries }: Corpus): Promise<void> {
    const sequences = entries.map(({ json }) => json).join(',\n');
    const write = async (): Promise<void> => {
      if (sequences === '') return;
      await writeIgnoreFile(this.out);
      await writeAtomically(
        join(this.out, FILE),
        `{"format":${FORMAT},"library":${JSON.stringify(this.library.name)},"sequences":[\n${sequences}\n]}\n`,
      );
    };
    this.savedAt = Date.now();
    this.writing = this.writing.then(write, write);
    return this.writing;
  }
}

/** It only saves time, so one that cannot be read costs a note. `constants` are those that a sequence may name. */
export function loadCorpus(
  out: string,
  { name }: Library,
  constants: ReadonlyMap<string, number>,
  progress: Progress,
): Step[][] {
  const path = join(out, FILE);
  const text = readText(path);
  if (text === '') return [];
  let content: unknown;
  try {
    content = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  const { data } = file.safeParse(content);
  if (data?.library !== name) {
    progress.note(`Did not use ${path}: it is ${data ? `for ${data.library}` : `damaged, or not in format ${FORMAT}`}`);
    return [];
  }
  return storedSequences(data.sequences, constants);
}
