// corpus.json: the sequences that a run kept, from which a later search can start.
import { join } from 'node:path';
import { z } from 'zod';
import type { Step } from '../program/sequence.js';
import type { Library } from '../build/library.js';
import { readText } from '../system/files.js';
import { storedSequences } from '../program/stored-steps.js';
import { save } from './folder.js';
import { jsonIn } from './json.js';

const FILE = 'corpus.json';
const FORMAT = 1;

const file = z.object({ format: z.literal(FORMAT), library: z.string(), sequences: z.array(z.unknown()) });

export async function saveCorpus(out: string, { name }: Library, sequences: readonly string[]): Promise<void> {
  await save(
    out,
    FILE,
    `{"format":${FORMAT},"library":${JSON.stringify(name)},"sequences":[\n${sequences.join(',\n')}\n]}\n`,
  );
}

/** The corpus only saves time, so a damaged one gives a note and no error. A sequence that names a constant outside `constants` is left out. */
export function loadCorpus(
  out: string,
  { name }: Library,
  constants: ReadonlyMap<string, number>,
  progress: { note(line: string): void },
): Step[][] {
  const path = join(out, FILE);
  const text = readText(path);
  if (text === '') return [];
  const { data } = file.safeParse(jsonIn(text));
  if (data?.library !== name) {
    progress.note(`Did not use ${path}: it is ${data ? `for ${data.library}` : `damaged, or not in format ${FORMAT}`}`);
    return [];
  }
  return storedSequences(data.sequences, constants);
}
