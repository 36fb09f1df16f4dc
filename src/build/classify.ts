// Tells a project's library from its tests, examples and vendored code, by their paths.
import { basename } from 'node:path';

/** `usage` shows how the library is called: tests, examples, tools and docs. */
export type FileRole = 'library' | 'usage' | 'vendored';

const USAGE =
  'tests?|gtest|gmock|googletest|testing|testbed|testprogs?|testdata|testsuite|unit_?tests?|regress(ion)?|examples?|samples?|demos?|bench(marks?|es)?|fuzz(ers?|ing)?';
const USAGE_FOLDER = new RegExp(`(^|/)(([\\w.]+[-_])?(${USAGE})([-_][\\w-]+)?|t|docs?|man|contrib|debian)/`, 'i');
const PROGRAM_FOLDER = /(^|\/)(tools|programs|apps)\//i;
const USAGE_FILE = new RegExp(`(^|[-_.])(${USAGE})\\d*([-_.]|$)|^(run)?test`, 'i');
const VENDORED_FOLDER =
  /(^|\/)(third[-_]?party|3rd[-_]?party|vendor(ed)?|extern(als?)?|_?deps|subprojects|bundled|gnulib)\//i;

/** By the path from the project's root. `withPrograms` counts the project's tools as part of its own code. */
export function partOf(path: string, withPrograms = false): FileRole {
  return USAGE_FILE.test(basename(path)) ? 'usage' : partOfFolder(path, withPrograms);
}

/** As `partOf`, but only the folders count, and not the file's own name. */
export function partOfFolder(path: string, withPrograms = false): FileRole {
  if (USAGE_FOLDER.test(path)) return 'usage';
  if (!withPrograms && PROGRAM_FOLDER.test(path)) return 'usage';
  return VENDORED_FOLDER.test(path) ? 'vendored' : 'library';
}

export function isPrivateHeader(path: string): boolean {
  return /(^|[-_/.])(priv(ate)?|internals?|impl|details?|config|win32|windows)([-_/.]|$)|[-_](p|int)\.h$/i.test(path);
}

export function definesMain(source: string): boolean {
  // A main behind #if is a self-test or generator that the library's own build leaves out.
  let depth = 0;
  for (const [token] of source.matchAll(/^[ \t]*#[ \t]*(if|endif)|^(\w+[ \t]+)*main[ \t]*\(/gm)) {
    if (!token.includes('#')) {
      if (depth === 0) return true;
    } else depth += token.endsWith('endif') ? -1 : 1;
  }
  return false;
}
