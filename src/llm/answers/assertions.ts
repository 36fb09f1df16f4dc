// The assertions of an answer: `assert(CONDITION); /* "a quotation" */`.
import { argumentsAt, commentsIn, withoutComments } from '../../program/c-source.js';

export interface Assertion {
  readonly condition: string;
  /** What the author says that the docs say. */
  readonly quotation?: string;
}

const LONGEST_CONDITION = 400;

const quotationIn = (comment: string | undefined): string | undefined =>
  /["“]([^]+)["”]/.exec(comment ?? '')?.[1]?.replace(/\s+/g, ' ');

/** The quotation stands in the comment after the statement, or else in the one on the line before it. */
export function assertionsIn(code: string, keyword: 'assert' | 'withdraw' = 'assert'): Assertion[] {
  const bare = withoutComments(code);
  const comments = commentsIn(code);
  return [...bare.matchAll(new RegExp(`(?<=^|;)[ \\t]*${keyword} ?\\(`, 'gm'))].flatMap(({ 0: opening, index }) => {
    const call = argumentsAt(bare, index + opening.length - 1);
    const condition = call?.args.join(', ').replace(/\s*\n\s*/g, ' ') ?? '';
    if (!call || condition === '' || condition.length > LONGEST_CONDITION) return [];
    const beside = comments.find(({ start }) => start >= call.end && /^[; \t]*$/.test(code.slice(call.end, start)));
    const above = comments.find(
      ({ start, end }) =>
        end <= index && /^\s*$/.test(code.slice(end, index)) && /(^|\n)[ \t]*$/.test(code.slice(0, start)),
    );
    const quotation = quotationIn(beside?.text) ?? quotationIn(above?.text);
    return [{ condition, ...(quotation && { quotation }) }];
  });
}
