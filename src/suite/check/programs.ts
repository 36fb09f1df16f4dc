// Builds the files of a written suite: each whole program by itself, and a framework's files together.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { type Available, FRAMEWORKS, locate } from '../../emit/frameworks/choose.js';
import { usesMocks, withMocks } from '../../emit/frameworks/mocks.js';
import { type BuildOutcome, buildProgram, ProgramBuilder } from '../../exec/programs/build.js';
import type { TestProgram } from '../../exec/programs/program.js';
import { SUITE_MARK } from '../../store/suite-files.js';
import { isCppSource } from '../../program/language.js';
import type { Failure } from '../../exec/programs/protocol.js';
import type { TestSite } from '../../exec/programs/site.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import { readBytes } from '../../system/files.js';
import { hasTable, isProgram, testsIn } from '../update/test-file.js';
import { withoutUnbuilt } from '../update/unbuilt.js';

/** A program, the tests that build if it lists any, and the files that it is made of. */
export interface Built {
  readonly program: TestProgram;
  readonly names: readonly string[];
  readonly files: readonly string[];
}

interface Building {
  readonly built: readonly Built[];
  readonly broken: readonly Failure[];
}

/** A helper that goes takes its users with it in the next round, and a linker speaks only after the compiler. */
const MOST_ROUNDS = 5;

const sourceOf = ({ folder }: TestSite, file: string): string => readBytes(join(folder, file));

/** The tests that do not build, by file. They are emptied in the site's copy, so that they cost no others. */
class Casualties {
  private readonly errors = new Map<string, Map<string, string>>();

  constructor(private readonly site: TestSite) {}

  private add(file: string, errors: Iterable<readonly [string, string]>): void {
    this.errors.set(file, new Map([...errors, ...(this.errors.get(file) ?? [])]));
  }

  /** Whether it builds, with as few of the tests of `files` taken out as will do. */
  async build<T extends { readonly kind: BuildOutcome['kind']; readonly output: string }>(
    files: readonly string[],
    attempt: (changed: readonly string[]) => Promise<T>,
  ): Promise<T> {
    let built = await attempt([]);
    for (let round = 1; built.kind === 'unbuilt' && round < MOST_ROUNDS; round++) {
      const changed: string[] = [];
      for (const file of files) {
        const pruned = withoutUnbuilt(file, sourceOf(this.site, file), built.output);
        // A program with no list of tests is one test, and none of it can go.
        if (!pruned || testsIn(pruned.text).length === 0) continue;
        await writeFile(join(this.site.folder, file), pruned.text, 'latin1');
        this.add(file, pruned.errors);
        changed.push(file);
      }
      if (changed.length === 0) break;
      built = await attempt(changed);
    }
    for (const file of built.kind === 'built' ? [] : files) {
      const names = testsIn(sourceOf(this.site, file)).map(({ name }) => name);
      this.add(
        file,
        (names.length > 0 ? names : [file]).map((name) => [name, firstError(built.output)]),
      );
    }
    return built;
  }

  /** With the program, unless none of its tests is left. */
  result(built?: Built): Building {
    const lost = new Set([...this.errors.values()].flatMap((each) => [...each.keys()]));
    const names = built?.names.filter((name) => !lost.has(name)) ?? [];
    const broken = [...this.errors].flatMap(([file, errors]) =>
      [...errors].map(([test, error]): Failure => {
        const reason = `it does not build: ${error.replaceAll(`${this.site.library.root}/`, '')}`;
        return { kind: 'fault', file, test, reason };
      }),
    );
    return { built: built && (names.length > 0 || lost.size === 0) ? [{ ...built, names }] : [], broken };
  }
}

async function buildAlone(site: TestSite, file: string): Promise<Building> {
  const casualties = new Casualties(site);
  const flags = [
    '-ferror-limit=0',
    '-Wl,--error-limit=0',
    ...(isCppSource(file) ? [] : ['-Werror=implicit-function-declaration']),
  ];
  const { program } = await casualties.build([file], () => buildProgram(site, file, { flags }));
  if (!program) return casualties.result();
  const names = hasTable(sourceOf(site, file)) ? await program.list() : [];
  return casualties.result({ program, names, files: [file] });
}

async function buildLinked(site: TestSite, available: Available, all: readonly string[]): Promise<Building> {
  const [builder, casualties] = [new ProgramBuilder(site, available, all.length), new Casualties(site)];
  const compile = async (file: string): Promise<Pick<BuildOutcome, 'kind' | 'output'>> => {
    const isHandwritten = !SUITE_MARK.test(sourceOf(site, file));
    const { ok, output } = await builder.compile(file, { flags: ['-w'], isHandwritten });
    return { kind: ok ? 'built' : 'unbuilt', output };
  };
  const concurrency = site.machine.jobs;
  const compiled = await pMap(all, (file) => casualties.build([file], () => compile(file)), { concurrency });
  const files = all.filter((_, index) => compiled[index]?.kind === 'built');
  const link = (changed: readonly string[]): Promise<BuildOutcome> =>
    pMap(changed, compile, { concurrency }).then(() => builder.link(files));
  const program = files.length > 0 ? (await casualties.build(files, link)).program : undefined;
  if (!program) return casualties.result();
  return casualties.result({ program, names: await program.list(), files });
}

/** `files` are paths from the site's folder. The files themselves say which framework they are for. */
export async function buildFiles(site: TestSite, files: readonly string[]): Promise<Building> {
  const uses = (file: string): (typeof FRAMEWORKS)[number] | undefined =>
    FRAMEWORKS.find(({ inSource }) => inSource.test(sourceOf(site, file)));
  const frameworks = FRAMEWORKS.filter((framework) => files.some((file) => uses(file) === framework));
  const isHelper = (file: string): boolean =>
    frameworks.length > 0 && isCppSource(file) && !uses(file) && !isProgram(sourceOf(site, file));
  const programs = files.filter((file) => !uses(file) && !isHelper(file));
  const parts = await pMap(programs, (file) => buildAlone(site, file), { concurrency: site.machine.jobs });
  for (const framework of frameworks) {
    const available = locate(framework, site.library);
    if (!available)
      throw new JobError(`The suite needs ${framework.title}, which is not installed.`, `${framework.remedy}.`);
    const mocking = files.some((file) => usesMocks(sourceOf(site, file)))
      ? withMocks(available, site.library)
      : available;
    if (!mocking)
      throw new JobError(
        'The suite needs GoogleMock, which is not installed.',
        'Install the Debian package libgmock-dev.',
      );
    parts.push(
      await buildLinked(
        site,
        mocking,
        files.filter((file) => uses(file) === framework || isHelper(file)),
      ),
    );
  }
  return { built: parts.flatMap(({ built }) => built), broken: parts.flatMap(({ broken }) => broken) };
}
