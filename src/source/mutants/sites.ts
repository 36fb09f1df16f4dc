// Where a function's body can be mutated. The compiler gives the tree, and the text shows what no macro wrote.
import type { Cursor, Libclang } from '../libclang.js';
import { lineFinder, withoutComments } from '../../program/c-source.js';
import { type MutationOperator, oneLine, type Site } from '../../program/mutant.js';

/** From clang-c/Index.h. */
const Kind = {
  ...{ variable: 9, integer: 106, real: 107, string: 109, character: 110, unary: 112, binary: 114, assigning: 115 },
  ...{ sizeOf: 136, label: 201, block: 202, case: 203, default: 204, if: 205, continue: 212, break: 213 },
};
const LOOPS = [207, 208, 209, 225];
const SWITCH = 206;
/** The empty statement and declarations come after all that a keyword or a brace opens. */
const FIRST_DECLARING = 230;
const POINTER_TYPE = 101;
const isExpression = ({ kind }: Cursor): boolean => kind >= 100 && kind < 200;

const classOf = (
  operator: MutationOperator,
  swaps: Record<string, string>,
): [string, readonly [MutationOperator, string]][] => Object.entries(swaps).map(([from, to]) => [from, [operator, to]]);
const SWAPS = new Map([
  ...classOf('arithmetic', {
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
  ...classOf('comparison', { '<': '>', '>': '<', '<=': '>=', '>=': '<=', '==': '!=', '!=': '==' }),
  ...classOf('logical', { '&&': '||', '||': '&&' }),
]);
const TRUTHS = new Map(Object.entries({ true: 'false', false: 'true', TRUE: 'FALSE', FALSE: 'TRUE' }));

interface CursorText {
  readonly cursor: Cursor;
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

interface Around {
  readonly parent?: CursorText;
  /** The innermost of the two, and whether there is any loop. */
  readonly breaks?: 'loop' | 'switch';
  readonly isInLoop: boolean;
}

function otherLiteral({ cursor: { kind }, text }: CursorText): string | undefined {
  if (kind === Kind.string) return text.startsWith('"') ? (text === '""' ? '"x"' : '""') : undefined;
  if (kind === Kind.character) return text.startsWith("'") ? `(char)(${text} + 1)` : undefined;
  if ((kind !== Kind.integer && kind !== Kind.real) || !/^[\d.]/.test(text)) return undefined;
  const [, digit, suffix = ''] = /^([01])([ul]*)$/i.exec(text) ?? [];
  return digit === undefined ? `${text} + 1` : `${1 - Number(digit)}${suffix}`;
}

export class SiteFinder {
  readonly sites: Site[] = [];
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

  private add({ start, end }: CursorText, operator: Site['operator'], form: Site['form'], replacement: string): void {
    // The text of an expression is written twice, and a directive cannot be.
    if (form === 'statement' || !/^\s*#/m.test(this.code.slice(start, end)))
      this.sites.push({ operator, form, start, end, line: this.lineAt(start), replacement: oneLine(replacement) });
  }

  private isPointer(node: CursorText | undefined): boolean {
    return (
      node !== undefined &&
      isExpression(node.cursor) &&
      this.clang.canonical(this.clang.typeOf(node.cursor)).kind === POINTER_TYPE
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

  private statement(node: CursorText, { breaks, isInLoop }: Around): void {
    const { kind } = node.cursor;
    if (kind === Kind.break && node.text === 'break' && isInLoop) this.add(node, 'control', 'statement', 'continue;');
    else if (kind === Kind.continue && node.text === 'continue' && breaks === 'loop')
      this.add(node, 'control', 'statement', 'break;');
    else if (isExpression(node.cursor) && !/^(\(void\) ?\w+$|\w*assert)/i.test(node.text))
      this.add(node, 'structural', 'statement', '');
    else if (/^(return|goto|break|continue)\b/.test(node.text)) this.add(node, 'probe', 'statement', '');
  }

  /** The children that stand as statements. */
  private statementsOf({ cursor: { kind }, text }: CursorText, children: readonly CursorText[]): CursorText[] {
    if (kind === Kind.block)
      return children.filter(({ start }) => children.filter((each) => each.start === start).length === 1);
    if (kind === Kind.if)
      return children.filter(
        ({ start }, index) => index > 0 && /(\)|\belse)\s*$/.test(this.code.slice(children[index - 1]?.start, start)),
      );
    const hasBody =
      kind === Kind.case ||
      kind === Kind.default ||
      kind === Kind.label ||
      (LOOPS.includes(kind) && !text.startsWith('do'));
    return hasBody ? children.slice(-1) : [];
  }

  private visit(node: CursorText, around: Around): void {
    const { cursor, text } = node;
    const { kind } = cursor;
    const truth = isExpression(cursor) ? TRUTHS.get(text) : undefined;
    const literal = truth ?? (kind === Kind.integer && this.isPointer(around.parent) ? undefined : otherLiteral(node));
    if (literal !== undefined) return this.add(node, 'literal', 'expression', literal);
    const isConstant =
      kind === Kind.sizeOf || (kind === Kind.variable && (this.clang.isStatic(cursor) || /^[^=(]*\[/.test(text)));
    const isByMacro =
      kind >= Kind.block &&
      !/^(\{|(if|for|while|do|switch|case|default|return|try|catch)\b)/.test(text) &&
      kind < FIRST_DECLARING &&
      kind !== Kind.label;
    if (isConstant || (isByMacro && text !== '')) return;
    const children = this.clang.children(cursor).map((each) => this.nodeOf(each));
    if ((kind === Kind.binary || kind === Kind.assigning) && !this.binary(node, children)) return;
    if (kind === Kind.unary && !this.unary(node, children)) return;
    const isLoop = LOOPS.includes(kind);
    const inner = {
      parent: node,
      breaks: isLoop ? 'loop' : kind === SWITCH ? 'switch' : around.breaks,
      isInLoop: around.isInLoop || isLoop,
    } as const;
    const statements = this.statementsOf(node, children);
    for (const each of statements) {
      const isElse = kind === Kind.if && each !== statements[0];
      if (isElse) this.add(each, 'control', 'statement', '');
      else if (kind === Kind.if && each.cursor.kind === Kind.block) this.add(each, 'structural', 'statement', '');
      else this.statement(each, inner);
    }
    for (const each of kind === Kind.case ? children.slice(-1) : children) this.visit(each, inner);
  }

  /** Takes a declaration, and looks into the bodies of its functions. */
  search(cursor: Cursor): void {
    for (const child of this.clang.children(cursor))
      if (child.kind === Kind.block) this.visit(this.nodeOf(child), { isInLoop: false });
      else if (child.kind < 100 && child.kind !== Kind.variable) this.search(child);
  }
}
