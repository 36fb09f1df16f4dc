// Reads the library's source files for the report.
import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import type { FileCoverage } from '../exec/coverage/tally.js';
import type { ReportedSource } from '../store/run-record.js';

const OPEN_FILES = 16;

/** Joins what `measureCoverage` gives with the text of each file under the library's root. */
export function readSources(root: string, files: Readonly<Record<string, FileCoverage>>): Promise<ReportedSource[]> {
  const read = async ([path, { uncovered, ...coverage }]: [string, FileCoverage]): Promise<ReportedSource> => {
    const bytes = await readFile(join(root, path));
    // Older C sources are often in Latin-1.
    return { path, text: bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1'), coverage, uncovered };
  };
  return pMap(Object.entries(files), read, { concurrency: OPEN_FILES });
}
