import { z } from 'zod';
import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { ownName } from '../../program/cpp-name.js';
import { binary, type Expression, literal } from '../../program/expression.js';
import { named } from '../../program/lexicon.js';
import { FigureReader, type FigureTerm, type FigureReading } from '../figures.js';
import { caveat, type Relation, type Support, tried, unless } from '../relation.js';
import type { ApiTraits } from '../traits.js';

/** Compares two sums of terms. With a `flag`, that figure says whether the comparison is true. */
export interface Formula {
  readonly left: readonly FigureTerm[];
  readonly operator: '==' | '<=' | '<' | '!=';
  readonly right: readonly FigureTerm[];
  readonly flag?: FigureTerm;
}

const term = z.union([
  z.object({ of: z.enum(['before', 'after']), figure: z.tuple([z.string(), z.string().optional()]) }),
  z.object({ of: z.enum(['input', 'output']), index: z.number() }),
  z.object({ of: z.literal('setting'), name: z.string() }),
]);
const formulaSchema = z.object({
  left: z.array(term),
  operator: z.enum(['==', '<=', '<', '!=']),
  right: z.array(term),
  flag: term.optional(),
});

/** A sum that is larger may have wrapped or saturated by design. */
const LARGEST = 2 ** 31 - 1;
const COMPARISONS = { '==': 'equals', '<=': 'is at most', '<': 'is less than', '!=': 'is not' };

export const termsOf = ({ left, right, flag }: Formula): FigureTerm[] => [...(flag ? [flag] : []), ...left, ...right];
export const observersIn = (formula: Formula): string[] => [
  ...new Set(termsOf(formula).flatMap((each) => ('figure' in each ? each.figure[0] : []))),
];

function describe(traits: ApiTraits, changer: Callable, { left, operator, right, flag }: Formula): string {
  const { inputs, outputs } = traits.dataflow(changer);
  const spell = (each: FigureTerm): string => {
    if ('figure' in each) {
      const [observer, part] = each.figure;
      const isLength = traits.dataflow(traits.spec.get(observer)).outputs[0]?.kind === 'bytes';
      const name = `${isLength ? 'the length from ' : ''}${observer}${part ? `.${ownName(part).replace(/.*\./, '')}` : ''}`;
      return each.of === 'before' ? `${name} before the call` : name;
    }
    if (each.of === 'setting') return `the ${each.name} that the object was given`;
    const slot = (each.of === 'input' ? inputs : outputs)[each.index];
    return `${slot?.length === undefined ? '' : 'the length of '}its ${slot?.name}`;
  };
  const sum = (terms: readonly FigureTerm[]): string => terms.map(spell).join(' plus ') || '0';
  return `after ${changer.name}, ${flag ? `${spell(flag)} says whether ` : ''}${sum(left)} ${COMPARISONS[operator]} ${sum(right)}`;
}

/** Many formulas hold by chance for as long as nothing is full, empty or odd, so only some forms are taken as meant. */
function supportOf(traits: ApiTraits, changer: Callable, observers: readonly Callable[], formula: Formula): Support {
  const { left, right, operator, flag } = formula;
  const terms = termsOf(formula);
  const [setting] = terms.flatMap((each) => (each.of === 'setting' ? each.name : []));
  const [first, second] = observers;
  const isState = terms.every(({ of }) => of === 'after' || of === 'setting');
  // A figure with a long name measures something special, which follows the count only in simple states.
  const isPlain = observers.every((each) => traits.words(each).length <= 2);
  const counts = isPlain && terms.some(({ of }) => of === 'output') ? saying([changer], 'counts', 'own') : undefined;
  const rises = operator === '<' && first ? saying([first], 'everGreater', 'own') : undefined;
  const excepted = (hint: string): Support =>
    unless(tried(hint), caveat([changer, ...observers], 'clamping', 'exception', 'accident'));
  const size = traits.size(traits.typeOf(changer));
  if (counts)
    return unless(
      tried('the docs say what the call counts', counts),
      caveat([changer], 'accident', 'pushingOut', 'overwriting'),
    );
  if (rises) return tried('the docs say that it rises', rises);
  if (right.length === 0 && !flag) return tried(`${first?.name} checks that the object is sound`);
  // Any other figure, such as a sum, may be zero or small by chance.
  if (flag)
    return first && second === size && traits.does(first, 'fullness')
      ? excepted(`the name of ${first.name} says so`)
      : tried();
  if (operator === '<=' && setting !== undefined)
    return named('limit', setting) ? excepted(`${setting} is named as a limit`) : tried();
  if (operator === '<=')
    return second && traits.does(second, 'capacity') ? excepted(`${second.name} is named as a limit`) : tried();
  // What leaves an object is counted somewhere. Two other figures may move in step only until something wraps around.
  const countsLosses = observers.length > 1 && observers.some((each) => each === size);
  const isBalance = operator === '==' && (isState ? left.length + right.length > 2 : countsLosses);
  return isBalance ? excepted('the figures add up exactly, over many different values') : tried();
}

/** After a call, the figures of its object keep to a formula that was fitted to traces. */
export const invariant: Relation = {
  name: 'invariant',
  paired: { isExact: true },
  instantiateVariant(traits, variant, changer, ...observers) {
    const formula = formulaSchema.safeParse(JSON.parse(variant)).data;
    if (!formula) return undefined;
    return {
      statement: describe(traits, changer, formula),
      support: supportOf(traits, changer, observers, formula),
      derive(test) {
        const { left, operator, right, flag } = formula;
        const [reader, readings] = [new FigureReader(test), new Map<FigureTerm, FigureReading>()];
        const read = (isBefore: boolean): void => {
          for (const each of termsOf(formula))
            if ((each.of === 'before') === isBefore) readings.set(each, reader.read(each));
        };
        test.keepHistory();
        read(true);
        test.keep(test.anchor);
        read(false);
        const sum = (terms: readonly FigureTerm[]): Expression =>
          terms
            .flatMap((each) => readings.get(each)?.value ?? [])
            .reduce((total, value, index) => (index === 0 ? value : binary(total, '+', value)), literal(0));
        const holds = binary(sum(left), operator, sum(right));
        const isOrdinary = [...readings]
          .filter(([{ of }]) => of !== 'after' && of !== 'output')
          .flatMap(([, { value }]) => [binary(value, '<', literal(LARGEST)), binary(value, '>', literal(-LARGEST))]);
        test.assume(
          test.succeeded(test.anchor),
          ...[...readings.values()].flatMap(({ given }) => given),
          ...isOrdinary,
        );
        test.check('invariant', flag ? binary(binary(sum([flag]), '!=', literal(0)), '==', holds) : holds);
      },
    };
  },
};
