// What each function seems to do, going by its name, types and docs. Relations choose their members by this.
import { quotesOf, READ_ONLY, saying } from '../contracts/docs/phrases.js';
import { measureOf } from '../contracts/measures.js';
import { pointee } from '../program/api.js';
import type { ApiSpec, Callable } from '../program/api-spec.js';
import { isPathRole, MEMORY, type Quote } from '../program/contract.js';
import { ownName } from '../program/cpp-name.js';
import type { Outcome } from '../program/observation.js';
import { isSmallValue } from '../program/operation.js';
import type { Sequence } from '../program/sequence.js';
import { commonPrefix, words } from '../program/words.js';
import { type Dataflow, dataflowOf } from './dataflow.js';

export const ADD = /^(add|put|insert|set|store|push|append|prepend|enqueue|unshift|offer|emplace)$/;
export const REMOVE = /^(remove|delete|del|erase|unset|discard|detach|rm|forget|cancel|invalidate)$/;
export const TAKE = /^(pop|dequeue|take|poll|extract|read)$/;
export const FIND = /^(get|find|lookup|look|contains|has|exists|test|member|search|at|nth|fetch|covers|includes|peek)$/;
export const EQUAL = /^(equals?|eq|same|identical)$/;
const OTHER_VERBS =
  /^(new|create|init|free|destroy|clear|reset|copy|clone|dup|parse|print|format|encode|decode|update|compare|cmp|sort|size|count|length|len|write|is|to|from)$/;

/** Words for what a library may arrange as it likes, so that equal objects need not agree on it. */
const UNSPECIFIED =
  /^(capacity|cap|reserved|alloc\w*|memory|mem|footprint|buckets?|slots?|load|stats?|statistics|hits?|miss(es)?|err|errors?|errno|errmsg|strerror|fail\w*|reject\w*|status|eof|id|address|ptr|refs?|refcount|time|clock|next|prev|iter\w*|cursor|foreach|each|random|rand|debug|generation|collisions|height|depth|parent|context|user|handle|offset|pending|used)$/;

const EXCEPTION =
  /\b(not|never|no|neither|nor|except|but|without|ignor\w+|regardless|apart|other than|keep(s|ing)?|kept|stays?|remains?|retain\w*|preserv\w+|surviv\w+|persists?|unchanged|unaffected|alone|runs? on|lifetime|ever)\b|n't/i;

export class ApiTraits {
  /** The library's functions that can be called and destroy nothing. */
  readonly calls: readonly Callable[];
  private readonly prefix: string;
  /** Where every name is one run of letters, as in `sbputs`: the start that they share. Their docs then tell the verbs. */
  private readonly tersePrefix: string | undefined;
  private readonly dataflows = new Map<Callable, Dataflow>();
  private readonly memo = new Map<string, unknown>();

  constructor(readonly spec: ApiSpec) {
    this.prefix = commonPrefix(spec.api.functions.map(({ name }) => name));
    const [first = '', ...others] = spec.api.functions.map(({ name }) => name);
    const shared = Array.from(first).findIndex((letter, index) => others.some((name) => name[index] !== letter));
    this.tersePrefix =
      others.length > 2 && shared > 0 && [first, ...others].every((name) => /^[a-z]+$/.test(name))
        ? first.slice(0, shared)
        : undefined;
    this.calls = spec.callables.filter(
      ({ operation, contract }) =>
        operation.kind === 'call' &&
        !contract.unusable &&
        contract.roles.every((role) => role.kind !== 'object' || role.effect !== 'destroys'),
    );
  }

  memoized<T>(key: string, make: () => T): T {
    if (!this.memo.has(key)) this.memo.set(key, make());
    return this.memo.get(key) as T;
  }

  dataflow(callable: Callable): Dataflow {
    const dataflow = this.dataflows.get(callable) ?? dataflowOf(callable);
    this.dataflows.set(callable, dataflow);
    return dataflow;
  }

  /** The type of the object that it works on. */
  typeOf(callable: Callable): string | undefined {
    const role = callable.contract.roles[this.dataflow(callable).subject];
    return role?.kind === 'object' ? role.type : undefined;
  }

  /** The words of its name, less those that the library's or its object's name begins with. */
  words(callable: Callable): readonly string[] {
    return this.memoized(`words ${callable.name}`, () => {
      if (callable.operation.pattern !== undefined && this.spec.api.cpp) return words(ownName(callable.name));
      const all = words(callable.name);
      if (this.tersePrefix !== undefined)
        return [this.verbOf(callable) ?? callable.name.slice(this.tersePrefix.length)];
      const family = [
        ...words(this.prefix),
        ...words(this.typeOf(callable) ?? this.dataflow(callable).outputs[0]?.object ?? ''),
      ];
      const start = all.findIndex((word, index) => !family.includes(word) || all.indexOf(word) < index);
      return all.slice(start < 0 ? -1 : start);
    });
  }

