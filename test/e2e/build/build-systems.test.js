import { chmodSync, statSync, utimesSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openProject } from '../../../src/pipeline/stages/build.js';
import { contentsOf, edit, folderWith, progress } from '../../support/projects.js';

const SOURCES = {
  'include/sum/sum.h': 'int sum(int a, int b);\n',
  'src/sum.c': '#include "sum/sum.h"\n#include "helper.h"\nint sum(int a, int b) { return helper(a) + b; }\n',
  'src/helper.h': 'int helper(int a);\n',
  'third_party/helper.c': 'int helper(int a) { return a; }\n',
  'tests/check.c': '#include "sum/sum.h"\nint main(void) { return sum(1, -1); }\n',
  'examples/support.c': 'int unused(void) { return 0; }\n',
};
const FLAGS = '-std=c99 -Wshadow -DFROM_BUILD=1';
const MAKEFILE = `CC = gcc
all: libsum.a check
%.o: %.c ; $(CC) -Iinclude ${FLAGS} -c $< -o $@
libsum.a: src/sum.o third_party/helper.o ; ar rcs $@ $^
check: tests/check.o examples/support.o libsum.a ; $(CC) $^ -o $@
`;
const BUILDS = {
  cmake: {
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.13)
project(sum C)
add_compile_options(${FLAGS})
include_directories(include)
add_library(sum src/sum.c third_party/helper.c)
add_subdirectory(examples)
install(DIRECTORY include/ DESTINATION include)
`,
    'examples/CMakeLists.txt': 'add_library(support support.c)\n',
  },
  meson: {
    'meson.build': `project('sum', 'c')
library('sum', 'src/sum.c', 'third_party/helper.c', include_directories: 'include', c_args: '${FLAGS}'.split())
install_headers('include/sum/sum.h', subdir: 'sum')
`,
  },
  configure: {
    'configure.ac':
      'AC_INIT([sum], [1])\nAM_INIT_AUTOMAKE([foreign subdir-objects])\nAC_PROG_CC\nLT_INIT\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n',
    'Makefile.am': `AM_CFLAGS = -I$(srcdir)/include ${FLAGS}
lib_LTLIBRARIES = libsum.la
libsum_la_SOURCES = src/sum.c third_party/helper.c
sumdir = $(includedir)/sum
sum_HEADERS = include/sum/sum.h
`,
  },
  make: { Makefile: MAKEFILE },
  'compile-commands': {
    'build/compile_commands.json': JSON.stringify(
      ['src/sum.c', 'third_party/helper.c', 'tests/check.c'].map((file) => ({
        directory: '/moved/away/build',
        file: `/moved/away/${file}`,
        command: `cc -I../include ${FLAGS} -c "../${file}"`,
      })),
    ),
  },
};

const open = async (folder) => (await openProject({ folder, progress })).library;
const parts = ({ root, units, headers }) => ({
  units: units.map(({ file, own }) => [relative(root, file), own]),
  headers: headers.map(({ spelling }) => spelling),
});
const EXPECTED = {
  units: [
    ['src/sum.c', true],
    ['third_party/helper.c', false],
  ],
  headers: ['sum/sum.h'],
};

describe('build systems', () => {
  test.each(Object.keys(BUILDS))(
    '%s gives the sources, flags and public headers, and leaves the folder alone',
    async (system) => {
      const folder = folderWith({ ...SOURCES, ...BUILDS[system] });
      const before = contentsOf(folder);
      const library = await open(folder);
      expect(library).toMatchObject({ system, name: 'sum', standard: 'c99', declarationsFirst: false, failures: [] });
      expect(library.defines).toContain('FROM_BUILD=1');
      expect(library.warnings).toContain('-Wshadow');
      expect(parts(library)).toEqual(EXPECTED);
      expect(contentsOf(folder)).toEqual(before);
    },
  );

  test('bare sources need no build file, and are taken for C89 if they keep to it', async () => {
    const library = await open(folderWith(SOURCES));
    expect(library).toMatchObject({ system: 'sources', declarationsFirst: true });
    expect(parts(library)).toEqual(EXPECTED);
  });

  test('a build that spoils the sources and fails gives way to the next, on a fresh copy', async () => {
    const folder = folderWith({
      ...SOURCES,
      'CMakeLists.txt':
        'project(sum C)\nfile(REMOVE ${CMAKE_SOURCE_DIR}/src/helper.h)\nmessage(FATAL_ERROR "broken on purpose")\n',
      configure: '#!/bin/sh\ncp Makefile.in Makefile\n',
      'Makefile.in': MAKEFILE,
    });
    chmodSync(join(folder, 'configure'), 0o755);
    const library = await open(folder);
    expect(library.system).toBe('configure');
    expect(library.failures).toEqual([expect.stringMatching(/^cmake: .*broken on purpose/)]);
    expect(contentsOf(folder)).toHaveProperty(['src/helper.h']);
  });

  test('CMake is still used in spite of absent test frameworks and packages, and of what Ninja refuses', async () => {
    const top = `${BUILDS.cmake['CMakeLists.txt']}
option(SUM_BUILD_TESTS "" ON)
if(SUM_BUILD_TESTS)
  message(FATAL_ERROR "no test framework")
endif()
option(WITH_ABSENT "" ON)
if(WITH_ABSENT)
  include(FindPackageHandleStandardArgs)
  set(Absent_FIND_REQUIRED 1)
  find_package_handle_standard_args(Absent DEFAULT_MSG ABSENT_PATH)
endif()
add_library(twin src/sum.c third_party/helper.c)
set_target_properties(twin PROPERTIES OUTPUT_NAME sum)
`;
    const library = await open(folderWith({ ...SOURCES, ...BUILDS.cmake, 'CMakeLists.txt': top }));
    expect([library.system, parts(library)]).toEqual(['cmake', EXPECTED]);
  });

  test.each([
    ['a source of the target', 'target_sources(sum PRIVATE ${CMAKE_BINARY_DIR}/made.h)'],
    ['a target of its own', 'add_custom_target(making DEPENDS made.h)\nadd_dependencies(sum making)'],
  ])('a header that CMake generates as %s is made', async (_, lines) => {
    const rule = 'add_custom_command(OUTPUT made.h COMMAND ${CMAKE_COMMAND} -E touch made.h)';
    const folder = folderWith({
      ...SOURCES,
      ...BUILDS.cmake,
      'src/helper.h': `#include "made.h"\n${SOURCES['src/helper.h']}`,
      'CMakeLists.txt': `${BUILDS.cmake['CMakeLists.txt']}${rule}\n${lines}\ntarget_include_directories(sum PRIVATE \${CMAKE_BINARY_DIR})\n`,
    });
    expect((await open(folder)).system).toBe('cmake');
  });

  test.each([
    ['is there', { 'holdfast-out/suite/CMakeLists.txt': 'message(FATAL_ERROR "no part of the library")\n' }],
    ['was deleted', {}],
  ])("CMake is still used where the project's build adds a suite that %s", async (_, files) => {
    const top = `${BUILDS.cmake['CMakeLists.txt']}add_subdirectory(holdfast-out/suite)\n`;
    expect((await open(folderWith({ ...SOURCES, ...BUILDS.cmake, ...files, 'CMakeLists.txt': top }))).system).toBe(
      'cmake',
    );
  });

  test('a chosen target does not hide why its build failed', async () => {
    const files = {
      'CMakeLists.txt': 'message(FATAL_ERROR "broken on purpose")\n',
      'holdfast.toml': '[build]\ntarget = "sum"\n',
    };
    await expect(open(folderWith({ ...SOURCES, ...files }))).rejects.toThrow(/broken on purpose/);
  });

  test('build files one folder down are found', async () => {
    const nested = Object.entries({ ...SOURCES, ...BUILDS.cmake }).map(([name, text]) => [`sum/${name}`, text]);
    expect((await open(folderWith(Object.fromEntries(nested)))).system).toBe('cmake');
  });
});

