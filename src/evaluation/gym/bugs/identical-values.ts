import { child, type Node, operands } from '../../../source/syntax-tree.js';
import { isCall, textOf } from '../source/parser.js';
import { type BugType, hasEffect, nodesOf, replacing, sidesOf } from './bug-type.js';

const isConstant = ({ type, text }: Node): boolean =>
  /literal|^(null|nullptr|true|false|sizeof_expression)$/.test(type) || /^-?\s*\d|(^|\.|::)[A-Z][A-Z\d_]+$/.test(text);

function comparedBy(node: Node): (Node | undefined)[] {
  if (!isCall(node)) return /^([=!<>]=|[<>])$/.test(node.operator ?? '') ? sidesOf(node) : [];
  const name = (child(node, 'name') ?? child(node, 'function'))?.text ?? '';
  const args = operands(child(node, 'arguments'));
  if (!/equal|compare|cmp/i.test(name)) return [];
  return args.length === 1 ? [child(node, 'object'), ...args] : args;
}

export const IDENTICAL_VALUES: BugType = {
  id: 'identical-values',
  title: 'Comparison of Identical Values',
  category: 'API contract',
  description: 'A comparison has the same value on both sides, where two different ones were meant.',
  sitesIn(routine) {
    const { source } = routine;
    return nodesOf(routine, /^(binary_expression|call_expression|method_invocation)$/).flatMap((node) => {
      const [left, right] = comparedBy(node);
      if (!left || !right || isConstant(left) || isConstant(right) || hasEffect(node) || left.text === right.text)
        return [];
      const buggy =
        source.text.slice(node.start, right.start) + textOf(source, left) + source.text.slice(right.end, node.end);
      return replacing(routine, node, buggy);
    });
  },
};
