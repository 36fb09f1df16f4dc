// Installs the test frameworks, the JDK, Maven, Redis and the readers of CI formats, where they are missing. Only Holdfast's own tests need them all.
// --yes allows sudo without asking.
import { FRAMEWORKS, locate } from '../dist/emit/frameworks/choose.js';
import { withMocks } from '../dist/emit/frameworks/mocks.js';
import { HoldfastError } from '../dist/system/errors.js';
import { installWithApt, offered, terminalInstaller } from '../dist/system/install.js';
import { findProgram } from '../dist/system/toolchain.js';

const installer = terminalInstaller(process.argv.includes('--yes'));
const PACKAGES = { gtest: 'libgmock-dev', catch2: 'catch2', doctest: 'doctest-dev' };
const PROGRAMS = {
  javac: 'default-jdk-headless',
  mvn: 'maven',
  'redis-server': 'redis-server',
  openssl: 'openssl',
  lcov: 'lcov',
  'diff-cover': 'diff-cover',
  junitparser: 'junitparser',
};
const project = { root: '.', files: [] };
const isWhole = (found) => found && (found.framework.name !== 'gtest' || withMocks(found, project));
const missing = Object.keys(PACKAGES).filter(
  (name) => !FRAMEWORKS.some((framework) => framework.name === name && isWhole(locate(framework, project))),
);
missing.push(...Object.keys(PROGRAMS).filter((name) => !findProgram(name)));

try {
  if (missing.length > 0) {
    await installWithApt(installer, {
      wanted: `${missing.join(', ')}, which the tests use`,
      withoutSudo: 'Run `node scripts/install-frameworks.js --yes` to allow sudo.',
      // Version 3 of Catch2 has a package of another name.
      packages: async () => {
        const [catch2 = PACKAGES.catch2] = await offered('^libcatch2-dev$');
        return missing.map((name) => ({ ...PACKAGES, ...PROGRAMS, catch2 })[name]);
      },
    });
  }
} catch (error) {
  if (!(error instanceof HoldfastError)) throw error;
  installer.say(`${error.message}\n${error.next}\nUntil then the tests that need them fail. The others still run.`);
}
