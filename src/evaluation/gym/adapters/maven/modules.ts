// Builds a Maven project once, and learns each module's sources, tests and class path.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { cp, mkdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { JobError } from '../../../../system/errors.js';
import { packageFile, readBytes } from '../../../../system/files.js';
import { copyFolder } from '../../source/files.js';
import { HOME, type Workspace, ROOT } from '../adapter.js';
import { FAST_START, type Jdk, REPOSITORY } from './jdk.js';

export interface MavenModule {
  /** From the project's root. */
  readonly folder: string;
  /** As the sandbox sees it, with the module's own classes and the runner. */
  readonly classPath: readonly string[];
  readonly runner: string | undefined;
  /** The version of the Java language. */
  readonly level: number;
  /** By the name of each outermost class, its source. */
  readonly production: Readonly<Record<string, string>>;
  readonly tests: Readonly<Record<string, string>>;
}

/** Checks of a tree's licence and style say nothing of whether it builds. */
export const UNCHECKED = ['rat', 'checkstyle', 'enforcer', 'license', 'animal.sniffer'].map(
  (plugin) => `-D${plugin}.skip=true`,
);
const DEPENDENCY = 'org.apache.maven.plugins:maven-dependency-plugin:3.6.1';
const CLASS_PATH = 'target/holdfast.classpath';
/** A class file's major version is this much above its Java version. */
const FIRST_MAJOR = 44;

/** Maven gets the network only if the repository lacks something. With `isLacking`, that is known without trying offline. */
async function maven(jdk: Jdk, home: string, args: readonly string[], isLacking: boolean, cwd = ROOT): Promise<void> {
  const job = { cwd, mounts: [{ from: home, to: HOME, isWritable: true }] };
  const usual = ['--batch-mode', '--quiet', '-Dstyle.color=never', `-Dmaven.repo.local=${REPOSITORY}`, ...args];
  const mayDownload = !process.env.HOLDFAST_NO_DOWNLOADS;
  const offline = isLacking && mayDownload ? undefined : await jdk.run('mvn', ['--offline', ...usual], job);
  const { ok, output } =
    offline && (offline.ok || !mayDownload || !/offline|No plugin found/.test(offline.output))
      ? offline
      : await jdk.run('mvn', usual, { ...job, hasNetwork: true });
  if (ok) return;
  const errors = output.match(/(?<=\[(?:ERROR|FATAL)\] )(?!COMPILATION ERROR).+/g) ?? [output.trim().slice(-300)];
  throw new JobError(
    `The project does not build with Maven: ${errors.slice(0, 2).join(' ').replaceAll(`${ROOT}/`, '').slice(0, 600)}`,
    'Mend that error. Arguments for Maven go in `options` under [build] in holdfast.toml, and JAVA_HOME chooses the JDK.',
  );
}

/** The jars of JUnit's launcher and engines, which Surefire would add to the class path. */
async function platformFor(jdk: Jdk, home: string, jars: readonly string[], hasOldTests: boolean): Promise<string[]> {
  const versionOf = (artifact: string): string | undefined =>
    jars
      .map(dirname)
      .find((folder) => basename(dirname(folder)) === artifact)
      ?.split('/')
      .at(-1);
  const [platform, jupiter] = [versionOf('junit-platform-commons'), versionOf('junit-jupiter-api')];
  const wanted = [
    ['org.junit.platform', 'junit-platform-launcher', platform],
    ['org.junit.platform', 'junit-platform-engine', platform],
    ['org.junit.jupiter', 'junit-jupiter-engine', jupiter],
    [
      'org.junit.vintage',
      'junit-vintage-engine',
      hasOldTests && /^4\.1[2-9]/.test(versionOf('junit') ?? '') ? jupiter : undefined,
    ],
  ] as const;
  const added: string[] = [];
  for (const [group, artifact, version] of wanted) {
    if (version === undefined || versionOf(artifact) !== undefined) continue;
    const path = join(group.replaceAll('.', '/'), artifact, version, `${artifact}-${version}.jar`);
    if (!existsSync(join(jdk.repository, path)))
      await maven(
        jdk,
        home,
        [`${DEPENDENCY}:get`, '-Dtransitive=false', `-Dartifact=${group}:${artifact}:${version}`],
        true,
        '/tmp',
      );
    added.push(join(REPOSITORY, path));
  }
  return added;
}

