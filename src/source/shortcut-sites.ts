// The conditions that have the form of a shortcut. Whether one is a shortcut shows only when it is forced the other way.
import type { Unit } from '../build/flags.js';
import { commentsIn, lineFinder, type Span, withoutComments } from '../program/c-source.js';
import type { MutationSite } from '../program/mutant.js';
import { readBytes } from '../system/files.js';
import { isExpression, operatorBetween } from './cursors.js';
import { CursorKind, LOOPS } from './kinds.js';
import type { Cursor, Libclang } from './libclang.js';

/**
 * - bulk: a loop that runs while much is left, before one that does the rest
 * - threshold: a comparison with a constant, which chooses between two ways or adds one
 * - early: a branch that works something out and leaves, before the general code
 * - lazy: work that is done only when it seems needed, such as to drop a cache
 */
type ShortcutShape = 'bulk' | 'threshold' | 'early' | 'lazy';

type Truth = '0' | '1';

/** Its `replacement` is the value that leads the long way. */
export interface ShortcutSite extends MutationSite {
  readonly shape: ShortcutShape;
  /** It forces a threshold towards its special route, which shows only whether that route is as general as the other. */
  readonly isControl: boolean;
  /** The comments just before the condition and just after it. */
  readonly remarks: string;
}

/** A comparison with less than this is about emptiness or a sign. */
const LEAST_THRESHOLD = 3;
/** Up to here a threshold is a size, below which the plain way is taken. Above, it bounds the numbers of a fast way. */
const LARGEST_SIZE = 4096;
const BINARY = new Set([CursorKind.binary]);
const WORK = new Set([
  CursorKind.call,
  CursorKind.binary,
  CursorKind.compoundAssignment,
  CursorKind.subscript,
  CursorKind.memberUse,
]);
const REPEATS = new Set(LOOPS);

class ShortcutFinder {
  readonly sites: ShortcutSite[] = [];
  private readonly code: string;
  private readonly comments: readonly Span[];
  private readonly lineAt: (offset: number) => number;

  constructor(
    private readonly clang: Libclang,
    source: string,
  ) {
    this.code = withoutComments(source);
    this.comments = commentsIn(source);
    this.lineAt = lineFinder(source);
  }

  private textOf(cursor: Cursor): string {
    const { start, end } = this.clang.extent(cursor);
    return this.code.slice(start, end);
  }

  private within(cursor: Cursor, kinds: ReadonlySet<number>): Cursor[] {
    return [...(kinds.has(cursor.kind) ? [cursor] : []), ...this.clang.descendants(cursor, kinds)];
  }

  private statementsOf(branch: Cursor): Cursor[] {
    return branch.kind === CursorKind.block ? this.clang.children(branch) : [branch];
  }

