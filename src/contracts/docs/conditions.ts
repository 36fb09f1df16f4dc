import { isNumber, isText } from '../../program/api.js';
import {
  allOf,
  anyOf,
  binary,
  builtin,
  call,
  type Expression,
  FALSE,
  literal,
  NIL,
  not,
  type Operator,
  param,
} from '../../program/expression.js';
import { ownName } from '../../program/cpp-name.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { words } from '../../program/words.js';
import { measureOf, subjectOf, subjectType } from '../measures.js';
import { NO_MEMORY } from './phrases.js';

export interface DocumentedCondition {
  /** It implies the sentence's condition, of which it may be only the part that was understood. */
  readonly sufficient: Expression;
  /** Whether the whole condition was understood. */
  readonly isExact: boolean;
}

const COMPARISONS: readonly (readonly [string, Operator])[] = [
  [
    '>=|(?:greater|larger|more|bigger) than or equal to|at least|at or (?:past|beyond|after|above)|no (?:less|smaller) than',
    '>=',
  ],
  ['<=|(?:less|smaller) than or equal to|at most|no (?:more|greater|larger|longer) than|up to', '<='],
  ['>|(?:greater|larger|more|bigger|longer) than|exceeds?|above|past|beyond', '>'],
  ['<|(?:less|smaller|shorter) than|below', '<'],
  ['==|equal to|equals', '=='],
  ['!=', '!='],
];
const BOUND = String.raw`(-?[\w.]*\w)`;
const RANGE = new RegExp(
  String.raw`between ${BOUND} and ${BOUND}|(?<![\w.-])(-?\d[\d.]*?|[A-Z_][A-Z_\d]+) ?(?:\.\.\.?| to | through |-(?=\d)) ?${BOUND}|\[${BOUND}, ?${BOUND}\]`,
);

/** Reads plain-English conditions on one function's arguments. It gives up on anything that it does not know word for word. */
export class ConditionReader {
  constructor(
    private readonly spec: ApiSpec,
    private readonly callable: Callable,
  ) {}

  private measure(quantity: 'size' | 'capacity'): Expression | undefined {
    const measure = measureOf(this.spec, subjectType(this.callable), quantity);
    return measure && measure !== this.callable ? call(measure.name, param(subjectOf(this.callable))) : undefined;
  }

  position(phrase: string): number {
    const name = phrase.replace(/^(the|an?|its) | (argument|parameter|pointer)$/gi, '').toLowerCase();
    const { params, contract } = this.callable;
    const exact = params.findIndex((each) => each.name.toLowerCase() === name);
    const positions = contract.roles.flatMap((role, index) =>
      role.kind === 'number' && role.style === 'index' ? [index] : [],
    );
    return exact < 0 && /^(index|position)$/.test(name) && positions.length === 1 ? (positions[0] ?? -1) : exact;
  }

