// Hands each rule the calls of its function in the corpus, once. The corpus reaches every edge that the search has
// found, and a bug on a rare path shows only if an oracle runs through that path.
import { groupBy } from '../../program/lists.js';
import type { Random } from '../../program/random.js';
import type { Step } from '../../program/sequence.js';
import type { Rule } from '../../relations/relation.js';
import { hashOf, type PoolGroup } from './base-pools.js';

interface CorpusCall {
  /** The same in every slice. */
  readonly id: number;
  readonly steps: readonly Step[];
  readonly anchor: Step;
}

/** One slice reads no more of a large corpus. */
const MOST_READ = 500;
/** Of the calls of one function in a sequence, only the last few are taken. */
const MOST_REPEATS = 2;

function callsIn(json: string): CorpusCall[] {
  const [steps, hash] = [JSON.parse(json) as Step[], hashOf(json)];
  return [...groupBy(steps, ({ op }) => op).values()]
    .flatMap((calls) => calls.slice(-MOST_REPEATS))
    .map((anchor) => ({ id: (hash + Math.imul(anchor.id, 0x9e37_79b1)) >>> 0, steps, anchor }));
}

export class CorpusCalls {
  /** By the rule's key: the ids of the calls that it was handed in this slice. */
  readonly given = new Map<string, number[]>();
  private readonly waiting = new Map<string, CorpusCall[]>();
  private byFunction: ReadonlyMap<string, readonly CorpusCall[]> | undefined;

  constructor(
    private readonly corpus: readonly string[],
    private readonly before: PoolGroup['given'],
    private readonly random: Random,
  ) {}

  private newTo({ key, members: [op = ''] }: Pick<Rule, 'key' | 'members'>): CorpusCall[] {
    this.byFunction ??= groupBy(
      this.random.shuffled(this.corpus).slice(0, MOST_READ).flatMap(callsIn),
      ({ anchor }) => anchor.op,
    );
    const known = new Set(this.before.get(key));
    return this.random.shuffled(this.byFunction.get(op)?.filter(({ id }) => !known.has(id)) ?? []);
  }

  /** Undefined once the rule has had them all. */
  next(rule: Pick<Rule, 'key' | 'members'>): CorpusCall | undefined {
    const waiting = this.waiting.get(rule.key) ?? this.newTo(rule);
    this.waiting.set(rule.key, waiting);
    const call = waiting.pop();
    if (call) this.given.set(rule.key, [...(this.given.get(rule.key) ?? []), call.id]);
    return call;
  }
}
