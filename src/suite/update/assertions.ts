// The assertions of a written test, in any framework, each with the ground that stands over it.
import type { Range } from '../../program/text-edit.js';
import { argumentRanges, closing, commentsIn, lineFinder, masked, type Span } from '../../program/c-source.js';
import { GROUNDS, type Ground } from '../../program/ground.js';

export interface WrittenAssertion extends Range {
  readonly macro: string;
  readonly args: readonly Range[];
  /** With its comment and its condition. */
  readonly whole: Range;
  readonly firstLine: number;
  readonly lastLine: number;
  readonly isConditional: boolean;
  readonly ground: Ground;
  /** Another comment than its ground stands over it or after it. */
  readonly isRemarked: boolean;
  /** The comment that gives the ground, as one line. */
  readonly note?: Range & { readonly text: string };
}

/** What may stand between a ground and its assertion: nothing, or a condition. */
const BETWEEN = /^\s*(if\s*\([^;]*\)\s*(\{\s*)?)?$/;

const MOST_COMMENTS = 8;

const groundOf = (text: string): Ground | undefined => GROUNDS.find((each) => text.startsWith(`${each}: `));

/** Those of the comments that stand on lines of their own, straight over the statement at `start`. The nearest comes first, and each is one line. */
function commentsOver(source: string, code: string, comments: readonly Span[], start: number): Span[] {
  const over: Span[] = [];
  for (const comment of comments.toReversed()) {
    const gap = code.slice(comment.end, over.at(-1)?.start ?? start);
    const isAlone = code.slice(source.lastIndexOf('\n', comment.start) + 1, comment.start).trim() === '';
    if (!isAlone || !(over.length === 0 ? BETWEEN.test(gap) : gap.trim() === '')) break;
    over.push({ ...comment, text: comment.text.replace(/^\/\*\s*|\s*\*\/$/g, '').replace(/\s*\n\s*(\* )?/g, ' ') });
  }
  return over;
}

export function assertionsIn(source: string): WrittenAssertion[] {
  const [code, lineOf] = [masked(source), lineFinder(source)];
  const comments = commentsIn(source);
  let passed = 0;
  return [...code.matchAll(/\b((?:CHECK|REQUIRE|EXPECT|ASSERT)\w*)\s*\(/g)].map(
    ({ 0: opening, 1: macro = '', index: start }) => {
      const open = start + opening.length - 1;
      const end = closing(code, open) + 1;
      while ((comments[passed]?.end ?? Number.POSITIVE_INFINITY) <= start) passed++;
      const over = commentsOver(source, code, comments.slice(Math.max(0, passed - MOST_COMMENTS), passed), start);
      const comment = over.find(({ text }) => groundOf(text));
      const [ground, between] = [groundOf(comment?.text ?? ''), BETWEEN.exec(code.slice(over[0]?.end ?? start, start))];
      const tail = (ground && between?.[2] ? /^\s*;\s*\}/ : /^\s*;/).exec(code.slice(end, end + 200))?.[0].length ?? 0;
      return {
        ...{ start, end, macro, firstLine: lineOf(start), lastLine: lineOf(end) },
        args: argumentRanges(source, code, open),
        whole: { start: comment?.start ?? start, end: end + tail },
        isConditional: Boolean(between?.[1]),
        ground: ground ?? 'observed',
        isRemarked:
          over.some((each) => each !== comment) || /^[ \t]*\/[*/]/.test(source.slice(end + tail, end + tail + 200)),
        note: comment,
      };
    },
  );
}

/** A compiler may give any line of a macro's call as its place. */
export const assertionAt = (all: readonly WrittenAssertion[], line: number): WrittenAssertion | undefined =>
  all.find(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine);

export const groundAt = (all: readonly WrittenAssertion[], line: number): string =>
  assertionAt(all, line)?.note?.text ?? 'observed when the suite was written';
