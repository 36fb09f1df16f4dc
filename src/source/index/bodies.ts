// Counts the lines and conditions of a function from its text, as llvm-cov would if the compiler made code of it.
import type { Block, Body, Point } from '../../program/body.js';
import type { ProjectCursors, SourceText } from './project-cursors.js';
import {
  bodyOf,
  isExpression,
  isLogicalOperator,
  kindOf,
  leadsToBranch,
  operatorBetween,
  plainName,
} from '../cursors.js';
import { CursorKind, TEMPLATES } from '../kinds.js';
import type { Cursor, Libclang, OffsetRange } from '../libclang.js';

/** Each is one condition. A `switch` has one for its default, written or not. */
const LABELLED = [CursorKind.case, CursorKind.switch, CursorKind.rangeFor];
const WANTED = new Set([
  ...LABELLED,
  ...[
    CursorKind.binary,
    CursorKind.conditional,
    CursorKind.if,
    CursorKind.while,
    CursorKind.do,
    CursorKind.for,
    CursorKind.lambda,
  ],
]);

/** Finds conditions and nested blocks in the syntax tree of one file. */
class BranchFinder {
  constructor(
    private readonly clang: Libclang,
    private readonly code: string,
  ) {}

  /** The operands of `&&` or `||`. */
  private logical(node: Cursor): Cursor[] {
    const operands = node.kind === CursorKind.binary ? this.clang.children(node) : [];
    return isLogicalOperator(operatorBetween(this.clang, this.code, operands)) ? operands.slice(0, 2) : [];
  }

  /** A constant has no branches, and those of `&&` and `||` belong to their operands. */
  private isCondition(node: Cursor): boolean {
    const isWrapper =
      node.kind === CursorKind.implicit ||
      node.kind === CursorKind.brackets ||
      (node.kind === CursorKind.unary && this.code[this.clang.extent(node).start] === '!');
    const [inner, other] = isWrapper ? this.clang.children(node) : [];
    if (inner && !other) return this.isCondition(inner);
    return node.kind !== CursorKind.integer && node.kind !== CursorKind.boolean && this.logical(node).length === 0;
  }

  private tested(node: Cursor): Cursor[] {
    if (node.kind === CursorKind.binary) return this.logical(node);
    const children = this.clang.children(node);
    if (node.kind === CursorKind.do) return children.slice(-1);
    const candidates = (node.kind === CursorKind.conditional ? children : children.slice(0, -1)).filter(isExpression);
    if (node.kind !== CursorKind.for) return candidates.slice(0, 1);
    // Any of the three parts may be missing, and the condition is the one between the semicolons.
    const opening = this.clang.extent(node).start;
    return candidates.filter((each) => {
      const { start, end } = this.clang.extent(each);
      return /;\s*$/.test(this.code.slice(opening, start)) && /^\s*;/.test(this.code.slice(end, end + 80));
    });
  }

  /** Empty for a lambda that a macro writes, which has no text of its own. */
  lambdaBody(node: Cursor): Cursor[] {
    const { clang, code } = this;
    return clang
      .children(node)
      .filter((each) => each.kind === CursorKind.block && code[clang.extent(each).start] === '{');
  }

  /** What follows the head of an `if constexpr`. Undefined for any other node. */
  constantArms(node: Cursor): Cursor[] | undefined {
    if (node.kind !== CursorKind.if) return undefined;
    const { clang, code } = this;
    const { start } = clang.extent(node);
    if (!/^if\s+constexpr\b/.test(code.slice(start, start + 80))) return undefined;
    return clang.children(node).filter((each) => leadsToBranch(code.slice(start, clang.extent(each).start)));
  }

  /** Where the conditions of one node start, apart from those of the nodes under it. */
  conditions(node: Cursor): number[] {
    const own = LABELLED.includes(node.kind) ? [node] : this.tested(node).filter((each) => this.isCondition(each));
    return own.map((each) => this.clang.extent(each).start);
  }
}

function blockOf(
  { code, lineAt }: SourceText,
  range: OffsetRange,
  skipped: readonly OffsetRange[],
  conditions: readonly number[],
  opening = range.start,
): Block {
  const pointAt = (offset: number): Point => [lineAt(offset), offset - code.lastIndexOf('\n', offset - 1)];
  const lines = [...code.slice(range.start, range.end).matchAll(/\S.*/g)]
    .map(({ index }) => range.start + index)
    .filter((offset) => !skipped.some(({ start, end }) => start <= offset && offset < end))
    .map(lineAt);
  return {
    from: pointAt(opening),
    to: pointAt(range.end),
    lines: [...new Set(lines)],
    conditions: conditions.map(lineAt),
  };
}

/** Undefined for a declaration with no body. */
export function readBody(cursors: ProjectCursors, cursor: Cursor, key: string): Body | undefined {
  const { clang } = cursors;
  const [extent, statement] = [cursors.extentOf(cursor), bodyOf(clang, cursor)];
  if (!extent || !statement || clang.query('CXXMethod_isDefaulted', cursor)) return undefined;
  const text = cursors.textOf(extent.file);
  const whole = clang.extent(statement);
  const isFromMacro = !/^(\{|try\b)/.test(text.code.slice(whole.start, whole.start + 4));
  // A constructor's code starts with its initialisers.
  const initialiser =
    kindOf(clang, cursor) === CursorKind.constructor ? clang.children(cursor).find(isExpression) : undefined;
  const code = {
    ...whole,
    start: Math.max(extent.start, Math.min(whole.start, clang.extent(initialiser ?? statement).start)),
  };
  const nodes = new BranchFinder(clang, text.code);

  const inner: OffsetRange[] = [];
  const heads: OffsetRange[] = [];
  const found: number[] = [];
  for (const node of clang.descendants(cursor, WANTED)) {
    const arms = node.kind === CursorKind.lambda ? nodes.lambdaBody(node) : nodes.constantArms(node);
    if (arms?.[0] && node.kind === CursorKind.if)
      heads.push({ start: clang.extent(node).start, end: clang.extent(arms[0]).start });
    if (arms) inner.push(...arms.map((each) => clang.extent(each)));
    else found.push(...nodes.conditions(node));
  }
  const within = ({ start, end }: OffsetRange, offset: number): boolean => start <= offset && offset < end;
  const conditions = found.filter((offset) => within(extent, offset) && !heads.some((head) => within(head, offset)));
  const blocks = isFromMacro ? [] : inner;
  const ownedBy = (block: OffsetRange | undefined): number[] =>
    conditions.filter((offset) => blocks.findLast((each) => within(each, offset)) === block);
  const skipped = /^\s*#/m.test(text.code.slice(whole.start, whole.end))
    ? clang.skippedIn(cursor).filter(({ start }) => within(whole, start))
    : [];
  const { file, line } = cursors.extentOf(clang.firstDeclaration(cursor)) ?? extent;
  return {
    ...{ key, isFromMacro, file: extent.file, line: extent.line, declared: { file, line } },
    name: cursors.nameOf(cursor),
    ownName: plainName(clang, cursor),
    isTemplate: [cursor, ...cursors.lexicalScopesOf(cursor), ...cursors.scopesOf(cursor)].some(({ kind }) =>
      TEMPLATES.includes(kind),
    ),
    isInSystemHeader: clang.isInSystemHeader(cursor),
    blocks: [
      blockOf(text, code, skipped, ownedBy(undefined), extent.start),
      ...blocks.map((each) => blockOf(text, each, skipped, ownedBy(each))),
    ],
  };
}
