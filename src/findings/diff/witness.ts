// The witness of a difference: a program that passes against one version and fails against the other.
import { printWitness } from '../../emit/witness.js';
import { HANG_SECONDS } from '../confirm.js';
import { sequenceTest } from '../finding.js';
import { repeatWitness, runWitness } from '../run-witness.js';
import { isFailure, type WitnessFailure, type WitnessOutcome } from '../witness-outcome.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { resultOf } from '../../program/observation.js';
import type { Pinned, SequenceTest } from '../../program/test-case.js';
import type { TestSite } from '../../exec/programs/site.js';
import type { ShrunkDifference } from './shrink.js';

/** The builds of two versions that witnesses are run against. Each has a folder of its own. */
export interface VersionSites {
  readonly passing: TestSite;
  readonly failing: TestSite;
  /** The failing version, built for coverage and without sanitizers. */
  readonly plain?: TestSite;
}

interface DifferenceWitness {
  readonly source: string;
  readonly needsSanitizers: boolean;
  /** What the sanitizers said, where the difference is in how it ends. */
  readonly report: string | undefined;
}

function testOf({ sequence, divergence, base }: ShrunkDifference): SequenceTest {
  const { step } = divergence;
  // Any other call that throws would end the program.
  const throws = sequence.steps.flatMap(({ id }): Pinned[] => {
    const expected = resultOf(base, id);
    const isFocus = divergence.kind === 'value' && divergence.expected.kind === 'thrown' && id === step.id;
    return expected?.kind === 'thrown' && !isFocus ? [{ ref: { step: id }, expected, ground: 'observed' }] : [];
  });
  const own = (): Pinned[] => {
    if (divergence.kind === 'ending') return [];
    const { place, expected, actual } = divergence;
    if (actual.kind === 'thrown' && expected.kind !== 'thrown') return [];
    return [
      {
        expected,
        ground: 'observed',
        ...(typeof place === 'string' ? { isStream: place === 'stream' } : { ref: place }),
      },
    ];
  };
  return sequenceTest(sequence, step.id, [...own(), ...throws]);
}

/** Undefined unless it passes and fails as it should, three times each. */
export async function witnessFor(
  spec: ApiSpec,
  difference: ShrunkDifference,
  sites: VersionSites,
  file: string,
  heading: readonly string[],
): Promise<DifferenceWitness | undefined> {
  const ending = difference.divergence.kind === 'ending' ? difference.divergence.ending : undefined;
  const source = printWitness(
    spec,
    sites.failing.library,
    testOf(difference),
    heading,
    ending === 'hang' || ending === 'excess' ? HANG_SECONDS : undefined,
    difference.base.ending === 'leak',
  );
  const fails = (outcome: WitnessOutcome): outcome is WitnessFailure => {
    if (ending === 'hang' || ending === 'leak') return outcome.kind === ending;
    if (outcome.kind === 'hang') return ending === 'excess';
    // A leak at the very end comes after the difference that the witness was to show.
    return isFailure(outcome) && !(outcome.kind === 'leak' && outcome.ranToEnd);
  };
  const witness = { file, source };
  const passed = await repeatWitness(sites.passing, witness, (outcome) => outcome.kind === 'passes');
  const failure = passed && (await repeatWitness(sites.failing, witness, fails));
  if (!failure) return undefined;
  const plain = sites.plain && ending === undefined ? await runWitness(sites.plain, witness) : undefined;
  const isMemoryFault = ending === 'crash' || ending === 'leak' || ending === 'misuse';
  return {
    source,
    needsSanitizers: isMemoryFault || plain?.kind === 'passes' || plain?.kind === 'skipped',
    report: isMemoryFault ? failure.reason : undefined,
  };
}
