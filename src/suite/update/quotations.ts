// Whether the docs still say what an assertion quotes.
import { plain } from '../../contracts/docs/markup.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { plainName } from '../../program/cpp-name.js';
import { identifiersIn } from '../../program/words.js';

/** Wrapping, punctuation and markup are no part of what a sentence says. Signs and comparisons are. */
const essence = (text: string): string =>
  (
    plain(text)
      .toLowerCase()
      .match(/[a-z0-9<>=!]|-(?=\d)/g) ?? []
  ).join('');

/** The sentence of a `documented` ground, without the label that `cite` gives it. A long one is cut short. */
function quotedIn(note: string): string | undefined {
  return /^documented: [^"]*"(?:\w+: )?(.*?)(?:"(?: \(\S+:\d+\).*)?|\.\.\.)$/.exec(note)?.[1];
}

export class Quotations {
  private readonly said: readonly { readonly name: string; readonly text: string }[];
  private everything: string | undefined;

  /** `readAll` gives the text of every file that may hold docs. */
  constructor(
    spec: ApiSpec,
    private readonly readAll: () => readonly string[],
  ) {
    this.said = spec.callables.flatMap(({ name, contract }) =>
      contract.docs.map(({ text }) => ({ name: identifiersIn(plainName(name)).at(-1) ?? name, text: essence(text) })),
    );
  }

  /** A sentence that now stands only at functions which the test does not call has left too. */
  hasLeft(note: string, test: string): boolean {
    const quoted = essence(quotedIn(note) ?? '');
    if (quoted === '') return false;
    const speakers = this.said.filter(({ text }) => text.includes(quoted));
    const called = new Set(identifiersIn(test));
    if (speakers.length > 0) return !speakers.some(({ name }) => called.has(name) || name === 'operator');
    this.everything ??= this.readAll().map(essence).join(' ');
    return !this.everything.includes(quoted);
  }
}
