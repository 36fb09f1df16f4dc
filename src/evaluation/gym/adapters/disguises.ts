// Ways to make sources behave as one version while they read as another, with no knowledge of their language.
// Each works in some languages only.
import type { FileTexts } from '../source/template.js';

export interface MismatchedSources {
  readonly built: FileTexts;
  /** Written over those once they are built. */
  readonly shown: FileTexts;
}

/** Where the later of two definitions wins, as in most scripting languages. */
export function redefined(behaviour: FileTexts, text: FileTexts): MismatchedSources {
  const both = [...behaviour].map(([file, own]) => [file, `${text.get(file) ?? ''}\n${own}`] as const);
  return { built: new Map(both), shown: new Map() };
}

/** Where the tests run what the build made. */
export function replacedAfterBuild(behaviour: FileTexts, text: FileTexts): MismatchedSources {
  return { built: behaviour, shown: new Map([...text].filter(([file]) => behaviour.get(file))) };
}
