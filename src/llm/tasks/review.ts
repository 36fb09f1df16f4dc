// The second opinion on a model's claims: a request of its own asks whether each follows from the docs that it quotes.
import type { Callable } from '../../program/api-spec.js';
import type { Quote } from '../../program/contract.js';
import type { ModelQuestion } from '../client/client.js';
import type { Fields } from '../client/template.js';
import { type ApiBriefing, labelled } from '../context/api-briefing.js';
import type { ModelLoop } from '../loop.js';
import type { ModelSession } from './session.js';

/** Why a claim does not count as documented. */
export const DOUBTS = {
  unquoted: 'a model expects it, and quotes nothing that is in the docs',
  unreviewed: 'a model expects it, and no second request confirmed that it follows from the docs',
  denied: 'a model expects it, but a second request did not find that it follows from the docs',
  rare: 'a model expects it, but it did not hold on most varied cases',
} as const;

/** A review holds all its claims whole, so it must stay small enough for any context. */
export const MOST_PER_REVIEW = 16;

interface ReviewRequest {
  readonly library: string;
  readonly docs: readonly string[];
  /** The code in which the claims are assertions, or empty. */
  readonly program: string;
  readonly claims: readonly { readonly about: string; readonly claim: string; readonly quotation: string }[];
}

/** A claim about one function of a C library. */
interface FunctionClaim {
  readonly callable: Callable;
  readonly quote: Quote;
  readonly claim: string;
}

export function reviewFields({ library, docs, program, claims }: ReviewRequest): Fields {
  const lines = claims.map(
    ({ about, claim, quotation }, index) => `${index + 1}. Of ${about}: ${claim}\n   Quotation: "${quotation}"`,
  );
  return { library, docs, program, claims: lines.join('\n') };
}

export function functionReviewFields(briefing: ApiBriefing, items: readonly FunctionClaim[], program = ''): Fields {
  return reviewFields({
    library: briefing.heading.library,
    docs: [...new Set(items.map(({ callable }) => callable))].map((callable) => briefing.card(callable)),
    program,
    claims: items.map(({ callable, quote, claim }) => ({ about: callable.name, claim, quotation: labelled(quote) })),
  });
}

/** For each claim of a review, the doubt that is left. Only a plain yes leaves none. */
export function doubtsAfter(answer: string | undefined, count: number): (string | undefined)[] {
  const said = answer ?? '';
  const verdicts = [...said.matchAll(/\b(\d+)[^\w\n]+(yes|no)\b/gi)];
  return Array.from({ length: count }, (_, index) => {
    const own = verdicts
      .filter(([, number]) => Number(number) === index + 1)
      .map(([, , word = '']) => word.toLowerCase());
    const agrees = own.length > 0 ? !own.includes('no') : count === 1 && /^\W*yes\b/i.test(said);
    return agrees ? undefined : answer === undefined ? DOUBTS.unreviewed : DOUBTS.denied;
  });
}

/** For each of the question's `count` claims, the doubt that is left. */
export const review = async (
  loop: ModelLoop,
  question: ModelQuestion,
  count: number,
): Promise<(string | undefined)[]> => (count === 0 ? [] : doubtsAfter(await loop.ask(question), count));

export function reviewFunctions(
  session: ModelSession,
  items: readonly FunctionClaim[],
  program = '',
): Promise<(string | undefined)[]> {
  const question: ModelQuestion = {
    tier: 'strong',
    slot: ['review', program, items.map(({ callable, claim, quote }) => [callable.name, claim, quote.text])],
    compose: () => ({ task: 'review', fields: functionReviewFields(session.briefing, items, program) }),
  };
  return review(session.loop(), question, items.length);
}
