// Runs the checks of a law that is only supposed, and so is no rule yet.
import { isComplete, type Trace } from '../../program/observation.js';
import { type Check } from '../../program/sequence.js';
import { tried } from '../../relations/relation.js';
import { type BaseSequence, type RelationTest } from '../../relations/relation-test.js';
import { derive } from '../../relations/rules.js';
import { checkVerdicts } from '../oracles/outcome-checker.js';
import type { Learning } from './learning.js';

export interface SupposalRun {
  readonly trace: Trace;
  readonly held: readonly Check[];
  readonly broken: readonly Check[];
}

/** Runs each case. One that does not apply, or does not run to its end, gives undefined. */
export async function runSupposals(
  learning: Learning,
  cases: readonly { readonly base: BaseSequence | undefined; readonly supposal: (test: RelationTest) => void }[],
): Promise<(SupposalRun | undefined)[]> {
  const sequences = cases.map(({ base, supposal }) => {
    const members = base?.steps.filter(({ id }) => id === base.anchor).map(({ op }) => op) ?? [];
    const rule = {
      key: '',
      relation: '',
      kind: { name: '' },
      statement: '',
      support: tried(),
      members,
      derive: supposal,
    };
    return base && derive(learning.oracles.traits, rule, base)?.sequence;
  });
  const traces = await learning.trace(sequences.filter((each) => each !== undefined));
  return sequences.map((sequence) => {
    const trace = sequence && traces.shift();
    return sequence && trace && isComplete(trace) && trace.thrown.length === 0
      ? { trace, ...checkVerdicts(sequence, trace) }
      : undefined;
  });
}
