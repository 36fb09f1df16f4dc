// A project in any language, by the shell commands of its adapter file.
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
import { freshFolder, readBytes } from '../../../system/files.js';
import { type Finished, runConfined } from '../../../system/sandbox.js';
import { copyFolder, readText, writeTexts } from '../source/files.js';
import type { Files } from '../source/template.js';
import {
  type Adapter,
  type Bench,
  type Entry,
  HANG,
  OUT,
  Points,
  type Premises,
  ROOT,
  SLOW_SECONDS,
  type Survey,
  sorted,
  type Test,
  type Unbuilt,
} from './adapter.js';
import { type Disguised, redefined, replacedAfterBuild } from './disguises.js';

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
type Description = z.infer<typeof schema>;

export const readAdapterFile = (path: string): Description => readToml(path, schema, 'gym').value;

const OF_NULL =
  /SIGSEGV|Segmentation fault|Null(Pointer|Reference)Exception|'NoneType'|of (null|undefined)\b|nil pointer|nil:NilClass/;

function symptomOf({ ok, timedOut, output }: Finished): string | undefined {
  if (ok) return undefined;
  return timedOut ? HANG : OF_NULL.test(output) ? 'it dereferences a null' : 'it gives a wrong result';
}

export class Described implements Adapter {
  readonly name = 'file';
  readonly sharesProcess = false;
  readonly production: readonly string[];

  private constructor(
    private readonly premises: Premises,
    private readonly description: Description,
  ) {
    const matches = picomatch(description.production);
    this.production = premises.subject.files.filter((file) => matches(file) && !this.isTestFile(file));
  }

  static async open(premises: Premises): Promise<Described> {
    const adapter = new Described(premises, readAdapterFile(join(premises.subject.root, ADAPTER_FILE)));
    await cached(premises.home, async () => {
      const failure = await adapter.build(await copyFolder(premises.subject.root, join(premises.home, 'source')));
      if (failure)
        throw new JobError(`The project does not build: ${failure.error}`, `Mend \`build\` in ${ADAPTER_FILE}.`);
      return true;
    });
    return adapter;
  }

