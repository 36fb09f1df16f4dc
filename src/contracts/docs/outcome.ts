// Works out how a function's result tells success from failure.
import { pointee } from '../../program/api.js';
import type { Contract } from '../../program/contract.js';
import { binary, type Expression, literal, NIL, not, param } from '../../program/expression.js';
import { isTruthType } from '../../program/failure.js';
import type { Callable } from '../../program/api-spec.js';
import { mentions, named, type ProseConcept } from '../../program/lexicon.js';
import { factsOf } from '../../program/operation.js';
import { RESULT } from '../../program/sequence.js';
import type { ReturnCase } from './cases.js';
import { saying } from './phrases.js';

type SuccessTest = Pick<Contract, 'success' | 'failure'>;

const result = param(RESULT);
const NEGATIVE = binary(result, '<', literal(0));
const when = (success: Expression): SuccessTest => ({ success, failure: not(success) });

export const caseMentions = (concept: ProseConcept, { condition }: ReturnCase): boolean =>
  mentions(concept, condition.map(({ text }) => text).join(' '));
export const isSuccessCase = (each: ReturnCase): boolean =>
  named('success', each.value?.name ?? '') ||
  (caseMentions('success', each) && !each.condition.some(({ word }) => word === 'not' || word === 'unless'));
export const isFailureCase = (each: ReturnCase): boolean =>
  !isSuccessCase(each) &&
  (caseMentions('failure', each) ||
    caseMentions('noMemory', each) ||
    /ERR|FAIL|(^|_)E[A-Z]{4,}$/.test(each.value?.name ?? ''));
const isNegative = ({ test, value }: ReturnCase): boolean =>
  value ? value.value < 0 : test.kind === 'binary' && test.operator === '<';

/** How a result tells success from failure. */
export function outcomeOf(callable: Callable, cases: readonly ReturnCase[]): SuccessTest {
  const { operation, contract, params, name } = callable;
  const type = operation.result;
  // A C++ object only stands as a pointer, and is never NULL whatever the docs call it.
  if (type.cpp) return {};
  if (type.kind === 'pointer') return when(binary(result, '!=', NIL));
  if (type.kind !== 'int' || named('compares', name)) return {};
  const ok = contract.resultNames.find((each) => named('success', each.name));
  if (ok) {
    const success = binary(result, '==', { kind: 'number', ...ok });
    const hasOtherGoodCodes = contract.resultNames.some(({ value }) => value < 0) && ok.value === 0;
    return hasOtherGoodCodes ? { success, failure: NEGATIVE } : when(success);
  }
  const good = cases.find(isSuccessCase);
  const bad = cases.filter((each) => isFailureCase(each) || (good !== undefined && each.isOtherwise));
  if (good?.value && cases.every((each) => each === good || bad.includes(each) || isNegative(each)))
    return when(good.test);
  if (cases.some(isNegative)) return when(not(NEGATIVE));
  if (good && !good.value) return when(good.test);
  const [only] = bad;
  if (only && bad.every(({ test }) => JSON.stringify(test) === JSON.stringify(only.test))) return when(not(only.test));
  const mayAct = params.some(({ type: each }) => pointee(each)?.isConst === false);
  if (isTruthType(type)) {
    const isFalseBad = cases.some(({ value }) => value?.value === 0) || saying([callable], /\bfalse\b/, 'general');
    return mayAct
      ? { success: binary(result, '!=', literal(0)), ...(isFalseBad && { failure: binary(result, '==', literal(0)) }) }
      : {};
  }
  const isSaid =
    mayAct && saying([callable], /\bnegative (\w+ )?(code|value|number|error)|-1 on (error|failure)/i, 'general');
  const isWriter =
    contract.roles.some(({ kind }) => kind === 'output') && cases.every(({ value }) => value?.value !== 0);
  return (type.signed && (isSaid || isWriter)) || factsOf(operation)?.returns?.isNegative ? when(not(NEGATIVE)) : {};
}
