// The project's prose, cut for retrieval: its docs by heading, and its comments one by one.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isManual, paragraphsOf } from '../../contracts/docs/markup.js';
import type { Place } from '../../program/api.js';
import { commentsIn, lineFinder } from '../../program/c-source.js';
import { partOf } from '../../build/classify.js';
import type { Library } from '../../build/library.js';
import { readBytes } from '../../system/files.js';

export interface DocPassage extends Place {
  readonly lastLine: number;
  /** Its heading, or the line of code that a comment stands over. */
  readonly title: string;
  readonly text: string;
}

const LARGEST_FILE = 1 << 20;
const LENGTH = { least: 30, most: 1200 };

export const decoded = (bytes: string): string =>
  Buffer.from(bytes, 'latin1').toString('utf8').replaceAll('\r\n', '\n');

/** A section keeps its examples. A long one is cut between paragraphs. */
function sectionsOf(file: string, text: string): DocPassage[] {
  const lines = text.split('\n');
  const paragraphs = paragraphsOf(file, text);
  const sections: DocPassage[] = [];
  for (const [index, { heading, line, lines: own }] of paragraphs.entries()) {
    const lastLine = (paragraphs[index + 1]?.line ?? lines.length + 1) - 1;
    const examples =
      lines
        .slice(line - 1 + own.length, lastLine)
        .join('\n')
        .match(/^```[^]*?^```/gm) ?? [];
    const part = [own.join('\n'), ...examples].join('\n').slice(0, LENGTH.most);
    const last = sections.at(-1);
    if (last?.title === heading && last.text.length + part.length <= LENGTH.most)
      sections.splice(-1, 1, { ...last, lastLine, text: `${last.text}\n${part}` });
    else sections.push({ file, line, lastLine, title: heading, text: part });
  }
  return sections;
}

function commentsOf(file: string, source: string): DocPassage[] {
  const lineAt = lineFinder(source);
  return commentsIn(source)
    .filter(({ text }) => !/copyright|warrant|licen[cs]e/i.test(text))
    .map(({ start, end, text }) => ({
      file,
      line: lineAt(start),
      lastLine: lineAt(end),
      title: /\S.*/.exec(source.slice(end, end + 200))?.[0].trim() ?? '',
      text: text
        .replace(/^\/[*/!]+<?|\*+\/$/g, '')
        .replace(/^[ \t]*(\*+|\/\/[/!]?)?[ \t]*/gm, '')
        .trim()
        .slice(0, LENGTH.most),
    }));
}

/** `code` are the paths of the project's own sources and headers. */
export function passagesOf({ root, files }: Pick<Library, 'root' | 'files'>, code: readonly string[]): DocPassage[] {
  const manuals = files.filter((file) => isManual(file) && partOf(file) !== 'vendored');
  return [...new Set([...manuals, ...code])]
    .filter((file) => (statSync(join(root, file), { throwIfNoEntry: false })?.size ?? LARGEST_FILE) < LARGEST_FILE)
    .flatMap((file) => (isManual(file) ? sectionsOf : commentsOf)(file, decoded(readBytes(join(root, file)))))
    .filter(({ text }) => text.length >= LENGTH.least);
}
