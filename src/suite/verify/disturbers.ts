import { PLAIN } from '../../exec/programs/protocol.js';
import type { TestProgram } from '../../exec/programs/program.js';

/** Fewer failures than this are more likely the victims' own weakness, and cost only those assertions. */
const EPIDEMIC = 4;
const MOST_DISTURBERS = 6;

/** The one item among `before` that `upsets` by itself, if one is enough. */
export async function culpritAmong<T>(
  upsets: (before: readonly T[]) => Promise<boolean>,
  before: readonly T[],
): Promise<T | undefined> {
  if (before.length <= 1) return (await upsets(before)) ? before[0] : undefined;
  const later = before.slice(before.length >> 1);
  return culpritAmong(upsets, (await upsets(later)) ? later : before.slice(0, before.length >> 1));
}

/** The tests after which others, sound by themselves, crash, block or fail in numbers. `passes` tells whether the rest then all pass. */
export async function disturbersIn(
  program: TestProgram,
  order: readonly string[],
  env?: Readonly<Record<string, string>>,
): Promise<{ disturbers: string[]; passes: boolean }> {
  const disturbers: string[] = [];
  while (disturbers.length < MOST_DISTURBERS) {
    const left = order.filter((name) => !disturbers.includes(name));
    const { kind, output } = await program.run({ tests: left, env, stacks: 'unnamed' });
    if (kind === 'passed') return { disturbers, passes: true };
    const { failures, isComplete, started } = PLAIN.read(output);
    const failed = [...new Set(failures.map(({ test }) => test))];
    const victim = failed.length >= EPIDEMIC ? failed[0] : isComplete ? undefined : started.at(-1);
    if (victim === undefined) break;
    const upsets = async (before: readonly string[]): Promise<boolean> => {
      const seen = PLAIN.read((await program.run({ args: [...before, victim], env, stacks: 'unnamed' })).output);
      return !seen.isComplete || seen.failures.some(({ test }) => test === victim);
    };
    const culprit = (await upsets([])) ? undefined : await culpritAmong(upsets, left.slice(0, left.indexOf(victim)));
    if (culprit === undefined) break;
    disturbers.push(culprit);
  }
  return { disturbers, passes: false };
}
