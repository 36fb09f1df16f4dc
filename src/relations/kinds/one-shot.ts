import type { Callable } from '../../program/api-spec.js';
import { allOf, binary, builtin, literal, not } from '../../program/expression.js';
import { namedOnly } from '../../program/lexicon.js';
import { PIPE } from '../../program/pipes.js';
import { words } from '../../program/words.js';
import { checkSame } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { tried } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import type { FlowRun } from '../streams/flow-run.js';
import { guessFlow, type StreamLaw, streamRelation, unlessCompressing } from '../streams/laws.js';
import { checkSameOutput, wantedBy } from '../streams/same-runs.js';
import { StreamCase } from '../streams/stream-case.js';

const stemOf = ({ name }: Callable): string =>
  words(name)
    .filter((word) => !namedOnly('stage', word))
    .map((word) => word.replace(/(e|er|or)$|\d+/, ''))
    .join('');

export const areNamedAlike = (whole: Callable, feeder: Callable): boolean => stemOf(whole) === stemOf(feeder);

/** The law's other flow is the one-shot call. Its form, if it has one, is the function that gives the stream's value. */
export function compareWithWhole(test: RelationTest, law: StreamLaw): readonly [FlowRun, FlowRun] {
  const scene = new StreamCase(test, need(law.other), law.matching);
  const input = scene.inputFrom(law.source);
  const stream = scene.run(law.flow, input, test.salt % 2 === 0 ? undefined : scene.cut);
  // An option that the stream cannot be given has to stay at the value for which the two were found to agree.
  const subject = scene.options.keepUsedBy(() => stream.through());
  const shown =
    law.form === undefined || law.form === law.flow.finish?.op
      ? stream.last
      : test.call(test.spec.get(law.form), subject);
  const whole = scene.run(need(law.other), input);
  whole.through();
  test.assume(stream.isSound, whole.isSound);
  const areGood = allOf(whole.isGood, stream.isAccepted);
  const sizes = [whole.fixedSize, stream.fixedSize].flatMap((size) => size ?? []);
  if (law.form !== undefined) {
    const [actual, expected] = [test.output(need(whole.last)), test.output(need(shown))];
    need(
      actual.slot.kind === 'number' &&
        (areAlike(actual.slot, expected.slot) || actual.slot.type.kind === expected.slot.type.kind),
    );
    checkSame(test, 'value', actual, expected, areGood);
  } else if (sizes.length === 0) checkSameOutput(test, 'output', [whole, stream], areGood);
  else {
    const size =
      sizes.length > 1 ? literal(Math.min(...sizes)) : (whole.fixedSize ? stream : whole).ask(PIPE.outputSize);
    test.check(
      'output',
      builtin('same_bytes', whole.output, stream.output, size),
      areGood,
      binary(size, '>', literal(0)),
    );
  }
  if (wantedBy(law)('verdict') && !stream.isTight) {
    test.check('verdict', whole.isGood, stream.isGood);
    test.check('verdict', stream.isAccepted, whole.isGood, not(stream.isGood));
  }
  return [whole, stream];
}

/** A function of a whole buffer gives what a stream with the same options gives. */
export const oneShot = streamRelation({
  name: 'one-shot',
  weight: 3,
  members: 4,
  guess(traits, whole, start, feeder, finisher) {
    const [other, flow] = [guessFlow(traits, whole), guessFlow(traits, feeder, finisher, start)];
    return other && flow && { flow, other, form: other.feed.output ? undefined : finisher.name };
  },
  instantiate(_, law, whole, ...stream) {
    const names = [...new Set(stream.map(({ name }) => name))];
    const feeder = stream[1] ?? whole;
    const hint = areNamedAlike(whole, feeder)
      ? 'they are named alike'
      : law.isSure
        ? 'they agree on random bytes'
        : undefined;
    return {
      statement: `${whole.name} gives what ${names.slice(0, -1).join(', ')}${names.length > 1 ? ' and ' : ''}${names.at(-1)} give`,
      support: unlessCompressing(tried(hint), law, feeder),
      derive: (test) => void compareWithWhole(test, law),
    };
  },
});
