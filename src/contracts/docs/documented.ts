// Adds to each function's contract what its documentation demands and promises.
import { isNumber, pointee } from '../../program/api.js';
import { type Contract, type Guarantee, noted, type Quote, type Yield } from '../../program/contract.js';
import { partsOf } from '../../program/expression.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { named } from '../../program/lexicon.js';
import { MAX_CLAIMS, RESULT } from '../../program/sequence.js';
import { allowingNull, conditionText, type ClaimSource, requiring, withYield } from '../claims.js';
import { withSize } from '../lengths.js';
import { readReturns } from './cases.js';
import { ConditionReader } from './conditions.js';
import { limitsOf, nullablesOf } from './limits.js';
import type { Manual } from './manual.js';
import { outcomeOf } from './outcome.js';
import { isProhibition, quotesOf, saying } from './phrases.js';
import { constInputs, promisesOf, type DocumentedFunction } from './promises.js';
import { cite } from './quotes.js';
import { documentedSizes } from './sizes.js';

const fromDocs = (quote: Quote): ClaimSource => ({ source: 'docs', detail: cite(quote) });

function withOwnership(callable: Callable, contract: Contract): Contract {
  const made = contract.yields.find(({ position }) => position === RESULT);
  const [lent, given] = [saying([callable], 'borrowed', 'own'), saying([callable], 'callerOwns', 'own')];
  // "It belongs to the caller" has the words of both.
  const quote = given ?? lent;
  if (made?.ownership !== 'unknown' || !quote || (lent && given && !/(to|by) the caller/.test(lent.text)))
    return contract;
  const known: Yield = given
    ? { ...made, ownership: 'owned' }
    : { ...made, ownership: 'borrowed', destructor: undefined };
  return withYield(callable, contract, known, fromDocs(quote));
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

function withSizes(spec: ApiSpec, callable: Callable): Contract {
  const isSized = (index: number): boolean => {
    const [role, type] = [callable.contract.roles[index], callable.params[index]?.type];
    return role?.kind === 'cell'
      ? type?.kind === 'pointer' && isNumber(type.to)
      : ['bytes', 'output', 'array'].includes(role?.kind ?? '');
  };
  return documentedSizes(callable, spec)
    .filter(({ param, size }) => isSized(param) && (size.kind !== 'number' || size.value > 1))
    .reduce(
      (contract, { param, size, quote }) => withSize({ ...callable, contract }, param, size, fromDocs(quote)),
      callable.contract,
    );
}

function documented(spec: ApiSpec, plain: Callable): Contract {
  const own = readReturns(quotesOf(plain), spec.constants);
  // A general "functions return 1 for success" applies to those that change something and have no sentence of their own.
  const acts =
    plain.params.some(({ type }) => pointee(type)?.isConst === false) &&
    !named('reports', plain.name) &&
    !named('looksUp', plain.name);
  const isSilent = plain.operation.result.spelling === 'int' && own.cases.length + own.descriptions.length === 0;
  const convention = plain.contract.docs.flatMap((quote) => {
    const text = quote.scope === 'general' && /\b(?:functions|calls)\b.*?\b(return\b.*)/i.exec(quote.text)?.[1];
    return text ? [{ ...quote, text }] : [];
  });
  const { cases } = acts && isSilent ? readReturns(convention, spec.constants) : own;
  // A C++ object only stands as a pointer, and is never NULL whatever the docs call it.
  const isObject = plain.operation.result.cpp !== undefined;
  const isAboutNull = ({ given, holds }: Guarantee): boolean =>
    [given, holds].flatMap(partsOf).some((part) => part.kind === 'number' && part.name === 'NULL');
  const contract = {
    ...plain.contract,
    ...(isObject ? {} : outcomeOf(plain, cases)),
  };
  const callable = { ...plain, contract };
  const reader = new ConditionReader(spec, plain);
  const reading = { spec, callable, reader, ...readReturns(quotesOf(plain, 'own'), spec.constants) };
  const promises = [...promisesOf(reading).filter((each) => !isObject || !isAboutNull(each)), ...constInputs(callable)];
  const distinct = new Map(promises.map((each) => [JSON.stringify([each.given, each.holds]), each]));
  const ensures = [...distinct.values()].slice(0, MAX_CLAIMS / 2);
  return withOwnership(callable, withLimits(reading, { ...contract, ensures }));
}

export function withDocumentation(guessed: ApiSpec, manual: Manual): ApiSpec {
  const each = (spec: ApiSpec, change: (callable: Callable) => Contract): ApiSpec =>
    spec.map((callable) => (callable.operation.kind === 'call' ? change(callable) : undefined));
  const prototypeOf = (name: string): string => (guessed.api.cpp ? name : name.replace(/\(.*/, ''));
  const spec = each(guessed, ({ name, contract }) => ({ ...contract, docs: manual.get(prototypeOf(name)) ?? [] }));
  const sized = each(spec, (callable) => withSizes(spec, callable));
  return each(sized, (callable) => documented(sized, callable));
}
