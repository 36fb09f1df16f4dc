// One entry of a contract, as a model or an agent proposes it.
import { z } from 'zod';
import { cite } from '../../../contracts/docs/quotes.js';
import { MOST_PROMISES } from '../../../contracts/user.js';
import { type Contract, type Guarantee, noted, type Quote } from '../../../program/contract.js';
import { partsOf, printClaim, printExpression } from '../../../program/expression.js';
import type { Callable, ApiSpec } from '../../../program/api-spec.js';
import { ExpressionError, parseClaim, parseCondition } from '../../../program/parse-expression.js';
import { type Arg, number, text } from '../../../program/sequence.js';
import { instantiate } from '../../../relations/rules.js';
import { ApiTraits } from '../../../relations/traits.js';
import { claimText, promiseKey } from '../../../search/oracles/oracle-set.js';
import type { ViolationLog } from '../../../search/oracles/violation-log.js';
import type { ProgramContext } from '../../answers/straighten.js';
import { quoteIn } from '../../answers/quotations.js';
import { DOUBTS } from '../review.js';
import { withSample } from '../programs/lift/observed-use.js';
import { outcomesOf } from '../../answers/conditions.js';
import { parseExpression } from '../../../source/syntax-tree.js';

const short = z.string().max(600);
export const proposalSchema = z.object({
  function: short.describe('a function of the library; for a relation, its first'),
  ensures: short.optional().describe('a postcondition, such as `result == 0 ==> count(list) == old(count(list)) + 1`'),
  requires: short.optional().describe('a precondition on the arguments'),
  nullable: short.optional().describe('a parameter that may be NULL'),
  relation: short.optional().describe('the kind of a relation, such as round-trip'),
  functions: z.array(short).max(6).optional().describe("all of the relation's functions, in order"),
  parameter: short.optional().describe('the parameter that `samples` are for'),
  samples: z
    .array(z.union([short, z.number()]))
    .max(40)
    .optional()
    .describe('strings, numbers or names of constants'),
  contradicted: short.optional().describe('a mined invariant that the docs rule out'),
  quote: z.string().max(2000).optional().describe("the words of the function's docs that it follows from"),
});
export type ContractProposal = z.infer<typeof proposalSchema>;

/** A proposal that is well formed. */
export interface CheckedProposal {
  readonly callable: Callable;
  /** In words for a reviewer. Absent where nothing is claimed that could be wrong. */
  readonly claim?: string;
  readonly quote: Quote | undefined;
  /** `doubt` is why it does not count as documented. */
  amend(spec: ApiSpec, doubt: string | undefined): Contract;
}

class Refusal extends Error {}

/** Fewer trials than this say nothing of "most". */
const LEAST_HELD = 5;

function need<T>(value: T | undefined | false, reason: string): T {
  if (value === undefined || value === false) throw new Refusal(reason);
  return value;
}

function canBe(truth: boolean, { parse, spec }: ProgramContext, source: string): boolean {
  const [given, holds] = source.includes('==>') ? source.split('==>') : ['1', source];
  const node = parseExpression(parse, `!(${given}) || (${holds})`.replace(/\breturn\b/g, 'result_'));
  return !node || outcomesOf(node, spec.constants).has(truth);
}

