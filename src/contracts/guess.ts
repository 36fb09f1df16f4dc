// The first guess at each function's contract, before any experiment.
import { type Api, type ApiFunction, type CType, isNumber, isText, pointee } from '../program/api.js';
import type { Contract, Role, Yield } from '../program/contract.js';
import { type Callable, ApiSpec } from '../program/api-spec.js';
import { ownName } from '../program/cpp-name.js';
import { binary, call, type Expression, literal, param } from '../program/expression.js';
import { deleterName, factsOf, type Operation, operationsOf } from '../program/operation.js';
import { isPipeOperation, pipeRoles } from '../program/pipes.js';
import { RESULT } from '../program/sequence.js';
import { roleClaim, subjectAt, withYield } from './claims.js';
import { destructorCandidates, withFamilies } from './destructors.js';
import { withFieldRules, withFilledValues } from './fields.js';
import { withAssertions } from './from-code.js';
import * as names from './names.js';
import { type GuessInputs, guessResultNames } from './numbers.js';
import { ObjectTypes } from './object-types.js';
import { withPropertyRoles } from './properties.js';
import { guessRoles, type RoleGuesses } from './roles.js';
import type { Usage } from './usage.js';

function whyUnusable({ types, api }: GuessInputs, operation: Operation, guesses: RoleGuesses): string | undefined {
  const roles = guesses.map((guess) => guess?.[0]);
  const odd = operation.params[roles.indexOf(undefined)];
  if (odd) return `no value can be made for its parameter ${odd.name} (${odd.type.spelling})`;
  if (operation.kind === 'construct' || operation.kind === 'write')
    return types.constructible.has(operation.record.name) ? undefined : 'the library allocates this struct';
  if (operation.kind !== 'call') return undefined;
  const { deprecated, variadic, name, selector, isFormatted } = operation.source;
  const isForeign = (role: Role | undefined, index: number): boolean => {
    const target = pointee(operation.params[index]?.type ?? operation.result);
    return (role?.kind === 'bytes' || role?.kind === 'output') && target?.kind === 'void' && !target.isConst;
  };
  if (names.deallocates(ownName(name)) && roles.some(isForeign))
    return 'it would be given memory that the library did not allocate';
  const last = roles.at(-1);
  const retypes = ({ name: own, params, selector: chosen }: ApiFunction): boolean =>
    own.startsWith(`${name}(`) &&
    (chosen?.index ?? -1) >= 0 &&
    operation.params.some(({ type }, index) => type.spelling !== params[index]?.type.spelling);
  if (api.typedCalls?.some(retypes)) return 'it is called only with the types that the project gives it';
  const formats = api.typedCalls?.some((each) => each.isFormatted && each.name.startsWith(`${name}(`));
  if (variadic && !selector && !isFormatted && !(formats && last?.kind === 'bytes'))
    return "it takes variable arguments of which neither its docs nor the project's calls show the types";
  return deprecated ? 'it is deprecated' : undefined;
}

function guessYields({ types }: GuessInputs, operation: Operation, roles: readonly Role[]): Yield[] {
  const { name, result, params } = operation;
  const given = (position: number, type: CType | undefined): Yield[] => {
    const [key, passing] = [type && types.keyOfGiven(type, name), type?.cpp?.passing];
    if (!type || key === undefined || passing === 'string' || passing === 'view') return [];
    // A standard container only lends what it holds.
    const isHeld = operation.kind === 'helper' && operation.pattern !== undefined && type.kind === 'pointer';
    const isLent = passing ? passing !== 'value' : isHeld || pointee(type)?.isConst;
    const isFresh = position === RESULT && (factsOf(operation)?.allocates ?? names.creates(ownName(name)));
    const isOwned = passing || type.kind === 'record' || isFresh;
    return [{ position, type: key, ownership: isLent ? 'borrowed' : isOwned ? 'owned' : 'unknown' }];
  };
  const filled = roles.flatMap((role, position): Yield[] => {
    if (role.kind === 'object' && role.effect === 'initialises')
      return [{ position, type: role.type, ownership: 'owned' }];
    return role.kind === 'cell' ? given(position, pointee(params[position]?.type ?? result)) : [];
  });
  return operation.kind === 'read' ? [] : [...given(RESULT, result), ...filled];
}

