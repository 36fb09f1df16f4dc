// The parts of a function that can move into a helper: a tail, which is its statements from some point on, or a single value.
import { descendants, inner, type Node, operands } from '../../../source/syntax-tree.js';
import type { Edit } from '../../../program/text-edit.js';
import { conditionOf } from '../bugs/bug-type.js';
import { isBlock, pathTo } from '../source/parser.js';
import { type BugMark, MARK } from '../source/template.js';
import { isChanged, isPointedAt, localsOf, usesOf, type DeclaredVariable, variablesAt } from '../source/variables.js';
import { declare, type HelperFunction, type FunctionEditor, spanOf, type TypedName } from './function-editor.js';

export interface FunctionTail {
  readonly head: readonly Node[];
  readonly statements: readonly Node[];
  /** What it uses of the variables before it. */
  readonly live: readonly (TypedName & Pick<DeclaredVariable, 'isParam'>)[];
  /** Declared before it and first used in it, so their declarations move along. */
  readonly moved: readonly DeclaredVariable[];
}

export interface ExtractableValue {
  readonly node: Node;
  readonly statement: Node;
  readonly type: string;
  readonly isCondition: boolean;
  /** Whether it is worked out once, before all else in a statement of a block. */
  readonly canHoist: boolean;
  readonly holdsBug: boolean;
  /** What a helper needs for it, or undefined if none can work it out. */
  readonly inputs: readonly TypedName[] | undefined;
}

const isTyped = (variable: DeclaredVariable): variable is DeclaredVariable & TypedName => variable.type !== undefined;
const holds = ({ start, end }: Node, bug: BugMark): boolean => start <= bug.start && bug.end <= end;
const has = (nodes: readonly Node[], type: RegExp): boolean =>
  nodes.flatMap(descendants).some((each) => type.test(each.type));

/** The tails that hold the bug, the longest first. */
export function tailsOf(editor: FunctionEditor, bug: BugMark): FunctionTail[] {
  const { body, params } = editor.host;
  const last = body.children.findIndex((each) => holds(each, bug));
  return body.children.slice(0, last + 1).flatMap((first, index): FunctionTail[] => {
    const [head, statements] = [body.children.slice(0, index), body.children.slice(index)];
    if (head.at(-1)?.type.endsWith('comment') || has(head, /^(goto|labeled)_statement$/)) return [];
    const used = variablesAt(body, params, first).filter(({ name }) => usesOf(name, statements).length > 0);
    const moved = used.filter(
      (each) =>
        !each.isParam &&
        !each.value &&
        each.isAlone &&
        isTyped(each) &&
        usesOf(each.name, head).length === 1 &&
        editor.language !== 'c++',
    );
    const needed = used.filter((each) => !moved.includes(each));
    const isAliased = ({ name }: DeclaredVariable): boolean => isPointedAt(name, head);
    if (!editor.captures && needed.some((each) => !isTyped(each))) return [];
    if (editor.language === 'c' && needed.some(isAliased)) return [];
    const live = needed
      .filter(isTyped)
      .map((each) => ({ ...editor.carried(each, isAliased(each)), isParam: each.isParam }));
    return [{ head, statements, live, moved }];
  });
}

/** The body of a helper that does what the tail did. It takes the moved declarations out of the host. */
export function bodyOf(
  editor: FunctionEditor,
  { statements, moved }: FunctionTail,
  edits: readonly Edit[] = [],
): string {
  for (const { declaration } of moved) editor.remove(declaration);
  return [...moved.filter(isTyped).map((each) => `${declare(each)};`), editor.lift(spanOf(statements), edits)].join(
    '\n',
  );
}

/** Edits that spell each use of the variables anew. Undefined if one of the names is declared again there. */
export function respelled(
  names: readonly string[],
  nodes: readonly Node[],
  spell: (name: string) => string,
): Edit[] | undefined {
  const declared = nodes.flatMap(descendants).flatMap(localsOf);
  if (declared.some(({ name }) => names.includes(name))) return undefined;
  return names.flatMap((name) => usesOf(name, nodes).map(({ start, end }) => ({ start, end, text: spell(name) })));
}

function valueIn(
  editor: FunctionEditor,
  statement: Node,
): Pick<ExtractableValue, 'node' | 'type' | 'isCondition'> | undefined {
  const condition = /^(if|while)_statement$/.test(statement.type) ? conditionOf(statement) : undefined;
  if (condition)
    return { node: condition, isCondition: true, type: { java: 'boolean', c: 'int', 'c++': 'bool' }[editor.language] };
  const [local] = statement.type.endsWith('declaration') ? localsOf(statement) : [];
  const [node, type] =
    statement.type === 'return_statement'
      ? [operands(statement)[0], editor.host.result]
      : local?.isAlone
        ? [local.value, local.type]
        : [];
  return node && type !== undefined && !/_list$|initializer|lambda/.test(node.type) && !/&$|^void$/.test(type)
    ? { node, type, isCondition: false }
    : undefined;
}

/** The conditions, initialisers and results of the host. The one that holds the bug comes first, and then the nearest. */
export function valuesOf(editor: FunctionEditor, bug: BugMark): ExtractableValue[] {
  const { body, params } = editor.host;
  const values = descendants(body).flatMap((statement): ExtractableValue[] => {
    const value = valueIn(editor, statement);
    const path = value ? pathTo(body, statement) : [];
    if (!value || (bug.kind === 'statement' && bug.start <= statement.start && statement.end <= bug.end)) return [];
    if (path.some(({ type }) => /^(lambda_expression|class_body)$/.test(type))) return [];
    const used = variablesAt(body, params, value.node).filter(({ name }) => usesOf(name, [value.node]).length > 0);
    const isPassed = (each: DeclaredVariable): boolean =>
      !isChanged(each.name, [value.node]) && (isTyped(each) || editor.captures);
    return [
      {
        ...value,
        statement,
        holdsBug: holds(value.node, bug),
        canHoist: statement.type !== 'while_statement' && isBlock(path[path.indexOf(statement) - 1]),
        inputs: used.every(isPassed) ? used.filter(isTyped).map((each) => editor.carried(each)) : undefined,
      },
    ];
  });
  const distance = ({ holdsBug, node }: ExtractableValue): number => (holdsBug ? -1 : Math.abs(node.start - bug.start));
  return values.sort((a, b) => distance(a) - distance(b));
}

/** The value as an expression of its type. A C or C++ condition needs converting, since it may be a pointer or a wide number. */
export function expressionOf(editor: FunctionEditor, { node, isCondition }: ExtractableValue): string {
  const isTruth = (each: Node): boolean =>
    each.text.startsWith(MARK) && each.type === 'call_expression'
      ? operands(each.children.at(-1)).every(isTruth)
      : /^([=!<>]=|[<>!]|&&|\|\|)$/.test(inner(each).operator ?? '');
  const text = editor.lift(node);
  if (!isCondition || editor.language === 'java' || isTruth(node)) return text;
  return editor.language === 'c' ? `(${text}) != 0` : `static_cast<bool>(${text})`;
}

export function getterFor(editor: FunctionEditor, value: ExtractableValue): HelperFunction {
  const name = editor.names.helper(value.isCondition ? 'test' : 'value');
  return { name, result: value.type, params: value.inputs ?? [], body: `return ${expressionOf(editor, value)};` };
}

/** The statement of a block before which a lambda for the value can stand. */
export function anchorOf({ host }: FunctionEditor, { statement }: ExtractableValue): Node {
  const path = pathTo(host.body, statement);
  return path.findLast((_, index) => isBlock(path[index - 1])) ?? statement;
}
