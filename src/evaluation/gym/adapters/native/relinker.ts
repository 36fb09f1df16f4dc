// Builds a test program again by the recorded commands. It compiles only the units that a change touches.
import { mkdir, readFile } from 'node:fs/promises';
import { basename, join, relative, resolve } from 'node:path';
import { contentId } from '../../../../program/content-id.js';
import { definesMain } from '../../../../build/classify.js';
import { LENIENT } from '../../../../build/flags.js';
import { firstError } from '../../../../system/diagnostics.js';
import { isInside, readBytes } from '../../../../system/files.js';
import { type Finished, runConfined } from '../../../../system/sandbox.js';
import { Overlay, type FileTexts } from '../../source/files.js';
import { HOME, OUT, type Workspace, ROOT } from '../adapter.js';
import type { RecordedUnit } from './commands.js';
import { BIN, isUsageCode, hostPath, UNOPTIMISED, type RecordedProgram, type RecordedBuild } from './recording.js';

export class RebuildFailure extends Error {}

const COMPILE_SECONDS = 600;

export class Relinker {
  private overlay: Overlay | undefined;
  private files: FileTexts = new Map();
  private readonly objects = new Set<string>();
  /** Each source of the project's own code once, apart from its programs' mains. */
  readonly library: readonly RecordedUnit[];

  constructor(
    private readonly workspace: Workspace,
    private readonly recording: RecordedBuild,
    private readonly folder: string,
    /** Shared by all relinkers: whether a unit of the clean project compiles with its warnings as errors. */
    private readonly strictness: Map<RecordedUnit, boolean>,
  ) {
    const own = recording.units.filter(
      ({ file }) =>
        !isUsageCode(workspace.project.root, file) && !definesMain(readBytes(hostPath(workspace.home, file))),
    );
    this.library = [...new Map(own.toReversed().map((unit) => [unit.file, unit])).values()];
  }

  /** Makes these the changed files for what is built next. */
  async hold(files: FileTexts): Promise<void> {
    await mkdir(join(this.folder, 'out'), { recursive: true });
    this.overlay ??= await Overlay.open(join(this.workspace.home, 'source'), join(this.folder, 'source'));
    await this.overlay.hold(files);
    this.files = files;
  }

  /** With `isClean`, the compiler sees the clean project's sources. */
  private run(isCpp: boolean, args: readonly string[], cwd: string, isClean = false): Promise<Finished> {
    const { machine, home } = this.workspace;
    const mounts = [
      { from: home, to: HOME },
      ...(isClean ? [] : [{ from: join(this.folder, 'source'), to: ROOT }]),
      { from: join(this.folder, 'out'), to: OUT, isWritable: true },
    ];
    return runConfined(
      machine.sandbox,
      { command: [machine.toolchain.clang, ...(isCpp ? ['--driver-mode=g++'] : []), ...args], cwd, mounts },
      COMPILE_SECONDS,
    );
  }

  private async isStrict(unit: RecordedUnit): Promise<boolean> {
    if (
      isUsageCode(this.workspace.project.root, unit.file) ||
      !unit.flags.some((flag) => /^-(Werror|pedantic-errors)/.test(flag))
    )
      return false;
    const isStrict =
      this.strictness.get(unit) ??
      (await this.run(unit.isCpp, [...unit.flags, ...UNOPTIMISED, '-fsyntax-only', unit.file], unit.cwd, true)).ok;
    this.strictness.set(unit, isStrict);
    return isStrict;
  }

  private async compile(unit: RecordedUnit, args: readonly string[], isClean = false): Promise<void> {
    const flags = [...unit.flags, ...UNOPTIMISED, '-g0', ...((await this.isStrict(unit)) ? [] : LENIENT)];
    const { ok, output } = await this.run(unit.isCpp, [...flags, ...args], unit.cwd, isClean);
    if (!ok) throw new RebuildFailure(firstError(output).replaceAll(`${ROOT}/`, ''));
  }

