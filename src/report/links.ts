// Links between the sections. An anchor is a position in the data, so that none holds the library's text.
import { identifiersIn } from '../program/words.js';
import type { ReportData } from './data.js';
import { html, type Markup } from './markup.js';

export const anchor = (kind: 'finding' | 'function' | 'test', index: number): string => `${kind}-${index + 1}`;

export interface Links {
  /** Plain code for a name that is not in the API. */
  toFunction(name: string): Markup;
  toFindingsOf(name: string): Markup[];
  toTestsOf(name: string): Markup[];
}

export function linksIn({ findings, functions, tests }: ReportData): Links {
  const link = (id: string, text: string): Markup => html`<a href="#${id}"><code>${text}</code></a>`;
  const positions = new Map(functions.map(({ name }, index) => [name, index]));
  const mentions = tests.map(({ text }) => new Set(identifiersIn(text)));
  return {
    toFunction(name) {
      const index = positions.get(name);
      return index === undefined ? html`<code>${name}</code>` : link(anchor('function', index), name);
    },
    toFindingsOf: (name) =>
      findings.flatMap((each, index) => (each.functions.includes(name) ? link(anchor('finding', index), each.id) : [])),
    toTestsOf: (name) =>
      tests.flatMap((each, index) => (mentions[index]?.has(name) ? link(anchor('test', index), each.name) : [])),
  };
}
