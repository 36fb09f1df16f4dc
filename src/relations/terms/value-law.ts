// Makes a relation of a form of law about functions on values. Its rules are found by trying.
import type { Quote } from '../../program/contract.js';
import type { ProseConcept } from '../../program/lexicon.js';
import { caveat, doubted, implied, law, type Relation, ruleKey, type Support, tried, unless } from '../relation.js';
import type { SlotValue } from '../relation-test.js';
import { linkTo } from '../codec.js';
import type { ApiTraits } from '../traits.js';
import { type ValueFunction, valueFunction, valueFunctions } from './functions.js';
import { Terms } from './terms.js';

export interface ValueLaw {
  readonly members: readonly [ValueFunction, ...ValueFunction[]];
  /** Tells it from other laws of this form about the same members, of which the best is kept. */
  readonly variant?: string;
  readonly statement: string;
  readonly support: Support;
  /** The law's variables are the inputs of a call of the first member, and of one call of each of these. */
  readonly alsoDraws?: readonly ValueFunction[];
  /** It is about invalid inputs too. */
  readonly takesAny?: boolean;
  claim(terms: Terms, ...drawn: SlotValue[][]): void;
}

/** Gives every law of one form that the types of these functions allow. */
export type LawForm = (functions: readonly ValueFunction[], traits: ApiTraits) => readonly ValueLaw[];

/** Of one relation. A search has no time to try more. */
const MOST_CANDIDATES = 800;

export function valueRelation(name: string, form: LawForm, weight = 1): Relation {
  const keyOf = (members: readonly { readonly name: string }[], variant: string): string =>
    `${ruleKey(
      name,
      members.map((each) => each.name),
    )} ${variant}`;
  return {
    name,
    weight,
    isOnValues: true,
    candidates(traits) {
      const isBacked = ({ support }: ValueLaw): number =>
        Number(support.basis !== 'tried' || support.hint !== undefined);
      const laws = form(valueFunctions(traits), traits).toSorted((a, b) => isBacked(b) - isBacked(a));
      return laws.slice(0, MOST_CANDIDATES).map((each) => {
        const [members, variant] = [each.members.map(({ callable }) => callable), each.variant ?? ''];
        traits.memoized(keyOf(members, variant), () => each);
        return { members, variant };
      });
    },
    instantiateVariant(traits, variant, ...callables) {
      const wanted = keyOf(callables, variant);
      const found = traits.memoized(wanted, () => {
        const functions = [...new Set(callables)].flatMap((each) => valueFunction(traits, each) ?? []);
        return form(functions, traits).find((each) => keyOf(each.members, each.variant ?? '') === wanted);
      });
      if (!found) return undefined;
      const { members, statement, support, alsoDraws = [], takesAny = false } = found;
      const sources = [members[0], ...alsoDraws];
      return {
        statement,
        support,
        draws: { calls: sources.map(({ callable }) => callable), takesAny },
        derive(test) {
          const terms = new Terms(test);
          found.claim(terms, ...terms.draw(sources, takesAny));
        },
      };
    },
  };
}

const exceptionIn = (members: readonly ValueFunction[], concepts: readonly ProseConcept[]): Quote | undefined =>
  caveat(
    members.map(({ callable }) => callable),
    ...concepts,
  );

const areDocumented = (members: readonly ValueFunction[]): boolean =>
  !implied(...members.map(({ callable }) => callable)).doubt;

function hintOf(members: readonly ValueFunction[]): string {
  const names = members.map(({ name }) => name).join(' and ');
  return members.length > 1 ? `the names of ${names} suggest it` : `the name of ${names} suggests it`;
}

/** The support of a law that the names suggest if `isNamed`, and that a sentence with one of `exceptions` puts in doubt. */
export function byName(isNamed: boolean, members: readonly ValueFunction[], ...exceptions: ProseConcept[]): Support {
  const support = unless(tried(isNamed ? hintOf(members) : undefined), exceptionIn(members, exceptions));
  // Without docs, an exception that is meant cannot be told from a bug.
  return isNamed && !areDocumented(members) ? doubted(support, 'the docs do not say what it does') : support;
}

/** The same, where names leave no doubt of it. Such a law counts even if it often fails. */
export function byMeaning(isNamed: boolean, members: readonly ValueFunction[], ...exceptions: ProseConcept[]): Support {
  if (!isNamed || !areDocumented(members)) return byName(isNamed, members, ...exceptions);
  return unless(law(...members.map(({ callable }) => callable)), exceptionIn(members, exceptions));
}

/** A sentence in the docs of one that names the other. */
export const linkBetween = (f: ValueFunction, g: ValueFunction, ...concepts: ProseConcept[]): Quote | undefined =>
  linkTo(f.callable, g.callable, ...concepts) ?? linkTo(g.callable, f.callable, ...concepts);
