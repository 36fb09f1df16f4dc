// A copy of a library that its build system has configured once. Its versions then differ by their edits alone, none of
// them waits for `configure`, and the generated headers can be scrambled with the rest.
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { stringify } from 'smol-toml';
import { SETTINGS_FILE } from '../../../build/settings.js';
import type { Project } from '../../../pipeline/stages/build.js';
import { isInside } from '../../../system/files.js';
import { filesRead } from './compiler.js';

/** Holds what the build system wrote outside the project's folder. */
const GENERATED = 'generated';

export interface CodeFiles {
  /** What the compiler reads of the copy, by paths from its root. */
  readonly own: readonly string[];
  /** The system's headers that those include. */
  readonly system: readonly string[];
}

export async function writeConfiguredCopy(project: Project, to: string): Promise<CodeFiles> {
  const { name, root, home, files, units, headers, includes, defines, libraries, standard } = project.library;
  const moved = (text: string): string => text.replace(root, '.').replace(join(home, 'build'), GENERATED);
  const pathOf = (file: string): string => relative('.', moved(file));
  const read = await filesRead(project);
  const own = read.filter((file) => isInside(home, file));
  for (const file of [...files.map((path) => join(root, path)), ...headers.map(({ file }) => file), ...own])
    if (existsSync(file)) cpSync(file, join(to, pathOf(file)), { dereference: true });

  const commands = units.map(({ file, flags, warnings }) => ({
    directory: '.',
    file: pathOf(file),
    arguments: ['cc', ...flags.map(moved), ...warnings],
  }));
  const build = {
    ...{ name, system: 'compile-commands', libraries, standard },
    headers: headers.map(({ file }) => pathOf(file)),
    include: includes.map(moved),
    ...(units.length > 0 ? { sources: commands.map(({ file }) => file) } : { defines }),
  };
  writeFileSync(join(to, 'compile_commands.json'), JSON.stringify(commands));
  writeFileSync(join(to, SETTINGS_FILE), `${stringify({ build })}\n`);
  return { own: own.map(pathOf), system: read.filter((file) => !own.includes(file)) };
}
