// Each awkward form of a tree gives the tests that its clean form gives. A run is slow, so each form joins several troubles.
import { chmodSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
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
const GCC_ONLY = '-Werror -Wlogical-op -fno-tree-dominator-opts -fconserve-stack';
const SETTINGS = { 'holdfast.toml': '# réglages\n[search]\nseed = 1\n', 'holdfast.contracts.toml': '# vidé\n' };
const recoded = (files, recode) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, recode(text)]));
const database = (entry) => ({ 'build/compile_commands.json': JSON.stringify([{ file: '../dose.c', ...entry }]) });

async function testsFor(folder) {
  const { text, summary, stderr } = await written(folder, '--runs', '200');
  return {
    system: /Built dose with ([\w-]+)/.exec(stderr)?.[1],
    tests: text.slice(text.indexOf('static void')).replace(/\([^()]+:\d+\)/g, ''),
    coverage: summary.coverage,
  };
}

let clean;
beforeAll(async () => {
  clean = await testsFor(folderWith(CLEAN));
});

test("the clean form's tests quote its docs", () => {
  expect(clean.tests).toContain('documented: "Returns 0 on success');
});

test("CMake with odd paths, CRLF and a BOM, a generated header, an old build, gcc's flags and two targets", async () => {
  const [source, folder] = ["mon en-tête/l'été.c", join(folderWith(), `it's "naïve" 目录`)];
  const texts = {
    ...SETTINGS,
    'README.md': CLEAN['README.md'],
    'mon en-tête/dose.h': HEADER,
    [source]: `#include "limit.h"\n${SOURCE}`,
  };
  const files = {
    ...recoded(texts, (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`),
    ...cmake(`set(MOST 9)
configure_file(limit.h.in limit.h)
include_directories(\${CMAKE_BINARY_DIR})
add_compile_options(${GCC_ONLY})
add_library(dose SHARED "${source}")
add_library(dose_static STATIC "${source}")`),
    'limit.h.in': '#define MOST @MOST@\n',
    'build/CMakeCache.txt': 'CMAKE_HOME_DIRECTORY:INTERNAL=/gone\n',
    'build/limit.h': '#define MOST 1\n',
    'build/libdose.a': 'old',
  };
  renameSync(folderWith(files), folder);
  expect(await testsFor(folder)).toEqual({ ...clean, system: 'cmake' });
});

test("make with Latin-1, pkg-config, gcc's flags and old objects, read-only, behind a link and with links", async () => {
  const texts = { ...CLEAN, 'dose.c': `#include <math.h>\n#include "linked/note.txt"\n${SOURCE}` };
  const folder = folderWith({
    ...recoded(texts, (text) => Buffer.from(text, 'latin1')),
    ...SETTINGS,
    ...make(`$(shell PKG_CONFIG_PATH=pc pkg-config --cflags limit) -Wall ${GCC_ONLY}`),
    'pc/limit.pc': 'Name: limit\nDescription: x\nVersion: 1\nCflags: -DMOST=9\nLibs: -lm\n',
    'parts/note.txt': '/* It is found only through the link. */\n',
    'dose.o': 'old',
    'libdose.a': 'old',
  });
  symlinkSync(join(folder, 'parts'), join(folder, 'linked'));
  symlinkSync('.', join(folder, 'loop'));
  symlinkSync('nowhere', join(folder, 'gone.h'));
  for (const path of [join(folder, 'dose.h'), folder]) chmodSync(path, 0o555);
  onTestFinished(() => chmodSync(folder, 0o755));
  const link = join(folderWith(), 'link');
  symlinkSync(folder, link);
  expect(await testsFor(link)).toEqual({ ...clean, system: 'make' });
});

test('a compile database with relative paths and response files, on a machine that falls back to Landlock', async () => {
  const path = folderWith({ bwrap: '#!/bin/sh\nexit 1\n' });
  chmodSync(join(path, 'bwrap'), 0o755);
  vi.stubEnv('PATH', `${path}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const folder = folderWith({
    ...NEEDS_FLAG,
    ...database({ directory: '.', command: 'cc @flags.rsp -c ../dose.c' }),
    'build/flags.rsp': '-I..\r\n@more.rsp',
    'build/more.rsp': '"-DMOST=9"',
  });
  expect(await testsFor(folder)).toEqual({ ...clean, system: 'compile-commands' });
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
