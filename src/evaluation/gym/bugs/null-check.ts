import { child, inner, type Node, operands } from '../../../source/syntax-tree.js';
import { pathTo, textOf } from '../source/parser.js';
import type { ParsedFunction } from '../source/routines.js';
import { isPointer, variablesAt } from '../source/variables.js';
import {
  type BugType,
  conditionOf,
  hasEffect,
  NULL_SYMPTOM,
  nodesOf,
  replacing,
  type InjectionSite,
  sidesOf,
} from './bug-type.js';

/** True if the expression holds for a null alone, false if for all else, and undefined if it is no such check. */
function holdsForNull(routine: ParsedFunction, whole: Node | undefined): boolean | undefined {
  if (!whole || hasEffect(whole)) return undefined;
  const node = inner(whole);
  if (node.operator === '!') {
    const negated = holdsForNull(routine, operands(node)[0]);
    return negated === undefined ? undefined : !negated;
  }
  if (/^[=!]=$/.test(node.operator ?? ''))
    return sidesOf(node).some((side) => /^(null|nullptr|(\w+_)?NULL)$/.test(side?.text ?? ''))
      ? node.operator === '=='
      : undefined;
  const variable =
    node.type === 'identifier'
      ? variablesAt(routine.body, routine.params, node).find(({ name }) => name === node.text)
      : undefined;
  return isPointer(variable?.type) ? false : undefined;
}

function weakened(routine: ParsedFunction, node: Node): InjectionSite[] {
  const [left, right] = sidesOf(node);
  const isNull = node.operator === '||' ? true : node.operator === '&&' ? false : undefined;
  if (!left || !right || isNull === undefined) return [];
  // With a null, a guard of this kind takes its branch.
  const guard = pathTo(routine.body, node).findLast(({ type }) => type.endsWith('_statement'));
  const needs = (isNull && guard?.type === 'if_statement' && child(guard, 'consequence')) || node;
  return [
    ...(holdsForNull(routine, left) === isNull ? replacing(routine, node, textOf(routine.source, right), needs) : []),
    ...(holdsForNull(routine, right) === isNull ? replacing(routine, node, textOf(routine.source, left), needs) : []),
  ];
}

function dropped(routine: ParsedFunction, node: Node): InjectionSite[] {
  const [isNull, then, otherwise] = [
    holdsForNull(routine, conditionOf(node)),
    child(node, 'consequence'),
    child(node, 'alternative'),
  ];
  if (isNull === undefined || !then) return [];
  if (node.type !== 'if_statement')
    return otherwise ? replacing(routine, node, textOf(routine.source, isNull ? otherwise : then)) : [];
  if (otherwise) return [];
  if (isNull) return replacing(routine, node, '', then);
  const [only, more] = then.type.endsWith('_statement') && then.type !== 'compound_statement' ? [then] : operands(then);
  return only && !more && !only.text.includes('\n') ? replacing(routine, node, textOf(routine.source, only)) : [];
}

export const NULL_CHECK: BugType = {
  id: 'null-dereference',
  title: 'Intra-Function Null Dereference',
  category: 'Value flow',
  description: 'A check for null is missing or too weak, so a null is dereferenced.',
  symptom: NULL_SYMPTOM,
  sitesIn: (routine) => [
    ...nodesOf(routine, /^binary_expression$/).flatMap((node) => weakened(routine, node)),
    ...nodesOf(routine, /^(if_statement|ternary_expression|conditional_expression)$/).flatMap((node) =>
      dropped(routine, node),
    ),
  ],
};
