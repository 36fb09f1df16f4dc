// Adds claims to a contract, each with its evidence, in the words that `holdfast contracts` prints.
import type { Param } from '../program/api.js';
import type { Callable } from '../program/api-spec.js';
import { type Contract, type Evidence, noted, type ObjectRole, type Role, type Yield } from '../program/contract.js';
import { type Expression, printExpression } from '../program/expression.js';
import { RESULT } from '../program/sequence.js';

export type ClaimSource = Pick<Evidence, 'source' | 'detail'>;
export const DECLARED: ClaimSource = { source: 'type', detail: 'an attribute says so' };
type Signature = Pick<Callable, 'params'>;

export const subjectAt = (params: readonly Param[], position: number): string =>
  position === RESULT ? 'result' : (params[position]?.name ?? '');

function objectClaim({ effect, holder, memberOf, retains }: ObjectRole, params: readonly Param[]): string {
  const member = memberOf === undefined ? '' : `, and is held by ${subjectAt(params, memberOf)}`;
  if (retains) return 'gains a reference, which the caller must release';
  if (effect === 'transfers') return `is taken over by ${subjectAt(params, holder ?? 0)}${member}`;
  return (
    { uses: 'is a live object', initialises: 'is initialised by the call', destroys: 'is destroyed by the call' }[
      effect
    ] + member
  );
}

const STYLES = {
  any: 'is a number',
  truth: 'is true or false',
  character: 'is a character',
  index: 'is a position',
  size: 'is a size',
  descriptor: 'is a descriptor, so only -1 is passed',
  data: 'is input bytes',
  text: 'is a string',
  path: 'is the path of a file',
  mode: 'is a file mode',
  format: 'is a format, passed without conversions',
};

/** A role in words, to follow the parameter's name. */
export function roleClaim(role: Role, params: readonly Param[]): string {
  switch (role.kind) {
    case 'number': {
      const listed = role.constants.slice(0, 8).map(({ name }) => name);
      return listed.length === 0
        ? STYLES[role.style]
        : `takes ${role.combines ? 'flags from ' : ''}${listed.join(', ')}${role.constants.length > 8 ? ', ...' : ''}`;
    }
    case 'bytes':
      return STYLES[role.style] + (role.least === undefined ? '' : `, given at least ${role.least} bytes`);
    case 'object':
      return objectClaim(role, params);
    case 'length':
      return `is the length of ${subjectAt(params, role.of)}${role.unit === undefined ? '' : `, in units of ${subjectAt(params, role.unit)}`}`;
    case 'output':
    case 'array':
      return `is an ${role.kind === 'array' ? 'array' : 'output buffer'}${role.size === undefined ? '' : `, given room for ${role.size}`}`;
    default:
      return {
        unit: 'is the size of one item',
        cell: 'receives a value',
        callback: 'is a callback',
        context: 'is always passed as NULL',
      }[role.kind];
  }
}

export function yieldClaim({ ownership, destructor }: Yield): string {
  if (ownership === 'borrowed') return 'is borrowed, and must not be freed';
  if (ownership === 'unknown') return "may or may not be the caller's";
  return destructor === undefined
    ? 'needs no clean-up that is known'
    : `is the caller's, to release with ${destructor}`;
}

export function conditionText({ params }: Signature, condition: Expression): string {
  const names = params.map(({ name }) => name);
  return printExpression(condition, names);
}

export function requiring(signature: Signature, contract: Contract, condition: Expression, why: ClaimSource): Contract {
  const topic = conditionText(signature, condition);
  const isKnown = contract.requires.some((each) => conditionText(signature, each) === topic);
  // What was read or guessed first keeps its evidence, unless the docs or the user say the same.
  if (isKnown && why.source !== 'docs' && why.source !== 'user') return contract;
  const requires = isKnown ? contract.requires : [...contract.requires, condition];
  return noted(contract, { subject: 'call', topic, claim: `requires ${topic}`, ...why }, { requires });
}

/** Only the user can have a length that is passed by address tried as NULL, since its buffer needs it. */
export function allowingNull({ params }: Signature, contract: Contract, index: number, why: ClaimSource): Contract {
  const isTried = contract.roles[index]?.kind !== 'length' || why.source === 'user';
  const nullable = isTried ? [...contract.nullable, index] : contract.nullable;
  const evidence = { subject: subjectAt(params, index), topic: 'null', claim: 'may be NULL', ...why };
  return noted(contract, evidence, { nullable, acceptsNull: [...contract.acceptsNull, index] });
}

export function withRole(
  { params }: Signature,
  contract: Contract,
  index: number,
  role: Role,
  why: ClaimSource & { topic?: string },
): Contract {
  const evidence = { subject: subjectAt(params, index), topic: 'role', claim: roleClaim(role, params), ...why };
  return noted(contract, evidence, { roles: contract.roles.with(index, role) });
}

export function withYield({ params }: Signature, contract: Contract, made: Yield, why: ClaimSource): Contract {
  const evidence = { subject: subjectAt(params, made.position), topic: 'ownership', claim: yieldClaim(made), ...why };
  const yields = contract.yields.map((each) => (each.position === made.position ? made : each));
  return noted(contract, evidence, { yields });
}
