// A reader's labels for what is reported on unchanged libraries, and the packet that asks for the missing ones.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { writeFiles } from '../../../system/files.js';
import type { SurveyRun } from './records.js';
import { surveyFile } from './roster.js';
import { LABELS, type LabelOf, shownIn } from './score.js';
import { stripComments } from './scramble.js';
import { type Half, HALVES } from './split.js';
import { prepareVersion } from './versions.js';

const schema = z.record(z.string(), z.record(z.string(), z.enum(LABELS)));

const labelsFile = (half: Half): string => surveyFile(`labels-${half}.toml`);

/** Both files are read, since a library that was opened has its earlier labels in the other one. */
export function loadLabels(): LabelOf {
  const files = HALVES.map((half) => schema.parse(parse(readFileSync(labelsFile(half), 'utf8'))));
  return (library, id) => files.map((labels) => labels[library]?.[id]).find((label) => label !== undefined);
}

const instructions = (half: Half): string => `# Entries to label

Each witness is a program that fails against an unchanged library. Read it with the library's source and docs, and label it:

- real: the calls are ones that the library allows, and a maintainer would mend the library
- arguable: the docs leave it open, and maintainers would differ
- false: the witness misuses the library, or expects what nothing promises

Add the labels to ${labelsFile(half)}, as a table for each library with lines such as \`the-id = "false"\`.`;

/**
 * Writes a folder with the entries that have no label, and gives their number. It hides all that Holdfast concluded:
 * the list, the confidence, the order, and the comment that opens a witness.
 */
export async function writePacket(
  folder: string,
  { half, out }: { half: Half; out: string },
  runs: readonly SurveyRun[],
  labelOf: LabelOf,
): Promise<number> {
  const [parts, witnesses]: [string[], Record<string, string>] = [[instructions(half)], {}];
  for (const run of runs.filter(({ kind }) => kind === 'unchanged')) {
    const entries = [...shownIn(run, 'finding'), ...shownIn(run, 'doubtful')]
      .filter(({ id }) => labelOf(run.library, id) === undefined)
      .sort((a, b) => (a.id < b.id ? -1 : 1));
    if (entries.length > 0) parts.push(`## ${run.library}`, `Source: ${(await prepareVersion(out, run)).root}`);
    for (const { id, kind, happened, source } of entries) {
      const file = join(run.library, `${id}.txt`);
      witnesses[file] = `${stripComments(source).trim()}\n`;
      parts.push(`### ${id}`, `- Kind: ${kind}\n- Witness: ${join(folder, file)}\n- Happened: ${happened}`);
    }
  }
  rmSync(folder, { recursive: true, force: true });
  await writeFiles(folder, { ...witnesses, 'README.md': `${parts.join('\n\n')}\n` });
  return Object.keys(witnesses).length;
}
