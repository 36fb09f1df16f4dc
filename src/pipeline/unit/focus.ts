// The build stage of `holdfast unit`: builds the project with its programs, and finds the methods that the user means.
import { relative } from 'node:path';
import { plural } from '../../program/words.js';
import { withScratch } from '../../system/cache.js';
import { JobError, UsageError } from '../../system/errors.js';
import { changedMethods } from '../../suite/unit/changed.js';
import { focusOn, namesFile, typedPath } from '../../suite/unit/focus.js';
import { withOwnIncludes } from '../../suite/unit/inside.js';
import { listing } from './measures.js';
import type { Method } from '../../source/index/facts.js';
import { SourceIndex } from '../../source/index/source-index.js';
import { build, configure, type Opening, type Project, type ProjectConfig } from '../stages/build.js';
import { stage } from '../stage.js';
import { findSide } from '../diff/sides.js';

export interface FocusOptions extends Opening {
  /** Files, folders, classes and functions. With none, and no `diff`, every method is focal. */
  readonly focus?: readonly string[];
  /** A revision or a folder. The methods that have changed since are focal, within the focus if there is one. */
  readonly diff?: string;
}

export interface Focused extends Project {
  readonly index: SourceIndex;
  readonly focal: readonly Method[];
  /** The files that the focus names. */
  readonly named: readonly string[];
}

export interface FocalList {
  readonly format: 1;
  readonly methods: readonly ReturnType<typeof listing>[];
}

interface FocusInput extends Pick<FocusOptions, 'focus' | 'diff' | 'progress' | 'queue'> {
  readonly config: ProjectConfig;
}

export const findFocus = stage(
  'build',
  ({ config, focus = [], diff, progress, queue }: FocusInput): Promise<Focused> =>
    withScratch(async (scratch) => {
      const { folder } = config;
      if (focus.some((typed) => typed.trim() === ''))
        throw new UsageError('--focus is empty.', 'Name a file, a class or a function.');
      const base = diff === undefined ? undefined : await findSide('--diff', diff, folder, scratch);
      const project = await build({ config, progress, queue, withPrograms: true });
      const library = withOwnIncludes(project.library);
      progress.status('Reading the methods');
      const paths = focus.map((typed) => typedPath(typed, folder));
      const named = library.files.filter((file) => paths.some((path) => namesFile(path, file)));
      const index = await SourceIndex.read(project.machine, library, (file) => named.includes(file));
      if (index.methods.length === 0)
        throw new JobError(
          `${relative('', folder) || '.'} defines no function besides main.`,
          "Give the path of the project's source folder.",
        );
      const chosen = new Set(
        focus.length > 0 ? focus.flatMap((typed) => focusOn(index.methods, typed.trim(), folder)) : index.methods,
      );
      const within = index.methods.filter((method) => chosen.has(method));
      const focal = base ? changedMethods(within, base.folder, library.root) : within;
      progress.note(`Found ${plural(focal.length, 'focal method')} of ${index.methods.length}`);
      return { ...project, library, index, focal, named };
    }),
);

export async function listFocal(options: FocusOptions): Promise<FocalList> {
  return { format: 1, methods: (await findFocus({ ...options, config: configure(options) })).focal.map(listing) };
}
