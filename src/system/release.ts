// Holdfast's version, and fingerprints of its code for the keys of caches.
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { contentId } from '../program/content-id.js';
import { packageFile } from './files.js';

export interface Release {
  readonly version: string;
  /** Each changes with the code whose output is cached, so a cache never serves another release's work. */
  readonly fingerprints: {
    readonly project: string;
    readonly source: string;
    readonly gym: string;
  };
}

let known: Release | undefined;

function contents(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) =>
      entry.isDirectory() ? contents(`${folder}/${entry.name}`) : [readFileSync(`${folder}/${entry.name}`, 'latin1')],
    );
}

const fingerprint = (folder: string): string => contentId(contents(fileURLToPath(new URL(folder, import.meta.url))));

export function release(): Release {
  known ??= {
    version: (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version,
    fingerprints: {
      project: fingerprint('../build'),
      source: fingerprint('../source'),
      gym: contentId(['../build', '../evaluation/gym/adapters', '../../runtime/gym'].map(fingerprint)),
    },
  };
  return known;
}

/** Tells apart two builds that have one version. */
export const buildId = (): string =>
  contentId(['dist/joined', 'runtime'].map((folder) => contents(packageFile(folder))));