  /** A constant, a parameter, a quantity of the object, or a number that every type of C reads alike. */
  term(phrase: string): Expression | undefined {
    const text = phrase.trim().replace(/ (bytes|characters|chars|elements|items)( long)?$/, '');
    const value = this.spec.constants.get(text);
    if (value !== undefined) return { kind: 'number', value, name: text };
    if (/^(-?(0|[1-9]\d{0,14})(\.(0|5|25|75)0*)?|0x[\da-f]{1,13}|zero|one)$/i.test(text))
      return literal(text === 'zero' ? 0 : text === 'one' ? 1 : Number(text));
    const type = this.callable.params.find(({ name }) => name === text)?.type;
    if (type) return isNumber(type) ? param(this.position(text)) : undefined;
    const named = /^(\w+)(?:\(\w*\))?$/.exec(text)?.[1];
    const measure = named && measureOf(this.spec, subjectType(this.callable));
    if (measure && named === ownName(measure.name)) return this.measure('size');
    if (/^(the|its) (\w+'s |current )?capacity$/.test(text)) return this.measure('capacity');
    return /^((the|its) (\w+'s |current )?)?(size|length|count|end|number of (elements|items|entries))$/.test(text)
      ? this.measure('size')
      : undefined;
  }

  /** Both ends of the first range in the text. */
  range(text: string): readonly [Expression, Expression] | undefined {
    const [least, most] = (RANGE.exec(text)?.slice(1) ?? []).filter(Boolean).map((end) => this.term(end));
    const isBackwards = least?.kind === 'number' && most?.kind === 'number' && least.value >= most.value;
    return least && most && !isBackwards && !/exclusive|half.open/.test(text) ? [least, most] : undefined;
  }

  /** What `predicate` says of the parameter at `index`, as in "less than 10". */
  predicate(index: number, predicate: string): Expression | undefined {
    const type = this.callable.params[index]?.type;
    const subject = param(index);
    if (!type) return undefined;
    const negated = /^(?:not|non-?) ?(.*)/.exec(predicate)?.[1];
    if (negated !== undefined) {
      const inner = this.predicate(index, negated);
      return inner && not(inner);
    }
    if (/^(a )?(\w+_)?null( pointer)?$/i.test(predicate))
      return type.kind === 'pointer' ? binary(subject, '==', NIL) : undefined;
    const role = this.callable.contract.roles[index];
    const isString = isText(type) && role?.kind === 'bytes' && role.style !== 'data';
    if (/^(empty|(an|the) empty string|"")$/.test(predicate))
      return isString
        ? binary(builtin('strlen', subject), '==', literal(0))
        : index === subjectOf(this.callable)
          ? this.emptiness()
          : undefined;
    if (!isNumber(type) && !(isString && /longer|shorter/.test(predicate))) return undefined;
    const quantity = isString ? builtin('strlen', subject) : subject;
    if (/^(negative|positive)$/.test(predicate))
      return binary(quantity, predicate === 'negative' ? '<' : '>', literal(0));
    for (const [pattern, operator] of COMPARISONS) {
      const rest = new RegExp(`^(?:${pattern}) ?(.+)`).exec(predicate)?.[1];
      const bound = rest === undefined ? undefined : this.term(rest);
      if (bound) return binary(quantity, operator, bound);
    }
    const [, side, span = ''] =
      /^(outside|in|within|from|)(?: of)?(?: the range)? ?(.*?)(?:,? \(?inclusive\)?)?$/.exec(predicate) ?? [];
    const range = RANGE.exec(span)?.[0] === span ? this.range(span) : undefined;
    const inside = range && allOf(binary(quantity, '>=', range[0]), binary(quantity, '<=', range[1]));
    if (inside) return side === 'outside' ? not(inside) : inside;
    const value = /^(-?\d+|zero|[A-Z_\d]+)$/.test(predicate) ? this.term(predicate) : undefined;
    return value && binary(quantity, '==', value);
  }

  private emptiness(): Expression | undefined {
    const size = this.measure('size');
    return size && binary(size, '==', literal(0));
  }

  /** Reads "out of range". An index equal to the size may be valid for an insert, or where indices start at 1. */
  private outOfRange(index: number): DocumentedCondition | undefined {
    const [size, role] = [this.measure('size'), this.callable.contract.roles[index]];
    const numbers = this.callable.contract.roles.filter((each) => each.kind === 'number' && each.style !== 'any');
    const isDense = /^(get|at|nth|remove|erase|delete|insert|item)$/;
    if (!size || role?.kind !== 'number' || role.style !== 'index' || numbers.length > 1) return undefined;
    if (!words(this.callable.name).some((word) => isDense.test(word))) return undefined;
    const isOpen =
      words(this.callable.name).includes('insert') ||
      this.callable.contract.docs.some(({ text }) => /from (1|one)|(1|one)-based/.test(text));
    return {
      sufficient: binary(
        param(index),
        isOpen ? '>' : '>=',
        isOpen && !/insert/i.test(this.callable.name) ? binary(size, '+', literal(1)) : size,
      ),
      isExact: false,
    };
  }

  private clause(text: string): DocumentedCondition | undefined {
    const exactly = (sufficient: Expression | undefined): DocumentedCondition | undefined =>
      sufficient && { sufficient, isExact: true };
    if (NO_MEMORY.test(text)) return { sufficient: FALSE, isExact: false };
    const [, subject = '', predicate = ''] =
      /^(.+?) (?:is|are|was) (.+)$/.exec(text) ?? /^(\w+) ?((?:[<>]=?|[=!]=|exceeds|equals) ?.+)$/.exec(text) ?? [];
    const index = this.position(subject);
    if (index >= 0)
      return /^out of (range|bounds)$/.test(predicate)
        ? this.outOfRange(index)
        : exactly(this.predicate(index, predicate));
    // "An empty array" may be one of the kinds of thing that the object can be, and the others have no size either.
    const kind = /^(?:an )?empty (\w+)$/i.exec(text)?.[1]?.toLowerCase() ?? '';
    if (
      /^(array|object)$/.test(kind) &&
      this.position(kind) < 0 &&
      !words(subjectType(this.callable) ?? '').includes(kind)
    )
      return undefined;
    const noun = /^(?:it|the (\w+)) is empty$|^(?:an |the )?empty(?: (\w+))?$/i.exec(text);
    const name = noun?.[1] ?? noun?.[2];
    if (name !== undefined && this.position(name) >= 0) return exactly(this.predicate(this.position(name), 'empty'));
    const hasOtherInputs =
      this.callable.contract.roles.filter(({ kind }) => kind === 'bytes' || kind === 'object').length > 1;
    return noun && !hasOtherInputs ? exactly(this.emptiness()) : undefined;
  }

  read(phrase: string): DocumentedCondition | undefined {
    const text = phrase
      .replace(/\s*\([^()]* [^()]*\)/g, '')
      .replace(/^either |\.$/gi, '')
      .replace(/^[A-Z](?=[a-z]+ )/, (first) => first.toLowerCase());
    if (/\b(unless|but|except|and|while|only|not both)\b|;/.test(text.replace(/between \S+ and/g, '')))
      return undefined;
    const parts = text.split(/,? or (?:if |when )?(?!equal|past|beyond|after|above)|, (?:if )?(?![^[]*\])/);
    // "a or b is NULL" and "a is NULL or empty" each share half of a clause.
    const clauses = parts.map((part, index) => {
      const following = parts
        .slice(index + 1)
        .map((each) => / (?:is|are) .*/.exec(each)?.[0])
        .find(Boolean);
      const preceding = parts
        .slice(0, index)
        .map((each) => /^.+? is (?!not )/.exec(each)?.[0])
        .findLast(Boolean);
      const isDenial = parts.slice(0, index).some((each) => / is not /.test(each));
      if (isDenial && !/ is /.test(part)) return 'unclear';
      return (
        this.clause(part) ??
        (this.position(part) >= 0 && following
          ? this.clause(part + following)
          : preceding
            ? this.clause(preceding + part)
            : undefined)
      );
    });
    const known = clauses.filter((each) => typeof each === 'object');
    if (known.length === 0 || clauses.includes('unclear')) return undefined;
    return {
      sufficient: anyOf(...known.map(({ sufficient }) => sufficient)),
      isExact: known.length === clauses.length && known.every(({ isExact }) => isExact),
    };
  }
}
