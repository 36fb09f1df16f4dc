// Compiles the library's units in each way that Holdfast needs: with sanitizers, for coverage, optimised or 32-bit.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { isHeader } from '../program/language.js';
import { cached } from '../system/cache.js';
import { isInside, readBytes } from '../system/files.js';
import type { Machine } from '../system/machine.js';
import { type Finished, runConfined } from '../system/sandbox.js';
import { partOf } from './classify.js';
import { LENIENT, valuesOf } from './flags.js';
import type { Library } from './library.js';
import { succeeded } from './systems/system.js';

/**
 * - sanitized: AddressSanitizer, UndefinedBehaviorSanitizer and edge feedback, for the search and `check`
 * - measured: clang's source coverage, unoptimised
 * - optimized: -O2, with gcc where the machine has it
 */
export type VariantName = 'sanitized' | 'measured' | 'optimized';
/**
 * The builds in which sequences are run again after a search.
 * - unoptimized: AddressSanitizer at -O0, where every access and every local variable of the source is still there
 * - memory: MemorySanitizer at -O0
 * - clang-optimized: -O2 with clang, whose optimiser draws other conclusions than gcc's
 */
export type ReplayVariant = 'unoptimized' | 'memory' | 'optimized' | 'clang-optimized';
/**
 * - narrow: as on another platform: gcc, with 32-bit `long` and pointers, and an unsigned `char`
 * - fuzzed: sanitized, with the counters that libFuzzer reads in place of the search's feedback
 */
export type AnyVariant = VariantName | ReplayVariant | 'narrow' | 'fuzzed';

export interface Variant {
  readonly name: AnyVariant;
  readonly compiler: string;
  /** For every compile and link of a program that uses this variant. */
  readonly flags: readonly string[];
  readonly archive: string;
  /** What follows a program's own files on its link line. */
  readonly link: readonly string[];
}

/** The `function` and `pointer-overflow` checks fire on ordinary valid use of well-kept libraries. */
export const SANITIZE = [
  '-fsanitize=address,undefined',
  // A tail call would take the library's frame off the stack, and its fault would seem to be the C library's.
  '-fno-optimize-sibling-calls',
  '-fno-sanitize=function,pointer-overflow',
  '-fno-sanitize-recover=all',
];

/** For the measured library, and for a test program that is to count the code which it takes from the library's headers. */
export const WITH_COVERAGE = ['-fprofile-instr-generate', '-fcoverage-mapping'];

/** The sanitizers miss a position between a container's size and its capacity. */
export const CHECK_CONTAINERS = '-D_GLIBCXX_ASSERTIONS';

/** The kernel's headers serve both widths, and Debian keeps them in the folder of the wider. */
const NARROW = ['-m32', '-funsigned-char', '-idirafter', '/usr/include/x86_64-linux-gnu'];

export const UNCOUNTED_FILE = 'uncounted.txt';

/**
 * The optimiser runs before AddressSanitizer, and would remove a bad access whose effect it sees no use for. So it may
 * not know what `malloc`, `new` or `strcpy` do, move a load to the branch that needs it, or read a value past a store.
 * A plain -fno-builtin would also make a call of each short `memcpy` and each `std::move`, which slows the search.
 */
const KEEP_ACCESSES = [
  ...['malloc', 'calloc', 'realloc', 'free', 'strdup', 'strndup']
    .concat('strcpy', 'strncpy', 'strcat', 'strncat', 'sprintf', 'snprintf')
    .map((name) => `-fno-builtin-${name}`),
  // The two forms of `operator new` have no such flag.
  ...['_Znwm', '_Znam'].flatMap((name) => ['-Xclang', '-default-function-attr', '-Xclang', `no-builtin-${name}`]),
  ...['-mllvm', '-instcombine-code-sinking=false', '-mllvm', '-earlycse-mssa-optimization-cap=0'],
];

