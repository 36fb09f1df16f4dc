// The two bugs in a write to an array or a collection: a null in place of the element, and a wrong position.
import { child, descendants, type Node, operands } from '../../../source/syntax-tree.js';
import { textOf } from '../source/parser.js';
import type { ParsedFunction } from '../source/routines.js';
import { isPointer, isScalar, variablesAt } from '../source/variables.js';
import {
  type BugType,
  hasEffect,
  NULL_SYMPTOM,
  nodesOf,
  replacing,
  type InjectionSite,
  sidesOf,
  tight,
} from './bug-type.js';

interface ElementWrite {
  readonly node: Node;
  /** Empty for an assignment to an element. */
  readonly method: string;
  readonly collection: Node | undefined;
  readonly position: Node | undefined;
  readonly value: Node;
}

function storesIn(routine: ParsedFunction): ElementWrite[] {
  return nodesOf(routine, /^(assignment_expression|call_expression|method_invocation)$/).flatMap(
    (node): ElementWrite[] => {
      const [target, value] = sidesOf(node);
      if (target && value) {
        const index = child(target, 'index') ?? operands(child(target, 'indices'))[0];
        return index && node.operator === '='
          ? [{ node, method: '', collection: operands(target)[0], position: index, value }]
          : [];
      }
      const callee = child(node, 'function');
      const method = (child(node, 'name') ?? child(callee, 'field'))?.text ?? '';
      const [first, second, third] = operands(child(node, 'arguments'));
      if (!first || third || !/^(add|addLast|put|set|push|push_back)$/.test(method)) return [];
      // A receiver that is reached through a pointer is spelled in another way.
      const collection = callee?.operator === '->' ? undefined : (child(node, 'object') ?? child(callee, 'argument'));
      return [{ node, method, collection, position: second && first, value: second ?? first }];
    },
  );
}

const isRepeatable = (node: Node | undefined): node is Node =>
  node !== undefined &&
  !hasEffect(node) &&
  !descendants(node).some(({ type }) => /call|invocation|creation/.test(type));
const isLiteral = ({ type }: Node): boolean =>
  /literal|^(null|nullptr|true|false)$/.test(type) && type !== 'string_literal';

/** Whether the text leaves it open that the element is a pointer or a reference. */
function mayBeNull({ source, body, params }: ParsedFunction, { collection, value }: ElementWrite): boolean {
  const typeOf = (node: Node | undefined): string | undefined =>
    node?.type === 'cast_expression'
      ? child(node, 'type')?.text
      : node && variablesAt(body, params, node).find(({ name }) => name === node.text)?.type;
  const [own, around] = [typeOf(value), typeOf(collection)];
  if (source.language === 'java') return !isScalar(own) && !isScalar(around?.replace('[]', ''));
  if (own !== undefined) return isPointer(own);
  return around === undefined
    ? /^(call_expression|new_expression|string_literal)$/.test(value.type)
    : /\*.*[*>]/.test(around);
}

function withHoles(routine: ParsedFunction, { method, collection, position, value }: ElementWrite): InjectionSite[] {
  const { source } = routine;
  const nothing = { java: 'null', c: 'NULL', 'c++': 'nullptr' }[source.language];
  if (isLiteral(value) || /^(binary|update)_expression$/.test(value.type)) return [];
  const [element, isIndexed] = [tight(source, value), method === '' || method === 'set'];
  if (isIndexed)
    return isRepeatable(position) && !isLiteral(position)
      ? replacing(routine, value, `${tight(source, position)} == 1 ? ${nothing} : ${element}`)
      : [];
  return isRepeatable(collection)
    ? replacing(routine, value, `${textOf(source, collection)}.size() == 1 ? ${nothing} : ${element}`)
    : [];
}

export const NULL_ELEMENT: BugType = {
  id: 'null-element',
  title: 'Collection Element Null Dereference',
  category: 'Value flow',
  description:
    'One place leaves a null among the elements of an array or a collection, and another place dereferences it.',
  symptom: NULL_SYMPTOM,
  sitesIn: (routine) =>
    storesIn(routine).flatMap((store) => (mayBeNull(routine, store) ? withHoles(routine, store) : [])),
};

function misrouted(
  routine: ParsedFunction,
  { node, method, collection, position, value }: ElementWrite,
): InjectionSite[] {
  const { source } = routine;
  if (position && (method === '' || method === 'set' || method === 'add')) {
    const [at, number] = [tight(source, position), Number(position.text)];
    if (isLiteral(position)) return number > 0 ? replacing(routine, position, String(number - 1)) : [];
    return replacing(routine, position, isRepeatable(position) ? `${at} > 0 ? ${at} - 1 : 0` : `${at} / 2`);
  }
  if (!isRepeatable(collection) || position) return [];
  const [to, element] = [textOf(source, collection), textOf(source, value)];
  const calls: Partial<Record<string, string>> = {
    ...(source.language === 'java' && { add: `${to}.add(0, ${element})`, addLast: `${to}.addFirst(${element})` }),
    push_back: `(void)${to}.insert(${to}.begin(), ${element})`,
  };
  return calls[method] === undefined ? [] : replacing(routine, node, calls[method]);
}

export const MISROUTING: BugType = {
  id: 'misrouting',
  title: 'In-Bounds Collection Misrouting',
  category: 'Logic',
  description: 'A write to an array or a collection lands at a position that is legal, but wrong.',
  symptom: /^(?!.*(OutOfBounds|SIG))/,
  sitesIn: (routine) => storesIn(routine).flatMap((store) => misrouted(routine, store)),
};