function guessContract(inputs: GuessInputs, operation: Operation, whyExcluded: string | undefined): Contract {
  // A property's name is a sentence about the library, and says nothing of what it does to its own arguments.
  const guesses = isPipeOperation(operation.name)
    ? pipeRoles(operation).map((role): RoleGuesses[number] => [role, { source: 'type' }])
    : guessRoles(inputs, operation.kind === 'property' ? { ...operation, name: 'property' } : operation);
  const roles = guesses.map((guess): Role => guess?.[0] ?? { kind: 'context' });
  const { params } = operation;
  const evidence = guesses.flatMap((guess, index) =>
    guess ? { subject: subjectAt(params, index), topic: 'role', claim: roleClaim(guess[0], params), ...guess[1] } : [],
  );
  return {
    roles,
    evidence,
    nullable: [],
    requires: itemConditions(operation),
    limits: [],
    dropped: [],
    ensures: [],
    docs: [],
    acceptsNull: [],
    ...(operation.kind === 'helper' &&
      operation.form === 'method' &&
      operation.params.length === 1 &&
      (isNumber(operation.result) || isText(operation.result)) && { observes: true }),
    yields:
      operation.kind === 'property' || isPipeOperation(operation.name) ? [] : guessYields(inputs, operation, roles),
    resultNames: guessResultNames(inputs.api, operation),
    unusable: whyUnusable(inputs, operation, guesses) ?? whyExcluded,
  };
}

/** An item of a standard type is read only if it is there. The exception would say nothing of the library, and is slow. */
function itemConditions({ kind, name, pattern }: Operation): Expression[] {
  const sibling = (label: string): Expression => call(name.replace(/\w+$/, label), param(0));
  if (kind !== 'helper') return [];
  if (pattern === '$0.value()') return [binary(sibling('has_value'), '!=', literal(0))];
  if (pattern === '$0.at($1)') return [binary(param(1), '<', sibling('size'))];
  return pattern === '$0.at(0)' ? [binary(sibling('size'), '>', literal(0))] : [];
}

/** Takes each object's destructor by its name. */
function withDestructors(spec: ApiSpec, { name, operation, contract }: Callable): Contract {
  const destroys = ({ contract: { roles } }: Callable): boolean =>
    roles.some((role) => role.kind === 'object' && role.effect === 'destroys');
  return contract.yields.reduce((changed, made) => {
    if (made.ownership === 'borrowed') return withYield(operation, changed, made, { source: 'type' });
    const isValue = made.position === RESULT && operation.result.cpp?.passing === 'value';
    const best = isValue
      ? spec.find(deleterName(made.type))
      : destructorCandidates(spec, made.type, name).find(destroys);
    if (isValue && (!best || best.contract.unusable))
      return { ...changed, unusable: changed.unusable ?? `nothing may destroy its ${made.type}` };
    const isBlank = operation.kind === 'construct' && spec.initialised.has(made.type);
    return withYield(operation, changed, { ...made, destructor: isBlank ? undefined : best?.name }, { source: 'name' });
  }, contract);
}

/** Valid use as far as types, names, docs and the project's own tests tell it. `excluded` gives a reason for each operation not to call. */
export function guessContracts(api: Api, usage: Usage, excluded: ReadonlyMap<string, string>): ApiSpec {
  const inputs = { api, usage, types: new ObjectTypes(api) };
  const guessed = operationsOf(api).map(
    (each) => [each.name, guessContract(inputs, each, excluded.get(each.name))] as const,
  );
  const passes = [
    withDestructors,
    (spec: ApiSpec, callable: Callable): Contract => withFieldRules(spec, usage, callable),
    withFilledValues,
    withAssertions,
    withPropertyRoles,
  ];
  const spec = passes.reduce(
    (before, pass) => before.map((callable) => pass(before, callable)),
    new ApiSpec(api, Object.fromEntries(guessed)),
  );
  return withFamilies(spec);
}
