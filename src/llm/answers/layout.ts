// Small changes of spelling that make a model's statements fit a suite.
import { child, declaratorsOf, descendants, inner, type Node, nameDeclaredBy } from '../../source/syntax-tree.js';

/** Only these are safe to turn round: with NaN, `a < b` and `a >= b` are both false. */
const OPPOSITES: Readonly<Record<string, string>> = { '==': '!=', '!=': '==' };

export function opposite(condition: Node): string {
  const node = inner(condition);
  const [left, right, argument] = ['left', 'right', 'argument'].map((field) => child(node, field));
  const turned = OPPOSITES[node.operator ?? ''];
  if (node.operator === '!' && argument) return inner(argument).text;
  if (left && right && turned) return `${left.text} ${turned} ${right.text}`;
  return /^(identifier|call_expression)$/.test(node.type) ? `!${node.text}` : `!(${node.text})`;
}

/** One level in, with later lines moved along with the first. */
export function indented(text: string): string {
  const [first = '', ...rest] = text.replaceAll('\t', '    ').split('\n');
  const margin = Math.min(4, ...rest.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return [first, ...rest.map((line) => line.slice(margin))].map((line) => `    ${line}`.trimEnd()).join('\n');
}

/** For C89: the part of a statement that must open its block, and the part that stays in place. */
export function hoisted(
  node: Node,
  spell: (part: Node) => string,
  isAlwaysSplit = false,
): { declaration: string; rest: string } {
  const counter = node.type === 'for_statement' ? child(node, 'initializer') : undefined;
  if (counter?.type === 'declaration') {
    const { declaration, rest } = hoisted(counter, spell, true);
    return { declaration, rest: spell(node).replace(spell(counter), () => rest.replaceAll(';\n', ', ') || ';') };
  }
  if (node.type !== 'declaration') return { declaration: '', rest: spell(node) };
  const declarators = declaratorsOf(node);
  const type = node.text.slice(0, (declarators[0]?.start ?? node.end) - node.start);
  const parts = declarators.map((declarator) => {
    const [shape, value] = [child(declarator, 'declarator'), child(declarator, 'value')];
    const isFixed =
      !isAlwaysSplit &&
      value &&
      descendants(value).every((each) => each.type !== 'identifier' || /^[A-Z\d_]+$/.test(each.text));
    const isScalar = value?.type !== 'initializer_list' && !shape?.text.includes('[');
    return shape && value && !isFixed && isScalar && !/\bstatic\b/.test(type)
      ? { declared: shape.text, assigned: `${nameDeclaredBy(shape)} = ${spell(value)};` }
      : { declared: spell(declarator), assigned: undefined, isStuck: value && !isFixed && !/\bstatic\b/.test(type) };
  });
  if (parts.some(({ isStuck }) => isStuck)) return { declaration: '', rest: spell(node) };
  const isAssigned = parts.some(({ declared, assigned }) => assigned && !declared.startsWith('*'));
  return {
    declaration: `${isAssigned ? type.replace(/\bconst\s+/, '') : type}${parts.map(({ declared }) => declared).join(', ')};`,
    rest: parts.flatMap(({ assigned }) => assigned ?? []).join('\n'),
  };
}

/** The grammar leaves the semicolon after a struct's definition outside it. */
export const terminated = ({ type }: Node, text: string): string =>
  type.endsWith('_specifier') ? `${text};` : text.trimEnd();
