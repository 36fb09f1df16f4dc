// The output of `holdfast contracts`, as data and as text.
import { signatureOf } from '../program/api.js';
import type { Evidence } from '../program/contract.js';
import { printExpression } from '../program/expression.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';

export interface ContractListing {
  readonly name: string;
  readonly signature: string;
  readonly neverCalled?: string;
  readonly requires: readonly string[];
  readonly claims: readonly Omit<Evidence, 'topic'>[];
}

function listing({ name, params, operation, contract, conditions }: Callable): ContractListing {
  const order = [...params.map((param) => param.name), 'result', 'call'];
  const evidence = contract.evidence.toSorted((a, b) => order.indexOf(a.subject) - order.indexOf(b.subject));
  return {
    name,
    signature: operation.kind === 'call' ? signatureOf(operation.source) : `writing ${name.slice(0, -1)}`,
    neverCalled: contract.unusable,
    requires: conditions.map((condition) => printExpression(condition, order)),
    claims: contract.unusable
      ? []
      : evidence.map(({ subject, claim, source, detail }) => ({ subject, claim, source, detail })),
  };
}

export function listContracts(spec: ApiSpec): ContractListing[] {
  return spec.callables
    .filter(
      ({ operation, contract }) => operation.kind === 'call' || (operation.kind === 'write' && !contract.unusable),
    )
    .map(listing);
}

export function describeContracts(listings: readonly ContractListing[]): string {
  const describe = ({ signature, neverCalled, requires, claims }: ContractListing): string[] => [
    signature,
    ...(neverCalled ? [`  never called: ${neverCalled}`] : requires.map((condition) => `  requires ${condition}`)),
    ...claims.map(
      ({ subject, claim, source, detail }) =>
        `  ${subject === 'call' ? 'the call' : subject} ${claim}  [${source}${detail ? `: ${detail}` : ''}]`,
    ),
  ];
  return listings.map((each) => describe(each).join('\n')).join('\n\n');
}
