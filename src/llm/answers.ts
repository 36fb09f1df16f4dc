import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { contentId } from '../program/content-id.js';
import { cacheFolder } from '../system/cache.js';
import { writeAtomically } from '../system/files.js';

const stored = z.object({ format: z.literal(1), answer: z.string() });

/** One model's answers on disk, a file for each. One that is damaged, or in a later format, counts as missing. */
export class Answers {
  private readonly folder: string;

  constructor(identity: string) {
    this.folder = join(cacheFolder(), 'answers', contentId(identity));
  }

  get isEmpty(): boolean {
    return !existsSync(this.folder);
  }

  read(key: string): string | undefined {
    try {
      return stored.parse(JSON.parse(readFileSync(join(this.folder, `${key}.json`), 'utf8'))).answer;
    } catch {
      return undefined;
    }
  }

  write(key: string, task: string, prompt: string, answer: string): Promise<void> {
    return writeAtomically(join(this.folder, `${key}.json`), JSON.stringify({ format: 1, task, prompt, answer }));
  }
}
