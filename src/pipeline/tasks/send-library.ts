// Sends workers a library as it was configured here: its flags, and the files that the compiler reads.
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import pMap from 'p-map';
import type { Available } from '../../emit/frameworks/choose.js';
import { MOCK_HEADER, vendoredMocks } from '../../emit/frameworks/mocks.js';
import type { Api } from '../../program/api.js';
import { contentId } from '../../program/content-id.js';
import { LENIENT } from '../../build/flags.js';
import { headerFlags, type Library, userFlags } from '../../build/library.js';
import { languageFlags, propertyFlags } from '../../build/property-programs.js';
import { SETTINGS_FILE } from '../../build/settings.js';
import { usedPart } from '../../build/used-part.js';
import { userFile } from '../../build/user-files.js';
import { buildVariant, runTool } from '../../build/variants.js';
import { sendSnapshot } from '../../distributed/snapshot.js';
import type { Queue } from '../../distributed/tasks.js';
import { libraryOpening } from '../../exec/harness/thunks.js';
import { cached } from '../../system/cache.js';
import type { Machine } from '../../system/machine.js';
import { type Uses, usesOf } from '../../system/watch.js';

/** The parts of a project that sending needs. */
interface Sendable {
  readonly folder: string;
  readonly settingsFolder?: string;
  readonly machine: Machine;
  readonly library: Library;
}

/** A file, or the text of one, that workers will compile besides the library's units. */
export type CompilerInput = { readonly flags: readonly string[] } & (
  | { readonly file: string }
  | { readonly text: string }
);

export interface Needs {
  /** Sent rather than read again, since it also depends on tests and manuals, which are not sent. */
  readonly api?: Api;
  readonly probes?: readonly CompilerInput[];
  /** Further files that are needed, relative to the library's `home`. */
  readonly uses?: Uses;
}

/** A worker that has no such framework installed compiles the project's own copy. */
export function frameworkProbes(library: Library, available: Available | undefined): CompilerInput[] {
  if (!available?.vendored) return [];
  const { framework, vendored } = available;
  const mocks = framework.name === 'gtest' ? vendoredMocks(library) : undefined;
  const [folders, headers, sources] = [[...vendored.includes], [vendored.header], [...vendored.sources]];
  if (mocks !== undefined) {
    folders.push(join(mocks, 'include'), mocks);
    headers.push(MOCK_HEADER);
    sources.push(join(mocks, 'src/gmock-all.cc'));
  }
  const flags = ['-xc++', '-std=gnu++17', ...folders.flatMap((folder) => ['-isystem', join(library.root, folder)])];
  const includes = headers.map((header) => `#include <${header}>\n`).join('');
  return [
    { flags, text: includes },
    ...(framework.mainMacro ? [{ flags, text: `#define ${framework.mainMacro}\n${includes}` }] : []),
    ...sources.map((file) => ({ flags, file: join(library.root, file) })),
  ];
}

/**
 * Compiles the files under watch to see what they read, both plainly and with sanitizers, which define other macros.
 * Only `-c` reads what `.incbin` names.
 */
async function compilerUses(
  machine: Machine,
  library: Library,
  probes: readonly CompilerInput[],
  mode: '-c' | '-E',
): Promise<Uses> {
  const sanitized = [...(await buildVariant(machine, library, 'sanitized')).flags, '-O1'];
  const folder = join(library.home, `uses-${contentId([probes, mode])}`);
  return cached(folder, () =>
    usesOf(machine, library.home, (watched) => {
      const rehearse = async (probe: CompilerInput, index: number): Promise<void> => {
        const file = 'file' in probe ? probe.file : join(folder, `${index}.${library.language === 'c' ? 'c' : 'cpp'}`);
        if ('text' in probe) await writeFile(file, probe.text);
        const command = [machine.toolchain.clang, ...probe.flags, ...LENIENT, file, '-o', '/dev/null'];
        // What fails here fails on a worker too, having read as much.
        for (const more of [['-E'], [mode, ...sanitized]])
          await runTool(watched, library, folder, [...command, ...more]);
      };
      return pMap(probes, rehearse, { concurrency: machine.jobs });
    }),
  );
}

/** Gives the id of a payload that `receiveLibrary` opens. */
export async function sendLibrary(
  queue: Pick<Queue, 'put'>,
  { folder, settingsFolder = folder, machine, library }: Sendable,
  { api, probes = [], uses = { read: [], seen: [] } }: Needs,
): Promise<string> {
  const headers = api ? [{ flags: userFlags(library), text: libraryOpening(api).join('\n') }] : [];
  const properties = (library.properties?.files ?? []).map((file) => ({
    file: join(library.properties?.folder ?? '', file),
    flags: [
      ...propertyFlags(library),
      ...headerFlags(library),
      ...library.defines.map((define) => `-D${define}`),
      ...languageFlags(library, file),
    ],
  }));
  const all = [
    uses,
    await compilerUses(machine, library, library.units, '-c'),
    await compilerUses(machine, library, [...headers, ...properties, ...probes], '-E'),
  ];
  // The rest of `home` is what Holdfast has built, which a worker builds for itself.
  const folders = ['source', 'build', ...(library.properties ? [basename(library.properties.folder)] : [])];
  const ofProject = (paths: readonly string[]): string[] =>
    paths.filter((path) => folders.includes(path.split('/')[0] ?? ''));
  const part = usedPart(library.home, {
    read: ofProject(all.flatMap(({ read }) => read)),
    seen: ofProject([...folders, ...all.flatMap(({ seen }) => seen)]),
  });
  const sent = new Set([...part.files, ...part.links]);
  const files = library.files.filter((file) => sent.has(join(relative(library.home, library.root), file)));
  const settings = userFile(settingsFolder, SETTINGS_FILE);
  const snapshot = sendSnapshot(queue, part, existsSync(settings) ? { [SETTINGS_FILE]: settings } : {});
  return queue.put({ snapshot, api, library: { ...library, files, failures: [] } });
}