  /** The verb with which its docs open, if relations know it. */
  private verbOf({ contract }: Callable): string | undefined {
    const opening = contract.docs.find(({ scope, about }) => scope === 'own' && !about)?.text.match(/^[A-Za-z]+/)?.[0];
    const verb =
      opening
        ?.toLowerCase()
        .replace(/ies$/, 'y')
        .replace(/(?<!s)s$/, '') ?? '';
    return [ADD, REMOVE, TAKE, FIND, EQUAL, OTHER_VERBS].some((each) => each.test(verb)) ? verb : undefined;
  }

  /** Whether a word of its name matches. */
  does(callable: Callable, verbs: RegExp): boolean {
    return this.words(callable).some((word) => verbs.test(word));
  }

  /** Its name without the words that match. */
  nouns(callable: Callable, ...verbs: readonly RegExp[]): string[] {
    return this.words(callable).filter((word) => !verbs.some((each) => each.test(word)));
  }

  /** The functions that work on this type of object. */
  on(type: string | undefined): readonly Callable[] {
    return this.memoized(`on ${type}`, () =>
      type === undefined ? [] : this.calls.filter((each) => this.typeOf(each) === type),
    );
  }

  size(type: string | undefined): Callable | undefined {
    return this.memoized(`size ${type}`, () => (type === undefined ? undefined : measureOf(this.spec, type)));
  }

  isConst(callable: Callable): boolean {
    const type = callable.params[this.dataflow(callable).subject]?.type;
    return type !== undefined && (pointee(type)?.isConst ?? true);
  }

  /** Whether it is meant only to read its object, though a cache may note the access. */
  isQuery(callable: Callable): boolean {
    return this.memoized(`asks ${callable.name}`, () => this.seemsOnlyToAsk(callable));
  }

  /**
   * Whether it changes none of its objects. A setter may only read its first, which is a context, and change a later
   * one.
   */
  isPureQuery(callable: Callable): boolean {
    return this.memoized(`question ${callable.name}`, () => {
      const changesAnother = this.dataflow(callable).inputs.some(
        ({ kind, type }) => kind === 'object' && pointee(type)?.isConst === false,
      );
      return this.isQuery(callable) && !(changesAnother && [ADD, REMOVE].some((verbs) => this.does(callable, verbs)));
    });
  }

  private seemsOnlyToAsk(callable: Callable): boolean {
    const changes = [ADD, REMOVE, TAKE].some((verbs) => this.does(callable, verbs));
    const isNamedSo =
      this.does(callable, FIND) || this.does(callable, /^(is|size|count|length|len|print|top|front|back)$/);
    const isStreamed =
      this.words(callable).includes('get') &&
      this.on(this.typeOf(callable)).some((each) => this.does(each, /^(remaining|tell|seek|skip|rewind|eof)$/));
    return (
      this.isConst(callable) ||
      callable.contract.observes === true ||
      (!changes && !isStreamed && (isNamedSo || saying([callable], READ_ONLY, 'own') !== undefined))
    );
  }

  /** Whether a call other than a const method threw, and so may have left its object in an unspecified state. */
  threwUnsafely(sequence: Sequence, { thrown }: Outcome): boolean {
    return thrown.some((index) => {
      const callable = this.spec.find(sequence.steps[index]?.op ?? '');
      return callable?.operation.form !== 'method' || !this.isConst(callable);
    });
  }

  /** Whether its result may differ between equal objects, as a capacity may. */
  isUnspecified(callable: Callable): boolean {
    return this.memoized(`accident ${callable.name}`, () => {
      const isLoose = saying(
        [callable],
        /\b(no particular|any|arbitrary|unspecified|internal|different) orders?|unspecified|implementation|random|address|approximate|estimate|for (debugging|diagnos|tuning)/i,
      );
      return (
        this.words(callable).some((word) => UNSPECIFIED.test(word)) ||
        (isLoose !== undefined && (this.isQuery(callable) || this.dataflow(callable).outputs.length > 0))
      );
    });
  }

