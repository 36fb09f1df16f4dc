// Finds the program in an answer, however it is wrapped, and cuts it into statements and chunks.
import { withoutComments } from '../../program/c-source.js';
import { contentId } from '../../program/content-id.js';
import { identifiersIn } from '../../program/words.js';
import { conditionsIn, type QuotedCondition } from './assertions.js';
import { bestBlockIn, withoutProse } from './code.js';
import { indented, terminated } from './layout.js';
import { callIn, type ProgramContext, straighten } from './straighten.js';
import {
  calledIn,
  calleeOf,
  child,
  type Node,
  nameDeclaredBy,
  operands,
  type Parse,
} from '../../source/syntax-tree.js';

interface ProgramStatement {
  readonly node: Node;
  /** The step marker or other comment over it, without its delimiters. */
  readonly comment: string;
  readonly opensChunk: boolean;
}

/** An assertion, and how many statements come before it. */
export interface PlacedAssertion extends QuotedCondition {
  readonly after: number;
}

export interface ModelProgram {
  /** From its code, without comments and layout. */
  readonly id: string;
  /** The standard headers that it asked for. */
  readonly includes: readonly string[];
  /** Its own functions, types, variables and macros. */
  readonly prelude: readonly Node[];
  readonly statements: readonly ProgramStatement[];
  /** Those that stood among its statements. They are verified like any other. */
  readonly assertions: readonly PlacedAssertion[];
}

