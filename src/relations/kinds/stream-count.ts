import type { Callable } from '../../program/api-spec.js';
import { not } from '../../program/expression.js';
import { PIPE } from '../../program/pipes.js';
import { tried } from '../relation.js';
import type { RelationTest } from '../relation-test.js';
import type { FlowRun } from '../streams/flow-run.js';
import { type StreamLaw, streamRelation } from '../streams/laws.js';
import { equal, wantedBy } from '../streams/same-runs.js';
import { StreamCase } from '../streams/stream-case.js';

/** The law's form is the side that is counted: `input` or `output`. */
export function checkCount(test: RelationTest, law: StreamLaw, counter: Callable): readonly FlowRun[] {
  const scene = new StreamCase(test, law.flow, law.source?.matching);
  // Small buffers are kept to a few cases, so that a slip that they bring out does not hide the law.
  const cut = test.salt % 3 === 0 ? scene.cut : { ...scene.cut, room: 0 };
  const run = scene.run(law.flow, scene.inputFrom(law.source), cut);
  const subject = scene.replay(true);
  run.feed(subject);
  if (law.form === 'output') run.finish(subject);
  const count = run.ask(law.form === 'output' ? PIPE.outputSize : PIPE.inputTaken);
  test.assume(run.isSound);
  const isRight = equal(test.result(test.call(counter, subject)), count);
  test.check('value', isRight, law.form === 'output' ? run.isAccepted : not(run.hasStopped));
  if (wantedBy(law)('after a stop') && law.flow.feed.taken) test.check('after a stop', isRight, run.hasRefused);
  return [run];
}

/** A counter equals the bytes that a stream has taken, or those that it has given. */
export const streamCount = streamRelation({
  name: 'stream-count',
  weight: 0.7,
  members: 2,
  guess: () => undefined,
  instantiate: (traits, law, feeder, counter) => ({
    statement: `${counter.name} is the number of bytes that ${feeder.name} has ${law.form === 'output' ? 'given' : 'taken'}`,
    support: tried(traits.does(counter, 'runningTotal') ? `${counter.name} is named as a total` : undefined),
    derive: (test) => void checkCount(test, law, counter),
  }),
});
