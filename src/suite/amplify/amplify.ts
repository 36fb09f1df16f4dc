// Test amplification. Coverage chooses sequences that run the code, and these changes make them notice more of what it does.
import type { Hints } from '../../contracts/usage.js';
import { Random } from '../../program/random.js';
import { renumber, type Sequence } from '../../program/sequence.js';
import type { Runner } from '../../exec/harness/runner.js';
import type { OracleSet } from '../../search/oracles/oracle-set.js';
import { catalogueOf } from '../../search/catalogue.js';
import { Generator } from '../../search/generator.js';
import { atBoundaries } from './boundaries.js';
import { withEffectsShown } from './effects.js';
import { atExtremes } from './extremes.js';
import { withFilesRead } from './files.js';
import { askedAsText } from './printed.js';
import { withSentinels } from './sentinels.js';
import { setAndRead } from './setters.js';
import { inPlainShapes } from './shapes.js';
import type { SequenceRun } from './amplifier.js';

interface Amplification {
  readonly oracles: OracleSet;
  readonly hints: Hints;
  readonly neverPin: ReadonlySet<string>;
  readonly seed: number;
  /** The most sequences to add of each sort: with extreme numbers, in plain shapes, with numbers that are stored, and with texts. */
  readonly room: number;
}

/** Its own stream of random numbers, apart from those of the search. */
const STREAM = 2 ** 30 + 2;

/** The sequences in their order, and then the added ones. */
export async function amplify(
  { oracles, hints, neverPin, seed, room }: Amplification,
  runner: Runner,
  chosen: readonly Sequence[],
): Promise<Sequence[]> {
  if (chosen.length === 0) return [];
  const { spec } = oracles;
  const generator = new Generator(catalogueOf(spec), new Random(seed, STREAM), { hints });
  const amplifier = { spec, oracles, runner, generator, neverPin };
  const run = (sequences: readonly Sequence[]): Promise<SequenceRun[]> =>
    runner.traceEach(
      spec,
      sequences.map((sequence) => ({ sequence })),
      { alone: true },
    );
  const runs = await run(chosen);
  const added = [...(await atExtremes(amplifier, runs, room)), ...(await inPlainShapes(amplifier, runs, room))];
  const boundaries = await atBoundaries(amplifier, runs, room / 2);
  added.push(...boundaries, ...(await setAndRead(amplifier, runs, room - boundaries.length)));
  added.push(...(await askedAsText(amplifier, runs, room / 2)));
  const shown = await withEffectsShown(amplifier, [...runs, ...added]);
  const preset = await withSentinels(amplifier, await run(shown));
  return (await withFilesRead(amplifier, preset)).map(({ sequence }) => renumber(sequence));
}
