// `holdfast init`: writes a holdfast.toml from what the build stage guessed.
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { relative } from 'node:path';
import { libraryFolder } from '../build/discover.js';
import { SETTINGS_FILE } from '../build/settings.js';
import { userFile } from '../build/user-files.js';
import { messageOf, UsageError } from '../system/errors.js';
import { type Opening, openProject, type Project } from './stages/build.js';

function settingsText({ library, settings }: Project): string {
  // A JSON string is also a TOML string.
  const list = (items: readonly string[]): string =>
    items.length <= 3
      ? `[${items.map((item) => JSON.stringify(item)).join(', ')}]`
      : `[\n${items.map((item) => `  ${JSON.stringify(item)},\n`).join('')}]`;
  const own = (paths: readonly string[]): string[] =>
    paths.map((path) => relative(library.root, path)).filter((path) => library.files.includes(path));
  const off = (text: string): string => text.replace(/^/gm, '# ');
  const headers = own(library.headers.map(({ file }) => file));
  const { search } = settings;
  return `# Settings for Holdfast, filled in with its guesses. Every line is optional, and flags win over this file.
format = 1

[build]
name = ${JSON.stringify(library.name)}
system = ${JSON.stringify(library.system)}
# Arguments for cmake, meson setup, configure or make.
options = []
# The public headers. Paths may be patterns, such as "include/**/*.h".
${(headers.length === library.headers.length ? String : off)(`headers = ${list(headers)}`)}
# While this is unset the sources come from the build, so new ones are picked up.
${off(`sources = ${list(own([...new Set(library.units.map(({ file }) => file))]))}`)}
${off(`standard = ${JSON.stringify(library.standard ?? (library.declarationsFirst ? 'gnu89' : 'gnu11'))}`)}
# These add to what the build gives.
include = []
defines = []
libraries = []

[functions]
# Names or patterns, such as "*_debug".
never_call = []
# These are called, but their results are not asserted.
never_pin = []

[properties]
# Files of properties besides holdfast.properties.c and .cpp.
files = []

[search]
time = "${search.time}s"
seed = ${search.seed}

[suite]
# By default from 300 to 1000, with the size of the library.
# max_tests = 300
# plain, gtest, catch2 or doctest. By default the project's own, else plain.
# framework = "plain"
`;
}

/** Writes holdfast.toml from the guesses, and returns its path. */
export async function init(opening: Opening): Promise<string> {
  const path = userFile(libraryFolder(opening.folder), SETTINGS_FILE);
  if (existsSync(path)) throw new UsageError(`${path} already exists.`, 'Edit it, or move it away to get a new one.');
  const text = settingsText(await openProject(opening));
  await writeFile(path, text, { flag: 'wx' }).catch((error: unknown) => {
    throw new UsageError(
      `${SETTINGS_FILE} cannot be written: ${messageOf(error)}`,
      "Make the library's folder writable.",
    );
  });
  return path;
}
