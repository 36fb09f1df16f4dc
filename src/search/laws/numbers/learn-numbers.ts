// Finds by experiment which arithmetic each function does, on numbers, on their texts and on dates.
import type { Callable } from '../../../program/api-spec.js';
import type { FoundLaw } from '../../../program/contract.js';
import { firstOfEach, groupBy } from '../../../program/lists.js';
import { partTypes } from '../../../relations/numbers/calls.js';
import { ratio } from '../../../relations/numbers/exact.js';
import { type NumberFormula, formulasIn, type Notation } from '../../../relations/numbers/formula.js';
import { isDated } from '../../../relations/numbers/notations.js';
import type { Units } from '../../../relations/numbers/numerals.js';
import { MEANINGS } from '../../../relations/numbers/verdict.js';
import { objectionTo } from '../../oracles/irregular.js';
import type { Learner } from '../learning.js';
import { type OperandSource, operandsOf } from './cases.js';
import { type FittedFormula, fit, isRight, outcomesOf } from './fit.js';
import { numberTypes } from './number-types.js';
import { type CallShape, NumberSampler } from './sampler.js';
import { type Hypothesis, screen } from './screen.js';
import { directShapes, type NumberLore, storedShapes } from './shapes.js';
import { USUAL_UNITS, withUnits } from './units.js';

const RELATION = 'exact-result';
/** Cases to settle a hypothesis, and more for each way of rounding or of spelling. */
const CASES = { first: 40, base: 160, perMode: 50, spelled: 240 };
const MOST = { hypotheses: 60, rivals: 5, crashes: 6, turns: 3 };
const MILD_SHARE = 0.3;
/** A rival is given up if it is right this much less often than the best. */
const KEPT_SHARE = 0.6;

/** Draws for each of the hypotheses in turn. An input that one leaves out is an object to be filled. */
function sourcesFor({ draws }: NumberSampler, hypotheses: readonly Hypothesis[], count: number): OperandSource[] {
  return Array.from({ length: count }, (_, turn) => hypotheses[turn % hypotheses.length] ?? [])
    .flat()
    .map(({ arithmetic, order }) => (ports) => {
      const values = operandsOf(
        draws,
        arithmetic,
        draws.random.chance(MILD_SHARE),
      )(order.flatMap((index) => ports[index] ?? []));
      if (arithmetic.meaning.operands[0] === 'list') return values;
      return ports.map((port, index) => values[order.indexOf(index)] ?? (isDated(port.notation) ? ratio(0) : ratio(1)));
    });
}

const placeOf = ({ at, readers }: NumberFormula['output']): string =>
  `${at.join()} ${readers?.length === 1 ? readers[0]?.op : ''}`;

function bestOf(fits: readonly FittedFormula[]): FittedFormula[] {
  const [best, ...others] = fits.toSorted((a, b) => b.score - a.score);
  if (!best) return [];
  const rivals = others.filter(({ score }) => score === best.score).map(({ formula }) => formula.meaning);
  return [
    {
      ...best,
      formula: { ...best.formula, rivals: [...new Set(rivals)].filter((name) => name !== best.formula.meaning) },
    },
  ];
}

/** The formula that fits best for each output, all on the same inputs. */
async function formulasFor(sampler: NumberSampler, shape: CallShape): Promise<NumberFormula[]> {
  const screened = (await screen(sampler, shape)).slice(0, MOST.hypotheses);
  if (screened.length === 0) return [];
  const first = await sampler.sample(shape, sourcesFor(sampler, screened, CASES.first), MOST.crashes, () => true);
  const groups = groupBy(screened, ({ arithmetic }) => `${placeOf(arithmetic.equation.output)} ${arithmetic.isAnswer}`);
  const rivals = [...groups.values()].map((group) => {
    const counts = new Map(
      group.map((each) => [
        each,
        outcomesOf(each, first).filter((outcome) => isRight(each.arithmetic, outcome)).length,
      ]),
    );
    const least = KEPT_SHARE * Math.max(...counts.values());
    const leading = [...counts].filter(([, count]) => count >= least).sort(([, a], [, b]) => b - a);
    return group.filter((each) => leading.slice(0, MOST.rivals).some(([leader]) => leader === each));
  });
  const role = shape.callable.contract.roles[shape.mode ?? -1];
  const modes = role?.kind === 'number' ? Math.min(8, role.constants.length || 2) : 0;
  const isSpelled = shape.inputs.some(
    ({ notation, readers }) => !readers && ['numeral', 'iso'].includes(notation.kind),
  );
  const count = CASES.base + modes * CASES.perMode + (isSpelled ? CASES.spelled : 0);
  const samples = [...first];
  // Makers refuse some values, and those cases are lost.
  for (let turn = 0; turn < MOST.turns && samples.length < count; turn++)
    samples.push(...(await sampler.sample(shape, sourcesFor(sampler, rivals.flat(), count), MOST.crashes, () => true)));
  const best = rivals
    .flatMap((group) => bestOf(group.flatMap((each) => fit(shape, each, outcomesOf(each, samples)) ?? [])))
    .sort((a, b) => b.score - a.score)
    .map(({ formula }) => formula);
  const alike = best.filter(
    ({ inputs }) =>
      inputs.length === best[0]?.inputs.length && inputs.every((input, at) => input === best[0]?.inputs[at]),
  );
  const isPart = ({ output }: NumberFormula): boolean =>
    alike.some(
      (each) => each.output.at.length > 1 && each.output !== output && each.output.at.includes(output.at[0] ?? 0),
    );
  const exact = alike
    .filter((each) => !isPart(each))
    .filter(
      ({ meaning }) => !MEANINGS.some(({ name, gives }) => name === meaning && (gives === 'sign' || gives === 'truth')),
    );
  return firstOfEach(exact.length > 0 ? exact : alike, ({ meaning }) => meaning).filter(isWorthTesting);
}

