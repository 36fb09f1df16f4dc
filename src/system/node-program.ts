// Runs one of Holdfast's own programs in the sandbox, wherever Node and Holdfast are installed.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { isInside, packageFile } from './files.js';
import type { Confined } from './sandbox.js';
import { isSystemPath } from './warden.js';

type Link = NonNullable<Confined['links']>[number];

interface Manifest {
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly optionalDependencies?: Readonly<Record<string, string>>;
}

/**
 * Where Node finds a package and those that it needs, and where each really lies. pnpm and `npm link` set these apart.
 */
function packagesFor(name: string, importer: string): Link[] {
  const path = createRequire(join(importer, 'package.json'))
    .resolve.paths(name)
    ?.map((folder) => join(folder, name))
    .find((each) => existsSync(each));
  if (path === undefined) return [];
  const target = realpathSync(path);
  const { dependencies, optionalDependencies } = JSON.parse(
    readFileSync(join(target, 'package.json'), 'utf8'),
  ) as Manifest;
  const needed = Object.keys({ ...dependencies, ...optionalDependencies });
  return [{ path, target }, ...needed.flatMap((each) => packagesFor(each, target))];
}

let libraries: readonly string[] | undefined;

/** The shared libraries that Node has loaded from outside the system's folders, as with Homebrew, conda or Nix. */
function ownLibraries(): readonly string[] {
  if (libraries) return libraries;
  // A report would otherwise look up the name of each open connection's peer.
  Object.assign(process.report, { excludeNetwork: true });
  const { sharedObjects } = process.report.getReport() as { sharedObjects: string[] };
  libraries = sharedObjects
    .filter((path) => isAbsolute(path) && !path.endsWith('.node') && existsSync(path))
    .map((path) => resolve(path))
    .filter((path) => !isSystemPath(path));
  return libraries;
}

/**
 * `name` is that of a program in dist/joined/, and `packages` are those that it imports. Nothing else of the
 * installation is shown.
 */
export function nodeProgram(
  name: string,
  packages: readonly string[],
): Required<Pick<Confined, 'command' | 'read' | 'links' | 'env'>> {
  const [node, programs] = [realpathSync(process.execPath), packageFile('dist/joined')];
  const found = packages.flatMap((each) => packagesFor(each, packageFile('')));
  const paths = [node, ...ownLibraries(), programs, packageFile('package.json'), ...found.map(({ target }) => target)];
  const folders = [...new Set(ownLibraries().map((path) => dirname(path)))];
  const isShown = (path: string): boolean => isSystemPath(path) || paths.some((each) => isInside(each, path));
  return {
    // A process that was started without V8's optimiser passes that on.
    command: [node, ...process.execArgv.filter((flag) => flag === '--no-opt'), join(programs, `${name}.js`)],
    read: paths.filter((path) => !isSystemPath(path)),
    links: found.filter(({ path, target }) => path !== target && !isShown(path)),
    // Node does not start if it finds OpenSSL's settings and may not read them.
    env: { OPENSSL_CONF: '/dev/null', ...(folders.length > 0 && { LD_LIBRARY_PATH: folders.join(':') }) },
  };
}
