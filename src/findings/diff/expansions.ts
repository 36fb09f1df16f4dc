// Whether two expansions of a macro mean the same. Its arguments are written $1, $2 and so on.
import { descendants, type Node, type Parse, parseExpression, respell } from '../../source/syntax-tree.js';

const BRACKETS = 'parenthesized_expression';
/** An operator beside one of these could take a part of it away. */
const LOOSE = /^(binary|conditional|assignment|comma|unary|pointer|cast)_expression$/;

/** Spells out the tree in place of the brackets that led to it. */
function grouped({ type }: Node, text: string): string {
  if (type === BRACKETS) return text.replace(/^\(|\)$/g, '');
  if (type.endsWith('_literal')) return text.replaceAll(' ', '\\040');
  return type.endsWith('_expression') ? `[${text}]` : text;
}

/** For each use of an argument: whether it is an operand with no brackets of its own. */
const bareArguments = ({ type, children }: Node): boolean[] =>
  children.flatMap((each) =>
    /^'\$\d+'$/.test(each.text) ? type.endsWith('_expression') && type !== BRACKETS : bareArguments(each),
  );

function read(parse: Parse, expansion: string): { meaning: string; unguarded: boolean[] } {
  // As a name, an argument in brackets could be taken for a cast.
  const text = expansion.replace(/(?<!\w)\$\d+\b/g, "'$&'");
  const root = parseExpression(parse, text) ?? parse(`void f() { ${text}; }`);
  const isLoose = descendants(root).some((each) => each.text === text && LOOSE.test(each.type));
  return { meaning: respell(root, grouped).replace(/\s/g, ''), unguarded: [isLoose, ...bareArguments(root)] };
}

/** Spaces and added brackets are no change. A lost bracket is one if some use of the macro needs it. */
export function isRespelling(parse: Parse, old: string, now: string): boolean {
  const [before, after] = [read(parse, old), read(parse, now)];
  return before.meaning === after.meaning && after.unguarded.every((is, index) => !is || before.unguarded[index]);
}
