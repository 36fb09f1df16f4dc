// The examples that --help shows.
import type { CommandUnknownOpts } from '@commander-js/extra-typings';

/** By command. The first of each also stands in the main help. */
export const EXAMPLES: Readonly<Record<string, readonly (readonly [string, string])[]>> = {
  run: [
    ['run', 'write a suite for the library in this folder, or extend it'],
    ['run --time 10m --framework gtest', 'search for longer, and write for GoogleTest'],
  ],
  check: [
    ['check', 'run that suite after a change'],
    ['check --update', 'accept the values that you meant to change'],
  ],
  diff: [
    ['diff HEAD', 'show what your uncommitted changes do'],
    ['diff origin/main --fail-on broken', 'in CI, fail only on a broken contract or a crash'],
  ],
  witness: [['witness --report "pop gives the wrong item"', 'from a report to a program']],
  unit: [['unit --focus src/queue.c', 'unit tests for one file']],
  worker: [['worker --queue redis://HOST', 'work for the commands that are given the same --queue']],
  triage: [['triage ID --known --why "see the tracker"', 'stop a finding from failing the run']],
};

function listing(examples: readonly (readonly [string, string])[]): string {
  const width = Math.max(...examples.map(([typed]) => typed.length));
  return ['\nExamples:', ...examples.map(([typed, purpose]) => `  holdfast ${typed.padEnd(width)}  ${purpose}`)].join(
    '\n',
  );
}

export function addExamples(program: CommandUnknownOpts): void {
  program.addHelpText('after', listing(Object.values(EXAMPLES).flatMap((each) => each.slice(0, 1))));
  for (const command of program.commands) {
    const own = EXAMPLES[command.name()];
    if (own) command.addHelpText('after', listing(own));
  }
}
