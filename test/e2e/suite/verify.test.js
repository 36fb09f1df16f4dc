import { beforeAll, expect, test, vi } from 'vitest';
import { openSites } from '../../../src/pipeline/stages/build.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { draftTests } from '../../../src/suite/assert/draft.js';
import { verify } from '../../../src/suite/verify/verify.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { folderWith, progress } from '../../support/projects.js';
import { ProgramBuilder } from '../../../src/exec/programs/build.js';

let subject;
let sites;
beforeAll(async () => {
  const folder = folderWith({
    'die.h': 'int die_sides(void);\nint die_is_lucky(void);\n',
    'die.c':
      '#include "die.h"\nint die_sides(void) { return 6; }\nint die_is_lucky(void) { static int n; return ++n % 11 == 0; }\n',
  });
  subject = await openSubject({ folder, progress });
  sites = await openSites(subject, folderWith(), progress);
});

test('a result that differs only now and then is not pinned', async () => {
  const { spec, harness } = subject;
  const sequences = ['die_sides', 'die_is_lucky'].map((op) => ({ steps: [{ id: 0, op, args: [] }], cleanup: [] }));
  const drafts = await withRunner(harness, (runner) => draftTests(spec, runner, sequences, new Set()));
  expect(drafts).toHaveLength(2);
  const { suite } = await verify(spec, [sites.sanitized, sites.optimized], drafts);
  expect(suite.tests.map(({ test: { sequence } }) => sequence.steps[0].op)).toEqual(['die_sides']);
});

test('a round compiles a file only if its program on the disk is of another text', async () => {
  const builder = new ProgramBuilder(sites.optimized);
  const compiles = vi.spyOn(builder, 'tool');
  const exitCodes = [];
  for (const status of [1, 1, 2, 1]) {
    const { program } = await builder.buildWhole('round.c', { text: `int main(void) { return ${status}; }` });
    exitCodes.push((await program.run()).exitCode);
  }
  expect(exitCodes).toEqual([1, 1, 2, 1]);
  expect(compiles).toHaveBeenCalledTimes(3);
});
