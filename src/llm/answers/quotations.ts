// Whether what a model quotes really stands in the docs, or in a report. Case, markup and punctuation do not count.
import { plain } from '../../contracts/docs/markup.js';
import type { Callable } from '../../program/api-spec.js';
import type { Quote } from '../../program/contract.js';
import { labelled } from '../context/api-briefing.js';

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
