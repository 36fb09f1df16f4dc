// Builds source files against one variant of the library, into a program that is ready to run.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LENIENT } from '../../build/flags.js';
import { headerFlags, userFlags } from '../../build/library.js';
import { CPP_BESIDE_C, propertyFlags } from '../../build/property-programs.js';
import { cppLink, type Variant } from '../../build/variants.js';
import { contentId } from '../../program/content-id.js';
import { isCppSource } from '../../program/language.js';
import { readBytes } from '../../system/files.js';
import { type Finished, runConfined } from '../../system/sandbox.js';
import { cppStandard, frameworkLink, type LinkedFramework } from './framework.js';
import { TestProgram } from './program.js';
import { isClang, type TestSite } from './site.js';

/** `output` is what the compiler or the linker said, so for a program that was built, its warnings. */
export type BuildOutcome =
  | { readonly kind: 'built'; readonly output: string; readonly program: TestProgram }
  | { readonly kind: 'unbuilt'; readonly output: string; readonly program?: undefined };

export interface BuildRequest {
  /** Is written to the file first. */
  readonly text?: string;
  /** Follow those of the library and the variant. By default they silence warnings, and let old code through. */
  readonly flags?: readonly string[];
}

export interface CompileRequest extends BuildRequest {
  /** Only checks the file, with this compiler and none of the variant's flags. */
  readonly reviewer?: string;
  /** The file may configure its framework before it includes it, so no precompiled header can stand in. */
  readonly isHandwritten?: boolean;
  readonly seconds?: number;
}

/** From this many files on, precompiling the framework's header saves time. */
const WORTH_PRECOMPILING = 3;

/** Builds in steps, for a caller who links several files or one file in several ways. It compiles no file twice unchanged. */
export class ProgramBuilder {
  private readonly precompiled = new Map<string, Promise<string[]>>();
  private count = 0;
  /** What each command gave for each text, and which of those made each output last. */
  private readonly results = new Map<string, Finished>();
  private readonly latest = new Map<string, string>();

  /** With a framework, each file is C++ with no main, and the variant must be one of clang. */
  constructor(
    readonly site: TestSite,
    private readonly linked?: LinkedFramework,
    /** How many files it will compile, where that is known. */
    private readonly fileCount = WORTH_PRECOMPILING,
  ) {}

  /** Runs a tool in the sandbox, where it reads the library and the framework, and writes to the site's folder. */
  tool(command: readonly string[], read: readonly string[] = [], seconds?: number): Promise<Finished> {
    const { machine, library, folder } = this.site;
    const shown = [library.home, ...(this.linked?.kit.read ?? []), ...read];
    return runConfined(machine.sandbox, { command, cwd: folder, read: shown, write: [folder] }, seconds);
  }

  /** A name that no other file of this builder has. */
  freshFile(stem = 'unit'): string {
    return `${stem}_${this.count++}${this.linked || this.site.library.language === 'c++' ? '.cpp' : '.c'}`;
  }

  /** A compiler, with the flags that every file gets. */
  private compiler(file: string, reviewer?: string): string[] {
    const { library, variant } = this.site;
    const own = reviewer === undefined ? variant.flags : [];
    // Only a program that calls a property in C++ is in another language than its library.
    const isBesideC = library.language === 'c' && isCppSource(file);
    const ofLibrary = isBesideC ? [...headerFlags(library), `-std=${CPP_BESIDE_C}`] : userFlags(library);
    if (!this.linked) return [reviewer ?? variant.compiler, ...propertyFlags(library), ...ofLibrary, ...own];
    const { kit, framework } = this.linked;
    // An enum of C may hold any value of its integer type.
    const asInC = library.language === 'c' ? ['-fno-sanitize=enum'] : [];
    return [
      ...[reviewer ?? variant.compiler, `-std=${cppStandard(library, framework.leastStandard)}`],
      ...[...kit.flags, ...headerFlags(library), ...own],
      ...(reviewer === undefined ? [...asInC, '-ferror-limit=0'] : []),
    ];
  }

  /** The flags that use the precompiled header, or none if it cannot be made. */
  private async precompile(headers: readonly string[], reviewer?: string): Promise<string[]> {
    const header = `framework-${reviewer ? 'gcc' : 'clang'}.hpp`;
    await writeFile(join(this.site.folder, header), headers.map((name) => `#include <${name}>\n`).join(''));
    const made = reviewer ? [`${header}.gch`] : [`${header}.pch`, '-fpch-instantiate-templates'];
    const { ok } = await this.tool([...this.compiler(header, reviewer), '-x', 'c++-header', header, '-o', ...made]);
    return !ok ? [] : reviewer ? ['-include', header] : ['-include-pch', `${header}.pch`];
  }

