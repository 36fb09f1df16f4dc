// Turns a model's program into the sequence form, as far as that form can say what it does.
import type { ApiRecord } from '../../../../program/api.js';
import type { ApiSpec } from '../../../../program/api-spec.js';
import { lengthOf, type Step } from '../../../../program/sequence.js';
import { givesUp } from '../instrument.js';
import type { ModelProgram } from '../../../answers/program.js';
import {
  calleeOf,
  child,
  declaratorsOf,
  descendants,
  type Node,
  nameDeclaredBy,
  operands,
  type Parse,
  parseExpression,
  uncast,
} from '../../../../source/syntax-tree.js';
import { LiftedSteps, need, Unliftable } from './steps.js';
import { evaluate, numberIn } from './expressions.js';
import { scalarOf, type VariableValue } from './values.js';

export interface Lifted {
  readonly steps: readonly Step[];
  /** Nothing had to be left out. */
  readonly isWhole: boolean;
}

function recordOf({ api }: ApiSpec, spelling: string): ApiRecord | undefined {
  const target = api.typedefs.find(({ name }) => name === spelling)?.spelling;
  return api.records.find(
    (each) =>
      each.fields &&
      [spelling, target].some((name) => name === each.spelling || name === each.name || name === `struct ${each.name}`),
  );
}

function declared(lifted: LiftedSteps, type: string, declarator: Node): VariableValue {
  const initial = child(declarator, 'value');
  const shape = initial ? need(child(declarator, 'declarator')) : declarator;
  const list = initial?.type === 'initializer_list' ? operands(initial) : undefined;
  const record = shape.type === 'identifier' ? recordOf(lifted.spec, type) : undefined;
  if (record && (list || !initial)) {
    const fields = new Map(
      list?.map((item, index) => [
        child(item, 'designator')?.text.slice(1) ?? need(record.fields?.[index]).name,
        evaluate(lifted, item.type === 'initializer_pair' ? need(child(item, 'value')) : item),
      ]),
    );
    return { kind: 'struct', record, fields, changed: new Set(fields.keys()) };
  }
  const array = descendants(shape).find((each) => each.type === 'array_declarator');
  if (!array) return initial ? evaluate(lifted, initial) : { kind: 'unset' };
  const element = need(
    child(array, 'declarator')?.type === 'identifier'
      ? scalarOf(lifted.spec.api, array === shape ? type : '*')
      : undefined,
  );
  const given = initial && !list ? evaluate(lifted, initial) : undefined;
  const content = given?.kind === 'plain' ? given.arg : (list?.map((item) => evaluate(lifted, item)) ?? []);
  const size = child(array, 'size');
  const count = size ? need(numberIn(lifted, size)) : 'kind' in content ? (lengthOf(content) ?? 0) + 1 : content.length;
  return { kind: 'buffer', count, element, content };
}

/** The condition of an `if` that only gives up. */
export function guardOf(node: Node): Node | undefined {
  const body = node.type === 'if_statement' && !child(node, 'alternative') ? child(node, 'consequence') : undefined;
  const last = body?.type === 'compound_statement' ? operands(body).at(-1) : body;
  return last && givesUp(last) ? child(node, 'condition') : undefined;
}

/** Makes the calls and assignments of an expression whose own value is of no use. */
function perform(lifted: LiftedSteps, whole: Node): void {
  const node = uncast(whole);
  const acts = node.type === 'assignment_expression' || node.type === 'update_expression';
  if (acts || (node.type === 'call_expression' && !/^(str|mem)n?(cmp|len)$/.test(calleeOf(node) ?? '')))
    evaluate(lifted, node);
  else for (const part of operands(node)) perform(lifted, part);
}

function liftStatement(parse: Parse, lifted: LiftedSteps, node: Node): void {
  if (node.type === 'preproc_def') {
    const value = need(parseExpression(parse, child(node, 'value')?.text ?? ''));
    lifted.variables.set(need(child(node, 'name')).text, evaluate(lifted, value));
  } else if (node.type === 'declaration')
    for (const declarator of declaratorsOf(node))
      lifted.variables.set(nameDeclaredBy(declarator), declared(lifted, need(child(node, 'type')).text, declarator));
  else if (node.type === 'compound_statement') for (const each of operands(node)) liftStatement(parse, lifted, each);
  else perform(lifted, need(node.type === 'expression_statement' ? node : guardOf(node)));
}

/** The variables that a statement which was left out may have changed. Handles that it only passed on stay. */
function changedBy(lifted: LiftedSteps, node: Node): string[] {
  const parts = descendants(node);
  const written = parts.flatMap((each) => {
    if (each.type === 'declaration') return declaratorsOf(each).map(nameDeclaredBy);
    const isWrite =
      /^(assignment|update)_expression$/.test(each.type) ||
      (each.type === 'pointer_expression' && each.operator === '&');
    return isWrite ? (/\w+/.exec(each.text) ?? []) : [];
  });
  const isBlank = (name: string): boolean => lifted.variables.get(name)?.kind !== 'buffer';
  return written.filter(isBlank);
}

export function lift(parse: Parse, spec: ApiSpec, program: ModelProgram, ranCleanly: boolean): Lifted {
  const lifted = new LiftedSteps(spec, ranCleanly);
  const destroys = (name: string | undefined): boolean =>
    spec.find(name ?? '')?.contract.roles.some((role) => role.kind === 'object' && role.effect === 'destroys') ?? false;
  // The search plans its own cleanup, and can only add calls while the objects live.
  const nodes = program.statements.map(({ node }) => node);
  const end = nodes.findLastIndex(
    (node) => node.type !== 'expression_statement' || !destroys(calleeOf(operands(node)[0])),
  );
  let isWhole = true;
  for (const node of [...program.prelude, ...nodes.slice(0, end + 1)]) {
    try {
      liftStatement(parse, lifted, node);
    } catch (error) {
      if (!(error instanceof Unliftable)) throw error;
      isWhole = false;
      for (const name of changedBy(lifted, node)) lifted.variables.delete(name);
    }
  }
  return { steps: lifted.steps, isWhole };
}
