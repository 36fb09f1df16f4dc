// Finds the program in an answer, however it is wrapped, and cuts it into statements and chunks.
import { withoutComments } from '../../program/c-source.js';
import { contentId } from '../../program/content-id.js';
import { type Assertion, assertionsIn } from './assertions.js';
import { effectsIn } from './conditions.js';
import { indented, terminated } from './layout.js';
import { argumentsOf, calledIn, calleeOf, child, type Node, nameDeclaredBy, operands, type Parse } from './syntax.js';

export interface Statement {
  readonly node: Node;
  /** The step marker or other comment over it, without its delimiters. */
  readonly comment: string;
  readonly opensChunk: boolean;
}

/** An assertion, and how many statements come before it. */
export interface Placed extends Assertion {
  readonly after: number;
}

export interface Program {
  /** From its code, without comments and layout. */
  readonly id: string;
  /** The standard headers that it asked for. */
  readonly includes: readonly string[];
  /** Its own functions, types, variables and macros. */
  readonly prelude: readonly Node[];
  readonly statements: readonly Statement[];
  /** Those that stood among its statements. They are verified like any other. */
  readonly assertions: readonly Placed[];
}

const LONGEST_CODE = 30_000;
const MARKER = /^step\b/i;
const STANDARD = /^<(ctype|errno|float|inttypes|math|setjmp|stdarg|stdbool|stdint)\.h>$/;
const PRINTS = /^(printf|puts|putchar|perror|fflush)$/;
/** With no markers, a chunk ends after so many statements that call something. */
const CALLS_PER_CHUNK = 4;

/** The fenced blocks, the last of which may have been cut short, or else the whole answer. */
export function blocksIn(answer: string): string[] {
  const said = answer.replace(/<think>[^]*?(<\/think>|$)/g, '').replaceAll('\r\n', '\n');
  const fenced = [...said.matchAll(/^[ \t]*```.*\n([^]*?)(?:^[ \t]*```[ \t]*$|(?![^]))/gm)].map(
    ([, code = '']) => code,
  );
  return fenced.length > 0 ? fenced : [said];
}

