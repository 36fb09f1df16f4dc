import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { formatSuite } from '../../../src/emit/format.js';
import { chooseFramework } from '../../../src/emit/frameworks/choose.js';
import { modelTest, printSuite } from '../../../src/emit/suite.js';
import { checkFiles } from '../../../src/suite/check/files.js';
import { openProject } from '../../../src/pipeline/stages/build.js';
import { port } from '../../../src/suite/verify/port.js';
import { buildVariant } from '../../../src/build/variants.js';
import { writeFiles } from '../../../src/system/files.js';
import { openMachine } from '../../../src/system/machine.js';
import { runConfined } from '../../../src/system/sandbox.js';
import { findClangFormat } from '../../../src/system/toolchain.js';
import { assertionsIn, groundAt } from '../../../src/suite/update/assertions.js';
import { edit, fixture, folderWith, holdfast, progress, written } from '../../support/projects.js';

const KNOBS = fixture('knobs');
const ignore = () => {};
const NARROW = 'BasedOnStyle: Google\nColumnLimit: 40\nBreakBeforeBraces: Allman\n';

async function shell(script, ...folders) {
  const { sandbox } = await openMachine(1);
  return runConfined(sandbox, { command: ['sh', '-c', script, ...folders], read: folders });
}

async function siteOf(folder) {
  const { machine, library } = await openProject({ folder, progress });
  const variant = await buildVariant(machine, library, 'sanitized');
  return { machine, library, variant, folder: folderWith(), seconds: 10 };
}

/** As much of an API as the printer needs for tests that a model wrote. */
const specOf = (header) => ({ api: { includes: [header], defines: [] } });

/** A test as a model would have written it. */
function source(name, header, body, helpers = '') {
  const lines = body
    .trim()
    .split('\n')
    .map((line) => `\n    ${line.trim()}`);
  const parts = { includes: [], helpers, body: `${lines.join('')}\n` };
  return modelTest(specOf(header).api, 'library', { id: 'abcdef', name, parts });
}

function ported(site, header, name, tests) {
  const suite = printSuite(specOf(header), site.library, tests);
  return port(specOf(header), site, chooseFramework(site.library, name, ignore), { suite, dropped: [] });
}

