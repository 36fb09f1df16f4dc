import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { refIn, type Step } from '../../program/sequence.js';
import { isSetting } from '../keyed.js';
import { compareRuns, splitAtBirth, succeeding, usesObject } from '../paired-runs.js';
import { ifSuccessKnown, implied, type Relation, stated, unless } from '../relation.js';
import { need } from '../relation-test.js';

const AS_NEW =
  /\b(as (if )?(it (was|were|had been) )?(new|just|fresh)\w*|(initial|original|fresh|default|pristine) state|state (in which )?it (was|had) (\w+ )?(creat|initiali|made|after)|freshly|newly|\ball defaults|afresh|equivalent to \w+ followed by|like a new|same as a new)/i;
const KEEPS =
  /\b(keeps?|kept|retain|preserv|remain|unchanged|except|but not|surviv|stays?|not (be )?(reset|cleared|affected))/i;

/** After a reset, an object behaves as one that was just made. */
export const resetNew: Relation = {
  name: 'reset-new',
  isUnmistakable: true,
  suggest: (traits) =>
    traits.calls
      .filter(
        (each) =>
          traits.words(each).length === 1 &&
          traits.does(each, /^(reset|clear|reinit|restart)$/) &&
          traits.dataflow(each).inputs.length === 0,
      )
      .concat(
        traits.calls.filter(
          (each) => /^[a-z]+Reset$/.test(each.name) && each.params.length === 1 && traits.words(each).length > 1,
        ),
      ),
  instantiate(traits, reset) {
    if (!traits.typeOf(reset)) return undefined;
    const type = traits.typeOf(reset);
    const [promise, keeps] = [saying([reset], AS_NEW), saying([reset], KEEPS)];
    const isTotal =
      promise !== undefined &&
      (keeps === undefined || /\ball defaults except/.test(keeps.text)) &&
      !/\b(current|with the)\b/.test(promise.text);
    const onlyEmpties = !promise && traits.does(reset, /^clear$/);
    const counts = (callable: Callable): boolean => {
      const isContent =
        callable === traits.size(type) ||
        traits.dataflow(callable).inputs.length > 0 ||
        !traits.isQuery(callable) ||
        traits.does(callable, /^(empty|peek|top|front|back|str|cstr|data|sum|print)$/);
      return isTotal || isContent || (!onlyEmpties && !traits.does(callable, /^(total|peak|high|resets|lifetime)$/));
    };
    return {
      statement: `after ${reset.name}, an object behaves as a new one`,
      support: ifSuccessKnown(
        unless(
          stated(promise) ?? implied(reset),
          promise
            ? undefined
            : saying(
                [reset],
                /^(?!.*\b(all|every\w*)\b)(Resets?|Clears?|Zero(es)?|Rewinds?|Sets?|Moves?)\b.*\b(position|cursor|iterat\w+|errors?|statistics|counters?|start|flags?)\b/i,
              ),
        ),
        reset,
      ),
      derive(test) {
        const [birth, life] = splitAtBirth(test);
        const own = life.filter((step) => usesObject(step, test.subject));
        need(
          own.length > 0 &&
            (isTotal ||
              !own.some(
                ({ op }) =>
                  test.spec.get(op).operation.kind === 'call' &&
                  (isSetting(traits, test.spec.get(op)) ||
                    traits.does(test.spec.get(op), /^(copy|assign|load|parse|swap|move)$/)),
              )),
        );
        // Nothing else may have a part in the object's life, or be needed after it.
        const isOwn = (step: Step): boolean =>
          step.args.every((arg) => !refIn(arg) || refIn(arg)?.step === refIn(test.subject)?.step);
        const fields = own.filter(({ op }) => test.spec.get(op).operation.kind === 'write');
        const next = test.after.filter((step) => usesObject(step, test.subject) && isOwn(step));
        const further = [
          ...fields,
          ...(next.length > 0
            ? next
            : own.filter((step) => isOwn(step) && !fields.includes(step)).slice(test.salt % own.length)),
        ];
        need(fields.every(isOwn));

        compareRuns(test, {
          expected: (run) => run.replayAll(birth),
          actual: succeeding(test),
          further: test.salt % 4 === 0 && fields.length === 0 ? [] : further,
          counts,
          excepts: true,
        });
      },
    };
  },
};
