import { describe, expect, test } from 'vitest';
import { chooseFramework, frameworksOf } from '../../../src/emit/frameworks/choose.js';
import { folderWith } from '../../support/projects.js';

const ignore = () => {};

describe('the choice of a framework', () => {
  const project = (files) => ({ root: folderWith(files), files: Object.keys(files) });

  test.each([
    ['GoogleTest', { 'test/a.cc': '#include "gmock/gmock.h"\n' }],
    ['GoogleTest', { 'meson.build': "dependency('gtest', main: true)\n" }],
    ['Catch2 2', { 'tests/a.cpp': '#include "catch.hpp"\n', 'CMakeLists.txt': 'find_package(GTest)\n' }],
    ['Catch2 3', { 'CMakeLists.txt': 'find_package(Catch2 3 REQUIRED)\n' }],
    ['Catch2 3', { 'tests/a.cpp': '#include <catch2/catch_test_macros.hpp>\n' }],
    ['Catch2', { 'CMakeLists.txt': 'find_package(Catch2 REQUIRED)\n' }],
    ['doctest', { 'tests/a.cpp': '#include <doctest/doctest.h>\n' }],
    ['nothing', { 'third_party/x/test/a.cc': '#include <gtest/gtest.h>\n', Makefile: 'doctest:\n# gtest\n' }],
  ])('is %s for %j', (title, files) => {
    expect(frameworksOf(project(files))[0]?.title ?? 'nothing').toContain(title);
  });

  test('that is missing is an error if it was asked for, and else a note', () => {
    // A machine has one major version of Catch2 at most.
    const absent = ['2', '3']
      .map((major) => project({ 'CMakeLists.txt': `find_package(Catch2 ${major})\n` }))
      .find((each) => !chooseFramework(each, undefined, ignore));
    const notes = [];
    expect(chooseFramework(absent, undefined, (line) => notes.push(line))).toBeUndefined();
    expect(notes).toEqual([expect.stringMatching(/will be plain.*Debian package (lib)?catch2/)]);
    expect(() => chooseFramework(absent, 'catch2', ignore)).toThrow(/Catch2 \d is not installed/);
    expect(chooseFramework(absent, 'plain', ignore)).toBeUndefined();
  });
});