  /** The functions and fields that show what an object holds, and take at most two keys. */
  observerCalls(type: string | undefined): readonly Callable[] {
    return this.memoized(`observerCalls ${type}`, () => {
      const fields = this.spec.callables.filter(
        ({ name, operation, contract }) =>
          operation.kind === 'read' &&
          operation.record.name === type &&
          (isSmallValue(operation.record) || name === this.size(type)?.name) &&
          !contract.unusable &&
          (name === this.size(type)?.name ||
            !/\bprivate|internal|opaque\b/i.test(operation.record.doc + operation.field.section)),
      );
      const isObserverCall = (callable: Callable): boolean => {
        const { inputs, outputs } = this.dataflow(callable);
        const { roles, yields } = callable.contract;
        const isPlain = roles.every((role) => role.kind !== 'callback' && role.kind !== 'array' && !isPathRole(role));
        const makes = yields.some(({ type: made, ownership }) => made !== MEMORY && ownership === 'owned');
        const tells = outputs.length > 0 || callable.operation.result.kind === 'int';
        return (
          isPlain &&
          !makes &&
          tells &&
          inputs.length <= 2 &&
          inputs.every(({ kind }) => kind !== 'object') &&
          this.isQuery(callable) &&
          !this.isUnspecified(callable)
        );
      };
      return [...this.on(type).filter(isObserverCall), ...fields];
    });
  }

  /** Whether the docs exempt what an observer shows from what `act` does, as in "the tag is not copied". */
  isExempt(observerCall: Callable, act: Callable): boolean {
    return this.memoized(`exempt ${observerCall.name} ${act.name}`, () => {
      const stems = (all: readonly string[]): string[] =>
        all.filter((word) => word.length > 2).map((word) => word.slice(0, Math.max(3, Math.min(5, word.length - 1))));
      const nouns = this.nouns(observerCall, /^(get|is|has)$/);
      const setters = this.on(this.typeOf(observerCall)).filter(
        (each) => this.does(each, /^set$/) && this.nouns(each, /^set$/).join() === nouns.join(),
      );
      const excepts = (quotes: readonly Quote[], subjects: readonly string[]): boolean =>
        quotes.some(
          ({ text }) =>
            EXCEPTION.test(text) &&
            stems(subjects).some((stem) =>
              new RegExp(`(?<![a-z])${stem}`, 'i').test(
                text.replaceAll(act.name, '').replaceAll(observerCall.name, nouns.join(' ')),
              ),
            ),
        );
      const verbs = [
        ...this.words(act),
        ...(this.does(act, /^(dup|clone|duplicate)$/) ? ['copy'] : []),
        ...(this.does(act, EQUAL) ? ['compare'] : []),
      ];
      const general = quotesOf(act, 'general').filter((quote) => quote.scope === 'general' && excepts([quote], verbs));
      // A later sentence that speaks of one property, and not to include it, says that it is special.
      const remarks = quotesOf(act, 'own')
        .slice(1)
        .filter(({ text, about }) => !about && !/\b(too|also|includ\w+|same|all|every\w*|as well)\b/i.test(text));
      const isSingledOut =
        observerCall !== this.size(this.typeOf(observerCall)) &&
        remarks.some(({ text }) => stems(nouns).some((stem) => words(text).some((word) => word.startsWith(stem))));
      return (
        isSingledOut ||
        (nouns.length > 0 && excepts([...quotesOf(act, 'mention'), ...general], nouns)) ||
        excepts(
          [observerCall, ...setters].flatMap((each) => quotesOf(each, 'mention')),
          verbs,
        )
      );
    });
  }

  /** The functions that take only the object and hand over a part of it or a digest, such as `pop` and `final`. */
  takers(type: string | undefined): readonly Callable[] {
    return this.memoized(`takers ${type}`, () =>
      this.on(type).filter((each) => {
        const { inputs, outputs } = this.dataflow(each);
        return (
          inputs.length === 0 &&
          outputs.length > 0 &&
          !this.isQuery(each) &&
          (this.does(each, TAKE) || this.does(each, /^(final|finish|finalize|digest)$/))
        );
      }),
    );
  }

  /** The function that tells whether a value of this type is a proper one. */
  validator(type: string | undefined): Callable | undefined {
    return this.memoized(`validator ${type}`, () =>
      this.on(type).find(
        (each) =>
          each.params.length === 1 &&
          each.operation.result.kind === 'int' &&
          this.isConst(each) &&
          !/invalid/i.test(each.name) &&
          (/valid$/i.test(each.name) || saying([each], /\b(1|true|non-?zero) if \w+( \w+)? is (a )?valid/i, 'own')),
      ),
    );
  }

  /** Pairs of functions on one type of object. */
  pairs(
    isFirst: (callable: Callable) => unknown,
    isSecond: (callable: Callable, first: Callable) => unknown,
  ): (readonly [Callable, Callable])[] {
    return this.calls.filter(isFirst).flatMap((first) =>
      this.on(this.typeOf(first))
        .filter((second) => second !== first && isSecond(second, first))
        .map((second) => [first, second] as const),
    );
  }
}
