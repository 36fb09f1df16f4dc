// Builds and runs the files of a written suite: each whole program by itself, and a framework's files together.
import { basename, join } from 'node:path';
import pMap from 'p-map';
import { type Available, FRAMEWORKS, locate } from '../emit/frameworks/choose.js';
import { masked, offsetOf } from '../emit/frameworks/code.js';
import { usesMocks, withMocks } from '../emit/frameworks/mocks.js';
import { SUITE_MARK } from '../emit/suite.js';
import { commentsIn } from '../program/c-source.js';
import { GROUNDS } from '../program/ground.js';
import { isCppSource } from '../program/language.js';
import { cppStandard, LinkedProgram } from '../runner/linked-program.js';
import type { Failure } from '../runner/test-output.js';
import { TestProgram, type TestSite } from '../runner/test-program.js';
import { firstError } from '../system/diagnostics.js';
import { JobError } from '../system/errors.js';
import { readBytes } from '../system/files.js';

export interface Outcome {
  readonly tests: number;
  readonly failed: number;
  readonly failures: readonly Failure[];
}

const sourceOf = ({ folder }: TestSite, file: string): string => readBytes(join(folder, file));

/** An assertion's ground stands in the comment over it. One that has none was observed. Either may span several lines. */
export function groundAt(source: string, line: number): string {
  const before = source.slice(0, offsetOf(source, line));
  const comment = commentsIn(before).at(-1);
  const text = comment?.text.replace(/^\/\*\s*|\s*\*\/$/g, '').replace(/\s*\n\s*(\* )?/g, ' ') ?? '';
  const isOver = !/;\s*$/m.test(masked(before.slice(comment?.end)).replace(/\[&\]\s*\{[^}]*\}?/g, ''));
  return isOver && GROUNDS.some((ground) => text.startsWith(`${ground}: `))
    ? text
    : 'observed when the suite was written';
}

function outcomeOf(site: TestSite, tests: number, found: readonly Failure[]): Outcome {
  const failures = found.map((failure) =>
    failure.kind === 'assertion'
      ? { ...failure, ground: groundAt(sourceOf(site, failure.file), failure.line) }
      : failure,
  );
  return { tests, failed: new Set(failures.map(({ test }) => test)).size, failures };
}

function unbuilt(site: TestSite, file: string, output: string): Outcome {
  const tests = masked(sourceOf(site, file)).match(/\bTEST(_F|_CASE)?\s*\(/g)?.length ?? 1;
  const reason = `it does not build: ${firstError(output).replaceAll(`${site.library.root}/`, '')}`;
  return { tests, failed: tests, failures: [{ kind: 'fault', file, test: file, reason }] };
}

/** A program, its tests if it lists any, and the files that it is made of. */
export interface Built {
  readonly program: TestProgram;
  readonly names: readonly string[];
  readonly files: readonly string[];
}

interface Building {
  readonly built: readonly Built[];
  readonly broken: readonly Outcome[];
}

async function buildProgram(site: TestSite, file: string): Promise<Building> {
  const program = new TestProgram(site, file);
  const compiled = await program.compile(isCppSource(file) ? [] : ['-Werror=implicit-function-declaration']);
  if (!compiled.ok) return { built: [], broken: [unbuilt(site, file, compiled.output)] };
  const names = /\bRUN_TESTS\s*\(/.test(sourceOf(site, file)) ? await program.list() : [];
  return { built: [{ program, names, files: [file] }], broken: [] };
}

async function buildLinked(site: TestSite, { framework, kit }: Available, all: readonly string[]): Promise<Building> {
  const standard = cppStandard(site.library, framework.leastStandard);
  const program = new LinkedProgram(site, kit, framework.protocol, standard, all.length);
  const compile = async (file: string): Promise<Outcome | undefined> => {
    const { ok, output } = await program.compileFile(file, ['-w'], SUITE_MARK.test(sourceOf(site, file)));
    return ok ? undefined : unbuilt(site, file, output);
  };
  const results = await pMap(all, compile, { concurrency: site.machine.jobs });
  const [files, broken] = [all.filter((_, index) => !results[index]), results.filter((each) => each !== undefined)];
  if (files.length === 0) return { built: [], broken };
  const linked = await program.link(files);
  if (!linked.ok) return { built: [], broken: [...broken, ...files.map((file) => unbuilt(site, file, linked.output))] };
  return { built: [{ program, names: await program.list(), files }], broken };
}

async function runBuilt(site: TestSite, { program, names, files }: Built): Promise<Outcome> {
  // No framework says which file a test that crashed is in. Its name stands there, however it is spaced and quoted.
  const letters = (text: string): string => text.replace(/\W/g, '');
  const fileOf = ({ kind, file, test }: Failure): string | undefined =>
    kind === 'fault'
      ? (files.find((each) => letters(sourceOf(site, each)).includes(letters(test))) ?? files[0])
      : files.find((each) => basename(each) === file);
  const failures = (await program.run(names)).map((each) => ({ ...each, file: fileOf(each) ?? each.file }));
  const isWhole = !(program instanceof LinkedProgram);
  return outcomeOf(site, Math.max(names.length, isWhole || failures.length > 0 ? 1 : 0), failures);
}

/** `files` are paths from the site's folder. The files themselves say which framework they are for. */
export async function buildFiles(site: TestSite, files: readonly string[]): Promise<Building> {
  const uses = (file: string): (typeof FRAMEWORKS)[number] | undefined =>
    FRAMEWORKS.find(({ inSource }) => inSource.test(sourceOf(site, file)));
  const frameworks = FRAMEWORKS.filter((framework) => files.some((file) => uses(file) === framework));
  const isHelper = (file: string): boolean =>
    frameworks.length > 0 && isCppSource(file) && !uses(file) && !/\bmain\s*\(/.test(masked(sourceOf(site, file)));
  const programs = files.filter((file) => !uses(file) && !isHelper(file));
  const parts = await pMap(programs, (file) => buildProgram(site, file), { concurrency: site.machine.jobs });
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

export async function checkFiles(site: TestSite, files: readonly string[]): Promise<Outcome[]> {
  const { built, broken } = await buildFiles(site, files);
  return [...broken, ...(await pMap(built, (each) => runBuilt(site, each), { concurrency: site.machine.jobs }))];
}
