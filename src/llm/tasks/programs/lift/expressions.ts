// Evaluates a program's expressions as far as they are constant, and turns its calls of the library into steps.
import { charactersIn, stringsIn } from '../../../../program/c-source.js';
import { TEXT_LENGTH } from '../../../../program/helpers.js';
import { readerName } from '../../../../program/operation.js';
import { type Arg, NULL, number, text } from '../../../../program/sequence.js';
import { calculate } from '../../../answers/conditions.js';
import { argumentsOf, calleeOf, child, type Node, uncast } from '../../../../source/syntax-tree.js';
import { type LiftedSteps, need } from './steps.js';
import { BYTE, plain, scalarOf, type VariableValue } from './values.js';

const NOTHING: VariableValue = { kind: 'unset' };

function sizeIn(lifted: LiftedSteps, node: Node): number | undefined {
  const name = uncast(child(node, 'value') ?? child(node, 'type') ?? node).text;
  const [, array] = /^(?:\*\s*(\w+)|(\w+)\s*\[0\])$/.exec(name)?.filter(Boolean) ?? [];
  const value = lifted.variables.get(array ?? name);
  if (value?.kind === 'buffer') return (array ? 1 : value.count) * value.element.bytes;
  return scalarOf(lifted.spec.api, name)?.bytes;
}

/** The value of a constant expression. */
export function numberIn(lifted: LiftedSteps, node: Node): number | undefined {
  const value = calculate(node, (term) => {
    if (term.type === 'char_literal') return charactersIn(term.text)[0]?.charCodeAt(0);
    if (term.type === 'sizeof_expression') return sizeIn(lifted, term);
    const [measured] = calleeOf(term) === TEXT_LENGTH ? argumentsOf(term) : [];
    const known = measured ? evaluate(lifted, measured) : lifted.variables.get(term.text);
    const arg =
      known?.kind === 'plain'
        ? known.arg
        : known?.kind === 'buffer' && measured && 'kind' in known.content
          ? known.content
          : undefined;
    if (measured) return arg?.kind === 'text' ? `${arg.text}\0`.indexOf('\0') : undefined;
    return known ? lifted.spec.valueOf(arg) : lifted.spec.constants.get(term.text);
  });
  return value !== undefined && node.text.includes('/') && !node.text.includes('.') ? Math.trunc(value) : value;
}

function namesIn(lifted: LiftedSteps, whole: Node): string[] | undefined {
  const node = uncast(whole);
  if (node.operator !== '|') return lifted.spec.constants.has(node.text) ? [node.text] : undefined;
  const [left, right] = ['left', 'right'].map((side) => namesIn(lifted, need(child(node, side))));
  return left && right && [...left, ...right];
}

/** The functions of the C library that only prepare or release a caller's buffer. */
function prepare(lifted: LiftedSteps, name: string, args: readonly Node[]): VariableValue | undefined {
  const count = (index: number): number => need(numberIn(lifted, need(args[index])));
  if (name === 'malloc' || name === 'calloc')
    return { kind: 'buffer', count: count(0) * (name === 'calloc' ? count(1) : 1), element: BYTE, content: [] };
  if (!['free', 'memset', 'memcpy', 'strcpy'].includes(name)) return undefined;
  const target = evaluate(lifted, need(args[0]));
  if (
    name === 'memset' &&
    target.kind === 'address' &&
    target.of.kind === 'struct' &&
    !target.of.made &&
    count(1) === 0
  )
    return NOTHING;
  if (target.kind !== 'buffer') return undefined;
  const size = target.count * target.element.bytes;
  if (name === 'memset')
    target.content = count(1) === 0 ? [] : { kind: 'repeat', text: String.fromCharCode(count(1) & 0xff), size };
  else if (name !== 'free') {
    const source = evaluate(lifted, need(args[1]));
    target.content = need(source.kind === 'plain' && source.arg.kind === 'text' ? source.arg : undefined);
  }
  return NOTHING;
}

function assign(lifted: LiftedSteps, node: Node): VariableValue {
  const target = need(node.operator === '=' ? child(node, 'left') : undefined);
  const value = evaluate(lifted, need(child(node, 'right')));
  const owner = lifted.variables.get(child(target, 'argument')?.text ?? '');
  const field = target.children.at(-1)?.text ?? '';
  if (target.type === 'identifier') lifted.variables.set(target.text, value);
  else if (target.type === 'field_expression' && owner?.kind === 'struct') {
    owner.fields.set(field, value);
    owner.changed.add(field);
  } else {
    const index = need(numberIn(lifted, need(child(target, 'index'))));
    const buffer = need(owner?.kind === 'buffer' && index < 64 ? owner : undefined);
    const items = need('kind' in buffer.content ? undefined : buffer.content);
    buffer.content = Array.from({ length: Math.max(items.length, index + 1) }, (_, at) =>
      at === index ? value : (items[at] ?? plain(number(0))),
    );
  }
  return value;
}

function readField(lifted: LiftedSteps, node: Node): VariableValue {
  const owner = evaluate(lifted, need(child(node, 'argument')));
  const made = owner.kind === 'plain' && owner.arg.kind === 'ref' ? lifted.steps[owner.arg.ref.step] : undefined;
  const type = owner.kind === 'struct' ? owner.record.name : made && lifted.spec.get(made.op).contract.yields[0]?.type;
  return lifted.call(need(lifted.spec.find(readerName(need(type), node.children.at(-1)?.text ?? ''))), [owner]);
}

/** Adds the steps that the expression takes. */
export function evaluate(lifted: LiftedSteps, whole: Node): VariableValue {
  const node = uncast(whole);
  const { spec, variables } = lifted;
  const [name, known] = [calleeOf(node), variables.get(node.text)];
  if (known) return known;
  if (node.type === 'null') return plain(NULL);
  const literal =
    /string/.test(node.type) && node.children.every(({ type }) => type !== 'identifier')
      ? stringsIn(Buffer.from(node.text).toString('latin1'))[0]
      : spec.api.strings.find((each) => each.name === node.text)?.value;
  if (literal !== undefined) return plain(text(literal));
  if (node.type === 'assignment_expression') return assign(lifted, node);
  if (node.type === 'field_expression') return readField(lifted, node);
  // The grammar reads `(T)&x` as a conjunction of bits.
  if (node.operator === '&' && (node.type === 'pointer_expression' || /^\(\w+\)\s*&/.test(node.text))) {
    const [, variable = '', first] = need(/&\s*(\w+)(\[0\])?$/.exec(node.text) ?? undefined);
    const of = need(variables.get(variable));
    return first || of.kind === 'buffer' ? of : { kind: 'address', name: variable, of };
  }
  const names = namesIn(lifted, node);
  const value = names ? undefined : numberIn(lifted, node);
  if (names || value !== undefined) return plain(names ? { kind: 'constant', names } : number(value ?? 0));
  if (name !== undefined) {
    const args = argumentsOf(node);
    return (
      prepare(lifted, name, args) ??
      lifted.call(
        need(spec.find(name)),
        args.map((each) => evaluate(lifted, each)),
      )
    );
  }
  const total = need(node.operator === '-' ? numberIn(lifted, need(child(node, 'left'))) : undefined);
  const used = evaluate(lifted, need(child(node, 'right')));
  return plain(
    need<Arg>(
      used.kind === 'plain' && used.arg.kind === 'ref' ? { kind: 'rest', total, ref: used.arg.ref } : undefined,
    ),
  );
}
