import { expressiveSyntax, readXmlReport, singleHeader } from './expressive.js';
import type { Framework } from './framework.js';

export const DOCTEST: Framework = {
  name: 'doctest',
  title: 'doctest',
  approx: 'doctest::Approx',
  remedy: 'Install the Debian package doctest-dev',
  inSource: /^\s*#\s*include\s*[<"](.*\/)?doctest\.h[>"]/m,
  // The bare word is also Python's and Sphinx's.
  inBuild: /doctest::doctest|(find_package|dependency|FetchContent_Declare)\s*\(\s*'?doctest\b/i,
  leastStandard: 11,
  headers: ['doctest/doctest.h'],
  libraries: [],
  mainMacro: 'DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN',
  vendored: singleHeader(/^(.*?\/|)((?:doctest\/)?doctest\.h)$/),
  cmake: { find: 'doctest', targets: ['doctest::doctest'] },
  testOpening: (_, testName) => `TEST_CASE("${testName}")`,
  ...expressiveSyntax(
    'TEST_CASE_FIXTURE',
    (expected, isZero) => `doctest::Approx(${expected}).${isZero ? 'epsilon(1e-12)' : 'epsilon(1e-6).scale(0)'}`,
  ),
  protocol: {
    list: ['--list-test-cases'],
    listed: (output) => output.split('\n').filter((line) => !/^(\[doctest\] |=+$|$)/.test(line)),
    select: (tests) => [
      '--reporters=xml',
      `--test-case=${tests.map((name) => name.replace(/[\\,]/g, '\\$&')).join(',')}`,
    ],
    read: (output) => readXmlReport(output, '</doctest>', '"'),
  },
};
