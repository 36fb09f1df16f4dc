import { expect, test } from 'vitest';
import { checkSameLibrary, hideUsage } from '../../../src/evaluation/measure/hide-usage.js';
import { buildLibrary } from '../../../src/evaluation/measure/libraries.js';
import { contentsOf, folderWith } from '../../support/projects.js';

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
  const { library: plain } = await buildLibrary(folder);
  expect(hideUsage(folder, plain)).toEqual(Object.keys(HIDDEN));
  expect(contentsOf(folder)).toMatchObject({ ...KEPT, 'logo.png': '', 'play.c': 'int main(void) { return 0; }\n' });
  const { library: hidden } = await buildLibrary(folder);
  expect(hidden.system).toBe('cmake');
  expect(() => checkSameLibrary(plain, hidden)).not.toThrow();
  expect(() => checkSameLibrary(plain, { ...hidden, headers: [] })).toThrow(/dice\.h/);
});
