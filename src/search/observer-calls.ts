// Appends observer calls to a sequence, since a change to an object shows only when something reads it.

import type { ApiSpec, Callable } from '../program/api-spec.js';
import { isPathRole } from '../program/contract.js';
import { plainName } from '../program/cpp-name.js';
import { HASH_FILE, READ_FILE, WRITE_FILE } from '../program/helpers.js';
import type { Tracked } from '../program/lifetimes.js';
import { nextId, type Sequence, type Step } from '../program/sequence.js';
import { words } from '../program/words.js';
import type { ApiTraits } from '../relations/traits.js';
import { Builder } from './builder.js';
import type { Catalogue } from './catalogue.js';
import type { Generator } from './generator.js';

const MOST = { objects: 3, each: 3 };

/** The calls that only read an object. The `printers` among them give a text. */
export function observersOf(
  catalogue: Catalogue,
  traits: ApiTraits,
  { type, destructor }: Tracked,
): { all: Callable[]; printers: Callable[] } {
  const reads = ({ operation, contract }: Callable): boolean =>
    operation.kind === 'read'
      ? operation.record.name === type
      : operation.kind === 'helper' && contract.observes === true && operation.params[0]?.type.cpp?.spelling === type;
  return traits.memoized(`observersOf ${type} ${destructor}`, () => {
    const all = [
      ...catalogue.consumers(type, destructor).filter((each) => traits.isPureQuery(each)),
      ...catalogue.spec.callables.filter((each) => !each.contract.unusable && reads(each)),
    ];
    return { all, printers: all.filter((each) => traits.dataflow(each).outputs.some(({ kind }) => kind === 'bytes')) };
  });
}

/** The query that is named like a setter, with `get` for `set`. */
function getterFor({ functions }: Catalogue, traits: ApiTraits, setter: string): Callable | undefined {
  return traits.memoized(`getterFor ${setter}`, () => {
    const wanted = words(plainName(setter)).map((word) => (word === 'set' ? 'get' : word));
    return functions.find((each) => words(plainName(each.name)).join() === wanted.join() && traits.isPureQuery(each));
  });
}

/** A step that reads the last file to which these may have written. */
export function fileObserverCall(spec: ApiSpec, steps: readonly Step[]): Step | undefined {
  const path = steps
    .filter(({ op }) => ![WRITE_FILE, READ_FILE, HASH_FILE].includes(op))
    .flatMap(({ op, args }) =>
      args.filter((arg, index) => arg.kind === 'text' && isPathRole(spec.get(op).contract.roles[index])),
    )
    .at(-1);
  return path && spec.find(READ_FILE)?.operation.kind === 'helper'
    ? { id: nextId(steps), op: READ_FILE, args: [path] }
    : undefined;
}

/**
 * Appends a few queries on some of the live objects, and a read of the file. `hashesFile` adds a hash of it, which
 * suits a comparison of versions but not a suite.
 */
export function withObserverCalls(
  generator: Generator,
  traits: ApiTraits,
  steps: readonly Step[],
  { avoided, hashesFile = false }: { readonly avoided?: ReadonlySet<string>; readonly hashesFile?: boolean } = {},
): Sequence {
  const { random, catalogue } = generator;
  const builder = new Builder(
    generator,
    nextId(steps),
    steps.length + MOST.objects * MOST.each + 2 + Number(hashesFile),
  );
  for (const step of steps) builder.keep(step);
  const live = builder.lifetimes.objects.filter(({ state, ownership }) => state === 'live' && ownership !== 'given');
  const setter = random.pick(steps.filter(({ op }) => traits.words(catalogue.spec.get(op)).includes('set')));
  const getter = setter && getterFor(catalogue, traits, setter.op);
  if (getter && !avoided?.has(getter.name)) builder.call(getter, builder.lifetimes.find(setter.args[0]));
  for (const object of live.filter(() => random.chance(MOST.objects / live.length))) {
    const { all, printers } = observersOf(catalogue, traits, object);
    for (let count = 0; count < MOST.each; count++) {
      // One that gives a text tends to tell the most.
      const observerCall = (count === 0 ? random.pick(printers) : undefined) ?? random.pick(all);
      if (observerCall && !avoided?.has(observerCall.name)) builder.call(observerCall, object);
    }
  }
  const file = fileObserverCall(catalogue.spec, builder.steps);
  if (file) builder.complete(catalogue.spec.get(file.op), file.args);
  if (file && hashesFile) builder.complete(catalogue.spec.get(HASH_FILE), file.args);
  return builder.finish();
}
