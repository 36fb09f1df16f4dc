// Reads English conditions on one function's arguments. It gives up on what the grammar does not cover.
import { isNumber, isText, pointee } from '../../program/api.js';
import type { ApiSpec, Callable } from '../../program/api-spec.js';
import { onlyDoes } from '../../program/code-facts.js';
import { lengthPosition, type Quote } from '../../program/contract.js';
import { ownName } from '../../program/cpp-name.js';
import {
  binary,
  builtin,
  call,
  conjuncts,
  type Expression,
  literal,
  NIL,
  param,
  partsOf,
  printExpression,
  rewrite,
  TRUE,
} from '../../program/expression.js';
import { mentions, named } from '../../program/lexicon.js';
import { factsOf } from '../../program/operation.js';
import { ExpressionError, parseCondition } from '../../program/parse-expression.js';
import { words as nameWords } from '../../program/words.js';
import { measureOf, subjectOf, subjectType } from '../measures.js';
import { grammarOf, IT, ITS_LENGTH, OUT_OF_RANGE } from './grammar.js';
import { type PhraseGrammar, PhraseParser, spelled, type Word, wordsOf } from './parser.js';
import { saying } from './phrases.js';

export interface DocumentedCondition {
  /** It implies the sentence's condition, of which it may be only the part that was understood. */
  readonly sufficient: Expression;
  /** Whether the whole condition was understood. */
  readonly isExact: boolean;
}

/** Only numbers that every type of C reads alike: not 0777, and not 0.1. */
const NUMBER = /^(-?(0|[1-9]\d{0,14})(\.(0|5|25|75)0*)?|0x[\da-f]{1,13})$/;

export class ConditionReader {
  private readonly grammar: PhraseGrammar;