describe('a C project that uses GoogleTest and clang-format', () => {
  let library;
  let first;
  beforeAll(async () => {
    library = folderWith({ '.clang-format': NARROW, 'tests/own.cc': '#include <gtest/gtest.h>\n' }, KNOBS);
    first = await written(library, '--runs', '1000');
  });

  test('gets its own kind of suite, which the summary and the report describe', () => {
    const text = first.files['test_knobs.cpp'];
    expect(first.programs).toEqual(['test_knobs.cpp']);
    expect(first.stderr).not.toContain('Dropped');
    expect(first.summary).toMatchObject({
      framework: 'gtest',
      tests: text.match(/^TEST\(/gm).length,
      assertions: text.match(/\b(EXPECT|ASSERT)_\w+\(/g).length,
    });
    expect(first.summary.coverage.lines.covered).toBeGreaterThan(10);
    const { tests } = JSON.parse(readFileSync(join(first.out, 'run.json'), 'utf8'));
    for (const each of tests) {
      expect(each.text.replace(/\s/g, '')).toMatch(new RegExp(`^TEST\\(${each.name.replace('.', ',')}\\)\\{.*\\}$`));
      expect(each.text.includes('TestFolder')).toBe(each.text.includes('knob_save'));
    }
  });

  test("is formatted, and builds without a warning as a part of the project's build", async () => {
    const parent = folderWith({
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.13)\nproject(knobs C)\nenable_testing()
        set(CMAKE_CXX_FLAGS "-Wall -Wextra -Werror")\nadd_compile_options(-std=c99 -Wstrict-prototypes)
        add_library(knobs "${library}/knobs.c")\nset(LIBRARY_DIR "${library}" CACHE PATH "")\nadd_subdirectory(suite)\n`,
    });
    cpSync(join(first.out, 'suite'), join(parent, 'suite'), { recursive: true });
    const format = `${findClangFormat((await openMachine(1)).toolchain)} --dry-run -Werror --style=file:"$1/.clang-format" "$0"/suite/*.cpp "$0"/suite/*.h`;
    const { output } = await shell(
      `${format} && cmake -S "$0" -B b && cmake --build b && cd b && ctest`,
      parent,
      library,
    );
    expect(output).toContain('100% tests passed');
  });

  test('check names what broke, by its line in the formatted file', async () => {
    const broken = folderWith({}, library);
    edit(join(broken, 'knobs.c'), 'return dial->turns;', 'return 0;');
    const { exitCode, stdout } = await holdfast(['check', broken, '--out', first.out, '--json']);
    const { failures, tests } = JSON.parse(stdout);
    expect([exitCode, tests]).toEqual([1, first.summary.tests]);
    const failure = failures.find(({ expression }) => expression.startsWith('knob_turns'));
    expect(failure).toMatchObject({ file: 'test_knobs.cpp', actual: '0', expected: expect.stringMatching(/^[1-9]$/) });
    expect(first.files[failure.file].split('\n')[failure.line - 1]).toContain('knob_turns');
  });
});

const PASSING = source(
  'converts',
  'knobs.h',
  `knob *dial = knob_new(KNOB_RED | KNOB_GREEN);
  REQUIRE(dial != NULL);
  size_t *turns = knob_data(dial);
  knob_level level = 0;
  char *words[] = {"hello"};
  char high[] = {200};
  knob_set(dial, 2, KNOB_GREEN | KNOB_BLUE);
  level = 1;
  CHECK_UINT(*turns, 2);
  CHECK_INT(knob_turns(dial), KNOB_GREEN);
  CHECK_INT(level, KNOB_RED);
  if (level > 0) CHECK(knob_turns(dial) > 0);
  CHECK(level == 0 || knob_is_high(dial));
  CHECK_INT(knob_args(1, words), 1);
  CHECK_STR(knob_label(dial), "up");
  CHECK_STARTS(words[0], "he");
  CHECK_BYTES(high, "\\310", 1);
  CHECK_NEAR(knob_ratio(dial), 0.666666667);
  CHECK_JUMPS(knob_each(dial, leave, NULL));
  knob_free(dial);`,
  'static int leave(int turn, void *context) {\n    (void)context;\n    test_leave();\n    return turn;\n}\n\n',
);
const ONLY_C = source('only_c', 'knobs.h', 'int class = knob_args(0, NULL);\nCHECK_INT(class, 0);');

describe.each(['gtest', 'catch2', 'doctest'])('with %s', (name) => {
  let site;
  let suite;
  beforeAll(async () => {
    site = await siteOf(KNOBS);
    ({ suite } = await ported(site, 'knobs.h', name, [PASSING, ONLY_C]));
  });

  test("C's conversions are spelled out, and a program that is no C++ stays whole", () => {
    expect(suite.programs).toEqual(['test_converts_abcdef.cpp', 'programs/test_only_c_abcdef.c']);
    const text = suite.files[suite.programs[0]];
    expect(text).toContain(
      'knob_set(dial, static_cast<knob_level>(2), static_cast<knob_flags>(KNOB_GREEN | KNOB_BLUE));',
    );
    expect(text).toContain(name === 'gtest' ? 'EXPECT_GT(knob_turns(dial), 0u);' : 'CHECK(knob_turns(dial) > 0u);');
  });

  test('check reports a wrong value, a crash and a leak, and runs the rest', async () => {
    const folder = folderWith();
    const [file] = suite.programs;
    const added = (title, body) =>
      `${name === 'gtest' ? `TEST(Mine, ${title})` : `TEST_CASE("${title}")`} {\n    ${body}\n}\n`;
    const text = [
      suite.files[file].replace(/(.*"up")/, '    /* documented: "says\n     * up" */\n$1').replace('"up")', '"on")'),
      added('Leaks', 'knob_new(KNOB_RED);'),
    ].join('');
    const crashing = text.replace(/^TEST/m, `${added('Crashes', 'knob_turns(nullptr);')}TEST`);
    await writeFiles(folder, { ...suite.files, [file]: crashing });
    const { passed, failures, skipped } = await checkFiles({ ...site, folder }, suite.programs);
    expect([passed.length, skipped]).toEqual([1, []]);
    expect(failures).toMatchObject([
      { kind: 'fault', file, test: expect.stringContaining('Crashes'), reason: expect.stringMatching(/null pointer/) },
      {
        kind: 'assertion',
        line: crashing.split('\n').findIndex((line) => line.includes('"on"')) + 1,
        ...{ file, expected: '"on"', actual: '"up"', ground: 'documented: "says up"' },
      },
      { kind: 'fault', test: expect.stringContaining('Leaks'), reason: expect.stringMatching(/leaked/) },
    ]);
  });
});

