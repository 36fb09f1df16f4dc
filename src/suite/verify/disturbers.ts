// Finds the tests of a compiled program that spoil those after them.
import { PLAIN } from '../../exec/programs/protocol.js';
import type { RunConditions, TestProgram } from '../../exec/programs/program.js';
import { culpritAmong } from './blame.js';

/** Fewer failed tests than this are more likely flaky themselves, and lose only those assertions. */
const MANY_FAILURES = 4;
const MOST_DISTURBERS = 6;

/** The tests after which others, sound by themselves, crash, block or fail in numbers. `passes` tells whether the rest then all pass. */
export async function disturbersIn(
  program: TestProgram,
  order: readonly string[],
  conditions: RunConditions,
): Promise<{ disturbers: string[]; passes: boolean }> {
  const disturbers: string[] = [];
  while (disturbers.length < MOST_DISTURBERS) {
    const left = order.filter((name) => !disturbers.includes(name));
    const { kind, output } = await program.run({ ...conditions, tests: left, stacks: 'unnamed' });
    if (kind === 'passed') return { disturbers, passes: true };
    const { failures, isComplete, started } = PLAIN.read(output);
    const failed = [...new Set(failures.map(({ test }) => test))];
    const victim = failed.length >= MANY_FAILURES ? failed[0] : isComplete ? undefined : started.at(-1);
    if (victim === undefined) break;
    const upsets = async (before: readonly string[]): Promise<boolean> => {
      const seen = PLAIN.read(
        (await program.run({ ...conditions, tests: [...before, victim], stacks: 'unnamed' })).output,
      );
      return !seen.isComplete || seen.failures.some(({ test }) => test === victim);
    };
    const culprit = (await upsets([])) ? undefined : await culpritAmong(upsets, left.slice(0, left.indexOf(victim)));
    if (culprit === undefined) break;
    disturbers.push(culprit);
  }
  return { disturbers, passes: false };
}
