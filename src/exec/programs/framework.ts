// The files of a suite for a framework, which link into one program with that framework's main.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { contentId } from '../../program/content-id.js';
import { headerFlags, type Library } from '../../build/library.js';
import { cacheFolder, cached } from '../../system/cache.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import { readBytes } from '../../system/files.js';
import { type Finished, runConfined } from '../../system/sandbox.js';
import type { Protocol } from './protocol.js';
import { TestProgram } from './program.js';
import type { TestSite } from './site.js';

/** One copy of a framework, as a compiler needs to know it. */
export interface Kit {
  /** As they are spelled. */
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

/** The C++ of the tests: the library's own, unless that is C or older than the framework needs. */
export function cppStandard({ language, standard }: Library, least: number): string {
  if (language === 'c' || standard === undefined) return 'gnu++17';
  return standard.replace(/\d\d$/, (year) => String(Math.max(Number(year), least)));
}

/** From this many files on, precompiling the framework's header saves time. */
const WORTH_PRECOMPILING = 3;
/** Old releases do not build with today's glibc without these, and a sanitizer says more of a crash. */
const NO_SIGNALS = ['-DCATCH_CONFIG_NO_POSIX_SIGNALS', '-DDOCTEST_CONFIG_NO_POSIX_SIGNALS'];
/** On a failure doctest would look for one in /proc, which the fence takes for the test's own doing. */
const NO_DEBUGGER = '-DDOCTEST_IS_DEBUGGER_ACTIVE()=false';

export class LinkedProgram extends TestProgram {
  private readonly precompiled = new Map<string, Promise<string[]>>();

  /** `standard` is a value for -std. The site's variant must be one of clang. */
  constructor(
    site: TestSite,
    private readonly kit: Kit,
    protocol: Protocol,
    private readonly standard: string,
    private readonly fileCount: number,
  ) {
    super({ ...site, seconds: site.seconds * Math.max(1, fileCount) }, 'tests', protocol, kit.read);
  }

  private tool(command: readonly string[], folder = this.site.folder): Promise<Finished> {
    const { machine, library } = this.site;
    return runConfined(machine.sandbox, {
      command,
      cwd: folder,
      read: [library.home, ...this.kit.read],
      write: [folder],
    });
  }

  private flagsFor(compiler: string): string[] {
    const { library, variant } = this.site;
    // An enum of C may hold any value of its integer type.
    const asInC = library.language === 'c' ? ['-fno-sanitize=enum'] : [];
    return [
      ...[`-std=${this.standard}`, ...this.kit.flags, ...headerFlags(library)],
      ...(compiler === variant.compiler ? [...variant.flags, ...asInC, '-ferror-limit=0'] : []),
    ];
  }

  /** The flags that use the precompiled header, or none if it cannot be made. */
  private async precompile(compiler: string): Promise<string[]> {
    const isClang = compiler === this.site.variant.compiler;
    const header = `framework-${isClang ? 'clang' : 'gcc'}.hpp`;
    await writeFile(join(this.site.folder, header), this.kit.headers.map((name) => `#include <${name}>\n`).join(''));
    const made = [`${header}.${isClang ? 'pch' : 'gch'}`, ...(isClang ? ['-fpch-instantiate-templates'] : [])];
    const { ok } = await this.tool([compiler, ...this.flagsFor(compiler), '-x', 'c++-header', header, '-o', ...made]);
    return !ok ? [] : isClang ? ['-include-pch', `${header}.pch`] : ['-include', header];
  }

  /** A file that `isGenerated` configures nothing before it includes the framework. */
  private async translate(
    compiler: string,
    file: string,
    flags: readonly string[],
    isGenerated: boolean,
  ): Promise<Finished> {
    const isWorthIt = isGenerated && this.fileCount >= WORTH_PRECOMPILING;
    if (isWorthIt && !this.precompiled.has(compiler)) this.precompiled.set(compiler, this.precompile(compiler));
    const header = (isWorthIt && (await this.precompiled.get(compiler))) || [];
    return this.tool([compiler, ...this.flagsFor(compiler), ...header, ...flags, `./${file}`]);
  }

  compileFile(file: string, warnings: readonly string[], isGenerated = true): Promise<Finished> {
    return this.translate(this.site.variant.compiler, file, [...warnings, '-c', '-o', `${file}.o`], isGenerated);
  }

  /** What another compiler says of a file. */
  reviewFile(compiler: string, file: string, warnings: readonly string[]): Promise<Finished> {
    return this.translate(compiler, file, [...warnings, '-fsyntax-only'], true);
  }

  /** What the framework adds to the link line. Its sources take long to compile, so they are kept in the cache. */
  async framework(): Promise<string[]> {
    const { header, headers, flags, sources, mainMacro, link } = this.kit;
    if (sources.length === 0 && mainMacro === undefined) return [...link];
    const { clang, version, bin } = this.site.machine.toolchain;
    const options = [`-std=${this.standard}`, '-w', ...NO_SIGNALS, NO_DEBUGGER];
    const key = contentId([version, options, mainMacro, sources, [header, ...sources].map(readBytes)]);
    const folder = join(cacheFolder(), 'frameworks', key);
    const make = async (command: readonly string[]): Promise<void> => {
      const { ok, output } = await this.tool(command, folder);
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

  /** Links files that `compileFile` has compiled, into this program or another. */
  async link(files: readonly string[], path = this.path, variant = this.site.variant): Promise<Finished> {
    const { machine, library, folder } = this.site;
    const framework = await this.framework();
    const objects = files.map((file) => `./${file}.o`);
    return runConfined(machine.sandbox, {
      command: [
        variant.compiler,
        '--driver-mode=g++',
        ...variant.flags,
        ...objects,
        '-o',
        path,
        ...framework,
        ...variant.link,
        '-Wl,--error-limit=0',
      ],
      cwd: folder,
      read: [library.home, ...this.kit.read, ...framework.filter((each) => !each.startsWith('-'))],
      write: [folder],
    });
  }
}
