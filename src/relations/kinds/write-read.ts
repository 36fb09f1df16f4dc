import type { Callable } from '../../program/api-spec.js';
import type { Expression } from '../../program/expression.js';
import { sumOf } from '../../program/lists.js';
import { type Arg, lengthOf, refIn, type Step, withArg } from '../../program/sequence.js';
import { isInDomain, type PutAndGet, pairsOf, readBack, sharedPosition } from '../messages/pairs.js';
import { objectGiven, Transmission, type Wire, wiresOf } from '../messages/wire.js';
import { usesObject } from '../paired-runs.js';
import { caveatAbout, type Relation, type RelationInstance, tried, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import { foundVariant } from '../streams/laws.js';
import type { ApiTraits } from '../traits.js';

/** The calls that nest values, and the one with which a reader gets at them. */
export interface Nesting {
  readonly begin: string;
  readonly end: string;
  /** Drops the open group, as if it had not been begun. */
  readonly cancel?: string;
  readonly enter: string;
}

/** The variant of a rule, which is stored as JSON. Its first pair is the rule's own, and the others are mixed in. */
export interface MessageLaw {
  readonly wire: Wire;
  readonly pairs: readonly [PutAndGet, ...PutAndGet[]];
  readonly grouping?: Nesting;
  /** It held in nearly all trials, with the ends of its type among them. */
  readonly isSure?: boolean;
}

type Item = { readonly pair: PutAndGet; readonly step: Step; readonly isAnchor: boolean } | { readonly items: Item[] };

const MOST_CALLS = 14;
/** The room that a writer gets for each call, and for each byte or item of a value. */
const ROOM = { call: 64, byte: 3, item: 12 };

/** Repeats the base's calls on a new writer. Gives the message that they make. */
function write(test: RelationTest, { pairs, grouping }: MessageLaw, calls: readonly Step[], writer: Arg): Item[] {
  const levels: Item[][] = [[]];
  const keys = new Set<number | undefined>();
  const again = (step: Step): Step => {
    const at = test.traits.dataflow(test.spec.get(step.op)).subject;
    need(!step.repeat && step.args.every((arg, index) => index === at || (!refIn(arg) && arg.kind !== 'null')));
    const added = test.again(withArg(step, at, writer));
    test.assumeSuccess(added);
    return added;
  };
  const close = (isKept: boolean): void => {
    const items = need(levels.pop());
    if (isKept) need(levels.at(-1)).push({ items });
  };
  for (const step of calls) {
    const pair = pairs.find(({ put }) => put === step.op);
    if (pair && (step === test.anchor || isInDomain(test.traits, pair, step))) {
      const key = test.spec.valueOf(step.args[sharedPosition(test.traits, pair) ?? -1]);
      need(isInDomain(test.traits, pair, step) && (pair.shared !== 'key' || !keys.has(key)));
      keys.add(key);
      need(levels.at(-1)).push({ pair, step: again(step), isAnchor: step === test.anchor });
    } else if (step.op === grouping?.begin) {
      again(step);
      levels.push([]);
    } else if ((step.op === grouping?.end || step.op === grouping?.cancel) && levels.length > 1) {
      again(step);
      close(step.op === grouping.end);
    }
  }
  while (levels.length > 1) {
    test.assumeSuccess(test.call(test.spec.get(need(grouping).end), writer));
    close(true);
  }
  return need(levels[0]);
}

const holdsAnchor = (item: Item): boolean => ('items' in item ? item.items.some(holdsAnchor) : item.isAnchor);

/** Reads up to the anchor's value. What comes before it is taken as given, since it has rules of its own. */
function read(
  test: RelationTest,
  law: MessageLaw,
  transmission: Transmission,
  items: readonly Item[],
  reader: Arg,
): void {
  const expect = (isJudged: boolean, label: string, claim: Expression): void => {
    if (isJudged) test.check(label, claim);
    test.assume(claim);
  };
  for (const item of items.slice(0, items.findIndex(holdsAnchor) + 1)) {
    const isJudged = holdsAnchor(item);
    const { holder, step: moved } = transmission.advance(reader);
    if (moved) expect(isJudged, 'accepted', test.succeeded(moved));
    if ('items' in item) {
      if (!isJudged) continue;
      const entered = transmission.callFilling(test.spec.get(need(law.grouping).enter), holder);
      expect(isJudged, 'accepted', test.succeeded(entered));
      read(test, law, transmission, item.items, objectGiven(test, entered, holder));
    } else {
      const claims = readBack(test, item.pair, item.step, holder, (worked) => expect(isJudged, 'accepted', worked));
      for (const claim of claims) expect(isJudged, 'value', claim);
    }
  }
}

/** Gives the transmission, which knows the size that the writer told. */
export function writeThenRead(test: RelationTest, law: MessageLaw): Transmission {
  const calls = [...test.before.slice(-MOST_CALLS), test.anchor, ...test.after.slice(0, MOST_CALLS)].filter((step) =>
    usesObject(step, test.subject),
  );
  const payload = sumOf(
    calls.flatMap(({ args }) => args),
    (arg) => (lengthOf(arg) ?? 0) * (arg.kind === 'array' ? ROOM.item : ROOM.byte),
  );
  const transmission = new Transmission(test, law.wire, payload + ROOM.call * calls.length);
  const items = write(test, law, calls, transmission.writer);
  need(items.some(holdsAnchor));
  read(test, law, transmission, items, transmission.toReader());
  return transmission;
}

export const areNamedAsPair = (traits: ApiTraits, put: Callable, get: Callable): boolean =>
  traits.does(put, 'puts') &&
  traits.does(get, 'reads') &&
  traits.nouns(put, 'puts', 'side') === traits.nouns(get, 'reads', 'side');

function instanceOf(traits: ApiTraits, law: MessageLaw, put: Callable, get: Callable): RelationInstance {
  const { converts } = law.pairs[0];
  const hint = converts
    ? `${get.name} refuses other values that it cannot hold`
    : areNamedAsPair(traits, put, get)
      ? 'they are named as a pair'
      : law.isSure
        ? 'values of every size came back'
        : undefined;
  const given = traits.dataflow(put).inputs.map(({ name }) => name);
  return {
    statement: `${get.name} reads back what ${put.name} wrote${converts ? ', or refuses it' : ''}`,
    support: unless(tried(hint), caveatAbout(put, given, 'loss')),
    derive: (test) => void writeThenRead(test, law),
  };
}

function instantiateVariant(
  traits: ApiTraits,
  variant: string,
  put: Callable,
  get: Callable,
): RelationInstance | undefined {
  const law = JSON.parse(variant) as MessageLaw;
  const { open, close, reopen, next, bytes, size } = law.wire;
  const names = [
    open,
    close,
    reopen,
    next,
    bytes?.op,
    size?.op,
    ...law.pairs.flatMap((pair) => [pair.put, pair.get]),
    ...Object.values(law.grouping ?? {}),
  ];
  return names.every((name) => name === undefined || traits.spec.find(name))
    ? instanceOf(traits, law, put, get)
    : undefined;
}

/** What a writer is given, among other values and inside groups, is what a reader gives back. */
export const writeRead: Relation = {
  name: 'write-read',
  isFitted: true,
  weight: 3,
  instantiateVariant,
  instantiate(traits, put, get) {
    const found = foundVariant('write-read', [put, get]);
    if (found !== undefined) return instantiateVariant(traits, found, put, get);
    const [[pair], [wire]] = [
      pairsOf(traits, put, get),
      wiresOf(traits, traits.typeOf(put) ?? '', traits.typeOf(get) ?? ''),
    ];
    return (
      pair &&
      wire &&
      instanceOf(
        traits,
        { wire, pairs: [{ ...pair, shared: sharedPosition(traits, pair) === undefined ? undefined : 'width' }] },
        put,
        get,
      )
    );
  },
};
