// What an agent has handed in, kept in the output folder for every later run that it starts.
import { existsSync, readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { proposalSchema } from '../author/proposals.js';
import { writeIgnoreFile } from '../jobs/output.js';
import { contentId } from '../program/content-id.js';
import { messageOf, UsageError } from '../system/errors.js';
import { writeAtomically } from '../system/files.js';

const schema = z.object({
  format: z.literal(1, 'this release reads format 1'),
  programs: z.array(z.string()),
  contracts: z.array(z.object({ proposal: proposalSchema, doubt: z.string().optional() })),
});
type Stored = z.infer<typeof schema>;

export const reviewId = ({ proposal }: Pick<Stored['contracts'][number], 'proposal'>): string =>
  `review-${contentId(proposal).slice(0, 8)}`;

export class SubmissionStore {
  private readonly path: string;
  private writing: Promise<unknown> = Promise.resolve();

  constructor(out: string) {
    this.path = join(out, 'submissions.json');
  }

  read(): Stored {
    if (!existsSync(this.path)) return { format: 1, programs: [], contracts: [] };
    try {
      return schema.parse(JSON.parse(readFileSync(this.path, 'utf8').replace(/^\uFEFF/, '')));
    } catch (error) {
      const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      throw new UsageError(`${this.path} cannot be read: ${cause}`, 'Correct it, or move it away.');
    }
  }

  private change(make: (stored: Stored) => Partial<Stored>): Promise<void> {
    const write = async (): Promise<void> => {
      const stored = this.read();
      await mkdir(dirname(this.path), { recursive: true });
      await writeIgnoreFile(dirname(this.path));
      await writeAtomically(this.path, `${JSON.stringify({ ...stored, ...make(stored) }, null, 2)}\n`);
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
