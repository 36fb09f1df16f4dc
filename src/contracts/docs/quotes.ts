// Cuts comments into sentences, each with its place and the Doxygen or kernel-doc tag that it stands under.
import type { Place } from '../../program/api.js';
import type { Quote } from '../../program/contract.js';
import { plain } from './markup.js';

const TAG =
  /(?<![\w\\])[@\\](param|returns?|result|retval|pre|post|brief|details|note|warning|attention|remarks?|see|sa|file|since|par)\b(?:\s*\[[\w, ]+\])?|^@(\w+):|^(Returns?|Return values?|Precondition|Errors?|Notes?|Function):/gim;
const SENTENCE = /\S[^]*?(?:(?<!\b(?:e\.g|i\.e|etc|vs)|\.)[.!?](?=\s)|(?=\n\s*\n)|$)/g;

/** What a tag says that its text is about. */
function topicOf(tag: string, body: string): string | undefined {
  if (tag === 'param') return /\w+/.exec(body)?.[0];
  if (tag === 'retval') return tag;
  return /^(result|return|error)/.test(tag) ? 'result' : tag.startsWith('pre') ? 'precondition' : undefined;
}

/** Cuts a comment or paragraph that starts at `place` into sentences. */
export function quotesIn(text: string, { file, line }: Place, scope: Quote['scope']): Quote[] {
  const tags = [...text.matchAll(TAG)];
  const sections = [undefined, ...tags].map((match, index) => {
    const start = match ? match.index + match[0].length : 0;
    return {
      start,
      body: text.slice(start, tags[index]?.index),
      tag: (match?.[1] ?? match?.[3] ?? '').toLowerCase(),
      field: match?.[2],
    };
  });
  return sections.flatMap(({ start, body, tag, field }) => {
    if (tag === 'function' && !/\s\w+\s+\w+\s/.test(body)) return [];
    const topic = field ?? topicOf(tag, body);
    const ends = body.search(/\n\s*\n|$/);
    return [...body.matchAll(SENTENCE)].flatMap(({ 0: sentence, index }, nth): Quote[] => {
      const about = index > ends ? undefined : topic === 'retval' && nth > 0 ? undefined : topic;
      const words = plain(sentence).replace(tag === 'param' && nth === 0 ? /^\w+[\s:-]*/ : /^\w+ - /, '');
      const below = text.slice(0, start + index).split('\n').length - 1;
      return /[A-Za-z0-9]/.test(words)
        ? [{ file, line: line + below, text: words.slice(0, 600), scope, ...(about && { about }) }]
        : [];
    });
  });
}

export function cite({ file, line, text, about }: Quote): string {
  const label = about === undefined || about === 'retval' ? '' : about === 'result' ? 'returns: ' : `${about}: `;
  return `"${label}${text}" (${file}:${line})`;
}