/** Prose may stand before and after code that has no fence. */
function withoutProse(block: string): string {
  const start = block.search(/^(#\s*(include|define)|(static|typedef|struct|enum|const) |\w+[ *]+\w+ ?\(.*\)\s*\{)/m);
  const end = block.lastIndexOf('}');
  return start < 0 || end < start ? block : block.slice(start, end + 1);
}

function entryOf(root: Node): Node | undefined {
  const functions = root.children.filter(({ type }) => type === 'function_definition');
  const nameOf = (each: Node): string => nameDeclaredBy(child(each, 'declarator') ?? each);
  const main = functions.find((each) => nameOf(each) === 'main') ?? functions.at(-1);
  // A main that only calls the real test stands for that test.
  const [only, ...more] = operands(child(main, 'body')).flatMap(calledIn);
  const target = more.length === 0 ? functions.find((each) => nameOf(each) === only) : undefined;
  return target && /\(\s*(void)?\s*\)$/.test(child(target, 'declarator')?.text ?? '') ? target : main;
}

function isChatter(node: Node): boolean {
  const [call] = node.type === 'expression_statement' ? operands(node) : [];
  const name = calleeOf(call) ?? '';
  const prints = PRINTS.test(name) || (name === 'fprintf' && /^std(out|err)$/.test(argumentsOf(call)[0]?.text ?? ''));
  return prints && calledIn(node).length === 1;
}

function bodyOf(
  parse: Parse,
  body: Node,
  onlyLooks: (name: string) => boolean,
): Pick<Program, 'statements' | 'assertions'> {
  const statements: Statement[] = [];
  const assertions: Placed[] = [];
  const keep = (code: string): Node[] => operands(child(parse(`void f(void) { ${code} }`).children[0], 'body'));
  let comment = '';
  const add = (nodes: readonly Node[]): void => {
    for (const node of nodes) {
      statements.push({ node, comment, opensChunk: MARKER.test(comment) });
      comment = '';
    }
  };
  for (const [index, node] of body.children.entries()) {
    const isAssertion = node.type === 'expression_statement' && calleeOf(operands(node)[0]) === 'assert';
    const isEnd = node.type === 'return_statement' && operands(body).at(-1) === node;
    const before = body.children[index - 1];
    if (node.type === 'comment') {
      const isTrailing = before && !body.text.slice(before.end - body.start, node.start - body.start).includes('\n');
      if (!isTrailing && !MARKER.test(comment)) comment = node.text.replace(/^\/[*/]+\s*|\s*\*+\/$/g, '');
    } else if (isAssertion) {
      const around = body.text.slice(node.start - body.start).replace(/\n\s*[^\s/][^]*/, '');
      const [found] = assertionsIn(`/* ${comment} */\n${around.length > node.text.length ? around : node.text}`);
      if (found) assertions.push({ ...found, after: statements.length });
      comment = MARKER.test(comment) ? comment : '';
      // Such an assertion will be refused, but the program may depend on what it does.
      for (const effect of argumentsOf(operands(node)[0]).flatMap((each) => effectsIn(each, onlyLooks)))
        add(keep(`${effect.text};`));
    } else if (!isChatter(node) && !(isEnd && calledIn(node).length === 0)) {
      add(isEnd ? effectsIn(node, onlyLooks).flatMap(({ text }) => keep(`${text};`)) : [node]);
    }
  }
  return { statements, assertions };
}

/** All that stands outside the entry, made private to the file. Prototypes of others' functions go. */
function preludeOf(parse: Parse, root: Node, entry: Node): Node[] {
  const nameOf = (each: Node): string => nameDeclaredBy(child(each, 'declarator') ?? each);
  const others = operands(root).filter(
    (each) => each !== entry && nameOf(each) !== 'main' && each.type !== 'preproc_include' && each.type !== 'ERROR',
  );
  const defined = others.filter(({ type }) => type === 'function_definition').map(nameOf);
  return others.flatMap((each) => {
    const isPrototype = each.type === 'declaration' && /^[^=(]*\w\s*\([^*]/.test(each.text);
    if (isPrototype && !defined.includes(nameOf(each))) return [];
    const isPublic = /^(declaration|function_definition)$/.test(each.type) && !/^(static|extern)\b/.test(each.text);
    return isPublic ? operands(parse(`static ${each.text}`)) : [each];
  });
}

/** Undefined if the answer holds no code. Whether that code is valid is for the compiler to say. */
export function readProgram(parse: Parse, answer: string, onlyLooks: (name: string) => boolean): Program | undefined {
  const blocks = blocksIn(answer).filter((block) => block.length <= LONGEST_CODE && /\)\s*;/.test(block));
  const block =
    blocks.findLast((each) => /\bmain\s*\(/.test(each)) ?? blocks.toSorted((a, b) => b.length - a.length)[0];
  if (block === undefined) return undefined;
  const code = block.replaceAll('\\\n', '');
  const asGiven = parse(code);
  const whole = asGiven.hasError ? parse(withoutProse(code)) : asGiven;
  const root = entryOf(whole) ? whole : parse(`int main(void) {\n${block.replace(/^\s*#\s*include.*/gm, '')}\n}`);
  const entry = entryOf(root);
  const body = child(entry, 'body');
  if (!entry || !body) return undefined;
  const prelude = preludeOf(parse, root, entry);
  const { statements, assertions } = bodyOf(parse, body, onlyLooks);
  const parts = [...prelude, ...statements.map(({ node }) => node)].map(({ text }) => withoutComments(text));
  return {
    id: contentId([parts.join(' ').replace(/\s+/g, ' '), assertions]),
    includes: whole.children.flatMap((each) => STANDARD.exec(child(each, 'path')?.text ?? '')?.[0] ?? []),
    prelude,
    statements,
    assertions,
  };
}

/** The program, or its statements from `start` up to `end`, as a prompt shows it. */
export function listing(
  { prelude, statements }: Program,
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
export function chunkEnds({ statements }: Program): number[] {
  const marked = statements.flatMap(({ opensChunk }, index) => (opensChunk && index > 0 ? [index] : []));
  const calling = statements.flatMap(({ node }, index) => (calledIn(node).length > 0 ? [index + 1] : []));
  const counted = calling.filter(
    (_, index) => index % CALLS_PER_CHUNK === CALLS_PER_CHUNK - 1 || index === calling.length - 2,
  );
  return [...new Set([...(marked.length > 0 ? marked : counted), statements.length])];
}
