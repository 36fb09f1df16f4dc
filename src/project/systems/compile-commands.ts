import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { isSource } from '../../program/language.js';
import { messageOf } from '../../system/errors.js';
import { isInside } from '../../system/files.js';
import { unitFrom } from '../flags.js';
import { BuildFailure, type BuildSystem, type Site, splitCommand } from './system.js';

const database = z.array(
  z.object({
    directory: z.string(),
    file: z.string(),
    arguments: z.array(z.string()).optional(),
    command: z.string().optional(),
  }),
);
type Database = z.infer<typeof database>;

const find = (files: readonly string[]): string | undefined =>
  files.filter((file) => /^([^/]+\/)?compile_commands\.json$/.test(file)).sort((a, b) => a.length - b.length)[0];

function read(site: Site): Database {
  const file = find(site.files) ?? 'compile_commands.json';
  try {
    return database.parse(JSON.parse(new TextDecoder().decode(readFileSync(join(site.root, file)))));
  } catch (error) {
    throw new BuildFailure(
      `${file} is not a compilation database: ${error instanceof z.ZodError ? error.issues[0]?.message : messageOf(error)}`,
    );
  }
}

/** Where the project stood when the database was written, which is elsewhere if it has moved since. */
function recordedRoot(entries: Database, site: Site): string {
  const paths = entries.map(({ directory, file }) => resolve(site.origin, directory, file));
  if (paths.some((path) => isInside(site.origin, path))) return site.origin;
  const [path = ''] = paths;
  const [suffix] = site.files.filter((file) => path.endsWith(`/${file}`)).sort((a, b) => b.length - a.length);
  return suffix === undefined ? site.origin : path.slice(0, -suffix.length - 1);
}

export const compileCommands: BuildSystem = {
  name: 'compile-commands',
  applies: (files) => find(files) !== undefined,
  describe(site) {
    const entries = read(site);
    const recorded = recordedRoot(entries, site);
    const inCopy = (text: string): string => `${text}/`.replaceAll(`${recorded}/`, () => `${site.root}/`).slice(0, -1);
    const units = entries
      .filter(({ file }) => isSource(file))
      .map((entry) => {
        const args = (entry.arguments ?? splitCommand(entry.command ?? '')).map(inCopy);
        return unitFrom(inCopy(entry.file), resolve(site.root, inCopy(entry.directory)), args);
      });
    return Promise.resolve({ targets: [{ name: '', units, libraries: [] }], installed: [] });
  },
};