function postcondition(
  context: ProgramContext,
  callable: Callable,
  source: string,
  quote: Quote | undefined,
): CheckedProposal {
  const { name, params } = callable;
  const claim = parseClaim(source, callable, context.spec);
  const calls = [claim.given, claim.holds]
    .flatMap(partsOf)
    .flatMap((part) => (part.kind === 'call' && !part.op.includes('.') ? [part.op] : []));
  need(calls.every(context.isObserver), 'it calls a function that may change something');
  need(canBe(false, context, source), 'it is always true');
  const printed = printClaim(
    claim,
    params.map((each) => each.name),
  );
  const amend: CheckedProposal['amend'] = (spec, doubt) => {
    const { contract } = spec.get(name);
    const same = contract.ensures.find((each) => claimText(callable, each) === printed);
    const isSettled = contract.dropped.includes(printed) || (same && (doubt || same.ground !== 'mined'));
    if (isSettled || contract.ensures.length >= MOST_PROMISES) return contract;
    const promise: Guarantee = {
      ...claim,
      ground: doubt ? 'mined' : 'documented',
      topic: printed,
      basis: 'a model proposed it',
      isProposed: true,
      quote,
      doubt,
    };
    return { ...contract, ensures: [...contract.ensures.filter((each) => each !== same), promise] };
  };
  return { callable, quote, amend, claim: `after every valid call, ${printed}` };
}

function precondition(context: ProgramContext, callable: Callable, source: string, quote: Quote): CheckedProposal {
  const condition = parseCondition(source, callable, context.spec);
  need(canBe(false, context, source) && canBe(true, context, source), 'it is always true or always false');
  const printed = printExpression(
    condition,
    callable.params.map((each) => each.name),
  );
  const amend: CheckedProposal['amend'] = (spec, doubt) => {
    const { contract } = spec.get(callable.name);
    if (doubt || contract.dropped.includes(printed) || contract.evidence.some(({ topic }) => topic === printed))
      return contract;
    // A function that can refuse is still called outside its limits, to reach the refusal.
    const claim = `${contract.failure ? 'promises nothing unless' : 'requires'} ${printed}`;
    return noted(
      contract,
      { subject: 'call', topic: printed, claim, source: 'docs', detail: `${cite(quote)}, as a model read it` },
      {
        limits: [...contract.limits, { condition, quote }],
        requires: contract.failure ? contract.requires : [...contract.requires, condition],
      },
    );
  };
  return { callable, quote, amend, claim: `a caller must make sure that ${printed}` };
}

function nullable(callable: Callable, subject: string, quote: Quote): CheckedProposal {
  const index = callable.params.findIndex(({ name, type }) => name === subject && type.kind === 'pointer');
  need(index >= 0, `${callable.name} has no pointer parameter ${subject}`);
  const amend: CheckedProposal['amend'] = (spec, doubt) => {
    const { contract } = spec.get(callable.name);
    if (doubt || contract.acceptsNull.includes(index)) return contract;
    return noted(
      contract,
      { subject, topic: 'null', claim: 'may be NULL', source: 'docs', detail: `${cite(quote)}, as a model read it` },
      { nullable: [...contract.nullable, index], acceptsNull: [...contract.acceptsNull, index] },
    );
  };
  return { callable, quote, amend, claim: `a caller may pass NULL for ${subject}` };
}

function relationOf(
  { spec }: ProgramContext,
  relation: string,
  functions: readonly string[],
  quotation: string | undefined,
): CheckedProposal {
  const rule = need(
    instantiate(new ApiTraits(spec), { relation, functions }),
    `no relation "${relation}" fits the types of ${functions.join(', ')}`,
  );
  const members = functions.map((name) => spec.get(name));
  const callable = members.find((each) => quoteIn(each, quotation)) ?? need(members[0], 'it names no function');
  const quote = quoteIn(callable, quotation);
  const amend: CheckedProposal['amend'] = (current, doubt) => {
    const { contract } = current.get(callable.name);
    const others = (contract.relations ?? []).filter(
      (each) => each.relation !== relation || each.functions.join() !== functions.join(),
    );
    return { ...contract, relations: [...others, { relation, functions, quote, doubt }] };
  };
  return { callable, quote, amend, claim: rule.statement };
}

