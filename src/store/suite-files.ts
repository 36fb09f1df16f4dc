// What a suite's folder holds.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isSource } from '../program/language.js';
import { isFolder, readBytes, readText } from '../system/files.js';
import { newerFormat } from './json.js';

export const SUITE_FORMAT = 1;
/** Opens every generated program. Formatting may break its line anywhere. */
export const SUITE_MARK = /Written[\s*]+by[\s*]+Holdfast[\s*]+\(suite[\s*]+format[\s*]+(\d+)\)/;
/** Holds the whole programs of a suite whose other files link with a framework. */
export const PROGRAMS_FOLDER = 'programs';
/** Holds the witnesses of known findings, which are expected to fail. */
export const KNOWN_FOLDER = 'known';
export const CMAKE_LISTS = 'CMakeLists.txt';
/** The part of the build for unit tests, which CMakeLists.txt includes. */
export const UNIT_CMAKE = 'unit.cmake';
/** The checksums of the files that `holdfast run` wrote. */
export const MANIFEST = 'generated.sha256';

export const programsIn = (folder: string): string[] =>
  isFolder(folder) ? readdirSync(folder).filter(isSource).sort() : [];

export const testFilesIn = (suite: string): string[] =>
  ['', PROGRAMS_FOLDER].flatMap((folder) => programsIn(join(suite, folder)).map((file) => join(folder, file)));

export const manifestOf = (suite: string, file = MANIFEST): string[] =>
  readText(join(suite, file)).split(/\r?\n/).filter(Boolean);

export function refuseNewerSuite(suite: string): void {
  for (const file of programsIn(suite)) {
    const format = Number(SUITE_MARK.exec(readBytes(join(suite, file)))?.[1]);
    if (format > SUITE_FORMAT) throw newerFormat(join(suite, file), `suite format ${format}`, SUITE_FORMAT);
  }
}
