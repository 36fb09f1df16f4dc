// Maven builds the project once. After that javac compiles only what has changed, and JUnit runs on Maven's class path.
import { readdir, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import pMap from 'p-map';
import { masked } from '../../../../program/c-source.js';
import { identifiersIn } from '../../../../program/words.js';
import { cached, withScratch } from '../../../../system/cache.js';
import { JobError } from '../../../../system/errors.js';
import { freshFolder } from '../../../../system/files.js';
import { copyFolder, readSource, writeTexts, type FileTexts } from '../../source/files.js';
import { ProjectParser } from '../../source/parser.js';
import {
  type ProjectAdapter,
  type Tester,
  type Submission,
  NOT_RUN,
  TracePoints,
  type Workspace,
  type TestTraces,
  partitionTraces,
  type TraceRun,
  type ProjectTest,
  type CompileFailure,
} from '../adapter.js';
import { JavaTools, outermost } from './java.js';
import { Jdk } from './jdk.js';
import { buildModules, type MavenModule, UNCHECKED } from './modules.js';
import { withoutMethods, withProbes } from './sources.js';

/** The classes that Surefire runs by default. */
const TEST_CLASS = /(^|\.)Test\w*$|(Test|Tests|TestCase)$/;
const methodOf = ({ id }: ProjectTest): string => id.slice(id.indexOf('#') + 1);

/** The full name of a submitted file's class. javac wants it in a file of that name, whatever the agent called the file. */
function classIn(file: string, text: string): string {
  const code = masked(text);
  const [heads, stem] = [code.split(/(?<=[{}])/), basename(file, '.java')];
  let depth = 0;
  const top = heads
    .filter((head) => {
      const isTop = depth === 0;
      depth += head.endsWith('{') ? 1 : -1;
      return isTop;
    })
    .join(' ');
  const names = [...top.matchAll(/\bclass\s+(\w+)/g)].map(([, name]) => name);
  const own = /\bpublic\s+(?:\w+\s+)*?class\s+(\w+)/.exec(top)?.[1] ?? (names.includes(stem) ? stem : names.at(-1));
  return [/^\s*package\s+([\w.]+)/m.exec(code)?.[1], own ?? stem].filter(Boolean).join('.');
}

export class MavenAdapter implements ProjectAdapter {
  readonly name = 'maven';
  readonly sharesProcess = true;
  readonly production: readonly string[];

  private constructor(
    private readonly workspace: Workspace,
    private readonly java: JavaTools,
    private readonly modules: readonly MavenModule[],
    private readonly parser: ProjectParser,
  ) {
    this.production = modules.flatMap(({ production }) => Object.values(production));
  }

  static async open(given: Workspace): Promise<MavenAdapter> {
    const jdk = new Jdk(given.machine.sandbox);
    const workspace = { ...given, home: `${given.home}-${basename(jdk.home)}` };
    return new MavenAdapter(
      workspace,
      new JavaTools(jdk, workspace.home),
      await cached(workspace.home, () => buildModules(jdk, workspace)),
      await ProjectParser.open(new Map()),
    );
  }

  private get built(): string {
    return join(this.workspace.home, 'source');
  }

  private moduleOf(folder: string): MavenModule {
    const module = this.modules.find((each) => each.folder === folder);
    if (!module) throw new JobError(`The project has no module ${folder}.`, 'Build the cases again.');
    return module;
  }

  private testRootOf({ tests, folder }: MavenModule): string {
    const [name, file] = Object.entries(tests)[0] ?? [];
    return name && file ? file.slice(0, -`/${name}.java`.length) : join(folder, 'src/test/java');
  }

  isTestFile(path: string): boolean {
    return (
      !this.production.includes(path) &&
      (/(^|\/)src\/test\//.test(path) || this.modules.some((module) => path.startsWith(`${this.testRootOf(module)}/`)))
    );
  }

  untracedTests(known: readonly ProjectTest[]): ProjectTest[] {
    const seen = new Set(known.flatMap(({ files }) => files));
    const holdsTests = (file: string): boolean => /@\w*Test\b/.test(readSource(this.workspace.project.root, file));
    return this.modules.flatMap(({ tests, folder }) =>
      Object.entries(tests).flatMap(([name, file]) =>
        !seen.has(file) && holdsTests(file) ? { id: `${name}#`, files: [file], group: folder } : [],
      ),
    );
  }

  /** Modules come in the order of their folders, and a changed class keeps its signatures, so that order does not matter. */
  private async compile(
    files: FileTexts,
    part: 'production' | 'tests',
    out: string,
  ): Promise<CompileFailure | undefined> {
    for (const module of this.modules) {
      const own = new Set(Object.values(module[part]));
      const failure = await this.java.compile(module, new Map([...files].filter(([file]) => own.has(file))), out);
      if (failure) return failure;
    }
    return undefined;
  }

  traceTests(): Promise<TestTraces> {
    return withScratch(async (scratch) => {
      const { project, machine } = this.workspace;
      const [points, classes] = [new TracePoints(), join(scratch, 'classes')];
      const probed = this.production.flatMap((file) => {
        const source = this.parser.read(file, readSource(project.root, file));
        return source && !source.root.hasError ? [[file, withProbes(source, points)] as const] : [];
      });
      const failure = await this.compile(new Map(probed), 'production', classes);
      if (failure)
        throw new JobError(
          `The project does not compile with probes: ${failure.error}`,
          'Describe it in an adapter file instead.',
        );
      const shares = this.modules.flatMap((module) => {
        const names = module.runner ? Object.keys(module.tests).filter((name) => TEST_CLASS.test(name)) : [];
        return Array.from({ length: machine.jobs }, (_, share) => ({
          module,
          names: names.filter((__, index) => index % machine.jobs === share),
        }));
      });
      const run = async ({ module, names }: (typeof shares)[number], index: number): Promise<TraceRun[]> =>
        (names.length > 0
          ? await this.java.run(
              module,
              await copyFolder(this.built, join(scratch, `tree-${index}`)),
              { open: classes },
              names,
            )
          : []
        ).map(({ id, declaring, points: reached, ...rest }) => ({
          ...{ id, reached, ...rest, group: module.folder },
          files: [...new Set([id, declaring].flatMap((name) => module.tests[outermost(name)] ?? []))],
        }));
      return partitionTraces((await pMap(shares, run, { concurrency: machine.jobs })).flat(), points);
    });
  }

  /** The tree has neither the sources nor the classes of the hidden tests. */
  private async treeFor({ submitted, hidden }: Submission, folder: string): Promise<string> {
    const tree = await copyFolder(this.built, join(folder, 'tree'));
    for (const { tests, folder: own } of this.modules)
      for (const [name] of Object.entries(tests).filter(([, file]) => hidden.has(file))) {
        const stem = join(tree, own, 'target/test-classes', name.replaceAll('.', '/'));
        for (const file of await readdir(dirname(stem)))
          if (file.split(/[$.]/)[0] === basename(stem)) await rm(join(dirname(stem), file));
      }
    await writeTexts(tree, new Map([...hidden, ...submitted]));
    const resources = [...submitted].flatMap(([file, text]) =>
      file.includes('src/test/resources/')
        ? [[file.replace('src/test/resources/', 'target/test-classes/'), text] as const]
        : [],
    );
    await writeTexts(tree, new Map(resources));
    return tree;
  }

  /** Compiles against the clean classes, so that it can name nothing that a transformation added. */
  private compileSubmission(
    { submitted, hidden }: Submission,
    module: MavenModule,
    out: string,
  ): Promise<CompileFailure | undefined> {
    const sources = [...submitted].flatMap(([file, text]) =>
      file.endsWith('.java') ? [[`${classIn(file, text).replaceAll('.', '/')}.java`, text] as const] : [],
    );
    const others = Object.values(module.tests).filter(
      (file) => !sources.some(([name]) => `/${file}`.endsWith(`/${name}`)),
    );
    // Of the project's own tests, only what the submission names is compiled again.
    const needed = new Map<string, string>(sources);
    for (const text of needed.values()) {
      const named = new Set(identifiersIn(text));
      for (const file of others.filter((each) => named.has(basename(each, '.java'))))
        needed.set(file, hidden.get(file) ?? readSource(this.workspace.project.root, file));
    }
    const kept = [...hidden].filter(([file]) => others.includes(file) && needed.has(file));
    return this.java.compile(module, new Map([...kept, ...sources]), out);
  }

  tester(folder: string): Tester {
    let tree: Promise<string> | undefined;
    const compiled = new WeakMap<Submission, { out: string; failure: CompileFailure | undefined }>();
    return {
      test: async (production, tests) => {
        const classes = await freshFolder(folder, 'classes-');
        const failure = await this.compile(production, 'production', classes);
        const failures = new Map<string, string>();
        for (const group of failure ? [] : new Set(tests.map((test) => test.group))) {
          const ids = tests.flatMap((test) => (test.group === group ? test.id : []));
          const ended = await this.java.run(
            this.moduleOf(group),
            await (tree ??= copyFolder(this.built, join(folder, 'tree'))),
            { open: classes },
            ids,
            true,
          );
          for (const id of ids) {
            const { symptom } = ended.find((each) => each.id === id) ??
              ended.find((each) => each.id === `${outermost(id)}#`) ?? { symptom: NOT_RUN };
            if (symptom) failures.set(id, symptom);
          }
        }
        await rm(classes, { recursive: true });
        return failure ?? failures;
      },
      prepare: async (production, submission) => {
        const [module, place] = [this.moduleOf(submission.reference.group), await freshFolder(folder, 'version-')];
        const own = await this.treeFor(submission, place);
        const classes = join(place, 'classes');
        const tests = compiled.get(submission) ?? {
          out: join(place, 'tests'),
          failure: await this.compileSubmission(submission, module, join(place, 'tests')),
        };
        compiled.set(submission, tests);
        const failure = tests.failure ?? (await this.compile(production, 'production', classes));
        const names = [...submission.submitted].flatMap(([file, text]) =>
          file.endsWith('.java') ? classIn(file, text) : [],
        );
        return (
          failure ??
          (async () => {
            const ended = await this.java.run(module, own, { open: tests.out, concealed: classes }, names, true);
            return ended.length === 0 ? 'JUnit finds no test in it' : ended.find(({ symptom }) => symptom)?.symptom;
          })
        );
      },
    };
  }

  withoutTests(tests: readonly ProjectTest[]): FileTexts {
    const { root } = this.workspace.project;
    const others = this.modules.flatMap((module) => Object.values(module.tests));
    const isNeeded = (file: string): boolean =>
      others.some((other) => other !== file && readSource(root, other).includes(basename(file, '.java')));
    const stripped = [...new Set(tests.flatMap(({ files }) => files.slice(-1)))].map((file) => {
      const names = new Set(tests.filter(({ files }) => files.at(-1) === file).map(methodOf));
      const source = this.parser.read(file, readSource(root, file));
      // A class that fails outside its tests goes whole, and so does one with none left, which JUnit 4 would count as a failure.
      const text = source ? withoutMethods(source, names) : '';
      const isEmptied = names.has('') || !/@\w*Test|\bvoid\s+test/.test(masked(text));
      return [file, isEmptied && !isNeeded(file) ? '' : text] as const;
    });
    return new Map(stripped);
  }

  isolateTest(test: ProjectTest, others: readonly ProjectTest[]): FileTexts {
    const { root } = this.workspace.project;
    const withoutTests = (file: string): string => {
      const names = others.filter(({ files }) => files.at(-1) === file).map(methodOf);
      const source = this.parser.read(file, readSource(root, file));
      return source ? withoutMethods(source, new Set(names.filter((name) => name !== methodOf(test)))) : '';
    };
    return new Map(test.files.map((file) => [file, withoutTests(file)]));
  }

  witnessPath(file: string, reference: ProjectTest): string {
    const [name = ''] = this.modules.flatMap(({ production }) =>
      Object.keys(production).filter((each) => production[each] === file),
    );
    return join(
      this.testRootOf(this.moduleOf(reference.group)),
      dirname(name.replaceAll('.', '/')),
      'WitnessTest.java',
    );
  }

  verifyCommand({ id, group }: ProjectTest): string[] {
    const within =
      group === '.'
        ? []
        : ['--projects', group, '--also-make', '-Dsurefire.failIfNoSpecifiedTests=false', '-DfailIfNoTests=false'];
    return [
      'mvn',
      '--batch-mode',
      '--quiet',
      ...UNCHECKED,
      ...this.workspace.project.options,
      ...within,
      'test',
      `-Dtest=${id}`,
    ];
  }
}
