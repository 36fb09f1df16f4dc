// Counts the decisions that a function's own text makes. Those inside a macro are not its author's.
import type { Cursor, Libclang } from '../libclang.js';

/** By cursor kind, from clang-c/Index.h: the word that opens the statement. */
const STATEMENTS: Readonly<Record<number, string>> = {
  203: 'case',
  205: 'if',
  207: 'while',
  208: 'do',
  209: 'for',
  223: 'catch',
  225: 'for',
};
const OPERATORS: Readonly<Record<number, RegExp>> = { 114: /^\s*(&&|\|\||and|or)\s*$/, 116: /^\s*\?\s*$/ };

/** Whether the node is an `if`, a loop, a `case`, a `catch`, `?:`, `&&` or `||`. */
export function isDecision(clang: Libclang, code: string, node: Cursor, children: readonly Cursor[]): boolean {
  const [word, operator] = [STATEMENTS[node.kind], OPERATORS[node.kind]];
  if (word) {
    const { start } = clang.extent(node);
    return /^\w+/.exec(code.slice(start, start + 8))?.[0] === word;
  }
  const [left, right] = children;
  if (!operator || !left || !right) return false;
  return operator.test(code.slice(clang.extent(left).end, clang.extent(right).start));
}
