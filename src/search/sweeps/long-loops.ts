// Repeats one call hundreds of times. A table that is full after 16 or 1,024 items has no branch that leads a search there.
import type { ApiSpec, Callable } from '../../program/api-spec.js';
import { replaceArg } from '../../program/edit.js';
import { withCleanup } from '../../program/lifetimes.js';
import { counterFor, isLoopable } from '../../program/loops.js';
import type { Random } from '../../program/random.js';
import { allSteps, MAX_STEPS, nextId, type Sequence, type Step, without } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { CorpusEntry } from '../corpus.js';
import { BASE_COST } from '../strategies.js';
import type { SweepContext } from './sweep.js';

/**
 * The rounds of each function's loops, in turn. A long loop passes every smaller size. The powers of two leave a table
 * just full for the calls that follow.
 */
const ROUNDS = [70, 70, 1100, 1100, 16, 300, 64, 32, 256, 4000, 8, 1024, 128];
/** The loops that each function gets, however short or long the search was. */
const LOOPS = { least: 6, most: 4 * ROUNDS.length };
/** In executed edges: what one function may always spend, and what a round costs in the harness itself. */
const COST = { allowed: 200_000, round: 5 };
/** A function that has ended badly this often has shown what it can. */
const MOST_FAILURES = 3;

interface LoopTarget {
  readonly callable: Callable;
  readonly examples: readonly CorpusEntry[];
  spent: number;
  failures: number;
}

function looped(spec: ApiSpec, random: Random, { callable, examples }: LoopTarget, turn: number): Sequence | undefined {
  // Many examples show only how the call refuses. One that reaches more code is likelier to show it at work.
  const [example] = [random.pick(examples), random.pick(examples)].sort(
    (a, b) => (b?.features.length ?? 0) - (a?.features.length ?? 0),
  );
  const { steps = [] } = example?.sequence ?? {};
  const call = random.pick(steps.filter(({ op }) => op === callable.name));
  if (!call) return undefined;
  // A set or a map grows only if its keys differ.
  const positions = [...call.args.keys()].filter((index) => counterFor(callable, index));
  const counts = turn % 2 === 0 ? undefined : random.chance(0.5) ? positions[0] : random.pick(positions);
  const first = counts === undefined ? undefined : counterFor(callable, counts);
  const repeat = { limit: ROUNDS[turn % ROUNDS.length] ?? 0, ...(counts !== undefined && { counts }) };
  const loop: Step = { ...(first && counts !== undefined ? replaceArg(spec, call, counts, first) : call), repeat };
  const at = steps.indexOf(call);
  const before = steps.slice(0, at);
  // The call may spoil its own arguments, as one that takes an iterator does.
  if (firstMisuse(spec, [...before, loop, { ...loop, id: nextId(steps) }])) return undefined;
  const after = without(steps.slice(at + 1), () => false, new Set([call.id]));
  const body = [...before, loop, ...(firstMisuse(spec, [...before, loop, ...after]) ? [] : after)];
  const sequence = withCleanup(spec, body);
  return allSteps(sequence).length <= MAX_STEPS ? sequence : undefined;
}

/** Only how the loops end is checked, and none joins the corpus. */
export async function sweepLongLoops({
  isOver,
  oracles,
  corpus,
  generator,
  runner,
  checker,
  runs,
}: SweepContext): Promise<void> {
  const [{ spec }, { random }] = [oracles, generator];
  const targets = spec.callables
    .filter(isLoopable)
    .map((callable): LoopTarget => {
      const examples = corpus.filter(({ sequence }) => sequence.steps.some(({ op }) => op === callable.name));
      return { callable, examples, spent: 0, failures: 0 };
    })
    .filter(({ examples }) => examples.length > 0);
  const share = runs / targets.length;
  for (let turn = 0; turn < Math.min(LOOPS.most, Math.max(LOOPS.least, share)) && !isOver(); turn++) {
    const loops = targets
      .filter(({ spent, failures }) => spent < COST.allowed + share * BASE_COST && failures < MOST_FAILURES)
      .flatMap((target) => {
        const sequence = looped(spec, random, target, turn);
        return sequence ? [{ target, sequence }] : [];
      });
    for (const { target, sequence, trace } of loops.length > 0 ? await runner.traceEach(spec, loops) : []) {
      target.spent += trace.cost + COST.round * (ROUNDS[turn % ROUNDS.length] ?? 0);
      if (trace.ending !== 'clean') target.failures++;
      checker.checkEnding(sequence, trace);
    }
  }
}
