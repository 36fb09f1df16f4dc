// What a function's own code and attributes add to its contract.
import type { ApiSpec, Callable } from '../program/api-spec.js';
import type { Contract } from '../program/contract.js';
import { conjuncts, type Expression, partsOf, TRUE } from '../program/expression.js';
import { factsOf } from '../program/operation.js';
import { allowingNull, conditionText, requiring } from './claims.js';

const because = (detail: string) => ({ source: 'code', detail }) as const;

/** What a function asserts of its arguments is a precondition, and what its declaration says of NULL holds. */
export function withAssertions(spec: ApiSpec, callable: Callable): Contract {
  const isUnusable = (part: Expression): boolean => part.kind === 'call' && !!spec.find(part.op)?.contract.unusable;
  let { contract } = callable;
  for (const [index, { checks, nullability }] of factsOf(callable.operation)?.params.entries() ?? []) {
    const [subject, kind] = [callable.params[index]?.name, contract.roles[index]?.kind];
    if (nullability === 'allowed') contract = allowingNull(callable, contract, index, because('it is declared so'));
    for (const { precondition = TRUE, file, line, text } of checks)
      for (const condition of conjuncts(precondition).filter((each) => !partsOf(each).some(isUnusable))) {
        // NULL is passed only where something allows it, and an assertion against that is then a violation.
        const isNeedless = conditionText(callable, condition) === `${subject} != NULL` && kind !== 'context';
        if (!isNeedless) contract = requiring(callable, contract, condition, because(`${file}:${line}: ${text}`));
      }
  }
  return contract;
}
