// A node of a function's syntax tree, which asks libclang each question at most once.
import { argumentsAt } from '../../program/c-source.js';
import type { SourceText } from '../index/project-cursors.js';
import { CursorKind, TypeKind } from '../kinds.js';
import type { Cursor, Libclang } from '../libclang.js';

const CONVERSIONS = [
  ...[CursorKind.implicit, CursorKind.brackets, CursorKind.cast, CursorKind.staticCast],
  ...[CursorKind.reinterpretCast, CursorKind.constCast, CursorKind.functionalCast],
];
const OPERATORS = [CursorKind.unary, CursorKind.binary, CursorKind.compoundAssignment];
const LONGEST_TEXT = 160;

function isBalanced(text: string): boolean {
  const whole = argumentsAt(`(${text})`, 0);
  return whole?.args.length === 1 && whole.end === text.length + 2;
}

export class SyntaxNode {
  readonly kind: number;
  private knownChildren?: readonly SyntaxNode[];
  private knownOperator?: string;

  /** `source` is the text of the file that holds the function. */
  constructor(
    private readonly clang: Libclang,
    private readonly source: SourceText,
    readonly cursor: Cursor,
  ) {
    this.kind = cursor.kind;
  }

  get children(): readonly SyntaxNode[] {
    const { clang, source, cursor } = this;
    return (this.knownChildren ??= clang.children(cursor).map((child) => new SyntaxNode(clang, source, child)));
  }

  /** What lies under its brackets and casts. */
  get core(): SyntaxNode {
    const isWrapper = this.kind === CursorKind.implicit ? this.children.length === 1 : CONVERSIONS.includes(this.kind);
    return (isWrapper ? this.children.at(-1)?.core : undefined) ?? this;
  }

  /** Empty if it has none, or if a macro wrote it and this libclang cannot tell. */
  get operator(): string {
    if (!OPERATORS.includes(this.kind)) return '';
    return (this.knownOperator ??= this.clang.operator(this.cursor) ?? this.writtenOperator());
  }

  private writtenOperator(): string {
    const { clang, source } = this;
    const [whole, first, second] = [this, ...this.children].map(({ cursor }) => clang.writtenExtent(cursor));
    if (!whole || !first) return '';
    const text = second
      ? source.code.slice(first.end, second.start)
      : source.code.slice(whole.start, first.start) + source.code.slice(first.end, whole.end);
    return /^[-+*/%&|^~!<>=]{1,3}$/.test(text.trim()) ? text.trim() : '';
  }

  get typeKind(): number {
    return this.clang.canonical(this.clang.typeOf(this.cursor)).kind;
  }

  get isUnsigned(): boolean {
    const kind = this.typeKind;
    return kind >= TypeKind.firstUnsigned && kind < TypeKind.firstSigned;
  }

  /** As it is written. For what a macro puts together, that is the use of the macro. */
  get text(): string {
    const { code } = this.source;
    const { start, end } = this.clang.writtenExtent(this.cursor);
    let text = code.slice(start, end);
    if (text === '' || !isBalanced(text)) {
      const from = this.clang.extent(this.cursor).start;
      const open = from + (/^\w*\s*/.exec(code.slice(from, from + LONGEST_TEXT))?.[0].length ?? 0);
      text = code.slice(from, (code[open] === '(' ? argumentsAt(code, open)?.end : undefined) ?? open);
    }
    return text.replace(/\s+/g, ' ').trim().slice(0, LONGEST_TEXT);
  }

  get line(): number {
    return this.source.lineAt(this.clang.extent(this.cursor).start);
  }
}

/** The `case` and `default` labels that stand before a statement, which is the last child of the last. */
export const labelsOf = (node: SyntaxNode | undefined): SyntaxNode[] =>
  node?.kind === CursorKind.case || node?.kind === CursorKind.default ? [node, ...labelsOf(node.children.at(-1))] : [];

/** The statements of a `switch`, split before each that has a label. */
export function sectionsOf(body: SyntaxNode): SyntaxNode[][] {
  const sections: SyntaxNode[][] = [];
  for (const each of body.children)
    if (labelsOf(each).length > 0) sections.push([each]);
    else sections.at(-1)?.push(each);
  return sections;
}