  /** Without a spec, it reads no constant and no size of an object. */
  constructor(
    private readonly spec: ApiSpec | undefined,
    private readonly callable: Callable,
  ) {
    const at = (index: number): Expression | undefined => (index < 0 ? undefined : param(index));
    const ofKind = (name: string, isPointer: boolean): Expression | undefined =>
      [at(this.position(name))].find((found) => found && this.isPointer(found) === isPointer);
    const callee = ({ text }: Word) => (spec?.find(text) && text !== callable.name ? call(text) : undefined);
    this.grammar = grammarOf({
      symbols: {
        value: (word) => this.value(word),
        name: ({ text }) => at(this.position(text)),
        pointer: ({ text }) => ofKind(text, true),
        number: ({ text }) => ofKind(text, false),
        object: (word) => (this.isTheObject(word) ? at(subjectOf(callable)) : undefined),
        measure: (word) => this.measureCalled(word),
        callee,
        // What follows a name in brackets is its arguments, and no aside.
        mentioned: (word, next) => (next?.word === '(' ? undefined : callee(word)),
      },
      prose: ({ text }) =>
        text === ownName(callable.name) || (this.position(text) < 0 && /^[A-Z]?[a-z' -]+$/.test(text))
          ? TRUE
          : undefined,
      lengthOf: (subject) => this.lengthOf(subject),
      resultOf: (called) => this.resultOf(called),
      apply: (subjects, predicate) => this.apply(subjects, predicate),
    });
  }

  /** Every meaning of a whole sentence as one of the grammar's symbols, the likeliest first. */
  meanings(
    symbol: 'description' | 'limit' | 'nullable' | 'size' | 'premise' | 'partPremise',
    said: Quote | readonly Word[],
  ): Expression[] {
    const words = 'text' in said ? wordsOf(`${said.about ? `@ ${said.about} : ` : ''}${said.text}`) : said;
    const sentence = [...(words.at(-1)?.word === '.' ? words.slice(0, -1) : words), { word: '.', text: '.' }];
    return new PhraseParser(this.grammar, sentence).readings(symbol).map(([, meaning]) => meaning);
  }

  /** The phrases of one kind that stand anywhere in a text, from the left and the longest first. */
  within(symbol: 'range' | 'clause', text: string): Expression[] {
    const words = wordsOf(text);
    const parser = new PhraseParser(this.grammar, words);
    return words.flatMap((_, at) => parser.phrases(symbol, at).map(([, meaning]) => meaning));
  }

  /** Reads a text that is C. */
  code(text: string): Expression | undefined {
    try {
      return this.spec && parseCondition(text, this.callable, this.spec);
    } catch (error) {
      if (error instanceof ExpressionError) return undefined;
      throw error;
    }
  }

  /** The result of a function that changes nothing. One that is only named gets the object, and arguments by their names. */
  private resultOf(called: Expression): Expression | undefined {
    const callee = called.kind === 'call' ? this.spec?.find(called.op) : undefined;
    if (called.kind !== 'call' || callee?.operation.result.kind !== 'int') return undefined;
    const [names, facts] = [this.callable.params.map(({ name }) => name), factsOf(callee.operation)?.params];
    if (callee.params.some(({ type }, at) => pointee(type)?.isConst === false && !onlyDoes('reads', facts?.[at])))
      return undefined;
    const implied = callee.params.map(({ name }, at) =>
      at === subjectOf(callee) ? names[subjectOf(this.callable)] : name,
    );
    const args = called.args.length > 0 ? called.args.map((arg) => printExpression(arg, names)) : implied;
    return this.code(`${callee.name}(${args.join()})`);
  }

  /** The parameter that a word names, or -1. */
  private position(word: string): number {
    const { params, contract } = this.callable;
    const exact = params.findIndex(({ name }) => name === word);
    const loose = params.findIndex(({ name }) => name.toLowerCase() === word.toLowerCase());
    const kinds: string[] = contract.roles.map((role) => (role.kind === 'number' ? role.style : role.kind));
    const kind = word.toLowerCase().replace('position', 'index').replace('destination', 'output');
    const isOnly = /^(index|output)$/.test(kind) && kinds.indexOf(kind) === kinds.lastIndexOf(kind);
    return [exact, loose].find((index) => index >= 0) ?? (isOnly ? kinds.indexOf(kind) : -1);
  }

  private value({ word, text }: Word): Expression | undefined {
    const [value, digits] = [this.spec?.constants.get(text), word.replaceAll(',', '')];
    if (value !== undefined && !/(^|_)NULL$/.test(text)) return { kind: 'number', value, name: text };
    return NUMBER.test(digits) ? literal(Number(digits)) : undefined;
  }

  /** "It", or a word of the type's name. "An empty array" may be only one of the kinds of thing that it can be. */
  private isTheObject({ word, text }: Word): boolean {
    const inputs = this.callable.contract.roles.filter(({ kind }) => kind === 'bytes' || kind === 'object');
    const noun = text.toLowerCase().replace(/'s$/, '');
    const isInName = noun.length > 2 && subjectType(this.callable)?.toLowerCase().includes(noun) === true;
    return (word === 'it' || isInName || named('collection', noun)) && inputs.length === 1;
  }

  private measure(quantity: 'size' | 'capacity'): Expression | undefined {
    const measure = this.spec && measureOf(this.spec, subjectType(this.callable), quantity);
    return measure && measure !== this.callable ? call(measure.name, param(subjectOf(this.callable))) : undefined;
  }

  private measureCalled({ word, text }: Word): Expression | undefined {
    if (this.position(text) >= 0 || !/len|size|count|cap|^end$/i.test(text)) return undefined;
    const measure = this.measure(/cap/i.test(text) ? 'capacity' : 'size');
    return /^(length|end|capacity)$/.test(word) || (measure?.kind === 'call' && text === ownName(measure.op))
      ? measure
      : undefined;
  }

  /** Undefined for what is neither a pointer nor a number. */
  private isPointer(subject: Expression): boolean | undefined {
    const type = subject.kind === 'param' ? this.callable.params[subject.index]?.type : undefined;
    return !type || isNumber(type) ? false : type.kind === 'pointer' || undefined;
  }

  private lengthOf(subject: Expression): Expression | undefined {
    if (subject.kind !== 'param') return undefined;
    const { params, contract } = this.callable;
    const [type, role] = [params[subject.index]?.type, contract.roles[subject.index]];
    if (type && isText(type) && role?.kind === 'bytes' && role.style !== 'data') return builtin('strlen', subject);
    const length = lengthPosition(contract, subject.index);
    if (params[length]?.type.kind === 'int') return param(length);
    return subject.index === subjectOf(this.callable) ? this.measure('size') : undefined;
  }

  /** An index equal to the size may be valid for an insert, or where indices start at 1. */
  private outOfRange(subject: Expression): Expression | undefined {
    const { name, contract } = this.callable;
    const size = this.measure('size');
    const numbers = contract.roles.filter((role) => role.kind === 'number' && role.style !== 'any');
    const isIndex = subject.kind === 'param' && subject.index === this.position('index') && numbers.length === 1;
    if (!size || !isIndex || !named('byPosition', name)) return undefined;
    if (nameWords(name).includes('insert')) return binary(subject, '>', size);
    const startsAtOne = saying([this.callable], /from (1|one)|(1|one)-based/, 'general');
    return startsAtOne ? binary(subject, '>', binary(size, '+', literal(1))) : binary(subject, '>=', size);
  }

  /** What a predicate says of each of its subjects. Undefined if it does not suit their types. */
  apply(subject: Expression, predicate: Expression): Expression | undefined {
    if (subject.kind === 'binary' && (subject.operator === '||' || subject.operator === '&&')) {
      const [left, right] = [this.apply(subject.left, predicate), this.apply(subject.right, predicate)];
      return left && right && { ...subject, left, right };
    }
    if (JSON.stringify(predicate).includes(JSON.stringify(subject))) return undefined;
    if (predicate === OUT_OF_RANGE) return this.outOfRange(subject);
    const applied = rewrite(predicate, (part) => {
      if (part === ITS_LENGTH) return this.lengthOf(subject);
      const suits = part.kind === 'binary' && part.left === IT && this.isPointer(subject) === (part.right === NIL);
      return suits ? { ...part, left: subject } : undefined;
    });
    return partsOf(applied).some(({ kind }) => kind === 'text') ? undefined : applied;
  }

  /** Both ends of the first range in the text that includes them. */
  range(text: string): readonly [Expression, Expression] | undefined {
    const [found] = this.within('range', text);
    const [least, most] = found ? conjuncts(found) : [];
    if (least?.kind !== 'binary' || most?.kind !== 'binary' || mentions('halfOpen', text)) return undefined;
    return least.operator === '>=' && most.operator === '<=' ? [least.right, most.right] : undefined;
  }

  /** Of alternatives, such as "a is NULL, or memory runs out", it passes over those that it cannot read. */
  read(condition: readonly Word[]): DocumentedCondition | undefined {
    const [whole] = this.meanings('premise', condition);
    const sufficient = whole ?? this.meanings('partPremise', condition)[0];
    const isExact = whole !== undefined && !spelled(condition).includes(' out-of-range ');
    return sufficient && { sufficient, isExact };
  }
}
