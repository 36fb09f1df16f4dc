import { expect, test } from 'vitest';
import { openSites } from '../../../src/pipeline/stages/build.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { draftTests } from '../../../src/suite/assert/draft.js';
import { verify } from '../../../src/suite/verify/verify.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { folderWith, progress } from '../../support/projects.js';

test('a result that differs only now and then is not pinned', async () => {
  const folder = folderWith({
    'die.h': 'int die_sides(void);\nint die_is_lucky(void);\n',
    'die.c':
      '#include "die.h"\nint die_sides(void) { return 6; }\nint die_is_lucky(void) { static int n; return ++n % 11 == 0; }\n',
  });
  const subject = await openSubject({ folder, progress });
  const { spec, harness } = subject;
  const sequences = ['die_sides', 'die_is_lucky'].map((op) => ({ steps: [{ id: 0, op, args: [] }], cleanup: [] }));
  const drafts = await withRunner(harness, (runner) => draftTests(spec, runner, sequences, new Set()));
  expect(drafts).toHaveLength(2);
  const { sanitized, optimized } = await openSites(subject, folderWith(), progress);
  const { suite } = await verify(spec, [sanitized, optimized], drafts);
  expect(suite.tests.map(({ test: { sequence } }) => sequence.steps[0].op)).toEqual(['die_sides']);
});
