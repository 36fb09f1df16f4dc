// Passes a null where a report of a crash suggests one. A search does not, once an experiment has crashed on it.
import { replaceArg } from '../program/edit.js';
import { NULL, weightOf } from '../program/sequence.js';
import { type Aim, NEARNESS, nearnessOf } from '../search/aim/aim.js';
import type { Violation } from '../search/oracles/violation-log.js';
import { OutcomeChecker } from '../search/oracles/outcome-checker.js';
import type { Corpus } from '../search/corpus.js';
import type { TriageContext } from './reduce.js';

/** Sequences that are tried for each parameter. */
const MOST_TRIED = 6;

/** One violation for each parameter that crashes, from the lightest sequences that reach the aim. The context's spec must allow the nulls. */
export async function nullCrashes(context: TriageContext, { entries }: Corpus, aim: Aim): Promise<Violation[]> {
  const { spec } = context.oracles;
  const near = entries
    .filter(({ features }) => nearnessOf(aim, features) >= NEARNESS.function)
    .map(({ sequence }) => sequence)
    .sort((a, b) => weightOf(a) - weightOf(b));
  const tryOn = async (name: string, position: number): Promise<Violation[]> => {
    const checker = new OutcomeChecker(context.oracles);
    const sequences = near.flatMap(({ steps }) => {
      const at = steps.findLastIndex(({ op }) => op === name);
      const call = steps[at];
      return call ? { steps: [...steps.slice(0, at), replaceArg(spec, call, position, NULL)], cleanup: [] } : [];
    });
    for (const sequence of sequences.slice(0, MOST_TRIED)) {
      const traced = await context.trace(sequence);
      if (traced.ending === 'crash') checker.checkEnding(sequence, traced);
    }
    return checker.violationLog.groups().flat().slice(0, 1);
  };
  const found = await Promise.all(
    aim.favourites.flatMap((name) => spec.find(name)?.contract.nullable.map((index) => tryOn(name, index)) ?? []),
  );
  return found.flat();
}
