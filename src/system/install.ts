import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { JobError } from './errors.js';
import { findProgram, findSystemProgram, OLDEST_CLANG, surveyClangs } from './toolchain.js';

/** The programs that libraries' builds call, each with its Debian package. */
export const BUILD_TOOLS: Readonly<Record<string, string>> = {
  make: 'make',
  cmake: 'cmake',
  ninja: 'ninja-build',
  meson: 'meson',
  autoreconf: 'autoconf',
  automake: 'automake',
  libtoolize: 'libtool',
  'pkg-config': 'pkg-config',
  gcc: 'gcc',
};

/** The newest clang that Holdfast's own tests have passed with. */
const PREFERRED_CLANG = 19;

export interface Installer {
  say(line: string): void;
  /** Asked before sudo is used. */
  agree(question: string): Promise<boolean>;
}

export function missingBuildTools(): string[] {
  return Object.keys(BUILD_TOOLS).filter((tool) => findSystemProgram(tool) === undefined);
}

async function offered(pattern: string): Promise<string[]> {
  const { stdout } = await execa('apt-cache', ['search', '--names-only', pattern]);
  return stdout.split('\n').flatMap((line) => /^\S+/.exec(line) ?? []);
}

async function clangPackages(installed: number | undefined): Promise<string[]> {
  const majors = (await offered('^clang-[0-9]+$'))
    .map((name) => Number(name.slice('clang-'.length)))
    .filter((major) => major >= OLDEST_CLANG)
    .sort((a, b) => Math.abs(a - PREFERRED_CLANG) - Math.abs(b - PREFERRED_CLANG));
  const major = majors.find((each) => each === installed) ?? majors[0];
  if (major === undefined) {
    throw new JobError(
      `This system's packages have no clang ${OLDEST_CLANG} or later.`,
      'Install one, and name it in HOLDFAST_CLANG.',
    );
  }
  // Older releases keep the sanitizer runtimes in a package that clang itself depends on.
  const runtimes = await offered(`^libclang-rt-${major}-dev$`);
  return [`clang-${major}`, `libclang1-${major}`, `llvm-${major}`, `lld-${major}`, ...runtimes];
}

/** Installs whatever is missing with apt. Does nothing, and asks nothing, when all is there. */
export async function installMissing(installer: Installer): Promise<void> {
  const clangs = await surveyClangs();
  const needsClang = !clangs.some(({ missing }) => missing.length === 0);
  const packages = [
    ...(findProgram('bwrap') ? [] : ['bubblewrap']),
    ...(existsSync('/usr/include/stdio.h') ? [] : ['libc6-dev']),
    ...missingBuildTools().flatMap((tool) => BUILD_TOOLS[tool] ?? []),
  ];
  if (!needsClang && packages.length === 0) return;

  const wanted = [
    ...(needsClang ? ['clang with its LLVM tools, lld, libclang and sanitizer runtimes'] : []),
    ...packages,
  ].join(', ');
  if (!findProgram('apt-get'))
    throw new JobError(`Missing: ${wanted}.`, 'This system has no apt. Install them with its own package manager.');
  installer.say(`Missing: ${wanted}.`);
  const isRoot = process.getuid?.() === 0;
  if (!isRoot && !(await installer.agree('Install them with sudo apt-get?'))) {
    throw new JobError(
      'Nothing was installed: that needs root.',
      'Run `holdfast doctor --install` as root, or add --yes to allow sudo.',
    );
  }
  const apt = async (args: string[]): Promise<boolean> => {
    const command = [
      'env',
      'DEBIAN_FRONTEND=noninteractive',
      'apt-get',
      '-q',
      '-o',
      'DPkg::Lock::Timeout=120',
      ...args,
    ];
    const [file = '', ...rest] = isRoot ? command : ['sudo', ...command];
    return !(await execa(file, rest, { reject: false, stdio: ['inherit', 2, 2] })).failed;
  };
  // One unreachable source fails the update, while the others may still serve all that is needed.
  await apt(['update']);
  if (needsClang) packages.push(...(await clangPackages(clangs[0]?.toolchain.major)));
  installer.say(`Installing ${packages.join(' ')}`);
  if (!(await apt(['install', '-y', '--no-install-recommends', ...packages]))) {
    throw new JobError(
      'apt-get could not install the packages.',
      `Mend its error above, or install these yourself: ${packages.join(' ')}`,
    );
  }
}
