import { expect, test } from 'vitest';
import { checkSameLibrary, hideUsage } from '../../../scripts/measure-hidden.js';
import { markdownTable } from '../../../scripts/measure-markdown.js';
import { openProject } from '../../../src/pipeline/stages/build.js';
import { contentsOf, folderWith, progress } from '../../support/projects.js';

const KEPT = {
  'CMakeLists.txt':
    'project(dice C)\nadd_library(dice dice.c)\ninstall(FILES dice.h DESTINATION include)\nadd_subdirectory(tests)\n',
  'README.md': 'Call `roll(6)`.\n',
  'dice.h': 'int roll(int sides);\n',
  'dice.c': '#include "dice.h"\n#include "self_test.h"\nint roll(int sides) { return sides - BIAS; }\n',
  'dice_vms.c': '#include "dice.h"\nint roll(int sides) { return 1; }\n',
  'self_test.h': '#define BIAS 1\n',
  'doc/manual.md': 'Rolls a die.\n',
  'gen/table.c': 'int main(void) { return 2; }\n',
  'tests/CMakeLists.txt': 'add_executable(check check.c)\n',
};
const HIDDEN = {
  'doc/snippet.c': 'int n = roll(6);\n',
  'logo.png': '\x89PNG\0',
  'play.c': '#include "dice.h"\nint main(void) { return roll(6); }\n',
  'rolls.json': '[1, 6]',
  'tests/check.c': '#include "../dice.h"\nint main(void) { return roll(1); }\n',
  'tests/inputs/one': '1d6',
  'utils/twice.c': '#include "twice.h"\nint twice(void) { return roll(6) + roll(6); }\n',
};

test('hiding empties callers and samples, and the same library still builds', async () => {
  const folder = folderWith({ ...KEPT, ...HIDDEN, 'utils/twice.h': '#include "dice.h"\n' });
  const { library: plain } = await openProject({ folder, progress });
  expect(hideUsage(folder, plain)).toEqual(Object.keys(HIDDEN));
  expect(contentsOf(folder)).toMatchObject({ ...KEPT, 'logo.png': '', 'play.c': 'int main(void) { return 0; }\n' });
  const { library: hidden } = await openProject({ folder, progress });
  expect(hidden.system).toBe('cmake');
  expect(() => checkSameLibrary(plain, hidden)).not.toThrow();
  expect(() => checkSameLibrary(plain, { ...hidden, headers: [] })).toThrow(/dice\.h/);
});

test('the table has medians over the last run of each seed, and shows failures', () => {
  const run = (seed, covered) => ({
    ...{ library: 'dice', version: '1.0', hidden: false, time: '5m', seed, branches: { covered, total: 200 } },
    ...{ functions: { called: 3, total: 4 }, tests: covered, sequences: 1000, findings: ['same'], peakMiB: 100 + seed },
  });
  const failed = { library: 'dice', version: '1.0', hidden: true, time: '5m', seed: 1, error: 'no' };
  const rows = markdownTable([failed, run(1, 2), run(2, 120), run(3, 180), run(1, 100)])
    .split('\n')
    .slice(2)
    .map((row) =>
      row
        .split(/ *\| */)
        .filter(Boolean)
        .join('; '),
    );
  expect(rows).toEqual([
    'dice 1.0; seen; 5m; 1, 2, 3; 60.0% (50.0 to 90.0) of 200; 3 of 4; 120; 1,000; 1; 103 MiB; not checked',
    'dice 1.0; hidden; 5m; 1 (failed)',
  ]);
});
