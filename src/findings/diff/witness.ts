// The witness of a difference: a program that passes against one version and fails against the other.
import { printWitness } from '../../emit/witness.js';
import { HANG_SECONDS } from '../confirm.js';
import { isBadEnding, sequenceTest } from '../finding.js';
import { repeatWitness, reproduce, type WitnessSites } from '../run-witness.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { resultOf } from '../../program/observation.js';
import { allSteps } from '../../program/sequence.js';
import type { Pinned, SequenceTest } from '../../program/test-case.js';
import type { ShrunkDifference } from './shrink.js';

/** The builds of the two versions. Each version has a folder of its own. */
export type VersionSites = Readonly<Record<'base' | 'head', WitnessSites>>;

/** Asserts what the first of the two runs gave. */
export function testOf({
  sequence,
  divergence,
  base,
}: Pick<ShrunkDifference, 'sequence' | 'divergence' | 'base'>): SequenceTest {
  // A call that throws in the older version would end the program, unless the throw is expected.
  const pinned = allSteps(sequence).flatMap(({ id }): Pinned[] => {
    const expected = resultOf(base, id);
    return expected?.kind === 'thrown' ? [{ ref: { step: id }, expected, ground: 'observed' }] : [];
  });
  if (divergence.kind === 'value' && divergence.expected.kind !== 'thrown' && divergence.actual.kind !== 'thrown') {
    const { place, expected } = divergence;
    const where = typeof place === 'string' ? { isStream: place === 'stream' } : { ref: place };
    pinned.unshift({ ...where, expected, ground: 'observed' });
  }
  return sequenceTest(sequence, divergence.step.id, pinned);
}

/** Undefined unless it passes and fails as it should, three times each. `report` is what the sanitizers said. */
export async function witnessFor(
  spec: ApiSpec,
  difference: ShrunkDifference,
  [passing, failing]: readonly [WitnessSites, WitnessSites],
  file: string,
  heading: readonly string[],
): Promise<{ source: string; needsSanitizers: boolean; report?: string } | undefined> {
  const ending = difference.divergence.kind === 'ending' ? difference.divergence.ending : 'clean';
  const seconds = ending === 'hang' || ending === 'excess' ? HANG_SECONDS : undefined;
  const isAbrupt = difference.base.ending === 'leak';
  const source = printWitness(spec, failing.sanitized.library, testOf(difference), heading, seconds, isAbrupt);
  const expected = isBadEnding(ending) ? ending : ending === 'misuse' ? 'crash' : 'any';
  const passed = await repeatWitness(passing.sanitized, { file, source }, (outcome) => outcome.kind === 'passes');
  const shown = passed && (await reproduce(failing, { file, source }, expected));
  const report = expected === 'crash' || expected === 'leak' ? shown?.failure.reason : undefined;
  return shown && { source, needsSanitizers: shown.needsSanitizers, report };
}
