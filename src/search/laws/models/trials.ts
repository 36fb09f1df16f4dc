// Runs histories, and tells what became of the calls that were on trial in them if a guess is taken as true.
import { withCleanup } from '../../../program/lifetimes.js';
import type { Trace } from '../../../program/observation.js';
import { allSteps, keyOf, MAX_STEPS, type Step } from '../../../program/sequence.js';
import { firstMisuse } from '../../../program/validate.js';
import type { Upshot } from '../../../relations/models/meaning.js';
import type { Convention, ReferenceModel } from '../../../relations/models/model.js';
import { type Comparing, Replay } from '../../../relations/models/replay.js';
import { isPeer } from '../../../relations/models/requests.js';
import { commit, effectOf, refused, situationOf, type World } from '../../../relations/models/simulate.js';
import { type Reply, answersOf, type Call, transcribe } from '../../../relations/models/transcript.js';
import type { Learning } from '../learning.js';
import { readersOf } from './history.js';
import type { Conjecture } from './operands.js';

export interface PlannedRun {
  readonly steps: readonly Step[];
  /** The steps whose meaning is in question. */
  readonly tried?: readonly (Step | undefined)[];
}

export interface Specimen {
  readonly calls: readonly Call[];
  readonly trace: Trace;
  readonly tried: ReadonlySet<Step | undefined>;
}

export type Departure = Pick<Convention, 'refuses' | 'overflow'>;

/** One call on trial. */
export interface TriedCall {
  readonly specimen: Specimen;
  readonly situation: string;
  readonly effect: Upshot;
  /** The number of rows after it. */
  readonly size: number;
  readonly answers: readonly Reply[];
  /** It returned, and the contents then read as the guess says. */
  isSound: boolean;
  /** How many of the other queries after it answered otherwise. */
  doubts: number;
}

export async function runAll(
  learning: Learning,
  type: string,
  experiments: readonly PlannedRun[],
): Promise<Specimen[]> {
  const { traits, strict } = learning.oracles;
  const valid = experiments.flatMap(({ steps, tried }) => {
    const transcript = transcribe(traits, type, steps);
    if (!transcript || firstMisuse(strict, transcript.steps)) return [];
    const sequence = withCleanup(strict, transcript.steps);
    return allSteps(sequence).length <= MAX_STEPS ? [{ sequence, calls: transcript.calls, tried: new Set(tried) }] : [];
  });
  const traces = await learning.trace(valid.map(({ sequence }) => sequence));
  return valid.flatMap(({ calls, tried }, index) => (traces[index] ? [{ calls, tried, trace: traces[index] }] : []));
}

export function comparingsIn(model: ReferenceModel, { calls, trace }: Pick<Specimen, 'calls' | 'trace'>): Comparing[] {
  const replay = new Replay(model, trace);
  return calls.flatMap((call) => replay.follow(call) ?? []);
}

export const holdsIn = (model: ReferenceModel, specimen: Specimen): boolean =>
  comparingsIn(model, specimen).every(({ mismatch }) => !mismatch);

/** Follows specimens under one model, with one guess after another. */
export class Trials {
  /** By specimen: the index of its first call on trial, and the objects before that. */
  private readonly openings = new Map<Specimen, readonly [number, World]>();
  private readonly readers;

  /** What seems to be the room that is left may be only that of a ring's first block. So it is trusted only `forLimits`. */
  constructor(
    readonly model: ReferenceModel,
    forLimits = false,
  ) {
    const readers = readersOf(model).filter(({ meaning }) => forLimits || meaning.reads !== 'room');
    this.readers = new Set([
      model.behaviours[0],
      ...readers,
      ...model.behaviours.filter(({ method }) => method.cursor),
    ]);
  }

  private openingOf(specimen: Specimen): readonly [number, World] {
    const known = this.openings.get(specimen);
    if (known) return known;
    const first = specimen.calls.findIndex(({ step }) => specimen.tried.has(step));
    const replay = new Replay(this.model, specimen.trace);
    for (const call of specimen.calls.slice(0, first)) replay.follow(call);
    const opening = [first < 0 ? specimen.calls.length : first, replay.world] as const;
    this.openings.set(specimen, opening);
    return opening;
  }

  /** With no guess, the calls are taken to change nothing. `way` says how those in an edge case depart from the guess. */
  attempts(specimen: Specimen, guess: Conjecture | undefined, way: Departure = {}): TriedCall[] {
    const [first, before] = this.openingOf(specimen);
    const replay = new Replay(this.model, specimen.trace, new Map(before));
    const attempts: TriedCall[] = [];
    for (const call of specimen.calls.slice(first)) {
      const last = attempts.at(-1);
      if (!specimen.tried.has(call.step)) {
        // A guess that loses track of a handle escapes the lookups by it.
        const handle = call.args.find((arg, at) => isPeer(arg) && call.method.inputs[at]?.sort !== 'peer');
        const handles = call.subject && replay.world.get(keyOf(call.subject))?.handles;
        if (last && isPeer(handle) && !handles?.has(keyOf(handle)))
          return attempts.with(-1, { ...last, isSound: false });
        const compared = replay.follow(call);
        if (!last || !compared?.mismatch) continue;
        if (!this.readers.has(compared.behaviour)) last.doubts++;
        else return [...attempts.slice(0, -1), { ...last, isSound: false }];
        continue;
      }
      const answers = answersOf(call, specimen.trace);
      const subject = call.subject && replay.world.get(keyOf(call.subject));
      if (answers === 'skipped' || !subject) continue;
      const meant = guess ? effectOf(this.model, guess, call, replay.world) : { tag: 'none' };
      if (!meant && guess?.meaning.changes) break;
      if (!meant) continue;
      const own = guess && way.overflow ? effectOf(this.model, guess, call, replay.world, way.overflow) : undefined;
      const effect = way.refuses && meant.edge !== undefined ? refused(meant) : (own ?? meant);
      const [isSound, size] = [answers !== 'failed', (effect.rows ?? subject.rows).length];
      attempts.push({
        specimen,
        situation: situationOf(meant),
        effect,
        size,
        answers: answers === 'failed' ? [] : answers,
        isSound: isSound || !guess,
        doubts: 0,
      });
      if (!isSound) break;
      if (guess) commit(replay.world, call, effect, call.step);
    }
    return attempts;
  }
}