/** fuzzer-no-link and no jump tables stop the optimiser from folding branches, and without inlining an edge stands for one place in the source. */
export const FEEDBACK_FLAGS = [
  ...[
    '-O1',
    '-fno-inline',
    '-fno-jump-tables',
    '-fsanitize=fuzzer-no-link',
    '-fsanitize-coverage=trace-pc-guard,pc-table',
  ],
  ...KEEP_ACCESSES,
  '-fno-sanitize-coverage=inline-8bit-counters,indirect-calls,stack-depth',
  `-fsanitize-coverage-ignorelist=${UNCOUNTED_FILE}`,
];

/** Counts edges and tells which functions are the library's, and changes nothing else. */
const EDGE_FLAGS = ['-fsanitize-coverage=trace-pc-guard,pc-table', `-fsanitize-coverage-ignorelist=${UNCOUNTED_FILE}`];

/** The flags by which the harness sees a variant's edges. An optimised build has none. */
export const feedbackFlags = (name: AnyVariant): readonly string[] =>
  name === 'sanitized' ? FEEDBACK_FLAGS : name === 'unoptimized' || name === 'memory' ? EDGE_FLAGS : [];

export const hasSanitizer = ({ flags }: Variant): boolean => flags.some((flag) => flag.startsWith('-fsanitize='));

/** Handing on an unset value does no harm until it is used, and sound libraries do it. */
export const CHECK_MEMORY = ['-fsanitize=memory', '-fno-sanitize-memory-param-retval'];

/** A branch inside the C++ standard library is not the library's. Call this on a folder before compiling there with FEEDBACK_FLAGS. */
export function writeCoverageIgnorelist(folder: string, more: readonly string[] = []): Promise<void> {
  const prefixes = [
    'St',
    'NSt',
    'NKSt',
    'NRSt',
    'NKRSt',
    'NOSt',
    'NSa',
    'NSs',
    'NKSs',
    'N9__gnu_cxx',
    'NK9__gnu_cxx',
    'ZNSt',
    ...more,
  ];
  return writeFile(join(folder, UNCOUNTED_FILE), prefixes.map((prefix) => `fun:_Z${prefix}*\n`).join(''));
}

/** What makes the variant's compiler link a C++ program. It follows the program's own files. */
export const cppLink = ({ toolchain }: Machine, { compiler }: Pick<Variant, 'compiler'>): string[] =>
  compiler === toolchain.clang ? ['--driver-mode=g++'] : ['-lstdc++'];

/** Runs a tool of the toolchain in the sandbox, where it reads the library and writes to `folder` alone. */
export function runTool(
  machine: Machine,
  library: Library,
  folder: string,
  command: readonly string[],
): Promise<Finished> {
  return runConfined(machine.sandbox, { command, cwd: folder, read: [library.home], write: [folder] });
}

/** The first clang that can be told to measure system headers. */
const MEASURES_SYSTEM_HEADERS = 17;

/** Clang measures nothing in a header that is found through -isystem, or that calls itself a system header. */
function hasSystemHeaders({ root, files, units }: Library): boolean {
  const folders = units.flatMap(({ flags }) => valuesOf('-isystem', flags));
  return files
    .filter((path) => isHeader(path) && partOf(path) === 'library')
    .map((path) => join(root, path))
    .some(
      (file) =>
        folders.some((folder) => isInside(folder, file)) || /\b(GCC|clang)\s+system_header\b/.test(readBytes(file)),
    );
}

function recipe(
  { toolchain }: Machine,
  library: Library,
  name: AnyVariant,
  useGcc: boolean,
): { compiler: string; flags: string[]; own: string[] } {
  const sanitized = [...SANITIZE, CHECK_CONTAINERS, '-gline-tables-only'];
  if (name === 'sanitized') return { compiler: toolchain.clang, flags: sanitized, own: FEEDBACK_FLAGS };
  if (name === 'unoptimized' || name === 'memory') {
    // Compilers disagree about a real number that no integer can hold, which extreme arguments make all the time.
    const checks =
      name === 'memory' ? CHECK_MEMORY : ['-fsanitize=address,float-cast-overflow', '-fno-sanitize-recover=all'];
    return { compiler: toolchain.clang, flags: [...checks, '-gline-tables-only'], own: EDGE_FLAGS };
  }
  if (name === 'fuzzed')
    return { compiler: toolchain.clang, flags: [...sanitized, '-O1', '-fsanitize=fuzzer-no-link'], own: [] };
  if (name === 'narrow') return { compiler: toolchain.gcc ?? toolchain.clang, flags: NARROW, own: [] };
  if (name === 'measured') {
    const isWider = toolchain.major >= MEASURES_SYSTEM_HEADERS && hasSystemHeaders(library);
    return {
      compiler: toolchain.clang,
      flags: isWider ? ['-mllvm', '-system-headers-coverage'] : [],
      own: WITH_COVERAGE,
    };
  }
  return { compiler: (useGcc && toolchain.gcc) || toolchain.clang, flags: ['-O2'], own: [] };
}

