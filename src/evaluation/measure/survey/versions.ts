// Prepares the versions of a library that the survey runs. Each is made once, and serves every build of Holdfast.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { partOf } from '../../../build/classify.js';
import { valuesOf } from '../../../build/flags.js';
import { listTree } from '../../../build/tree.js';
import { isHeader, isSource } from '../../../program/language.js';
import { cached, withScratch } from '../../../system/cache.js';
import { firstError } from '../../../system/diagnostics.js';
import { readBytes } from '../../../system/files.js';
import { copyFolder, type FileTexts, readSource, writeTexts } from '../../gym/source/files.js';
import { buildLibrary, copyLibrary } from '../libraries.js';
import { chooseFaults } from './choose-faults.js';
import { complaintsAbout, preprocessed, systemPartOf } from './compiler.js';
import { type CodeFiles, writeConfiguredCopy } from './configured-copy.js';
import { type InjectedFault, possibleFaults, spreadOverTypes, withFaults, withFaultsSwitched } from './faults.js';
import { pinnedVersion, surveyFile } from './roster.js';
import { namesIn, type Renaming, renamingBetween, renamingOf, stripComments, swapperOf } from './scramble.js';

export const VERSION_KINDS = ['unchanged', 'faulty', 'scrambled'] as const;
export type VersionKind = (typeof VERSION_KINDS)[number];

export interface VersionName {
  readonly library: string;
  readonly kind: VersionKind;
  /** Which of the library's faulty versions it is or was made from, counted from 1. It is 0 for the unchanged one. */
  readonly number: number;
}

export interface PreparedVersion {
  readonly root: string;
  readonly faults: readonly InjectedFault[];
  readonly renaming: Renaming;
}

const DOCUMENT =
  /\.(md|markdown|rst|txt|html?|pdf|tex|texi|adoc|pod|dox|man|in|\d\w*)$|(^|\/)(readme[^/]*$|(docs?|man)\/)/i;
const SAMPLE_FOLDER = /(^|\/)[^/]*(test|example|sample|fuzz)[^/]*\//i;

export const titleOf = ({ kind, number }: Omit<VersionName, 'library'>): string =>
  kind === 'unchanged' ? kind : `${kind}-${number}`;

const folderOf = (out: string, library: string, title: string): string =>
  resolve(out, 'survey-libraries', library, title);

const textsOf = (root: string, files: readonly string[]): FileTexts =>
  new Map(files.map((file) => [file, readSource(root, file)]));

async function unchanged(out: string, library: string): Promise<CodeFiles & { root: string }> {
  const root = folderOf(out, library, 'unchanged');
  const files = await cached(root, () =>
    withScratch(async (scratch) => {
      const copy = await copyLibrary(library, scratch, pinnedVersion(library));
      return writeConfiguredCopy(await buildLibrary(copy.root), root);
    }),
  );
  return { root, ...files };
}

/** By library: the ids of the faults in each faulty version. They are committed, since choosing them takes a search. */
const readPins = (): Record<string, string[][]> =>
  z.record(z.string(), z.array(z.array(z.string()))).parse(JSON.parse(readFileSync(surveyFile('faults.json'), 'utf8')));

function pin(library: string, number: number, faults: readonly InjectedFault[]): void {
  const pins = readPins();
  (pins[library] ??= [])[number - 1] = faults.map(({ id }) => id);
  const sorted = Object.entries(pins).sort(([a], [b]) => (a < b ? -1 : 1));
  writeFileSync(surveyFile('faults.json'), `${JSON.stringify(Object.fromEntries(sorted), undefined, 2)}\n`);
}

async function faulty(out: string, library: string, number: number): Promise<PreparedVersion> {
  const root = folderOf(out, library, titleOf({ kind: 'faulty', number }));
  const base = await unchanged(out, library);
  // Each version takes faults that those before it do not have.
  if (number > 1) await faulty(out, library, number - 1);
  const faults = await cached(root, async () => {
    const files = base.own.filter((file) => partOf(file) !== 'vendored');
    const [texts, pins] = [textsOf(base.root, files), readPins()[library] ?? []];
    const [possible, pinned, taken] = [await possibleFaults(texts), pins[number - 1], pins.slice(0, number - 1).flat()];
    let chosen = possible.filter(({ id }) => pinned?.includes(id));
    if (chosen.length !== pinned?.length) {
      console.error(`Choosing faults for ${library}, since none that fit its text are pinned`);
      const untaken = possible.filter(({ id }) => !taken.includes(id));
      chosen = await chooseFaults(base.root, texts, spreadOverTypes(untaken, number));
      pin(library, number, chosen);
    }
    await writeTexts(await copyFolder(base.root, root), withFaults(texts, chosen));
    return chosen;
  });
  return { root, faults, renaming: {} };
}

async function scrambled(out: string, library: string, number: number): Promise<PreparedVersion> {
  const root = folderOf(out, library, titleOf({ kind: 'scrambled', number }));
  const [{ own, system, root: clean }, from] = [await unchanged(out, library), await faulty(out, library, number)];
  const renaming = await cached(root, async () => {
    const { files } = listTree(await copyFolder(from.root, root));
    const code = files.filter((file) => isSource(file) || isHeader(file) || own.includes(file));
    for (const file of files)
      if (!code.includes(file) && DOCUMENT.test(file) && (!SAMPLE_FOLDER.test(file) || /readme|\.md$/i.test(file)))
        rmSync(join(root, file));
    const project = await buildLibrary(clean);
    const defines = [
      ...project.library.defines,
      ...project.library.units.flatMap(({ flags }) => valuesOf('-D', flags)),
    ];
    const [texts, expanded] = [textsOf(from.root, code), await preprocessed(project, from.root)];
    // The system's headers paste names too, such as `sqrtf`.
    const foreign = [...system.map(readBytes), systemPartOf(expanded), ...new Set(defines)].flatMap(namesIn);
    for (const byWord of [false, true]) {
      const tried = renamingOf([...textsOf(from.root, own).values()], foreign, byWord);
      const swap = swapperOf(tried);
      // An empty text would remove its file.
      await writeTexts(root, new Map([...texts].map(([file, text]) => [file, swap(stripComments(text)) || '\n'])));
      const seen = renamingBetween(expanded, await preprocessed(project, root));
      if (!seen) continue;
      const complaints = await complaintsAbout(project, root);
      if (complaints !== '') throw new Error(`It does not build when it is scrambled: ${firstError(complaints)}`);
      return { ...tried, ...seen };
    }
    throw new Error('Its macros paste names together in a way that scrambling breaks.');
  });
  return { ...from, root, renaming };
}

export async function prepareVersion(out: string, { library, kind, number }: VersionName): Promise<PreparedVersion> {
  if (kind === 'unchanged') return { root: (await unchanged(out, library)).root, faults: [], renaming: {} };
  return (kind === 'faulty' ? faulty : scrambled)(out, library, number);
}

/** The folder of the library with the faults of one version behind switches. With none on, it is the unchanged one. */
export async function prepareSwitched(out: string, { library, number }: VersionName): Promise<string> {
  const root = folderOf(out, library, `switched-${number}`);
  const [base, { faults }] = [await unchanged(out, library), await faulty(out, library, number)];
  return cached(root, async () => {
    await writeTexts(await copyFolder(base.root, root), withFaultsSwitched(textsOf(base.root, base.own), faults));
    return root;
  });
}
