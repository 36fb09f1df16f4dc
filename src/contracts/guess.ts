// The first guess at each function's contract, before any experiment.
import { type Api, type ApiFunction, isNumber, isText, pointee } from '../program/api.js';
import type { Contract, Role, Yield } from '../program/contract.js';
import { type Callable, ApiSpec } from '../program/api-spec.js';
import { ownName } from '../program/cpp-name.js';
import { deleterName, factsOf, type Operation, operationsOf } from '../program/operation.js';
import { RESULT } from '../program/sequence.js';
import { type ClaimSource, roleClaim, subjectAt, withYield } from './claims.js';
import { assignFamilies, destructorCandidates } from './destructors.js';
import { withFieldRules, withFilledValues } from './fields.js';
import { guessRolesWithCode, withAssertions, withOutStructs } from './from-code.js';
import * as names from './names.js';
import { docSentences, type GuessInputs, guessResultNames, quoted } from './numbers.js';
import { ObjectTypes } from './object-types.js';
import type { RoleGuesses } from './roles.js';
import { withSharedBitFields } from './siblings.js';
import type { Usage } from './usage.js';

function whyUnusable({ types, api }: GuessInputs, operation: Operation, guesses: RoleGuesses): string | undefined {
  const roles = guesses.map((guess) => guess?.[0]);
  const odd = operation.params[roles.indexOf(undefined)];
  if (odd) return `no value can be made for its parameter ${odd.name} (${odd.type.spelling})`;
  if (operation.kind === 'construct' || operation.kind === 'write')
    return types.isConstructible(operation.record.name) ? undefined : 'the library allocates this struct';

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
  if (operation.kind === 'read') return [];
  const given = [
    [RESULT, result] as const,
    ...params.flatMap(({ type }, index) =>
      roles[index]?.kind === 'cell' && type.kind === 'pointer' ? [[index, type.to] as const] : [],
    ),
  ];
  const made = given.flatMap(([position, type]): Yield[] => {
    const key = types.keyOfGiven(type, name);
    const isFresh = factsOf(operation)?.allocates ?? names.creates(ownName(name));
    const isOwned = type.kind === 'record' || (isFresh && position === RESULT);
    const passing = type.cpp?.passing;
    if (passing === 'string' || passing === 'view') return [];
    if (key !== undefined && passing)
      return [{ position, type: key, ownership: passing === 'value' ? 'owned' : 'borrowed' }];
    // A standard container only lends what it holds.
    if (key !== undefined && operation.kind === 'helper' && operation.pattern !== undefined && type.kind === 'pointer')
      return [{ position, type: key, ownership: 'borrowed' }];
    return key === undefined
      ? []
      : [{ position, type: key, ownership: pointee(type)?.isConst ? 'borrowed' : isOwned ? 'owned' : 'unknown' }];
  });
  return [
    ...made,
    ...roles.flatMap((role, position): Yield[] =>
      role.kind === 'object' && role.effect === 'initialises'
        ? [{ position, type: role.type, ownership: 'owned' }]
        : [],
    ),
  ];
}

function guessContract(inputs: GuessInputs, operation: Operation): Contract {
  const guesses = guessRolesWithCode(inputs, operation);
  const roles = guesses.map((guess): Role => guess?.[0] ?? { kind: 'context' });
  const { params } = operation;
  const evidence = guesses.flatMap((guess, index) =>
    guess ? { subject: subjectAt(params, index), topic: 'role', claim: roleClaim(guess[0], params), ...guess[1] } : [],
  );
  return {
    roles,
    evidence,
    nullable: [],
    requires: [],
    limits: [],
    dropped: [],
    ensures: [],
    docs: [],
    acceptsNull: [],
    ...(operation.kind === 'helper' &&
      operation.form === 'method' &&
      operation.params.length === 1 &&
      (isNumber(operation.result) || isText(operation.result)) && { observes: true }),
    yields: guessYields(inputs, operation, roles),
    resultNames: guessResultNames(inputs.api, operation),
    unusable: whyUnusable(inputs, operation, guesses),
  };
}

/** Takes a destructor from the docs if they name one, and else by its name. */
function withDestructors(spec: ApiSpec, { name, operation, contract }: Callable): Contract {
  return contract.yields.reduce((changed, made) => {
    const isValue = made.position === RESULT && operation.result.cpp?.passing === 'value';
    const candidates = isValue
      ? [spec.find(deleterName(made.type)) ?? []].flat()
      : made.ownership === 'borrowed'
        ? []
        : destructorCandidates(spec, made.type, name).filter(({ contract: { roles } }) =>
            roles.some((role) => role.kind === 'object' && role.effect === 'destroys'),
          );
    if (isValue && (!candidates[0] || candidates[0].contract.unusable))
      return { ...changed, unusable: changed.unusable ?? `nothing may destroy its ${made.type}` };
    const [best] = candidates;
    const documented = best?.operation.kind === 'call' && docSentences(operation, ownName(best.name))[0];
    const isBlank = operation.kind === 'construct' && spec.initialised.has(made.type);
    const guessed = { ...made, destructor: made.ownership === 'borrowed' || isBlank ? undefined : best?.name };
    const why: ClaimSource =
      documented && guessed.ownership === 'owned'
        ? quoted(operation, documented)
        : { source: made.ownership === 'borrowed' ? 'type' : 'name' };
    return withYield(operation, changed, guessed, why);
  }, contract);
}

/** Valid use as far as types, names, docs and the project's own tests tell it. `excluded` gives a reason for each operation not to call. */
export function guessContracts(api: Api, usage: Usage, excluded: ReadonlyMap<string, string>): ApiSpec {
  const inputs = { api, usage, types: new ObjectTypes(api) };
  const guessed = operationsOf(api).map((operation): [string, Contract] => {
    const contract = guessContract(inputs, operation);
    return [operation.name, { ...contract, unusable: contract.unusable ?? excluded.get(operation.name) }];
  });
  const passes = [
    withDestructors,
    (spec: ApiSpec, callable: Callable): Contract => withFieldRules(spec, usage, callable),
    withFilledValues,
    withSharedBitFields,
    withOutStructs,
    withAssertions,
  ];
  const spec = passes.reduce(
    (before, pass) => before.map((callable) => pass(before, callable)),
    new ApiSpec(api, Object.fromEntries(guessed)),
  );
  return spec.with(assignFamilies(spec));
}
