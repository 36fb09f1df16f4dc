// Reads what the docs say that a function returns, and when.
import type { Quote } from '../../program/contract.js';
import { binary, type Expression, literal, NIL, type Operator, param } from '../../program/expression.js';
import { RESULT } from '../../program/sequence.js';
import { spelled, type Word, wordsOf } from './parser.js';

/** "Returns -1 if the list is empty" is one case. */
export interface ReturnCase {
  readonly test: Expression;
  /** Absent for a range of values, such as "negative". */
  readonly value?: Extract<Expression, { kind: 'number' }>;
  /** Empty if none is stated. */
  readonly condition: readonly Word[];
  readonly isOtherwise: boolean;
  readonly quote: Quote;
}

export interface Returns {
  readonly cases: readonly ReturnCase[];
  /** What is said of the results that no case lists, such as "the number of bytes". No words if that is unclear. */
  readonly descriptions: readonly { readonly quote: Quote; readonly words: readonly Word[] }[];
}

type ConstantValues = ReadonlyMap<string, number>;

const SIGNS: Partial<Record<string, Operator>> = {
  true: '!=',
  'non-zero': '!=',
  negative: '<',
  positive: '>',
  'non-negative': '>=',
};
const BEFORE_VALUE = /(^|[,;:]| or| and| otherwise| which is)( (,|or|and|otherwise|it|returns|1 of|the))* $/;
const LINK = /^ (\( )?(if|for|to indicate|indicates|indicating|means|(?=unless)|[:-](?! \d)( if)?|==) ?/;
const OTHERWISE = /^ (otherwise|if (it is )?not( \W)*) /;
const SUBJECT = /( , \w+)?( (,|then|otherwise|always|it|they|both|the|function|call|macro|method))* $/;
const count = (words: string): number => words.split(' ').filter(Boolean).length;

function valueOf(
  [first, second]: readonly Word[],
  constants: ConstantValues,
): Pick<ReturnCase, 'test' | 'value'> | undefined {
  const { word, text } = first ?? { word: '', text: '' };
  const sign = second?.word === '0' && /^(<|>|>=)$/.test(word) ? (word as Operator) : SIGNS[word];
  if (sign || word === 'non-null') return { test: binary(param(RESULT), sign ?? '!=', sign ? literal(0) : NIL) };
  const isNull = word === 'null' || (constants.get(text) === 0 && text.endsWith('NULL'));
  const isPlain = /^(-?(0|[1-9]\d{0,14})|zero|false)$/i.test(text);
  const figure = isNull ? 0 : isPlain ? Number(text) || 0 : constants.get(text);
  const value = { kind: 'number', value: figure ?? 0, ...(!isPlain && { name: isNull ? 'NULL' : text }) } as const;
  return figure === undefined ? undefined : { test: binary(param(RESULT), '==', value), value };
}

/** Reads "0 on success, or -1 if ...". What comes before the first value describes the other results. */
function listed(words: readonly Word[], quote: Quote, constants: ConstantValues): Returns {
  const starts: (Omit<ReturnCase, 'condition'> & { from: number; to: number; isLinked: boolean })[] = [];
  for (const at of words.keys()) {
    const value = valueOf(words.slice(at), constants);
    if (!value) continue;
    const end = at + (/^[<>]/.test(words[at]?.word ?? '') ? 2 : 1);
    const [before, after] = [spelled(words.slice(0, at)), spelled(words.slice(end))];
    const lead = / between \S+ and $/.test(before) ? undefined : BEFORE_VALUE.exec(before)?.[0];
    const link = LINK.exec(after)?.[0] ?? (at === 0 && quote.about === 'retval' ? '' : undefined);
    const isOtherwise = lead?.includes('otherwise') === true || OTHERWISE.test(after);
    const isBare = !starts.some(({ isLinked }) => isLinked) && /^ ([,;.(] |or |and |as |without |$)/.test(after);
    if (lead !== undefined && (link !== undefined || isOtherwise || isBare))
      starts.push({
        ...value,
        quote,
        isOtherwise,
        from: at - count(lead),
        to: end + count(link ?? ''),
        isLinked: link !== undefined && !isOtherwise,
      });
    if (quote.about === 'retval') break;
  }
  const cases = starts.map(({ test, value, isOtherwise, isLinked, to }, index): ReturnCase => {
    const tail = isLinked ? words.slice(to, starts[index + 1]?.from) : [];
    return {
      test,
      value,
      isOtherwise,
      quote,
      condition: tail.slice(0, tail.findLastIndex(({ word }) => !/^[,;.]$/.test(word)) + 1),
    };
  });
  const rest = words.slice(0, starts[0]?.from);
  return { cases, descriptions: rest.length > 0 ? [{ quote, words: rest }] : [] };
}

function returnsIn(quote: Quote, constants: ConstantValues): Returns {
  const active = quote.text.replace(/\([^()]*[a-z]{2} (?!and |to )[a-z]{2}[^()]*\)|(?<=^\w+)\([^()]*\)/g, '');
  const words = wordsOf(active.replace(/(\S+) (?:is|will be) returned\b|\b(never) returns\b/gi, 'returns $1$2'));
  const verb = words.findIndex(({ word }) => word === 'returns');
  const isTagged = quote.about === 'result' || quote.about === 'retval';
  const opening = words.slice(0, Math.max(verb, 0)).findLastIndex(({ word }) => /^[;:]$/.test(word)) + 1;
  const lead = words.slice(opening, Math.max(verb, 0));
  const isFronted = /^(if|for)$/.test(lead[0]?.word ?? '');
  if (verb < 0 || (isTagged && verb > 0 && !isFronted)) {
    // "The number of bytes, or -1 on error."
    const found = isTagged || quote.about === undefined ? listed(words, quote, constants) : undefined;
    const isOfResult =
      /^ the (exact )?(number|length) /.test(spelled(words)) ||
      (found?.descriptions.length === 0 && / if /.test(spelled(words.slice(1, 3))));
    return found && (isTagged || isOfResult) ? found : { cases: [], descriptions: [] };
  }
  const { cases, descriptions } = listed(words.slice(verb + 1), quote, constants);
  const isHedged = / (not|no|may|usually|if|unless|only) /.test(spelled(lead));
  const stated = lead.slice(Number(isFronted), lead.length - count(SUBJECT.exec(spelled(lead))?.[0] ?? ''));
  const isNamed = stated.length === 1 && /^[a-z]|[a-z].*[A-Z_]|_.*[a-z]/.test(stated[0]?.text ?? '');
  const [first, second] = cases;
  if (!isHedged && !isFronted && (stated.length === 0 || isNamed || / (and|then) $/.test(spelled(lead))))
    return { cases, descriptions };
  // "If n is negative, it returns -1" and "a negative n gives -1", but not "if n is 0, the callback returns 1".
  const isOne =
    first?.condition.length === 0 &&
    descriptions.length === 0 &&
    (!second || second.isOtherwise || second.condition.length > 0);
  const isClear = isOne && !/ (not|may|usually) $|, (?!or |.* is )/.test(spelled(stated));
  return {
    cases: isClear ? cases.with(0, { ...first, condition: stated }) : [],
    descriptions: isClear && isFronted ? [] : [{ quote, words: [] }],
  };
}

export function readReturns(quotes: readonly Quote[], constants: ConstantValues): Returns {
  const read = quotes.map((quote) => returnsIn(quote, constants));
  return { cases: read.flatMap(({ cases }) => cases), descriptions: read.flatMap(({ descriptions }) => descriptions) };
}