test("a header-only C++ library's suite builds by itself, with the project's own copy of doctest", async () => {
  const library = folderWith({
    'include/pairs.hpp': `#include <stdexcept>\n#include <string>\nnamespace pairs {\nenum class Side { left, right };
      template <int A, int B> unsigned sum(int more) { return A + B + more; }
      inline Side side(int at) { if (at > 1) throw std::range_error("far"); return at ? Side::right : Side::left; }
      inline std::string name() { return "pair"; }\n}\n`,
    'tests/doctest.h': readFileSync('/usr/include/doctest/doctest.h'),
  });
  const body = `CHECK_UINT((pairs::sum<1, 2>(3)), 6);\nCHECK_INT(pairs::side(1), pairs::Side::right);\nCHECK_INT(pairs::side(0), 0);
    CHECK_STR(pairs::name().c_str(), "pair");\nCHECK_THROWS(std::range_error, pairs::side(2));\nCHECK_THROWS_ANY(pairs::side(3));`;
  const { suite } = await ported(await siteOf(library), 'pairs.hpp', 'doctest', [source('sides', 'pairs.hpp', body)]);
  expect(suite.files['test_sides_abcdef.cpp']).toContain('CHECK_THROWS_AS(pairs::side(2), std::range_error);');
  const folder = folderWith(suite.files);
  const script =
    'cmake -S "$0" -B b -DLIBRARY_DIR="$1" -DCMAKE_DISABLE_FIND_PACKAGE_doctest=ON && cmake --build b && b/holdfast_tests';
  expect((await shell(script, folder, library)).output).toMatch(/assertions: +6 \| +6 passed/);
});

test('a plain suite is formatted too, keeps the order of its headers, and is still checked test by test', async () => {
  const site = await siteOf(folderWith({ '_clang-format': NARROW, 'a.h': '#include "knobs.h"\n' }, KNOBS));
  const body =
    '/* declared: there is no first word, so it cannot begin with h */\nif (knob_args(0, NULL) == 0) CHECK_INT(knob_args(-100000, NULL), 1);';
  const suite = await formatSuite(site, printSuite(undefined, site.library, [source('args', 'a.h', body)]), ignore);
  const text = suite.files[suite.programs[0]];
  expect(text).toMatch(/holdfast_check\.h[^]*"a\.h"[^]*args\(void\)\n\{/);
  await writeFiles(site.folder, suite.files);
  const { failures } = await checkFiles(site, suite.programs);
  expect(failures).toMatchObject([
    { test: 'args', ground: 'declared: there is no first word, so it cannot begin with h' },
  ]);
  expect(groundAt(assertionsIn(text), failures[0].line + 2)).toMatch(/^observed/);
});

test('a style that clang-format refuses costs only the formatting', async () => {
  const site = await siteOf(folderWith({ '.clang-format': 'NoSuchKey: 1\n' }, KNOBS));
  const [suite, notes] = [printSuite(undefined, site.library, [ONLY_C]), []];
  expect(await formatSuite(site, suite, (line) => notes.push(line))).toBe(suite);
  expect(notes).toEqual([expect.stringMatching(/not formatted.*NoSuchKey/)]);
});
