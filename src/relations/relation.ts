// A relation is a law across calls, such as round-trip. A rule is a relation applied to particular functions, its
// members.
import { quotesOf, saying } from '../contracts/docs/phrases.js';
import type { Callable } from '../program/api-spec.js';
import type { FoundLaw, Quote } from '../program/contract.js';
import { isSource } from '../program/language.js';
import { affirms, mentions, namedOnly, type ProseConcept, speaksOf } from '../program/lexicon.js';
import { words } from '../program/words.js';
import type { RelationTest } from './relation-test.js';
import type { ApiTraits } from './traits.js';

/** Why a relation should hold of these functions. */
export interface Support {
  /**
   * - declared: the user says so
   * - stated: a sentence of the docs says so
   * - law: it is what the operation means, as that equality is symmetric
   * - implied: it follows from what the docs say that each function does
   * - tried: it was found by experiment
   */
  readonly basis: 'declared' | 'stated' | 'law' | 'implied' | 'tried';
  /** Of one that was tried: what else shows that it is meant, such as the names, as a clause. */
  readonly hint?: string;
  readonly quotes: readonly Quote[];
  /** Why a violation may not convince a maintainer, with the sentence if there is one. The rule is tested all the same. */
  readonly doubt?: { readonly reason: string; readonly quote?: Quote };
}

export interface RelationInstance {
  /** What is expected, as a sentence without its full stop. */
  readonly statement: string;
  readonly support: Support;
  /**
   * Of a law on values: its variables are the inputs of the base's last calls of these functions. With `takesAny`, those
   * calls need not succeed.
   */
  readonly draws?: { readonly calls: readonly Callable[]; readonly takesAny: boolean };
  /** Extends a sequence around a call of the first member, and says what must then hold. */
  derive(test: RelationTest): void;
}

/** Functions whose types fit a relation, or one variant of it. */
export interface LawCandidate {
  readonly members: readonly Callable[];
  readonly variant?: string;
  /** The exceptions that are known before it is tried, as in FoundLaw. */
  readonly except?: readonly string[];
}

/** What experiments showed of each function's effect on its object. */
export interface Effects {
  /** The functions of one type of object that the experiments have reached. */
  readonly calls: readonly Callable[];
  /** The laws that were found of them so far. */
  readonly laws: readonly FoundLaw[];
  /** The names of the observers whose answers a call of this function often changes. */
  changedBy(callable: Callable): readonly string[];
}

/** How the laws of a relation about objects are found. Its tests go on with more calls after the one under test. */
export interface ObjectLaws {
  /** Those whose types fit, and of which the law would not be empty. */
  candidates?(traits: ApiTraits, effects: Effects): readonly LawCandidate[];
  /** What shows that a law is meant, where no name led to the rule. */
  readonly hint?: (traits: ApiTraits, ...members: Callable[]) => string | undefined;
  /** Its tests need another call of its last function, before or after the anchor. */
  readonly borrowsCall?: boolean;
  /** It allows no exceptions. */
  readonly isExact?: boolean;
  /** Its tests heed `isContrast`. A law is kept only if they then fail. */
  readonly hasContrast?: boolean;
  /** Its variants exclude each other. Where two hold, the trials were too weak to tell which is meant. */
  readonly hasOneVariant?: boolean;
}

export interface Relation {
  readonly name: string;
  /** Its test cannot be set up wrongly. So where the docs state it, a violation counts even if the rule never held. */
  readonly isUnmistakable?: boolean;
  /** Names leave so little doubt about its members that a rule which mostly fails is still reported, as doubtful. */
  readonly isNamedPlainly?: boolean;
  readonly paired?: ObjectLaws;
  /** An experiment has fitted its set-up, and its cases are made to be hard, so a slip may break many of them. */
  readonly isFitted?: boolean;
  /** Its share of the search's time, where that is not 1. */
  readonly weight?: number;
  /** It is one of value-laws/, whose rules are only found by trying. */
  readonly isOnValues?: boolean;
  /** A relation that says more. Where trying finds both of the same functions, and backs that as well, it keeps only that. */
  readonly impliedBy?: string;
  /** The functions, or lists of functions, of which it might hold, going by names, types and docs. */
  suggest?(traits: ApiTraits): readonly (Callable | readonly Callable[])[];
  /** Declares one parameter for each member, and is never called with fewer. Undefined if their types do not fit. */
  instantiate?(traits: ApiTraits, ...members: Callable[]): RelationInstance | undefined;
  /** All whose types fit. Each is tried, and becomes a rule if it holds. */
  candidates?(traits: ApiTraits): readonly LawCandidate[];
  /** In place of `instantiate`, for a relation whose members alone do not say what is expected. */
  instantiateVariant?(traits: ApiTraits, variant: string, ...members: Callable[]): RelationInstance | undefined;
}

