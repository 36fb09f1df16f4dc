// A bug after some transformations, beside its twin: the same transformed code without the bug.
import { lineAt } from '../../../program/text-edit.js';
import { readSource, type FileTexts } from '../source/files.js';
import { isBlock, pathTo, type ProjectParser } from '../source/parser.js';
import { routineAt } from '../source/routines.js';
import { markBug, placeIn, sideOf } from '../source/template.js';

export interface BugVersion {
  readonly buggy: FileTexts;
  readonly twin: FileTexts;
  /** What the built-in transformations work on. */
  readonly template?: FileTexts;
  readonly operators: readonly string[];
}

export const versionOf = (template: FileTexts, operators: readonly string[] = []): BugVersion => ({
  ...{ template, operators },
  buggy: sideOf(template, 'buggy'),
  twin: sideOf(template, 'clean'),
});

function sharedStart(one: string, other: string): number {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

/** Where the bug stands in the buggy files. */
export function placeOf({ template, buggy, twin }: BugVersion, root: string): { file: string; line: number } {
  if (template) return placeIn(template);
  const places = [...buggy].flatMap(([file, text]) => {
    const clean = twin.get(file) ?? readSource(root, file);
    return clean === text ? [] : { file, line: lineAt(text, sharedStart(text, clean)) };
  });
  return places[0] ?? { file: '', line: 1 };
}

/** The version of a bug that a model or an agent wrote. It has a template if it lies within the statements of one block. */
export function versionFromEdit(buggy: FileTexts, root: string, parser: ProjectParser): BugVersion {
  const plain = { buggy, twin: new Map<string, string>(), operators: [] };
  const [[file, text] = ['', ''], more] = buggy;
  const clean = readSource(root, file);
  const source = more ? undefined : parser.read(file, clean);
  const start = sharedStart(clean, text);
  const backwards = (each: string): string => each.slice(start).split('').reverse().join('');
  const end = clean.length - sharedStart(backwards(clean), backwards(text));
  const body = source && routineAt(source, start)?.body;
  const block =
    body && pathTo(body, { start, end }).findLast((node) => isBlock(node) && node.start < start && end < node.end);
  const first = block?.children.findLast((each) => each.start <= start) ?? block?.children[0];
  const last = block?.children.find((each) => each.end >= end) ?? block?.children.at(-1);
  if (!first || !last) return plain;
  const [from, to] = [Math.min(first.start, start), Math.max(last.end, end)];
  const sides = { clean: clean.slice(from, to), buggy: text.slice(from, to + text.length - clean.length) };
  return versionOf(
    new Map([[file, clean.slice(0, from) + markBug({ kind: 'statement', ...sides }) + clean.slice(to)]]),
  );
}
