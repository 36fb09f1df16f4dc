import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { without } from '../../program/sequence.js';
import { isChanger, shareAnEffect } from '../effects.js';
import { compareRuns, onSubjectAlone } from '../paired-runs.js';
import { type Relation, stated } from '../relation.js';
import { SOURCES, fits, isPrefixed, areNamedSo, supportOf, takeBack, actVisibly } from '../undoing.js';

/** One call takes back another, also where such pairs are nested, so that all goes on as if neither had been made. */
export const undoes: Relation = {
  name: 'undoes',
  isFitted: true,
  weight: 2,
  paired: {
    candidates(traits, effects) {
      const changers = effects.calls.filter((each) => isChanger(traits, each));
      const isWorthTrying = (act: Callable, undo: Callable): boolean =>
        areNamedSo(traits, act, undo) || shareAnEffect(effects, act, undo) || fits(traits, 'outputs', act, undo);
      return changers.flatMap((act) =>
        changers
          .filter((undo) => isWorthTrying(act, undo))
          .flatMap((undo) => SOURCES.map((variant) => ({ members: [act, undo], variant }))),
      );
    },
  },
  instantiateVariant(traits, source, act, undo) {
    if (!fits(traits, source, act, undo)) return undefined;
    // Where the calls set and clear a flag, the flag must be clear to begin with.
    const mayBeFlag = source === 'inputs' && (traits.dataflow(undo).inputs.length > 0 || isPrefixed(traits, act, undo));
    const support = supportOf(traits, source, act, undo);
    const promise = areNamedSo(traits, act, undo) ? saying([undo], 'asIfNever', 'own') : undefined;
    return {
      statement: `${undo.name} undoes ${act.name}`,
      support: promise ? { ...support, ...stated(promise), hint: undefined } : support,
      derive(test) {
        const { anchor, salt } = test;
        const earlier = test.before.filter((step) => step.op === anchor.op && onSubjectAlone(test, step));
        const before = without(test.before, ({ op }) => mayBeFlag && op === anchor.op);
        const inner = [[anchor], test.some(earlier, 2)][salt % 7] ?? [];
        compareRuns(test, {
          expected: (run) => run.replayAll(before),
          actual(run) {
            run.replayAll(before);
            const acts = [anchor, ...inner].map((step) =>
              traits.does(undo, 'reverts') ? actVisibly(test, run, step) : run.replay({ ...step, id: anchor.id }),
            );
            for (const step of acts.toReversed()) takeBack(test, source, undo, run.arg(test.subject), step);
          },
        });
      },
    };
  },
};
