// Makes the brackets of a piece of code match.
import { bareCode } from '../../program/c-source.js';
import { type Edit, edited } from '../../program/text-edit.js';

const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };

/** What must change, and the closers that are still missing at the end. */
function repairs(code: string): { edits: Edit[]; missing: string[] } {
  const edits: Edit[] = [];
  const open: { closer: string; holdsStatements: boolean }[] = [];
  const closeUntil = (at: number, isRight: (bracket: (typeof open)[number]) => boolean): void => {
    const left = open.splice(open.findLastIndex(isRight) + 1).reverse();
    if (left.length > 0) edits.push({ start: at, end: at, text: left.map(({ closer }) => closer).join('') });
  };
  for (const { 0: token, index } of code.matchAll(/\b(?:for|if|switch)\s*\(|[()[\]{};]/g)) {
    const closer = CLOSERS[token.slice(-1)];
    // A round or square bracket cannot close across a brace.
    const within = token === '}' ? open : open.slice(open.findLastIndex((each) => each.closer === '}') + 1);
    if (closer) open.push({ closer, holdsStatements: token.length > 1 || token === '{' });
    else if (token === ';') closeUntil(index, ({ holdsStatements }) => holdsStatements);
    else if (!within.some((each) => each.closer === token)) edits.push({ start: index, end: index + 1, text: '' });
    else {
      closeUntil(index, (each) => each.closer === token);
      open.pop();
    }
  }
  return { edits, missing: open.map(({ closer }) => closer).reverse() };
}

export function isBalanced(source: string): boolean {
  const { edits, missing } = repairs(bareCode(source));
  return edits.length + missing.length === 0;
}

/** Code that was cut short loses its unfinished statement. */
export function balanced(source: string): string {
  if (isBalanced(source)) return source;
  const end = bareCode(source).search(/[;{}][^;{}]*$/) + 1;
  const whole = repairs(bareCode(source)).missing.length > 0 ? source.slice(0, end) : source;
  const { edits, missing } = repairs(bareCode(whole));
  return edited(whole, edits) + missing.map((closer) => (closer === '}' ? '\n}' : closer)).join('');
}
