// Adds to each function's contract what its documentation demands and promises.
import { type Contract, noted } from '../../program/contract.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { FREE } from '../../program/helpers.js';
import { MAX_CLAIMS, RESULT } from '../../program/sequence.js';
import { identifiersIn } from '../../program/words.js';
import { allowingNull, conditionText, requiring, withYield } from '../claims.js';
import { readReturns } from './cases.js';
import { ConditionReader } from './conditions.js';
import { limitsOf, nullablesOf } from './limits.js';
import type { Manual } from './manual.js';
import { outcomeOf } from './outcome.js';
import { isProhibition, quotesOf, saying } from './phrases.js';
import { constInputs, promisesOf, type DocumentedFunction } from './promises.js';
import { fromDocs } from './quotes.js';
import { withStatedSizes } from './sizes.js';

function withOwnership(callable: Callable, contract: Contract): Contract {
  const made = contract.yields.find(({ position }) => position === RESULT);
  // To name the destructor says that the result is the caller's, and so does "belongs to the caller".
  const freed = quotesOf(callable).find(
    ({ text }) => made?.destructor !== FREE && identifiersIn(text).includes(made?.destructor ?? ''),
  );
  if (made?.ownership === 'owned' && freed) return withYield(callable, contract, made, fromDocs(freed));
  const [lent, given] = [saying([callable], 'borrowed', 'own'), saying([callable], 'callerOwns', 'own')];
  const quote = given ?? lent;
  if (made?.ownership !== 'unknown' || !quote || (lent && given && !/(to|by) the caller/.test(lent.text)))
    return contract;
  const known = given ? ({ ownership: 'owned' } as const) : ({ ownership: 'borrowed', destructor: undefined } as const);
  return withYield(callable, contract, { ...made, ...known }, fromDocs(quote));
}

function withLimits(reading: DocumentedFunction, before: Contract): Contract {
  const { callable } = reading;
  const limits = limitsOf(reading);
  let contract: Contract = { ...before, limits };
  for (const [index, quote] of nullablesOf(reading))
    contract = allowingNull(callable, contract, index, fromDocs(quote));
  for (const { condition, quote } of limits) {
    const topic = conditionText(callable, condition);
    // A function that can refuse is still called outside its limits, to reach the refusal.
    contract =
      !contract.failure || isProhibition(quote)
        ? requiring(callable, contract, condition, fromDocs(quote))
        : noted(contract, { subject: 'call', topic, claim: `promises nothing unless ${topic}`, ...fromDocs(quote) });
  }
  return contract;
}

function documented(spec: ApiSpec, plain: Callable): Contract {
  const contract = { ...plain.contract, ...outcomeOf(plain, readReturns(quotesOf(plain), spec.constants).cases) };
  const callable = { ...plain, contract };
  const reader = new ConditionReader(spec, plain);
  const reading = { spec, callable, reader, ...readReturns(quotesOf(plain, 'own'), spec.constants) };
  const promises = [...promisesOf(reading), ...constInputs(callable)];
  const distinct = new Map(promises.map((each) => [JSON.stringify([each.given, each.holds]), each]));
  const ensures = [...distinct.values()].slice(0, MAX_CLAIMS / 2);
  return withOwnership(callable, withLimits(reading, { ...contract, ensures }));
}

export function withDocumentation(guessed: ApiSpec, manual: Manual): ApiSpec {
  const each = (spec: ApiSpec, change: (callable: Callable) => Contract): ApiSpec =>
    spec.map((callable) => (callable.operation.kind === 'call' ? change(callable) : undefined));
  const prototypeOf = (name: string): string => (guessed.api.cpp ? name : name.replace(/\(.*/, ''));
  const spec = each(guessed, ({ name, contract }) => ({ ...contract, docs: manual.get(prototypeOf(name)) ?? [] }));
  const sized = each(spec, (callable) => withStatedSizes(spec, callable));
  return each(sized, (callable) => documented(sized, callable));
}
