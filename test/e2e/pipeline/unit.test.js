import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, it } from 'vitest';
import { openFocus } from '../../../dist/pipeline/unit/focus.js';
import { focusOn } from '../../../dist/suite/unit/focus.js';
import { titleOf } from '../../../dist/source/index/facts.js';
import { contentsOf, edit, fixture, folderWith, holdfast, progress } from '../../support/projects.js';
import { repositoryWith } from '../../support/repositories.js';

const DEPOT = fixture('depot');

describe('the focus', () => {
  let methods;
  beforeAll(async () => {
    ({ focal: methods } = await openFocus({ folder: DEPOT, progress }));
  });
  const titles = (typed) => focusOn(methods, typed, DEPOT).map(titleOf);

  it.each([
    ['rebate', ['depot::Desk::rebate(int)']],
    ['Desk::fee(int)', ['depot::Desk::fee(int) const']],
    ['fee(const Parcel&)', ['depot::Desk::fee(const Parcel &) const']],
    ['fee(const depot::Parcel &parcel) const', ['depot::Desk::fee(const Parcel &) const']],
    ['fee(int grams)', ['depot::Desk::fee(int) const']],
    ['at_least<int>', ['depot::at_least(Number, Number)']],
    ['src/desk.cpp:14', ['depot::Desk::fee(int) const']],
    ['src/desk.h:11', ['depot::Desk::fee(const Parcel &) const']],
    ['Size', ['depot::Size::Size(int, int)', 'depot::Size::longest() const']],
    ['main.cpp', ['grams_per(const char *)']],
    ['at_least', ['depot::at_least(Number, Number)']],
  ])('%s', (typed, expected) => {
    expect(titles(typed)).toEqual(expected);
  });

  it('takes a folder, and leaves out tests and main', () => {
    expect(titles('src')).toHaveLength(methods.length);
    expect(titles('depot')).toHaveLength(methods.length - 1);
    expect(() => titles('tests/parcel_test.cpp')).toThrow(/defines no function that the build compiles/);
    expect(() => titles('main')).toThrow(/matches no file/);
  });

  it('lists the choices, and the nearest names', () => {
    expect(() => titles('fee')).toThrow(
      /any of 2:\n.*fee\(const Parcel &\) const +at src\/desk.cpp:7\n.*fee\(int\) const/,
    );
    expect(() => titles('Dsek::shipp')).toThrow(/nearest names:\n {2}depot::Desk::ship\n/);
    expect(() => titles('src/dsek.cpp')).toThrow(/nearest names:\n {2}src\/desk.cpp\n/);
  });

  it('gives each its complexity and access', async () => {
    const { stdout } = await holdfast(['unit', DEPOT, '--list', '--focus', 'src/desk.cpp', '--json']);
    const listed = Object.fromEntries(
      JSON.parse(stdout).methods.map(({ name, complexity, access }) => [name, `${complexity} ${access}`]),
    );
    expect(listed).toMatchObject({
      'depot::Desk::fee(const Parcel &) const': '4 public',
      'depot::Desk::forgotten(int) const': '2 private',
      'depot::started_kilos(int)': '2 local',
    });
  });
});

it('tests a C++ application in its own framework, and says why it cannot test a method', async () => {
  const out = join(folderWith(), 'out');
  const result = await holdfast(['unit', DEPOT, '--runs', '4000', '--out', out]);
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
  const FILE = 'test_count_unit.c';

  it("follows a diff, keeps what earlier runs wrote, and never overwrites the user's", async () => {
    const cwd = repositoryWith(FILES);
    const suite = join(cwd, 'holdfast-out/suite');
    const unit = async (...args) => {
      const { exitCode, stdout, stderr } = await holdfast(['unit', '--runs', '500', '--json', ...args], { cwd });
      expect({ exitCode, stderr }).toMatchObject({ exitCode: 0 });
      return JSON.parse(stdout);
    };
    const names = ({ unit: { methods } }) => methods.map(({ name }) => name);
    expect(names(await unit('--diff'))).toEqual([]);
    expect(existsSync(suite)).toBe(false);

    edit(join(cwd, 'count.c'), '> 100', '> 101');
    edit(join(cwd, 'count.c'), 'return 1;', 'return 1; /* or zero */');
    expect(names(await unit('--diff'))).toEqual(['count_half(int)']);
    expect(names(await unit('--focus', 'count_sign'))).toEqual(['count_sign(int)', 'count_half(int)']);

    const before = contentsOf(suite)[FILE];
    edit(join(cwd, 'count.c'), 'return 50', 'return 51');
    const { exitCode, stderr } = await holdfast(['unit', '--runs', '500', '--focus', 'count_sign'], { cwd });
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
    expect((await execa('ctest', { cwd: build })).stdout).toContain('0 tests failed out of 2');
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
    const unit = async (...args) =>
      JSON.parse((await holdfast(['unit', '--runs', '300', '--json', ...args], { cwd })).stdout);
    const first = await unit();
    expect(first.written.toSorted()).toEqual(['test_a_main_unit.c', 'test_b_main_unit.c']);
    expect(first.unit.methods[2].reason).toContain('a run of its own: --focus c/main.c');
    expect((await unit('--focus', 'c/main.c')).written).toEqual(['test_c_main_unit.c']);
    expect(await holdfast(['check'], { cwd })).toMatchObject({ exitCode: 0 });
  });

  it('does not include a header that defines what the library has', async () => {
    const cwd = folderWith({
      ...FILES,
      'twice.h': 'int count_twice(int value) { return 2 * value; }\n',
      'count.c': `#include "twice.h"\n${FILES['count.c']}`,
      'holdfast.toml': '[build]\nheaders = ["count.h"]\n',
    });
    expect((await holdfast(['unit', '--runs', '300'], { cwd })).stdout).toMatch(/run 2 of 3[^]*cannot include twice.h/);
  });

  it('shares a suite with `run`', async () => {
    const cwd = folderWith({ 'count.h': FILES['count.h'], 'count.c': FILES['count.c'] });
    const suite = join(cwd, 'holdfast-out/suite');
    const tests = async (command) =>
      JSON.parse((await holdfast([command, '--runs', '500', '--json'], { cwd })).stdout).tests;
    const ofUnit = await tests('unit');
    const text = contentsOf(suite)[FILE];
    const ofRun = await tests('run');
    expect(contentsOf(suite)[FILE]).toBe(text);
    expect(await tests('unit')).toBe(ofUnit);
    expect(existsSync(join(cwd, 'holdfast-out/suite.proposed'))).toBe(false);
    expect(JSON.parse((await holdfast(['check', '--json'], { cwd })).stdout)).toMatchObject({
      passed: ofUnit + ofRun,
      failed: 0,
    });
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
