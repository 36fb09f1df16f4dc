import { quotesOf } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import type { Quote } from '../../program/contract.js';
import { mentions, namedOnly } from '../../program/lexicon.js';
import { type Arg, lengthOf, number, type Step } from '../../program/sequence.js';
import { identifiersIn, words } from '../../program/words.js';
import { checkSameAnswers, checkSameObserverCalls } from '../compare.js';
import { asGiven, compareRuns } from '../paired-runs.js';
import { implied, type Relation, stated, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

/** The sentence which says that the speaker is the same as the other. */
const linkOf = (speaker: Callable, { name }: Callable): Quote | undefined =>
  quotesOf(speaker, 'own').find(({ text }) => {
    const at = text.includes(name) ? identifiersIn(text).indexOf(name) : -1;
    return (
      at > 0 &&
      mentions(
        'sameAs',
        identifiersIn(text)
          .slice(Math.max(0, at - 3), at)
          .join(' '),
      )
    );
  });

/** For each parameter of the long form, where its value comes from: a position of the short form, or a constant. */
function mappingOf(traits: ApiTraits, short: Callable, long: Callable): (number | Arg | undefined)[] | undefined {
  const constants = identifiersIn(linkOf(short, long)?.text ?? '').filter((name) => traits.spec.constants.has(name));
  const taken = new Set<number>();
  const mapping = long.contract.roles.map((role, index): number | Arg | undefined => {
    const type = long.params[index]?.type;
    const fits = ({ type: other }: Callable['params'][number], at: number): boolean =>
      !taken.has(at) &&
      short.contract.roles[at]?.kind === role.kind &&
      (other.kind === 'int' ? type?.kind === 'int' : other.kind === type?.kind);
    const alike = short.params.findIndex((each, at) => each.name === long.params[index]?.name && fits(each, at));
    const found = alike >= 0 || role.kind === 'number' ? alike : short.params.findIndex(fits);
    taken.add(found);
    if (found >= 0) return found;
    if (role.kind === 'number' && constants.length === 1) return { kind: 'constant', names: constants };
    return role.kind === 'length' ? undefined : -1;
  });
  const isWhole = short.params.every((_, index) => taken.has(index)) && !mapping.includes(-1);
  const isAlike =
    short.operation.result.kind === long.operation.result.kind && traits.typeOf(short) === traits.typeOf(long);
  return isWhole && isAlike ? mapping : undefined;
}

function longForm(
  test: RelationTest,
  long: Callable,
  mapping: readonly (number | Arg | undefined)[],
  short: Step,
): Omit<Step, 'id'> {
  const args = mapping.map((source) => (typeof source === 'number' ? need(short.args[source]) : source));
  const filled = long.contract.roles.map(
    (role, index) =>
      args[index] ?? number(need(role.kind === 'length' && args[role.of]?.kind !== 'null' && lengthOf(args[role.of]))),
  );
  need(test.spec.satisfies({ op: long.name, args: filled }));
  return { op: long.name, args: filled };
}

/** A function and its variant that takes a length, or an option with its default, agree. */
export const twoRoutes: Relation = {
  name: 'two-routes',
  paired: {},
  suggest: (traits) =>
    traits.calls.flatMap((short) =>
      traits.calls
        .filter((long) => {
          const extra = long.name.startsWith(short.name)
            ? words(long.name).filter((word) => !words(short.name).includes(word))
            : [];
          const isCounted = extra.length > 0 && extra.every((word) => namedOnly('counted', word));
          const isPlain =
            short.name.startsWith(long.name) &&
            namedOnly('text', words(short.name).at(-1) ?? '') &&
            long.params.length > short.params.length;
          return long !== short && (isCounted || isPlain || linkOf(short, long)) && mappingOf(traits, short, long);
        })
        .map((long) => [short, long]),
    ),
  instantiate(traits, short, long) {
    const mapping = mappingOf(traits, short, long);
    if (!mapping) return undefined;
    const link = linkOf(short, long) ?? linkOf(long, short);
    const differs = link && mentions('qualification', link.text) && !mentions('ofLength', link.text) ? link : undefined;
    // With no further argument to explain, whatever the sentence says after the other's name is how the two differ.
    const isContrasted =
      link &&
      long.params.length === short.params.length &&
      ![short.name, long.name].includes(identifiersIn(link.text).at(-1) ?? '');
    return {
      statement: `${short.name} and ${long.name} give the same result`,
      support: isContrasted
        ? unless(implied(short, long), link)
        : unless(stated(link) ?? implied(short, long), differs),
      derive(test) {
        const { anchor } = test;
        const [made] = traits.dataflow(short).outputs.filter(({ kind }) => kind === 'object');
        if (traits.typeOf(short) !== undefined && !traits.isQuery(short)) {
          let first: Step | undefined;
          return compareRuns(test, {
            expected: asGiven(test, (step) => {
              first = step;
            }),
            actual(run) {
              run.replayAll(test.before);
              const second = run.replay({ ...longForm(test, long, mapping, anchor), id: anchor.id });
              test.assumeSuccess(need(first), second);
            },
          });
        }
        test.keep(...test.before, anchor);
        const other = test.again(longForm(test, long, mapping, anchor));
        checkSameAnswers(test, other, anchor);
        const [ours, theirs] = [anchor, other].map(
          (step) => test.outputs(step).find(({ slot }) => slot.kind === 'object')?.arg,
        );
        if (!made || !ours || !theirs) return;
        test.assumeSuccess(anchor, other);
        checkSameObserverCalls(test, theirs, ours, traits.observerCalls(made.object));
      },
    };
  },
};
