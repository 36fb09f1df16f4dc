// Puts an assertion as an expression of a contract, where the caller can see all that it is about.
import { type Api, isNumber, isText, type Param, pointee } from '../../program/api.js';
import {
  allOf,
  anyOf,
  binary,
  builtin,
  call,
  type Expression,
  isComparison,
  levelOf,
  literal,
  NIL,
  not,
  type Operator,
  param,
  partsOf,
} from '../../program/expression.js';
import { readerName } from '../../program/operation.js';
import type { FoundCheck } from './checks.js';
import { type KnownFunctions, mapTerm, negated, paramsIn, type CodeTerm } from './summary.js';

/** A function of the API that takes only an object, with the value that it returns. */
export interface Getter {
  readonly name: string;
  readonly record: string;
  readonly result: CodeTerm;
}

const isOperator = (text: string): text is Operator => levelOf(text) >= 0;
const isLogical = (each: Expression): boolean =>
  each.kind === 'not' || (each.kind === 'binary' && (isComparison(each.operator) || /^(&&|\|\|)$/.test(each.operator)));
const looksAtState = (each: Expression): boolean => partsOf(each).some(({ kind }) => kind === 'call');

/** The terms that must all hold for this one to. */
function conjunctsOf(term: CodeTerm): CodeTerm[] {
  if (term.kind === 'binary' && term.operator === '&&') return term.parts.flatMap(conjunctsOf);
  const inner = term.kind === 'not' ? term.parts[0] : undefined;
  if (inner?.kind === 'not') return conjunctsOf(inner.parts[0]);
  return inner?.kind === 'binary' && inner.operator === '||' ? inner.parts.map(negated).flatMap(conjunctsOf) : [term];
}

export class PreconditionWriter {
  constructor(
    private readonly api: Api,
    private readonly functions: KnownFunctions,
    private readonly getters: readonly Getter[],
    private readonly params: readonly Param[],
  ) {}

  /** A value of one object, as a getter or a public field shows it. */
  private visible(term: CodeTerm): Expression | undefined {
    const [index, ...others] = new Set(paramsIn(term));
    const type = index === undefined || others.length > 0 ? undefined : this.params[index]?.type;
    const target = type && (pointee(type) ?? type);
    if (index === undefined || target?.kind !== 'record') return undefined;
    const shape = JSON.stringify(mapTerm(term, (part) => (part.kind === 'param' ? { ...part, index: 0 } : part)));
    const getter = this.getters.find(
      ({ record, result }) => record === target.name && JSON.stringify(result) === shape,
    );
    if (getter) return call(getter.name, param(index));
    if (term.kind !== 'field' || term.isLate || term.parts[0].kind !== 'param' || term.parts[0].isChanged)
      return undefined;
    const field = this.api.records
      .find(({ name }) => name === target.name)
      ?.fields?.find(({ name }) => name === term.name);
    return field && isNumber(field.type) ? call(readerName(target.name, field.name), param(index)) : undefined;
  }

  private isPointer(each: Expression): boolean {
    return each.kind === 'param' && this.params[each.index]?.type.kind === 'pointer';
  }

  private value(term: CodeTerm): Expression | undefined {
    if (term.kind === 'number') return literal(term.value);
    if (term.kind === 'param') {
      const type = this.params[term.index]?.type;
      return term.isChanged || !type || type.cpp || type.kind === 'record' ? undefined : param(term.index);
    }
    const shown = this.visible(term);
    if (shown || term.kind === 'unknown' || term.kind === 'field') return shown;
    if (term.kind === 'not') {
      const operand = this.truth(term.parts[0]);
      return operand && not(operand);
    }
    if (term.kind === 'call') {
      const text = term.parts[0] && this.value(term.parts[0]);
      const type = text?.kind === 'param' ? this.params[text.index]?.type : undefined;
      const isLength = this.functions.get(term.key)?.name === 'strlen' && !term.isLate;
      return text && type && isText(type) && isLength ? builtin('strlen', text) : undefined;
    }
    const { operator, parts, isUnsigned } = term;
    const isJoin = operator === '&&' || operator === '||';
    const [left, right] = parts.map((part) => (isJoin ? this.truth(part) : this.value(part)));
    if (!left || !right || !isOperator(operator)) return undefined;
    if (isJoin) return operator === '&&' ? allOf(left, right) : anyOf(left, right);
    if (this.isPointer(left) || this.isPointer(right)) {
      const [pointer, other] = this.isPointer(left) ? [left, right] : [right, left];
      const isPlain = /^[=!]=$/.test(operator) && (other.kind === 'number' || this.isPointer(other));
      return isPlain ? binary(pointer, operator, other.kind === 'number' ? NIL : other) : undefined;
    }
    const whole = binary(left, operator, right);
    const [lesser, greater] = operator.startsWith('<') ? [left, right] : [right, left];
    // A contract's integers are signed, so what the library would take for a large number must be ruled out.
    const isSigned = (each: Expression): boolean => {
      const type = each.kind === 'param' ? this.params[each.index]?.type : undefined;
      return type?.kind === 'int' && type.signed;
    };
    if (isUnsigned && isSigned(lesser)) return allOf(binary(lesser, '>=', literal(0)), whole);
    return isUnsigned && isSigned(greater) ? anyOf(binary(greater, '<', literal(0)), whole) : whole;
  }

  private truth(term: CodeTerm): Expression | undefined {
    const value = this.value(term);
    if (!value || value.kind === 'number' || isLogical(value)) return value;
    return binary(value, '!=', this.isPointer(value) ? NIL : literal(0));
  }

  /**
   * Whether it is what an object always keeps to, such as `size <= capacity`, and so the library's own duty. A caller's
   * duty names an argument, or rules out one state: `size < capacity`, `!empty`.
   */
  private isInvariant(term: CodeTerm): boolean {
    const value = this.truth(term);
    const isOfObjects = paramsIn(term).every((index) => this.params[index]?.type.kind !== 'int');
    if (value?.kind !== 'binary' || !looksAtState(value) || !isOfObjects || new Set(paramsIn(term)).size > 1)
      return false;
    const { operator, left, right } = value;
    if (looksAtState(left) && looksAtState(right)) return ['<=', '>=', '=='].includes(operator);
    return operator === '<=' || (operator === '>=' && right.kind === 'number' && right.value === 0);
  }

  /** `earlier` are the checks that run before it. */
  write(check: FoundCheck, earlier: readonly FoundCheck[]): Expression | undefined {
    const { index, bounds = [], accepts, path } = check;
    // A function that has refused the values on one side has taken that side on, and asserts its own work.
    if (
      earlier.some(
        (each) => each.kind === 'guard' && each.index === index && each.bounds?.some((side) => bounds.includes(side)),
      )
    )
      return undefined;
    const own = conjunctsOf(accepts).filter((term) => paramsIn(term).includes(index) && !this.isInvariant(term));
    const holds = allOf(...own.flatMap((term) => this.truth(term) ?? []));
    if (holds.kind === 'number') return undefined;
    const escapes: Expression[] = [];
    for (const { holds: reached, isExit } of path) {
      const escape = this.truth(negated(reached));
      const isUnrelated = isExit && !looksAtState(holds) && !paramsIn(reached).includes(index);
      if (escape) escapes.push(escape);
      else if (!isUnrelated) return undefined;
    }
    return anyOf(...escapes, holds);
  }
}
