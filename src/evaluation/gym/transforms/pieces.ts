// The pieces of a function that can move into a helper: the statements from some point on, and a single value.
import { descendants, inner, type Node, operands } from '../../../source/syntax-tree.js';
import type { Edit } from '../../../program/text-edit.js';
import { conditionOf } from '../bugs/bug-type.js';
import { isBlock, pathTo } from '../source/reader.js';
import { type Fork, MARK } from '../source/template.js';
import { isChanged, isPointedAt, localsOf, usesOf, type Variable, variablesAt } from '../source/variables.js';
import { declare, type Helper, type Surgery, spanOf, type Typed } from './surgery.js';

export interface Tail {
  readonly head: readonly Node[];
  readonly statements: readonly Node[];
  /** What it uses of the variables before it. */
  readonly live: readonly (Typed & Pick<Variable, 'isParam'>)[];
  /** Declared before it and first used in it, so their declarations move along. */
  readonly moved: readonly Variable[];
}

export interface Value {
  readonly node: Node;
  readonly statement: Node;
  readonly type: string;
  readonly isCondition: boolean;
  /** Whether it is worked out once, before all else in a statement of a block. */
  readonly canHoist: boolean;
  readonly holdsBug: boolean;
  /** What a helper needs for it, or undefined if none can work it out. */
  readonly inputs: readonly Typed[] | undefined;
}

const isTyped = (variable: Variable): variable is Variable & Typed => variable.type !== undefined;
const holds = ({ start, end }: Node, fork: Fork): boolean => start <= fork.start && fork.end <= end;
const has = (nodes: readonly Node[], type: RegExp): boolean =>
  nodes.flatMap(descendants).some((each) => type.test(each.type));

/** Those that hold the bug, the longest first. */
export function tailsOf(surgery: Surgery, fork: Fork): Tail[] {
  const { body, params } = surgery.host;
  const last = body.children.findIndex((each) => holds(each, fork));
  return body.children.slice(0, last + 1).flatMap((first, index): Tail[] => {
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
        surgery.language !== 'c++',
    );
    const needed = used.filter((each) => !moved.includes(each));
    const isAliased = ({ name }: Variable): boolean => isPointedAt(name, head);
    if (!surgery.captures && needed.some((each) => !isTyped(each))) return [];
    if (surgery.language === 'c' && needed.some(isAliased)) return [];
    const live = needed
      .filter(isTyped)
      .map((each) => ({ ...surgery.carried(each, isAliased(each)), isParam: each.isParam }));
    return [{ head, statements, live, moved }];
  });
}

/** The body of a helper that does what the tail did. It takes the moved declarations out of the host. */
export function bodyOf(surgery: Surgery, { statements, moved }: Tail, edits: readonly Edit[] = []): string {
  for (const { declaration } of moved) surgery.remove(declaration);
  return [...moved.filter(isTyped).map((each) => `${declare(each)};`), surgery.lift(spanOf(statements), edits)].join(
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

function valueIn(surgery: Surgery, statement: Node): Pick<Value, 'node' | 'type' | 'isCondition'> | undefined {
  const condition = /^(if|while)_statement$/.test(statement.type) ? conditionOf(statement) : undefined;
  if (condition)
    return { node: condition, isCondition: true, type: { java: 'boolean', c: 'int', 'c++': 'bool' }[surgery.language] };
  const [local] = statement.type.endsWith('declaration') ? localsOf(statement) : [];
  const [node, type] =
    statement.type === 'return_statement'
      ? [operands(statement)[0], surgery.host.result]
      : local?.isAlone
        ? [local.value, local.type]
        : [];
  return node && type !== undefined && !/_list$|initializer|lambda/.test(node.type) && !/&$|^void$/.test(type)
    ? { node, type, isCondition: false }
    : undefined;
}

/** The conditions, initialisers and results of the host. The one that holds the bug comes first, and then the nearest. */
export function valuesOf(surgery: Surgery, fork: Fork): Value[] {
  const { body, params } = surgery.host;
  const values = descendants(body).flatMap((statement): Value[] => {
    const value = valueIn(surgery, statement);
    const path = value ? pathTo(body, statement) : [];
    if (!value || (fork.kind === 'statement' && fork.start <= statement.start && statement.end <= fork.end)) return [];
    if (path.some(({ type }) => /^(lambda_expression|class_body)$/.test(type))) return [];
    const used = variablesAt(body, params, value.node).filter(({ name }) => usesOf(name, [value.node]).length > 0);
    const isPassed = (each: Variable): boolean =>
      !isChanged(each.name, [value.node]) && (isTyped(each) || surgery.captures);
    return [
      {
        ...value,
        statement,
        holdsBug: holds(value.node, fork),
        canHoist: statement.type !== 'while_statement' && isBlock(path[path.indexOf(statement) - 1]),
        inputs: used.every(isPassed) ? used.filter(isTyped).map((each) => surgery.carried(each)) : undefined,
      },
    ];
  });
  const distance = ({ holdsBug, node }: Value): number => (holdsBug ? -1 : Math.abs(node.start - fork.start));
  return values.sort((a, b) => distance(a) - distance(b));
}

/** As an expression of its type. A C or C++ condition may be a pointer or a wide number. */
export function expressionOf(surgery: Surgery, { node, isCondition }: Value): string {
  const isTruth = (each: Node): boolean =>
    each.text.startsWith(MARK) && each.type === 'call_expression'
      ? operands(each.children.at(-1)).every(isTruth)
      : /^([=!<>]=|[<>!]|&&|\|\|)$/.test(inner(each).operator ?? '');
  const text = surgery.lift(node);
  if (!isCondition || surgery.language === 'java' || isTruth(node)) return text;
  return surgery.language === 'c' ? `(${text}) != 0` : `static_cast<bool>(${text})`;
}

export function getterFor(surgery: Surgery, value: Value): Helper {
  const name = surgery.names.helper(value.isCondition ? 'test' : 'value');
  return { name, result: value.type, params: value.inputs ?? [], body: `return ${expressionOf(surgery, value)};` };
}

/** The statement of a block before which a lambda for the value can stand. */
export function anchorOf({ host }: Surgery, { statement }: Value): Node {
  const path = pathTo(host.body, statement);
  return path.findLast((_, index) => isBlock(path[index - 1])) ?? statement;
}
