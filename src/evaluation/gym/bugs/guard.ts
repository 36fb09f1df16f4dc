import { inner, type Node, operands } from '../../../source/syntax-tree.js';
import { isCall, type ParsedFile, textOf } from '../source/parser.js';
import { type BugType, conditionOf, nodesOf, replacing, sidesOf } from './bug-type.js';

const INSTEAD: Partial<Record<string, readonly string[]>> = {
  '==': ['!='],
  '!=': ['=='],
  '<': ['>=', '<='],
  '<=': ['>', '<'],
  '>': ['<=', '>='],
  '>=': ['<', '>'],
};

/** Each term of the condition, with each of its changes. */
function changesOf(source: ParsedFile, whole: Node | undefined): [Node, string][] {
  if (!whole) return [];
  const node = inner(whole);
  const [[left, right], [operand]] = [sidesOf(node), operands(node)];
  if (node.operator === '&&' || node.operator === '||') return [left, right].flatMap((side) => changesOf(source, side));
  if (node.operator === '!' && operand) return [[node, textOf(source, operand)]];
  if (isCall(node) || /^(identifier|field_access|field_expression)$/.test(node.type))
    return [[node, `!${textOf(source, node)}`]];
  if (!left || !right) return [];
  const between = source.text.slice(left.end, right.start);
  return (INSTEAD[node.operator ?? ''] ?? []).map((operator) => [
    node,
    textOf(source, left) + between.replace(node.operator ?? '', operator) + textOf(source, right),
  ]);
}

export const GUARD_INVERSION: BugType = {
  id: 'guard-inversion',
  title: 'Guard Predicate Inversion',
  category: 'Logic',
  description:
    'The condition of a guard is inverted or slightly changed, though not to a constant, so the wrong branch runs.',
  sitesIn: (routine) =>
    nodesOf(routine, /^if_statement$/)
      .flatMap((statement) => changesOf(routine.source, conditionOf(statement)))
      .flatMap(([node, buggy]) => replacing(routine, node, buggy)),
};
