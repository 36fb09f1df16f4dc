// Each awkward form of a tree gives the tests that its clean form gives.
import { chmodSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { openProject } from '../../../src/pipeline/stages/build.js';
import { folderWith, holdfast, progress, written } from '../../support/projects.js';

const HEADER =
  '/* Clamps a level, as at a café. Returns 0 on success and -1 on error. */\nint dose_vet(int level);\n\nint dose_most(void);\n';
const SOURCE =
  '#include "dose.h"\nint dose_vet(int level) { return level > MOST ? -1 : 0; }\nint dose_most(void) { return MOST; }\n';
const CLEAN = { 'dose.h': HEADER, 'dose.c': `#define MOST 9\n${SOURCE}`, 'README.md': '# Dose\n\nÉtude.\n' };
const NEEDS_FLAG = { 'dose.h': HEADER, 'dose.c': SOURCE };
const cmake = (lines) => ({ 'CMakeLists.txt': `cmake_minimum_required(VERSION 3.13)\nproject(dose C)\n${lines}\n` });
const make = (flags) => ({
  Makefile: `libdose.a: dose.o\n\tar rcs $@ dose.o\ndose.o: dose.c\n\t$(CC) ${flags} -c dose.c\n`,
});
const SETTINGS = { 'holdfast.toml': '# réglages\n[search]\nseed = 1\n', 'holdfast.contracts.toml': '# vidé\n' };
const recoded = (recode) =>
  Object.fromEntries(
    Object.entries({
      ...CLEAN,
      ...SETTINGS,
    }).map(([name, text]) => [name, recode(text)]),
  );
const database = (entry) => ({ 'build/compile_commands.json': JSON.stringify([{ file: '../dose.c', ...entry }]) });

const AWKWARD = `it's "naïve" 目录`;
const renamed = (files) => () => {
  const parent = folderWith();
  renameSync(folderWith(files), join(parent, AWKWARD));
  return join(parent, AWKWARD);
};

async function testsFor(folder) {
  const { text, summary } = await written(folder, '--runs', '200');
  return { tests: text.slice(text.indexOf('static void')).replace(/\(\S+:\d+\)/g, ''), coverage: summary.coverage };
}

let clean;
beforeAll(async () => {
  clean = await testsFor(folderWith(CLEAN));
});

test("the clean form's tests quote its docs", () => {
  expect(clean.tests).toContain('documented: "Returns 0 on success');
});

test.each([
  ['quotes, spaces and non-ASCII in the path, with CMake', renamed({ ...CLEAN, ...cmake('add_library(dose dose.c)') })],
  ['such names inside the tree', { 'mon en-tête/dose.h': HEADER, "mon en-tête/l'été.c": CLEAN['dose.c'] }],
  ['CRLF and a BOM', recoded((text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`)],
  ['sources in Latin-1', { ...recoded((text) => Buffer.from(text, 'latin1')), ...SETTINGS }],
  [
    'a read-only tree, behind a link, with links of its own',
    () => {
      const [folder, outside] = [
        folderWith({
          'dose.h': HEADER,
          'parts/most.txt': '#define MOST 9\n',
          'dose.c': `#include "linked/most.txt"\n${SOURCE}`,
        }),
        folderWith(),
      ];
      symlinkSync(join(folder, 'parts'), join(folder, 'linked'));
      symlinkSync('.', join(folder, 'loop'));
      symlinkSync('nowhere', join(folder, 'gone.h'));
      for (const path of [join(folder, 'dose.h'), folder]) chmodSync(path, 0o555);
      onTestFinished(() => chmodSync(folder, 0o755));
      symlinkSync(folder, join(outside, 'link'));
      return join(outside, 'link');
    },
  ],
  [
    'a generated header, and an old build beside it',
    {
      ...{ 'dose.h': HEADER, 'dose.c': `#include "limit.h"\n${SOURCE}`, 'limit.h.in': '#define MOST @MOST@\n' },
      ...cmake(
        'set(MOST 9)\nconfigure_file(limit.h.in limit.h)\nadd_library(dose dose.c)\ntarget_include_directories(dose PRIVATE ${CMAKE_BINARY_DIR})',
      ),
      ...{
        'build/CMakeCache.txt': 'CMAKE_HOME_DIRECTORY:INTERNAL=/gone\n',
        'build/limit.h': '#define MOST 1\n',
        'build/libdose.a': 'old',
      },
    },
  ],
  [
    '-Werror, flags that only gcc knows, and old objects',
    {
      ...NEEDS_FLAG,
      ...make('-DMOST=9 -Wall -Werror -Wlogical-op -fno-tree-dominator-opts -fconserve-stack'),
      'dose.o': 'old',
      'libdose.a': 'old',
    },
  ],
  [
    'the same flags in CMake',
    {
      ...CLEAN,
      ...cmake('add_library(dose dose.c)\ntarget_compile_options(dose PRIVATE -Werror -Wlogical-op -fconserve-stack)'),
    },
  ],
  [
    'a static and a shared target',
    { ...CLEAN, ...cmake('add_library(dose SHARED dose.c)\nadd_library(dose_static STATIC dose.c)') },
  ],
  [
    'a dependency through pkg-config',
    {
      ...{
        'dose.h': HEADER,
        'dose.c': `#include <math.h>\n${SOURCE}`,
        'pc/limit.pc': 'Name: limit\nDescription: x\nVersion: 1\nCflags: -DMOST=9\nLibs: -lm\n',
      },
      ...make('$(shell PKG_CONFIG_PATH=pc pkg-config --cflags limit)'),
    },
  ],
  [
    'a compile database with relative paths and response files',
    {
      ...NEEDS_FLAG,
      ...database({ directory: '.', command: 'cc @flags.rsp -c ../dose.c' }),
      'build/flags.rsp': '-I..\r\n@more.rsp',
      'build/more.rsp': '"-DMOST=9"',
    },
  ],
])('%s', async (_, form) => {
  expect(await testsFor(typeof form === 'function' ? form() : folderWith(form))).toEqual(clean);
});

