import { rootOf } from '../../contracts/names.js';
import type { Callable } from '../../program/api-spec.js';
import { allOf, binary, builtin, literal, TRUE, valueAt } from '../../program/expression.js';
import { namedOnly } from '../../program/lexicon.js';
import { PIPE } from '../../program/pipes.js';
import { refAt, refIn } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { caveatAbout, tried, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import type { FlowRun } from '../streams/flow-run.js';
import { guessFlow, type StreamLaw, streamRelation } from '../streams/laws.js';
import { equal, wantedBy } from '../streams/same-runs.js';
import { StreamCase } from '../streams/stream-case.js';

/** A framer may refuse, or drop, a message that is longer than this. */
const SURELY_FITS = 200;
/** The label of the cases with two fields or frames, of which a decoder may give only the first. */
export const TWO_FRAMES = 'both parts';

/** Whether the names differ only as `encoder_update` and `decode` do. */
export function areNamedInverses(encoder: Callable, decoder: Callable): boolean {
  const verbsOf = ({ name }: Callable): string[] =>
    words(name).flatMap((word) => [word, word.replace(/r$/, ''), word.replace(/[eo]r$/, '')]);
  const rest = ({ name }: Callable): string =>
    words(name)
      .filter((word) => !namedOnly('stage', word) && !namedOnly('consumes', word))
      .map((word) => rootOf(word).replace(/(e|er|or)$/, ''))
      .join();
  return (
    verbsOf(encoder).some((verb) => namedOnly('transforms', verb)) &&
    verbsOf(decoder).some((verb) => namedOnly('decodes', verb)) &&
    rest(encoder) === rest(decoder)
  );
}

/** The law's other flow is the decoder. */
export function encodeThenDecode(test: RelationTest, law: StreamLaw): readonly [FlowRun, FlowRun] {
  const scene = new StreamCase(test, law.flow, law.matching);
  const { input, cut, options } = scene;
  const isCut = test.salt % 2 === 1 && (!law.flow.isFramed || (wantedBy(law)(TWO_FRAMES) && cut.first < input.scale));
  const label = isCut && law.flow.isFramed ? TWO_FRAMES : 'value';
  const encoder = scene.run(law.flow, input, isCut ? cut : undefined);
  encoder.through(scene.birth?.op);
  test.assume(encoder.isSound, encoder.isGood);
  const decoder = scene.run(need(law.other), encoder.asInput(), test.salt % 4 < 2 ? undefined : cut);
  options.keepUsedBy(() => decoder.through());
  test.assume(decoder.isSound);
  const [size, wanted] = [decoder.ask(PIPE.outputSize), literal(input.scale)];
  // A decoder with options or limits of its own is not held to accepting the stream.
  const mayRefuse = options.isLoose || decoder.isTight || input.scale > SURELY_FITS || input.scale === 0;
  const given = mayRefuse ? allOf(decoder.isAccepted, binary(size, '>', literal(0))) : TRUE;
  const data = valueAt(refAt(need(refIn(encoder.pipe)).step, 0));
  if (!mayRefuse && label === 'value' && wantedBy(law)('accepted')) test.check('accepted', decoder.isAccepted);
  test.check(label, equal(size, wanted), given);
  test.check(label, builtin('same_bytes', decoder.output, data, wanted), given, equal(size, wanted));
  return [decoder, encoder];
}

/** What one stream encodes, under whatever options it was given and however it was cut, another decodes. */
export const streamRoundTrip = streamRelation({
  name: 'stream-round-trip',
  weight: 4,
  members: 2,
  guess(traits, encoder, decoder) {
    const [flow, other] = [guessFlow(traits, encoder), guessFlow(traits, decoder)];
    return flow && other && { flow, other };
  },
  instantiate(_, law, encoder, decoder) {
    const hint = areNamedInverses(encoder, decoder)
      ? 'they are named as a pair'
      : law.isSure
        ? 'even random bytes come back'
        : undefined;
    const loss = caveatAbout(encoder, [], 'loss') ?? caveatAbout(decoder, [], 'loss');
    return {
      statement: `${decoder.name} gives back what ${encoder.name} was given`,
      support: unless(tried(hint), law.isSure ? undefined : loss),
      derive: (test) => void encodeThenDecode(test, law),
    };
  },
});