test('with no build system, a source that another includes is compiled once', async () => {
  const { root, units } = await open(
    folderWith({
      'part.h': 'int part_half(int n);\nint part_quarter(int n);\nint part_same(int n);\n',
      'all.c': '#include "half.c"\n#include "quarter.c"\n#ifdef JOIN_ALL\n#include "same.c"\n#endif\n',
      'half.c': 'enum { TWO = 2 };\nint part_half(int n) { return n / TWO; }\n',
      'quarter.c': 'int part_quarter(int n) { return n / TWO / TWO; }\n',
      'same.c': 'int part_same(int n) { return n; }\n',
    }),
  );
  expect(units.map(({ file }) => relative(root, file))).toEqual(['all.c', 'same.c']);
});

test('builds are cached by content, not by place or time', async () => {
  const [first, second] = [folderWith(SOURCES), folderWith(SOURCES)];
  const { home } = await open(first);
  const builtAt = statSync(join(home, 'sanitized/library.a')).mtimeMs;
  utimesSync(join(second, 'src/sum.c'), 1, 1);
  expect((await open(second)).home).toBe(home);
  expect(statSync(join(home, 'sanitized/library.a')).mtimeMs).toBe(builtAt);
  edit(join(second, 'src/sum.c'), '+ b', '- b');
  expect((await open(second)).home).not.toBe(home);
});

test('C++ that only a newer standard refuses is built', async () => {
  const folder = folderWith({
    'old.h': 'int twice(int value) throw(int);\n',
    'old.cpp': '#include "old.h"\nint twice(int value) throw(int) { register int sum = value; return sum + value; }\n',
  });
  expect((await open(folder)).units).toHaveLength(1);
});

test('holdfast.toml overrides the guesses', async () => {
  const settings =
    '[build]\nname = "adder"\nsystem = "make"\nsources = ["src/*.c", "third_party/helper.c"]\nheaders = ["src/helper.h"]\ndefines = ["EXTRA"]\nstandard = "c89"\n';
  const library = await open(folderWith({ ...SOURCES, ...BUILDS.cmake, ...BUILDS.make, 'holdfast.toml': settings }));
  expect(library).toMatchObject({ name: 'adder', system: 'make', standard: 'c89', declarationsFirst: true });
  expect(library.defines).toContain('EXTRA');
  expect(parts(library)).toEqual({
    units: [
      ['src/sum.c', true],
      ['third_party/helper.c', true],
    ],
    headers: ['helper.h'],
  });
});
