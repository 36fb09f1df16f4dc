// Ranks passages for a query: by BM25, or by the cosine of their embeddings.
import MiniSearch from 'minisearch';
import type { Embedder } from '../client/embedder.js';
import { identifiersIn, words } from '../../program/words.js';
import type { DocPassage } from './passages.js';

/** The best first. */
export type Ranking = (query: string) => Promise<DocPassage[]>;

/** A name counts whole, and by its words. */
function termsIn(text: string): string[] {
  return identifiersIn(text).flatMap((name) => [...new Set([name.toLowerCase(), ...words(name)])]);
}

export function byTerms(passages: readonly DocPassage[]): Ranking {
  const index = new MiniSearch({ fields: ['title', 'text'], tokenize: termsIn });
  index.addAll(passages.map(({ title, text }, id) => ({ id, title, text })));
  return (query) => Promise.resolve(index.search(query).flatMap(({ id }) => passages[Number(id)] ?? []));
}

const dot = (a: readonly number[], b: readonly number[]): number =>
  a.reduce((sum, each, index) => sum + each * (b[index] ?? 0), 0);

export async function byMeaning(passages: readonly DocPassage[], embed: Embedder): Promise<Ranking> {
  const vectors = await embed(passages.map(({ title, text }) => `${title}\n${text}`));
  return async (query) => {
    const [wanted = []] = await embed([`${query}: ${identifiersIn(query).flatMap(words).join(' ')}`]);
    return passages
      .map((passage, index) => {
        const vector = vectors[index] ?? [];
        return { passage, score: dot(wanted, vector) / (Math.sqrt(dot(vector, vector)) || 1) };
      })
      .sort((a, b) => b.score - a.score)
      .map(({ passage }) => passage);
  };
}
