// Reads what the docs say that a function returns, and when.
import type { Quote } from '../../program/contract.js';
import { binary, type Expression, literal, NIL, param } from '../../program/expression.js';
import { RESULT } from '../../program/sequence.js';

/** "Returns -1 if the list is empty" is one case. */
export interface ReturnCase {
  readonly test: Expression;
  /** Absent for a range of values, such as "negative". */
  readonly value?: Extract<Expression, { kind: 'number' }>;
  /** Empty if none is stated. */
  readonly condition: string;
  readonly isOtherwise: boolean;
  readonly quote: Quote;
}

export interface Returns {
  readonly cases: readonly ReturnCase[];
  /** Sentences that describe the result and list no value, such as "the number of bytes". */
  readonly descriptions: readonly Quote[];
}

const VALUE =
  /(?<![\w.-])(?:(?:an? )?(?:negative|positive|non-?zero|non-?null)(?: (?:error|errno|status))?(?: (?:value|number|code|integer|pointer)s?)?|[<>] ?0|-?\d+(?![\w-]|\.\d)|[A-Za-z_]\w*)/gi;
const LINK =
  /^\s*(?:is returned\s+)?(?:\(\s*)?(if and only if|only if|iff|if|when|on|upon|for|in case of|in case|to indicate|indicates|means|unless)\s+/i;
const HEDGE =
  /\b(never|not|no|may|might|can|would|could|should|only|sometimes|usually|mode|if|when|unless|old|used|formerly|once)\b|n't/i;
const VERB = /\b(?:returns?|gives?|yields?)\s+/i;

function valueOf(
  token: string,
  constants: ReadonlyMap<string, number>,
): Pick<ReturnCase, 'test' | 'value'> | undefined {
  const result = param(RESULT);
  const exactly = (value: number, name?: string): Pick<ReturnCase, 'test' | 'value'> => {
    const number = { kind: 'number', value, ...(name && { name }) } as const;
    return { test: binary(result, '==', number), value: number };
  };
  const known = constants.get(token);
  if (token === 'NULL' || token === 'null' || (known === 0 && token.endsWith('NULL'))) return exactly(0, 'NULL');
  if (/^(true|(an? )?non-?zero.*)$/i.test(token)) return { test: binary(result, '!=', literal(0)) };
  if (/^(false|zero)$/i.test(token)) return exactly(0);
  if (known !== undefined) return exactly(known, token);
  if (/^-?(0|[1-9]\d{0,14})$/.test(token)) return exactly(Number(token));
  if (/non-?null/i.test(token)) return { test: binary(result, '!=', NIL) };
  if (/negative|</i.test(token)) return { test: binary(result, '<', literal(0)) };
  return /positive|>/i.test(token) ? { test: binary(result, '>', literal(0)) } : undefined;
}

/** Reads "0 on success, or -1 if ...". What comes before the first value describes the other results. */
function listed(
  body: string,
  quote: Quote,
  constants: ReadonlyMap<string, number>,
): { cases: ReturnCase[]; rest: string } {
  const starts: (Pick<ReturnCase, 'test' | 'value'> & { from: number; to: number; isOtherwise: boolean })[] = [];
  let hasCondition = false;
  for (const { 0: token, index } of body.matchAll(VALUE)) {
    const [before, after] = [body.slice(0, index), body.slice(index + token.length)];
    const lead =
      /(^|(?:[,;:]|\bor|\band|\bwhich is|\belse|\botherwise,?)(?: (?:or|and|else|otherwise|it|returns?|one of the|the),?)*)\s*$/i.exec(
        before,
      );
    const value = lead && valueOf(token, constants);
    if (!lead || !value) continue;
    const isOtherwise =
      /else|otherwise/i.test(lead[0]) || /^\s*(otherwise|if not\W*$|if it (is|does) not\W*$)/i.test(after);
    const isBare = !hasCondition && /^\s*([,;.(]|or\b|and\b|as\b|below|$)/.test(after);
    if (!LINK.test(after) && !isOtherwise && !isBare) continue;
    hasCondition ||= LINK.test(after);
    starts.push({ ...value, from: lead.index, to: index + token.length, isOtherwise });
  }
  const cases = starts.map(({ to, test, value, isOtherwise }, index): ReturnCase => {
    const tail = body.slice(to, starts[index + 1]?.from).replace(/[\s,;.]+$/, '');
    const link = isOtherwise ? undefined : LINK.exec(tail);
    const condition = link
      ? `${/unless|only if/i.test(link[0]) && !/and only/i.test(link[0]) ? 'unless ' : ''}${tail.slice(link[0].length)}`
      : '';
    return { test, value, isOtherwise, condition, quote };
  });
  return { cases, rest: body.slice(0, starts[0]?.from).trim() };
}

function casesIn(quote: Quote, constants: ReadonlyMap<string, number>): { cases: ReturnCase[]; rest: string } {
  const { text, about } = quote;
  const single = (token: string, condition: string): { cases: ReturnCase[]; rest: string } => {
    const value = valueOf(token, constants);
    const bare = condition.replace(/^(if|when|on) |\.$/gi, '');
    return value
      ? { cases: [{ ...value, condition: bare, isOtherwise: /^otherwise/i.test(bare), quote }], rest: '' }
      : { cases: [], rest: token };
  };
  const retval = about === 'retval' ? /^(\S+?):?(?:\s+|$)(.*)/.exec(text) : null;
  if (retval) return single(retval[1] ?? '', retval[2] ?? '');
  const fronted =
    /^(?:If|When|On|Given) (.+?),? (?:(?:then|it|they|this function|the function|the call) )*(?:(?:returns?|fails with) (\S+?)|(\S+) is returned)(?:[.,;]?$|,? (?:and|without)\b)/i.exec(
      text,
    );
  if (fronted) return single(fronted[2] ?? fronted[3] ?? '', fronted[1] ?? '');
  const verb = VERB.exec(text);
  // "Never returns 0" and "in strict mode, returns 0" promise no 0.
  const lead =
    text
      .slice(0, verb?.index ?? 0)
      .split(/[;:.] /)
      .at(-1) ?? '';
  const isPlain =
    /^((\w+_\w+|\w*[a-z][A-Z]\w*|[a-z\d]+)(\([^()]*\))?|It|They|Both|(This|The) (function|call|macro)|Then|Otherwise,?( it)?|Always)? ?$|\b(and|then) $/.test(
      lead,
    ) && !HEDGE.test(lead);
  if (!isPlain && about !== 'result') return { cases: [], rest: text };
  if (about === 'result' || verb)
    return listed(
      verb && (about !== 'result' || verb.index === 0) ? text.slice(verb.index + verb[0].length) : text,
      quote,
      constants,
    );
  // "The number of bytes, or -1 on error."
  const found = about === undefined ? listed(text, quote, constants) : undefined;
  const isAboutResult = /^(The (exact )?(number|length|size)|$)/.test(found?.rest ?? '-');
  return found && isAboutResult ? found : { cases: [], rest: '' };
}

export function readReturns(quotes: readonly Quote[], constants: ReadonlyMap<string, number>): Returns {
  const read = quotes.map((quote) => ({ quote, ...casesIn(quote, constants) }));
  return {
    cases: read.flatMap(({ cases }) => cases),
    descriptions: read.filter(({ rest }) => rest !== '').map(({ quote }) => quote),
  };
}
