// The sequences that are worth running in other builds. Coverage keeps one for each edge, and arithmetic has no edges.
import type { CType } from '../../program/api.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { Role } from '../../program/contract.js';
import { ownName } from '../../program/cpp-name.js';
import { endsOf, exactly } from '../../program/integers.js';
import { withCleanup } from '../../program/lifetimes.js';
import { firstOfEach } from '../../program/lists.js';
import { Random } from '../../program/random.js';
import { allSteps, type Arg, MAX_STEPS, type Sequence, type Step, withArg } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { Hints } from '../../contracts/usage.js';
import { catalogueOf } from '../../search/catalogue.js';
import { risksOf } from '../../search/endings.js';
import { Generator } from '../../search/generator.js';
import { withObserverCalls } from '../../search/observer-calls.js';
import type { OracleSet } from '../../search/oracles/oracle-set.js';
import type { SearchResult } from '../../search/result.js';
import type { LibraryText } from './library-text.js';

/** The changed sequences are this share of the search's runs, within limits. No slice has their stream of the seed. */
const CHANGED = { share: 0.03, least: 60, most: 3000, stream: -11 };
const MOST_KEPT = 3000;
const LEAST_EDGES = 300;
/** Of the numbers in one function. */
const MOST_OWN = 8;

/** Where a sum or a product leaves the type, and where a shift does. */
function edgesOf(type: CType | undefined, more: readonly bigint[] = []): bigint[] {
  if (type?.kind !== 'int' || type.group) return [];
  const [least, most] = endsOf(type);
  const ends = [least, least + 1n, most, most, most - 1n, most / 2n + 1n, 1n << BigInt(4 * type.bytes)];
  return [...ends, -1n, 0n, 1n, 31n, 32n, 63n, 64n, ...more].filter((value) => least <= value && value <= most);
}

const isPlain = (role: Role | undefined, arg: Arg | undefined): boolean =>
  arg?.kind === 'number' && role?.kind === 'number' && role.style === 'any';

/**
 * One call for each plain parameter and each edge of its type, or number of the function's own. An optimiser may have
 * removed the branch that would have led the search there.
 */
function atEachEdge(spec: ApiSpec, kept: readonly (readonly Step[])[], { numbers }: LibraryText): Step[][] {
  const calls = kept.flatMap((steps) =>
    steps.flatMap((step, at) => step.args.map((_, index) => ({ steps, step, at, index }))),
  );
  const plain = calls.filter(({ step, index }) => isPlain(spec.get(step.op).contract.roles[index], step.args[index]));
  return firstOfEach(plain, ({ step, index }) => `${step.op} ${index}`).flatMap(({ steps, step, at, index }) => {
    const own = (numbers.get(ownName(step.op)) ?? [])
      .slice(0, MOST_OWN)
      .flatMap((each) => [each - 1n, each, each + 1n]);
    const values = new Set(edgesOf(spec.get(step.op).params[index]?.type, own));
    return [...values].map((value) => steps.with(at, withArg(step, index, exactly(value))));
  });
}

/** The same calls with some of their plain numbers at an edge. An overflow may take two of them, in one call or in two. */
function withEdges(spec: ApiSpec, random: Random, steps: readonly Step[]): Step[] {
  const chosen = random.pick(steps)?.op;
  return steps.map((step) => {
    const { contract, params } = spec.get(step.op);
    const changed = (arg: Arg, index: number): Arg => {
      const value =
        isPlain(contract.roles[index], arg) &&
        random.chance(step.op === chosen ? 0.7 : 0.15) &&
        random.pick(edgesOf(params[index]?.type));
      return typeof value === 'bigint' ? exactly(value) : arg;
    };
    return { ...step, args: step.args.map(changed) };
  });
}

/** The corpus, the sequences that UndefinedBehaviorSanitizer stopped, and changes to both, all with observer calls. */
export function candidatesFrom(
  { corpus, violationLog, endings, run }: SearchResult,
  { spec, intended, traits }: OracleSet,
  { hints, seed, text }: { readonly hints: Hints; readonly seed: number; readonly text: LibraryText },
): Sequence[] {
  const random = new Random(seed, CHANGED.stream);
  const kept = random.shuffled(corpus.entries.map(({ sequence }) => sequence.steps)).slice(0, MOST_KEPT);
  const stopped = violationLog
    .groups()
    .flat()
    .flatMap(({ kind, label, steps }) => (kind === 'crash' && label.startsWith('arithmetic') ? [steps] : []));
  const other = (): readonly Step[] => random.pick(stopped.length > 0 && random.chance(0.2) ? stopped : kept) ?? [];
  const generator = new Generator(catalogueOf(spec), random, { hints, risks: risksOf(endings), other });
  const count = Math.min(CHANGED.most, Math.max(CHANGED.least, Math.floor(run * CHANGED.share)));
  const changed = Array.from({ length: kept.length > 0 ? count : 0 }, () => {
    const steps = random.chance(0.7) ? generator.mutation(other()).steps : other();
    return random.chance(0.5) ? withEdges(spec, random, steps) : steps;
  });
  const edges = random.shuffled(atEachEdge(spec, kept, text)).slice(0, Math.max(LEAST_EDGES, count));
  // The generator leaves out a call that the search has learned to avoid, such as one that overflows.
  const observed = [...kept, ...stopped, ...edges, ...changed].map((steps) =>
    firstMisuse(spec, steps) ? steps : withObserverCalls(generator, traits, steps).steps,
  );
  return firstOfEach(observed, (steps) => JSON.stringify(steps))
    .filter((steps) => steps.length > 0 && !firstMisuse(intended, steps))
    .map((steps) => withCleanup(intended, steps))
    .filter((sequence) => allSteps(sequence).length <= MAX_STEPS);
}