/** One integer that is passed on as another tells something only where it does not fit. */
function isWorthTesting({ meaning, inputs, output, factor, grid, above, below }: NumberFormula): boolean {
  const isPassedOn =
    meaning === 'value' &&
    factor === '1' &&
    grid === '1' &&
    [...inputs, output].every(({ notation }) => notation.kind === 'plain');
  return !isPassedOn || above !== undefined || below !== undefined;
}

const isOfDates = ({ inputs, output }: NumberFormula): boolean =>
  [...inputs, output].some(({ notation }) => isDated(notation));

/** Any three numbers can be stored, read back and compared as those of a date are. That shows no calendar. */
function needsCalendar(formula: NumberFormula): boolean {
  const { meaning, inputs, output } = formula;
  if (meaning === 'value of dates') return inputs.some(({ notation }) => notation.kind !== output.notation.kind);
  return isOfDates(formula) && !/ of dates$|^the (year|month|day of the month) of$/.test(meaning);
}

class NumberLearner {
  readonly laws = new Map<string, FoundLaw>();
  readonly lore: NumberLore & { counts: Map<string, Notation>; units: Units[] };

  constructor(
    private readonly sampler: NumberSampler,
    types: NumberLore['types'],
  ) {
    this.lore = { types, counts: new Map(), units: [...USUAL_UNITS] };
  }

  /** Takes note of what a law shows about types: that an integer counts time, or the units of a text. */
  note(callable: Callable, formulas: readonly NumberFormula[]): void {
    const { strict } = this.sampler.learning.oracles;
    for (const { meaning, inputs, output, factor, offset } of formulas) {
      const [type] = partTypes(strict, callable, output);
      const givesDate = MEANINGS.some(({ name, gives }) => name === meaning && gives === 'date');
      if (givesDate && type && !isDated(output.notation) && !this.lore.counts.has(type.spelling))
        this.lore.counts.set(type.spelling, { kind: 'count', per: factor, epoch: offset });
      this.lore.units.unshift(...inputs.flatMap(({ notation: { units } }) => (units ? [units] : [])));
    }
  }

  /** Stops at the first shape that fits. */
  async learn(callable: Callable, shapes: readonly CallShape[]): Promise<void> {
    const { sampler } = this;
    const { settled } = sampler.learning;
    for (const shape of shapes) {
      const key = `${RELATION} ${callable.name} ${JSON.stringify([shape.source, shape.inputs, shape.outputs.length, callable.contract.roles.map(({ kind }) => kind)])}`;
      if (this.laws.has(callable.name) || sampler.learning.isOver()) return;
      if (settled.has(key)) continue;
      settled.add(key);
      const formulas = await formulasFor(sampler, (await withUnits(sampler, shape)) ?? shape);
      if (formulas.length === 0) continue;
      // A wrong result may be the fault of a function that reads it.
      const readers = formulas.flatMap(({ output }) => output.readers ?? []).map(({ op }) => op);
      const others = [shape.source ?? [], ...readers]
        .flat()
        .filter((op) => sampler.learning.oracles.strict.get(op).operation.kind === 'call');
      this.laws.set(callable.name, {
        relation: RELATION,
        functions: [...new Set([callable.name, ...others])],
        variant: JSON.stringify(formulas),
      });
      this.note(callable, formulas);
    }
  }
}

export const learnNumbers: Learner = async (learning) => {
  const { oracles, generator, favourites } = learning;
  const roles = oracles.traits.calls.map(({ contract }) => [
    contract.roles.map(({ kind }) => kind[0]),
    contract.yields.length,
    contract.observes,
  ]);
  const finished = `${RELATION} ${roles.join()}`;
  if (learning.settled.has(finished)) return [];
  const sampler = new NumberSampler(learning);
  const lawOf = ({ contract }: Callable): FoundLaw | undefined =>
    contract.laws?.find(({ relation }) => relation === RELATION);
  const learner = new NumberLearner(
    sampler,
    await numberTypes(sampler, { types: new Map(), counts: new Map(), units: [] }),
  );
  for (const callable of oracles.traits.calls)
    if (lawOf(callable)) learner.note(callable, formulasIn(lawOf(callable)?.variant));
  const open = generator.catalogue.functions
    .filter((callable) => oracles.traits.calls.includes(callable) && !lawOf(callable) && !objectionTo(callable))
    .sort((a, b) => Number(favourites.includes(b.name)) - Number(favourites.includes(a.name)));
  // The second pass knows the epochs and units that the first has found.
  for (const shapesOf of [directShapes, directShapes, storedShapes])
    for (const callable of open)
      if (!learning.isOver()) await learner.learn(callable, shapesOf(oracles.traits, learner.lore, callable));
  if (!learning.isOver()) learning.settled.add(finished);
  const found = [...learner.laws.values()];
  const all = [...found, ...oracles.traits.calls.flatMap((callable) => lawOf(callable) ?? [])];
  const hasCalendar = all.some(({ variant }) => formulasIn(variant).some(needsCalendar));
  return found.filter(({ variant }) => hasCalendar || !formulasIn(variant).some(isOfDates));
};
