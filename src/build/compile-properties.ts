// Has the compiler check each file of properties by itself, so that the user sees its own message.
import { join } from 'node:path';
import { cached } from '../system/cache.js';
import { UsageError } from '../system/errors.js';
import type { Machine } from '../system/machine.js';
import { headerFlags, type Library } from './library.js';
import { languageFlags, propertyFlags } from './property-programs.js';
import { runTool } from './variants.js';

const MOST_LINES = 30;

/** `what` ends the sentence "The properties ...". The output's paths become those of the user's files. */
export function propertiesFailure({ root, home, properties }: Library, what: string, output: string): UsageError {
  const lines = [properties?.folder ?? root, root, home]
    .reduce((text, folder) => text.replaceAll(`${folder}/`, ''), output)
    .split(/\r?\n/)
    .filter((line) => !/^$|^In file included from properties_|^>>>\s+properties_|linker command failed/.test(line));
  return new UsageError(
    `The properties ${what}:\n${lines.slice(0, MOST_LINES).join('\n')}`,
    'Mend that error, and run again.',
  );
}

/** Throws a UsageError for a file that does not compile. */
export async function compileProperties(machine: Machine, library: Library): Promise<void> {
  if (!library.properties) return;
  const { folder, files } = library.properties;
  const check = async (file: string): Promise<string[]> => {
    const { ok, output } = await runTool(machine, library, `${folder}-checked`, [
      ...[machine.toolchain.clang, '-fsyntax-only', '-ferror-limit=5', ...languageFlags(library, file)],
      // Older compilers would take an `assert` without its header for a function.
      ...['-Wno-everything', '-Werror=implicit-function-declaration'],
      ...[...propertyFlags(library), ...headerFlags(library), ...library.defines.map((define) => `-D${define}`)],
      ...['-D_DEFAULT_SOURCE', '-UNDEBUG', join(folder, file)],
    ]);
    return ok ? [] : [output];
  };
  const [error] = await cached(`${folder}-checked`, async () => (await Promise.all(files.map(check))).flat());
  if (error !== undefined) throw propertiesFailure(library, 'do not compile', error);
}
