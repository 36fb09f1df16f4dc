// What makes a model's claim count as documented: a real quotation, a second opinion, and a record of holding.
import { plain } from '../../contracts/docs/markup.js';
import type { Fields } from '../client/template.js';
import type { Quote } from '../../program/contract.js';
import type { Callable } from '../../program/api-spec.js';
import { labelled } from '../context/api-briefing.js';
import type { ModelSession } from './session.js';

export const DOUBTS = {
  unquoted: 'a model expects it, and quotes nothing that is in the docs',
  unreviewed: 'a model expects it, and no second request confirmed that it follows from the docs',
  denied: 'a model expects it, but a second request did not find that it follows from the docs',
  rare: 'a model expects it, but it did not hold on most varied cases',
} as const;

const LEAST_WORDS = 3;

const tokensOf = (text: string): string[] =>
  plain(text)
    .toLowerCase()
    .match(/\w+|[<>=!+]+|-(?=\d)/g) ?? [];
const spaced = (tokens: readonly string[]): string => ` ${tokens.join(' ')} `;

export function quotes(text: string, quotation: string | undefined): boolean {
  const tokens = tokensOf(quotation ?? '');
  return tokens.length >= LEAST_WORDS && spaced(tokensOf(text)).includes(spaced(tokens));
}

/** The whole sentences of a function's docs in which a quotation stands word for word, whatever its case and markup. */
export function quoteIn({ contract }: Callable, quotation: string | undefined): Quote | undefined {
  const tokens = tokensOf(
    (quotation ?? '')
      .replace(/[@\\](brief|param|retval|note|pre|post)\b(\[[\w, ]+\])?/g, '')
      .replace(/[@\\]returns?\b/g, 'returns'),
  );
  if (tokens.length < LEAST_WORDS) return undefined;
  for (const count of [1, 2, 3])
    for (const [index, first] of contract.docs.entries()) {
      const run = contract.docs.slice(index, index + count).filter(({ file }) => file === first.file);
      const text = run.map((each) => each.text).join(' ');
      if ([text, run.map(labelled).join(' ')].some((said) => spaced(tokensOf(said)).includes(spaced(tokens))))
        return { ...first, text };
    }
  return undefined;
}

export interface Reviewed {
  readonly callable: Callable;
  readonly quote: Quote;
  readonly claim: string;
}

export function reviewFields({ briefing }: ModelSession, items: readonly Reviewed[], program = ''): Fields {
  return {
    library: briefing.heading.library,
    program,
    claims: items
      .map(
        ({ callable, quote, claim }, index) =>
          `${index + 1}. Of ${callable.name}: ${claim}\n   Quotation: "${labelled(quote)}"`,
      )
      .join('\n'),
    docs: [...new Set(items.map(({ callable }) => callable))].map((callable) => briefing.card(callable)),
  };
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

/** Asks, apart from the request that made them, whether the claims follow from their quotations. */
export async function review(
  session: ModelSession,
  items: readonly Reviewed[],
  program = '',
): Promise<(string | undefined)[]> {
  if (items.length === 0) return [];
  const slot = ['review', program, items.map(({ callable, claim, quote }) => [callable.name, claim, quote.text])];
  const answer = await session.loop().ask({
    tier: 'strong',
    slot,
    compose: () => ({ task: 'review', fields: reviewFields(session, items, program) }),
  });
  return doubtsAfter(answer, items.length);
}