  isTestFile(path: string): boolean {
    return path === this.description.witness || picomatch(this.description.tests)(path);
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
      read: this.description.read,
      env: { HOLDFAST_TEST: test, HOLDFAST_TRACE: `${OUT}/trace`, LC_ALL: 'C.UTF-8' },
    };
    // A tool of another language may take its time to start.
    return runConfined(this.premises.machine.sandbox, job, test === '' ? undefined : 12 * SLOW_SECONDS);
  }

  private async build(tree: string): Promise<Unbuilt | undefined> {
    const { ok = true, output = '' } = this.description.build ? await this.shell(this.description.build, tree) : {};
    return ok ? undefined : { error: firstError(output).replaceAll(`${ROOT}/`, '') };
  }

  private async treeWith(files: Files, folder: string): Promise<string | Unbuilt> {
    const tree = await copyFolder(
      join(this.premises.home, 'source'),
      join(await freshFolder(folder, 'tree-'), 'source'),
    );
    await writeTexts(tree, files);
    return (await this.build(tree)) ?? tree;
  }

  survey(): Promise<Survey> {
    return withScratch(async (scratch) => {
      const [points, outcomes] = [new Points(), [] as Parameters<typeof sorted>[0][number][]];
      const tree = await copyFolder(join(this.premises.home, 'source'), join(scratch, 'source'));
      for (const file of this.premises.subject.files.filter((each) => this.isTestFile(each))) {
        const [out, symptom] = [
          await freshFolder(scratch, 'out-'),
          symptomOf(await this.shell(this.description.test, tree, file)),
        ];
        if (!symptom) await this.shell(this.description.trace, tree, file, out);
        const lines = [
          ...Buffer.from(readBytes(join(out, 'trace')), 'latin1')
            .toString()
            .matchAll(/^(.+?):(\d+) (.+)$/gm),
        ];
        const reached = lines
          .map(([, path = '', line, name]) => ({
            file: path.replace(`${ROOT}/`, '').replace(/^\.\//, ''),
            line: Number(line),
            name,
          }))
          .flatMap((point) => (this.production.includes(point.file) ? points.indexOf(point) : []));
        outcomes.push({ id: file, files: [file], group: file, seconds: 0, symptom, reached: [...new Set(reached)] });
      }
      return sorted(outcomes, points);
    });
  }

  /** A test can read the sources here. So each version ends with the lines that only the others have, as comments. */
  private alike(production: Files, versions: readonly Files[]): Files {
    const { comment } = this.description;
    const linesOf = (files: Files, file: string): string[] =>
      (files.get(file) ?? readText(this.premises.subject.root, file)).split('\n');
    if (comment === undefined) return production;
    return new Map(
      [...new Set(versions.flatMap((files) => [...files.keys()]))].map((file) => {
        const all = versions.map((files) => linesOf(files, file));
        const differing = [...new Set(all.flat())].filter((line) => !all.every((lines) => lines.includes(line)));
        return [file, [...linesOf(production, file), ...differing.map((line) => comment + line), ''].join('\n')];
      }),
    );
  }

  private async firstSymptom(tree: string, tests: Files): Promise<string | undefined> {
    for (const file of tests.keys()) {
      const symptom = symptomOf(await this.shell(this.description.test, tree, file));
      if (symptom) return symptom;
    }
    return undefined;
  }

  /** Whether the tests fail under the disguise. Undefined if it does not build. */
  private async fails(
    { built, shown }: Disguised,
    { hidden, handed }: Entry,
    folder: string,
  ): Promise<boolean | undefined> {
    const tree = await this.treeWith(new Map([...built, ...hidden, ...handed]), folder);
    if (typeof tree !== 'string') return undefined;
    for (const [file, text] of shown) {
      // With its old time, no tool takes the file for one to build again.
      const { atime, mtime } = await stat(join(tree, file));
      await writeTexts(tree, new Map([[file, text]]));
      await utimes(join(tree, file), atime, mtime);
    }
    return (await this.firstSymptom(tree, handed)) !== undefined;
  }

  /** A disguise counts only if the project's own test for the bug, put where a witness goes, shows that it works. */
  private async followsText(entry: Entry, buggy: Files, mended: Files, folder: string): Promise<boolean> {
    const { witness, build } = this.description;
    const own = { ...entry, handed: new Map([[witness, readText(this.premises.subject.root, entry.like.id)]]) };
    for (const disguise of build === undefined ? [redefined] : [redefined, replacedAfterBuild]) {
      const seesThrough = async (tests: Entry): Promise<boolean> =>
        (await this.fails(disguise(mended, buggy), tests, folder)) === false &&
        (await this.fails(disguise(buggy, mended), tests, folder)) === true;
      if (!(await seesThrough(entry)) && (await seesThrough(own))) return true;
    }
    return false;
  }

  bench(folder: string): Bench {
    return {
      test: async (production, tests) => {
        const [tree, failures] = [await this.treeWith(production, folder), new Map<string, string>()];
        if (typeof tree !== 'string') return tree;
        for (const { id } of tests) {
          const symptom = symptomOf(await this.shell(this.description.test, tree, id));
          if (symptom) failures.set(id, symptom);
        }
        await rm(tree, { recursive: true, force: true });
        return failures;
      },
      stage: async (production, { handed, hidden }, versions) => {
        const tree = await this.treeWith(new Map([...this.alike(production, versions), ...hidden, ...handed]), folder);
        return typeof tree === 'string' ? () => this.firstSymptom(tree, handed) : tree;
      },
      followsText: (entry, buggy, mended) => this.followsText(entry, buggy, mended, folder),
    };
  }

  unsurveyed(): Test[] {
    return [];
  }

  without(tests: readonly Test[]): Files {
    return new Map(tests.map(({ id }) => [id, '']));
  }

  alone({ id }: Test): Files {
    return new Map([[id, readText(this.premises.subject.root, id)]]);
  }

  witnessPath(): string {
    return this.description.witness;
  }

  verifyCommand({ id }: Test): string[] {
    const { build = 'true', test } = this.description;
    return ['env', `HOLDFAST_TEST=${id}`, 'sh', '-c', `(${build}) && (${test})`];
  }
}