async function compile(machine: Machine, library: Library, name: AnyVariant, useGcc: boolean): Promise<Variant> {
  const folder = join(library.home, name);
  const { compiler, flags, own } = recipe(machine, library, name, useGcc);
  const isClang = compiler === machine.toolchain.clang;
  await writeCoverageIgnorelist(folder);
  const objects = await pMap(
    library.units,
    async (unit, index) => {
      // Vendored code gives no coverage, but its edges still count towards a hang.
      const instrumented = unit.own || name !== 'measured' ? own : [];
      const command = [
        compiler,
        '-c',
        ...unit.flags,
        ...(isClang ? LENIENT : ['-w']),
        ...flags,
        ...instrumented,
        unit.file,
        '-o',
        `${index}.o`,
      ];
      succeeded(await runTool(machine, library, folder, command));
      return `${index}.o`;
    },
    { concurrency: machine.jobs },
  );
  const archive = join(folder, 'library.a');
  succeeded(
    await runTool(machine, library, folder, [join(machine.toolchain.bin, 'llvm-ar'), 'rcs', archive, ...objects]),
  );
  const members =
    name === 'measured'
      ? // Unoptimised code keeps the calls under `if (0)`, which some libraries count on losing.
        [
          '-fprofile-instr-generate',
          '-Wl,-z,muldefs,--warn-unresolved-symbols,--whole-archive',
          archive,
          '-Wl,--no-whole-archive',
        ]
      : [archive];
  // Sanitizers before LLVM 18 fail at random in position-independent programs, on kernels that randomise widely.
  const linker = isClang ? ['-fuse-ld=lld', '-no-pie'] : [];
  return {
    name,
    compiler,
    flags,
    archive,
    link: [...members, ...library.libraries.map((each) => `-l${each}`), '-pthread', ...linker],
  };
}

/** Throws BuildFailure with the compiler's first error. */
export function buildVariant(machine: Machine, library: Library, name: AnyVariant): Promise<Variant> {
  return cached(join(library.home, name), () =>
    // The library was configured for clang, and may use what gcc lacks.
    name === 'optimized'
      ? compile(machine, library, name, true).catch(() => compile(machine, library, name, false))
      : compile(machine, library, name, false),
  );
}

async function symbolsIn(
  machine: Machine,
  library: Library,
  file: string,
  which: string,
  types: string,
): Promise<string[]> {
  const command = [join(machine.toolchain.bin, 'llvm-nm'), which, '--extern-only', file];
  const { stdout } = succeeded(await runConfined(machine.sandbox, { command, read: [library.home] }));
  // `name@@VERSION` is the version of a symbol that a new program gets.
  return [...stdout.matchAll(new RegExp(` [${types}] (\\S+)$`, 'gm'))].map(([, name = '']) => name.replace(/@@.*/, ''));
}

/** The functions and variables that the library defines for others to use. */
export async function definedSymbols(
  machine: Machine,
  library: Library,
  { archive }: Pick<Variant, 'archive'>,
): Promise<Set<string>> {
  return new Set(await symbolsIn(machine, library, archive, '--defined-only', 'TWiDBRVC'));
}

/** What each of the library's units needs from outside itself. */
export const neededSymbols = (machine: Machine, library: Library, { archive }: Variant): Promise<string[]> =>
  symbolsIn(machine, library, archive, '--undefined-only', 'U');
