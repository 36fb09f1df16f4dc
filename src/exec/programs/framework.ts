// What a compiler and a linker need to know of a test framework, such as GoogleTest.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Library } from '../../build/library.js';
import { contentId } from '../../program/content-id.js';
import { cacheFolder, cached } from '../../system/cache.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import { readBytes } from '../../system/files.js';
import { runConfined } from '../../system/sandbox.js';
import type { Protocol } from './protocol.js';
import type { TestSite } from './site.js';

/** One copy of a framework, installed or among the project's files. */
export interface FrameworkCopy {
  /** As an #include spells them. */
  readonly headers: readonly string[];
  /** The path of the first. */
  readonly header: string;
  readonly flags: readonly string[];
  /** Folders that the sandbox would not otherwise show. */
  readonly read: readonly string[];
  /** What is not built yet: source files, or the header under a macro. */
  readonly sources: readonly string[];
  readonly mainMacro?: string;
  readonly link: readonly string[];
}

export interface LinkedFramework {
  readonly kit: FrameworkCopy;
  readonly framework: { readonly protocol: Protocol; readonly leastStandard: number };
}

/** The C++ of the tests: the library's own, unless that is C or older than the framework needs. */
export function cppStandard({ language, standard }: Library, least: number): string {
  if (language === 'c' || standard === undefined) return 'gnu++17';
  return standard.replace(/\d\d$/, (year) => String(Math.max(Number(year), least)));
}

/** Old releases do not build with today's glibc without these, and a sanitizer says more of a crash. */
const NO_SIGNALS = ['-DCATCH_CONFIG_NO_POSIX_SIGNALS', '-DDOCTEST_CONFIG_NO_POSIX_SIGNALS'];
/** On a failure doctest would look for a debugger in /proc, which runtime/fence.c takes for the test's own doing. */
const NO_DEBUGGER = '-DDOCTEST_IS_DEBUGGER_ACTIVE()=false';

/** What the framework adds to the link line. Its sources take long to compile, so they are kept in the cache. */
export async function frameworkLink(
  { machine, library }: TestSite,
  { kit, framework }: LinkedFramework,
): Promise<string[]> {
  const { header, headers, flags, sources, mainMacro, link } = kit;
  if (sources.length === 0 && mainMacro === undefined) return [...link];
  const { clang, version, bin } = machine.toolchain;
  const options = [`-std=${cppStandard(library, framework.leastStandard)}`, '-w', ...NO_SIGNALS, NO_DEBUGGER];
  const key = contentId([version, options, mainMacro, sources, [header, ...sources].map(readBytes)]);
  const folder = join(cacheFolder(), 'frameworks', key);
  const make = async (command: readonly string[]): Promise<void> => {
    const job = { command, cwd: folder, read: [library.home, ...kit.read], write: [folder] };
    const { ok, output } = await runConfined(machine.sandbox, job);
    if (!ok)
      throw new JobError(
        `The framework at ${header} does not build: ${firstError(output)}`,
        'Install a release of it that does, or use --framework plain.',
      );
  };
  return cached(folder, async () => {
    if (mainMacro) await writeFile(join(folder, 'main.cpp'), `#define ${mainMacro}\n#include <${headers[0]}>\n`);
    const files = mainMacro ? ['main.cpp'] : sources;
    for (const [index, file] of files.entries())
      await make([clang, ...options, ...flags, '-c', file, '-o', `${index}.o`]);
    // From an archive, its main gives way to one that the user added to the suite.
    await make([join(bin, 'llvm-ar'), 'rcs', 'framework.a', ...files.map((_, index) => `${index}.o`)]);
    return [join(folder, 'framework.a')];
  });
}
