import { existsSync, readFileSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { z } from 'zod';
import { isSource } from '../../program/language.js';
import { messageOf } from '../../system/errors.js';
import { isInside } from '../../system/files.js';
import { unitFrom } from '../flags.js';
import { readUtf8 } from '../user-files.js';
import { BuildFailure, type BuildSystem, type BuildWorkspace, splitCommand } from './system.js';

const database = z.array(
  z.object({
    directory: z.string(),
    file: z.string(),
    arguments: z.array(z.string()).optional(),
    command: z.string().optional(),
  }),
);
type Database = z.infer<typeof database>;

const DEEPEST = 16;

const find = (files: readonly string[]): string | undefined =>
  files.filter((file) => /^([^/]+\/)?compile_commands\.json$/.test(file)).sort((a, b) => a.length - b.length)[0];

function read(workspace: BuildWorkspace): Database {
  const file = find(workspace.files) ?? 'compile_commands.json';
  try {
    return database.parse(JSON.parse(new TextDecoder().decode(readFileSync(join(workspace.root, file)))));
  } catch (error) {
    throw new BuildFailure(
      `${file} is not a compilation database: ${error instanceof z.ZodError ? error.issues[0]?.message : messageOf(error)}`,
    );
  }
}

/** Where the project stood when the database was written, which is elsewhere if it has moved since. */
function recordedRoot(entries: Database, workspace: BuildWorkspace): string {
  const paths = entries.map(({ directory, file }) => resolve(workspace.origin, directory, file));
  const isRelative = entries.every(({ directory, file }) => !isAbsolute(directory) && !isAbsolute(file));
  if (isRelative || paths.some((path) => isInside(workspace.origin, path))) return workspace.origin;
  const [path = ''] = paths;
  const [suffix] = workspace.files.filter((file) => path.endsWith(`/${file}`)).sort((a, b) => b.length - a.length);
  return suffix === undefined ? workspace.origin : path.slice(0, -suffix.length - 1);
}

export const compileCommands: BuildSystem = {
  name: 'compile-commands',
  applies: (files) => find(files) !== undefined,
  describe(workspace) {
    const entries = read(workspace);
    const recorded = recordedRoot(entries, workspace);
    const inCopy = (text: string): string =>
      `${text}/`.replaceAll(`${recorded}/`, () => `${workspace.root}/`).slice(0, -1);
    const home = dirname(join(workspace.root, find(workspace.files) ?? ''));
    const expanded = (args: readonly string[], directory: string, depth: number): string[] =>
      args.map(inCopy).flatMap((arg) => {
        if (!arg.startsWith('@')) return arg;
        const path = resolve(directory, arg.slice(1));
        if (depth > DEEPEST || !isInside(workspace.root, path) || !existsSync(path))
          throw new BuildFailure(
            `the response file ${arg.slice(1)} ${depth > DEEPEST ? 'includes itself' : 'is not in the project'}`,
          );
        return expanded(splitCommand(readUtf8(path)), directory, depth + 1);
      });
    const units = entries
      .filter(({ file }) => isSource(file))
      .map((entry) => {
        const directory = resolve(home, inCopy(entry.directory));
        // A relative directory starts at the database's folder, or else at the root.
        const from = [directory, resolve(workspace.root, inCopy(entry.directory))].find((each) =>
          existsSync(resolve(each, inCopy(entry.file))),
        );
        const args = expanded(entry.arguments ?? splitCommand(entry.command ?? ''), from ?? directory, 0);
        return unitFrom(inCopy(entry.file), from ?? directory, args);
      });
    return Promise.resolve({ targets: [{ name: '', units, libraries: [] }], installed: [] });
  },
};
