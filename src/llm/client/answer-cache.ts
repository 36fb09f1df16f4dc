// Answers on disk, so that a run can be replayed without a request.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { contentId } from '../../program/content-id.js';
import { cacheFolder } from '../../system/cache.js';
import { writeAtomically } from '../../system/files.js';
import { withoutThinking } from './thinking.js';

/** `isWhole` says that the server reported a normal end. */
const stored = z.object({ format: z.literal(1), answer: z.string(), isWhole: z.boolean().optional() });

const REFUSAL =
  /^\W*(I['’]m sorry|I am sorry|Sorry|I apologi[sz]e|I (can['’]t|cannot|won['’]t)|I(['’]m| am) (unable|not able))\b/i;

/** For a file that does not record how its answer ended: it is not empty, no refusal, and closes what it opens. */
function looksWhole(answer: string): boolean {
  const said = withoutThinking(answer);
  const count = (pattern: RegExp): number => said.match(pattern)?.length ?? 0;
  const fences = count(/^[ \t]*```/gm);
  if (fences > 0) return fences % 2 === 0;
  return said.trim() !== '' && !REFUSAL.test(said) && count(/\{|^<{5}/gm) <= count(/\}|^>{5}/gm);
}

/** One model's answers on disk, a file for each. One that is damaged, or in a later format, counts as missing. */
export class AnswerCache {
  private readonly folder: string;

  constructor(identity: string) {
    this.folder = join(cacheFolder(), 'answers', contentId(identity));
  }

  get isEmpty(): boolean {
    return !existsSync(this.folder);
  }

  read(key: string): string | undefined {
    try {
      const { answer, isWhole } = stored.parse(JSON.parse(readFileSync(join(this.folder, `${key}.json`), 'utf8')));
      return (isWhole ?? looksWhole(answer)) ? answer : undefined;
    } catch {
      return undefined;
    }
  }

  write(key: string, task: string, prompt: string, answer: string): Promise<void> {
    const record = { format: 1, task, prompt, answer, isWhole: true };
    return writeAtomically(join(this.folder, `${key}.json`), JSON.stringify(record));
  }
}
