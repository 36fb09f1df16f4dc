// Makes messages for one type of writer, and tells whether their values come back.
import type { Callable } from '../../../program/api-spec.js';
import { binary, literal, valueAt } from '../../../program/expression.js';
import { type Arg, number, refIn, type Step, text } from '../../../program/sequence.js';
import { type MessageLaw, writeThenRead } from '../../../relations/kinds/write-read.js';
import { isPut, type PutAndGet, sharedPosition } from '../../../relations/messages/pairs.js';
import { type Wire } from '../../../relations/messages/wire.js';
import type { BaseSequence } from '../../../relations/relation-test.js';
import type { ApiTraits } from '../../../relations/traits.js';
import { messageBase, messageSteps, putting, type Writing } from '../../oracles/message-bases.js';
import type { Learning } from '../learning.js';
import { runSupposals } from '../supposals.js';

/** How many of each are tried. */
export const MOST = { writers: 6, readers: 4, probes: 3, gets: 4, wires: 1500, puts: 40, rivals: 12, mixed: 8 };
export const CASES = { rival: 8, survey: 24 };
/** A short message takes no more bytes than this, so a larger figure is not its size. */
const SHORT = 200;

export interface MessageCase {
  readonly law: MessageLaw;
  readonly base: BaseSequence | undefined;
  readonly isShort?: boolean;
}

export class MessageTrials {
  readonly traits: ApiTraits;
  readonly puts: readonly Callable[];
  private readonly shortBases = new Map<string, BaseSequence | undefined>();

  constructor(
    readonly learning: Learning,
    readonly writer: string,
  ) {
    this.traits = learning.oracles.traits;
    this.puts = this.traits
      .on(writer)
      .filter((each) => isPut(this.traits, each))
      .slice(0, MOST.puts);
  }

  private baseOf(steps: readonly Step[], put: string): BaseSequence | undefined {
    const anchor = steps.findLast(({ op }) => op === put);
    return anchor && { steps, anchor: anchor.id, salt: 0 };
  }

  writing(pair: PutAndGet, writings: readonly Writing[]): BaseSequence | undefined {
    const steps = [0, 1, 2].reduce<Step[]>(
      (made) => (made.length > 0 ? made : messageSteps(this.traits, this.learning.generator, writings)),
      [],
    );
    return this.baseOf(steps, pair.put);
  }

  /** A small value that any pair of its kind can carry, and that differs with `turn`. */
  sample(pair: PutAndGet, turn: number): Writing {
    const { contract, params } = this.traits.spec.get(pair.put);
    const [kind, type] = [contract.roles[pair.value]?.kind, params[pair.value]?.type];
    const isTruth = type?.kind === 'int' && type.base === '_Bool';
    const value: Arg =
      kind === 'array'
        ? { kind, items: [3, 20 + turn].map(number) }
        : kind === 'bytes'
          ? text('word'.padEnd(4 + turn, 's'))
          : number(isTruth ? turn % 2 : 37 + 22 * turn);
    return putting(this.traits, pair, value, 7 + turn, 1 + turn);
  }

  /** Two values, so that a property which keeps only the last is no pair. */
  short(wire: Wire, pair: PutAndGet): MessageCase {
    const key = `${pair.put} ${pair.value} ${sharedPosition(this.traits, pair)}`;
    if (!this.shortBases.has(key))
      this.shortBases.set(
        key,
        this.writing(
          pair,
          [0, 1].map((turn) => this.sample(pair, turn)),
        ),
      );
    return { law: { wire, pairs: [pair] }, base: this.shortBases.get(key), isShort: true };
  }

  /** One value, with this width or key. */
  single(wire: Wire, pair: PutAndGet, value: Arg, shared: number): MessageCase {
    return { law: { wire, pairs: [pair] }, base: this.writing(pair, [putting(this.traits, pair, value, shared, 1)]) };
  }

  varied(law: MessageLaw, count: number): MessageCase[] {
    return Array.from({ length: count }, () => ({
      law,
      base: this.baseOf(messageBase(this.traits, this.learning.generator, law), law.pairs[0].put),
    }));
  }

  /** For each attempt, whether the value came back. Undefined where the rule did not apply. */
  async outcomes(attempts: readonly MessageCase[]): Promise<(boolean | undefined)[]> {
    const runs = await runSupposals(
      this.learning,
      attempts.map(({ law, base, isShort }) => ({
        base,
        supposal(test) {
          const size = refIn(writeThenRead(test, law).size);
          if (isShort && size) test.check('size', binary(valueAt(size), '<=', literal(SHORT)));
        },
      })),
    );
    return runs.map((run) =>
      run?.broken.length ? false : run?.held.some(({ label }) => label === 'value') || undefined,
    );
  }

  async share(attempts: readonly MessageCase[]): Promise<number> {
    const judged = (await this.outcomes(attempts)).filter((each) => each !== undefined);
    return judged.length < attempts.length / 4 ? 0 : judged.filter(Boolean).length / judged.length;
  }

  async passing<T>(items: readonly T[], attempt: (item: T) => MessageCase): Promise<T[]> {
    const outcomes = await this.outcomes(items.map(attempt));
    return items.filter((_, index) => outcomes[index]);
  }
}
