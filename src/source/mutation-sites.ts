// Where a function's body can be mutated. The compiler gives the tree, and the text shows what no macro wrote.
import type { Unit } from '../build/flags.js';
import { readBytes } from '../system/files.js';
import { lineFinder, withoutComments } from '../program/c-source.js';
import { type MutationOperator, oneLine, type MutationSite } from '../program/mutant.js';
import { isExpression, leadsToBranch } from './cursors.js';
import { CursorKind, LOOPS, TypeKind } from './kinds.js';
import type { Cursor, Libclang } from './libclang.js';

const swapsOf = (
  operator: MutationOperator,
  swaps: Record<string, string>,
): [string, readonly [MutationOperator, string]][] => Object.entries(swaps).map(([from, to]) => [from, [operator, to]]);
const SWAPS = new Map([
  ...swapsOf('arithmetic', {
    '+': '-',
    '-': '+',
    '*': '/',
    '/': '*',
    '%': '*',
    '+=': '-=',
    '-=': '+=',
    '*=': '/=',
    '/=': '*=',
  }),
  ...swapsOf('comparison', { '<': '>', '>': '<', '<=': '>=', '>=': '<=', '==': '!=', '!=': '==' }),
  ...swapsOf('logical', { '&&': '||', '||': '&&' }),
]);
const TRUTHS = new Map(Object.entries({ true: 'false', false: 'true', TRUE: 'FALSE', FALSE: 'TRUE' }));

interface CursorText {
  readonly cursor: Cursor;
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

interface EnclosingNodes {
  readonly parent?: CursorText;
  /** What a `break` here would leave. */
  readonly breaks?: 'loop' | 'switch';
  readonly isInLoop: boolean;
}

function otherLiteral({ cursor: { kind }, text }: CursorText): string | undefined {
  if (kind === CursorKind.string) return text.startsWith('"') ? (text === '""' ? '"x"' : '""') : undefined;
  if (kind === CursorKind.character) return text.startsWith("'") ? `(char)(${text} + 1)` : undefined;
  if ((kind !== CursorKind.integer && kind !== CursorKind.real) || !/^[\d.]/.test(text)) return undefined;
  const [, digit, suffix = ''] = /^([01])([ul]*)$/i.exec(text) ?? [];
  return digit === undefined ? `${text} + 1` : `${1 - Number(digit)}${suffix}`;
}

/** libclang numbers these below its first kind of expression. */
const isDeclarationOrReference = ({ kind }: Cursor): boolean => kind < CursorKind.implicit;

class SiteFinder {
  readonly sites: MutationSite[] = [];
  private readonly code: string;
  private readonly lineAt: (offset: number) => number;

  constructor(
    private readonly clang: Libclang,
    source: string,
  ) {
    this.code = withoutComments(source);
    this.lineAt = lineFinder(source);
  }

  private nodeOf(cursor: Cursor): CursorText {
    const { start, end } = this.clang.extent(cursor);
    return { cursor, start, end, text: this.code.slice(start, end) };
  }

