// Reads the assertions in a model's code, in C's `assert` or any framework's macros, with the docs that they quote.
import { argumentRanges, closing, commentsIn, masked, withoutComments } from '../../program/c-source.js';

export interface ModelAssertion {
  readonly macro: string;
  readonly args: readonly string[];
  /** The macro with its arguments. */
  readonly text: string;
  /** Of the whole statement, with its semicolon and any message that is streamed to it. */
  readonly start: number;
  readonly end: number;
  /** The comment at the end of its line. */
  readonly beside: string | undefined;
  /** The comment just before it, which either has its own line or ends the line of the statement before. */
  readonly before: { readonly text: string; readonly hasOwnLine: boolean } | undefined;
}

/** One `assert(CONDITION);` with a quotation in its comment, as the prompts about a C library ask for it. */
export interface QuotedCondition {
  readonly condition: string;
  /** What the model says that the docs say. */
  readonly quotation?: string;
}

const MACROS = /\b((?:EXPECT|ASSERT|CHECK|REQUIRE)(?:_[A-Z_]+)?|assert)\s*\(/g;
const LONGEST_CONDITION = 400;
const OPERATORS: Readonly<Record<string, string>> = { EQ: '==', NE: '!=', LT: '<', LE: '<=', GT: '>', GE: '>=' };

/** `macros` is global, matches up to the opening bracket, and has the macro's name as its first group. */
export function assertionsIn(source: string, macros = MACROS): ModelAssertion[] {
  const [code, uncommented, comments] = [masked(source), withoutComments(source), commentsIn(source)];
  return [...code.matchAll(macros)].map(({ 0: opening, 1: macro = '', index: start }) => {
    const open = start + opening.length - 1;
    const after = closing(code, open) + 1;
    const end = after + (/^\s*(<<[^;]*)?;/.exec(code.slice(after))?.[0].length ?? 0);
    const follows = (from: number, at: number): boolean => at >= from && /^[; \t]*$/.test(source.slice(from, at));
    const before = comments.find((each) => each.end <= start && source.slice(each.end, start).trim() === '');
    return {
      ...{ macro, start, end, text: source.slice(start, after) },
      args: argumentRanges(uncommented, code, open).map((range) => uncommented.slice(range.start, range.end).trim()),
      beside: comments.find((each) => follows(after, each.start) || follows(end, each.start))?.text,
      before: before && { text: before.text, hasOwnLine: /(^|\n)[ \t]*$/.test(source.slice(0, before.start)) },
    };
  });
}

/** The whole statements `assert(...)` or `withdraw(...)`. Any quoted words in a comment of their own count as a quotation. */
export function conditionsIn(source: string, keyword: 'assert' | 'withdraw' = 'assert'): QuotedCondition[] {
  const quotedIn = (comment = ''): string | undefined => /["“]([^]+)["”]/.exec(comment)?.[1]?.replace(/\s+/g, ' ');
  const statements = new RegExp(`(${keyword})(?<=(?:^|;)[ \\t]*${keyword}) ?\\(`, 'gm');
  return assertionsIn(source, statements).flatMap(({ args, text, beside, before }) => {
    const condition = args.join(', ').replace(/\s*\n\s*/g, ' ');
    const call = masked(text);
    const isClosed = closing(call, call.indexOf('(')) < call.length && !call.includes(';');
    if (!isClosed || condition === '' || condition.length > LONGEST_CONDITION) return [];
    const quotation = quotedIn(beside) ?? (before?.hasOwnLine ? quotedIn(before.text) : undefined);
    return [{ condition, ...(quotation && { quotation }) }];
  });
}

/** A unit test has other comments too, so its prompt asks for quotations as `docs: "..."`. */
export function markedQuotationOf({ beside, before }: ModelAssertion): string | undefined {
  const markedIn = (comment = ''): string | undefined =>
    /\bdocs:\s*"([^]*)"/i.exec(comment.replace(/\n\s*(\/\/|\*)/g, ' '))?.[1];
  return markedIn(beside) ?? markedIn(before?.text);
}

/** False for an assertion of constants alone, or of a thing against itself. */
export function canFail({ args }: ModelAssertion): boolean {
  const sides = args.flatMap((arg) => arg.split(/[=<>]=/));
  const isCircular = sides.length === 2 && sides[0]?.trim() === sides[1]?.trim();
  return !isCircular && args.some((arg) => /\b(?!true\b|false\b)[A-Za-z]/.test(masked(arg)));
}

/** The same without its framework, or undefined for a macro that has no such form. `isPlain`: it is Holdfast's own macro. */
export function plainConditionOf({ macro, args }: ModelAssertion, isPlain: boolean): string | undefined {
  const [a = '', b = '', c = '1e-6'] = args;
  const kind = macro.replace(/^[A-Za-z]+_?/, '');
  const throwing = (call: string, type: string, ifThrown: boolean): string =>
    `[&] { try { ${call}; } catch (${type}) { return ${ifThrown}; }${type === '...' ? '' : ' catch (...) {}'} return ${!ifThrown}; }()`;
  if (kind === '' || kind === 'TRUE') return a;
  if (kind === 'FALSE') return `!(${a})`;
  if (Object.hasOwn(OPERATORS, kind) || kind === 'INT' || kind === 'UINT')
    return `(${a}) ${OPERATORS[kind] ?? '=='} (${b})`;
  if (/^STR(EQ|NE)?$/.test(kind)) return `strcmp(${a}, ${b}) ${kind === 'STRNE' ? '!=' : '=='} 0`;
  if (/^(NEAR|DOUBLE_EQ|FLOAT_EQ)$/.test(kind)) return `fabs((${a}) - (${b})) <= ${c}`;
  if (/^(NOT_)?NULL$/.test(kind)) return `(${a}) ${kind === 'NULL' ? '==' : '!='} NULL`;
  if (kind === 'THROWS' && isPlain) return throwing(b, `const ${a} &`, true);
  if (kind === 'THROW' || kind === 'THROWS_AS') return throwing(a, `const ${b} &`, true);
  return /^(ANY_THROW|THROWS(_ANY)?|NO_?THROW)$/.test(kind) ? throwing(a, '...', !kind.startsWith('NO')) : undefined;
}