async function describe(jdk: Jdk, { home, project }: Workspace, folder: string, index: number): Promise<MavenModule> {
  const target = join(home, 'source', folder, 'target');
  const classesIn = (name: string): string[] =>
    existsSync(join(target, name))
      ? readdirSync(join(target, name), { recursive: true, encoding: 'utf8' })
          .filter((file) => /^[^$-]+\.class$/.test(file))
          .sort()
      : [];
  const own = project.files
    .filter((file) => folder === '.' || file.startsWith(`${folder}/`))
    .sort((a, b) => a.length - b.length);
  const sourcesOf = (name: string): Record<string, string> =>
    Object.fromEntries(
      classesIn(name).flatMap((file) => {
        const stem = file.slice(0, -'.class'.length);
        const source = own.find((each) => `/${each}`.endsWith(`/${stem}.java`));
        return source === undefined ? [] : [[stem.replaceAll('/', '.'), source]];
      }),
    );
  const jars = readFileSync(join(home, 'source', folder, CLASS_PATH), 'utf8')
    .split(':')
    .filter(Boolean);
  const isFive = jars.some((jar) => jar.includes('/junit-platform-commons/'));
  const runner = isFive ? 'Five' : jars.some((jar) => /\/junit\/junit(-dep)?\/4/.test(jar)) ? 'Four' : undefined;
  const hasOldTests = Object.values(sourcesOf('test-classes')).some((file) =>
    /\b(org\.junit\.(Test|\*)|junit\.framework)/.test(readBytes(join(project.root, file))),
  );
  const libraries = [...jars, ...(isFive ? await platformFor(jdk, home, jars, hasOldTests) : [])];
  const sources = ['Trace', 'Compiler', ...(runner ? ['Session', runner] : [])].map(
    (name) => `${HOME}/runner/${name}.java`,
  );
  await mkdir(join(home, `runner/${index}`));
  const built = await jdk.run(
    'javac',
    [
      ...FAST_START.map((flag) => `-J${flag}`),
      '-proc:none',
      '-d',
      `${HOME}/runner/${index}`,
      '-cp',
      libraries.join(':'),
      ...sources,
    ],
    { mounts: [{ from: home, to: HOME, isWritable: true }] },
  );
  if (!built.ok)
    throw new JobError(
      `The runner for ${folder}'s JUnit does not compile: ${built.output.split('\n')[0]}`,
      'Holdfast needs JDK 8 or later, and JUnit 4.5 or later.',
    );
  const [first = ''] = classesIn('classes');
  return {
    folder,
    runner: runner && `holdfast.${runner}`,
    classPath: [
      ...['test-classes', 'classes'].map((name) => join(ROOT, folder, 'target', name)),
      ...libraries,
      `${HOME}/runner/${index}`,
    ],
    level: first === '' ? 8 : readBytes(join(target, 'classes', first)).charCodeAt(7) - FIRST_MAJOR,
    production: sourcesOf('classes'),
    tests: sourcesOf('test-classes'),
  };
}

export async function buildModules(jdk: Jdk, workspace: Workspace): Promise<MavenModule[]> {
  const { home, project } = workspace;
  await copyFolder(project.root, join(home, 'source'));
  await mkdir(jdk.repository, { recursive: true });
  await cp(packageFile('runtime/gym'), join(home, 'runner'), { recursive: true });
  await maven(
    jdk,
    home,
    [
      ...UNCHECKED,
      ...project.options,
      'test-compile',
      `${DEPENDENCY}:build-classpath`,
      `-Dmdep.outputFile=${CLASS_PATH}`,
    ],
    readdirSync(jdk.repository).length === 0,
  );
  const folders = project.files
    .filter((file) => basename(file) === 'pom.xml')
    .map(dirname)
    .filter((folder) => existsSync(join(home, 'source', folder, CLASS_PATH)));
  const modules: MavenModule[] = [];
  for (const [index, folder] of folders.entries()) modules.push(await describe(jdk, workspace, folder, index));
  return modules;
}
