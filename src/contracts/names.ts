// What C programmers mean by their names. Every guess made from these is open to experiment.
import { named, namedOnly } from '../program/lexicon.js';
import { words } from '../program/words.js';

export const plainlyDestroys = (name: string): boolean => named('frees', name);
export const plainlyInitialises = (name: string): boolean => named('initialises', name) && !plainlyDestroys(name);
export const initialises = (name: string): boolean => named('setsUp', name) && !plainlyDestroys(name);
export const destroys = (name: string): boolean =>
  plainlyDestroys(name) || (!initialises(name) && named('closes', name));
export const deallocates = (name: string): boolean => named('deallocates', name) && !named('asks', name);
export const creates = (name: string): boolean => initialises(name) || named('creates', name);

/** Whether one verb undoes another, as `unpack` does `pack`, and `decode` does `encode`. */
export const undoes = (verb: string, other: string): boolean =>
  namedOnly('decodes', verb) && verb !== other && rootOf(verb) === rootOf(other);
export const rootOf = (verb: string): string => verb.replace(/^(un|de|en|in)/, '');

/** What is left of a destructor's name: the kind of object that it is for. */
export const stemOf = (name: string): string[] => words(name).filter((word) => !destroys(word) && !/^\d/.test(word));

/** Higher for a destructor that more likely goes with `producer`. */
export function kinship(producer: string, destructor: string): number {
  const own = words(producer);
  const fit = stemOf(destructor).reduce((score, word) => score + (own.includes(word) ? 2 : -1), 0);
  return (plainlyDestroys(destructor) ? 11 : destroys(destructor) ? 10 : 0) + fit - destructor.length / 1000;
}
