import { type Contract, type Evidence, noted, type Quote } from '../../program/contract.js';
import { printExpression } from '../../program/expression.js';
import type { Callable, Model } from '../../program/model.js';
import { MAX_CLAIMS, RESULT } from '../../program/sequence.js';
import { subjectAt, yieldClaim } from '../claims.js';
import type { Usage } from '../usage.js';
import { readReturns } from './cases.js';
import { ConditionReader } from './conditions.js';
import { limitsOf, nullablesOf } from './limits.js';
import type { Manual } from './manual.js';
import { outcomeOf } from './outcome.js';
import { NO_GUARANTEE, quotesOf, saying } from './phrases.js';
import { constInputs, promisesOf, type Reading } from './promises.js';
import { cite } from './quotes.js';

const LENT =
  /\b((must|should) not be freed|(do not|don't|never) free|belongs to the (?!caller)|owned by the (?!caller)|static (string|buffer|storage)|valid (only )?until)/i;
const GIVEN = /\bcaller (must|should|is responsible|owns|frees)|\b(must|should|to) be (freed|released)\b/i;

const fromDocs = (subject: string, topic: string, claim: string, quote: Quote): Evidence => ({
  subject,
  topic,
  claim,
  source: 'docs',
  detail: cite(quote),
});

function withOwnership(callable: Callable, contract: Contract): Contract {
  const index = contract.yields.findIndex(({ position }) => position === RESULT);
  const made = contract.yields[index];
  const [lent, given] = [saying([callable], LENT, 'own'), saying([callable], GIVEN, 'own')];
  const quote = lent ?? given;
  if (made?.ownership !== 'unknown' || !quote || (lent && given)) return contract;
  const known = lent
    ? ({ ...made, ownership: 'borrowed', destructor: undefined } as const)
    : ({ ...made, ownership: 'owned' } as const);
  return noted(contract, fromDocs('result', 'ownership', yieldClaim(known), quote), {
    yields: contract.yields.with(index, known),
  });
}

function withLimits(reading: Reading, before: Contract): Contract {
  const { params } = reading.callable;
  const names = params.map(({ name }) => name);
  const nulled = nullablesOf(reading).reduce(
    (contract, [index, quote]) =>
      noted(contract, fromDocs(subjectAt(params, index), 'null', 'may be NULL', quote), {
        acceptsNull: [...contract.acceptsNull, index],
        nullable: contract.roles[index]?.kind === 'length' ? contract.nullable : [...contract.nullable, index],
      }),
    before,
  );
  return limitsOf(reading).reduce((contract, limit) => {
    const printed = printExpression(limit.condition, names);
    // A function that can refuse is still called outside its limits, to reach the refusal. Such a call accuses nobody.
    const isBinding = !contract.failure || limit.quote.about === 'precondition' || NO_GUARANTEE.test(limit.quote.text);
    return noted(
      contract,
      fromDocs('call', printed, `${isBinding ? 'requires' : 'promises nothing unless'} ${printed}`, limit.quote),
      {
        limits: [...contract.limits, limit],
        requires: isBinding ? [...contract.requires, limit.condition] : contract.requires,
      },
    );
  }, nulled);
}

function documented(model: Model, usage: Usage, plain: Callable): Contract {
  const { cases } = readReturns(quotesOf(plain), model.constants);
  const contract = { ...plain.contract, ...outcomeOf(plain, cases, usage.bodies.get(plain.name) ?? '') };
  const callable = { ...plain, contract };
  const reading = {
    model,
    callable,
    reader: new ConditionReader(model, plain),
    ...readReturns(quotesOf(plain, 'own'), model.constants),
  };
  const ensures = new Map(
    [...promisesOf(reading), ...constInputs(callable)].map((each) => [JSON.stringify([each.given, each.holds]), each]),
  );
  return withOwnership(
    callable,
    withLimits(reading, { ...contract, ensures: [...ensures.values()].slice(0, MAX_CLAIMS / 2) }),
  );
}

/** Adds to each function's contract what its documentation demands and promises. */
export function withDocumentation(guessed: Model, usage: Usage, manual: Manual): Model {
  const each = (model: Model, change: (callable: Callable) => Contract): Model =>
    model.with(
      Object.fromEntries(
        model.callables
          .filter(({ operation }) => operation.kind === 'call')
          .map((callable) => [callable.name, change(callable)]),
      ),
    );
  const model = each(guessed, ({ name, contract }) => ({ ...contract, docs: manual.get(name) ?? [] }));
  return each(model, (callable) => documented(model, usage, callable));
}