export interface Rule extends RelationInstance {
  readonly key: string;
  readonly relation: string;
  readonly members: readonly string[];
  readonly variant?: string;
  readonly kind: Relation;
  /** As in FoundLaw. Absent until an experiment has looked for exceptions. */
  readonly except?: readonly string[];
}

export const ruleKey = (relation: string, members: readonly string[]): string => `${relation}(${members.join(', ')})`;

export function stated(quote: Quote | undefined): Support | undefined {
  return quote && { basis: 'stated', quotes: [quote] };
}

export const UNMENTIONED: Support = { basis: 'implied', quotes: [], doubt: { reason: 'the docs never mention it' } };

/** A heading, such as "Prototypes..." or "List functions", names a run of functions and describes none of them. */
const isHeading = (text: string): boolean =>
  /---|===|\.\.\.$/.test(text) ||
  words(text).length < 2 ||
  (words(text).length < 5 && namedOnly('heading', words(text).at(-1) ?? ''));

/** A remark in a source file is not addressed to callers. */
const isDescription = ({ file, text, about }: Quote): boolean =>
  !isSource(file) && (about !== undefined || !isHeading(text));

/** Support from the first sentence of each function's docs. It is doubted if any of them has none. */
export function implied(...members: readonly Callable[]): Support {
  const quotes = members
    .filter(({ operation }) => operation.kind === 'call')
    .map((member) => {
      const own = quotesOf(member).filter(isDescription);
      return own.find(({ about }) => about === undefined || about === 'result') ?? own[0];
    });
  return quotes.includes(undefined)
    ? UNMENTIONED
    : { basis: 'implied', quotes: [...new Set(quotes.flatMap((quote) => quote ?? []))] };
}

/** The support of a law that only experiment backs, with what else shows that it is meant. */
export const tried = (hint?: string, ...quotes: Quote[]): Support => ({ basis: 'tried', quotes, hint });

export function law(...members: readonly Callable[]): Support {
  return { basis: 'law', quotes: implied(...members).quotes };
}

export function doubted(support: Support, reason: string, quote?: Quote): Support {
  return support.doubt ? support : { ...support, doubt: { reason, quote } };
}

/** Doubts a relation where the docs make an exception that may be the whole explanation. */
export function unless(support: Support, caveat: Quote | undefined): Support {
  return caveat ? doubted(support, 'the docs make an exception', caveat) : support;
}

/** A sentence that affirms one of the concepts, and is in these functions' docs or names one of them. */
export const caveat = (members: readonly Callable[], ...concepts: ProseConcept[]): Quote | undefined =>
  members.flatMap((each) => quotesOf(each, 'mention')).find(({ text }) => concepts.some((each) => affirms(each, text)));

/**
 * A caveat that speaks of one value of a function: it is the summary, stands under that parameter, or names it or what
 * it holds. A refusal that the function reports is none, since relations judge only the calls that succeed.
 */
export function caveatAbout(
  member: Callable,
  subjects: readonly string[],
  ...concepts: ProseConcept[]
): Quote | undefined {
  const isAboutIt = ({ text, about }: Quote, index: number): boolean =>
    member.params.some(({ name }) => name === about)
      ? subjects.includes(about ?? '')
      : index === 0 || mentions('content', text) || subjects.some((subject) => speaksOf(subject, text));
  return quotesOf(member, 'mention')
    .filter(isAboutIt)
    .filter(({ text }) => !(member.contract.failure && affirms('refusal', text)) && !/snprintf|buffer/.test(text))
    .find(({ text }) => concepts.some((each) => affirms(each, text)));
}

/** Doubts a relation that counts on calls whose success cannot be told. */
export function ifSuccessKnown(support: Support, ...members: readonly Callable[]): Support {
  const unclear = members.find(
    (each) =>
      each.operation.result.kind === 'int' &&
      !each.contract.success &&
      (each.operation.result.signed || saying([each], 'refusal') || saying([each], 'zeroResult')),
  );
  return unclear ? doubted(support, `nothing says how ${unclear.name} reports success`) : support;
}
