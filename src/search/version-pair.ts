// Runs sequences against two versions of a library, and tells real differences from noise.
import { type Divergence, divergence } from '../program/divergence.js';
import type { ApiSpec } from '../program/api-spec.js';
import { describeObserved, type Trace } from '../program/observation.js';
import { keyOf, type Sequence } from '../program/sequence.js';
import type { Runner } from '../exec/harness/runner.js';

export interface Difference {
  readonly divergence: Divergence;
  readonly base: Trace;
  readonly head: Trace;
}

/** runtime/interpreter.c fills buffers with this in a disturbed run. */
const DISTURBED_FILL = '\xa5';

/**
 * Whether the older version gives the same value in a disturbed run. If not, the value is undefined, and no difference
 * in it counts.
 */
function isSteady(found: Divergence, usual: Trace, disturbed: Trace): boolean {
  if (disturbed.ending !== usual.ending) return false;
  if (found.kind === 'ending') return true;
  const { place, expected } = found;
  if (typeof place === 'string')
    return (
      usual.callbackLog === disturbed.callbackLog &&
      usual.callbackCalls === disturbed.callbackCalls &&
      usual.collected === disturbed.collected
    );
  const [a, b] = [usual.values.get(keyOf(place)), disturbed.values.get(keyOf(place))];
  if (expected.kind !== 'slice' || b?.kind !== 'bytes') return describeObserved(a) === describeObserved(b);
  return Array.from(expected.text).every((byte, index) => {
    const other = b.text[expected.at + index] ?? DISTURBED_FILL;
    return other === byte || (byte === '\0' && other === DISTURBED_FILL);
  });
}

/** A message may name the folder in which its version was built. */
const namesBuild = (found: Divergence, { values }: Trace): boolean => {
  const seen = found.kind === 'value' && typeof found.place !== 'string' ? values.get(keyOf(found.place)) : undefined;
  return seen !== undefined && 'text' in seen && /\/builds\/[\da-f]{16}\//.test(seen.text);
};

export class VersionPair {
  constructor(
    readonly spec: ApiSpec,
    readonly base: Runner,
    readonly head: Runner,
  ) {}

  /** The same with the versions exchanged. */
  get reversed(): VersionPair {
    return new VersionPair(this.spec, this.head, this.base);
  }

  /** Runs each alone on both versions, both plainly and disturbed, and gives the differences that show both times. */
  async confirm(sequences: readonly Sequence[]): Promise<(Difference | undefined)[]> {
    const { spec } = this;
    if (sequences.length === 0) return [];
    const both = (disturbed: boolean): Promise<Trace[][]> =>
      Promise.all([this.base, this.head].map((runner) => runner.trace(spec, sequences, { alone: true, disturbed })));
    const [bases = [], heads = []] = await both(false);
    const [otherBases = [], otherHeads = []] = await both(true);
    return sequences.map((sequence, index) => {
      const [base, head, otherBase, otherHead] = [bases[index], heads[index], otherBases[index], otherHeads[index]];
      if (!base || !head || !otherBase || !otherHead) return undefined;
      const found = divergence(spec, sequence, base, head);
      const isReal =
        found &&
        isSteady(found, base, otherBase) &&
        !namesBuild(found, base) &&
        divergence(spec, sequence, otherBase, otherHead);
      return isReal ? { divergence: found, base, head } : undefined;
    });
  }
}
