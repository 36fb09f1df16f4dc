// Builds a project as its unit tests see it: with its internal headers, and the code of its programs.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UNIT_RECORD } from '../../store/unit-record.js';
import { withOwnIncludes } from '../../suite/unit/inside.js';
import { type Opening, openProject, type Project } from '../stages/build.js';

export const hasUnitTests = (suite: string): boolean => existsSync(join(suite, UNIT_RECORD));

export async function openInside(opening: Opening): Promise<Project> {
  const project = await openProject({ ...opening, withPrograms: true });
  return { ...project, library: withOwnIncludes(project.library) };
}

/** Builds the project as `holdfast unit` does, once, and only if a unit test or its finding needs that. */
export function lazyInternalBuild(options: Opening): () => Promise<Project> {
  let opened: Promise<Project> | undefined;
  const progress = { note: (): void => {}, status: (line: string) => options.progress.status(line) };
  return () => (opened ??= openInside({ ...options, progress, queue: undefined }));
}
