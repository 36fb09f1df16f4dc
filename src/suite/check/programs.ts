// Builds the files of a written suite: each whole program by itself, and a framework's files together.
import { join } from 'node:path';
import pMap from 'p-map';
import { FRAMEWORKS, locate } from '../../emit/frameworks/choose.js';
import type { Framework } from '../../emit/frameworks/framework.js';
import { usesMocks, withMocks } from '../../emit/frameworks/mocks.js';
import { type BuildOutcome, ProgramBuilder } from '../../exec/programs/build.js';
import type { TestProgram } from '../../exec/programs/program.js';
import type { Failure } from '../../exec/programs/protocol.js';
import type { TestSite } from '../../exec/programs/site.js';
import { isCppSource } from '../../program/language.js';
import { SUITE_MARK } from '../../store/suite-files.js';
import { JobError } from '../../system/errors.js';
import { readBytes } from '../../system/files.js';
import { hasTable, isProgram } from '../update/test-file.js';
import { buildWithoutBroken } from '../verify/unbuilt.js';

/** A program, the tests that build if it lists any, and the files that it is made of. */
export interface SuiteProgram {
  readonly program: TestProgram;
  readonly names: readonly string[];
  readonly files: readonly string[];
}

interface SuiteBuild {
  readonly built: readonly SuiteProgram[];
  /** A failure for each test that does not build. */
  readonly broken: readonly Failure[];
}

const withOk = (outcome: BuildOutcome): BuildOutcome & { ok: boolean } => ({
  ...outcome,
  ok: outcome.kind === 'built',
});

/** A program none of whose tests is left does not count as built. */
function withoutBroken(all: SuiteProgram, broken: readonly Failure[]): SuiteBuild {
  const names = all.names.filter((name) => !broken.some(({ test }) => test === name));
  return { built: names.length > 0 || broken.length === 0 ? [{ ...all, names }] : [], broken };
}

/** When it is asked again, as in each round of `check --update`, it compiles only the files that have changed. */
export class SuiteBuilder {
  private readonly plain: ProgramBuilder;
  private readonly linked = new Map<Framework, ProgramBuilder>();

  constructor(private readonly site: TestSite) {
    this.plain = new ProgramBuilder(site);
  }

  private sourceOf(file: string): string {
    return readBytes(join(this.site.folder, file));
  }

  private async buildAlone(file: string): Promise<SuiteBuild> {
    const flags = [
      '-ferror-limit=0',
      '-Wl,--error-limit=0',
      ...(isCppSource(file) ? [] : ['-Werror=implicit-function-declaration']),
    ];
    const { built, broken } = await buildWithoutBroken(this.site, [file], () =>
      this.plain.buildWhole(file, { flags }).then(withOk),
    );
    const { program } = built;
    if (!program) return { built: [], broken };
    return withoutBroken(
      { program, names: hasTable(this.sourceOf(file)) ? await program.list() : [], files: [file] },
      broken,
    );
  }

  private builderFor(framework: Framework, files: readonly string[]): ProgramBuilder {
    const { library } = this.site;
    const located = locate(framework, library);
    if (!located)
      throw new JobError(`The suite needs ${framework.title}, which is not installed.`, `${framework.remedy}.`);
    const available = files.some((file) => usesMocks(this.sourceOf(file))) ? withMocks(located, library) : located;
    if (!available)
      throw new JobError(
        'The suite needs GoogleMock, which is not installed.',
        'Install the Debian package libgmock-dev.',
      );
    return new ProgramBuilder(this.site, available, files.length);
  }

  private async buildLinked(framework: Framework, all: readonly string[]): Promise<SuiteBuild> {
    const { site } = this;
    const builder = this.linked.get(framework) ?? this.builderFor(framework, all);
    this.linked.set(framework, builder);
    const compile = (file: string): ReturnType<ProgramBuilder['compile']> =>
      builder.compile(file, { flags: ['-w'], isHandwritten: !SUITE_MARK.test(this.sourceOf(file)) });
    const concurrency = site.machine.jobs;
    const compiled = await pMap(all, (file) => buildWithoutBroken(site, [file], () => compile(file)), { concurrency });
    const files = all.filter((_, index) => compiled[index]?.built.ok);
    const uncompiled = compiled.flatMap(({ broken }) => broken);
    if (files.length === 0) return { built: [], broken: uncompiled };
    const linked = await buildWithoutBroken(site, files, async () => {
      await pMap(files, compile, { concurrency });
      return withOk(await builder.link(files));
    });
    const isNew = ({ file, test }: Failure): boolean =>
      !uncompiled.some((each) => each.file === file && each.test === test);
    const [{ program }, broken] = [linked.built, [...uncompiled, ...linked.broken.filter(isNew)]];
    return program ? withoutBroken({ program, names: await program.list(), files }, broken) : { built: [], broken };
  }

  /** `files` are paths from the site's folder. The files themselves say which framework they are for. */
  async build(files: readonly string[]): Promise<SuiteBuild> {
    const uses = (file: string): Framework | undefined =>
      FRAMEWORKS.find(({ inSource }) => inSource.test(this.sourceOf(file)));
    const frameworks = FRAMEWORKS.filter((framework) => files.some((file) => uses(file) === framework));
    const isHelper = (file: string): boolean =>
      frameworks.length > 0 && isCppSource(file) && !uses(file) && !isProgram(this.sourceOf(file));
    const programs = files.filter((file) => !uses(file) && !isHelper(file));
    const parts = await pMap(programs, (file) => this.buildAlone(file), { concurrency: this.site.machine.jobs });
    for (const framework of frameworks)
      parts.push(
        await this.buildLinked(
          framework,
          files.filter((file) => uses(file) === framework || isHelper(file)),
        ),
      );
    return { built: parts.flatMap(({ built }) => built), broken: parts.flatMap(({ broken }) => broken) };
  }
}
