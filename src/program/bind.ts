// Turns a contract's expression about parameters into one about the values of a sequence.
import { pointee } from './api.js';
import { fold } from './evaluate.js';
import { binary, type Claim, type Expression, literal, NIL, old, rewrite, valueAt } from './expression.js';
import type { ApiSpec } from './api-spec.js';
import { type Arg, lengthOf, RESULT, refAt, type Step } from './sequence.js';

/** The value that a step passes at `index`, or with `arg`, the value that this argument stands for. */
export function passed(spec: ApiSpec, step: Step, index: number, arg: Arg | undefined = step.args[index]): Expression {
  if (index === RESULT) return valueAt({ step: step.id });
  switch (arg?.kind) {
    case 'number':
      return arg;
    case 'constant':
      return { kind: 'number', value: spec.valueOf(arg) ?? 0, ...(arg.names.length === 1 && { name: arg.names[0] }) };
    case 'ref':
      return valueAt(arg.ref);
    case 'rest':
      return binary(literal(arg.total), '-', valueAt(arg.ref));
    case 'null':
      return NIL;
    case 'cell':
    case 'callback':
    case 'array':
      // An expression can ask only whether these are NULL, so any other number stands for them.
      return literal(1);
    default:
      return valueAt(refAt(step.id, index));
  }
}

/** Puts one step's own values in place of its function's parameters. */
export function bind(spec: ApiSpec, step: Step, expression: Expression, isBefore = false): Expression {
  const bound = rewrite(expression, (part) => {
    if (part.kind === 'old') {
      const inner = bind(spec, step, part.operand, true);
      return inner.kind === 'number' ? inner : old(inner);
    }
    if (part.kind === 'builtin' && part.name === 'strlen' && part.args[0]?.kind === 'param') {
      const { index } = part.args[0];
      const arg = step.args[index];
      const isFixed = pointee(spec.get(step.op).params[index]?.type ?? spec.get(step.op).operation.result)?.isConst;
      return isFixed && arg?.kind === 'text' ? literal(`${arg.text}\0`.indexOf('\0')) : undefined;
    }
    if (part.kind === 'binary' && part.left.kind === 'param' && part.right.kind === 'number') {
      // A buffer that the sequence makes is never NULL.
      const arg = step.args[part.left.index];
      return arg && arg.kind !== 'null' && lengthOf(arg) !== undefined ? { ...part, left: literal(1) } : undefined;
    }
    if (!('index' in part)) return undefined;
    const arg = step.args[part.index];
    if (part.kind === 'param') return passed(spec, step, part.index);
    if (part.kind === 'capacity') return literal(lengthOf(arg) ?? 0);
    return isBefore && arg?.kind === 'cell'
      ? passed(spec, step, part.index, arg.initial)
      : valueAt(refAt(step.id, part.index));
  });
  return fold(bound);
}

export function bindClaim(spec: ApiSpec, step: Step, { given, holds }: Claim): Claim {
  return { given: bind(spec, step, given), holds: bind(spec, step, holds) };
}
