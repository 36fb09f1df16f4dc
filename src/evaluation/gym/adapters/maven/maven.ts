// Maven builds the project once. After that javac compiles only what has changed, and JUnit runs on Maven's class path.
import { readdir, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import pMap from 'p-map';
import { masked } from '../../../../program/c-source.js';
import { identifiersIn } from '../../../../program/words.js';
import { cached, withScratch } from '../../../../system/cache.js';
import { JobError } from '../../../../system/errors.js';
import { freshFolder } from '../../../../system/files.js';
import { copyFolder, readText, writeTexts } from '../../source/files.js';
import { Reader } from '../../source/reader.js';
import type { Files } from '../../source/template.js';
import {
  type Adapter,
  type Bench,
  type Entry,
  NOT_RUN,
  Points,
  type Premises,
  type Survey,
  sorted,
  type Test,
  type Unbuilt,
} from '../adapter.js';
import { Java, outermost } from './java.js';
import { Jdk } from './jdk.js';
import { buildModules, type Module, UNCHECKED } from './modules.js';
import { withoutMethods, withProbes } from './sources.js';

/** Surefire's default. */
const TEST_CLASS = /(^|\.)Test\w*$|(Test|Tests|TestCase)$/;
const methodOf = ({ id }: Test): string => id.slice(id.indexOf('#') + 1);

/** A class must stand in a file of its name, wherever it was handed in. */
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

export class Maven implements Adapter {
  readonly name = 'maven';
  readonly sharesProcess = true;
  readonly production: readonly string[];

  private constructor(
    private readonly premises: Premises,
    private readonly java: Java,
    private readonly modules: readonly Module[],
  ) {
    this.production = modules.flatMap(({ production }) => Object.values(production));
  }

  static async open(given: Premises): Promise<Maven> {
    const jdk = new Jdk(given.machine.sandbox);
    const premises = { ...given, home: `${given.home}-${basename(jdk.home)}` };
    return new Maven(
      premises,
      new Java(jdk, premises.home),
      await cached(premises.home, () => buildModules(jdk, premises)),
    );
  }

  private get built(): string {
    return join(this.premises.home, 'source');
  }

  private moduleOf(folder: string): Module {
    const module = this.modules.find((each) => each.folder === folder);
    if (!module) throw new JobError(`The project has no module ${folder}.`, 'Build the cases again.');
    return module;
  }

  private testRootOf({ tests, folder }: Module): string {
    const [name, file] = Object.entries(tests)[0] ?? [];
    return name && file ? file.slice(0, -`/${name}.java`.length) : join(folder, 'src/test/java');
  }

  isTestFile(path: string): boolean {
    return (
      !this.production.includes(path) &&
      (/(^|\/)src\/test\//.test(path) || this.modules.some((module) => path.startsWith(`${this.testRootOf(module)}/`)))
    );
  }

  unsurveyed(known: readonly Test[]): Test[] {
    const seen = new Set(known.flatMap(({ files }) => files));
    const holdsTests = (file: string): boolean => /@\w*Test\b/.test(readText(this.premises.subject.root, file));
    return this.modules.flatMap(({ tests, folder }) =>
      Object.entries(tests).flatMap(([name, file]) =>
        !seen.has(file) && holdsTests(file) ? { id: `${name}#`, files: [file], group: folder } : [],
      ),
    );
  }

  /** Modules come in the order of their folders, and a changed class keeps its signatures, so that order does not matter. */
  private async compile(files: Files, part: 'production' | 'tests', out: string): Promise<Unbuilt | undefined> {
    for (const module of this.modules) {
      const own = new Set(Object.values(module[part]));
      const failure = await this.java.compile(module, new Map([...files].filter(([file]) => own.has(file))), out);
      if (failure) return failure;
    }
    return undefined;
  }

  survey(): Promise<Survey> {
    return withScratch(async (scratch) => {
      const { subject, machine } = this.premises;
      const [points, reader, classes] = [new Points(), await Reader.open(new Map()), join(scratch, 'classes')];
      const probed = this.production.flatMap((file) => {
        const source = reader.read(file, readText(subject.root, file));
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
      const run = async (
        { module, names }: (typeof shares)[number],
        index: number,
      ): Promise<Parameters<typeof sorted>[0]> =>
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
      return sorted((await pMap(shares, run, { concurrency: machine.jobs })).flat(), points);
    });
  }

  /** The tree has neither the sources nor the classes of the hidden tests. */
  private async treeFor({ handed, hidden }: Entry, folder: string): Promise<string> {
    const tree = await copyFolder(this.built, join(folder, 'tree'));
    for (const { tests, folder: own } of this.modules)
      for (const [name] of Object.entries(tests).filter(([, file]) => hidden.has(file))) {
        const stem = join(tree, own, 'target/test-classes', name.replaceAll('.', '/'));
        for (const file of await readdir(dirname(stem)))
          if (file.split(/[$.]/)[0] === basename(stem)) await rm(join(dirname(stem), file));
      }
    await writeTexts(tree, new Map([...hidden, ...handed]));
    const resources = [...handed].flatMap(([file, text]) =>
      file.includes('src/test/resources/')
        ? [[file.replace('src/test/resources/', 'target/test-classes/'), text] as const]
        : [],
    );
    await writeTexts(tree, new Map(resources));
    return tree;
  }

  /** Against the clean classes, so that it can name nothing that a transformation added. */
  private compileEntry({ handed, hidden }: Entry, module: Module, out: string): Promise<Unbuilt | undefined> {
    const sources = [...handed].flatMap(([file, text]) =>
      file.endsWith('.java') ? [[`${classIn(file, text).replaceAll('.', '/')}.java`, text] as const] : [],
    );
    const others = Object.values(module.tests).filter(
      (file) => !sources.some(([name]) => `/${file}`.endsWith(`/${name}`)),
    );
    // Of the project's own tests, only what the entry leads to is compiled again.
    const needed = new Map<string, string>(sources);
    for (const text of needed.values()) {
      const named = new Set(identifiersIn(text));
      for (const file of others.filter((each) => named.has(basename(each, '.java'))))
        needed.set(file, hidden.get(file) ?? readText(this.premises.subject.root, file));
    }
    const kept = [...hidden].filter(([file]) => others.includes(file) && needed.has(file));
    return this.java.compile(module, new Map([...kept, ...sources]), out);
  }

  bench(folder: string): Bench {
    let tree: Promise<string> | undefined;
    const compiled = new WeakMap<Entry, { out: string; failure: Unbuilt | undefined }>();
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
      stage: async (production, entry) => {
        const [module, place] = [this.moduleOf(entry.like.group), await freshFolder(folder, 'stage-')];
        const own = await this.treeFor(entry, place);
        const classes = join(place, 'classes');
        const tests = compiled.get(entry) ?? {
          out: join(place, 'tests'),
          failure: await this.compileEntry(entry, module, join(place, 'tests')),
        };
        compiled.set(entry, tests);
        const failure = tests.failure ?? (await this.compile(production, 'production', classes));
        const names = [...entry.handed].flatMap(([file, text]) => (file.endsWith('.java') ? classIn(file, text) : []));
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

  without(tests: readonly Test[], reader: Reader): Files {
    const { root } = this.premises.subject;
    const others = this.modules.flatMap((module) => Object.values(module.tests));
    const isNeeded = (file: string): boolean =>
      others.some((other) => other !== file && readText(root, other).includes(basename(file, '.java')));
    const stripped = [...new Set(tests.flatMap(({ files }) => files.slice(-1)))].map((file) => {
      const names = new Set(tests.filter(({ files }) => files.at(-1) === file).map(methodOf));
      const source = reader.read(file, readText(root, file));
      // A class that fails outside its tests goes whole, and so does one with none left, which JUnit 4 would count as a failure.
      const text = source ? withoutMethods(source, names) : '';
      const isSpent = names.has('') || !/@\w*Test|\bvoid\s+test/.test(masked(text));
      return [file, isSpent && !isNeeded(file) ? '' : text] as const;
    });
    return new Map(stripped);
  }

  alone(test: Test, others: readonly Test[], reader: Reader): Files {
    const { root } = this.premises.subject;
    const without = (file: string): string => {
      const names = others.filter(({ files }) => files.at(-1) === file).map(methodOf);
      const source = reader.read(file, readText(root, file));
      return source ? withoutMethods(source, new Set(names.filter((name) => name !== methodOf(test)))) : '';
    };
    return new Map(test.files.map((file) => [file, without(file)]));
  }

  witnessPath(file: string, like: Test): string {
    const [name = ''] = this.modules.flatMap(({ production }) =>
      Object.keys(production).filter((each) => production[each] === file),
    );
    return join(this.testRootOf(this.moduleOf(like.group)), dirname(name.replaceAll('.', '/')), 'WitnessTest.java');
  }

  verifyCommand({ id, group }: Test): string[] {
    const within =
      group === '.'
        ? []
        : ['--projects', group, '--also-make', '-Dsurefire.failIfNoSpecifiedTests=false', '-DfailIfNoTests=false'];
    return [
      'mvn',
      '--batch-mode',
      '--quiet',
      ...UNCHECKED,
      ...this.premises.subject.options,
      ...within,
      'test',
      `-Dtest=${id}`,
    ];
  }
}
