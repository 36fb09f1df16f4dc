// Source as it was written, before any preprocessing, as a tree of plain data.
import type { Parser, Node as TreeNode } from 'web-tree-sitter';
import { packageFile } from '../system/files.js';

export interface Node {
  /** As tree-sitter's grammar names it. */
  readonly type: string;
  readonly text: string;
  readonly start: number;
  readonly end: number;
  /** Its role in its parent. */
  readonly field: string | undefined;
  readonly operator: string | undefined;
  readonly children: readonly Node[];
  readonly hasError: boolean;
}

export type Parse = (source: string) => Node;

const DEEPEST = 200;

function plain(node: TreeNode, field: string | undefined, depth: number): Node {
  const children = depth > DEEPEST ? [] : node.children;
  return {
    type: node.type,
    text: node.text,
    start: node.startIndex,
    end: node.endIndex,
    field,
    operator: node.childForFieldName('operator')?.type,
    hasError: node.hasError || depth > DEEPEST,
    children: children.flatMap((each, index) =>
      each.isNamed ? [plain(each, node.fieldNameForChild(index) ?? undefined, depth + 1)] : [],
    ),
  };
}

export type Grammar = 'c' | 'cpp' | 'java';

let started: Promise<void> | undefined;
const parsers = new Map<Grammar, Promise<Parser>>();

async function parserFor(grammar: Grammar): Promise<Parser> {
  const { Language, Parser } = await import('web-tree-sitter');
  await (started ??= Parser.init());
  return new Parser().setLanguage(await Language.load(packageFile(`dist/tree-sitter-${grammar}.wasm`)));
}

export async function loadParser(grammar: Grammar = 'c'): Promise<Parse> {
  const loading = parsers.get(grammar) ?? parserFor(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;
  return (source) => {
    const tree = parser.parse(source);
    if (!tree) throw new Error('The parser has no grammar');
    const root = plain(tree.rootNode, undefined, 0);
    tree.delete();
    return root;
  };
}

export const child = (node: Node | undefined, field: string): Node | undefined =>
  node?.children.find((each) => each.field === field);
export const operands = (node: Node | undefined): Node[] =>
  node?.children.filter(({ type }) => !type.endsWith('comment')) ?? [];
export const descendants = (node: Node): Node[] => [node, ...node.children.flatMap(descendants)];
export const argumentsOf = (call: Node | undefined): Node[] => operands(child(call, 'arguments'));

export function calleeOf(node: Node | undefined): string | undefined {
  const callee = node?.type === 'call_expression' ? child(node, 'function') : undefined;
  return callee?.type === 'identifier' ? callee.text : undefined;
}

export const calledIn = (node: Node): string[] => descendants(node).flatMap((each) => calleeOf(each) ?? []);

/** Without its brackets. */
export function inner(node: Node): Node {
  const [only] = node.type === 'parenthesized_expression' ? operands(node) : [];
  return only ? inner(only) : node;
}

/** Without its brackets and casts. */
export function uncast(node: Node): Node {
  const value = inner(node).type === 'cast_expression' ? child(inner(node), 'value') : undefined;
  return value ? uncast(value) : inner(node);
}

export function nameDeclaredBy(declarator: Node): string {
  const next =
    child(declarator, 'declarator') ?? (declarator.type === 'identifier' ? undefined : declarator.children[0]);
  return next ? nameDeclaredBy(next) : declarator.text;
}

export const declaratorsOf = (declaration: Node): Node[] =>
  declaration.children.filter(({ field }) => field === 'declarator');

/** The node's text, with `change` given each part's text as rewritten so far, the innermost first. */
export function respell(node: Node, change: (part: Node, text: string) => string | undefined): string {
  let [text, at] = ['', node.start];
  for (const each of node.children) {
    text += node.text.slice(at - node.start, each.start - node.start) + respell(each, change);
    at = each.end;
  }
  text += node.text.slice(at - node.start);
  return change(node, text) ?? text;
}

/** Undefined unless the text is exactly one expression. */
export function parseExpression(parse: Parse, text: string): Node | undefined {
  const root = parse(`int x = (${text}\n);`);
  const [declaration, ...more] = operands(root);
  const [declarator, ...others] = declaration ? declaratorsOf(declaration) : [];
  const value = child(declarator, 'value');
  const isOne = !root.hasError && more.length + others.length === 0 && value?.type === 'parenthesized_expression';
  return isOne ? inner(value) : undefined;
}

/** Undefined for what JavaScript cannot hold exactly. */
export function numberOf({ type, text }: Node): number | undefined {
  if (type === 'true' || type === 'false' || type === 'null') return Number(type === 'true');
  if (type !== 'number_literal') return undefined;
  const digits = text.replace(/^[-+]/, '').replace(/^0x/i.test(text.replace(/^[-+]/, '')) ? /[ul]+$/i : /[ulf]+$/i, '');
  const size = /^0\d+$/.test(digits) ? Number.parseInt(digits, 8) : Number(digits);
  const isExact = Number.isFinite(size) && (size <= Number.MAX_SAFE_INTEGER || /^\d*(\.|e)/i.test(digits));
  return isExact ? (text.startsWith('-') ? 0 - size : size) : undefined;
}
