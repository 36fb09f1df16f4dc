// The verdict on a comparison, which decides the exit code of `diff`.
import type { VersionComparison } from './result.js';

export interface DiffVerdict {
  /** The worst that was found. */
  readonly verdict: 'same' | 'different' | 'broken';
  /** Why it would mean little that nothing worse was found, as a sentence. */
  readonly inconclusive?: string;
}

function whyInconclusive(
  { isSameCode, interrupted, sequences, changed, untried }: VersionComparison,
  neverCall: ReadonlySet<string>,
): string | undefined {
  if (interrupted) return 'The search was interrupted.';
  if (!isSameCode && sequences.compared === 0)
    return 'No sequence was compared: the budget ran out first, or none runs to its end in BASE.';
  if (untried.length > 0)
    return `No valid call of ${untried.join(' or ')} was found. Describe the arguments in holdfast.contracts.toml, or use \`never_call\`.`;
  const callable = changed.filter(({ entries }) => entries.some((name) => !neverCall.has(name)));
  return callable.length > 0 && !changed.some(({ isReached }) => isReached)
    ? 'The search reached none of the functions that changed. Give it more time, or see `holdfast contracts`.'
    : undefined;
}

/** `neverCall` are the functions that BASE's own settings keep out of every search. */
export function verdictOf(comparison: VersionComparison, neverCall: ReadonlySet<string>): DiffVerdict {
  const all = [...comparison.differences, ...comparison.withheld, ...comparison.declarations];
  return {
    verdict: all.some(({ isBroken }) => isBroken) ? 'broken' : all.length > 0 ? 'different' : 'same',
    inconclusive: whyInconclusive(comparison, neverCall),
  };
}