  /** Compiles `input`, unless the unit has been compiled from the same `content` before. */
  private async objectFrom(unit: RecordedUnit, content: unknown, input: string, isClean = false): Promise<string> {
    const object = `${OUT}/${contentId([unit.file, unit.flags, content])}.o`;
    if (!this.objects.has(object)) await this.compile(unit, ['-c', input, '-o', object], isClean);
    this.objects.add(object);
    return object;
  }

  private async objectOf(unit: RecordedUnit): Promise<string> {
    const changes = [...this.files].filter(([file]) => [unit.file, ...unit.includes].includes(join(ROOT, file)));
    return changes.length === 0 && unit.object ? unit.object : this.objectFrom(unit, changes, unit.file);
  }

  /**
   * Only the preprocessor sees the changed sources, since the assembler can read any file. Unless the bug is in a header,
   * it gives the same text for every version, which is then compiled once.
   */
  private async submittedObjectOf(unit: RecordedUnit): Promise<string> {
    // The preprocessed text may hold a changed header, so the assembler must not be able to guess its name.
    const name = `${contentId([unit.file, [...this.files]])}.${unit.isCpp ? 'ii' : 'i'}`;
    await this.compile(unit, ['-E', unit.file, '-o', join(OUT, name)]);
    return this.objectFrom(unit, await readFile(join(this.folder, 'out', name), 'latin1'), join(OUT, name), true);
  }

  /** The program's libraries and flags, without the project's own shared libraries, whose objects are linked in their place. */
  private restOf({ rest, cwd }: RecordedProgram): string[] {
    const own = this.recording.libraries.filter(({ units }) =>
      units.some(({ file }) => !isUsageCode(this.workspace.project.root, file)),
    );
    const stemOf = (name: string): string => basename(name).replace(/^-l|^lib|\.so[.\d]*$/g, '');
    const isOwn = (arg: string): boolean =>
      (arg.startsWith('-l') || (/\.so[.\d]*$/.test(arg) && isInside(HOME, resolve(cwd, arg)))) &&
      own.some(({ output }) => stemOf(output) === stemOf(arg));
    const needed = own.flatMap((library) => library.rest.filter((arg) => /^-[lL]|^\/usr\/.*\.so/.test(arg)));
    return [...rest, ...needed].filter((arg) => !isOwn(arg));
  }

  /**
   * `wanted` are linked whole. The program's other units and the project's code are taken as from an archive, and so a
   * `main` or a test among them stays out unless it is needed. Only `wanted` see the `submitted` files. Gives the
   * program's path in the folder.
   */
  async link(
    program: RecordedProgram,
    wanted: readonly RecordedUnit[],
    isLeftOut: (file: string) => boolean,
    submitted?: FileTexts,
  ): Promise<string> {
    const isOther = ({ file }: RecordedUnit): boolean =>
      !wanted.some((unit) => unit.file === file) && !isLeftOut(relative(ROOT, file));
    const direct = program.units.filter(isOther);
    const lazy = [
      ...direct,
      ...this.library.filter((unit) => isOther(unit) && !direct.some(({ file }) => file === unit.file)),
    ];
    const [whole, spare]: [string[], string[]] = [[], []];
    for (const unit of lazy) spare.push(await this.objectOf(unit));
    const before = this.files;
    if (submitted) await this.hold(new Map([...before, ...submitted]));
    for (const unit of wanted) whole.push(await (submitted ? this.submittedObjectOf(unit) : this.objectOf(unit)));
    if (submitted) await this.hold(before);
    const name = contentId([whole, spare]);
    const args = [
      ...whole,
      '-Wl,--start-lib',
      ...spare,
      '-Wl,--end-lib',
      ...this.restOf(program),
      `${BIN}/trace.o`,
      '-lm',
      '-pthread',
    ];
    const { ok, output } = await this.run(
      true,
      [...args, '-fuse-ld=lld', '-no-pie', '-Wl,--strip-debug', '-o', `${OUT}/${name}`],
      program.cwd,
    );
    if (!ok) throw new RebuildFailure(firstError(output));
    return join(this.folder, 'out', name);
  }
}