function samplesOf(
  callable: Callable,
  parameter: string | undefined,
  samples: readonly (string | number)[],
): CheckedProposal {
  const index = callable.params.findIndex(({ name }) => name === parameter);
  const kind = callable.contract.roles[index]?.kind;
  need(
    kind === 'bytes' || kind === 'number',
    `${callable.name} has no parameter ${parameter} that takes strings or numbers`,
  );
  const amend: CheckedProposal['amend'] = (spec) => {
    const argOf = (sample: string | number): Arg => {
      if (typeof sample === 'number')
        return number(callable.params[index]?.type.kind === 'int' ? Math.trunc(sample) : sample);
      return kind === 'number' && spec.constants.has(sample)
        ? { kind: 'constant', names: [sample] }
        : text(Buffer.from(sample).toString('latin1'));
    };
    const { contract } = spec.get(callable.name);
    const roles = contract.roles.map((role, at) =>
      at === index ? samples.reduce((known, sample) => withSample(spec, known, argOf(sample)), role) : role,
    );
    return { ...contract, roles };
  };
  return { callable, quote: undefined, amend };
}

function contradiction({ spec }: ProgramContext, callable: Callable, source: string, quote: Quote): CheckedProposal {
  const printed = printClaim(
    parseClaim(source, callable, spec),
    callable.params.map(({ name }) => name),
  );
  const amend: CheckedProposal['amend'] = (current) => {
    const { contract } = current.get(callable.name);
    const isPromise = contract.ensures.some((each) => claimText(callable, each) === printed);
    return isPromise ? contract : { ...contract, dropped: [...contract.dropped, printed] };
  };
  return { callable, quote, amend };
}

/** A string says why it is refused. */
export function checkProposal(context: ProgramContext, proposal: ContractProposal): CheckedProposal | string {
  try {
    const { ensures, requires, relation, functions = [], samples, contradicted } = proposal;
    const found = context.spec.find(proposal.function);
    const callable = need(found?.operation.kind === 'call' && found, `the API has no function ${proposal.function}`);
    const quote = quoteIn(callable, proposal.quote);
    const real = (): Quote => need(quote, `its quotation is not in the docs of ${callable.name}`);
    if (ensures) return postcondition(context, callable, ensures, quote);
    if (requires) return precondition(context, callable, requires, real());
    if (proposal.nullable) return nullable(callable, proposal.nullable, real());
    if (relation)
      return relationOf(context, relation, functions.length > 0 ? functions : [callable.name], proposal.quote);
    if (contradicted) return contradiction(context, callable, contradicted, real());
    return samplesOf(
      callable,
      proposal.parameter,
      need(samples, 'it has no ensures, requires, nullable, relation or samples'),
    );
  } catch (error) {
    if (error instanceof Refusal || error instanceof ExpressionError) return error.message;
    throw error;
  }
}

/** Every well-formed object in an answer, wherever it stands and whatever was cut off after it. */
export function proposalsIn(answer: string): ContractProposal[] {
  return [...answer.matchAll(/\{(?:[^{}"]|"(?:[^"\\\n]|\\.)*")*\}/g)].flatMap(([object]) => {
    try {
      const given = Object.entries(JSON.parse(object) as Record<string, unknown>).filter(([, value]) => value !== null);
      const fields = Object.fromEntries(given);
      return (
        proposalSchema.safeParse({
          function: Array.isArray(fields.functions) ? (fields.functions[0] as unknown) : undefined,
          ...fields,
        }).data ?? []
      );
    } catch {
      return [];
    }
  });
}

/** The last test of a proposed promise: it counts as documented only if it held on most of the search's calls. */
export function withProposalsJudged(spec: ApiSpec, violationLog: ViolationLog): ApiSpec {
  const judged = (callable: Callable, promise: Guarantee): Guarantee => {
    const { held = 0, broken = 0 } = violationLog.tallies.get(promiseKey(callable, promise)) ?? {};
    return !promise.isProposed || promise.doubt || (held >= LEAST_HELD && held > broken)
      ? promise
      : { ...promise, ground: 'mined', doubt: DOUBTS.rare };
  };
  return spec.map((callable) => ({
    ...callable.contract,
    ensures: callable.contract.ensures.map((each) => judged(callable, each)),
  }));
}
