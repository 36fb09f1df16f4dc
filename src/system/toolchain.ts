// Finds clang with its LLVM tools, and the other programs that Holdfast starts.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { JobError } from './errors.js';
import { runOnHost, type ToolResult } from './host-tool.js';

export const OLDEST_CLANG = 14;
const LLVM_TOOLS = ['llvm-cov', 'llvm-profdata', 'llvm-nm', 'llvm-ar', 'ld.lld'] as const;

export interface Toolchain {
  readonly version: string;
  readonly major: number;
  readonly clang: string;
  /** The folder of clang's own LLVM tools: those of another version cannot read its output. */
  readonly bin: string;
  readonly libclang: string;
  readonly resourceDir: string;
  /** A second compiler to check suites with, if the system has one. */
  readonly gcc: string | undefined;
}

export interface ClangInstallation {
  readonly toolchain: Toolchain;
  readonly missing: readonly string[];
}

const searchPath = (): string[] => (process.env.PATH ?? '').split(delimiter).filter(Boolean);

function filesIn(folder: string, pattern: RegExp): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => pattern.test(name))
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

export function findProgram(name: string, folders: readonly string[] = searchPath()): string | undefined {
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** A program that jobs in the sandbox can start by name. */
export function findSystemProgram(name: string): string | undefined {
  return findProgram(name, ['/usr/local/bin', '/usr/bin', '/bin']);
}

/** The clang-format beside clang, or else the system's. */
export function findClangFormat({ bin }: Pick<Toolchain, 'bin'>): string | undefined {
  return findProgram('clang-format', [bin]) ?? findSystemProgram('clang-format');
}

/** For Debian's gcc on x86-64: its major version, and whether it can link a 32-bit program. */
export function narrowSupport(): { readonly major: string; readonly isInstalled: boolean } | undefined {
  const gcc = findSystemProgram('gcc');
  const major = gcc && /x86_64-linux-gnu-gcc-(\d+)$/.exec(realpathSync(gcc))?.[1];
  if (!major) return undefined;
  return {
    major,
    isInstalled: [`/usr/lib/gcc/x86_64-linux-gnu/${major}/32/libgcc.a`, '/usr/lib32/crt1.o'].every(existsSync),
  };
}

function clangPaths(): string[] {
  const chosen = process.env.HOLDFAST_CLANG;
  const paths = chosen
    ? [chosen.includes('/') ? chosen : (findProgram(chosen) ?? chosen)]
    : [
        ...searchPath().flatMap((folder) => filesIn(folder, /^clang(-\d+)?$/)),
        ...filesIn('/usr/lib', /^llvm-?\d+$/).map((folder) => join(folder, 'bin/clang')),
      ];
  return [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)))];
}

const answers = new Map<string, Promise<ToolResult>>();

/** Prints the version on standard error and the resource folder on standard output. It is asked once a process. */
function askAboutItself(clang: string): Promise<ToolResult> {
  const key = `${statSync(clang).mtimeMs} ${clang}`;
  const answer = answers.get(key) ?? runOnHost(clang, ['-v', '-print-resource-dir']);
  answers.set(key, answer);
  return answer;
}

async function inspect(clang: string): Promise<ClangInstallation | undefined> {
  const { stdout: resourceDir, stderr: banner } = await askAboutItself(clang);
  const version = /clang version (\d+[.\d]*)/.exec(banner)?.[1];
  if (version === undefined) return undefined;
  const major = Number.parseInt(version, 10);
  const bin = dirname(clang);
  const libclang = ['lib', 'lib64']
    .flatMap((folder) => filesIn(join(bin, '..', folder), /^libclang(-\d+)?\.so/))
    .find((path) => existsSync(path));
  const runtimes = filesIn(join(resourceDir, 'lib'), /./).flatMap((folder) =>
    filesIn(folder, /^libclang_rt\.asan.*\.a$/),
  );
  const missing = [
    ...(major < OLDEST_CLANG ? [`version ${OLDEST_CLANG} or later`] : []),
    ...LLVM_TOOLS.filter((tool) => !existsSync(join(bin, tool))),
    ...(libclang === undefined ? ['libclang'] : []),
    ...(runtimes.length === 0 ? ['the sanitizer runtimes'] : []),
  ];
  const gcc = findSystemProgram('gcc');
  return { toolchain: { version, major, clang, bin, libclang: libclang ?? '', resourceDir, gcc }, missing };
}

/** Every clang on the machine, the newest first. HOLDFAST_CLANG names the only one to consider. */
export async function surveyClangs(): Promise<ClangInstallation[]> {
  const found = await Promise.all(clangPaths().map(inspect));
  return found.filter((each) => each !== undefined).sort((a, b) => b.toolchain.major - a.toolchain.major);
}

export async function findToolchain(): Promise<Toolchain> {
  const candidates = await surveyClangs();
  const complete = candidates.find(({ missing }) => missing.length === 0);
  if (complete) return complete.toolchain;
  const [nearest] = candidates;
  const chosen = process.env.HOLDFAST_CLANG;
  if (nearest) {
    throw new JobError(
      `clang ${nearest.toolchain.version} lacks ${nearest.missing.join(', ')}.`,
      'Run `holdfast doctor --install`.',
    );
  }
  throw chosen
    ? new JobError(`HOLDFAST_CLANG names ${chosen}, which is not a clang.`, 'Correct it or unset it.')
    : new JobError(
        `No clang was found. Holdfast needs version ${OLDEST_CLANG} or later.`,
        'Run `holdfast doctor --install`.',
      );
}