test.each([
  [
    'a missing pkg-config dependency',
    {
      ...CLEAN,
      ...cmake('find_package(PkgConfig)\npkg_check_modules(X REQUIRED no-such-lib)\nadd_library(dose dose.c)'),
      'dose.c': '#include <no-such-lib.h>\n',
    },
    /no-such-lib/,
  ],
  [
    'a missing response file',
    { ...NEEDS_FLAG, ...database({ directory: '.', command: 'cc @gone.rsp -c ../dose.c' }) },
    /response file .*gone\.rsp/,
  ],
  [
    'too many functions',
    { ...CLEAN, 'dose.h': Array.from({ length: 20_001 }, (_, at) => `int f${at}(void);\n`).join('') },
    /20,001 functions.* at most 20,000/,
  ],
  ['too large a header', { 'dose.c': 'int one;\n', 'dose.h': ' '.repeat(33 * 2 ** 20) }, /33 MiB.* at most 32/],
  ['too deep a tree', { ...CLEAN, [`${'a/'.repeat(70)}file`]: '' }, /over 64 deep/],
  [
    'too deep an expression',
    { ...CLEAN, 'dose.h': `enum { DEEP = ${'('.repeat(300)}1${')'.repeat(300)} };\n` },
    /nesting level exceeded maximum of 256/,
  ],
])('%s is refused with its cause', async (_, files, cause) => {
  expect(await holdfast(['api', folderWith(files)])).toMatchObject({
    exitCode: 3,
    stderr: expect.stringMatching(cause),
  });
});

test('a library that Meson finds with find_library is linked', async () => {
  const build =
    "project('dose', 'c')\nshared_library('dose', 'dose.c', dependencies: meson.get_compiler('c').find_library('resolv'))\n";
  const { library } = await openProject({ folder: folderWith({ ...CLEAN, 'meson.build': build }), progress });
  expect(library).toMatchObject({ system: 'meson', libraries: ['resolv', 'm'] });
});

test('a link to code outside the tree is not followed, and is named', async () => {
  const folder = folderWith({ 'dose.h': HEADER });
  symlinkSync(join(folderWith(CLEAN), 'dose.c'), join(folder, 'dose.c'));
  expect(await holdfast(['api', folder])).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining('Left out the link dose.c'),
  });
});

test.each([
  ['*.txt\nNOTES.md\nscratch*\nconfig.h\n', ['.gitignore', 'README.md', 'config.h', 'dose.c', 'dose.h']],
  ['*\n', ['.gitignore', 'NOTES.md', 'README.md', 'config.h', 'dose.c', 'dose.h', 'tests/key.txt', 'tests/scratch.c']],
])('with %j ignored by git, it learns from %j', async (ignore, files) => {
  const more = { 'NOTES.md': 'private', 'config.h': '', 'tests/key.txt': 'private', 'tests/scratch.c': '' };
  const folder = folderWith({ ...CLEAN, ...more, '.gitignore': ignore });
  await execa('git', ['init', '-q', folder]);
  expect((await openProject({ folder, progress })).library.files.toSorted()).toEqual(files);
});

test('a library with global state and threads gets a suite that passes', async () => {
  const folder = folderWith({
    'pool.h': 'int pool_sum(int count);\nint pool_ticket(void);\nvoid pool_set_step(int step);\n',
    'pool.c': `#include <pthread.h>\n#include "pool.h"\nstatic int step = 1, tickets;
static void *add(void *total) { __atomic_add_fetch((int *)total, step, __ATOMIC_RELAXED); return 0; }
int pool_sum(int count) { pthread_t threads[4]; int total = 0, n = count & 3;
  for (int at = 0; at < n; at++) pthread_create(&threads[at], 0, add, &total);
  for (int at = 0; at < n; at++) pthread_join(threads[at], 0);
  return total; }
int pool_ticket(void) { return ++tickets; }\nvoid pool_set_step(int to) { step = to & 7; }\n`,
  });
  const { text, out, summary } = await written(folder, '--runs', '500');
  expect(text).toMatch(/CHECK_INT\((pool_sum|result)/);
  expect(text).not.toMatch(/CHECK_INT\(pool_ticket/);
  expect([summary.findings, (await holdfast(['check', folder, '--out', out])).exitCode]).toEqual([[], 0]);
});