  private async frameworkHeader({ reviewer, isHandwritten }: CompileRequest): Promise<string[]> {
    if (!this.linked || isHandwritten || this.fileCount < WORTH_PRECOMPILING) return [];
    const flags = this.precompiled.get(reviewer ?? '') ?? this.precompile(this.linked.kit.headers, reviewer);
    this.precompiled.set(reviewer ?? '', flags);
    return flags;
  }

  /** Runs a command that makes `output` from `file`, unless its result for this text is known and still on the disk. */
  private async make(output: string, file: string, command: readonly string[], seconds?: number): Promise<Finished> {
    const id = contentId([command, readBytes(join(this.site.folder, file))]);
    const known = this.results.get(id);
    if (known && (!known.ok || this.latest.get(output) === id)) return known;
    const result = await this.tool(command, [], seconds);
    this.results.set(id, result);
    this.latest.set(output, id);
    return result;
  }

  /** Makes the object `file`.o. */
  async compile(file: string, request: CompileRequest = {}): Promise<Finished> {
    const { text, flags = lenient(this.site), reviewer, seconds } = request;
    if (text !== undefined) await writeFile(join(this.site.folder, file), text);
    const goal = reviewer ? ['-fsyntax-only'] : ['-c', '-o', `${file}.o`];
    const header = await this.frameworkHeader(request);
    const command = [...this.compiler(file, reviewer), ...header, ...flags, ...goal, `./${file}`];
    return this.make(reviewer ? `${file} ${reviewer}` : `${file}.o`, file, command, seconds);
  }

  private programOf(files: readonly string[], variant: Variant): TestProgram {
    const site = { ...this.site, variant, seconds: this.site.seconds * files.length };
    return new TestProgram(site, files[0] ?? '', this.linked?.framework.protocol, this.linked?.kit.read);
  }

  /** What follows a program's own files on its link line. */
  private libraries(files: readonly string[], variant: Variant): string[] {
    return [...variant.link, ...(this.linked || files.some(isCppSource) ? cppLink(this.site.machine, variant) : [])];
  }

  /** Links the objects of files that `compile` has compiled. */
  async link(files: readonly string[], variant = this.site.variant): Promise<BuildOutcome> {
    const program = this.programOf(files, variant);
    const framework = this.linked ? [...(await frameworkLink(this.site, this.linked)), '-Wl,--error-limit=0'] : [];
    const command = [
      ...[variant.compiler, ...variant.flags, ...files.map((file) => `./${file}.o`), '-o', program.path],
      ...[...framework, ...this.libraries(files, variant)],
    ];
    return outcomeOf(
      program,
      await this.tool(
        command,
        framework.filter((each) => !each.startsWith('-')),
      ),
    );
  }

  /** Compiles and links one file, and keeps its object. */
  async build(file: string, request?: CompileRequest): Promise<BuildOutcome> {
    const { ok, output } = await this.compile(file, request);
    return ok ? this.link([file]) : { kind: 'unbuilt', output };
  }

  /** Builds a file that has a main, in one start of the compiler, which keeps no object. */
  async buildWhole(file: string, { text, flags = lenient(this.site) }: BuildRequest): Promise<BuildOutcome> {
    const { folder, variant } = this.site;
    if (text !== undefined) await writeFile(join(folder, file), text);
    const program = this.programOf([file], variant);
    const command = [
      ...this.compiler(file),
      ...flags,
      `./${file}`,
      '-o',
      program.path,
      ...this.libraries([file], variant),
    ];
    return outcomeOf(program, await this.make(program.path, file, command));
  }
}

const outcomeOf = (program: TestProgram, { ok, output }: Finished): BuildOutcome =>
  ok ? { kind: 'built', output, program } : { kind: 'unbuilt', output };

const lenient = (site: TestSite): readonly string[] => (isClang(site) ? LENIENT : ['-w']);

/** Builds one file that has a main. `file` is a path from the site's folder. */
export function buildProgram(site: TestSite, file: string, request: BuildRequest = {}): Promise<BuildOutcome> {
  return new ProgramBuilder(site).buildWhole(file, request);
}
