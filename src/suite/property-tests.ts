// Tests of the user's properties that held: for each, a few varied calls in which its asserts ran.
import type { Hints } from '../contracts/usage.js';
import type { Runner } from '../exec/harness/runner.js';
import { pointee } from '../program/api.js';
import type { ApiSpec, Callable } from '../program/api-spec.js';
import { contentId } from '../program/content-id.js';
import { withCleanup } from '../program/lifetimes.js';
import { firstOfEach, sumOf } from '../program/lists.js';
import { edgeOf, isFit, type Trace } from '../program/observation.js';
import { appliedIn, propertyKey, propertyNamed } from '../program/property.js';
import { Random } from '../program/random.js';
import { renumber, type Sequence, type Step, weightOf, without } from '../program/sequence.js';
import { independentParts, sourcesOf } from '../program/split.js';
import type { SequenceTest } from '../program/test-case.js';
import { firstMisuse } from '../program/validate.js';
import { catalogueOf } from '../search/catalogue.js';
import { Generator } from '../search/generator.js';
import type { OracleSet } from '../search/oracles/oracle-set.js';
import { preferenceFor } from '../search/oracles/preference.js';
import { libertiesAgainst } from '../search/properties/check.js';
import { proposeFor, usableProperties } from '../search/properties/proposals.js';
import type { SearchResult } from '../search/result.js';

export interface PropertyTestPlan extends Pick<SearchResult, 'corpus' | 'violationLog' | 'propertyCorpus'> {
  readonly oracles: OracleSet;
  readonly hints: Hints;
  readonly seed: number;
}

/** Steps that end with the one call of a property. */
interface PropertyInput {
  readonly steps: readonly Step[];
  /** What it shows, each with its worth. */
  readonly features: ReadonlyMap<string, number>;
}

/** A property gets the least if it has that many different inputs, and more only for what they add. */
const TESTS = { least: 3, most: 5 };
const FRESH_INPUTS = 120;
/** The worth of an `assert` that ran, of what the property's call ran, and of an edge on the way to its objects' state. */
const WORTH = { assertion: 20, inside: 3, before: 1 };
/** An input that weighs more is hard to read, and is used only for an `assert` that no other reaches. */
const HEAVIEST = 12;
/** A random stream that no slice of the search uses. */
const STREAM = 2 ** 30 + 7;

const isPrintable = ({ args }: Step): boolean =>
  args.every((arg) => arg.kind !== 'number' || Math.abs(arg.value) < 2 ** 53 || !Number.isInteger(arg.value));

/** Leaves out those that are no fit test, or in which no `assert` runs. */
async function rated(spec: ApiSpec, runner: Runner, proposals: readonly (readonly Step[])[]): Promise<PropertyInput[]> {
  const valid = proposals.filter(
    (steps) => steps.every(isPrintable) && !firstMisuse(spec, steps) && libertiesAgainst(spec, steps).length === 0,
  );
  if (valid.length === 0) return [];
  const tracesOf = (all: readonly (readonly Step[])[]): Promise<Trace[]> =>
    runner.trace(
      spec,
      all.map((steps) => withCleanup(spec, steps)),
    );
  const [whole, before] = [await tracesOf(valid), await tracesOf(valid.map((steps) => steps.slice(0, -1)))];
  return valid.flatMap((steps, index) => {
    const [trace, earlier] = [whole[index], new Set(before[index]?.features)];
    const held = trace ? (appliedIn(spec, steps, trace).at(-1)?.held ?? 0) : 0;
    if (!trace || !isFit(trace) || trace.thrown.length > 0 || held === 0) return [];
    const bits = Array.from({ length: 32 }, (_, bit) => bit).filter((bit) => (held >>> bit) & 1);
    const features = new Map([
      ...bits.map((bit) => [`assertion ${bit}`, WORTH.assertion] as const),
      ...trace.features.filter((each) => !earlier.has(each)).map((each) => [`inside ${each}`, WORTH.inside] as const),
      ...[...earlier].map((each) => [`before ${edgeOf(each)}`, WORTH.before] as const),
    ]);
    return [{ steps, features }];
  });
}

/** Drops each step without which the input still shows all that is `needed`. */
async function trimmed(
  spec: ApiSpec,
  runner: Runner,
  input: PropertyInput,
  needed: readonly string[],
): Promise<PropertyInput> {
  let best = input;
  for (const { id } of input.steps.slice(0, -1).reverse()) {
    const steps = without(best.steps, (step) => step.id === id);
    const [shorter] = steps.at(-1) === input.steps.at(-1) ? await rated(spec, runner, [steps]) : [];
    if (shorter && needed.every((each) => shorter.features.has(each))) best = shorter;
  }
  return best;
}

