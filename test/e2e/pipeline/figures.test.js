import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { testsIn, withoutTests } from '../../../src/suite/update/test-file.js';
import { textOf } from '../../../src/program/text-edit.js';
import { folderWith, holdfast } from '../../support/projects.js';

const of = (covered, total) => ({ covered, total });
const reasonsOf = (list) => Object.fromEntries(list.map(({ name, reason }) => [name, reason]));

async function job(command, folder, runs) {
  const { stdout, stderr, exitCode } = await holdfast([command, '.', '--runs', String(runs)], { cwd: folder });
  if (exitCode !== 0) throw new Error(`holdfast ${command} ended with ${exitCode}: ${stderr}`);
  const read = (name) => readFileSync(join(folder, 'holdfast-out', name), 'utf8');
  return { folder, stdout, stderr, read, summary: JSON.parse(read('summary.json')) };
}

/** What CTest prints of a suite that is built apart from its library's own build. */
async function builtAlone(folder) {
  const build = folderWith();
  await execa('cmake', ['-S', join(folder, 'holdfast-out/suite'), '-B', build, `-DLIBRARY_DIR=${folder}`]);
  await execa('cmake', ['--build', build]);
  return (await execa('ctest', ['--test-dir', build])).stdout;
}

describe('a C library with an unusual build', () => {
  const FILES = {
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
project(gauge C CXX)
foreach(unit 10 60)
  add_library(per_\${unit} OBJECT per.c)
  target_compile_definitions(per_\${unit} PRIVATE UNIT=\${unit})
endforeach()
add_library(gauge all.c wrapper.cpp $<TARGET_OBJECTS:per_10> $<TARGET_OBJECTS:per_60>)
`,
    'gauge.h': `int gauge_sign();
int gauge_latest(int n);
int gauge_per_10(int n);
int gauge_per_60(int n);
int gauge_wrapped(void);
int gauge_absent(void);
#define GAUGE_LARGER(a, b) ((a) > (b) ? (a) : (b))
static inline int gauge_odd(int n) {
    if (n & 1) return 1;
    return 0;
}
`,
    'all.c': '#include "gauge.h"\n#include "inner.h"\n#include "sample.c"\n#include "vendor/twice.c"\n',
    'inner.h': `static inline int between(int n, int most) {
    /* Nothing calls this. */
#ifdef NOT_IN_THIS_BUILD
    if (most < 0) return 0;
#endif
    return n > 0 && n < most;
}
`,
    'sample.c': `int gauge_sign(n) int n; {
    if (n < 0) return -1;
    return 1;
}
__asm__(".symver gauge_second, gauge_latest@@GAUGE_2");
int gauge_second(int n) { return n / 2; }
`,
    'per.c': `#if UNIT == 10
int gauge_per_10(int n) { return n / 10; }
#else
int gauge_per_60(int n) { return n / 60; }
#endif
`,
    'wrapper.cpp': 'extern "C" int gauge_wrapped(void) { return 1; }\n',
    'vendor/twice.c': 'int twice(int n) { return n > 9 ? 18 : 2 * n; }\n',
  };
  let run;
  beforeAll(async () => {
    run = await job('run', folderWith(FILES), 300);
  });

  test('has every public function counted, and the true reason for each that is not called', () => {
    expect(run.summary.api).toEqual({ functions: 7, called: 5 });
    expect(reasonsOf(run.summary.unreached)).toEqual({
      gauge_wrapped: 'it is defined in wrapper.cpp, which Holdfast leaves out since it is C++ in a C library',
      gauge_absent: 'this build does not define it',
    });
    expect(run.stdout).toContain('They call 5 of 7 functions, and cover 78.6% of lines and 50.0% of branches.');
  });

  test('has its included sources and its headers counted, without vendored code or what #if leaves out', () => {
    expect(run.summary.files).toEqual({
      'gauge.h': { lines: of(4, 4), branches: of(2, 2) },
      'inner.h': { lines: of(0, 3), branches: of(0, 4) },
      'per.c': { lines: of(2, 2), branches: of(0, 0) },
      'sample.c': { lines: of(5, 5), branches: of(2, 2) },
    });
    expect(run.summary.neverRun).toEqual([
      { name: 'between', place: 'inner.h:1', lines: 3, reason: 'no test leads to it' },
    ]);
  });

  test('has the same totals in every file', () => {
    const lcov = run.read('coverage.lcov');
    expect([/^DA:/gm, /^DA:\d+,0$/gm, /^BRDA:/gm].map((each) => lcov.match(each).length)).toEqual([14, 3, 8]);
    expect(run.read('coverage.xml')).toMatch(
      /lines-covered="11" lines-valid="14" branches-covered="4" branches-valid="8"/,
    );
    for (const text of ['5 of 7', '11 of 14', '4 of 8', 'gauge_absent', 'inner.h:1'])
      expect(run.read('report.html')).toContain(text);
  });

  test('gets a suite that builds each compilation of a source by itself', async () => {
    expect(await builtAlone(run.folder)).toContain('100% tests passed');
  });
});

test('the suite of a unity build builds by itself, with the sources still joined', async () => {
  const { folder } = await job(
    'run',
    folderWith({
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
project(part C)
add_library(part half.c "the quarter.c")
set_target_properties(part PROPERTIES UNITY_BUILD ON UNITY_BUILD_CODE_BEFORE_INCLUDE "#define TWO 2")
`,
      'part.h': 'int part_half(int n);\nint part_quarter(int n);\n',
      'half.c': 'static int halve(int n) { return n / TWO; }\nint part_half(int n) { return halve(n); }\n',
      'the quarter.c': 'int part_quarter(int n) { return halve(halve(n)); }\n',
    }),
    1,
  );
  expect(await builtAlone(folder)).toContain('100% tests passed');
});

