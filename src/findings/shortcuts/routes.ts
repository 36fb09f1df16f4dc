// Runs a sequence by both routes through one condition: as the library has it, and forced the long way.
import type { Tracer } from '../../exec/harness/batcher.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { Divergence } from '../../program/divergence.js';
import { hasFailed } from '../../program/failure.js';
import type { Mutant } from '../../program/mutant.js';
import { resultOf, type Trace } from '../../program/observation.js';
import type { Sequence } from '../../program/sequence.js';
import type { OracleSet } from '../../search/oracles/oracle-set.js';
import type { ShortcutSite } from '../../source/shortcut-sites.js';
import { disagreementIn } from '../builds/compare.js';
import { zeroed } from '../builds/tracers.js';

export type Shortcut = Mutant & ShortcutSite;

export interface BothRoutes {
  readonly usual: Trace;
  readonly long: Trace;
  /** It `expected` what the long way gives. */
  readonly difference?: Extract<Divergence, { kind: 'value' }>;
}

export class Routes {
  /** With no promises, since the edges of their observer calls would count as work. */
  readonly spec: ApiSpec;

  constructor(
    readonly oracles: OracleSet,
    /** Runs the build that has the switches. */
    readonly runner: Tracer,
    private readonly neverPin: ReadonlySet<string>,
  ) {
    this.spec = oracles.intended.map(({ contract }) => ({ ...contract, ensures: [] }));
  }

  forcing({ id }: Shortcut): Tracer {
    return {
      trace: (spec, sequences, options) =>
        this.runner.trace(
          spec,
          sequences.map((each) => ({ ...each, mutant: id })),
          options,
        ),
    };
  }

  compare(sequence: Sequence, usual: Trace, long: Trace): BothRoutes {
    const found = disagreementIn(this.spec, sequence, [long, usual], this.neverPin);
    // Another algorithm may well call a comparator or an allocator more often.
    const isResult = found?.kind === 'value' && found.place !== 'calls' && found.place !== 'log';
    return { usual, long, difference: isResult ? found : undefined };
  }

  async both(shortcut: Shortcut, sequences: readonly Sequence[], alone = false): Promise<BothRoutes[]> {
    const filled = sequences.map(zeroed);
    const usuals = await this.runner.trace(this.spec, filled, { alone });
    const longs = await this.forcing(shortcut).trace(this.spec, filled, { alone });
    return sequences.flatMap((sequence, index) => {
      const [usual, long] = [usuals[index], longs[index]];
      return usual && long ? this.compare(sequence, usual, long) : [];
    });
  }

  /** A branch that makes a call fail is a check, and the long way merely lacks it. */
  isRefusal({ usual, difference }: BothRoutes): boolean {
    const step = difference?.step;
    const result = step && resultOf(usual, step.id);
    return step !== undefined && (result?.kind === 'thrown' || hasFailed(this.spec.get(step.op), result));
  }
}
