// Saves a search as it goes, so that a job that is killed can be resumed.
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { propertiesId } from '../../../build/property-programs.js';
import { contentId } from '../../../program/content-id.js';
import { storedSequences } from '../../../program/stored-steps.js';
import type { LogEntries } from '../../../search/oracles/violation-log.js';
import type { SearchPlan } from '../../../search/search.js';
import type { SearchResult } from '../../../search/result.js';
import { violationSchema, tallySchema } from '../../../search/shared/messages.js';
import { saveCorpus } from '../../../store/corpus.js';
import { save } from '../../../store/folder.js';
import { jsonIn } from '../../../store/json.js';
import type { FileName } from '../../../store/records.js';
import { readText } from '../../../system/files.js';
import type { Subject } from '../analyze.js';

const CHECKPOINT_MS = 3000;

const schema = z.object({
  format: z.literal(1),
  /** A hash of the sources and the search's identity. A checkpoint of any other search is ignored. */
  search: z.string(),
  tallies: z.array(z.tuple([z.string(), tallySchema])),
  /** The violations, under the name that format 1 gives them. */
  suspects: z.array(z.unknown()),
  sequences: z.array(z.unknown()),
});

export class Checkpoints {
  private savedAt = 0;
  private writing = Promise.resolve();
  private readonly file: FileName;
  private readonly search: string;

  /** Only an aimed search has an `identity`. A `run` keeps its sequences in corpus.json, which stays when it ends. */
  constructor(
    private readonly out: string,
    private readonly subject: Pick<Subject, 'library' | 'spec'>,
    private readonly identity?: unknown,
  ) {
    this.file = identity === undefined ? 'suspects.json' : 'aimed.json';
    this.search = contentId([basename(subject.library.home) + (propertiesId(subject.library) ?? ''), identity]);
  }

  /** What the same search had found, if it did not finish. */
  earlier(): Pick<SearchPlan, 'seeds' | 'earlierViolations'> {
    const { data } = schema.safeParse(jsonIn(readText(join(this.out, this.file))));
    if (data?.search !== this.search) return {};
    const earlierViolations: LogEntries = {
      tallies: new Map(data.tallies),
      violations: data.suspects.flatMap((each) => violationSchema.safeParse(each).data ?? []),
    };
    return { earlierViolations, seeds: storedSequences(data.sequences, this.subject.spec.constants) };
  }

  /** Saves at most every few seconds. A failure is ignored here, since the save at the end of the search reports it. */
  saveIfDue(state: SearchResult): void {
    // Before the first sequence has run, the corpus lacks the seeds.
    if (state.run > 0 && Date.now() - this.savedAt >= CHECKPOINT_MS) this.save(state).catch(() => {});
  }

  save({ corpus, violationLog }: SearchResult): Promise<void> {
    const { tallies, violations } = violationLog.entries();
    const texts = corpus.entries.map(({ json }) => json);
    const isRun = this.identity === undefined;
    const sequences = isRun ? [] : corpus.entries.map(({ sequence }) => sequence.steps);
    const text = JSON.stringify({
      format: 1,
      search: this.search,
      tallies: [...tallies],
      suspects: violations,
      sequences,
    });
    const write = async (): Promise<void> => {
      if (texts.length === 0) return;
      await save(this.out, this.file, text);
      if (isRun) await saveCorpus(this.out, this.subject.library, texts);
    };
    this.savedAt = Date.now();
    this.writing = this.writing.then(write, write);
    return this.writing;
  }

  /** Removes the checkpoint, once the job has saved its results. */
  async finish(): Promise<void> {
    await this.writing.catch(() => {});
    await rm(join(this.out, this.file), { force: true });
  }
}
