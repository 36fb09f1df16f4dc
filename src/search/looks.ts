// A change to an object shows only if something asks it.
import type { Tracked } from '../program/lifetimes.js';
import type { Callable } from '../program/model.js';
import { nextId, type Sequence, type Step } from '../program/sequence.js';
import type { Survey } from '../relations/survey.js';
import { Builder } from './builder.js';
import type { Catalogue } from './catalogue.js';
import type { Generator } from './generator.js';

const MOST = { objects: 3, each: 3 };

function askersOf(
  catalogue: Catalogue,
  survey: Survey,
  { type, destructor }: Tracked,
): { all: Callable[]; printers: Callable[] } {
  const reads = ({ operation, contract }: Callable): boolean =>
    operation.kind === 'read'
      ? operation.record.name === type
      : operation.kind === 'helper' && contract.observes === true && operation.params[0]?.type.cpp?.spelling === type;
  return survey.remembered(`askers ${type} ${destructor}`, () => {
    const all = [
      ...catalogue.consumers(type, destructor).filter((each) => survey.onlyAsks(each)),
      ...catalogue.model.callables.filter((each) => !each.contract.unusable && reads(each)),
    ];
    return { all, printers: all.filter((each) => survey.ports(each).outputs.some(({ kind }) => kind === 'bytes')) };
  });
}

/** The steps, and then a few questions to some of their objects. */
export function withLooks(generator: Generator, survey: Survey, steps: readonly Step[]): Sequence {
  const { random, catalogue } = generator;
  const builder = new Builder(generator, nextId(steps), steps.length + MOST.objects * MOST.each);
  for (const step of steps) builder.keep(step);
  const live = builder.lifetimes.objects.filter(({ state, ownership }) => state === 'live' && ownership !== 'given');
  for (const object of live.filter(() => random.chance(MOST.objects / live.length))) {
    const { all, printers } = askersOf(catalogue, survey, object);
    for (let count = 0; count < MOST.each; count++) {
      // One that gives a text tends to tell the most.
      const look = (count === 0 ? random.pick(printers) : undefined) ?? random.pick(all);
      if (look) builder.call(look, object);
    }
  }
  return builder.finish();
}
