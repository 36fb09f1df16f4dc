// Finds the tests whose values depend on the platform, by running the suite as on another.
import pMap from 'p-map';
import { printSuite } from '../../emit/suite.js';
import { buildProgram } from '../../exec/programs/build.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { BuildFailure } from '../../build/systems/system.js';
import { buildVariant } from '../../build/variants.js';
import type { TestSite } from '../../exec/programs/site.js';
import { narrowSupport } from '../../system/toolchain.js';
import type { Verified } from './verify.js';

export const PLATFORM_GUARD = 'LONG_MAX > 0x7fffffffL && CHAR_MIN < 0';
/** The 32-bit builds of other libraries are seldom installed. */
const PART_OF_LIBC = ['m', 'pthread', 'dl', 'rt'];
/** If more than this share fails, it is the library that does not work there, perhaps as it was configured for this platform. */
const MOST_FAILING = 0.3;

/** The suite, with each test that fails where `long` has 32 bits and `char` is unsigned under a guard. It stays as it is where that cannot be tried. */
export async function withPlatformGuards(spec: ApiSpec, usual: TestSite, verified: Verified): Promise<Verified> {
  const { machine, library } = usual;
  const { programs, tests } = verified.suite;
  const isPossible = library.language === 'c' && library.libraries.every((name) => PART_OF_LIBC.includes(name));
  if (!isPossible || tests.length === 0 || !narrowSupport()?.isInstalled) return verified;
  // Landlock's seccomp filter ends every 32-bit program, which would make each test seem to depend on the platform.
  if (machine.sandbox.name === 'landlock') return verified;
  const variant = await buildVariant(machine, library, 'narrow').catch((error: unknown) => {
    if (!(error instanceof BuildFailure)) throw error;
  });
  if (!variant) return verified;
  const failingIn = async (file: string): Promise<typeof tests> => {
    const own = tests.filter((each) => each.file === file && each.test.kind === 'sequence');
    if (own.length === 0) return [];
    const { program } = await buildProgram({ ...usual, variant }, file, { flags: ['-w'] });
    const results = await program?.runTests(own.map(({ name }) => name));
    const failed = new Set(results?.failures.map(({ test }) => test));
    return own.filter(({ name }) => failed.has(name));
  };
  const failing = (await pMap(programs, failingIn, { concurrency: machine.jobs })).flat();
  if (failing.length === 0 || failing.length > Math.max(10, tests.length * MOST_FAILING)) return verified;
  const guarded = tests.map((each) => (failing.includes(each) ? { ...each.test, guard: PLATFORM_GUARD } : each.test));
  return { ...verified, suite: printSuite(spec, library, guarded) };
}
