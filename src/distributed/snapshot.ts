// A folder as payloads: a manifest, and the files' contents joined and cut into parts. Its id is the manifest's.
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { mkdir, symlink, utimes, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { z } from 'zod';
import { LIMITS } from '../program/limits.js';
import { sum, sumOf } from '../program/lists.js';
import { readable } from '../build/tree.js';
import type { UsedPart } from '../build/used-part.js';
import { cached, cacheFolder } from '../system/cache.js';
import { JobError } from '../system/errors.js';
import { isInside } from '../system/files.js';
import { damaged, payloadId } from './wire.js';
import type { Queue, WorkerContext } from './tasks.js';

const PART_BYTES = 4 * 2 ** 20;
/** Files that often hold secrets. They are never sent, even if a makefile includes one. */
const SECRET = /^\.(env(rc|\..*)?|netrc)$/;

/** With a `.git`, a snapshot could give git commands to run. */
export const innerPath = z
  .string()
  .refine(
    (path) => path.split('/').every((name) => !/^(\.{0,2}|\.git)$|\0/.test(name)),
    'expected a path inside its folder',
  );

const manifestSchema = z.object({
  format: z.literal(1),
  /** The folder's own name, which is a clue to the library's. */
  name: innerPath.refine((name) => !name.includes('/'), 'expected one name'),
  /** Parents come first. */
  folders: z.array(innerPath),
  /**
   * `age` ranks the files by their times, which is all that make needs. So the id does not depend on the times
   * themselves.
   */
  files: z.array(
    z.object({
      path: innerPath,
      size: z.int().min(0),
      isProgram: z.boolean(),
      age: z
        .int()
        .min(0)
        .max(LIMITS.files * 2),
    }),
  ),
  /** Targets are from the root. */
  links: z.array(z.object({ path: innerPath, target: innerPath.or(z.literal('')) })),
  parts: z.array(payloadId).max(LIMITS.snapshotBytes / PART_BYTES),
});
type SnapshotManifest = z.infer<typeof manifestSchema>;
const partSchema = z.instanceof(Uint8Array).refine(({ length }) => length <= PART_BYTES);

/** `more` gives further files, each by its path in the snapshot and its path here. */
export function sendSnapshot(
  queue: Pick<Queue, 'put'>,
  tree: UsedPart,
  more: Readonly<Record<string, string>> = {},
): string {
  const [{ root }, blanks] = [tree, new Set(tree.blanks)];
  const own = tree.files
    .filter((file) => !SECRET.test(basename(file)))
    .map((file) => [file, join(root, file)] as const);
  const sources = [...new Map([...own, ...Object.entries(more)])];
  const sizes = sources.map(([path, from]) => (blanks.has(path) ? 0 : readable(() => statSync(from)).size));
  if (sum(sizes) > LIMITS.snapshotBytes)
    throw new JobError(
      `The build reads over ${LIMITS.snapshotBytes / 2 ** 30} GiB, which is the most that goes through a queue.`,
      'Run without --queue.',
    );
  const contents: Buffer[] = [];
  const dated = sources.map(([path, from]) => {
    const { mode, mtimeMs } = readable(() => statSync(from));
    const content = blanks.has(path) ? Buffer.alloc(0) : readable(() => readFileSync(from));
    contents.push(content);
    return { path, size: content.length, isProgram: (mode & 0o100) !== 0, time: Math.round(mtimeMs) };
  });
  const ages = new Map(
    [...new Set(dated.map(({ time }) => time))].sort((a, b) => b - a).map((time, age) => [time, age]),
  );
  const files = dated.map(({ time, ...file }) => ({ ...file, age: ages.get(time) ?? 0 }));
  const whole = Buffer.concat(contents);
  const parts = Array.from({ length: Math.ceil(whole.length / PART_BYTES) }, (_, index) =>
    queue.put(whole.subarray(index * PART_BYTES, (index + 1) * PART_BYTES)),
  );
  const links = tree.links
    .filter((path) => existsSync(join(root, path)) && isInside(root, realpathSync(join(root, path))))
    .map((path) => ({ path, target: relative(root, realpathSync(join(root, path))) }))
    .filter(({ target }) => target === '' || innerPath.safeParse(target).success);
  const name = innerPath.safeParse(basename(root)).data ?? 'source';
  return queue.put({ format: 1, name, folders: [...tree.folders], files, links, parts } satisfies SnapshotManifest);
}

/** Each entry must stand in a real folder. Through a link, a path that looks harmless could lead anywhere. */
function checkPlaces({ folders, files, links }: SnapshotManifest): void {
  const [real, taken] = [new Set(['.']), new Set<string>()];
  for (const [index, path] of [...folders, ...[...files, ...links].map((each) => each.path)].entries()) {
    if (!real.has(dirname(path)) || taken.has(path))
      throw damaged(`the snapshot's ${path} is there twice, or is in none of its folders`);
    taken.add(path);
    if (index < folders.length) real.add(path);
  }
}

async function unpack(manifest: SnapshotManifest, whole: Buffer, root: string): Promise<void> {
  const { folders, files, links } = manifest;
  checkPlaces(manifest);
  if (sumOf(files, ({ size }) => size) !== whole.length) throw damaged("the snapshot's sizes do not add up");
  for (const folder of ['', ...folders]) await mkdir(join(root, folder));
  const now = Math.floor(Date.now() / 1000);
  let at = 0;
  for (const { path, size, isProgram, age } of files) {
    await writeFile(join(root, path), whole.subarray(at, (at += size)), { mode: isProgram ? 0o755 : 0o644 });
    await utimes(join(root, path), now - age, now - age);
  }
  for (const { path, target } of links)
    await symlink(relative(dirname(join(root, path)), join(root, target)) || '.', join(root, path));
}

/** Unpacks a snapshot into the cache, and gives its folder. `payload` checks each hash. */
export async function receiveSnapshot(id: string, payload: WorkerContext['payload']): Promise<string> {
  const home = join(cacheFolder(), 'snapshots', id);
  const name = await cached(home, async () => {
    const [manifest, parts] = [await payload(id, manifestSchema), [] as Uint8Array[]];
    for (const part of manifest.parts) parts.push(await payload(part, partSchema));
    await unpack(manifest, Buffer.concat(parts), join(home, manifest.name));
    return manifest.name;
  });
  return realpathSync(join(home, name));
}