  /** The value of a threshold that leads the general way. Undefined for another condition, or one that points both ways. */
  private generalSide(condition: Cursor): Truth | undefined {
    const sides = this.within(condition, BINARY).flatMap((each): Truth[] => {
      const operands = this.clang.children(each);
      const sign = operatorBetween(this.clang, this.code, operands);
      if (!/^[<>]=?$/.test(sign) || this.textOf(each).includes("'")) return [];
      const [left = 0, right = 0] = operands.map((operand) => Math.abs(this.clang.numberValue(operand) ?? 0));
      const [limit, holdsWhenSmall] = [Math.max(left, right), sign.startsWith('<') === right > left];
      return limit < LEAST_THRESHOLD ? [] : [holdsWhenSmall === limit <= LARGEST_SIZE ? '1' : '0'];
    });
    return new Set(sides).size === 1 && !/!\s*\(/.test(this.textOf(condition)) ? sides[0] : undefined;
  }

  /** Whether the branch works something out, or reads it from a field. One that only refuses, or gives a constant, has no result to compare. */
  private computes(branch: Cursor): boolean {
    const isConstant = (each: Cursor): boolean =>
      this.clang.numberValue(each) !== undefined ||
      (each.kind === CursorKind.call && /^[\w:]+\(\s*([A-Z][A-Z_\d]*|".*")?\s*\)$/.test(this.textOf(each)));
    return (
      !/\b(throw|goto|return\s*\(?(-\s*\d|NULL|nullptr))/.test(this.textOf(branch)) &&
      !this.within(branch, WORK).every(isConstant)
    );
  }

  private leaves(branch: Cursor): boolean {
    const { kind } = this.statementsOf(branch).at(-1) ?? branch;
    return kind === CursorKind.return || kind === CursorKind.continue;
  }

  /** Whether all that it does is to set fields to constants, to make one call, or to run a loop. */
  private refreshes(branch: Cursor): boolean {
    const statements = this.statementsOf(branch);
    const resets = (each: Cursor): boolean =>
      /^([\w.>[\]*-]+\s*=\s*)+(0|-1|false|true|nullptr|[A-Z][A-Z_\d]*)$/.test(this.textOf(each));
    return (
      statements.every(resets) ||
      (statements.length === 1 && statements[0]?.kind === CursorKind.call) ||
      this.within(branch, REPEATS).length > 0
    );
  }

  private add(condition: Cursor, shape: ShortcutShape, ...forced: readonly [Truth, control?: Truth]): void {
    const { start, end } = this.clang.extent(condition);
    if (start >= end || /^\s*#/m.test(this.code.slice(start, end))) return;
    const [line, last] = [this.lineAt(start), this.lineAt(end)];
    const remarks = this.comments
      .filter((each) => this.lineAt(each.end) >= line - 1 && this.lineAt(each.start) <= last + 1)
      .map(({ text }) => text)
      .join(' ');
    const site = { operator: 'control', form: 'condition', start, end, line, shape, remarks } as const;
    for (const [index, replacement] of forced.entries())
      if (replacement) this.sites.push({ ...site, replacement, isControl: index > 0 });
  }

  private addChoice(condition: Cursor, general: Truth): void {
    this.add(condition, 'threshold', general, general === '1' ? '0' : '1');
  }

  private branch(condition: Cursor, [taken, other]: readonly Cursor[]): void {
    if (!taken) return;
    const [general, text] = [this.generalSide(condition), this.textOf(taken)];
    if (other) {
      if (general && this.computes(taken) && this.computes(other)) this.addChoice(condition, general);
    } else if (general === '0') {
      if (/\w\s*\(|\breturn\b/.test(text) && this.computes(taken)) this.add(condition, 'threshold', general);
    } else if (this.leaves(taken)) {
      if (!this.computes(taken)) return;
      if (general) this.addChoice(condition, general);
      else this.add(condition, 'early', '0');
    } else if (!/\b(return|continue)\b/.test(text) && this.refreshes(taken)) this.add(condition, 'lazy', '1');
  }

  /** The text around a child shows that it is the condition, and that no macro wrote the statement. */
  private visit(cursor: Cursor, next: Cursor | undefined): void {
    const children = this.clang.children(cursor);
    const between = (before: RegExp, after: RegExp): number => {
      const whole = this.clang.extent(cursor);
      return children.findIndex((each) => {
        const { start, end } = this.clang.extent(each);
        return (
          isExpression(each) &&
          before.test(this.code.slice(whole.start, start)) &&
          after.test(this.code.slice(end, whole.end))
        );
      });
    };
    const [first, ...rest] = children;
    if (cursor.kind === CursorKind.if) {
      if (first && between(/^if\s*\(\s*$/, /^\s*\)/) === 0) this.branch(first, rest);
    } else if (cursor.kind === CursorKind.conditional) {
      if (first && between(/^$/, /^\s*\?/) === 0) this.branch(first, rest);
    } else if (cursor.kind === CursorKind.variable) {
      const value = children[between(/\bbool\b[^=]*=\s*$/, /^$/)];
      const general = value && this.generalSide(value);
      if (general) this.addChoice(value, general);
    } else if (REPEATS.has(cursor.kind) && next && REPEATS.has(next.kind)) {
      const condition = children[between(/^(while\s*\(|for\s*\([^;]*;)\s*$/, /^\s*[);]/)];
      if (condition && this.generalSide(condition) === '0') this.add(condition, 'bulk', '0');
    }
    for (const [index, child] of children.entries()) this.visit(child, children[index + 1]);
  }

  search(declaration: Cursor): void {
    for (const child of this.clang.children(declaration))
      if (child.kind === CursorKind.block) this.visit(child, undefined);
      else if (child.kind < CursorKind.implicit) this.search(child);
  }
}

/** The sites of each unit. A file that is compiled several times has them only in its first unit. */
export function answerShortcuts(clang: Libclang, units: readonly Pick<Unit, 'file' | 'flags'>[]): ShortcutSite[][] {
  return units.map(({ file, flags }, index) => {
    if (units[index - 1]?.file === file) return [];
    const finder = new ShortcutFinder(clang, readBytes(file));
    clang.withParsed(file, flags, {}, (unit) => {
      for (const cursor of unit.cursors()) if (clang.where(cursor).file === file) finder.search(cursor);
    });
    return finder.sites;
  });
}
