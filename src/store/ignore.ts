// The .gitignore of an output folder. It hides Holdfast's records, which may show unfixed faults, and nothing of the user's.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { OUTPUT_MARK } from '../build/outputs.js';
import { DRAFT_SUFFIX, makeFolder, readBytes, writeAtomically } from '../system/files.js';
import { entriesIn, FILES, FOLDER_NAMES, FOLDERS, isForeignFile, STAMPED_GLOB } from './records.js';

export const IGNORE = '.gitignore';
const HEADING = `${OUTPUT_MARK}, for its own records. They may show faults that are not fixed.`;
const END = "# End of Holdfast's lines. Yours may follow.";
const DRAFTS = [`*${DRAFT_SUFFIX}`, '/suite.draft-??????/', '/case.draft-??????/'];

/** Holdfast's lines. Format 1 had no closing line, and either hid all but the suite or listed names up to realism.json. */
const OWN_LINES = new RegExp(
  `^${OUTPUT_MARK}.*\\r?\\n([^]*?^${END}|/\\*\\r?\\n!/suite/\\r?\\n!/contracts\\*\\.toml|[^]*?^/realism\\.json)(\\r?\\n|$)`,
  'm',
);

const escaped = (name: string): string => name.replace(/[\\*?[ ]/g, '\\$&');
const inTurn = pLimit(1);

/** A pattern for each record that exists or is about to be written. In a folder with the user's files too, one for each of Holdfast's entries. */
function patterns(out: string, coming: readonly string[]): string[] {
  const files = Object.entries(FILES).filter(
    ([name, { mark }]) => coming.includes(name) || (existsSync(join(out, name)) && !isForeignFile(out, name, mark)),
  );
  const folders = FOLDER_NAMES.flatMap((name) => {
    const { own, foreign } = entriesIn(out, name);
    const inside = coming.filter((path) => `${path}/`.startsWith(`${name}/`));
    const isInUse = own.length + inside.length > 0 || files.some(([file]) => file === `${name}.json`);
    if (foreign.length === 0) return isInUse ? [`/${name}/`] : [];
    if (FOLDERS[name].pick === undefined) return isInUse ? [`/${name}/**/${STAMPED_GLOB}`] : [];
    const entries = new Set([...own, ...inside.flatMap((path) => path.split('/')[1] ?? [])]);
    return [...entries].sort().map((entry) => `/${name}/${escaped(entry)}`);
  });
  return [...files.map(([name]) => `/${name}`), ...folders, ...DRAFTS];
}

export const isHidden = (out: string, name: string): boolean =>
  readBytes(join(out, IGNORE)).split('\n').includes(`/${name}`);

/** Rewrites Holdfast's block of the file. Call it before the `coming` paths are written. The user's own lines stay byte for byte. */
export function hideFromGit(out: string, coming: readonly string[] = []): Promise<void> {
  return inTurn(async () => {
    await makeFolder(out);
    const path = join(out, IGNORE);
    const old = readBytes(path);
    const usersLines = old.replace(OWN_LINES, '');
    const lines = [HEADING, ...(usersLines === '' ? [`/${IGNORE}`] : []), ...patterns(out, coming), END, ''];
    const block = Buffer.from(lines.join('\n')).toString('latin1');
    const text =
      usersLines === old ? `${old}${/[^\n]$/.test(old) ? '\n' : ''}${block}` : old.replace(OWN_LINES, () => block);
    if (text !== old) await writeAtomically(path, Buffer.from(text, 'latin1'));
  });
}
