// Reads a repository. Nothing here writes to it: not to its checkout, its index or its objects.
import { existsSync, lstatSync } from 'node:fs';
import { lutimes, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { JobError, UsageError } from './errors.js';
import { runOnHost } from './host-tool.js';
import { findProgram } from './toolchain.js';

/** A hook that runs Holdfast may have set these for another repository. */
const ENVIRONMENT = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
const SETTINGS = [
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'core.fsmonitor=false',
  'core.autocrlf=false',
  'core.hooksPath=/dev/null',
];

interface GitResult {
  readonly ok: boolean;
  readonly text: string;
}

async function ask(folder: string, args: readonly string[], env: Record<string, string> = {}): Promise<GitResult> {
  const result = await runOnHost('git', ['-C', folder, ...SETTINGS.flatMap((each) => ['-c', each]), ...args], {
    env: { ...ENVIRONMENT, GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', ...env },
  });
  if (result.isMissing)
    throw new JobError('git is not installed.', 'Install it, or name folders in place of revisions.');
  return { ok: result.ok, text: result.ok ? result.stdout : result.stderr.trim() };
}

/** By their paths from `folder`. None if it is in no repository, or there is no git. */
export async function ignoredFiles(folder: string): Promise<string[]> {
  if (!findProgram('git')) return [];
  const { ok, text } = await ask(folder, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard']);
  return ok ? text.split('\0') : [];
}

export class Repository {
  /** `prefix` is the path of `folder` from the top of the repository. */
  private constructor(
    readonly folder: string,
    readonly prefix: string,
  ) {}

  /** Undefined if the folder is in none. */
  static async at(folder: string): Promise<Repository | undefined> {
    const { ok, text } = await ask(folder, ['rev-parse', '--show-prefix']);
    if (!ok && /dubious ownership/.test(text))
      throw new UsageError(text.split('\n')[0] ?? text, 'Add it to safe.directory in the settings of git.');
    return ok ? new Repository(folder, text) : undefined;
  }

  async read(args: readonly string[], env?: Record<string, string>): Promise<string> {
    const { ok, text } = await ask(this.folder, args, env);
    if (ok) return text;
    throw new JobError(
      `git ${args[0]} failed in ${this.folder}: ${text.split('\n')[0]}`,
      'If the clone is partial, fetch what it lacks.',
    );
  }

  async find(revision: string): Promise<string | undefined> {
    const { ok, text } = await ask(this.folder, [
      'rev-parse',
      '--verify',
      '--quiet',
      '--end-of-options',
      `${revision}^{commit}`,
    ]);
    return ok ? text : undefined;
  }

  /** `role` says which argument it is. */
  async commit(revision: string, role: string): Promise<string> {
    const found = await this.find(revision);
    if (found !== undefined) return found;
    if ((await this.read(['rev-parse', '--is-shallow-repository'])) === 'true')
      throw new UsageError(
        `${role}: ${revision} is not in ${this.folder}, which is a shallow clone.`,
        'Fetch the history with `git fetch --unshallow`.',
      );
    throw new UsageError(
      `${role}: ${revision} is neither a folder nor a revision of ${this.folder}`,
      'Give a commit, a branch, a tag or a folder.',
    );
  }

  /** The first parent of a commit, which the user calls `name`. */
  async parent(commit: string, name: string): Promise<string> {
    // A shallow clone hides a commit's parents from all but this.
    const [header = ''] = (await this.read(['cat-file', 'commit', commit])).split('\n\n');
    if (!/^parent /m.test(header))
      throw new UsageError(`${name} is a first commit, so it has no parent.`, 'Give a commit that mends a bug.');
    return this.commit(`${commit}^`, `The parent of ${name}`);
  }

  /** Whether the two have a common history, and `base` has gone on since they parted. */
  async hasMovedOn(base: string, head: string): Promise<boolean> {
    const { ok, text } = await ask(this.folder, ['merge-base', base, head]);
    return ok && text !== base;
  }

  /**
   * The environment that turns off every filter. One would run outside the sandbox, and may be a script of the
   * commit's.
   */
  private async withoutFilters(): Promise<Record<string, string>> {
    const keys = (await this.read(['config', '--list', '--name-only', '-z']))
      .split('\0')
      .filter((key) => /^filter\..+\.(smudge|clean|process|required)$/.test(key));
    // These come after any that the user's environment gives.
    const first = Number(process.env.GIT_CONFIG_COUNT) || 0;
    const settings = keys.flatMap((key, index): [string, string][] => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, ''],
    ]);
    return { ...Object.fromEntries(settings), GIT_CONFIG_COUNT: String(first + keys.length) };
  }

  /** Writes the whole tree of a commit, with its submodules. Returns the paths of those that are not at hand. */
  async export(commit: string, to: string): Promise<string[]> {
    await mkdir(to, { recursive: true });
    const env = { GIT_INDEX_FILE: `${to}.index`, ...(await this.withoutFilters()) };
    const gitDir = await this.read(['rev-parse', '--absolute-git-dir']);
    const copy = new Repository(to, '');
    for (const args of [
      ['read-tree', commit],
      ['checkout-index', '--all', '--force'],
    ])
      await copy.read(args, { ...env, GIT_DIR: gitDir, GIT_WORK_TREE: to });
    await rm(env.GIT_INDEX_FILE);
    const missing: string[] = [];
    const entries = await this.read(['ls-tree', '-r', '-z', '--full-tree', commit]);
    for (const [, id = '', path = ''] of entries.matchAll(/(?:^|\0)160000 commit (\w+)\t([^\0]+)/g)) {
      const module = await this.submodule(path, id);
      const lacking = module ? await module.export(id, join(to, path)) : [''];
      missing.push(...lacking.map((inner) => join(path, inner)));
    }
    // With one time for all, make has no reason to run tools that the user may lack.
    const now = new Date();
    // The paths are git's own, so that no link is followed. One that is not UTF-8 keeps its time.
    for (const [, path = ''] of entries.matchAll(/(?:^|\0)\d+ blob \w+\t([^\0]+)/g))
      if (lstatSync(join(to, path), { throwIfNoEntry: false })) await lutimes(join(to, path), now, now);
    return missing;
  }

  /** Its checkout, or else what git keeps of it, as for one that has since been removed. */
  private async submodule(path: string, commit: string): Promise<Repository | undefined> {
    const kept = join(await this.read(['rev-parse', '--path-format=absolute', '--git-common-dir']), 'modules', path);
    const checkout = join(this.folder, await this.read(['rev-parse', '--show-cdup']), path);
    for (const folder of [checkout, kept].filter((each) => existsSync(each))) {
      const module = new Repository(folder, '');
      if ((await module.find(commit)) !== undefined) return module;
    }
    return undefined;
  }
}
