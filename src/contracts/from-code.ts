// Corrects the first guess at a contract by what the function's own code shows.
import { isData, isNumber, isText } from '../program/api.js';
import type { ApiSpec, Callable } from '../program/api-spec.js';
import { onlyDoes } from '../program/code-facts.js';
import type { Contract } from '../program/contract.js';
import { anyOf, binary, call, conjuncts, type Expression, param, partsOf, TRUE } from '../program/expression.js';
import { factsOf, type Operation, readerName } from '../program/operation.js';
import { allowingNull, conditionText, requiring } from './claims.js';
import { UNMEASURED } from './lengths.js';
import type { GuessInputs } from './numbers.js';
import { parametersOfType } from './object-types.js';
import { guessRoles, type RoleGuesses } from './roles.js';

const because = (detail: string) => ({ source: 'code', detail }) as const;

/** As `guessRoles`, but what a function only reads is an input, and what it only writes is an output. */
export function guessRolesWithCode(inputs: GuessInputs, operation: Operation): RoleGuesses {
  const facts = factsOf(operation)?.params ?? [];
  return guessRoles(inputs, operation).map((guess, index) => {
    const [role, { name = '', type } = {}] = [guess?.[0], operation.params[index]];
    if (!role || type?.kind !== 'pointer' || type.cpp) return guess;
    if (onlyDoes('reads', facts[index])) {
      const read = because('the function only reads it');
      if (role.kind === 'object' && role.effect === 'initialises') return [{ ...role, effect: 'uses' }, read];
      if (role.kind !== 'output' && !(role.kind === 'cell' && isNumber(type.to))) return guess;
      const asConst = { name, type: { ...type, to: { ...type.to, isConst: true } } };
      const input = guessRoles(inputs, { ...operation, params: operation.params.with(index, asConst) })[index];
      return input ? [input[0], read] : guess;
    }
    if (!onlyDoes('writes', facts[index]) || type.to.isConst) return guess;
    if (
      role.kind === 'object' &&
      role.effect === 'uses' &&
      facts[index]?.fills &&
      inputs.types.receivers.has(role.type)
    )
      return [{ ...role, effect: 'initialises' }, because('the function sets all of it, and reads none')];
    if (role.kind !== 'bytes' || !isData(type)) return guess;
    const size = role.style === 'data' ? undefined : (type.length ?? UNMEASURED);
    return [{ kind: 'output', size }, because('the function only writes it')];
  });
}

/** What a function asserts of its arguments is a precondition, and what its declaration says of NULL holds. */
export function withAssertions(spec: ApiSpec, callable: Callable): Contract {
  const isUnusable = (part: Expression): boolean => part.kind === 'call' && !!spec.find(part.op)?.contract.unusable;
  let { contract } = callable;
  for (const [index, { checks, nullability }] of factsOf(callable.operation)?.params.entries() ?? []) {
    const [subject, kind] = [callable.params[index]?.name, contract.roles[index]?.kind];
    if (nullability === 'allowed') contract = allowingNull(callable, contract, index, because('it is declared so'));
    for (const { precondition = TRUE, file, line, text } of checks)
      for (const condition of conjuncts(precondition).filter((each) => !partsOf(each).some(isUnusable))) {
        const topic = conditionText(callable, condition);
        // NULL is passed only where something allows it, and an assertion against that is then a violation.
        const isNeedless = topic === `${subject} != NULL` && kind !== 'context';
        if (isNeedless || contract.evidence.some((each) => each.topic === topic)) continue;
        contract = requiring(callable, contract, condition, because(`${file}:${line}: ${text}`));
      }
  }
  return contract;
}

/** A test sets no field of a struct that the library only writes, and reads a union's member only while it is live. */
export function withOutStructs(spec: ApiSpec, { operation, contract }: Callable): Contract {
  if ((operation.kind !== 'read' && operation.kind !== 'write') || contract.unusable) return contract;
  const { name, unionMembers } = operation.record;
  const uses = parametersOfType(spec.api, name);
  const isOnlyOutput = uses.length > 0 && uses.every(({ facts }) => onlyDoes('writes', facts));
  if (operation.kind === 'write')
    return isOnlyOutput ? { ...contract, unusable: "the field is the library's to set" } : contract;
  const { live, type } = unionMembers?.find((member) => member.name === operation.field.name) ?? {};
  if (!live || !type) return contract;
  // A tag that the test has set would make a pointer of another member's bytes.
  if (isText(type) && spec.find(`${name}.${live.tag}=`)?.contract.unusable === undefined && !isOnlyOutput)
    return { ...contract, unusable: 'the member may not be the live one' };
  const tag = call(readerName(name, live.tag), param(0));
  return {
    ...contract,
    requires: [anyOf(...live.values.map((value) => binary(tag, '==', { kind: 'number', ...value })))],
  };
}
