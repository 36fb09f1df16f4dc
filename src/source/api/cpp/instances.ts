// Which arguments a project gives its templates, as its own code and docs write them.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { withoutComments } from '../../../program/c-source.js';
import { isHeader, isSource } from '../../../program/language.js';
import { partOf } from '../../../build/classify.js';
import type { Library } from '../../../build/library.js';
import { readBytes } from '../../../system/files.js';

const LARGEST_FILE = 1 << 20;
/** How many uses one in a property counts for. It can be called only if its instance is chosen. */
const IN_PROPERTY = 1000;
/** Brackets nest this deep at most: `a<b<c<d>>>`. */
const INSTANCE = /\b([A-Za-z_]\w*) ?<(?=((?:[\w:*, ]|<(?:[\w:*, ]|<[\w:*, ]*>)*>){1,120})>)/g;

export function splitArguments(list: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const character of list) {
    depth += '<(['.includes(character) ? 1 : '>)]'.includes(character) ? -1 : 0;
    if (character === ',' && depth === 0) parts.push('');
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/** By a template's name: its lists of arguments, the most used first. Some name types that only one test has. */
export function writtenInstances({ root, files, properties }: Library): Map<string, string[][]> {
  const counts = new Map<string, Map<string, number>>();
  const isCode = (file: string): boolean =>
    (isSource(file) || isHeader(file) || /\.(md|rst)$/.test(file)) &&
    partOf(file) !== 'vendored' &&
    !/gtest|gmock|googletest|catch|doctest/i.test(file) &&
    (statSync(join(root, file), { throwIfNoEntry: false })?.size ?? LARGEST_FILE) < LARGEST_FILE;
  const weighted = [
    ...files.filter(isCode).map((file) => [join(root, file), 1] as const),
    ...(properties?.files.map((file) => [join(properties.folder, file), IN_PROPERTY] as const) ?? []),
  ];
  for (const [path, weight] of weighted)
    for (const [, name = '', list = ''] of withoutComments(readBytes(path)).matchAll(INSTANCE)) {
      const own = counts.get(name) ?? new Map<string, number>();
      // A lone capital is a template's own parameter.
      if (!/\b([A-Z]|typename|class)\b/.test(list)) counts.set(name, own.set(list, (own.get(list) ?? 0) + weight));
    }
  return new Map(
    [...counts].map(([name, own]) => [
      name,
      [...own].sort((a, b) => b[1] - a[1]).map(([list]) => splitArguments(list)),
    ]),
  );
}
