// Runs many numeric cases to a sequence, and gives what went into each call and what came out.
import type { Callable } from '../../../program/api-spec.js';

import { withCleanup } from '../../../program/lifetimes.js';
import { describeObserved, isComplete, resultOf, type Trace } from '../../../program/observation.js';
import { MAX_STEPS, type Step } from '../../../program/sequence.js';
import { firstMisuse } from '../../../program/validate.js';
import type { NumberSlot } from '../../../relations/numbers/formula.js';
import { hasRefused } from '../../../relations/numbers/judge.js';
import { type NumberReading, readParts } from '../../../relations/numbers/notations.js';
import { type CallLayout, observeCall, partAt } from '../../../relations/numbers/observe.js';
import { irregularity } from '../../oracles/irregular.js';
import type { Learning } from '../learning.js';
import { attempt, NumberCaseBuilder, type OperandSource } from './cases.js';
import { Draws } from './draws.js';
import type { Port } from './spell.js';

/** A way to call a function with numbers, and all that it may give. */
export interface CallShape extends CallLayout {
  readonly callable: Callable;
  readonly outputs: readonly NumberSlot[];
}

export interface NumberSample {
  /** Its place among the cases that were asked for. */
  readonly index: number;
  readonly operands: readonly NumberReading[];
  readonly mode: string;
  readonly length?: number;
  /** What the call returned. */
  readonly status: string;
  read(output: NumberSlot): NumberReading | undefined;
  hasRefused(output: NumberSlot): boolean;
}

interface BuiltCase {
  readonly steps: readonly Step[];
  sampleIn(trace: Trace): NumberSample[];
}

/** Leaves room for the cleanup. */
const PACK_STEPS = MAX_STEPS / 2;

export class NumberSampler {
  readonly draws: Draws;

  constructor(readonly learning: Learning) {
    this.draws = new Draws(learning.generator.random, learning.generator.hints.numbers);
  }

  private build(shape: CallShape, source: OperandSource, index: number, allows: Port['allows']): BuiltCase | undefined {
    const { traits, strict } = this.learning.oracles;
    const builder = new NumberCaseBuilder(traits, this.draws, index * MAX_STEPS);
    const planned = builder.prepare(shape.callable, shape, source, allows);
    const call = observeCall(builder, [...builder.steps], () => builder.add(planned), planned, shape);
    const refs = new Map(shape.outputs.map((output) => [output, call.after.partsOf(output)]));
    const { steps } = builder;
    if (steps.length > PACK_STEPS || firstMisuse(strict, steps)) return undefined;
    const sampleIn = (trace: Trace): NumberSample[] => {
      const [operands, known] = [call.operands(trace), new Map<NumberSlot, NumberReading | undefined>()];
      const read = (output: NumberSlot): NumberReading | undefined => {
        if (!known.has(output))
          known.set(
            output,
            readParts(output.notation, refs.get(output)?.map((ref) => partAt(trace, ref)) ?? [undefined]),
          );
        return known.get(output);
      };
      const { mode, length } = call;
      return operands
        ? [
            {
              index,
              operands,
              mode,
              length,
              read,
              hasRefused: (output) => hasRefused(call, output, trace),
              status: describeObserved(resultOf(trace, call.anchor.id)),
            },
          ]
        : [];
    };
    return { steps, sampleIn };
  }

  /** A case that crashes is left out, and the others of its sequence run again, for so many `rounds`. */
  async sample(
    shape: CallShape,
    sources: readonly OperandSource[],
    rounds: number,
    allows?: Port['allows'],
  ): Promise<NumberSample[]> {
    const { strict } = this.learning.oracles;
    let packs: BuiltCase[][] = [];
    let room = 0;
    for (const [index, source] of sources.entries()) {
      const built = attempt(() => this.build(shape, source, index, allows));
      if (!built) continue;
      // The cases of one shape differ in little but their numbers, so the first stands for all.
      if (packs.length === 0 && irregularity(strict, built.steps)) return [];
      if (built.steps.length > room) [packs, room] = [[...packs, []], PACK_STEPS];
      packs.at(-1)?.push(built);
      room -= built.steps.length;
    }
    const samples: NumberSample[] = [];
    for (let round = 0; round < rounds && packs.length > 0; round++) {
      const sequences = packs.map((pack) =>
        withCleanup(
          strict,
          pack.flatMap(({ steps }) => steps),
        ),
      );
      const traces = await this.learning.trace(sequences);
      packs = packs.flatMap((pack, at) => {
        const trace = traces[at];
        if (trace && isComplete(trace)) samples.push(...pack.flatMap((built) => built.sampleIn(trace)));
        const last = trace && !isComplete(trace) ? sequences[at]?.steps[trace.at] : undefined;
        const culprit = pack.findIndex(({ steps }) => last && steps.includes(last));
        return culprit < 0 ? [] : [pack.slice(0, culprit), pack.slice(culprit + 1)].filter(({ length }) => length > 0);
      });
    }
    return samples;
  }
}
