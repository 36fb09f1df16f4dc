// Models write tests as people do: in several functions, with printing, blocks and `goto cleanup`.
// This rewrites such a body as one run of statements, in which every way of giving up is a return.
import { declare } from '../../program/api.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { identifiersIn } from '../../program/words.js';
import { effectsIn } from './conditions.js';
import { opposite } from './layout.js';
import {
  argumentsOf,
  calledIn,
  calleeOf,
  child,
  declaratorsOf,
  type Node,
  nameDeclaredBy,
  numberOf,
  operands,
  type Parse,
  respell,
  uncast,
} from '../../source/syntax-tree.js';

/** All that it takes to read a model's C. */
export interface ProgramContext {
  readonly parse: Parse;
  readonly spec: ApiSpec;
  /** Whether a function of the library changes nothing. */
  readonly isObserver: (name: string) => boolean;
}

const PRINTS = /^(printf|puts|putchar|perror|fflush)$/;
const DEEPEST = 4;

export const callIn = (statement: Node): Node | undefined =>
  statement.type === 'expression_statement' ? operands(statement).find(calleeOf) : undefined;

const blockOf = (parse: Parse, code: string): Node | undefined =>
  child(parse(`void f(void) {\n${code}\n}`).children[0], 'body');

/** What printing does besides print. */
function withoutPrinting(statement: Node): string | undefined {
  const call = callIn(statement);
  const [name, args] = [calleeOf(call) ?? '', argumentsOf(call)];
  const stream = name === 'fflush' || name === 'fprintf' ? args[0]?.text : name === 'fputs' ? args[1]?.text : undefined;
  if (stream === undefined ? !PRINTS.test(name) : !/^std(out|err)$/.test(stream)) return undefined;
  const effects = args.flatMap((each) => effectsIn(each, () => false)).map(({ text }) => `${text};`);
  return statement.field === undefined ? effects.join(' ') : `{ ${effects.join(' ')} }`;
}

class Straightener {
  readonly inlined = new Set<Node>();
  private readonly declared = new Set<string>();
  private readonly taken: Set<string>;

  constructor(
    private readonly reader: ProgramContext,
    private readonly root: Node,
  ) {
    this.taken = new Set([...identifiersIn(root.text), ...reader.spec.api.identifiers]);
  }

  private fresh(wish: string): string {
    let name = wish;
    for (let count = 2; this.taken.has(name); count++) name = `${wish}${count}`;
    this.taken.add(name);
    return name;
  }

  /** An assertion may have no side effect, so a call that acts gets a statement of its own. */
  private assertion(node: Node, call: Node, remark: string): string {
    const { spec, isObserver: onlyObserverCalls } = this.reader;
    const effects = argumentsOf(call).flatMap((each) => effectsIn(each, onlyObserverCalls));
    const before: string[] = [];
    const text = respell(node, (part) => {
      if (!effects.includes(part)) return undefined;
      const result = spec.find(calleeOf(part) ?? '')?.operation.result;
      const name = result && result.kind !== 'void' ? this.fresh('result') : undefined;
      before.push(result && name ? `${declare(result, name)} = ${part.text};` : `${part.text};`);
      return name;
    });
    return [...before, ...(before.length > 0 && remark ? [remark] : []), text].join('\n');
  }

  private helperFor(call: Node | undefined): Node | undefined {
    const isIt = (each: Node): boolean =>
      each.type === 'function_definition' && nameDeclaredBy(each) === calleeOf(call);
    return call && argumentsOf(call).length === 0 ? this.root.children.find(isIt) : undefined;
  }

  private statement(node: Node, isLast: boolean, depth: number, remark = ''): string {
    const [first] = operands(node);
    const call = node.type === 'return_statement' && isLast ? operands(node).find(calleeOf) : callIn(node);
    const helper = depth < DEEPEST ? this.helperFor(call) : undefined;
    const [condition, body] = [child(node, 'condition'), child(helper, 'body') ?? child(node, 'consequence')];
    if (helper && body) {
      this.inlined.add(helper);
      return `/* step: ${nameDeclaredBy(helper)
        .replace(/^test_?/, '')
        .replaceAll('_', ' ')} */\n${this.block(body, depth + 1)}`;
    }
    if (call && calleeOf(call) === 'assert') return this.assertion(node, call, remark);
    if (node.type === 'compound_statement') return this.block(node, depth + 1);
    if (node.type === 'labeled_statement')
      return operands(node)
        .slice(1)
        .map((each) => this.statement(each, isLast, depth))
        .join('\n');
    if (
      node.type === 'if_statement' &&
      condition &&
      body &&
      !child(node, 'alternative') &&
      calledIn(body).includes('assert')
    )
      return `if (${opposite(condition)}) return 1;\n${this.statement(body, false, depth)}`;
    if (node.type === 'return_statement' && isLast)
      return !first || numberOf(first) !== undefined || first.text === 'EXIT_SUCCESS'
        ? ''
        : `if (${first.text}) return 1;`;
    if (node.type === 'expression_statement' && (!first || /^arg[cv]$/.test(uncast(first).text))) return '';
    return respell(node, (part) => (part.type === 'goto_statement' ? 'return 1;' : withoutPrinting(part)));
  }

  /** The block's contents, with its variables renamed where an earlier block has their names. */
  block(given: Node, depth: number): string {
    const own = given.children
      .filter(({ type }) => type === 'declaration')
      .flatMap(declaratorsOf)
      .map(nameDeclaredBy);
    const renamed = new Map(own.filter((name) => this.declared.has(name)).map((name) => [name, this.fresh(name)]));
    for (const name of own) this.declared.add(name);
    const code = respell(given, ({ type, text }) => (type === 'identifier' ? renamed.get(text) : undefined));
    const block = renamed.size === 0 ? given : (blockOf(this.reader.parse, code.slice(1, -1)) ?? given);
    const last = depth === 0 || given.field === 'body' ? operands(block).at(-1) : undefined;
    let wasTrailing = false;
    const parts = block.children.map((node, index) => {
      const gap = block.text.slice(
        (block.children[index - 1]?.end ?? block.start) - block.start,
        node.start - block.start,
      );
      const isTrailing = node.type === 'comment' && index > 0 && !gap.includes('\n');
      const above = block.children[index - 1];
      // A quotation over an assertion must stay over it.
      const remark = above?.type === 'comment' && above.text.includes('"') && !wasTrailing ? above.text : '';
      wasTrailing = isTrailing;
      return (
        (isTrailing ? ' ' : '\n') +
        (node.type === 'comment' ? node.text : this.statement(node, node === last, depth, remark))
      );
    });
    return parts.join('');
  }
}

/** `inlined` are the helpers whose code it took in. */
export function straighten(reader: ProgramContext, root: Node, body: Node): { body: Node; inlined: ReadonlySet<Node> } {
  const straightener = new Straightener(reader, root);
  return { body: blockOf(reader.parse, straightener.block(body, 0)) ?? body, inlined: straightener.inlined };
}
