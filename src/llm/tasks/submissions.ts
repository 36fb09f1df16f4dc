// submissions.json: what an agent has handed in, for every later run.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { proposalSchema } from './contracts/proposals.js';
import { contentId } from '../../program/content-id.js';
import { save } from '../../store/folder.js';
import { asJson, readStored } from '../../store/json.js';

const schema = z.object({
  format: z.literal(1),
  programs: z.array(z.string()),
  contracts: z.array(z.object({ proposal: proposalSchema, doubt: z.string().optional() })),
});
type Stored = z.infer<typeof schema>;

export const reviewId = ({ proposal }: Pick<Stored['contracts'][number], 'proposal'>): string =>
  `review-${contentId(proposal).slice(0, 8)}`;

export class SubmissionStore {
  private readonly path: string;
  private writing: Promise<unknown> = Promise.resolve();

  constructor(private readonly out: string) {
    this.path = join(out, 'submissions.json');
  }

  read(): Stored {
    if (!existsSync(this.path)) return { format: 1, programs: [], contracts: [] };
    return readStored(this.path, schema, 'Correct it, or move it away.');
  }

  private change(make: (stored: Stored) => Partial<Stored>): Promise<void> {
    const write = async (): Promise<void> => {
      const stored = this.read();
      await save(this.out, 'submissions.json', asJson({ ...stored, ...make(stored) }));
    };
    const written = this.writing.then(write, write);
    this.writing = written;
    return written;
  }

  addProgram(text: string): Promise<void> {
    return this.change(({ programs }) => ({ programs: [...new Set([...programs, text])] }));
  }

  putContract(entry: Stored['contracts'][number]): Promise<void> {
    return this.change(({ contracts }) => ({
      contracts: [...contracts.filter((each) => reviewId(each) !== reviewId(entry)), entry],
    }));
  }
}
