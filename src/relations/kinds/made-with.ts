import * as names from '../../contracts/names.js';
import type { Callable } from '../../program/api-spec.js';
import { words } from '../../program/words.js';
import { storageOf } from '../caveats.js';
import { areAlike } from '../ports.js';
import { need } from '../probe.js';
import { ifSuccessKnown, implied, type Relation } from '../relation.js';
import { checkStored } from '../stored.js';
import type { Survey } from '../survey.js';

const madeType = (survey: Survey, maker: Callable): string | undefined =>
  survey.typeOf(maker) === undefined
    ? survey.ports(maker).outputs.find(({ kind }) => kind === 'object')?.object
    : undefined;

/** Which of the maker's inputs the getter is named after. */
function inputFor(survey: Survey, maker: Callable, getter: Callable): number {
  const { inputs, outputs } = survey.ports(getter);
  const noun = survey.nouns(getter, /^get$/).join();
  const isPlain = inputs.length === 0 && outputs.length === 1 && !/^(size|count|length|len|n)$/.test(noun);
  return isPlain
    ? survey.ports(maker).inputs.findIndex((port) => areAlike(port, outputs[0]) && words(port.name).join() === noun)
    : -1;
}

/** A getter gives what the constructor was given under the same name. */
export const madeWith: Relation = {
  name: 'made-with',
  isNamedPlainly: true,
  suggest: (survey) =>
    survey.calls
      .filter(({ name }) => names.creates(name) && !/parse|load|open/i.test(name))
      .flatMap((maker) =>
        survey
          .observerCalls(madeType(survey, maker))
          .filter((getter) => getter.operation.kind === 'call' && inputFor(survey, maker, getter) >= 0)
          .map((getter) => [maker, getter]),
      ),
  instantiate(survey, [maker, getter]) {
    const input =
      maker && getter && madeType(survey, maker) === survey.typeOf(getter) ? inputFor(survey, maker, getter) : -1;
    if (!maker || !getter || input < 0) return undefined;
    const storage = storageOf(survey, maker, getter, ifSuccessKnown(implied(maker, getter), maker));
    return {
      statement: `${getter.name} gives what ${maker.name} was given`,
      support: storage.support,
      derive(probe) {
        probe.keep(...probe.before, probe.anchor);
        const made = need(probe.outputs(probe.anchor).find(({ port }) => port.kind === 'object'));
        probe.assume(probe.succeeded(probe.anchor), probe.isValid(made.port.object, made.value));
        checkStored(probe, storage, probe.call(getter, made.arg), [[need(probe.inputs(probe.anchor)[input]), 0]]);
      },
    };
  },
};
