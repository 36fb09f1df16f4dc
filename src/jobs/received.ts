// On a worker: a coordinator's project, built as the coordinator built it.
import { z } from 'zod';
import type { Workplace } from '../queue/work.js';
import { JobError } from '../system/errors.js';
import { seenFromInside, withOwnIncludes } from '../unit/inside.js';
import { SourceIndex } from '../unit/source/index.js';
import { openProject, type Project } from './open.js';
import { SILENT } from './progress.js';

/** What `holdfast unit` sees depends on the files that were named, and on those that declare a focal method. */
export const viewSchema = z.object({ named: z.array(z.string()), declaring: z.array(z.string()) });
export type View = z.infer<typeof viewSchema>;

export async function receiveProject(place: Workplace, snapshot: string, withPrograms = false): Promise<Project> {
  return openProject({
    withPrograms,
    folder: await place.folder(snapshot),
    flags: { jobs: String(place.jobs) },
    progress: SILENT,
  });
}

export async function receiveInside(
  place: Workplace,
  snapshot: string,
  { named, declaring }: View,
): Promise<Project & { readonly index: SourceIndex }> {
  const project = await receiveProject(place, snapshot, true);
  const library = withOwnIncludes(project.library);
  const index = await SourceIndex.read(project.machine, library, (file) => named.includes(file));
  const focal = index.methods.filter(({ declared }) => declaring.includes(declared.file));
  return { ...project, index, library: seenFromInside(library, index, focal) };
}

export function builtOtherwise(what: string): JobError {
  return new JobError(
    `Its build of the project has other ${what} than the coordinator's.`,
    'Install the same libraries and build tools on both.',
  );
}