  private add(
    { start, end }: CursorText,
    operator: MutationSite['operator'],
    form: MutationSite['form'],
    replacement: string,
  ): void {
    // The text of an expression is written twice, and a directive cannot be.
    if (form === 'statement' || !/^\s*#/m.test(this.code.slice(start, end)))
      this.sites.push({ operator, form, start, end, line: this.lineAt(start), replacement: oneLine(replacement) });
  }

  private isPointer(node: CursorText | undefined): boolean {
    return (
      node !== undefined &&
      isExpression(node.cursor) &&
      this.clang.canonical(this.clang.typeOf(node.cursor)).kind === TypeKind.pointer
    );
  }

  /** False if a macro wrote the operator. Its operands may then not be what the text shows. */
  private binary(node: CursorText, [left, right]: readonly CursorText[]): boolean {
    const sign =
      left && right && left.start < left.end && right.start < right.end
        ? this.code.slice(left.end, right.start).trim()
        : '';
    const [operator, other] = SWAPS.get(sign) ?? [];
    if (operator && !(operator === 'arithmetic' && this.isPointer(right)))
      this.add(node, operator, 'expression', `${left?.text} ${other} ${right?.text}`);
    return /^[-+*/%&|^<>=!,]{1,3}$/.test(sign);
  }

  private unary(node: CursorText, [operand]: readonly CursorText[]): boolean {
    if (!operand || operand.start >= operand.end) return false;
    const [before, after] = [
      this.code.slice(node.start, operand.start).trim(),
      this.code.slice(operand.end, node.end).trim(),
    ];
    const turned = (sign: string): string => (sign === '++' ? '--' : sign === '--' ? '++' : '');
    if (before === '!') this.add(node, 'logical', 'expression', `!${node.text}`);
    else if (turned(before + after))
      this.add(node, 'arithmetic', 'expression', turned(before) + operand.text + turned(after));
    return /^[-+*&!~]{1,2}$/.test(before + after);
  }

  private statement(node: CursorText, { breaks, isInLoop }: EnclosingNodes): void {
    const { kind } = node.cursor;
    if (kind === CursorKind.break && node.text === 'break' && isInLoop)
      this.add(node, 'control', 'statement', 'continue;');
    else if (kind === CursorKind.continue && node.text === 'continue' && breaks === 'loop')
      this.add(node, 'control', 'statement', 'break;');
    else if (isExpression(node.cursor) && !/^(\(void\) ?\w+$|\w*assert)/i.test(node.text))
      this.add(node, 'structural', 'statement', '');
    else if (/^(return|goto|break|continue)\b/.test(node.text)) this.add(node, 'probe', 'statement', '');
  }

  /** The children that stand as statements. */
  private statementsOf({ cursor: { kind }, text }: CursorText, children: readonly CursorText[]): CursorText[] {
    if (kind === CursorKind.block)
      return children.filter(({ start }) => children.filter((each) => each.start === start).length === 1);
    if (kind === CursorKind.if)
      return children.filter(
        ({ start }, index) => index > 0 && leadsToBranch(this.code.slice(children[index - 1]?.start, start)),
      );
    const hasBody =
      kind === CursorKind.case ||
      kind === CursorKind.default ||
      kind === CursorKind.label ||
      (LOOPS.includes(kind) && !text.startsWith('do'));
    return hasBody ? children.slice(-1) : [];
  }

  private visit(node: CursorText, around: EnclosingNodes): void {
    const { cursor, text } = node;
    const { kind } = cursor;
    const truth = isExpression(cursor) ? TRUTHS.get(text) : undefined;
    const literal =
      truth ?? (kind === CursorKind.integer && this.isPointer(around.parent) ? undefined : otherLiteral(node));
    if (literal !== undefined) return this.add(node, 'literal', 'expression', literal);
    const isConstant =
      kind === CursorKind.sizeOf ||
      (kind === CursorKind.variable && (this.clang.isStatic(cursor) || /^[^=(]*\[/.test(text)));
    // libclang numbers the statements that open with a keyword or a brace from `block` to just below `emptyStatement`.
    // If the text of one opens otherwise, a macro wrote it, and there is no place in the source to change.
    const isByMacro =
      kind >= CursorKind.block &&
      !/^(\{|(if|for|while|do|switch|case|default|return|try|catch)\b)/.test(text) &&
      kind < CursorKind.emptyStatement &&
      kind !== CursorKind.label;
    if (isConstant || (isByMacro && text !== '')) return;
    const children = this.clang.children(cursor).map((each) => this.nodeOf(each));
    if ((kind === CursorKind.binary || kind === CursorKind.compoundAssignment) && !this.binary(node, children)) return;
    if (kind === CursorKind.unary && !this.unary(node, children)) return;
    const isLoop = LOOPS.includes(kind);
    const inner = {
      parent: node,
      breaks: isLoop ? 'loop' : kind === CursorKind.switch ? 'switch' : around.breaks,
      isInLoop: around.isInLoop || isLoop,
    } as const;
    const statements = this.statementsOf(node, children);
    for (const each of statements) {
      const isElse = kind === CursorKind.if && each !== statements[0];
      if (isElse) this.add(each, 'control', 'statement', '');
      else if (kind === CursorKind.if && each.cursor.kind === CursorKind.block)
        this.add(each, 'structural', 'statement', '');
      else this.statement(each, inner);
    }
    for (const each of kind === CursorKind.case ? children.slice(-1) : children) this.visit(each, inner);
  }

  /** Takes a declaration, and looks into the bodies of its functions. */
  search(cursor: Cursor): void {
    for (const child of this.clang.children(cursor))
      if (child.kind === CursorKind.block) this.visit(this.nodeOf(child), { isInLoop: false });
      else if (isDeclarationOrReference(child) && child.kind !== CursorKind.variable) this.search(child);
  }
}

/** The sites of each unit. A file that is compiled several times has them only in its first unit. */
export function answerSites(clang: Libclang, units: readonly Pick<Unit, 'file' | 'flags'>[]): MutationSite[][] {
  return units.map(({ file, flags }, index) => {
    if (units[index - 1]?.file === file) return [];
    const finder = new SiteFinder(clang, readBytes(file));
    clang.withParsed(file, flags, {}, (unit) => {
      for (const cursor of unit.cursors()) if (clang.where(cursor).file === file) finder.search(cursor);
    });
    return finder.sites;
  });
}
