// The functions of a file, and what a helper beside one must know of it.
import { child, descendants, type Node, operands } from '../../../source/syntax-tree.js';
import { pathTo, type ParsedFile, textOf } from './parser.js';
import { parametersIn, type DeclaredVariable } from './variables.js';

export interface ParsedFunction {
  readonly source: ParsedFile;
  /** For a lambda, the declaration that names it. */
  readonly node: Node;
  readonly nameNode: Node;
  readonly body: Node;
  readonly name: string;
  readonly ownName: string;
  /** The innermost class, as the text spells it. */
  readonly owner: string | undefined;
  readonly params: readonly DeclaredVariable[];
  /** Undefined for a constructor, and where the text does not show it. */
  readonly result: string | undefined;
  /** Whether a helper can stand beside it. A C++ member or template gets lambdas instead. */
  readonly hasSiblings: boolean;
  readonly isLambda: boolean;
  /** In Java: `static` and the type parameters, and what follows the parameters. */
  readonly opening: string;
  readonly throws: string;
}

const CLASS = /^(class|enum|interface|record)_declaration$|^(class|struct|union)_specifier$/;
const tidy = (text: string): string => text.replace(/\s+/g, ' ').trim();

function ofJava(source: ParsedFile, node: Node, scopes: readonly string[]): ParsedFunction | undefined {
  const [nameNode, body] = [child(node, 'name'), child(node, 'body')];
  if (!nameNode || !body) return undefined;
  const part = (type: string): string => node.children.find((each) => each.type === type)?.text ?? '';
  const isStatic = /\bstatic\b/.test(part('modifiers'));
  return {
    ...{ source, node, nameNode, body, hasSiblings: true, isLambda: false },
    name: [...scopes, nameNode.text].join('.'),
    ownName: nameNode.text,
    owner: scopes.at(-1),
    params: parametersIn(child(node, 'parameters')),
    result: child(node, 'type')?.text,
    opening: tidy(`${isStatic ? 'static' : ''} ${part('type_parameters')}`),
    throws: tidy(part('throws')),
  };
}

function resultOf(node: Node, declarator: Node): string | undefined {
  const type = child(node, 'type');
  if (!type) return undefined;
  const qualifiers = node.children.filter(
    (each) => each.type === 'type_qualifier' && /^(const|volatile)$/.test(each.text),
  );
  // A macro around the type says how the function is exported.
  const named = type.type === 'macro_type_specifier' ? (child(type, 'type') ?? type) : type;
  const marks = node.text.slice((child(node, 'declarator')?.start ?? 0) - node.start, declarator.start - node.start);
  const whole = tidy([...qualifiers.map(({ text }) => text), named.text, marks].join(' '));
  return /\b(auto|decltype)\b|[({]/.test(whole) ? undefined : whole;
}

function ofNative(source: ParsedFile, node: Node, scopes: readonly string[], parent: Node): ParsedFunction | undefined {
  const [outer, body] = [child(node, 'declarator'), child(node, 'body')];
  const declarator = outer && descendants(outer).find(({ type }) => type === 'function_declarator');
  const nameNode = child(declarator, 'declarator');
  if (!declarator || !nameNode || body?.type !== 'compound_statement') return undefined;
  const parts = [...scopes, ...nameNode.text.replace(/\s+(?!\w)|(?<!\w)\s+/g, '').split('::')];
  const oldStyle = node.children.filter(({ type }) => type === 'declaration');
  return {
    ...{ source, node, nameNode, body, isLambda: false, opening: '', throws: '' },
    name: parts.join('::'),
    ownName: parts.at(-1) ?? '',
    owner: parts.at(-2),
    params: parametersIn(oldStyle.length > 0 ? { ...node, children: oldStyle } : child(declarator, 'parameters')),
    result: resultOf(node, declarator),
    hasSiblings: parts.length === 1 && !/^(template|friend)_declaration$/.test(parent.type),
  };
}

/** Knows only a lambda of the form `auto name = [&](...) -> type {...};`. */
function ofLambda(source: ParsedFile, node: Node): ParsedFunction | undefined {
  const named = node.type === 'declaration' ? child(node, 'declarator') : undefined;
  const [nameNode, lambda] = [child(named, 'declarator'), child(named, 'value')];
  const [declarator, body] = [child(lambda, 'declarator'), child(lambda, 'body')];
  const trailing = operands(declarator).find(({ type }) => type === 'trailing_return_type');
  if (lambda?.type !== 'lambda_expression' || !nameNode || !body || !trailing) return undefined;
  return {
    ...{ source, node, nameNode, body, isLambda: true, hasSiblings: false, opening: '', throws: '' },
    ...{ name: nameNode.text, ownName: nameNode.text, owner: undefined },
    params: parametersIn(child(declarator, 'parameters')),
    result: tidy(textOf(source, trailing).slice('->'.length)),
  };
}

/** The functions that have a body, in the order of the text. Lambdas are part of the function around them. */
export function routinesIn(source: ParsedFile): ParsedFunction[] {
  const visit = (node: Node, parent: Node, scopes: readonly string[]): ParsedFunction[] => {
    const own = /^(method|constructor)_declaration$/.test(node.type)
      ? ofJava(source, node, scopes)
      : node.type === 'function_definition'
        ? ofNative(source, node, scopes, parent)
        : undefined;
    const inner = CLASS.test(node.type) ? [...scopes, child(node, 'name')?.text ?? ''] : scopes;
    // A macro before a block reads as a function inside another.
    const nested = own && source.language !== 'java' ? [] : node.children.flatMap((each) => visit(each, node, inner));
    return own ? [own, ...nested] : nested;
  };
  return visit(source.root, source.root, []);
}

/** The innermost function or named lambda whose body holds the offset. */
export function routineAt(source: ParsedFile, offset: number): ParsedFunction | undefined {
  const holds = ({ body }: ParsedFunction): boolean => body.start <= offset && offset < body.end;
  const lambdas = pathTo(source.root, { start: offset, end: offset + 1 }).flatMap(
    (node) => ofLambda(source, node) ?? [],
  );
  return [...routinesIn(source), ...lambdas].findLast(holds);
}
