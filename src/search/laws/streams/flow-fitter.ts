// Tries changes to a flow on a few cases, and keeps the best flow so far. The true flow gives the most output while the
// cuts make no difference.
import type { FunctionType } from '../../../program/api.js';
import { functionOf } from '../../../program/callback.js';
import { named } from '../../../program/lexicon.js';
import { sumOf } from '../../../program/lists.js';
import { type Script } from '../../../program/sequence.js';
import { compareCuts } from '../../../relations/kinds/streamed.js';
import { type BaseSequence } from '../../../relations/relation-test.js';
import { type Flow, isFixed } from '../../../relations/streams/flow.js';
import type { FlowSource } from '../../../relations/streams/stream-case.js';
import type { Learning } from '../learning.js';
import { isUnbroken, replanned, type Sighting, sight, varietyOf } from './trials.js';

export interface Fit {
  readonly flow: Flow;
  readonly sightings: readonly Sighting[];
}

/**
 * What a different outcome earns and what a broken case costs, in bytes of output. A feed that tells how much it took
 * earns more, since ignoring that would get further, by going on past errors. So does a finish that is named as one,
 * since another call may give more, such as a copy of the input.
 */
const WORTH = { variety: 20, broken: 60, counted: 1.4, named: 2 };
/** Far more output than input is the rest of a buffer, whose count was misread as the room that is left. */
const MOST_OUTPUT = 1000;
/** The share of cases that small buffers or empty pieces must pass, to count as allowed. */
const ALLOWED = 0.75;

export class FlowFitter {
  /** Whether some flow gave output that the cuts changed in most cases. */
  mayBeFramed = false;
  best: Fit;

  constructor(
    readonly learning: Learning,
    readonly bases: readonly BaseSequence[],
    flow: Flow,
    readonly source?: FlowSource,
  ) {
    this.best = { flow, sightings: [] };
  }

  get flow(): Flow {
    return this.best.flow;
  }

  async see(flow: Flow, bases = this.bases): Promise<Fit> {
    const law = { flow, source: this.source, views: ['events'] };
    return { flow, sightings: await sight(this.learning, bases, (test) => compareCuts(test, law)) };
  }

  private score({ flow, sightings }: Fit): number {
    const unbroken = sightings.filter(isUnbroken);
    // A status of 0 that is misread as a count makes a run stall, and such runs are not compared.
    const moving = unbroken.filter(({ taken }) => taken > 0);
    const { op = '', flag } = flow.finish ?? {};
    const weight = named('finishes', flag?.kind === 'constant' ? flag.names.join('_') : op) ? WORTH.named : 1;
    const isCounted = !isFixed(this.learning.oracles.traits, flow.finish);
    const gain =
      unbroken.length +
      sumOf(moving, ({ size, taken }) => taken + (isCounted && size < MOST_OUTPUT + 6 * taken ? weight * size : 0)) +
      WORTH.variety * varietyOf(moving, ({ mark, broken }) => (broken.has('events') ? undefined : mark));
    return gain * (flow.feed.taken ? WORTH.counted : 1) - WORTH.broken * (sightings.length - unbroken.length);
  }

  /** Takes the first of the changes that score highest. With `isForced`, it does even if none is a gain. */
  async improve(changes: readonly Partial<Flow>[], isForced = false): Promise<void> {
    const { flow } = this;
    for (const [index, change] of changes.entries()) {
      const fit = await this.see({ ...flow, ...change });
      this.mayBeFramed ||= fit.sightings.filter(({ broken }) => broken.has('output')).length > this.bases.length / 2;
      if (this.score(fit) > this.score(this.best) || (isForced && index === 0)) this.best = fit;
    }
  }

  /** Takes the flow with which most cases pass under `plan`, if enough do. */
  async allow(flows: readonly Flow[], plan: Parameters<typeof replanned>[1], share = ALLOWED): Promise<boolean> {
    const bases = this.bases.map((base) => replanned(base, plan));
    const passing = ({ sightings }: Fit): number =>
      sightings.filter((each) => isUnbroken(each) && each.held.has('output')).length;
    const passed = async (flow: Flow, cases: readonly BaseSequence[]): Promise<number> => {
      const law = { flow, source: this.source };
      return passing({ flow, sightings: await sight(this.learning, cases, (test) => compareCuts(test, law)) });
    };
    const usual = await passed(this.flow, this.bases);
    let [chosen, most]: [Flow | undefined, number] = [undefined, Math.max(0, share * usual - 0.5)];
    for (const flow of flows) {
      const count = most < usual ? await passed(flow, bases) : 0;
      if (count > most) [chosen, most] = [flow, count];
    }
    if (chosen) this.best = { ...this.best, flow: chosen };
    return chosen !== undefined;
  }

  /** The types of the callbacks that the bases pass, and that can behave so. */
  callbacksWith(script: Script): FunctionType[] {
    return this.bases.flatMap(({ steps }) =>
      steps.flatMap(({ op, args }) => {
        const { params, contract } = this.learning.oracles.strict.get(op);
        return params.flatMap(({ type }, index) => {
          const role = contract.roles[index];
          const isPassed = args[index]?.kind === 'callback' && role?.kind === 'callback';
          return (isPassed && role.scripts.includes(script) && functionOf(type)) || [];
        });
      }),
    );
  }

  get hasOutput(): boolean {
    return this.best.sightings.some(({ size }) => size > 0);
  }
}
