import { ADJUSTMENT, LOSS, saying } from '../../contracts/docs/phrases.js';
import { allOf, binary, type Expression, literal, not } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { storageOf } from '../caveats.js';
import { evictionOf, findersFor, isFound, isPosition, isProperRange, keyOfStep, sharesKey } from '../keyed.js';
import { areAlike } from '../ports.js';
import { need } from '../probe.js';
import { ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { checkStored, gettersOf } from '../stored.js';
import { ADD, type Survey } from '../survey.js';

function replaces(survey: Survey, adder: Callable): boolean {
  const keeps = saying(
    [adder],
    /\b(not (be )?(replac|overwrit|updat)|keeps? (its|the) (\w+ )?value|already|unless|duplicate)/i,
  );
  return (
    saying([adder], /(?<!not |n't |never |without )\b(replac|overwrit)/i) !== undefined ||
    (survey.does(adder, /^set$/) && !keeps)
  );
}

export const addFind: Relation = {
  name: 'add-find',
  suggest: (survey) =>
    survey.calls
      .filter(
        (adder) => survey.does(adder, ADD) && !survey.onlyAsks(adder) && !survey.does(adder, /^(clear|all|reference)$/),
      )
      .flatMap((adder) =>
        findersFor(survey, adder)
          .filter((finder) => !gettersOf(survey, adder).includes(finder))
          .map((finder) => [adder, finder]),
      ),
  instantiate(survey, [adder, finder]) {
    if (!adder || !finder || !sharesKey(survey, adder, finder)) return undefined;
    const [{ inputs }, wanted] = [survey.ports(adder), survey.ports(finder)];
    const keys = wanted.inputs.length;
    const size =
      isPosition(adder, inputs[0]) && survey.does(adder, /^insert$/) ? survey.size(survey.typeOf(adder)) : undefined;
    const output = wanted.outputs.findIndex((port) => areAlike(port, inputs[keys]));
    const isFlag = inputs[keys]?.kind === 'number' && (output < 0 || survey.does(finder, /^(test|is|has|contains)$/));
    const support = ifSuccessKnown(implied(adder, finder), adder);
    const storage = storageOf(survey, adder, finder, support);
    // What the docs allow to happen to the value leaves the key to be found.
    const caveat = storage.support.doubt?.quote;
    const isValueLoose =
      caveat !== undefined &&
      (output >= 0 ||
        (adder.contract.failure !== undefined && !LOSS.test(caveat.text) && !ADJUSTMENT.test(caveat.text))) &&
      caveat.about !== inputs[0]?.name &&
      !/\b(keys?|names?|index|positions?)\b/i.test(caveat.text);
    // A cache may refuse what can never fit, and a ring may hold only the end of what it was given.
    const refusal = saying(
      [adder],
      /\b(not (be )?(stored|added|kept|cached|inserted)|ignored|silently|no effect|does nothing)\b/i,
    );
    const isLong = inputs[0]?.length !== undefined || inputs.length > keys + 1;
    return {
      statement: `${finder.name} finds what ${adder.name} has just added`,
      support: unless(
        isValueLoose ? support : storage.support,
        (adder.contract.failure ? undefined : refusal) ??
          (isLong && !adder.contract.failure ? evictionOf(adder) : undefined),
      ),
      derive(probe) {
        const given = probe.inputs(probe.anchor);
        const key = given.slice(0, keys);
        need(given.every(({ arg }) => arg.kind !== 'null'));
        probe.keep(...probe.before);
        const wasThere =
          replaces(survey, adder) || size || output < 0
            ? undefined
            : need(isFound(probe, probe.observe(finder, probe.subject, key)));
        const premises: Expression[] = size
          ? [
              binary(need(key[0]).value, '>=', literal(0)),
              binary(need(key[0]).value, '<=', probe.result(probe.observe(size, probe.subject))),
            ]
          : [];
        probe.keep(probe.anchor);
        const [extra, range] = [given[keys], isProperRange(given)];
        const isEmpty = key
          .filter(({ port }) => port.kind === 'bytes' && saying([finder], /\bempty\b/i))
          .map((each) => probe.isFilled(each));
        probe.assume(
          probe.succeeded(probe.anchor),
          ...premises,
          ...isEmpty,
          ...(range ? [range] : isFlag && extra ? [binary(extra.value, '>', literal(0))] : []),
        );
        const found = probe.call(finder, probe.subject, keyOfStep(probe, probe.anchor, finder));
        const isThere = isFound(probe, found);
        if (isThere) probe.check('found', isThere);
        if (extra && output >= 0 && !range && !isFlag && !isValueLoose) {
          probe.assume(allOf(...(wasThere ? [not(wasThere)] : [])));
          checkStored(probe, storage, found, [[extra, output]]);
        }
      },
    };
  },
};
