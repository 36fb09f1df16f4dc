import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { refIn, type Step } from '../../program/sequence.js';
import { isSetting } from '../keyed.js';
import { need } from '../probe.js';
import { ifSuccessKnown, implied, type Relation, stated, unless } from '../relation.js';
import { asGiven, compareTwins, splitAtBirth, type Track, usesObject } from '../twins.js';

const AS_NEW =
  /\b(as (if )?(it (was|were|had been) )?(new|just|fresh)\w*|(initial|original|fresh|default|pristine) state|state (in which )?it (was|had) (\w+ )?(creat|initiali|made|after)|freshly|newly|\ball defaults|afresh|equivalent to \w+ followed by|like a new|same as a new)/i;
const KEEPS =
  /\b(keeps?|kept|retain|preserv|remain|unchanged|except|but not|surviv|stays?|not (be )?(reset|cleared|affected))/i;

/** After a reset, an object behaves as one that was just made. */
export const resetNew: Relation = {
  name: 'reset-new',
  isUnmistakable: true,
  suggest: (survey) =>
    survey.calls
      .filter(
        (each) =>
          survey.words(each).length === 1 &&
          survey.does(each, /^(reset|clear|reinit|restart)$/) &&
          survey.ports(each).inputs.length === 0,
      )
      .concat(
        survey.calls.filter(
          (each) => /^[a-z]+Reset$/.test(each.name) && each.params.length === 1 && survey.words(each).length > 1,
        ),
      )
      .map((each) => [each]),
  instantiate(survey, [reset]) {
    if (!reset || !survey.typeOf(reset)) return undefined;
    const type = survey.typeOf(reset);
    const [promise, keeps] = [saying([reset], AS_NEW), saying([reset], KEEPS)];
    const isTotal =
      promise !== undefined &&
      (keeps === undefined || /\ball defaults except/.test(keeps.text)) &&
      !/\b(current|with the)\b/.test(promise.text);
    const onlyEmpties = !promise && survey.does(reset, /^clear$/);
    const counts = (callable: Callable): boolean => {
      const isContent =
        callable === survey.size(type) ||
        survey.ports(callable).inputs.length > 0 ||
        !survey.onlyAsks(callable) ||
        survey.does(callable, /^(empty|peek|top|front|back|str|cstr|data|sum|print)$/);
      return isTotal || isContent || (!onlyEmpties && !survey.does(callable, /^(total|peak|high|resets|lifetime)$/));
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
      derive(probe) {
        const [birth, life] = splitAtBirth(probe);
        const own = life.filter((step) => usesObject(step, probe.subject));
        need(
          own.length > 0 &&
            (isTotal ||
              !own.some(
                ({ op }) =>
                  probe.spec.get(op).operation.kind === 'call' &&
                  (isSetting(survey, probe.spec.get(op)) ||
                    survey.does(probe.spec.get(op), /^(copy|assign|load|parse|swap|move)$/)),
              )),
        );
        // Nothing else may have a part in the object's life, or be needed after it.
        const isOwn = (step: Step): boolean =>
          step.args.every((arg) => !refIn(arg) || refIn(arg)?.step === refIn(probe.subject)?.step);
        const fields = own.filter(({ op }) => probe.spec.get(op).operation.kind === 'write');
        const next = probe.after.filter((step) => usesObject(step, probe.subject) && isOwn(step));
        const further = [
          ...fields,
          ...(next.length > 0
            ? next
            : own.filter((step) => isOwn(step) && !fields.includes(step)).slice(probe.salt % own.length)),
        ];
        need(fields.every(isOwn));
        const actual = asGiven(probe, (anchor) => probe.assume(probe.succeeded(anchor)));
        compareTwins(probe, {
          expected: (track: Track) => track.replayAll(birth),
          actual,
          further: probe.salt % 4 === 0 && fields.length === 0 ? [] : further,
          counts,
          excepts: true,
        });
      },
    };
  },
};
