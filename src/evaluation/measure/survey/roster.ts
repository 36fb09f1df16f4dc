// Reads the survey's list of libraries.
import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { packageFile } from '../../../system/files.js';
import { type Split, splitOf } from './split.js';

const names = z.array(z.string());
const versions = z.record(z.string(), z.string());
const schema = z.strictObject({ seed: z.number(), known: names, opened: names, libraries: versions, spares: versions });

/** The path of one of the survey's committed files. */
export const surveyFile = (name: string): string => packageFile(`benchmarks/survey/${name}`);

const read = (): z.infer<typeof schema> => schema.parse(parse(readFileSync(surveyFile('libraries.toml'), 'utf8')));

export function surveyedLibraries(): Split {
  const { libraries, spares, ...rest } = read();
  return splitOf({ ...rest, libraries: Object.keys(libraries), spares: Object.keys(spares) });
}

/** Debian's version, if the library is listed. */
export function pinnedVersion(name: string): string | undefined {
  const { libraries, spares } = read();
  return libraries[name] ?? spares[name];
}
