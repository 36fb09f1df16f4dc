// review/ in the output folder: a model's failing tests that are no findings, each as a file for a person to look at.
import { existsSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { wrap } from '../../emit/witness.js';
import type { UnitTestWriter } from '../../llm/tasks/unit-tests/writer.js';
import { commentText } from '../../program/c-text.js';
import { contentId } from '../../program/content-id.js';
import { isSource } from '../../program/language.js';
import { identifiersIn } from '../../program/words.js';
import { titleOf } from '../../source/index/facts.js';
import { hideFromGit } from '../../store/ignore.js';
import { writeAtomically } from '../../system/files.js';

export interface SetAsideEntry {
  readonly method: string;
  readonly test: string;
  /** Relative to the output folder. */
  readonly file: string;
  readonly happened: string;
}

const REVIEW = 'review';
const REVIEW_MARK = 'Set aside by Holdfast: a failing test of';

/** A file's name ends in this, which shows whether the user has changed it. */
const stampOf = (text: string): string => `-${contentId(text.replaceAll('\r\n', '\n')).slice(0, 6)}.`;

/** They replace those that were set aside for the same methods before, unless those were edited. */
export async function saveSetAside(out: string, writers: readonly UnitTestWriter[]): Promise<SetAsideEntry[]> {
  const folder = join(out, REVIEW);
  const marks = new Set(writers.map(({ method }) => ` * ${REVIEW_MARK} ${commentText(titleOf(method))}`));
  for (const name of existsSync(folder) ? (await readdir(folder)).filter(isSource) : []) {
    const text = await readFile(join(folder, name), 'utf8');
    if (marks.has(text.split('\n')[1] ?? '') && name.includes(stampOf(text))) await rm(join(folder, name));
  }
  const all = writers
    .flatMap(({ setAside }) => setAside)
    .map((each) => {
      const { name, method, testFile, happened, why, text } = each;
      const lines = [
        `What happened: ${happened}.`,
        `Either the test or the code is wrong. It is no finding, since ${why}.`,
      ].flatMap((line) => wrap(commentText(line), 110));
      const heading = [
        '/*',
        ` * ${REVIEW_MARK} ${commentText(titleOf(method))}`,
        ...lines.map((line) => ` * ${line}`),
        ' */',
      ];
      const whole = [...heading, text.slice(text.indexOf('\n') + 1)].join('\n');
      const file = `${identifiersIn(name).join('_').slice(0, 80)}${stampOf(whole)}${testFile.file.split('.').at(-1)}`;
      return { ...each, file: join(REVIEW, file), text: whole };
    });
  const fresh = all.filter(({ file }) => !existsSync(join(out, file)));
  await hideFromGit(
    out,
    fresh.map(({ file }) => file),
  );
  for (const { file, text } of fresh) await writeAtomically(join(out, file), text);
  return all.map(({ method, name, file, happened }) => ({ method: titleOf(method), test: name, file, happened }));
}
