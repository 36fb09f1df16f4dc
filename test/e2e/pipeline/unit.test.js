import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { contentsOf, edit, fixture, folderWith, holdfast } from '../../support/projects.js';
import { repositoryWith } from '../../support/repositories.js';

const DEPOT = fixture('depot');

it('lists each method with its complexity and access, and leaves out tests and main', async () => {
  const list = (focus) => holdfast(['unit', DEPOT, '--list', '--focus', focus, '--json']);
  const { methods } = JSON.parse((await list('src')).stdout);
  expect(
    Object.fromEntries(methods.map(({ name, complexity, access }) => [name, `${complexity} ${access}`])),
  ).toMatchObject({
    'depot::Desk::fee(const Parcel &) const': '4 public',
    'depot::Desk::forgotten(int) const': '2 private',
    'depot::started_kilos(int)': '2 local',
    'depot::at_least(Number, Number)': expect.any(String),
    'grams_per(const char *)': expect.any(String),
  });
  expect((await list('tests/parcel_test.cpp')).stderr).toMatch(/defines no function that the build compiles/);
  expect((await list('main')).stderr).toMatch(/matches no file/);
});

it('tests a C++ application in its own framework, and says why it cannot test a method', async () => {
  const out = join(folderWith(), 'out');
  const result = await holdfast([
    'unit',
    DEPOT,
    '--focus',
    'desk.cpp',
    '--focus',
    'main.cpp',
    '--runs',
    '4000',
    '--out',
    out,
  ]);
  expect(result).toMatchObject({ exitCode: 0 });
  const { unit, written, tests, framework } = JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8'));
  const of = (name) => unit.methods.find((each) => each.name.includes(name));

  expect(framework).toBe('gtest');
  expect(written).toEqual(expect.arrayContaining(['desk_unit_test.cpp', 'main_unit_test.cpp']));
  for (const name of ['fee(const', 'ship(', 'surcharge', 'grams_per']) {
    const { covered, total } = of(name).coverage.branches;
    expect([name, covered]).toEqual([name, Math.max(2, total)]);
  }
  expect(of('forgotten')).toMatchObject({
    reason: 'it is private, and nothing in the project calls it',
    coverage: { branches: { covered: 0, total: 4 } },
  });
  expect(result.stdout).toMatch(/Not tested:[^]*forgotten/);
  expect(unit.total).toMatchObject({ kept: tests, compileRate: 1, passRate: 1 });
  expect(readFileSync(join(out, 'report.html'), 'utf8')).toMatch(/Focal methods[^]*nothing in the project calls it/);

  const changed = folderWith({}, DEPOT);
  edit(join(changed, 'src/desk.cpp'), '50 * started', '60 * started');
  expect(await holdfast(['check', changed, '--out', out])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('fee'),
  });
});

