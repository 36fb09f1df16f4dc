// What a coordinator knows of its workers and its server, what it tells the user of them, and when it gives up.
import { plural } from '../program/words.js';
import { sumOf } from '../program/lists.js';
import { QueueError } from '../system/errors.js';
import type { QueueAddress } from './address.js';
import { type Identity, mismatch } from './job.js';
import type { Peer } from './peers.js';

/**
 * A missing server or worker is reported after so many heartbeats. They are counted instead of time, since a busy
 * coordinator would take its own delay for the server's.
 */
const QUIET_BEATS = 2;
const MOST_NAMED = 4;

function listed(items: readonly string[], separator = ', '): string {
  const rest = items.length > MOST_NAMED ? [`and ${items.length - MOST_NAMED} more`] : [];
  return [...items.slice(0, MOST_NAMED), ...rest].join(separator);
}

export class WorkerMonitor {
  private present: readonly Peer[] = [];
  /** The names of all workers that were able to take part. */
  readonly seen = new Set<string>();
  /** The setups that some worker has built. */
  readonly built = new Set<string | undefined>();
  private readonly reported = new Set<string>();
  private silentBeats = 0;
  private unservedBeats = 0;

  constructor(
    private readonly address: QueueAddress,
    private readonly own: Pick<Peer, 'name' | 'identity'>,
    private readonly note: (line: string) => void,
  ) {}

  private refusalOf(identity: Identity, declined: Peer['declined'], setup: string | undefined): string | undefined {
    const failure = declined.find((each) => each.from === this.own.name && each.setup === setup);
    return mismatch(identity, this.own.identity) ?? failure?.reason;
  }

  /** The workers that can run the tasks of `setup`, or with none, those that match this coordinator. */
  workers(setup?: string): Peer[] {
    return this.present.filter(({ identity, declined }) => this.refusalOf(identity, declined, setup) === undefined);
  }

  cores(setup?: string): number {
    return sumOf(this.workers(setup), ({ slots }) => slots);
  }

  get figures(): string {
    if (this.silentBeats > QUIET_BEATS) return 'the queue does not answer';
    return `${plural(this.workers().length, 'worker')}, ${plural(this.cores(), 'core')}`;
  }

  private refusals(setup: string | undefined): string[] {
    return this.present.flatMap(({ name, identity, declined }) => {
      const refusal = this.refusalOf(identity, declined, setup);
      return refusal === undefined ? [] : `Worker ${name} declines: ${refusal}`;
    });
  }

  /** Call it with the workers that each answered heartbeat gives. */
  update(present: readonly Peer[]): void {
    const names = (): string[] => this.workers().map(({ name }) => name);
    const before = new Set(names());
    if (this.silentBeats > QUIET_BEATS) this.note('The queue answers again');
    [this.present, this.silentBeats] = [present, 0];
    const joined = names().filter((name) => !before.delete(name));
    for (const name of joined) this.seen.add(name);
    for (const { name, declined } of present)
      if (declined.some(({ from }) => from === this.own.name)) this.seen.delete(name);
    if (joined.length > 0) this.note(`${plural(joined.length, 'worker')} joined: ${listed(joined)}`);
    if (before.size > 0) this.note(`${plural(before.size, 'worker')} left: ${listed([...before])}`);
    const setups = new Set(present.flatMap(({ declined }) => declined.map(({ setup }) => setup)));
    for (const refusal of [undefined, ...setups].flatMap((setup) => this.refusals(setup))) {
      if (!this.reported.has(refusal)) this.note(refusal);
      this.reported.add(refusal);
    }
  }

  /** Call it every second, with the setups whose tasks are waiting. Gives an error after `patience` seconds in vain. */
  tick(setups: readonly (string | undefined)[], patience: number): QueueError | undefined {
    const { shown } = this.address;
    if (this.silentBeats++ === QUIET_BEATS)
      this.note(`The queue at ${shown} does not answer. Waiting up to ${patience} s for it`);
    if (this.silentBeats > QUIET_BEATS)
      return setups.length > 0 && this.silentBeats > patience
        ? new QueueError(
            `The queue at ${shown} has not answered for ${patience} s.`,
            'Start it again, and run the same command to go on.',
          )
        : undefined;
    const starved = setups.filter((setup) => this.workers(setup).length === 0);
    this.unservedBeats = starved.length > 0 ? this.unservedBeats + 1 : 0;
    const [setup] = starved;
    const hasAllFailed = starved.some((each) => !this.built.has(each)) && this.workers().length > 0;
    if (this.unservedBeats === QUIET_BEATS && !hasAllFailed)
      this.note(`No worker is there for this job at ${shown}. Waiting up to ${patience} s for one`);
    if (this.unservedBeats <= (hasAllFailed ? QUIET_BEATS : patience)) return undefined;
    const refusals = this.refusals(setup);
    return refusals.length > 0
      ? new QueueError(
          `No worker can do this job.\n${listed(refusals, '\n')}`,
          'Give the workers the same Holdfast and clang, and all that the build needs.',
        )
      : new QueueError(
          `No worker is connected to ${shown}.`,
          'Start `holdfast worker --queue URL` on each machine, or wait for longer with --queue-wait.',
        );
  }
}
