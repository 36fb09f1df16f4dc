// The two rewritings of Java that the adapter needs: probes in production code, and test classes without some tests.
import { child, descendants, type Node, operands } from '../../../../source/syntax-tree.js';
import { type Edit, edited, insertion } from '../../../../program/text-edit.js';
import { identifiersIn } from '../../../../program/words.js';
import { lineFinder } from '../../../../program/c-source.js';
import { type ParsedFile } from '../../source/parser.js';
import { routinesIn } from '../../source/routines.js';
import type { TracePoints } from '../adapter.js';

/** Reports the start of every function, and every statement in one. */
export function withProbes(source: ParsedFile, points: TracePoints): string {
  const lineOf = lineFinder(source.text);
  const probe = (at: number): string =>
    `holdfast.Trace.hit(${points.indexOf({ file: source.file, line: lineOf(at) })});`;
  const bodies = routinesIn(source).map(({ body }) => body);
  const probesIn = (node: Node): Edit[] => {
    if (/^(block|constructor_body|switch_block_statement_group)$/.test(node.type))
      return operands(node).flatMap(({ type, start }) =>
        /_statement$|^(local_variable_declaration|switch_expression)$/.test(type) ? insertion(start, probe(start)) : [],
      );
    const branch = node.type === 'if_statement' ? child(node, 'consequence') : undefined;
    // Another statement might take a later `else` for its own.
    return branch && /^(return|throw|expression|break|continue)_statement$/.test(branch.type)
      ? [insertion(branch.start, `{${probe(branch.start)}`), { start: branch.end - 1, end: branch.end, text: ';}' }]
      : [];
  };
  const entries = bodies.map((body) => {
    const call = body.children.find(({ type }) => type === 'explicit_constructor_invocation');
    return insertion(call ? call.end : body.start + 1, probe(body.start));
  });
  return edited(source.text, [...entries, ...[...new Set(bodies.flatMap(descendants))].flatMap(probesIn)]);
}

/** A method that others call only loses its body. */
export function withoutMethods(source: ParsedFile, names: ReadonlySet<string>): string {
  const { text } = source;
  const isTest = ({ node, params }: ReturnType<typeof routinesIn>[number]): boolean =>
    params.length === 0 || /@\w*(Test|Theory)/.test(node.children[0]?.text ?? '');
  const tests = routinesIn(source).filter((each) => names.has(each.ownName) && isTest(each));
  const all = descendants(source.root);
  const rest = new Set(
    identifiersIn(
      edited(
        text,
        tests.map(({ node }) => ({ ...node, text: '' })),
      ),
    ),
  );
  const called = new Set(
    all.flatMap((node) =>
      node.type === 'method_invocation' && !child(node, 'object') ? (child(node, 'name')?.text ?? []) : [],
    ),
  );
  return edited(
    text,
    tests.map(({ node, body, ownName, result }): Edit => {
      if (rest.has(ownName) && called.has(ownName) && result === 'void')
        return { start: body.start, end: body.end, text: '{}' };
      const comment = all.find(
        ({ type, end }) =>
          type === 'block_comment' &&
          end <= node.start &&
          node.start - end < 40 &&
          text.slice(end, node.start).trim() === '',
      );
      return { start: text.slice(0, (comment ?? node).start).trimEnd().length, end: node.end, text: '' };
    }),
  );
}
