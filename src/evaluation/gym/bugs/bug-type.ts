import { child, descendants, inner, type Node, operands } from '../../../source/syntax-tree.js';
import { type Edit, edited } from '../../../program/text-edit.js';
import { isBlock, pathTo, type ParsedFile, textOf } from '../source/parser.js';
import type { ParsedFunction } from '../source/routines.js';
import type { FileTexts } from '../source/files.js';
import { markBug, swap } from '../source/template.js';

/** What a bug is, as a model or an agent is told it. */
export interface BugSpecification {
  readonly id: string;
  readonly title: string;
  readonly category: string;
  readonly description: string;
  /** The symptom that a test must show for the bug to be of this type. */
  readonly symptom?: RegExp;
}

/** One way to put a bug into a function. */
export interface InjectionSite {
  readonly routine: ParsedFunction;
  /** A test can show the bug only if it runs this node. */
  readonly needs: Node;
  template(): FileTexts;
}

export interface BugType extends BugSpecification {
  /** `all` are the project's functions. */
  sitesIn(routine: ParsedFunction, all: readonly ParsedFunction[]): InjectionSite[];
}

export const NULL_SYMPTOM = /NullPointerException|SIGSEGV|dereferences a null/;

export const nodesOf = ({ body }: ParsedFunction, type: RegExp): Node[] =>
  descendants(body).filter((each) => type.test(each.type));
const parentOf = ({ body }: ParsedFunction, node: Node): Node | undefined =>
  pathTo(body, node).findLast((each, index, path) => path[index + 1] === node && each !== node);

/** The condition of an `if` or a loop, without its brackets. */
export function conditionOf(statement: Node): Node | undefined {
  const clause = child(statement, 'condition');
  const [value, more] = /^(condition_clause|parenthesized_expression)$/.test(clause?.type ?? '')
    ? operands(clause)
    : [clause];
  return more || value?.type === 'declaration' ? undefined : value;
}

export const sidesOf = (node: Node): (Node | undefined)[] => [child(node, 'left'), child(node, 'right')];
export const hasEffect = (node: Node): boolean =>
  descendants(node).some(({ type }) => /^(assignment|update)_expression$/.test(type));
/** The node's text, in brackets unless it binds tightly. */
export const tight = (source: ParsedFile, node: Node): string =>
  /^(binary|assignment|ternary|conditional|instanceof|cast|comma)_expression$/.test(node.type)
    ? `(${textOf(source, node)})`
    : textOf(source, node);

const markAt = (source: ParsedFile, node: Node, buggy: string): Edit => ({
  ...{ start: node.start, end: node.end },
  text: markBug({
    kind: node.type.endsWith('_statement') ? 'statement' : 'expression',
    clean: textOf(source, node),
    buggy,
  }),
});

/** The site that puts `buggy` in place of an expression, or of a statement in a block. */
export function replacing(routine: ParsedFunction, node: Node, buggy: string, needs = node): InjectionSite[] {
  const { source } = routine;
  const isStatement = node.type.endsWith('_statement');
  if (node.hasError || /^\s*#/m.test(node.text) || (isStatement && !isBlock(parentOf(routine, node)))) return [];
  return [
    { routine, needs, template: () => new Map([[source.file, edited(source.text, [markAt(source, node, buggy)])]]) },
  ];
}

export interface SourceEdit extends Edit {
  readonly source: ParsedFile;
}

/** The site that changes declarations. Transformations then work on the body of `routine`. */
export function redeclaring(routine: ParsedFunction, changes: readonly SourceEdit[]): InjectionSite[] {
  const { source, body } = routine;
  const returned = nodesOf(routine, /^return_statement$/)
    .flatMap(operands)
    .at(-1);
  const anchor = returned ? inner(returned) : operands(body).findLast(({ type }) => type.endsWith('_statement'));
  if (!anchor || body.hasError) return [];
  const all = [
    { source, ...markAt(source, anchor, textOf(source, anchor)) },
    ...changes.map((each) => ({ ...each, text: swap(textOf(each.source, each), each.text) })),
  ];
  const template = (): FileTexts =>
    new Map(
      all.map(({ source: own }) => [
        own.file,
        edited(
          own.text,
          all.filter((each) => each.source === own),
        ),
      ]),
    );
  return [{ routine, needs: body, template }];
}
