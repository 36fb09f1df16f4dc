// What a library means a call to do. An experiment that sees otherwise has found a bug, and not a rule.
import { quotesOf } from '../../contracts/docs/phrases.js';
import { cite } from '../../contracts/docs/quotes.js';
import * as names from '../../contracts/names.js';
import type { Sketch } from '../../contracts/sketches.js';
import { pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import type { ParamFacts, PointerEffects } from '../../program/code-facts.js';
import type { Quote } from '../../program/contract.js';
import { ownName } from '../../program/cpp-name.js';
import { affirms, mentions, type NameConcept, named, type ProseConcept } from '../../program/lexicon.js';
import { words } from '../../program/words.js';

export const factsOf = ({ operation }: Callable, index: number): ParamFacts =>
  (operation.kind === 'call' ? operation.source.code?.params[index] : undefined) ?? { checks: [] };

export function effectsOf(callable: Callable, index: number): Partial<PointerEffects> {
  const { effects, someEffects } = factsOf(callable, index);
  return effects ?? someEffects ?? {};
}

export const isNamedOrSaid = (callable: Callable, name: NameConcept, prose: ProseConcept): boolean =>
  named(name, ownName(callable.name)) || quotesOf(callable).some(({ text }) => mentions(prose, text));

/** A comment over a run of declarations is at least about the first. */
const ownQuotes = (callable: Callable): Quote[] =>
  quotesOf(callable, callable.operation.kind === 'call' && callable.operation.source.doc?.shared ? 'own' : 'shared');

export const hasOwnDocs = (callable: Callable): boolean => ownQuotes(callable).length > 0;

/** Whether its name or its docs leave room for it to end an object's life. */
export function mayEndLife(callable: Callable): boolean {
  const name = ownName(callable.name);
  return (
    names.destroys(name) ||
    (['finishes', 'reallocates', 'removes'] as const).some((concept) => named(concept, name)) ||
    quotesOf(callable).some(({ text }) => mentions('endsLife', text))
  );
}

/** A sentence with the concept that names the object at `index`, by its parameter or by its type. */
function saidOf(callable: Callable, index: number, concept: ProseConcept): Quote | undefined {
  const [role, { name = '' } = {}] = [callable.contract.roles[index], callable.params[index]];
  const own = [name.toLowerCase(), ...words(role?.kind === 'object' ? role.type : '')].filter(
    (word) => word.length > 1,
  );
  return ownQuotes(callable).find(
    ({ text, about }) =>
      affirms(concept, text) &&
      (about === name ||
        text
          .toLowerCase()
          .split(/\W+/)
          .some((word) => own.includes(word))),
  );
}

/** Whether the project's tests and examples call the function, and each goes on to use what it passed at `index`. */
function isUsedAfterwards({ name }: Callable, index: number, sketches: readonly Sketch[]): boolean {
  const sites = sketches.flatMap((sketch) =>
    sketch.flatMap(({ ops, args, target }, at) => {
      const variable = args[index];
      if (!ops.includes(name) || typeof variable !== 'string' || !/^\w+$/.test(variable)) return [];
      const next = sketch.slice(at + 1).find((each) => each.target === variable || each.args.includes(variable));
      return [target !== variable && next !== undefined && next.args.includes(variable)];
    }),
  );
  return sites.length > 0 && !sites.includes(false);
}

const isConst = ({ params }: Callable, index: number): boolean =>
  params.some(({ type }, at) => at === index && pointee(type)?.isConst);

/**
 * Why a function that is not its type's destructor is not meant to free the object at `index`, as a clause to follow
 * "though". `isOftenKept` says that calls of it have been seen to succeed and leave the object alone.
 */
export function whyItSurvives(
  callable: Callable,
  index: number,
  sketches: readonly Sketch[],
  isOftenKept: boolean,
): string | undefined {
  const { contract, operation } = callable;
  const role = contract.roles[index];
  // A function that gives the same type may have moved the object, as `realloc` does.
  if (role?.kind !== 'object' || contract.yields.some(({ type }) => type === role.type)) return undefined;
  const quote = saidOf(callable, index, 'staysValid');
  if (quote) return `the docs say ${cite(quote)}`;
  if (mayEndLife(callable)) return undefined;
  if (isConst(callable, index)) return 'it takes it as const';
  if (isUsedAfterwards(callable, index, sketches)) return "the project's own callers go on to use it";
  // To merge one object into another, or to turn one into a result, often uses it up without saying so.
  if (index !== contract.roles.findIndex(({ kind }) => kind === 'object')) return undefined;
  if (isOftenKept) return 'other calls of it do not';
  const [first] = ownQuotes(callable);
  return first && operation.result.kind !== 'pointer' ? `the docs say only ${cite(first)}` : undefined;
}

/** Why the object at `index` is meant to stay the caller's, rather than pass to another object. */
export function whyItStaysOwned(callable: Callable, index: number): string | undefined {
  const quote = saidOf(callable, index, 'leavesWithCaller');
  // Of a key and a value, often only one is copied.
  const isAlone = callable.params.filter(({ type }) => type.kind === 'pointer').length <= 2;
  // What becomes of it when the call fails says nothing of a call that succeeds.
  if (
    quote &&
    quote.about !== 'retval' &&
    !mentions('failure', quote.text) &&
    (isAlone || quote.about === callable.params[index]?.name)
  )
    return `the docs say ${cite(quote)}`;
  return isConst(callable, index) && !mayEndLife(callable) ? 'it takes it as const' : undefined;
}