const LONGEST_CODE = 30_000;
const OPENING = /^(#\s*(include|define)|(static|typedef|struct|enum|const) |\w+[ *]+\w+ ?\(.*\)\s*\{)/m;
const MARKER = /^step\b/i;
const STANDARD = /^<(ctype|errno|float|inttypes|math|setjmp|stdarg|stdbool|stdint)\.h>$/;
/** With no markers, a chunk ends after so many statements that call something. */
const CALLS_PER_CHUNK = 4;

/** A block with `main` is the program, and otherwise the longest. */
function rankOf(block: string): number | undefined {
  if (block.length > LONGEST_CODE || !/\)\s*;/.test(block)) return undefined;
  return /\bmain\s*\(/.test(block) ? Infinity : block.length;
}

function entryOf(root: Node): Node | undefined {
  const functions = root.children.filter(({ type }) => type === 'function_definition');
  return functions.find((each) => nameDeclaredBy(each) === 'main') ?? functions.at(-1);
}

function bodyOf(body: Node): Pick<ModelProgram, 'statements' | 'assertions'> {
  const statements: ProgramStatement[] = [];
  const assertions: PlacedAssertion[] = [];
  let comment = '';
  for (const [index, node] of body.children.entries()) {
    const before = body.children[index - 1];
    if (node.type === 'comment') {
      const isTrailing = before && !body.text.slice(before.end - body.start, node.start - body.start).includes('\n');
      if (!isTrailing && !MARKER.test(comment)) comment = node.text.replace(/^\/[*/]+\s*|\s*\*+\/$/g, '');
    } else if (calleeOf(callIn(node)) === 'assert') {
      const beside = /^[ \t]*(\/\*[^]*?\*\/|\/\/.*)/.exec(body.text.slice(node.end - body.start))?.[0] ?? '';
      const [found] = conditionsIn(`/* ${comment} */\n${node.text}${beside}`);
      if (found) assertions.push({ ...found, after: statements.length });
      comment = MARKER.test(comment) ? comment : '';
    } else {
      statements.push({ node, comment: comment.includes('"') ? '' : comment, opensChunk: MARKER.test(comment) });
      comment = '';
    }
  }
  return { statements, assertions };
}

/** All that stands outside the entry, made private to the file. Prototypes of others' functions go. */
function preludeOf(parse: Parse, root: Node, spent: readonly Node[]): Node[] {
  const others = operands(root).filter(
    (each) => !spent.includes(each) && each.type !== 'preproc_include' && each.type !== 'ERROR',
  );
  const defined = others.filter(({ type }) => type === 'function_definition').map(nameDeclaredBy);
  return others.flatMap((each) => {
    const isPrototype = each.type === 'declaration' && /^[^=(]*\w\s*\([^*]/.test(each.text);
    if (isPrototype && !defined.includes(nameDeclaredBy(each))) return [];
    const isPublic = /^(declaration|function_definition)$/.test(each.type) && !/^(static|extern)\b/.test(each.text);
    return isPublic ? operands(parse(`static ${each.text}`)) : [each];
  });
}

/** Undefined if the answer holds no code. Whether that code is valid is for the compiler to say. */
export function readProgram(reader: ProgramContext, answer: string): ModelProgram | undefined {
  const { parse } = reader;
  const block = bestBlockIn(answer, rankOf);
  if (block === undefined) return undefined;
  const code = block.replaceAll('\\\n', '');
  const asGiven = parse(code);
  const whole = asGiven.hasError ? parse(withoutProse(code, OPENING)) : asGiven;
  const root = entryOf(whole) ? whole : parse(`int main(void) {\n${block.replace(/^\s*#\s*include.*/gm, '')}\n}`);
  const entry = entryOf(root);
  const body = child(entry, 'body');
  if (!entry || !body) return undefined;
  const straight = straighten(reader, root, body);
  const isUsed = (helper: Node): boolean =>
    [
      straight.body,
      ...root.children.filter(
        (each) => each.type === 'function_definition' && each !== entry && !straight.inlined.has(each),
      ),
    ].some(({ text }) => identifiersIn(withoutComments(text)).includes(nameDeclaredBy(helper)));
  const prelude = preludeOf(parse, root, [entry, ...[...straight.inlined].filter((each) => !isUsed(each))]);
  const { statements, assertions } = bodyOf(straight.body);
  const parts = [...prelude, ...statements.map(({ node }) => node)].map(({ text }) => withoutComments(text));
  return {
    id: contentId([parts.join(' ').replace(/\s+/g, ' '), assertions]),
    includes: whole.children.flatMap((each) => STANDARD.exec(child(each, 'path')?.text ?? '')?.[0] ?? []),
    prelude,
    statements,
    assertions,
  };
}

export const codeOf = ({ prelude, statements }: ModelProgram): Node[] => [
  ...prelude,
  ...statements.map(({ node }) => node),
];

/** The program, or its statements from `start` up to `end`, as a prompt shows it. */
export function listing(
  { prelude, statements }: ModelProgram,
  assertions: readonly { readonly node: Node; readonly after: number }[] = [],
  start = 0,
  end?: number,
): string {
  const lines = statements
    .slice(start, end)
    .flatMap(({ node, comment }, index) => [
      ...(comment ? [`/* ${comment} */`] : []),
      node.text,
      ...assertions.filter(({ after }) => after === start + index + 1).map((each) => `assert(${each.node.text});`),
    ]);
  const opens = start === 0 && (end === undefined || lines.length > 0);
  const opening = opens ? [...prelude.map((node) => terminated(node, node.text)), 'int main(void) {'] : [];
  return [...opening, ...lines.map(indented), ...(end === undefined ? ['    return 0;', '}'] : [])].join('\n');
}

/** For each chunk, the number of statements up to its end. */
export function chunkEnds({ statements }: ModelProgram): number[] {
  const marked = statements.flatMap(({ opensChunk }, index) => (opensChunk && index > 0 ? [index] : []));
  const calling = statements.flatMap(({ node }, index) => (calledIn(node).length > 0 ? [index + 1] : []));
  const counted = calling.filter(
    (_, index) => index % CALLS_PER_CHUNK === CALLS_PER_CHUNK - 1 || index === calling.length - 2,
  );
  return [...new Set([...(marked.length > 0 ? marked : counted), statements.length])];
}
