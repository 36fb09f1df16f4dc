// All that the search checks under one spec: each function's postconditions, and the rules of relations.
import { isText } from '../../program/api.js';
import type { Contract, Guarantee, Role } from '../../program/contract.js';
import { printClaim } from '../../program/expression.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import type { Rule } from '../../relations/relation.js';
import { type RuleChoices, rulesOf } from '../../relations/rules.js';
import { ApiTraits } from '../../relations/traits.js';

export const claimText = ({ params }: Callable, promise: Guarantee): string =>
  printClaim(
    promise,
    params.map(({ name }) => name),
  );
export const promiseKey = (callable: Callable, promise: Guarantee): string =>
  `${callable.name}: ${claimText(callable, promise)}`;

/** Drops what was learned only from crashes and hangs, since those may be the library's bugs. */
function asIntended({ contract, params }: Callable): Contract {
  const isLearned = (subject: string | undefined, topic: string): boolean =>
    contract.evidence.some((each) => each.subject === subject && each.topic === topic && each.source === 'experiment');
  const roles = contract.roles.map((role, index): Role => {
    const param = params[index];
    if (role.kind === 'object')
      return {
        ...role,
        finishes: undefined,
        preparedBy: isLearned(param?.name, 'state') ? undefined : role.preparedBy,
      };
    // A C string ends at its zero, so no caller expects to have to give more.
    const isString = role.kind === 'bytes' && param && isText(param.type) && isLearned(param.name, 'size');
    return isString ? { ...role, least: undefined } : role;
  });
  return {
    ...contract,
    roles,
    safeRanges: undefined,
    nullable: [...contract.nullable, ...contract.acceptsNull.filter((index) => roles[index]?.kind !== 'length')],
    unusable: isLearned('call', 'hang') ? undefined : contract.unusable,
  };
}

function strictSpec(spec: ApiSpec): ApiSpec {
  return spec.map(({ contract }) =>
    contract.limits.length > 0
      ? { ...contract, requires: [...contract.requires, ...contract.limits.map(({ condition }) => condition)] }
      : undefined,
  );
}

export const intendedSpec = (spec: ApiSpec): ApiSpec => strictSpec(spec).map(asIntended);

export class OracleSet {
  /** The spec in which every documented limit is a precondition. Relations are tested under it. */
  readonly strict: ApiSpec;
  /** `strict` without the rules that were learned from crashes. A sequence must be valid in it to be reported. */
  readonly intended: ApiSpec;
  readonly traits: ApiTraits;
  private found: readonly Rule[] | undefined;
  private readonly keys = new Map<string, readonly string[]>();
  private readonly anchored = new Map<string, readonly Rule[]>();

  constructor(
    readonly spec: ApiSpec,
    private readonly choices: RuleChoices,
  ) {
    this.strict = strictSpec(spec);
    this.intended = this.strict.map(asIntended);
    this.traits = new ApiTraits(this.strict);
    for (const callable of spec.callables)
      this.keys.set(
        callable.name,
        callable.contract.ensures.map((promise) => promiseKey(callable, promise)),
      );
  }

  /** Found on first use, since that takes as long as thousands of sequences. */
  get rules(): readonly Rule[] {
    this.found ??= rulesOf(this.traits, this.choices);
    return this.found;
  }

  /** The rules whose tests start from a call of `op`. */
  rulesAt(op: string): readonly Rule[] {
    const rules = this.anchored.get(op) ?? this.rules.filter(({ members }) => members[0] === op);
    this.anchored.set(op, rules);
    return rules;
  }

  /** The keys of a function's postconditions, in their order. */
  promiseKeys(op: string): readonly string[] {
    return this.keys.get(op) ?? [];
  }
}
