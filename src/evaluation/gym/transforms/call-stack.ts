// The operators that put more calls between a test and the bug.
import { child, descendants, type Node } from '../../../source/syntax-tree.js';
import { isBlock, isCall, pathTo } from '../source/parser.js';
import { type ParsedFunction, routinesIn } from '../source/routines.js';
import type { TransformOperator } from './operator.js';
import { anchorOf, bodyOf, getterFor, tailsOf, valuesOf } from './extractable.js';
import { callOf, returning, spanOf } from './function-editor.js';

export const HELPER_INSERTION: TransformOperator = {
  id: 'helper-insertion',
  title: 'Helper Call Insertion',
  description: 'Move the code that holds the bug into a new private helper, and call that.',
  apply(editor, bug, random) {
    const value = valuesOf(editor, bug).find(({ holdsBug, inputs }) => holdsBug && inputs);
    const tail = random.pick(tailsOf(editor, bug));
    // A helper of one expression leaves later operators little to work on.
    if (value && (!tail || random.chance(0.3))) {
      const getter = getterFor(editor, value);
      editor.addHelper(getter, anchorOf(editor, value));
      editor.replace(value.node, callOf(getter));
      return true;
    }
    if (!tail) return false;
    const { result = '' } = editor.host;
    const helper = { name: editor.names.helper('action'), result, params: tail.live, body: bodyOf(editor, tail) };
    editor.addHelper(helper, spanOf(tail.statements));
    editor.replace(spanOf(tail.statements), returning(result, callOf(helper)));
    return true;
  },
};

/** The name in a call that has no receiver. */
function calleeIn(node: Node): Node | undefined {
  const callee = isCall(node) && !child(node, 'object') ? (child(node, 'function') ?? child(node, 'name')) : undefined;
  return callee?.type === 'identifier' ? callee : undefined;
}

export const REROUTING: TransformOperator = {
  id: 'call-rerouting',
  title: 'Call-Site Rerouting',
  description: 'Send a call that leads to the bug through a new private function that only forwards it.',
  apply(editor, _, random) {
    const { host, names } = editor;
    const { source, ownName, result = '' } = host;
    const routines = routinesIn(source);
    const isAround = ({ body }: ParsedFunction, node: Node): boolean =>
      body.start <= node.start && node.end <= body.end;
    const params = host.params.flatMap(({ name, type }) => (type === undefined ? [] : editor.carried({ name, type })));
    const isOverloaded = routines.filter((each) => each.ownName === ownName).length > 1;
    const calls = descendants(source.root).flatMap((node) => {
      const callee = calleeIn(node);
      const caller =
        callee?.text === ownName && !isAround(host, node)
          ? routines.findLast((each) => isAround(each, node))
          : undefined;
      return callee && caller && (host.isLambda || caller.owner === host.owner) ? { callee, caller } : [];
    });
    const call = random.pick(calls);
    if (!call || isOverloaded || params.length < host.params.length) return false;
    const forwarder = {
      name: names.helper('action'),
      result,
      params,
      body: returning(result, callOf({ name: ownName, params })),
    };
    const path = pathTo(call.caller.body, call.callee);
    const user = path.findLast((__, index) => isBlock(path[index - 1])) ?? call.callee;
    // In Java it takes after the function that it calls. Elsewhere it must be declared before its caller.
    const beside = source.language === 'java' ? editor : editor.on(call.caller);
    beside.addHelper(forwarder, user);
    editor.replace(call.callee, forwarder.name);
    return true;
  },
};

export const EXTRACT_AND_APPLY: TransformOperator = {
  id: 'extract-and-apply',
  title: 'Extract-and-Apply Split',
  description: 'Split the code so that one new private helper works out a value, and another one acts on it.',
  apply(editor, bug) {
    const tails = tailsOf(editor, bug);
    const [chosen] = valuesOf(editor, bug).flatMap((value) => {
      const tail = tails.find(
        ({ statements }) => statements.find(({ type }) => !type.endsWith('comment')) === value.statement,
      );
      return tail && value.inputs && value.canHoist ? { value, tail } : [];
    });
    if (!chosen) return false;
    const { value, tail } = chosen;
    const { host, names } = editor;
    const [getter, got, span] = [
      getterFor(editor, value),
      { type: value.type, name: names.variable('value') },
      spanOf(tail.statements),
    ];
    const body = bodyOf(editor, tail, [{ start: value.node.start, end: value.node.end, text: got.name }]);
    const params = [
      editor.carried(got),
      ...tail.live.filter(({ name }) => new RegExp(`(?<!\\.|->)\\b${name}\\b`).test(body)),
    ];
    const applier = { name: names.helper('action'), result: host.result ?? '', params, body };
    editor.addHelper(getter, span);
    editor.addHelper(applier, span);
    editor.replace(span, `${editor.local(got, callOf(getter))}\n${returning(host.result, callOf(applier))}`);
    return true;
  },
};
