import { quotesOf } from '../../contracts/docs/phrases.js';
import type { Quote } from '../../program/contract.js';
import type { Callable } from '../../program/api-spec.js';
import { type Arg, lengthOf, number, type Step } from '../../program/sequence.js';
import { identifiersIn, words } from '../../program/words.js';
import { checkSameAnswers, checkSameObserverCalls } from '../compare.js';
import { need, type Probe } from '../probe.js';
import { implied, type Relation, stated, unless } from '../relation.js';
import type { Survey } from '../survey.js';
import { asGiven, compareTwins } from '../twins.js';

const COUNTED = /^(n|len|length|with|z|sized?|bytes|buf|mem|counted)$/;
const SAME = /\b(same as|equivalent to|identical to|like|shorthand for|alias (of|for)|as for)\s+(calling )?/i;

function linkOf(speaker: Callable, other: Callable): Quote | undefined {
  return quotesOf(speaker, 'own').find(
    ({ text }) =>
      /^\w+$/.test(other.name) &&
      text.includes(other.name) &&
      new RegExp(`${SAME.source}${other.name}\\b`, 'i').test(text),
  );
}

/** For each parameter of the long form, where its value comes from: a position of the short form, or a constant. */
function mappingOf(survey: Survey, short: Callable, long: Callable): (number | Arg | undefined)[] | undefined {
  const constants = identifiersIn(linkOf(short, long)?.text ?? '').filter((name) => survey.spec.constants.has(name));
  const taken = new Set<number>();
  const mapping = long.contract.roles.map((role, index): number | Arg | undefined => {
    const type = long.params[index]?.type;
    const fits = ({ type: other }: Callable['params'][number], at: number): boolean =>
      !taken.has(at) &&
      short.contract.roles[at]?.kind === role.kind &&
      (other.kind === 'int' ? type?.kind === 'int' : other.kind === type?.kind);
    const named = short.params.findIndex((each, at) => each.name === long.params[index]?.name && fits(each, at));
    const found = named >= 0 || role.kind === 'number' ? named : short.params.findIndex(fits);
    taken.add(found);
    if (found >= 0) return found;
    return role.kind === 'number' && constants.length === 1
      ? { kind: 'constant', names: constants }
      : role.kind === 'length'
        ? undefined
        : -1;
  });
  const isWhole = short.params.every((_, index) => taken.has(index)) && !mapping.includes(-1);
  return isWhole &&
    short.operation.result.kind === long.operation.result.kind &&
    survey.typeOf(short) === survey.typeOf(long)
    ? mapping
    : undefined;
}

function longForm(
  probe: Probe,
  long: Callable,
  mapping: readonly (number | Arg | undefined)[],
  short: Step,
): Omit<Step, 'id'> {
  const args = mapping.map((source) => (typeof source === 'number' ? need(short.args[source]) : source));
  const filled = long.contract.roles.map(
    (role, index) =>
      args[index] ?? number(need(role.kind === 'length' && args[role.of]?.kind !== 'null' && lengthOf(args[role.of]))),
  );
  need(probe.spec.satisfies({ op: long.name, args: filled }));
  return { op: long.name, args: filled };
}

/** A function and its variant that takes a length, or an option with its default, agree. */
export const twoRoutes: Relation = {
  name: 'two-routes',
  suggest: (survey) =>
    survey.calls.flatMap((short) =>
      survey.calls
        .filter((long) => {
          const extra = long.name.startsWith(short.name)
            ? words(long.name).filter((word) => !words(short.name).includes(word))
            : [];
          const isCounted = extra.length > 0 && extra.every((word) => COUNTED.test(word));
          const isPlain =
            short.name.startsWith(long.name) &&
            /^(str|string|cstr|text|z)$/.test(words(short.name).at(-1) ?? '') &&
            long.params.length > short.params.length;
          return long !== short && (isCounted || isPlain || linkOf(short, long)) && mappingOf(survey, short, long);
        })
        .map((long) => [short, long]),
    ),
  instantiate(survey, [short, long]) {
    const mapping = short && long && mappingOf(survey, short, long);
    if (!short || !long || !mapping) return undefined;
    const link = linkOf(short, long) ?? linkOf(long, short);
    const differs =
      link && /\b(but|except|without|only|also|followed|and then)\b(?!.*\b(length|len|size|terminat))/i.test(link.text)
        ? link
        : undefined;
    return {
      statement: `${short.name} and ${long.name} give the same result`,
      support: unless(stated(link) ?? implied(short, long), differs),
      derive(probe) {
        const { anchor } = probe;
        const [made] = survey.ports(short).outputs.filter(({ kind }) => kind === 'object');
        if (survey.typeOf(short) !== undefined && !survey.onlyAsks(short)) {
          let first: Step | undefined;
          return compareTwins(probe, {
            expected: asGiven(probe, (step) => {
              first = step;
            }),
            actual(track) {
              track.replayAll(probe.before);
              const second = track.replay({ ...longForm(probe, long, mapping, anchor), id: anchor.id });
              probe.assume(probe.succeeded(need(first)), probe.succeeded(second));
            },
          });
        }
        probe.keep(...probe.before, anchor);
        const other = probe.again(longForm(probe, long, mapping, anchor));
        checkSameAnswers(probe, other, anchor);
        const [ours, theirs] = [anchor, other].map(
          (step) => probe.outputs(step).find(({ port }) => port.kind === 'object')?.arg,
        );
        if (!made || !ours || !theirs) return;
        probe.assume(probe.succeeded(anchor), probe.succeeded(other));
        checkSameObserverCalls(probe, theirs, ours, survey.observerCalls(made.object));
      },
    };
  },
};
