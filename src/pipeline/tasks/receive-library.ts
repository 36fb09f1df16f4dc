// On a worker: a coordinator's library, moved to this machine's cache.
import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { Api } from '../../program/api.js';
import { contentId } from '../../program/content-id.js';
import type { Library } from '../../build/library.js';
import { loadSettings } from '../../build/settings.js';
import { listTree } from '../../build/tree.js';
import { innerPath } from '../../distributed/snapshot.js';
import { damaged, payloadId } from '../../distributed/wire.js';
import type { WorkerContext } from '../../distributed/tasks.js';
import { cached, cacheFolder } from '../../system/cache.js';
import { JobError } from '../../system/errors.js';
import { isInside } from '../../system/files.js';
import { openMachine } from '../../system/machine.js';
import { isSystemPath } from '../../system/warden.js';
import type { Project } from '../stages/build.js';

/** Both ends are one build of Holdfast, so only what leads to a file on this machine needs checking. */
const placed = z.array(z.looseObject({ file: z.string() }));
const paths = z.looseObject({
  ...{ home: z.string().regex(/^\/.{16,}$/), root: z.string() },
  ...{ files: z.array(innerPath), units: placed, headers: placed },
  properties: z.object({ folder: z.string(), files: z.array(innerPath) }).optional(),
});
const apiShape = z.looseObject({ functions: placed, includes: z.array(z.string()) });
const sentSchema = z.object({
  snapshot: payloadId,
  library: z.custom<Library>((value) => paths.safeParse(value).success, 'expected a library'),
  api: z.custom<Api>((value) => apiShape.safeParse(value).success, 'expected an API').optional(),
});

/** A generated file, such as a unity build's, may name others by their absolute paths. */
async function relocate(folder: string, from: string, to: string): Promise<void> {
  const [before = '', after = ''] = [from, to].map((path) => Buffer.from(path).toString('latin1'));
  for (const file of listTree(folder).files) {
    const bytes = await readFile(join(folder, file));
    if (bytes.includes(from))
      await writeFile(join(folder, file), bytes.toString('latin1').split(before).join(after), 'latin1');
  }
}

/** Opens what `sendLibrary` sent. No build system runs here. */
export async function receiveLibrary(context: WorkerContext, id: string): Promise<Project & { readonly api?: Api }> {
  const sent = await context.payload(id, sentSchema);
  const folder = await context.folder(sent.snapshot);
  const home = join(cacheFolder(), 'builds', `received-${contentId([sent.snapshot, sent.library.units])}`);
  const [from = '', to = ''] = [sent.library.home, home].map((path) => JSON.stringify(path).slice(1, -1));
  const { library, api } = JSON.parse(JSON.stringify(sent).split(from).join(to)) as typeof sent;
  const files = [...library.units, ...library.headers].map(({ file }) => file);
  const folders = [library.root, library.properties?.folder ?? home];
  if (
    folders.some((each) => !isInside(home, each)) ||
    files.some((file) => !isInside(home, file) && !isSystemPath(file))
  )
    throw damaged('the library has a file outside its folder');
  await cached(home, async () => {
    await cp(folder, home, { recursive: true, verbatimSymlinks: true });
    await relocate(home, sent.library.home, home);
    return true;
  });
  const settings = loadSettings(folder, { jobs: String(context.jobs) });
  return { folder, settings, library, api, machine: await openMachine(context.jobs) };
}

export async function receiveWithApi(context: WorkerContext, id: string): Promise<Project & { readonly api: Api }> {
  const { api, ...project } = await receiveLibrary(context, id);
  if (!api) throw damaged('the library came without its API');
  return { ...project, api };
}

export function builtOtherwise(what: string): JobError {
  return new JobError(
    `Its build of the project has other ${what} than the coordinator's.`,
    'Install the same libraries and build tools on both.',
  );
}
