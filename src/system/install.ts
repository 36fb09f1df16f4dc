// Installs missing tools with apt, for `holdfast doctor --install`.
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { execa } from 'execa';
import { JobError } from './errors.js';
import {
  findClangFormat,
  findProgram,
  findSystemProgram,
  narrowSupport,
  OLDEST_CLANG,
  surveyClangs,
} from './toolchain.js';

/** The programs that libraries' builds call, each with its Debian package. */
export const BUILD_TOOLS: Readonly<Record<string, string>> = {
  make: 'make',
  cmake: 'cmake',
  ninja: 'ninja-build',
  meson: 'meson',
  git: 'git',
  autoreconf: 'autoconf',
  automake: 'automake',
  autopoint: 'autopoint',
  libtoolize: 'libtool',
  'pkg-config': 'pkg-config',
  gcc: 'gcc',
  'g++': 'g++',
};

/** The newest clang that Holdfast's own tests have passed with. */
const PREFERRED_CLANG = 19;

export interface Installer {
  say(line: string): void;
  /** Asked before sudo is used. */
  agree(question: string): Promise<boolean>;
}

async function ask(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return /^y(es)?$/i.test((await terminal.question(`${question} [y/N] `).catch(() => '')).trim());
  } finally {
    terminal.close();
  }
}

/** Speaks on standard error. Where nobody can be asked, it agrees only if that was settled beforehand. */
export function terminalInstaller(isAgreed: boolean): Installer {
  return {
    say: (line) => void process.stderr.write(`${line}\n`),
    agree: async (question) => isAgreed || ask(question),
  };
}

export interface Need {
  /** What is missing, in words. */
  readonly wanted: string;
  /** What to do for a user who does not agree to sudo. */
  readonly withoutSudo: string;
  /** Called once apt's lists are fresh. */
  packages(): Promise<readonly string[]>;
}

export function missingBuildTools(): string[] {
  return Object.keys(BUILD_TOOLS).filter((tool) => findSystemProgram(tool) === undefined);
}

/** The names of the packages that apt can install, among those that match. */
export async function offered(pattern: string): Promise<string[]> {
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
  return [
    `clang-${major}`,
    `libclang1-${major}`,
    `llvm-${major}`,
    `lld-${major}`,
    `clang-format-${major}`,
    ...runtimes,
  ];
}

export async function installWithApt(installer: Installer, need: Need): Promise<void> {
  if (!findProgram('apt-get'))
    throw new JobError(
      `Missing: ${need.wanted}.`,
      'This system has no apt. Install them with its own package manager.',
    );
  installer.say(`Missing: ${need.wanted}.`);
  const isRoot = process.getuid?.() === 0;
  if (!isRoot && !(await installer.agree('Install them with sudo apt-get?'))) {
    throw new JobError('Nothing was installed: that needs root.', need.withoutSudo);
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
  const packages = await need.packages();
  installer.say(`Installing ${packages.join(' ')}`);
  if (!(await apt(['install', '-y', '--no-install-recommends', ...packages]))) {
    throw new JobError(
      'apt-get could not install the packages.',
      `Mend its error above, or install these yourself: ${packages.join(' ')}`,
    );
  }
}

/** Installs whatever is missing with apt. Does nothing, and asks nothing, when all is there. */
export async function installMissing(installer: Installer): Promise<void> {
  const clangs = await surveyClangs();
  const complete = clangs.find(({ missing }) => missing.length === 0)?.toolchain;
  const needsClang = complete === undefined;
  const needsFormat = complete !== undefined && findClangFormat(complete) === undefined;
  const narrow = narrowSupport();
  const packages = [
    // The unversioned gcc-multilib would remove the machine's cross compilers.
    ...(narrow && !narrow.isInstalled ? [`gcc-${narrow.major}-multilib`] : []),
    ...(findProgram('bwrap') ? [] : ['bubblewrap']),
    ...(existsSync('/usr/include/stdio.h') ? [] : ['libc6-dev']),
    ...missingBuildTools().flatMap((tool) => BUILD_TOOLS[tool] ?? []),
  ];
  if (!needsClang && !needsFormat && packages.length === 0) return;

  const wanted = [
    ...(needsClang ? ['clang with its LLVM tools, lld, libclang and sanitizer runtimes'] : []),
    ...(needsFormat ? ['clang-format'] : []),
    ...packages,
  ].join(', ');
  await installWithApt(installer, {
    wanted,
    withoutSudo: 'Run `holdfast doctor --install` as root, or add --yes to allow sudo.',
    packages: async () => [
      ...packages,
      ...(needsClang ? await clangPackages(clangs[0]?.toolchain.major) : []),
      ...(needsFormat ? [(await offered(`^clang-format-${complete.major}$`))[0] ?? 'clang-format'] : []),
    ],
  });
}
