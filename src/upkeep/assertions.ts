// The assertions of a written test, in any framework, each with the ground that stands over it.
import { argumentsAt, closing, masked, type Range } from '../emit/frameworks/code.js';
import { commentsIn, lineFinder } from '../program/c-source.js';
import { GROUNDS, type Ground } from '../program/ground.js';

export interface WrittenAssertion extends Range {
  readonly macro: string;
  readonly args: readonly Range[];
  /** With its comment and its condition. */
  readonly whole: Range;
  readonly firstLine: number;
  readonly lastLine: number;
  readonly isConditional: boolean;
  readonly ground: Ground;
  /** The comment that gives the ground, as one line. */
  readonly note?: Range & { readonly text: string };
}

/** What may stand between a ground and its assertion: nothing, or a condition. */
const BETWEEN = /^\s*(if\s*\([^;]*\)\s*(\{\s*)?)?$/;

export function assertionsIn(source: string): WrittenAssertion[] {
  const [code, lineOf] = [masked(source), lineFinder(source)];
  const comments = commentsIn(source);
  let passed = 0;
  return [...code.matchAll(/\b((?:CHECK|REQUIRE|EXPECT|ASSERT)\w*)\s*\(/g)].map(
    ({ 0: opening, 1: macro = '', index: start }) => {
      const open = start + opening.length - 1;
      const end = closing(code, open) + 1;
      while ((comments[passed]?.end ?? Number.POSITIVE_INFINITY) <= start) passed++;
      const comment = comments[passed - 1];
      const text = comment?.text.replace(/^\/\*\s*|\s*\*\/$/g, '').replace(/\s*\n\s*(\* )?/g, ' ') ?? '';
      const between = comment && BETWEEN.exec(code.slice(comment.end, start));
      const ground = between && GROUNDS.find((each) => text.startsWith(`${each}: `));
      const tail = (ground && between[2] ? /^\s*;\s*\}/ : /^\s*;/).exec(code.slice(end, end + 200))?.[0].length ?? 0;
      return {
        ...{ start, end, macro, firstLine: lineOf(start), lastLine: lineOf(end) },
        args: argumentsAt(source, code, open),
        whole: { start: ground ? comment.start : start, end: end + tail },
        isConditional: Boolean(ground && between[1]),
        ground: ground || 'observed',
        note: ground ? { ...comment, text } : undefined,
      };
    },
  );
}

/** A compiler may give any line of a macro's call as its place. */
export const assertionAt = (all: readonly WrittenAssertion[], line: number): WrittenAssertion | undefined =>
  all.find(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine);

export const groundAt = (all: readonly WrittenAssertion[], line: number): string =>
  assertionAt(all, line)?.note?.text ?? 'observed when the suite was written';
