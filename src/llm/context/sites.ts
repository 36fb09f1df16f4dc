// Real calls of a method, and real constructions of its class. The compiler resolved each, so overloads stay apart.
import { join } from 'node:path';
import type { Available } from '../../emit/frameworks/choose.js';
import { isSource } from '../../program/language.js';
import { identifiersIn } from '../../program/words.js';
import { partOf } from '../../build/classify.js';
import type { Library } from '../../build/library.js';
import { readBytes } from '../../system/files.js';
import type { Machine } from '../../system/machine.js';
import type { MethodCall, Method } from '../../source/index/facts.js';
import { asUnit, readFacts } from '../../source/index/source-index.js';
import { decoded } from './passages.js';

/** Each costs a parse. */
const MOST_FILES = 24;
const MOST_SITES = { calls: 2, constructions: 1 };
const AROUND = { above: 10, below: 4 };

/** The functions of those tests and examples that mention most of the focal methods. */
export async function readUsers(
  machine: Machine,
  library: Library,
  available: Available | undefined,
  focal: readonly Method[],
): Promise<Method[]> {
  const names = new Set(
    focal.flatMap(({ ownName, owner }) => [ownName, ...identifiersIn(owner?.name ?? '').slice(-1)]),
  );
  const files = library.files
    .filter(
      (file) => isSource(file) && partOf(file, true) === 'usage' && !/gtest|gmock|googletest|third.?party/.test(file),
    )
    .map((file) => ({
      file,
      count: new Set(identifiersIn(readBytes(join(library.root, file))).filter((name) => names.has(name))).size,
    }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count)
    .slice(0, MOST_FILES)
    .map(({ file }) => file);
  const { methods } = await readFacts(
    machine,
    library,
    files.map((file) => asUnit(library, file, available?.kit.flags)),
    available?.kit.read,
  );
  return methods.filter(({ file }) => files.includes(file));
}

/** A short function is shown whole, and of a long one the lines around the call. */
function excerpt(root: string, { file, firstLine, lastLine }: Method, line: number): string {
  const [first, last] = [Math.max(firstLine, line - AROUND.above), Math.min(lastLine, line + AROUND.below)];
  const lines = decoded(readBytes(join(root, file)))
    .split('\n')
    .slice(first - 1, last);
  return [
    `// ${file}:${line}`,
    ...(first > firstLine ? ['// ...'] : []),
    ...lines,
    ...(last < lastLine ? ['// ...'] : []),
    '',
  ].join('\n');
}

/** `users` are searched in their order, so tests and examples should come before the project's own code. */
export function sitesOf(root: string, users: readonly Method[], method: Method): string[] {
  const shown = new Set([method]);
  const find = (most: number, matches: (call: MethodCall) => boolean): string[] =>
    users
      .flatMap((user) =>
        (shown.has(user) ? [] : user.calls.filter(matches).slice(0, 1)).map(({ line }) => ({ user, line })),
      )
      .slice(0, most)
      .map(({ user, line }) => {
        shown.add(user);
        return excerpt(root, user, line);
      });
  return [
    ...find(MOST_SITES.calls, ({ key }) => key !== undefined && method.keys.includes(key)),
    ...find(MOST_SITES.constructions, ({ makes }) => makes !== undefined && makes === method.owner?.key),
  ];
}
