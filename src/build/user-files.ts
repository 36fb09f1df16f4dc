// Finds and reads the files that a user writes for Holdfast.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { messageOf, UsageError } from '../system/errors.js';

/** Without its byte order mark, if it has one. */
export function readUtf8(path: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (error instanceof TypeError) throw new UsageError(`${path} is not in UTF-8.`, 'Save it as UTF-8.');
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}`, 'Make it a readable text file.');
  }
}

/** A name's letters and its extension, without the second extension that an editor may add. */
function spellingOf(fileName: string): { stem: string; extension: string } {
  const { name, ext } = parse(
    fileName
      .toLowerCase()
      .trim()
      .replace(/(?<=\.toml)\.(txt|toml)$/, ''),
  );
  return { stem: name.replace(/[^a-z]/g, ''), extension: ext };
}

function isNearMiss(found: string, wanted: string): boolean {
  const [one, other] = [spellingOf(found), spellingOf(wanted)];
  return !found.endsWith('~') && distance(one.stem, other.stem) + distance(one.extension, other.extension) <= 1;
}

/**
 * The path of the file `name` in `folder`, in whatever letter case it has, or where it would be. A file that was surely
 * meant to be that one is refused, since to ignore it would call the functions that it forbids.
 */
export function userFile(folder: string, name: string): string {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  const [found, ...others] = names.filter((each) => each.toLowerCase() === name);
  if (others.length > 0)
    throw new UsageError(`${folder} holds both ${found} and ${others.join(' and ')}.`, `Join them in one ${name}.`);
  const near = found === undefined ? names.find((each) => isNearMiss(each, name)) : undefined;
  if (near !== undefined)
    throw new UsageError(
      `${join(folder, near)} is not a name that Holdfast reads.`,
      `Rename it to ${name}, or move it away if it is something else.`,
    );
  return join(folder, found ?? name);
}
