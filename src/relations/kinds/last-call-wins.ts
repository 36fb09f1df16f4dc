import type { Callable } from '../../program/api-spec.js';
import { ownName } from '../../program/cpp-name.js';
import { binary, type Expression } from '../../program/expression.js';
import { isTruthType } from '../../program/failure.js';
import { type Arg, type Step, without } from '../../program/sequence.js';
import { areAlike } from '../dataflow.js';
import { evictionIn, isChanger, takesPlainValues } from '../effects.js';
import { plainChangers } from '../neighbours.js';
import { compareRuns, onSubjectAlone } from '../paired-runs.js';
import { caveat, type Effects, type LawCandidate, type Relation, tried, unless } from '../relation.js';
import { need } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

/** A section and a name are the longest key. */
const LONGEST_KEY = 2;
/** One test in so many makes the earlier call twice. More would let a slip in nesting pass for the law being false. */
const NESTED = 8;

/** A variant is how many inputs, from the first on, the two calls share. The shortest key that will do is meant. */
function candidates(traits: ApiTraits, effects: Effects): LawCandidate[] {
  const inputsOf = (each: Callable): ReturnType<ApiTraits['dataflow']>['inputs'] => traits.dataflow(each).inputs;
  const changers = plainChangers(traits, effects);
  // In C++, a default argument makes two functions of one.
  const repeated = changers.flatMap((setter) =>
    changers
      .filter((each) => ownName(each.name) === ownName(setter.name) && inputsOf(each).length >= inputsOf(setter).length)
      .filter((each) => inputsOf(setter).every((slot, at) => areAlike(slot, inputsOf(each)[at])))
      .flatMap((earlier) =>
        inputsOf(setter)
          .map((_, shared) => ({ members: [...new Set([setter, earlier])], variant: String(shared) }))
          .slice(0, LONGEST_KEY + 1),
      ),
  );
  const removals = changers
    .filter((each) => traits.does(each, 'removes') && inputsOf(each).length <= LONGEST_KEY)
    .flatMap((remover) =>
      effects.calls
        .filter((each) => isChanger(traits, each) && takesPlainValues(traits, each) && !traits.does(each, 'removes'))
        .filter((each) =>
          inputsOf(remover).every(
            (key, at) => areAlike(key, inputsOf(each)[at]) && key.name === inputsOf(each)[at]?.name,
          ),
        )
        .map((earlier) => ({ members: [remover, earlier], variant: String(inputsOf(remover).length) })),
    );
  return [...repeated, ...removals];
}

const isRemoval = (later: Callable, earlier: Callable): boolean => ownName(later.name) !== ownName(earlier.name);

function hintOf(traits: ApiTraits, later: Callable, earlier: Callable, shared: number): string | undefined {
  if (isRemoval(later, earlier)) return `the name of ${later.name} says that nothing is left of the entry`;
  // What is set for one key seldom bears on anything else, as a setting of the whole object may.
  const setsValue = traits.does(later, 'overwrites', 'updates') || caveat([later], 'overwriting') !== undefined;
  return shared > 0 && (setsValue || !traits.does(later, 'takesItems', 'removes'))
    ? `${later.name} sets a value for its key`
    : undefined;
}

/** A call leaves no trace of earlier ones for the same key, as when a value is set anew or its entry is removed. */
export const lastCallWins: Relation = {
  name: 'last-call-wins',
  weight: 1.5,
  isFitted: true,
  paired: { hasContrast: true, borrowsCall: true, candidates },
  instantiateVariant(traits, variant, later, ...[earlier = later]) {
    const [shared, size] = [Number(variant), traits.size(traits.typeOf(later))];
    const keys = traits.dataflow(later).inputs.slice(0, shared);
    const same = shared > 0 ? ` with the same ${keys.map(({ name }) => name).join(' and ')}` : '';
    return {
      statement: `${later.name} leaves no trace of an earlier ${earlier.name}${same}`,
      support: unless(
        tried(hintOf(traits, later, earlier, shared)),
        caveat([later], 'grows', 'keepsOld', 'eachCall') ?? (size ? undefined : evictionIn(traits, later)),
      ),
      derive(test) {
        need(onSubjectAlone(test, test.anchor));
        const own = test.inputs(test.anchor);
        const isKeyOnly = traits.dataflow(earlier).inputs.length === shared;
        // Were the first input after the key a part of the key, calls that differ in it would show that at once.
        const differs = (step: Step): boolean =>
          JSON.stringify(test.inputs(step)[shared]?.arg) !== JSON.stringify(own[shared]?.arg);
        const model = [...test.before.toReversed(), ...test.after].find(
          (step) => step.op === earlier.name && onSubjectAlone(test, step) && differs(step),
        );
        const others = isKeyOnly ? [] : test.inputs(need(model)).slice(shared);
        const answers: Expression[] = [];
        const succeeds = (step: Step): void => {
          test.assumeSuccess(step);
          if (isTruthType(test.spec.get(step.op).operation.result) && step.op === later.name)
            answers.push(test.result(step));
        };
        const measure = (object: Arg): Expression | undefined => size && test.result(test.call(size, object));
        let left: Expression | undefined;
        const isNested = test.salt % NESTED === 0;
        const history = without(test.before, ({ op }) => isKeyOnly && !isNested && op === earlier.name);
        compareRuns(test, {
          isNear: true,
          expected(run) {
            run.replayAll(history);
            succeeds(run.replay(test.anchor));
            left = measure(run.arg(test.subject));
          },
          actual(run) {
            run.replayAll(history);
            const subject = run.arg(test.subject);
            const before = isRemoval(later, earlier) ? measure(subject) : left;
            for (let calls = isNested ? 2 : 1; calls > 0; calls--)
              test.assumeSuccess(test.call(earlier, subject, [...own.slice(0, shared), ...others]));
            // The earlier call may have pushed something else out, which the later one does not bring back.
            const between = measure(subject);
            if (before && between) test.assume(binary(between, '==', before));
            if (before && left && isRemoval(later, earlier)) test.assume(binary(left, '<', before));
            if (!test.isContrast) succeeds(run.replay(test.anchor));
            // The later call may be turned down because of the earlier one, with nothing to say that false means so.
            const [wanted, got] = answers;
            if (wanted && got) test.assume(binary(got, '==', wanted));
          },
        });
      },
    };
  },
};