describe('in a C program that make builds', () => {
  const FILES = {
    Makefile: 'tally: main.o count.o\n\t$(CC) -o $@ $^\n',
    'count.h': 'int count_sign(int value);\nint count_half(int value);\n',
    'count.c':
      '#include "count.h"\nint count_sign(int value) {\n    if (value < 0) return -1;\n    return 1;\n}\nint count_half(int value) {\n    if (value > 100) return 50;\n    return value / 2;\n}\n',
    'main.c': '#include "count.h"\nint main(int argc, char **argv) { return count_sign(argc) + count_half(argc); }\n',
    '.gitignore': 'holdfast-out\n',
  };
  const RUNS = ['--runs', '300'];
  const FILE = 'test_count_unit.c';

  it("follows a diff, shares a suite with `run`, keeps what earlier runs wrote, and never overwrites the user's", async () => {
    const cwd = repositoryWith({
      ...FILES,
      'twice.h': 'int count_twice(int value) { return 2 * value; }\n',
      'count.c': `#include "twice.h"\n${FILES['count.c']}`,
      'holdfast.toml': '[build]\nheaders = ["count.h"]\n',
    });
    const suite = join(cwd, 'holdfast-out/suite');
    const summaryOf = async (...args) => {
      const { exitCode, stdout, stderr } = await holdfast([...args, '--json'], { cwd });
      expect({ exitCode, stderr }).toMatchObject({ exitCode: 0 });
      return JSON.parse(stdout);
    };
    const unit = (...args) => summaryOf('unit', ...RUNS, ...args);
    const names = ({ unit: { methods } }) => methods.map(({ name }) => name);
    expect(names(await unit('--diff'))).toEqual([]);
    expect(existsSync(suite)).toBe(false);

    edit(join(cwd, 'count.c'), '> 100', '> 101');
    edit(join(cwd, 'count.c'), 'return 1;', 'return 1; /* or zero */');
    expect(names(await unit('--diff'))).toEqual(['count_half(int)']);
    const ofUnit = await unit('--focus', 'count_sign');
    expect(names(ofUnit)).toEqual(['count_sign(int)', 'count_half(int)']);

    const text = contentsOf(suite)[FILE];
    const ofRun = await summaryOf('run', ...RUNS);
    expect(contentsOf(suite)[FILE]).toBe(text);
    // A header that defines what the library has cannot be included.
    expect((await holdfast(['unit', ...RUNS], { cwd })).stdout).toMatch(/run 2 of 3[^]*cannot include twice.h/);
    expect(JSON.parse(readFileSync(join(cwd, 'holdfast-out/summary.json'), 'utf8')).tests).toBe(ofUnit.tests);
    expect(existsSync(join(cwd, 'holdfast-out/suite.proposed'))).toBe(false);
    expect(await summaryOf('check')).toMatchObject({ passed: ofUnit.tests + ofRun.tests, failed: 0 });

    const before = contentsOf(suite)[FILE];
    edit(join(cwd, 'count.c'), 'return 50', 'return 51');
    const { exitCode, stderr } = await holdfast(['unit', ...RUNS, '--focus', 'count_sign'], { cwd });
    expect(stderr).toMatch(/test_count_unit.c stays as it is: its test \w+ fails/);
    expect(exitCode).toBe(1);
    expect(contentsOf(suite)[FILE]).toBe(before);
    edit(join(cwd, 'count.c'), 'return 51', 'return 50');

    const mine = `${contentsOf(suite)[FILE]}/* Mine. */\n`;
    writeFileSync(join(suite, FILE), mine);
    expect((await unit('--focus', 'count_sign')).written).toEqual(['test_count_unit2.c']);
    expect(contentsOf(suite)[FILE]).toBe(mine);

    const build = folderWith();
    await execa('cmake', ['-S', suite, '-B', build, '-GNinja', `-DLIBRARY_DIR=${cwd}`]);
    await execa('cmake', ['--build', build]);
    expect((await execa('ctest', { cwd: build })).stdout).toContain(
      `0 tests failed out of ${Object.keys(contentsOf(suite)).filter((name) => name.endsWith('.c')).length}`,
    );
  });

  it("tests several programs' main files, each with its macros", async () => {
    const program = (name, step) =>
      `static int ${name}(int c) { return c > 9 ? c : c + ${step}; }\nint main(int argc, char **argv) { return ${name}(argc); }\n`;
    const cwd = folderWith({
      Makefile: 'all: a/main b/main c/main\na/main: CFLAGS += -DUP=1\nb/main: CFLAGS += -DDOWN=-1\n',
      'a/main.c': program('up', 'UP'),
      'b/main.c': program('down', 'DOWN'),
      'c/main.c': program('up', '2'),
    });
    const unit = async (...args) => JSON.parse((await holdfast(['unit', ...RUNS, '--json', ...args], { cwd })).stdout);
    const first = await unit();
    expect(first.written.toSorted()).toEqual(['test_a_main_unit.c', 'test_b_main_unit.c']);
    expect(first.unit.methods[2].reason).toContain('a run of its own: --focus c/main.c');
    expect((await unit('--focus', 'c/main.c')).written).toEqual(['test_c_main_unit.c']);
    expect(await holdfast(['check'], { cwd })).toMatchObject({ exitCode: 0 });
  });

  it.each([
    ['{"format": 2}', /is in format 2.*\nUpgrade/],
    ['{"format": 1, "files": ', /unit.json is damaged/],
    ['{"format": 1, "files": {"../x": {"sha256": ""}}}', /unit.json is damaged/],
  ])('refuses the record %s', async (text, message) => {
    const cwd = folderWith({ ...FILES, 'holdfast-out/suite/unit.json': text });
    expect(await holdfast(['unit'], { cwd })).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
    expect(contentsOf(join(cwd, 'holdfast-out'))).toEqual({ 'suite/unit.json': text });
  });
});
