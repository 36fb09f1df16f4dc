// Asks the compiler about a library's code: which files it reads, and whether an edited copy of it is still valid.
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { LENIENT, type Unit } from '../../../build/flags.js';
import { userFlags } from '../../../build/library.js';
import type { Project } from '../../../pipeline/stages/build.js';
import { extensionOf } from '../../../program/language.js';
import { withScratch } from '../../../system/cache.js';
import { type Finished, runConfined } from '../../../system/sandbox.js';

type Compiled = Pick<Unit, 'file' | 'flags'>;

/** What a witness may include besides the library. */
const STANDARD_HEADERS = ['fcntl', 'limits', 'math', 'setjmp', 'stdint', 'stdio', 'stdlib', 'string', 'unistd'];

/** A unit that includes the public headers, as a user's program does. */
function userUnit({ library }: Project, folder: string): Compiled {
  const file = join(folder, `user${extensionOf(library)}`);
  const headers = [...STANDARD_HEADERS.map((name) => `${name}.h`), ...library.headers.map(({ spelling }) => spelling)];
  writeFileSync(file, headers.map((name) => `#include <${name}>\n`).join(''));
  return { file, flags: userFlags(library) };
}

/** Runs clang on each unit as it stands under `root`, which is the library's own root or a copy of it. */
async function runOnEach(
  { machine, library }: Project,
  units: readonly Compiled[],
  options: readonly string[],
  { root, scratch }: { root: string; scratch: string },
): Promise<Finished[]> {
  const results: Finished[] = [];
  for (const { file, flags } of units) {
    const args = [...flags, file].map((each) => each.replace(library.root, () => root));
    const command = [machine.toolchain.clang, ...options, ...args];
    results.push(await runConfined(machine.sandbox, { command, read: [library.home, root, scratch] }));
  }
  return results;
}

/** Every file that the library and a program which uses it are compiled from, the system's headers among them. */
export const filesRead = (project: Project): Promise<string[]> =>
  withScratch(async (scratch) => {
    const [{ units, root }, user] = [project.library, userUnit(project, scratch)];
    const results = await runOnEach(project, [...units, user], ['-w', '-M'], { root, scratch });
    const paths = results.flatMap(({ stdout }) => stdout.match(/(?<=\s)\/(\\ |\S)+/g) ?? []);
    return [...new Set(paths.map((path) => resolve(path.replaceAll('\\ ', ' '))))].filter((path) => path !== user.file);
  });

/** The compiler's complaints about the copy of the library in `root`. Empty if it has none. */
export const complaintsAbout = (project: Project, root: string): Promise<string> =>
  withScratch(async (scratch) => {
    const { units } = project.library;
    const checked = units.length > 0 ? units : [userUnit(project, scratch)];
    const options = ['-fsyntax-only', '-ferror-limit=0', ...LENIENT];
    const results = await runOnEach(project, checked, options, { root, scratch });
    return results.flatMap(({ ok, output }) => (ok ? [] : output)).join('\n');
  });

/** The copy of the library in `root`, and a program that uses it, with their macros expanded. */
export const preprocessed = (project: Project, root: string): Promise<string> =>
  withScratch(async (scratch) => {
    const units = [...project.library.units, userUnit(project, scratch)];
    const results = await runOnEach(project, units, ['-w', '-E'], { root, scratch });
    return results.map(({ stdout }) => stdout).join('\n');
  });

/** What the system's headers gave of a preprocessed text. Its line markers flag those with a 3. */
export const systemPartOf = (expanded: string): string =>
  expanded
    .split(/^(?=# \d+ ")/m)
    .filter((part) => /^.*"(?: \d)* 3\b/.test(part))
    .join('');
