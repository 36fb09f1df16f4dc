// Cuts paragraphs into sentences, each with its place and the Doxygen, Javadoc, kernel-doc or gtk-doc tag over it.
import type { Place } from '../../program/api.js';
import type { Quote } from '../../program/contract.js';
import { paragraphsOf, plain } from './markup.js';

const TAG =
  /(?<![\w\\])[@\\](param|returns?|result|retval|pre|post|brief|details|note|warning|attention|remarks?|see|sa|file|since|par|tparam|throws?|exception|deprecated)\b(?:\s*\[[\w, ]+\])?|^@(\w+):|^(Returns?|Return values?|Precondition|Errors?|Notes?):/gim;
const SEGMENTER = new Intl.Segmenter('en', { granularity: 'sentence' });
/** Stops that belong to an abbreviation or to code. */
const NO_END = /\b(e\.g|i\.e|etc|vs|cf)\.|\.{2,}|[.!?](?![\s)"]|$)|(?<=\s)[!?]/g;
/** In a list of results, a line such as "-1 if it is full" stands alone. */
const RUNS_ON =
  /(?<=\b(is|or|and|than|to|of)|,)\n|\n(?![ \t]*\W?(-?\d+|[A-Z][A-Z_\d]+|true|false)\W? +(if|on|when|-) )/g;

/** The segmenter ends a sentence at each line, and never before a name in lower case, so it sees an altered copy. */
function sentencesIn(text: string, isResult: boolean): { index: number; sentence: string }[] {
  const copy = text
    .replace(isResult ? RUNS_ON : /\n/g, ' ')
    .replace(NO_END, (stops) => '_'.repeat(stops.length))
    .replace(/(\.\s+)\S/g, '$1X');
  return Array.from(SEGMENTER.segment(copy), ({ index, segment }) => ({
    index,
    sentence: text.slice(index, index + segment.length),
  }));
}

/** What a tag says that its text is about. */
function topicOf(tag: string, body: string): string | undefined {
  if (tag === 'param') return /\w+/.exec(body)?.[0];
  if (tag === 'retval') return tag;
  return /^(result|return|error)/.test(tag) ? 'result' : tag.startsWith('pre') ? 'precondition' : undefined;
}

function quotesInParagraph(text: string, { file, line }: Place, scope: Quote['scope']): Quote[] {
  const tags = [...text.matchAll(TAG)];
  return [undefined, ...tags].flatMap((match, next) => {
    const section = text.slice(match ? match.index + match[0].length : 0, tags[next]?.index);
    const [tag, body] = [(match?.[1] ?? match?.[3] ?? '').toLowerCase(), section.trimStart()];
    const start = (tags[next]?.index ?? text.length) - body.length;
    const topic = match?.[2] ?? topicOf(tag, body);
    return sentencesIn(body, topic === 'result').flatMap(({ sentence, index }): Quote[] => {
      const about = topic === 'retval' && index > 0 ? undefined : topic;
      const words = plain(sentence).replace(tag === 'param' && index === 0 ? /^\w+[\s:]*(- )?/ : /^[a-z]\w* - /, '');
      const below = text.slice(0, start + index).split('\n').length - 1;
      return /[A-Za-z0-9]/.test(words)
        ? [{ file, line: line + below, text: words, scope, ...(about && { about }) }]
        : [];
    });
  });
}

/** The sentences of each paragraph of a manual or a comment that starts at `place`. */
export function quotesIn(
  text: string,
  { file, line }: Place,
  scope: Quote['scope'],
): { heading: string; quotes: Quote[] }[] {
  const prose = text.replace(/[@\\](code|verbatim)\b[^]*?[@\\]end\1/g, (example) => example.replace(/.+/g, ''));
  return paragraphsOf(file, prose).map((paragraph) => ({
    heading: paragraph.heading,
    quotes: quotesInParagraph(paragraph.lines.join('\n'), { file, line: line + paragraph.line - 1 }, scope),
  }));
}

export function cite({ file, line, text, about }: Quote): string {
  const label = about === undefined || about === 'retval' ? '' : about === 'result' ? 'returns: ' : `${about}: `;
  return `"${label}${text}" (${file}:${line})`;
}

export const fromDocs = (quote: Quote) => ({ source: 'docs', detail: cite(quote) }) as const;
