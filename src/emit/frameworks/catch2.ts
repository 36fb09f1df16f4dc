// Catch2, whose versions 2 and 3 have other headers and libraries.
import { basename, dirname } from 'node:path';
import type { Protocol } from '../../exec/programs/protocol.js';
import { expressiveSyntax, readXmlReport, singleHeader } from './expressive.js';
import type { Framework } from './framework.js';

function protocolWith(list: readonly string[]): Protocol {
  return {
    list,
    listed: (output) => output.split('\n').filter(Boolean),
    select: (tests) => [
      '--order',
      'decl',
      '--reporter',
      'xml',
      tests.map((name) => name.replace(/[\\,[\]"~]/g, '\\$&')).join(','),
    ],
    read: (output) => readXmlReport(output, '</Catch'),
  };
}

/** A build file that names no version asks for either. */
const unlessVersion = (other: number): RegExp =>
  new RegExp(`^(?![^]*\\bCatch2(\\s+|[/@]|(\\.git)?\\s+GIT_TAG\\s+)v?${other}\\b)[^]*\\bCatch2\\b`, 'i');

const common = (
  approx: string,
): Pick<Framework, 'name' | 'approx' | 'testOpening'> & ReturnType<typeof expressiveSyntax> => ({
  name: 'catch2',
  approx,
  testOpening: (topic, testName) => `TEST_CASE("${testName}", "[${topic}]")`,
  ...expressiveSyntax(
    'TEST_CASE_METHOD',
    (expected, isZero) => `${approx}(${expected}).${isZero ? 'margin(1e-12)' : 'epsilon(1e-6)'}`,
  ),
});

export const CATCH2_V2: Framework = {
  ...common('Approx'),
  title: 'Catch2 2',
  remedy: 'Install the Debian package catch2, which is version 2 up to Debian 12',
  inSource: /^\s*#\s*include\s*[<"](.*\/)?catch\.hpp[>"]/m,
  inBuild: unlessVersion(3),
  leastStandard: 11,
  headers: ['catch2/catch.hpp'],
  libraries: ['Catch2WithMain'],
  mainMacro: 'CATCH_CONFIG_MAIN',
  vendored: singleHeader(/^(.*?\/|)((?:catch2\/)?catch\.hpp)$/),
  cmake: { find: 'Catch2 2', targets: ['Catch2::Catch2'] },
  protocol: protocolWith(['--list-test-names-only']),
};

export const CATCH2_V3: Framework = {
  ...common('Catch::Approx'),
  title: 'Catch2 3',
  remedy: 'Install the Debian package libcatch2-dev (from Debian 13), or name its prefix in CMAKE_PREFIX_PATH',
  inSource: /^\s*#\s*include\s*[<"](catch2\/catch_(test_macros|all)|(.*\/)?catch_amalgamated)\.hpp[>"]/m,
  inBuild: unlessVersion(2),
  leastStandard: 14,
  headers: ['catch2/catch_test_macros.hpp', 'catch2/catch_approx.hpp'],
  libraries: ['Catch2Main', 'Catch2'],
  vendored: (file) =>
    basename(file) === 'catch_amalgamated.hpp'
      ? { header: basename(file), includes: [dirname(file)], sources: [file.replace(/hpp$/, 'cpp')] }
      : undefined,
  cmake: { find: 'Catch2 3', targets: ['Catch2::Catch2WithMain'] },
  protocol: protocolWith(['--list-tests', '--verbosity', 'quiet']),
};
