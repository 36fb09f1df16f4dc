// Builds one file of tests into a program of its own, whether it is plain or for a framework.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Available } from '../../emit/frameworks/choose.js';
import { supportFiles } from '../../emit/suite.js';
import { frameworkSupport } from '../verify/port.js';
import { isCppSource } from '../../program/language.js';
import { cppLink, runTool, type Variant } from '../../build/variants.js';
import { userFlags } from '../../exec/harness/build.js';
import { cppStandard, LinkedProgram } from '../../exec/programs/framework.js';
import { TestProgram } from '../../exec/programs/program.js';
import type { TestSite } from '../../exec/programs/site.js';
import { freshFolder, writeFiles } from '../../system/files.js';
import type { Finished } from '../../system/sandbox.js';

/** A guess at the files that it will compile, enough for a precompiled header to pay. */
const FILES = 3;

export interface Built extends Finished {
  readonly program: TestProgram;
}

export class Workshop {
  private readonly linked: LinkedProgram | undefined;
  private count = 0;

  private constructor(
    readonly site: TestSite,
    private readonly available: Available | undefined,
  ) {
    if (!available) return;
    const { kit, framework } = available;
    this.linked = new LinkedProgram(
      site,
      kit,
      framework.protocol,
      cppStandard(site.library, framework.leastStandard),
      FILES,
    );
  }

  /** In a folder of its own under the site's. */
  static async open(site: TestSite, available?: Available): Promise<Workshop> {
    const folder = await freshFolder(site.folder, 'workshop-');
    await writeFiles(folder, { ...supportFiles(), ...frameworkSupport() });
    // What a test leaves unset is then not the zero that it happens to be elsewhere.
    const flags = [
      ...site.variant.flags,
      ...(site.variant.name === 'sanitized' ? ['-ftrivial-auto-var-init=pattern'] : []),
    ];
    return new Workshop({ ...site, folder, variant: { ...site.variant, flags } }, available);
  }

  /** A name that no other file here has. */
  fresh(): string {
    return `unit_${this.count++}${this.available || this.site.library.language === 'c++' ? '.cpp' : '.c'}`;
  }

  tool(...command: string[]): Promise<Finished> {
    return runTool(this.site.machine, this.site.library, this.site.folder, command);
  }

  /** Makes the object `file`.o. */
  async compile(file: string, text: string, flags: readonly string[]): Promise<Finished> {
    const { library, variant, folder } = this.site;
    await writeFile(join(folder, file), text);
    if (this.linked) return this.linked.compileFile(file, flags);
    return this.tool(
      variant.compiler,
      ...userFlags(library),
      ...variant.flags,
      ...flags,
      '-c',
      `./${file}`,
      '-o',
      `${file}.o`,
    );
  }

  async link(file: string, variant: Variant = this.site.variant): Promise<Built> {
    const { available, linked, site } = this;
    const program = new TestProgram({ ...site, variant }, file, available?.framework.protocol, available?.kit.read);
    if (linked) return { ...(await linked.link([file], program.path, variant)), program };
    const runtime = isCppSource(file) ? cppLink(site.machine, variant) : [];
    return {
      ...(await this.tool(
        variant.compiler,
        ...variant.flags,
        `${file}.o`,
        '-o',
        program.path,
        ...variant.link,
        ...runtime,
      )),
      program,
    };
  }

  /** The result is the compiler's if that fails, and otherwise the linker's. */
  async build(text: string, flags: readonly string[], variant?: Variant): Promise<Built> {
    const file = this.fresh();
    const compiled = await this.compile(file, text, flags);
    return compiled.ok ? this.link(file, variant) : { ...compiled, program: new TestProgram(this.site, file) };
  }
}
