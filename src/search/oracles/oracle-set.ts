import type { Contract, Guarantee } from '../../program/contract.js';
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

function withoutLessons({ contract }: Callable): Contract {
  const isTaught = contract.evidence.some(({ topic, source }) => topic === 'state' && source === 'experiment');
  return isTaught
    ? {
        ...contract,
        roles: contract.roles.map((role) => (role.kind === 'object' ? { ...role, preparedBy: undefined } : role)),
      }
    : contract;
}

function strictSpec(spec: ApiSpec): ApiSpec {
  const limited = spec.callables.filter(({ contract }) => contract.limits.length > 0);
  return spec.with(
    Object.fromEntries(
      limited.map(({ name, contract }) => [
        name,
        { ...contract, requires: [...contract.requires, ...contract.limits.map(({ condition }) => condition)] },
      ]),
    ),
  );
}

const untaught = (spec: ApiSpec): ApiSpec =>
  spec.with(Object.fromEntries(spec.callables.map((callable) => [callable.name, withoutLessons(callable)])));

export const intendedSpec = (spec: ApiSpec): ApiSpec => untaught(strictSpec(spec));

/** All that is on trial under one model. */
export class OracleSet {
  /** The model in which every documented limit is a precondition. */
  readonly strict: ApiSpec;
  /** The same without the rules that only crashes taught. A sequence must be valid in it to accuse the library. */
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
    this.intended = untaught(this.strict);
    this.traits = new ApiTraits(this.strict);
    for (const callable of spec.callables)
      this.keys.set(
        callable.name,
        callable.contract.ensures.map((promise) => promiseKey(callable, promise)),
      );
  }

  /** Finding them takes as long as thousands of sequences, so it waits until they are needed. */
  get rules(): readonly Rule[] {
    this.found ??= rulesOf(this.traits, this.choices);
    return this.found;
  }

  rulesAt(op: string): readonly Rule[] {
    const rules = this.anchored.get(op) ?? this.rules.filter(({ members }) => members[0] === op);
    this.anchored.set(op, rules);
    return rules;
  }

  /** In the order of the function's promises. */
  promiseKeys(op: string): readonly string[] {
    return this.keys.get(op) ?? [];
  }
}
