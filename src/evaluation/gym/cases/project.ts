// The clean copy of a project that is stored beside its cases, and the adapter that builds it.
import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { contentId } from '../../../program/content-id.js';
import { isSource } from '../../../program/language.js';
import { copyTree, hashTree, listTree, type Tree } from '../../../build/tree.js';
import { userFile } from '../../../build/user-files.js';
import type { ProjectConfig } from '../../../pipeline/stages/build.js';
import { asJson, readStored } from '../../../store/json.js';
import { cacheFolder } from '../../../system/cache.js';
import { JobError, UsageError } from '../../../system/errors.js';
import { freshFolder, moveIntoPlace, writeFiles } from '../../../system/files.js';
import type { Machine } from '../../../system/machine.js';
import { release } from '../../../system/release.js';
import type { ProjectAdapter, Workspace, StoredProject } from '../adapters/adapter.js';
import { ADAPTER_FILE, FileAdapter } from '../adapters/file.js';
import { MavenAdapter } from '../adapters/maven/maven.js';
import { NativeAdapter } from '../adapters/native/native.js';
import { SUITE } from '../adapters/native/recording.js';
import { readSource } from '../source/files.js';
import { ProjectParser } from '../source/parser.js';

export const PROJECTS = 'projects';
const RECORD = 'project.json';
const schema = z.object({ format: z.literal(1), name: z.string(), sha256: z.string(), options: z.array(z.string()) });

export interface OpenedProject extends Workspace {
  readonly adapter: ProjectAdapter;
  readonly parser: ProjectParser;
}

function isProgram(path: string): boolean {
  const [file, start] = [openSync(path, 'r'), Buffer.alloc(4)];
  readSync(file, start);
  closeSync(file);
  return start.toString('latin1') === '\x7fELF';
}

/** The project's files, without what a build or an editor left there, which could show an agent the clean code. */
export function sourcesIn(root: string, excluded: readonly string[] = []): Tree {
  const tree = listTree(root, excluded);
  const isBuilt = (folder: string): boolean =>
    (basename(folder) === 'target' && existsSync(join(root, dirname(folder), 'pom.xml'))) ||
    basename(folder) === '__pycache__' ||
    ['CMakeCache.txt', 'meson-private'].some((mark) => existsSync(join(root, folder, mark)));
  const built = tree.folders.filter(isBuilt);
  const isKept = (path: string): boolean =>
    !/\.(orig|rej|bak|swp)$|~$/.test(path) && !built.some((folder) => `${path}/`.startsWith(`${folder}/`));
  return {
    ...tree,
    files: tree.files.filter((file) => isKept(file) && !isProgram(join(root, file))),
    links: tree.links.filter(isKept),
    folders: tree.folders.filter(isKept),
  };
}

/** Stores a clean copy under projects/. `suite` is a Holdfast suite that stands in for the project's tests. */
export async function storeProject(
  out: string,
  { folder, settings }: ProjectConfig,
  suite: string | undefined,
): Promise<StoredProject> {
  const { name: given, options } = settings.build;
  const draft = await freshFolder(out, 'case.draft-');
  try {
    const root = join(draft, 'project/source');
    await copyTree(sourcesIn(folder, suite ? [suite] : []), root);
    const adapterFile = userFile(root, ADAPTER_FILE);
    if (existsSync(adapterFile)) await rename(adapterFile, join(root, ADAPTER_FILE));
    if (suite) await cp(suite, join(root, SUITE), { recursive: true });
    const name = (given ?? basename(folder)).replace(/[^\w.+-]/g, '_').replace(/^\W/, '_');
    const sha256 = hashTree(listTree(root));
    await writeFiles(dirname(root), { [RECORD]: asJson({ format: 1, name, sha256, options }) });
    const id = `${name}-${contentId([sha256, options]).slice(0, 8)}`;
    if (!existsSync(join(out, PROJECTS, id))) await moveIntoPlace(dirname(root), join(out, PROJECTS, id));
    return loadProject(out, id);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

export function loadProject(out: string, id: string): StoredProject {
  const [folder, remedy] = [
    join(out, PROJECTS, id),
    `Keep ${PROJECTS}/ beside cases/, as \`holdfast gym build\` wrote it.`,
  ];
  const root = join(folder, 'source');
  if (!existsSync(root)) throw new UsageError(`The cases' clean project is not in ${folder}`, remedy);
  const [{ name, sha256, options }, tree] = [readStored(join(folder, RECORD), schema, remedy), listTree(root)];
  if (hashTree(tree) !== sha256) throw new UsageError(`${root} has changed since its cases were built.`, remedy);
  return { id, name, root, options, files: tree.files };
}

export function adapterFor(workspace: Workspace): Promise<ProjectAdapter> {
  const { files, name } = workspace.project;
  if (files.includes(ADAPTER_FILE)) return FileAdapter.open(workspace);
  if (files.includes('pom.xml')) return MavenAdapter.open(workspace);
  if (files.some(isSource)) return NativeAdapter.open(workspace);
  throw new JobError(
    `${name} has no pom.xml, and no C or C++ source.`,
    `Give its build and test commands in ${ADAPTER_FILE}: see docs/gym.md.`,
  );
}

/** Builds the clean project, or finds its build in the cache. */
export async function openProject(machine: Machine, project: StoredProject): Promise<OpenedProject> {
  const key = contentId([release().fingerprints.gym, machine.toolchain.version]);
  const workspace = { machine, project, home: join(cacheFolder(), 'gym', `${project.id}-${key}`) };
  const adapter = await adapterFor(workspace);
  const texts = new Map(adapter.production.map((file) => [file, readSource(project.root, file)]));
  return { ...workspace, adapter, parser: await ProjectParser.open(texts) };
}
