// Builds a model's program with runtime/fence.c, which notices what would be unsafe outside the sandbox.
import { cp } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { runtimeObjects, wrapFlags } from '../runtime.js';
import type { BuildOutcome, CompileRequest, ProgramBuilder } from './build.js';

export type FencedBuild<Refusal> =
  /** `symbols` is what llvm-nm lists of the file's object. */
  (BuildOutcome & { readonly symbols: string }) | { readonly kind: 'refused'; readonly refusal: Refusal };

export class FencedBuilder {
  private objects: Promise<string[]> | undefined;

  constructor(
    private readonly builder: ProgramBuilder,
    /** The file of runtime/ that starts the fence and logs how the program ended. */
    private readonly driver: 'trial.c' | 'fenced.c',
    /** The end of the link line. */
    private readonly linkFlags: readonly string[],
  ) {}

  private llvm(tool: string, ...args: string[]): ReturnType<ProgramBuilder['tool']> {
    return this.builder.tool([join(this.builder.site.machine.toolchain.bin, tool), ...args]);
  }

  /** Copies the runtime's objects to the builder's folder. */
  private async placeObjects(): Promise<string[]> {
    const { machine, folder } = this.builder.site;
    const sources = [this.driver, 'fence.c', 'run.c', 'suite/holdfast_data.h'];
    const paths = await runtimeObjects(machine, sources, "The trial's runtime");
    await Promise.all(paths.map((path) => cp(path, join(folder, basename(path)))));
    // The fence needs these helpers, which a plain program has already and one of a framework may lack.
    await this.llvm('llvm-objcopy', '--weaken', 'holdfast_data.o');
    return paths.map((path) => basename(path));
  }

  /** `refuse` judges the symbols that the file uses and defines, before anything is linked. */
  async build<Refusal>(
    file: string,
    request: CompileRequest,
    refuse: (symbols: string) => Refusal | undefined,
  ): Promise<FencedBuild<Refusal>> {
    const { ok, output } = await this.builder.compile(file, request);
    if (!ok) return { kind: 'unbuilt', output, symbols: '' };
    const { stdout: symbols } = await this.llvm('llvm-nm', '--extern-only', `${file}.o`);
    const refusal = refuse(symbols);
    if (refusal !== undefined) return { kind: 'refused', refusal };
    const [driver = '', ...others] = await (this.objects ??= this.placeObjects());
    const { variant } = this.builder.site;
    // The driver comes before the file, so that its constructor runs before those of the tests.
    const flags = [...variant.flags, driver];
    const link = [...others, ...variant.link, ...wrapFlags(), ...this.linkFlags];
    return { ...(await this.builder.link([file], { ...variant, flags, link })), symbols };
  }
}
