import { lstatSync } from 'node:fs';
import { parse, TomlError } from 'smol-toml';
import type { z } from 'zod';
import { UsageError } from '../system/errors.js';
import { readUtf8 } from './user-files.js';

export interface TomlFile<T> {
  readonly value: T;
  /** `file:line` of a key or value, found by looking for each of `path` in turn. */
  readonly locate: (...path: readonly PropertyKey[]) => string;
}

function lineOf(text: string, path: readonly PropertyKey[]): number {
  const lines = text.split('\n').map((line) => line.replace(/^\s*#.*/, ''));
  return (
    path.reduce<number>((from, key) => {
      if (typeof key !== 'string') return from;
      const word = new RegExp(`(?<![\\w-])${key.replace(/[^\w]/g, '\\$&')}(?![\\w-])`);
      const quotings = [JSON.stringify(key), `'${key}'`];
      const whole = lines.findIndex(
        (line, index) => index >= from && /\W/.test(key) && quotings.some((each) => line.includes(each)),
      );
      const found = whole >= 0 ? whole : lines.findIndex((line, index) => index >= from && word.test(line));
      return found < 0 ? from : found;
    }, 0) + 1
  );
}

/** Reads a user's file, where a missing one counts as empty. Every complaint names the file and line. */
export function readToml<T>(
  file: string,
  schema: z.ZodType<T>,
  page = /contracts\.toml$/i.test(file) ? 'contracts' : 'settings',
): TomlFile<T> {
  // A link that leads nowhere is not a missing file.
  const text = lstatSync(file, { throwIfNoEntry: false }) ? readUtf8(file) : '';
  let document: unknown;
  try {
    document = parse(text);
  } catch (error) {
    if (error instanceof TomlError)
      throw new UsageError(`${file}:${error.line}: ${error.message.split('\n')[0]}`, 'Correct that line.');
    throw error;
  }
  const locate = (...path: readonly PropertyKey[]): string => `${file}:${lineOf(text, path)}`;
  const checked = schema.safeParse(document);
  if (checked.success) return { value: checked.data, locate };
  const [issue] = checked.error.issues;
  const unknownKey = issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
  const path = [...(issue?.path ?? []), ...unknownKey];
  const name = path.filter((key) => typeof key === 'string').join('.');
  const complaint =
    unknownKey.length > 0 ? `there is no setting \`${name}\`` : `\`${name}\` is wrong: ${issue?.message}`;
  throw new UsageError(`${locate(...path)}: ${complaint}`, `Correct that line. docs/${page}.md lists every setting.`);
}
