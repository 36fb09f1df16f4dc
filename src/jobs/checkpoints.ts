// Saves a search as it goes, so that a run that is killed can be resumed: its corpus, and in suspects.json what it has broken.
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { Library } from '../project/library.js';
import type { Entries } from '../search/attack/ledger.js';
import type { Searched } from '../search/searched.js';
import { suspectSchema, tallySchema } from '../search/shared/messages.js';
import { readText, writeAtomically } from '../system/files.js';
import { jsonIn, saveCorpus } from './corpus-file.js';
import { writeIgnoreFile } from './output.js';

const FILE = 'suspects.json';
const CHECKPOINT_MS = 3000;

const file = z.object({
  format: z.literal(1),
  build: z.string(),
  tallies: z.array(z.tuple([z.string(), tallySchema])),
  suspects: z.array(z.unknown()),
});

export class Checkpoints {
  private savedAt = 0;
  private writing = Promise.resolve();

  constructor(
    private readonly out: string,
    private readonly library: Library,
  ) {}

  /** Those of a run that did not finish, if it was of the same sources. */
  verdicts(): Entries | undefined {
    const { data } = file.safeParse(jsonIn(readText(join(this.out, FILE))));
    if (data?.build !== basename(this.library.home)) return undefined;
    return {
      tallies: new Map(data.tallies),
      suspects: data.suspects.flatMap((each) => suspectSchema.safeParse(each).data ?? []),
    };
  }

  /** Only now and then. One that fails is left for the last to report. */
  offer(state: Searched): void {
    if (Date.now() - this.savedAt >= CHECKPOINT_MS) this.save(state).catch(() => {});
  }

  save({ corpus, ledger }: Searched): Promise<void> {
    const [sequences, { tallies, suspects }] = [corpus.entries.map(({ json }) => json), ledger.entries()];
    const verdicts = JSON.stringify({ format: 1, build: basename(this.library.home), tallies: [...tallies], suspects });
    const write = async (): Promise<void> => {
      if (sequences.length === 0) return;
      await writeIgnoreFile(this.out);
      await writeAtomically(join(this.out, FILE), verdicts);
      await saveCorpus(this.out, this.library, sequences);
    };
    this.savedAt = Date.now();
    this.writing = this.writing.then(write, write);
    return this.writing;
  }

  /** The suspects have been through triage. */
  finish(): Promise<void> {
    return rm(join(this.out, FILE), { force: true });
  }
}
