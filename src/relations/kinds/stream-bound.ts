import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { binary, literal } from '../../program/expression.js';
import { named } from '../../program/lexicon.js';
import { PIPE } from '../../program/pipes.js';
import type { Arg } from '../../program/sequence.js';
import { caveat, tried, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import { objectsOf } from '../streams/flow.js';
import type { FlowRun } from '../streams/flow-run.js';
import { guessFlow, type StreamLaw, streamRelation } from '../streams/laws.js';
import { equal, wantedBy } from '../streams/same-runs.js';
import { StreamCase } from '../streams/stream-case.js';

/** The position at which a function may be told the size of a stream's input. */
export function sizePosition({ contract: { roles }, operation }: Callable): number | undefined {
  const numbers = roles.flatMap((role, index) => (role.kind === 'number' ? [{ role, index }] : []));
  const isPlain = operation.result.kind === 'int' && roles.every(({ kind }) => kind === 'number' || kind === 'object');
  return isPlain ? (numbers.find(({ role }) => role.style === 'size') ?? numbers[0])?.index : undefined;
}

/** The data has no runs, since those may be written in fewer bytes. */
export function checkBound(test: RelationTest, law: StreamLaw, bound: Callable): readonly FlowRun[] {
  const scene = new StreamCase(test, law.flow, law.matching);
  const { size, scale } = scene.input;
  const isNoise = test.salt % 4 > 0 && scale > 0;
  const run = scene.run(
    law.flow,
    isNoise ? { size, scale, bytes: { kind: 'noise', size: scale, symbols: 256 } } : scene.input,
  );
  const subject = scene.options.keepUsedBy(() => run.open(scene.birth?.op));
  const given: (Arg | undefined)[] = [];
  given[need(sizePosition(bound))] = size;
  if (scene.birth) given[objectsOf(test.traits, bound).subject] = subject;
  const asked = test.add(bound, scene.options.argsFor(bound, given));
  run.feed(subject);
  run.finish(subject);
  const [limit, written] = [test.result(asked), run.ask(PIPE.outputSize)];
  // A bound of 0 or less is a refusal to give one.
  test.assume(run.isSound, run.isGood, test.succeeded(asked), binary(limit, '>', literal(0)));
  test.check('value', binary(written, '<=', limit));
  if (isNoise && wantedBy(law)('close'))
    test.check('close', binary(limit, '<=', binary(written, '+', literal(32 + (scale >> 2)))));
  if (isNoise && wantedBy(law)('exact')) test.check('exact', equal(written, limit));
  return [run];
}

/** A stream that was just set up makes no more of its input than its bound says. */
export const streamBound = streamRelation({
  name: 'stream-bound',
  members: 2,
  guess(traits, bound, encoder) {
    const flow = guessFlow(traits, encoder);
    return flow && sizePosition(bound) !== undefined ? { flow } : undefined;
  },
  instantiate(_, law, bound, encoder) {
    const isExact = law.views?.includes('exact') && saying([bound], 'exactly');
    const hint = named('bound', bound.name) ? `${bound.name} is named as a size` : undefined;
    return {
      statement: `${bound.name} is ${isExact ? 'exactly' : 'at least'} what ${encoder.name} writes`,
      support: unless(tried(hint), caveat([bound], 'estimate')),
      derive: (test) => void checkBound(test, { ...law, views: isExact ? ['exact'] : [] }, bound),
    };
  },
});
