import type { Callable } from '../../program/api-spec.js';
import { PIPE } from '../../program/pipes.js';
import { caveat, tried, unless } from '../relation.js';
import type { RelationTest } from '../relation-test.js';
import type { FlowRun } from '../streams/flow-run.js';
import { guessFlow, type StreamLaw, streamRelation } from '../streams/laws.js';
import { compareStreams, fed } from '../streams/same-runs.js';

/** With no `reset`, the stream just goes on, which shows whether it needs one. */
export function compareAfterReset(test: RelationTest, law: StreamLaw, reset?: Callable): readonly [FlowRun, FlowRun] {
  return compareStreams(
    test,
    law,
    (scene, input) => {
      // One case in three resets a stream that has seen next to nothing.
      const earlier = scene.run(
        law.flow,
        input,
        test.salt % 3 === 1 ? { ...scene.cut, first: law.flow.takesEmpty ? 0 : 1 } : scene.cut,
      );
      if (test.salt % 3 > 0) earlier.help(PIPE.pause);
      // A reset may keep the settings or drop them, so they are made only after it.
      const subject = scene.replay(true);
      earlier.feed(subject);
      if (test.salt % 6 === 0) earlier.finish(subject);
      if (reset) test.assumeSuccess(test.call(reset, subject));
      const run = scene.run(law.flow, input);
      scene.configure(subject);
      run.feed(subject);
      return { run, subject };
    },
    true,
  );
}

export function compareWithCopy(test: RelationTest, law: StreamLaw, copy: Callable): readonly [FlowRun, FlowRun] {
  return compareStreams(test, law, (scene, input) => {
    const run = scene.run(law.flow, input, { ...scene.cut, second: 8 * input.scale });
    run.help(PIPE.pause);
    const original = fed(scene, run).subject;
    test.assume(run.isGood);
    const copied = test.call(copy, original);
    test.assumeSuccess(copied);
    const subject = test.madeObject(copied).arg;
    run.feed(subject);
    return { run, subject };
  });
}

/** A stream that is reset half-way behaves as a new one, and a copy that is made half-way as the original. */
export const streamRestart = streamRelation({
  name: 'stream-restart',
  weight: 1.5,
  members: 2,
  guess(traits, feeder) {
    const flow = guessFlow(traits, feeder);
    return flow && { flow };
  },
  instantiate(traits, law, feeder, other) {
    const isCopy = other.contract.yields.length > 0;
    const isNamed = traits.does(other, isCopy ? 'copies' : 'resets');
    return {
      statement: isCopy
        ? `${feeder.name} goes on with what ${other.name} makes half-way as with the original`
        : `after ${other.name}, ${feeder.name} gives what it gives for a new stream`,
      support: unless(
        tried(isNamed ? `that is what the name ${other.name} says` : undefined),
        law.isSure || isCopy ? undefined : caveat([other], 'keeping'),
      ),
      derive: (test) => void (isCopy ? compareWithCopy : compareAfterReset)(test, law, other),
    };
  },
});
