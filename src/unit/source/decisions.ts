// Counts the decisions that a function's own text makes. Those inside a macro are not its author's.
import type { Cursor, Libclang } from '../../api/libclang.js';

export interface Decisions {
  /** Each `if`, loop, `case`, `catch`, `?:`, `&&` and `||`. */
  readonly decisions: number;
  readonly branches: number;
}

const NONE = { decisions: 0, branches: 0 };
const TWO_WAY = { decisions: 1, branches: 2 };
/** By cursor kind, from clang-c/Index.h: the word that opens the statement. */
const STATEMENTS: Readonly<Record<number, readonly [string, Decisions]>> = {
  203: ['case', TWO_WAY],
  205: ['if', TWO_WAY],
  // Whether or not it has a default, that is one more way through it.
  206: ['switch', { decisions: 0, branches: 2 }],
  207: ['while', TWO_WAY],
  208: ['do', TWO_WAY],
  209: ['for', TWO_WAY],
  223: ['catch', { decisions: 1, branches: 0 }],
  225: ['for', TWO_WAY],
};
const OPERATORS: Readonly<Record<number, RegExp>> = { 114: /^\s*(&&|\|\||and|or)\s*$/, 116: /^\s*\?\s*$/ };

/** Of one node, apart from those under it. */
export function decisionsAt(clang: Libclang, code: string, node: Cursor, children: readonly Cursor[]): Decisions {
  const [statement, operator] = [STATEMENTS[node.kind], OPERATORS[node.kind]];
  if (statement) {
    const { start } = clang.extent(node);
    return /^\w+/.exec(code.slice(start, start + 8))?.[0] === statement[0] ? statement[1] : NONE;
  }
  const [left, right] = children;
  if (!operator || !left || !right) return NONE;
  return operator.test(code.slice(clang.extent(left).end, clang.extent(right).start)) ? TWO_WAY : NONE;
}
