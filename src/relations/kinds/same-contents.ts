import type { Callable } from '../../program/api-spec.js';
import { binary, builtin, type Expression, literal } from '../../program/expression.js';
import { type Arg, contentOf, isBytes, number, type Step, without } from '../../program/sequence.js';
import { lengthOfValue } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { isChanger } from '../effects.js';
import { equalityOf, isEqual } from '../equality.js';
import { compareRuns, type Replica, splitAtBirth, usesObject } from '../paired-runs.js';
import { type Effects, caveatAbout, type LawCandidate, type Relation, tried, unless } from '../relation.js';
import { need, type RelationTest, type SlotValue } from '../relation-test.js';
import { DUMPED, isDump, WHOLE } from '../sight.js';
import type { ApiTraits } from '../traits.js';

/** The index of the input of `load` that takes what `dump` gives. Any other must be a number, which is given as 0. */
function inputFor(traits: ApiTraits, dump: Callable, load: Callable): number {
  const [
    {
      outputs: [shown],
    },
    { inputs, outputs },
  ] = [traits.dataflow(dump), traits.dataflow(load)];
  const type = traits.typeOf(dump);
  const isOwn = (slot: (typeof inputs)[number]): boolean => areAlike(slot, shown);
  const fills =
    traits.typeOf(load) === undefined ? outputs.some(({ object }) => object === type) : traits.typeOf(load) === type;
  const others = inputs.filter((slot) => !isOwn(slot));
  return fills &&
    inputs.length - others.length === 1 &&
    others.length <= 1 &&
    others.every(({ kind }) => kind === 'number')
    ? inputs.findIndex(isOwn)
    : -1;
}

function candidates(traits: ApiTraits, effects: Effects): LawCandidate[] {
  return effects.calls
    .filter((each) => isDump(traits, each))
    .flatMap((dump) => {
      // What such a call sets, such as an option or a mark, is not in the dump.
      const except = traits
        .on(traits.typeOf(dump))
        .filter((each) => isChanger(traits, each) && !effects.changedBy(each).includes(dump.name))
        .map(({ name }) => name);
      const loaders = traits.calls.filter(
        (each) => inputFor(traits, dump, each) >= 0 && (!traits.typeOf(each) || isChanger(traits, each)),
      );
      const isText = traits.dataflow(dump).outputs[0]?.kind === 'bytes';
      return [...loaders.map((load) => [dump, load]), ...(isText ? [[dump]] : [])].map((members) => ({
        members,
        except,
      }));
    });
}

function dumped(test: RelationTest, dump: Callable, object: Arg): SlotValue {
  const step = test.call(dump, object, WHOLE);
  const shown = test.output(step);
  test.assumeSuccess(step);
  if (shown.slot.kind === 'bytes') test.assume(test.isWhole(step, shown));
  if (test.inputs(step).length === WHOLE.length) {
    const size = test.spec.find(`${shown.slot.object}::size`);
    test.assume(binary(size ? test.result(test.call(size, shown.arg)) : lengthOfValue(shown), '<', literal(DUMPED)));
  }
  return shown;
}

function areSame(a: SlotValue, b: SlotValue): Expression[] {
  if (a.slot.kind !== 'bytes') return [];
  return a.length && b.length
    ? [binary(a.length, '==', b.length), builtin('same_bytes', a.value, b.value, a.length)]
    : [builtin('same_text', a.value, b.value)];
}

/** The history with one change left out, or with two changes in the other order. */
function varied(test: RelationTest, history: readonly Step[]): Step[] {
  const changes = history.filter(
    (step) => usesObject(step, test.subject) && isChanger(test.traits, test.spec.get(step.op)),
  );
  const at = (test.salt >> 1) % changes.length;
  const [first, second] = [need(changes[at]), changes[at + 1]];
  const rest = without(history, (step) => step === first);
  return test.salt % 2 === 0 || !second ? rest : rest.flatMap((step) => (step === second ? [step, first] : [step]));
}

/** Makes a new object from the dump, and lets it stand for the original in this run. */
function rebuild(test: RelationTest, run: Replica, load: Callable, at: number, shown: SlotValue): void {
  const { traits } = test;
  const { inputs } = traits.dataflow(load);
  const isCounted = inputs[at]?.length !== undefined;
  if (shown.length && !isCounted) test.assume(binary(builtin('strlen', shown.value), '==', shown.length));
  const lengthArg = isCounted ? (shown.lengthArg ?? test.lengthOfText(shown.arg)) : undefined;
  const keys = inputs.map((_, index) => (index === at ? { arg: shown.arg, lengthArg } : { arg: number(0) }));
  const fills = traits.typeOf(load) !== undefined;
  if (fills) run.replayAll(splitAtBirth(test)[0]);
  const step = test.call(load, fills ? run.arg(test.subject) : undefined, keys);
  test.assumeSuccess(step);
  if (!fills) run.substitute(test.subject, test.madeObject(step).arg);
}

/**
 * Two objects that look the same when they are dumped agree in everything, whatever their histories. The second is
 * loaded from the dump of the first, or else has nearly its history.
 */
export const sameContents: Relation = {
  name: 'same-contents',
  isFitted: true,
  weight: 3,
  paired: { candidates },
  instantiate(traits, dump, ...[load]: (Callable | undefined)[]) {
    const at = load ? inputFor(traits, dump, load) : 0;
    if (!isDump(traits, dump) || at < 0) return undefined;
    const equality = equalityOf(traits, traits.typeOf(dump));
    return {
      statement: load
        ? `an object behaves as a new one into which ${load.name} has put what ${dump.name} shows of it`
        : `objects that ${dump.name} shows alike behave alike`,
      support: unless(
        tried(load && 'an object with the same contents gives another answer'),
        caveatAbout(dump, [], 'loss'),
      ),
      derive(test) {
        const history = without(test.before, ({ op }) => test.except?.includes(op) === true);
        const isString = traits
          .dataflow(dump)
          .outputs.every(({ kind, length }) => kind === 'bytes' && length === undefined);
        // A string ends at the first zero, and so may hide the rest.
        need(
          !isString ||
            history.every(({ args }) => args.every((arg) => !isBytes(arg) || !contentOf(arg).includes('\0'))),
        );
        // A printer may round.
        need(
          history.every(({ args }) => args.every((arg) => arg.kind !== 'number' || Number.isInteger(4 * arg.value))),
        );
        let shown: SlotValue | undefined;
        // The first run is the one with the history, since the second is made from it.
        compareRuns(test, {
          isNear: true,
          expected(run) {
            run.replayAll(history);
            shown = dumped(test, dump, run.arg(test.subject));
            if (shown.slot.kind === 'bytes') test.assume(binary(lengthOfValue(shown), '>', literal(0)));
          },
          actual(run) {
            if (load) rebuild(test, run, load, at, need(shown));
            else run.replayAll(varied(test, history));
            test.assume(...areSame(need(shown), dumped(test, dump, run.arg(test.subject))));
          },
          further:
            test.salt % 3 === 0 ? test.after : test.after.filter(({ op }) => !isChanger(traits, test.spec.get(op))),
          atEnd([actual, expected]) {
            if (!equality || test.except?.includes(equality.name)) return;
            const isComparable = isEqual(test, equality, expected, expected);
            test.check(equality.name, isEqual(test, equality, actual, expected), isComparable);
          },
        });
      },
    };
  },
};
