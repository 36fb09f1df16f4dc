// Shrinks the differences that a search found, each to the least that still shows it, and weighs them.
import { type Divergence, divergence } from '../../program/divergence.js';
import { withCleanup } from '../../program/lifetimes.js';
import { ENDINGS, isComplete, settle, type Trace } from '../../program/observation.js';
import { allSteps, MAX_STEPS, type Sequence } from '../../program/sequence.js';
import { libertiesIn } from '../../search/oracles/irregular.js';
import type { Violation } from '../../search/oracles/violation-log.js';
import type { Difference, VersionPair } from '../../search/version-pair.js';
import { isBadEnding } from '../finding.js';
import { reduceBadEnding, type Reproducer, shrunk, type TriageContext } from '../reduce.js';
import { type Weighing, weigh } from '../weigh.js';

export type ShrunkDifference = Difference & Weighing & { readonly sequence: Sequence };

/** Whether the steps after the differing one can go. Not for a buffer, which a later call may fill, nor for a leak. */
export const endsAt = (found: Divergence): boolean =>
  found.kind === 'ending'
    ? found.ending !== 'leak' && found.ending !== 'misuse'
    : typeof found.place !== 'string' && found.expected.kind !== 'slice';

/** Shrinks for as long as the same function differs, in a value or in how it ends. */
function reduce(older: TriageContext, newer: TriageContext, violation: Violation): Promise<Reproducer | undefined> {
  const [spec, { kind, key, label }] = [older.oracles.intended, violation];
  const traceBoth = (sequence: Sequence): Promise<[Trace, Trace]> =>
    Promise.all([older.trace(sequence), newer.trace(sequence)]);
  const ifSpared = async (sequence: Sequence): Promise<Trace> => {
    const [base, head] = await traceBoth(sequence);
    return isComplete(base) && base.ending !== head.ending ? head : { ...head, ending: 'clean' };
  };
  // A comparison stops at the first value that differs, and may never get as far as a bad ending.
  if (isBadEnding(kind)) return reduceBadEnding({ ...newer, trace: ifSpared }, violation);
  return shrunk(older, violation, async (steps) => {
    const proposed = withCleanup(spec, steps);
    if (allSteps(proposed).length > MAX_STEPS) return undefined;
    const [base, head] = await traceBoth(proposed);
    const found = divergence(spec, proposed, base, head);
    const isSame = found?.kind === 'ending' ? found.ending === label : !ENDINGS.some((each) => each === label);
    if (!found || !isSame || (found.step.op !== key && endsAt(found))) return undefined;
    const ran = settle(proposed, base).steps;
    const kept = endsAt(found) && ran.includes(found.step) ? ran.slice(0, ran.indexOf(found.step) + 1) : ran;
    return { sequence: withCleanup(spec, kept), focus: found.step, base: { ...violation, steps: kept } };
  });
}

/** Those of the violations that show a difference: logged differences, and bad endings that `older` is spared. */
export async function shrinkDifferences(
  versions: VersionPair,
  [older, newer]: readonly [TriageContext, TriageContext],
  violations: readonly Violation[],
): Promise<ShrunkDifference[]> {
  const { spec } = versions;
  const reproducers = await Promise.all(violations.map((each) => reduce(older, newer, each)));
  const differences: ShrunkDifference[] = [];
  for (const [index, { kind, steps }] of violations.entries()) {
    const least = reproducers[index]?.sequence;
    if (!least && isBadEnding(kind)) continue;
    // Shrinking runs many sequences in one process, where they can disturb each other. So the original is the fallback.
    for (const sequence of [least ?? [], withCleanup(spec, steps)].flat()) {
      const [difference] = await versions.confirm([sequence]);
      if (!difference) continue;
      const weighing = weigh('difference', libertiesIn(spec, sequence.steps));
      differences.push({ ...difference, ...weighing, sequence: settle(sequence, difference.base) });
      break;
    }
  }
  return differences;
}
