// What each function seems to do, going by its name, types and docs. Relations choose their members by this.
import { quotesOf, saying } from '../contracts/docs/phrases.js';
import { measureOf } from '../contracts/measures.js';
import { pointee } from '../program/api.js';
import type { ApiSpec, Callable } from '../program/api-spec.js';
import { isPathRole, MEMORY, type Quote } from '../program/contract.js';
import { ownName } from '../program/cpp-name.js';
import { isTruthType } from '../program/failure.js';
import { mentions, type NameConcept, named, namedOnly, speaksOf } from '../program/lexicon.js';
import type { Outcome } from '../program/observation.js';
import { isSmallValue } from '../program/operation.js';
import type { Sequence } from '../program/sequence.js';
import { commonPrefix, words } from '../program/words.js';
import { type Dataflow, dataflowOf } from './dataflow.js';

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
    const known = this.memo.get(key);
    if (known !== undefined || this.memo.has(key)) return known as T;
    const made = make();
    this.memo.set(key, made);
    return made;
  }

  dataflow(callable: Callable): Dataflow {
    const known = this.dataflows.get(callable);
    if (known) return known;
    const dataflow = dataflowOf(callable);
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
    const [opening = ''] = words(
      contract.docs.find(({ scope, about }) => scope === 'own' && !about)?.text.split(' ')[0] ?? '',
    );
    const verb = opening.replace(/ies$/, 'y').replace(/(?<!s)s$/, '');
    return namedOnly('verb', verb) ? verb : undefined;
  }

  /** Whether a word of its name has one of the concepts. */
  does(callable: Callable, ...concepts: NameConcept[]): boolean {
    return this.words(callable).some((word) => concepts.some((each) => namedOnly(each, word)));
  }

  /** Its name without the words that have one of the concepts, joined by underscores. */
  nouns(callable: Callable, ...concepts: NameConcept[]): string {
    return this.words(callable)
      .filter((word) => !concepts.some((each) => namedOnly(each, word)))
      .join('_');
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
      return this.isQuery(callable) && !(changesAnother && this.does(callable, 'stores', 'removes'));
    });
  }

  private seemsOnlyToAsk(callable: Callable): boolean {
    const isNamedSo = this.does(callable, 'finds', 'queries') || saying([callable], 'readOnly', 'own') !== undefined;
    const isStreamed =
      this.does(callable, 'gets') && this.on(this.typeOf(callable)).some((each) => this.does(each, 'seeks'));
    return (
      this.isConst(callable) ||
      callable.contract.observes === true ||
      (isNamedSo && !isStreamed && !this.does(callable, 'changes'))
    );
  }

  /** Whether a call other than a const method threw, and so may have left its object in an unspecified state. */
  threwUnsafely(sequence: Sequence, { thrown }: Outcome): boolean {
    return thrown.some((index) => {
      const { id = -1, op = '' } = sequence.steps[index] ?? {};
      if (sequence.replays?.has(id) || sequence.checks?.some(({ thrower }) => thrower === id)) return false;
      const callable = this.spec.find(op);
      return callable?.operation.form !== 'method' || !this.isConst(callable);
    });
  }

  /** Whether its result may differ between equal objects, as a capacity may. */
  isUnspecified(callable: Callable): boolean {
    return this.memoized(`accident ${callable.name}`, () => {
      const tells = this.isQuery(callable) || this.dataflow(callable).outputs.length > 0;
      return this.does(callable, 'unspecified') || (tells && saying([callable], 'accident') !== undefined);
    });
  }

  private isAnswer(type: string): boolean {
    return type.startsWith('std::') || this.spec.api.records.some((each) => each.name === type && isSmallValue(each));
  }

  /** The functions and fields that show what an object holds, and take at most two keys. */
  observerCalls(type: string | undefined): readonly Callable[] {
    return this.memoized(`observerCalls ${type}`, () => {
      const fields = this.spec.callables.filter(
        ({ name, operation, contract }) =>
          operation.kind === 'read' &&
          operation.record.name === type &&
          !contract.unusable &&
          (name === this.size(type)?.name ||
            (isSmallValue(operation.record) &&
              !mentions('hidden', `${operation.record.doc} ${operation.field.section}`))),
      );
      const isObserverCall = (callable: Callable): boolean => {
        const { inputs, outputs } = this.dataflow(callable);
        const { roles, yields } = callable.contract;
        const isPlain = roles.every((role) => role.kind !== 'callback' && role.kind !== 'array' && !isPathRole(role));
        // A standard type or a small struct is only the form of an answer.
        const makes = yields.some(
          ({ type: made, ownership }) => made !== MEMORY && ownership === 'owned' && !this.isAnswer(made),
        );
        const tells = outputs.length > 0 || callable.operation.result.kind === 'int';
        const takesKeys = inputs.length <= 2 && inputs.every(({ kind }) => kind !== 'object');
        return (
          isPlain &&
          !makes &&
          callable.operation.form !== 'constructor' &&
          tells &&
          takesKeys &&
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
      const nouns = this.nouns(observerCall, 'accessor');
      const excepts = ({ text }: Quote): boolean => mentions('keeping', text) || mentions('negation', text);
      // A later sentence that speaks of one property, and not to include it, says that it is special.
      const singlesOut = ({ text, about, scope }: Quote, index: number): boolean =>
        index > 0 &&
        scope === 'own' &&
        !about &&
        !mentions('inclusion', text) &&
        observerCall !== this.size(this.typeOf(observerCall));
      const setters = this.on(this.typeOf(observerCall)).filter((each) => this.nouns(each, 'sets') === nouns);
      const verbs = [
        ...this.words(act),
        this.does(act, 'copies') ? 'copy' : '',
        this.does(act, 'equals') ? 'compare' : '',
      ].join('_');
      const ofAct = quotesOf(act, 'mention').filter((quote, index) => excepts(quote) || singlesOut(quote, index));
      const ofProperty = [observerCall, ...setters].flatMap((each) => quotesOf(each, 'mention')).filter(excepts);
      return (
        ofAct.some(({ text }) => speaksOf(nouns, text.replaceAll(act.name, ''))) ||
        ofProperty.some(({ text }) => speaksOf(verbs, text))
      );
    });
  }

  /** The functions that take only the object and hand over a part of it or a digest, such as `pop` and `final`. */
  takers(type: string | undefined): readonly Callable[] {
    return this.memoized(`takers ${type}`, () =>
      this.on(type).filter((each) => {
        const { inputs, outputs } = this.dataflow(each);
        return (
          inputs.length === 0 && outputs.length > 0 && !this.isQuery(each) && this.does(each, 'handsOver', 'digests')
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
          (named('valid', each.name) ||
            (isTruthType(each.operation.result) && this.does(each, 'validates') && !this.does(each, 'denies')) ||
            saying([each], 'validity', 'own')),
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
