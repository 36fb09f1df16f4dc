// An output folder may lie in the library and hold files that its build needs, as with `--out tests`. Only what Holdfast
// wrote there is no part of the library.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../system/files.js';

/** Opens Holdfast's lines in the .gitignore of an output folder, which is written before anything else there. */
export const OUTPUT_MARK = '# Written by Holdfast';

const RECORD =
  /^(\.gitignore|findings|review|contracts.*\.toml|suite\.(previous|interrupted|proposed|edited)|(suite|case)\.draft-\w+)$/;
/** Release 0.1 wrote `/*` into the .gitignore. These are the further names of Holdfast's that it covered. */
const HIDDEN_BY_STAR = /^(cases|projects|evaluations|history|report\.html|diff\.md|\w+\.(json|sarif)|coverage\.\w+)$/;

const holdsSuite = (folder: string): boolean =>
  ['generated.sha256', 'generated.json', 'unit.json'].some((name) => existsSync(join(folder, 'suite', name)));

/** Whether Holdfast wrote what stands at a path from `folder`. Undefined if that is no output folder. */
export function recordsIn(folder: string): ((path: string) => boolean) | undefined {
  const ignore = readText(join(folder, '.gitignore'));
  const start = ignore.indexOf(OUTPUT_MARK);
  const hasSuite = holdsSuite(folder);
  if (start < 0 && !hasSuite) return undefined;
  const [own = ''] = start < 0 ? [] : ignore.slice(start).split('\n#');
  const listed = new Set(own.split(/\/?\r?\n/));
  return (path) =>
    (path === 'suite' && hasSuite) ||
    RECORD.test(path) ||
    listed.has(`/${path}`) ||
    (listed.has('/*') && HIDDEN_BY_STAR.test(path));
}
