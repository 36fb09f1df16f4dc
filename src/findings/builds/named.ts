// The builds that a witness can ask for. It names them in its heading, since a verdict and a suite keep only its text.
import { join } from 'node:path';
import type { Library } from '../../build/library.js';
import { BuildFailure } from '../../build/systems/system.js';
import { type AnyVariant, buildVariant, CHECK_MEMORY } from '../../build/variants.js';
import { isClang, type TestSite } from '../../exec/programs/site.js';
import { findSystemProgram, type Toolchain } from '../../system/toolchain.js';

/** `flags` are what a user's command needs besides the name. */
const BUILDS = {
  'clang -O0': { variant: 'measured', flags: [] },
  'gcc -O2': { variant: 'optimized', flags: [] },
  'clang -O2': { variant: 'clang-optimized', flags: [] },
  'clang -O0 -fsanitize=address': {
    variant: 'unoptimized',
    flags: ['-fsanitize-address-use-after-return=always', '-g'],
  },
  'clang -O0 -fsanitize=memory': { variant: 'memory', flags: [...CHECK_MEMORY.slice(1), '-g'] },
} as const satisfies Record<string, { variant: AnyVariant; flags: readonly string[] }>;

export type BuildName = keyof typeof BUILDS;
/** The one build that shows a fault. Or two that disagree: the witness passes in the first and fails in the second. */
export type WitnessBuilds = readonly [BuildName] | readonly [BuildName, BuildName];

const isBuildName = (name: string): name is BuildName => Object.hasOwn(BUILDS, name);

export const buildsLine = (builds: WitnessBuilds): string => `Builds: ${builds.join(', ')}.`;

/** Undefined for a witness that the usual builds show. */
export function buildsOf(source: string): WitnessBuilds | undefined {
  const [first, second] = (/^ \* Builds: (.*)\.\r?$/m.exec(source)?.[1] ?? '').split(', ').filter(isBuildName);
  return first && (second ? [first, second] : [first]);
}

/** The site's library and folder with that build. Undefined if this machine cannot make it. */
export async function siteIn(site: TestSite, build: BuildName): Promise<TestSite | undefined> {
  const { machine, library } = site;
  const isOwnOptimized = build === 'clang -O2' && !machine.toolchain.gcc;
  try {
    const variant = await buildVariant(machine, library, isOwnOptimized ? 'optimized' : BUILDS[build].variant);
    // The optimised variant is clang's where gcc is missing, or does not compile the library.
    return isClang({ ...site, variant }) === build.startsWith('clang') ? { ...site, variant } : undefined;
  } catch (error) {
    if (error instanceof BuildFailure) return undefined;
    throw error;
  }
}

/** The start of a user's command for that build. Debian's clang may be installed only under a name with its version. */
export function compilerWords(build: BuildName, { language }: Library, toolchain?: Toolchain): string[] {
  const [compiler, ...flags] = [...build.split(' '), ...BUILDS[build].flags];
  if (compiler === 'gcc') return [language === 'c' ? 'gcc' : 'g++', ...flags];
  const plain = language === 'c' ? 'clang' : 'clang++';
  const installed = toolchain && [plain, `${plain}-${toolchain.major}`].find((name) => findSystemProgram(name));
  return [installed ?? (toolchain ? join(toolchain.bin, plain) : plain), ...flags];
}
