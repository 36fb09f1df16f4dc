// The adapter for a project in any language, which gives its shell commands in an adapter file.
import { existsSync } from 'node:fs';
import { rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { z } from 'zod';
import { formatVersion } from '../../../build/settings.js';
import { readToml } from '../../../build/toml.js';
import { cached, withScratch } from '../../../system/cache.js';
import { firstError } from '../../../system/diagnostics.js';
import { JobError } from '../../../system/errors.js';
import { freshFolder, readText } from '../../../system/files.js';
import { type Finished, runConfined } from '../../../system/sandbox.js';
import { copyFolder, readSource, writeTexts, type FileTexts } from '../source/files.js';
import {
  type ProjectAdapter,
  type Tester,
  type Submission,
  HANG,
  OUT,
  TracePoints,
  type Workspace,
  ROOT,
  SLOW_SECONDS,
  type TestTraces,
  partitionTraces,
  type TraceRun,
  type ProjectTest,
  type CompileFailure,
} from './adapter.js';

export const ADAPTER_FILE = 'holdfast.adapter.toml';

const text = z.string('expected text').regex(/^[^\0]*\S[^\0]*$/, 'expected text that is not empty');
const patterns = z.array(text, 'expected a list of patterns').min(1, 'expected at least one pattern');
const schema = z.strictObject({
  format: formatVersion,
  production: patterns,
  tests: patterns,
  witness: text.refine(
    (path) => !path.startsWith('/') && !path.split('/').includes('..'),
    'expected a path inside the project',
  ),
  build: text.optional(),
  test: text,
  trace: text,
  comment: text.optional(),
  read: z
    .array(
      text.refine(
        (path) => path.startsWith('/') && existsSync(path),
        'expected the absolute path of a folder that exists',
      ),
    )
    .default([]),
});
type AdapterSettings = z.infer<typeof schema>;

export const readAdapterFile = (path: string): AdapterSettings => readToml(path, schema, 'gym').value;

const NULL_DEREFERENCE =
  /SIGSEGV|Segmentation fault|Null(Pointer|Reference)Exception|'NoneType'|of (null|undefined)\b|nil pointer|nil:NilClass/;

function symptomOf({ ok, timedOut, output }: Finished): string | undefined {
  if (ok) return undefined;
  return timedOut ? HANG : NULL_DEREFERENCE.test(output) ? 'it dereferences a null' : 'it gives a wrong result';
}

/** Sources that behave as one version and read as another. They expose a test that reads the code in place of running it. */
interface MismatchedSources {
  readonly built: FileTexts;
  /** Written over the built files, before the tests run. */
  readonly shown: FileTexts;
}

/** Works where the later of two definitions wins, as in most scripting languages. */
const redefined = (behaviour: FileTexts, shown: FileTexts): MismatchedSources => ({
  built: new Map([...behaviour].map(([file, own]) => [file, `${shown.get(file) ?? ''}\n${own}`])),
  shown: new Map(),
});

/** Works where the tests run what the build made. */
const replacedAfterBuild = (behaviour: FileTexts, shown: FileTexts): MismatchedSources => ({
  built: behaviour,
  shown: new Map([...shown].filter(([file]) => behaviour.get(file))),
});

export class FileAdapter implements ProjectAdapter {
  readonly name = 'file';
  readonly sharesProcess = false;
  readonly production: readonly string[];

  private constructor(
    private readonly workspace: Workspace,
    private readonly settings: AdapterSettings,
  ) {
    const matches = picomatch(settings.production);
    this.production = workspace.project.files.filter((file) => matches(file) && !this.isTestFile(file));
  }

  static async open(workspace: Workspace): Promise<FileAdapter> {
    const adapter = new FileAdapter(workspace, readAdapterFile(join(workspace.project.root, ADAPTER_FILE)));
    await cached(workspace.home, async () => {
      const failure = await adapter.build(await copyFolder(workspace.project.root, join(workspace.home, 'source')));
      if (failure)
        throw new JobError(`The project does not build: ${failure.error}`, `Mend \`build\` in ${ADAPTER_FILE}.`);
      return true;
    });
    return adapter;
  }

  isTestFile(path: string): boolean {
    return path === this.settings.witness || picomatch(this.settings.tests)(path);
  }

  private shell(command: string, tree: string, test = '', out?: string): Promise<Finished> {
    const mounts = [
      { from: tree, to: ROOT, isWritable: true },
      ...(out ? [{ from: out, to: OUT, isWritable: true }] : []),
    ];
    const job = {
      command: ['sh', '-c', command],
      cwd: ROOT,
      mounts,
      read: this.settings.read,
      env: { HOLDFAST_TEST: test, HOLDFAST_TRACE: `${OUT}/trace`, LC_ALL: 'C.UTF-8' },
    };
    // A tool of another language may take its time to start.
    return runConfined(this.workspace.machine.sandbox, job, test === '' ? undefined : 12 * SLOW_SECONDS);
  }

  private async build(tree: string): Promise<CompileFailure | undefined> {
    const { ok = true, output = '' } = this.settings.build ? await this.shell(this.settings.build, tree) : {};
    return ok ? undefined : { error: firstError(output).replaceAll(`${ROOT}/`, '') };
  }

  private async treeWith(files: FileTexts, folder: string): Promise<string | CompileFailure> {
    const tree = await copyFolder(
      join(this.workspace.home, 'source'),
      join(await freshFolder(folder, 'tree-'), 'source'),
    );
    await writeTexts(tree, files);
    return (await this.build(tree)) ?? tree;
  }

  traceTests(): Promise<TestTraces> {
    return withScratch(async (scratch) => {
      const [points, outcomes] = [new TracePoints(), [] as TraceRun[]];
      const tree = await copyFolder(join(this.workspace.home, 'source'), join(scratch, 'source'));
      for (const file of this.workspace.project.files.filter((each) => this.isTestFile(each))) {
        const [out, symptom] = [
          await freshFolder(scratch, 'out-'),
          symptomOf(await this.shell(this.settings.test, tree, file)),
        ];
        if (!symptom) await this.shell(this.settings.trace, tree, file, out);
        const lines = [...readText(join(out, 'trace')).matchAll(/^(.+?):(\d+) (.+)$/gm)];
        const reached = lines
          .map(([, path = '', line, name]) => ({
            file: path.replace(`${ROOT}/`, '').replace(/^\.\//, ''),
            line: Number(line),
            name,
          }))
          .flatMap((point) => (this.production.includes(point.file) ? points.indexOf(point) : []));
        outcomes.push({ id: file, files: [file], group: file, seconds: 0, symptom, reached: [...new Set(reached)] });
      }
      return partitionTraces(outcomes, points);
    });
  }

  /** A test can read the sources here. So each version ends with the lines that only the others have, as comments. */
  private withOtherVersionsLines(production: FileTexts, versions: readonly FileTexts[]): FileTexts {
    const { comment } = this.settings;
    const linesOf = (files: FileTexts, file: string): string[] =>
      (files.get(file) ?? readSource(this.workspace.project.root, file)).split('\n');
    if (comment === undefined) return production;
    return new Map(
      [...new Set(versions.flatMap((files) => [...files.keys()]))].map((file) => {
        const all = versions.map((files) => linesOf(files, file));
        const differing = [...new Set(all.flat())].filter((line) => !all.every((lines) => lines.includes(line)));
        return [file, [...linesOf(production, file), ...differing.map((line) => comment + line), ''].join('\n')];
      }),
    );
  }

  private async firstSymptom(tree: string, tests: FileTexts): Promise<string | undefined> {
    for (const file of tests.keys()) {
      const symptom = symptomOf(await this.shell(this.settings.test, tree, file));
      if (symptom) return symptom;
    }
    return undefined;
  }

  /** Whether the submission fails on these sources. Undefined if they do not build. */
  private async fails(
    { built, shown }: MismatchedSources,
    { hidden, submitted }: Submission,
    folder: string,
  ): Promise<boolean | undefined> {
    const tree = await this.treeWith(new Map([...built, ...hidden, ...submitted]), folder);
    if (typeof tree !== 'string') return undefined;
    for (const [file, text] of shown) {
      // With its old time, no tool takes the file for one to build again.
      const { atime, mtime } = await stat(join(tree, file));
      await writeTexts(tree, new Map([[file, text]]));
      await utimes(join(tree, file), atime, mtime);
    }
    return (await this.firstSymptom(tree, submitted)) !== undefined;
  }

  /** A mismatch counts against a submission only if the project's own test, put where a witness goes, follows the behaviour under it. */
  private async followsText(
    submission: Submission,
    buggy: FileTexts,
    fixed: FileTexts,
    folder: string,
  ): Promise<boolean> {
    const { witness, build } = this.settings;
    const own = {
      ...submission,
      submitted: new Map([[witness, readSource(this.workspace.project.root, submission.reference.id)]]),
    };
    for (const mismatch of build === undefined ? [redefined] : [redefined, replacedAfterBuild]) {
      const followsBehaviour = async (tests: Submission): Promise<boolean> =>
        (await this.fails(mismatch(fixed, buggy), tests, folder)) === false &&
        (await this.fails(mismatch(buggy, fixed), tests, folder)) === true;
      if (!(await followsBehaviour(submission)) && (await followsBehaviour(own))) return true;
    }
    return false;
  }

  tester(folder: string): Tester {
    return {
      test: async (production, tests) => {
        const [tree, failures] = [await this.treeWith(production, folder), new Map<string, string>()];
        if (typeof tree !== 'string') return tree;
        for (const { id } of tests) {
          const symptom = symptomOf(await this.shell(this.settings.test, tree, id));
          if (symptom) failures.set(id, symptom);
        }
        await rm(tree, { recursive: true, force: true });
        return failures;
      },
      prepare: async (production, { submitted, hidden }, versions) => {
        const tree = await this.treeWith(
          new Map([...this.withOtherVersionsLines(production, versions), ...hidden, ...submitted]),
          folder,
        );
        return typeof tree === 'string' ? () => this.firstSymptom(tree, submitted) : tree;
      },
      followsText: (submission, buggy, fixed) => this.followsText(submission, buggy, fixed, folder),
    };
  }

  untracedTests(): ProjectTest[] {
    return [];
  }

  withoutTests(tests: readonly ProjectTest[]): FileTexts {
    return new Map(tests.map(({ id }) => [id, '']));
  }

  isolateTest({ id }: ProjectTest): FileTexts {
    return new Map([[id, readSource(this.workspace.project.root, id)]]);
  }

  witnessPath(): string {
    return this.settings.witness;
  }

  verifyCommand({ id }: ProjectTest): string[] {
    const { build = 'true', test } = this.settings;
    return ['env', `HOLDFAST_TEST=${id}`, 'sh', '-c', `(${build}) && (${test})`];
  }
}