test.each(['plain', 'gtest'])('a %s suite with broken tests has the figures of the others', async (framework) => {
  const NAMES = ['first', 'crashes', 'exits', 'differs', 'unbuilt', 'guarded', 'deleted', 'avoided', 'last'];
  const source = (bodies = {}) =>
    `#include <stdlib.h>\n${NAMES.map((name) => `int dial_${name}(void) { ${bodies[name] ?? 'return 1;'} }\n`).join('')}`;
  const folder = folderWith({
    'holdfast.toml': `[suite]\nframework = "${framework}"\n`,
    'dial.h': NAMES.map((name) => `int dial_${name}(void);\n`).join(''),
    'dial.c': source(),
  });
  expect((await job('run', folder, 1)).summary.api).toEqual({ functions: 9, called: 9 });

  const broken = source({ crashes: 'stop();', exits: 'exit(0);', differs: 'return 2;' });
  writeFileSync(join(folder, 'dial.c'), `static void stop(void) { __builtin_trap(); }\n${broken}`);
  const suite = join(folder, 'holdfast-out/suite');
  for (const file of readdirSync(suite).filter((name) => /\.c(pp)?$/.test(name))) {
    const text = readFileSync(join(suite, file), 'utf8');
    const deleted = testsIn(text).filter((each) => textOf(text, each).includes('dial_deleted('));
    const changed = withoutTests(
      text,
      deleted.map(({ name }) => name),
    )
      .replaceAll('dial_unbuilt()', 'dial_unbuilt(1, 2)')
      .replaceAll('dial_avoided()', '(0 ? dial_avoided() : 1)')
      .replace(/^.*dial_guarded\(\).*$/gm, '#if 0\n$&\n#endif');
    writeFileSync(join(suite, file), changed);
  }
  expect((await holdfast(['run', '.', '--runs', '1'], { cwd: folder })).exitCode).toBe(1);
  const summary = JSON.parse(readFileSync(join(folder, 'holdfast-out/summary.json'), 'utf8'));
  expect(reasonsOf(summary.unreached)).toEqual({
    dial_crashes: 'the tests that call it fail',
    dial_exits: 'the tests that call it fail',
    dial_unbuilt: 'the tests that call it do not build',
    dial_guarded: 'the tests that call it are skipped',
    dial_deleted: 'the tests that call it were deleted or switched off',
    dial_avoided: 'a test names it, but its body never runs',
  });
  expect([summary.api, summary.coverage.lines]).toEqual([{ functions: 9, called: 3 }, of(3, 10)]);
  expect(reasonsOf(summary.neverRun).stop).toBe('no passing test leads to it');
});

describe('a C++ library that is nearly all templates with no instance', () => {
  const FILES = {
    'holdfast.toml': '[build]\nstandard = "c++20"\n',
    'crate.hpp': `#pragma once
namespace crate {
namespace detail {
struct Counted {
    int count() const { return 0; }
};
template <class T> int width(T value) {
    if constexpr (sizeof(T) == 1) {
        return 1;
    } else {
        return value > 2 ? 4 : 2;
    }
}
}
inline int narrowest(int extra = 0) { return detail::width('a') + (extra & 1); }
struct Cursor : detail::Counted {
    Cursor operator++(int) { return *this; }
    int side() const & { return 1; }
    int side() && { return 2; }
};
int first(auto items) requires (sizeof(items) == 0) { return items ? 1 : 0; }
template <class T, class Key = typename T::key> struct Index {
    int find(const T &items, Key key) const {
        int found = -1;
${'        for (auto item : items) if (item == key && found < 0) found = item.place;\n'.repeat(8)}        return found;
    }
};
}
`,
    'foreign.hpp': '#include <no_such_header.h>\nnamespace crate { inline int handle() { return 7; } }\n',
  };

  test('is said first to be barely reached, with no advice to commit', async () => {
    const { stdout, summary, read } = await job('run', folderWith(FILES), 100);
    expect(summary.api).toEqual({ functions: 8, called: 2 });
    expect(reasonsOf(summary.unreached)).toEqual({
      'crate::Cursor::operator++': 'Holdfast does not call this kind of operator',
      'crate::Cursor::count': 'Holdfast does not call what a class inherits from an internal one',
      'crate::Cursor::side()': 'the calls to it run something else, such as an overload or an override',
      'crate::first': 'a call to it compiles at none of the template arguments that were tried',
      'crate::Index::find': 'Holdfast has no instance of crate::Index to test',
      'crate::handle': expect.stringMatching(/^a test cannot include foreign.hpp: .*no_such_header/),
    });
    expect(summary.files).toEqual({
      'crate.hpp': { lines: of(6, 25), branches: of(0, 52) },
      'foreign.hpp': { lines: of(0, 1), branches: of(0, 0) },
    });
    expect(stdout.trim()).toMatch(/^This run reached almost none of the library: 23.1% of lines and 0.0% of branches/);
    expect(stdout).not.toContain('commit');
    expect(read('report.html')).toContain('The tests reach almost none of the code');
  });

  test('has the same totals under `unit`', async () => {
    const { stdout, summary } = await job('unit', folderWith(FILES), 100);
    expect(summary.coverage).toMatchObject({ lines: { total: 26 }, branches: { total: 52 } });
    expect(summary.unit.methods.find(({ name }) => name.includes('find')).coverage).toEqual({
      lines: of(0, 12),
      branches: of(0, 48),
    });
    expect(stdout.trim()).toMatch(/^This run reached almost none of the focal code/);
    expect(stdout).not.toContain('commit');
  });
});
