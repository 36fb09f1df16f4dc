import { expect, test } from 'vitest';
import { contentsOf, folderWith, holdfast, written } from '../../support/projects.js';

const FARE = {
  'fare.h': `/* Returns the fare for so many zones. */
int fare_for(int zones, int is_child);
/* Counts the stops up to the first full stop, leaving out blanks. */
int fare_stops(const char *route);
/* Returns the colour of the ring that lies so far out. */
unsigned fare_ring(unsigned far);
`,
  'fare.c': `#include "fare.h"
#define TWICE(x) ((x) + (x))
int fare_for(int zones, int is_child) {
    if (zones < 1 || zones > 90) return 0;
    if (is_child) return zones;
    else return TWICE(zones);
}
int fare_stops(const char *route) {
    int count = 0;
    for (; *route; route++) {
        if (*route == '.') break;
        if (*route != ' ') count += 1;
    }
    return count;
}
unsigned fare_ring(unsigned far) { return far / 70 % 5 + far / 900 % 3; }
`,
  'tests/own.c': '#include "fare.h"\nint main(void) { return fare_for(3, 1) != 3; }\n',
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.13)
project(fare C)
add_library(fare fare.c)
target_include_directories(fare PUBLIC .)
enable_testing()
add_executable(own tests/own.c)
target_link_libraries(own fare)
add_test(NAME own COMMAND own)
`,
};

async function scored(folder, ...args) {
  const { stdout, stderr, exitCode } = await holdfast(['bench', 'mutants', folder, '--json', ...args]);
  if (exitCode !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}
const shown = ({ survivors }) => survivors.map((each) => `${each.fate}: ${each.original} -> ${each.replacement}`);

test("the project's own tests kill only the mutants that change what they ask, and the folder is untouched", async () => {
  const folder = folderWith(FARE);
  const result = await scored(folder, '--own-tests');
  expect(result).toMatchObject({ tests: 1, killed: 2, operators: { comparison: { tried: 4, killed: 2 } } });
  expect(shown(result)).toEqual(
    expect.arrayContaining([
      'survived: zones < 1 || zones > 90 -> zones < 1 && zones > 90',
      'survived: 90 -> 90 + 1',
      'unreached: return TWICE(zones) -> ',
      'unreached: break -> continue;',
      'unreached: count += 1 -> count -= 1',
      'unreached: count += 1 -> ',
    ]),
  );
  expect(contentsOf(folder)).toEqual(FARE);
});

test('a strengthened suite kills what the search says, and passes on the library itself', async () => {
  const folder = folderWith(FARE);
  const { summary, out } = await written(folder, '--runs', '1500', '--strengthen');
  const { killedBefore, killed, tests } = summary.strengthened;
  expect(killed).toBeGreaterThan(killedBefore);
  expect(tests).toBeGreaterThan(0);
  const result = await scored(folder, '--out', out);
  expect(result.failing).toEqual([]);
  expect(result.killed).toBeGreaterThanOrEqual(killed);
});

test("--only-missing writes no test where the project's own leave nothing to add", async () => {
  const folder = folderWith({
    'one.h':
      '/* Returns the number of sides. */\nint one_sides(void);\n/* Returns the number of ends. */\nint one_ends(void);\n',
    'one.c': '#include "one.h"\nint one_sides(void) { return 4; }\nint one_ends(void) { return 2; }\n',
  });
  const only = (condition) =>
    written(
      folder,
      '--runs',
      '200',
      '--only-missing',
      '--test-command',
      `echo 'int main(void) { return ${condition}; }' > t.c && cc -include one.h t.c one.c && ./a.out`,
    );
  const some = await only('one_sides() != 4');
  expect(some.summary.missing).toEqual({
    ownTests: 1,
    lines: { total: 2, own: 1, added: 1 },
    kills: { total: 2, own: 1, added: 1 },
  });
  expect(some.summary.tests).toBe(1);
  const none = await only('one_sides() != 4 || one_ends() != 2');
  expect(none.summary).toMatchObject({ tests: 0, missing: { lines: { added: 0 }, kills: { added: 0 } } });
});

test('a constant that sizes an array is left as it is, and the rest of its function is mutated', async () => {
  const folder = folderWith({
    'pad.hpp': 'int pad_last(int fill);\n',
    'pad.cpp': `#include "pad.hpp"
int pad_last(int fill) {
    const int half = 2;
    const int size = half * 2;
    int cells[size] = {7};
    return cells[0] ^ fill;
}
`,
  });
  const result = await scored(
    folder,
    '--test-command',
    `echo 'int main() { pad_last(1); }' > t.cpp && c++ -include pad.hpp t.cpp pad.cpp && ./a.out`,
  );
  expect(shown(result)).toEqual(['survived: 0 -> 1']);
});

test.each([
  [['run', '--hold-out', '5'], /--hold-out is for --strengthen/],
  [['run', '--test-command', 'true'], /--test-command is for --only-missing/],
  [['bench', 'mutants', '--sample', '0'], /--sample/],
  [['bench', 'mutants'], /no suite/i],
  [['bench', 'mutants', '--own-tests', '--files', 'none.c'], /no mutant is in none\.c/],
])('%s is refused', async (args, message) => {
  expect(await holdfast(args, { cwd: folderWith(FARE) })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(message),
  });
});

test.each([
  ['make tset', /No rule to make target 'tset'/],
  ['true', /No test runs any of the library's code/],
])('the test command %s gives no score, but the cause', async (command, message) => {
  const { exitCode, stderr } = await holdfast(['bench', 'mutants', folderWith(FARE), '--test-command', command]);
  expect([exitCode > 1, stderr]).toEqual([true, expect.stringMatching(message)]);
});
