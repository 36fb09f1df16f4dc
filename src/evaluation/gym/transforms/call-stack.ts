// The operators that put more calls between a test and the bug.
import { child, descendants, type Node } from '../../../source/syntax-tree.js';
import { isBlock, isCall, pathTo } from '../source/reader.js';
import { type Routine, routinesIn } from '../source/routines.js';
import type { Operator } from './operator.js';
import { anchorOf, bodyOf, getterFor, tailsOf, valuesOf } from './pieces.js';
import { callOf, returning, spanOf } from './surgery.js';

export const HELPER_INSERTION: Operator = {
  id: 'helper-insertion',
  title: 'Helper Call Insertion',
  family: 'Call stack',
  description: 'Move the code that holds the bug into a new private helper, and call that.',
  apply(surgery, fork, random) {
    const value = valuesOf(surgery, fork).find(({ holdsBug, inputs }) => holdsBug && inputs);
    const tail = random.pick(tailsOf(surgery, fork));
    // A helper of one expression leaves later operators little to work on.
    if (value && (!tail || random.chance(0.3))) {
      const getter = getterFor(surgery, value);
      surgery.addHelper(getter, anchorOf(surgery, value));
      surgery.replace(value.node, callOf(getter));
      return true;
    }
    if (!tail) return false;
    const { result = '' } = surgery.host;
    const helper = { name: surgery.names.helper('action'), result, params: tail.live, body: bodyOf(surgery, tail) };
    surgery.addHelper(helper, spanOf(tail.statements));
    surgery.replace(spanOf(tail.statements), returning(result, callOf(helper)));
    return true;
  },
};

/** The name in a call that has no receiver. */
function calleeIn(node: Node): Node | undefined {
  const callee = isCall(node) && !child(node, 'object') ? (child(node, 'function') ?? child(node, 'name')) : undefined;
  return callee?.type === 'identifier' ? callee : undefined;
}

export const REROUTING: Operator = {
  id: 'call-rerouting',
  title: 'Call-Site Rerouting',
  family: 'Call stack',
  description: 'Send a call that leads to the bug through a new private function that only forwards it.',
  apply(surgery, _, random) {
    const { host, names } = surgery;
    const { source, ownName, result = '' } = host;
    const routines = routinesIn(source);
    const isAround = ({ body }: Routine, node: Node): boolean => body.start <= node.start && node.end <= body.end;
    const params = host.params.flatMap(({ name, type }) => (type === undefined ? [] : surgery.carried({ name, type })));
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
    const beside = source.language === 'java' ? surgery : surgery.on(call.caller);
    beside.addHelper(forwarder, user);
    surgery.replace(call.callee, forwarder.name);
    return true;
  },
};

export const EXTRACT_AND_APPLY: Operator = {
  id: 'extract-and-apply',
  title: 'Extract-and-Apply Split',
  family: 'Call stack',
  description: 'Split the code so that one new private helper works out a value, and another one acts on it.',
  apply(surgery, fork) {
    const tails = tailsOf(surgery, fork);
    const [chosen] = valuesOf(surgery, fork).flatMap((value) => {
      const tail = tails.find(
        ({ statements }) => statements.find(({ type }) => !type.endsWith('comment')) === value.statement,
      );
      return tail && value.inputs && value.canHoist ? { value, tail } : [];
    });
    if (!chosen) return false;
    const { value, tail } = chosen;
    const { host, names } = surgery;
    const [getter, got, span] = [
      getterFor(surgery, value),
      { type: value.type, name: names.variable('value') },
      spanOf(tail.statements),
    ];
    const body = bodyOf(surgery, tail, [{ start: value.node.start, end: value.node.end, text: got.name }]);
    const params = [
      surgery.carried(got),
      ...tail.live.filter(({ name }) => new RegExp(`(?<!\\.|->)\\b${name}\\b`).test(body)),
    ];
    const applier = { name: names.helper('action'), result: host.result ?? '', params, body };
    surgery.addHelper(getter, span);
    surgery.addHelper(applier, span);
    surgery.replace(span, `${surgery.local(got, callOf(getter))}\n${returning(host.result, callOf(applier))}`);
    return true;
  },
};