const weightOfInput = ({ steps }: PropertyInput): number => weightOf({ steps, cleanup: [] });
const literalsOf = ({ steps }: PropertyInput): string[] =>
  steps.flatMap(({ args }) => args.flatMap((arg) => (arg.kind === 'ref' ? [] : JSON.stringify(arg))));

async function mostTelling(spec: ApiSpec, runner: Runner, inputs: readonly PropertyInput[]): Promise<PropertyInput[]> {
  const [chosen, shown, used]: [PropertyInput[], Set<string>, Set<string>] = [[], new Set(), new Set()];
  const newIn = (input: PropertyInput): [string, number][] =>
    [...input.features].filter(
      ([name, worth]) => !shown.has(name) && (worth === WORTH.assertion || weightOfInput(input) <= HEAVIEST),
    );
  // Of inputs that show the same, the one with the most values of its own tells more than a row of zeros.
  const scoreOf = (input: PropertyInput): number =>
    (sumOf(newIn(input), ([, worth]) => worth) +
      new Set(literalsOf(input).filter((each) => !used.has(each))).size / 10) /
    Math.sqrt(2 + weightOfInput(input));
  for (let left = [...inputs]; left.length > 0 && chosen.length < TESTS.most; ) {
    const scores = left.map(scoreOf);
    const best = left[scores.indexOf(Math.max(...scores))];
    if (!best || scoreOf(best) === 0 || (newIn(best).length === 0 && chosen.length >= TESTS.least)) break;
    const needed = newIn(best).map(([name]) => name);
    const input = await trimmed(spec, runner, best, needed.length > 0 ? needed : [...best.features.keys()]);
    for (const name of input.features.keys()) shown.add(name);
    for (const literal of [...literalsOf(input), ...literalsOf(best)]) used.add(literal);
    chosen.push(input);
    left = left.filter((each) => each !== best);
  }
  return chosen;
}

/** Whether a step could be left out with no change to what the property is given. */
function isIdle(spec: ApiSpec, step: Step, steps: readonly Step[]): boolean {
  const { operation, params, contract } = spec.get(step.op);
  const onlyReads = params.every(
    ({ type }, at) => contract.roles[at]?.kind !== 'object' || (pointee(type)?.isConst ?? true),
  );
  const isUsed = steps.some((each) => sourcesOf(each).includes(step.id));
  return (
    operation.kind === 'property' || (operation.kind === 'call' && !isUsed && (onlyReads || contract.observes === true))
  );
}

/** Of each sequence that ends with the property, the steps that make its last arguments what they are. */
function distinctInputs(spec: ApiSpec, property: Callable, all: readonly (readonly Step[])[]): (readonly Step[])[] {
  const lean = all
    .filter((steps) => steps.at(-1)?.op === property.name)
    .map((steps) =>
      steps.reduceRight<Step[]>(
        (later, step) => (later.length > 0 && isIdle(spec, step, later) ? later : [step, ...later]),
        [],
      ),
    )
    .map((steps) => renumber({ steps: independentParts(spec, steps).at(-1) ?? [], cleanup: [] }).steps);
  return firstOfEach(lean, (steps) => JSON.stringify(steps));
}

export async function propertyTests(plan: PropertyTestPlan, runner: Runner): Promise<SequenceTest[]> {
  const { oracles, corpus, violationLog, propertyCorpus = [], hints, seed } = plan;
  const [spec, random] = [oracles.strict, new Random(seed, STREAM)];
  const catalogue = catalogueOf(spec);
  const other = (): readonly Step[] => random.pick(corpus.entries)?.sequence.steps ?? [];
  const generator = new Generator(catalogue, random, { hints, other, prefers: preferenceFor(catalogue) });
  const tests: SequenceTest[] = [];
  for (const property of usableProperties(catalogue)) {
    const { held, broken } = violationLog.tally(propertyKey(property.name));
    if (held === 0 || broken > 0) continue;
    const fresh = Array.from({ length: FRESH_INPUTS }, () => proposeFor(generator, property)?.steps ?? []);
    const inputs = await rated(spec, runner, distinctInputs(spec, property, [...propertyCorpus, ...fresh]));
    const propertyFile = propertyNamed(spec, property.name)?.file;
    for (const { steps } of await mostTelling(spec, runner, inputs)) {
      const sequence: Sequence = renumber(withCleanup(spec, steps));
      const [id, focus] = [contentId(sequence), steps.length - 1];
      tests.push({
        kind: 'sequence',
        id,
        title: 'holds',
        sequence,
        focus,
        observers: [],
        invariants: [],
        propertyFile,
      });
    }
  }
  return firstOfEach(tests, ({ id }) => id);
}
