// Parameters and local variables, with their types as the text declares them.
import { child, descendants, type Node, operands } from '../../../source/syntax-tree.js';
import { pathTo } from './parser.js';

export interface DeclaredVariable {
  readonly name: string;
  /** What stands before the name. Undefined for `auto`, a C array, a static and the like, which cannot be passed on. */
  readonly type: string | undefined;
  readonly isParam: boolean;
  readonly declaration: Node;
  /** Its initialiser. */
  readonly value: Node | undefined;
  /** Whether the declaration has no other variable. */
  readonly isAlone: boolean;
}

const DECLARATION =
  /^(declaration|local_variable_declaration|(optional_)?parameter_declaration|(catch_)?formal_parameter|spread_parameter|resource|enhanced_for_statement|for_range_loop)$/;
/** What these nodes declare is in scope in the statement around them. */
const HEAD =
  /^(condition_clause|init_statement|resource_specification|parameter_list|formal_parameters|lambda_declarator|abstract_function_declarator)$/;
const UNTYPED = /\b(auto|var|static|extern|decltype|va_list|constexpr|thread_local)\b|[{(]|\.\.\./;

const tidy = (text: string): string =>
  text
    .replace(/\bregister\b|\s+/g, ' ')
    .replace(/ +/g, ' ')
    .trim();

function declaredBy(declaration: Node, isParam: boolean): DeclaredVariable[] {
  if (!DECLARATION.test(declaration.type)) return [];
  const declarators = declaration.children.filter(
    ({ field, type }) => field === 'declarator' || field === 'name' || type === 'variable_declarator',
  );
  const before = (node: Node, end: number): string => node.text.slice(0, end - node.start);
  const isJava = !/^(declaration|for_range_loop)$|parameter_declaration$/.test(declaration.type);
  const specifiers = isJava
    ? child(declaration, 'type')?.text
    : before(declaration, declarators[0]?.start ?? 0).replace(/^for\s*\(/, '');
  return declarators.flatMap((whole) => {
    const isNamed = /^(init|variable)_declarator$/.test(whole.type);
    const declarator = (isNamed && (child(whole, 'declarator') ?? child(whole, 'name'))) || whole;
    const name = descendants(declarator).find(({ type }) => type === 'identifier');
    if (!name) return [];
    const type = tidy(`${specifiers ?? 'var'} ${before(declarator, name.start)}`);
    const isPlain = name.end === declarator.end && !child(whole, 'dimensions') && !child(declaration, 'dimensions');
    return {
      ...{ name: name.text, isParam, declaration, isAlone: declarators.length === 1 },
      type: isPlain && !UNTYPED.test(type) ? type : undefined,
      value: child(whole, 'value') ?? child(declaration, 'value'),
    };
  });
}

export const parametersIn = (list: Node | undefined): DeclaredVariable[] =>
  operands(list).flatMap((each) => declaredBy(each, true));
export const localsOf = (statement: Node): DeclaredVariable[] => declaredBy(statement, false);

/** The variables in scope where `place` begins. An inner one hides an outer of the same name. */
export function variablesAt(
  body: Node,
  params: readonly DeclaredVariable[],
  place: Pick<Node, 'start' | 'end'>,
): DeclaredVariable[] {
  const within = (node: Node): DeclaredVariable[] =>
    HEAD.test(node.type) || node.type.startsWith('preproc_') ? node.children.flatMap(within) : localsOf(node);
  const locals = pathTo(body, place).flatMap((node) => [
    ...(/^(enhanced_for_statement|for_range_loop)$/.test(node.type) && node.start < place.start ? localsOf(node) : []),
    ...node.children
      .filter(({ end, type }) => end <= place.start && !/_(statement|loop)$/.test(type.replace('init_statement', '')))
      .flatMap(within),
  ]);
  return [...new Map([...params, ...locals].map((each) => [each.name, each])).values()];
}

/** Where the variable is named, and not a field or a method of the same name. */
export function usesOf(name: string, nodes: readonly Node[]): Node[] {
  const visit = (node: Node, parent?: Node): Node[] => {
    const isMember =
      node.field === 'field' ||
      (node.field === 'name' && /^(method_invocation|qualified_identifier)$/.test(parent?.type ?? ''));
    if (/^(type_)?identifier$/.test(node.type))
      return node.text === name && !isMember && parent?.type !== 'struct_specifier' ? [node] : [];
    return node.children.flatMap((each) => visit(each, node));
  };
  return nodes.flatMap((node) => visit(node));
}

const unbracketed = (node: Node | undefined): Node | undefined =>
  node?.type === 'parenthesized_expression' ? unbracketed(operands(node)[0]) : node;

/** Whether its address, or that of a part of it, is taken. */
export const isPointedAt = (name: string, nodes: readonly Node[]): boolean =>
  nodes
    .flatMap(descendants)
    .some(
      (each) =>
        each.operator === '&' &&
        each.type === 'pointer_expression' &&
        new RegExp(`^${name}\\b(?!\\s*(->|\\[))`).test(unbracketed(operands(each)[0])?.text ?? ''),
    );

export const isChanged = (name: string, nodes: readonly Node[]): boolean =>
  isPointedAt(name, nodes) ||
  nodes
    .flatMap(descendants)
    .some(
      (each) => /^(assignment|update)_expression$/.test(each.type) && unbracketed(operands(each)[0])?.text === name,
    );

export const isWholeNumber = (type: string | undefined): boolean =>
  /^(const )?((un)?signed ?)?(short ?|long ?)*(int|char|byte|(std::)?(s?size|ptrdiff|u?int\d+)_t)?$/.test(type || '?');
const isTruth = (type: string | undefined): boolean => /^(const )?bool(ean)?$/.test(type ?? '');
export const isPointer = (type: string | undefined): boolean => /\*\s*(const)?$/.test(type ?? '');
/** It can be copied with no effect. */
export const isScalar = (type: string | undefined): boolean =>
  isWholeNumber(type) || isTruth(type) || isPointer(type) || /^(const )?(float|double)$/.test(type ?? '');
