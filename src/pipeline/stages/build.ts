// The build stage: from a folder and its settings to a compiled copy of the library.
import { discover, libraryFolder } from '../../build/discover.js';
import { withoutIgnored } from '../../build/ignored.js';
import type { Library } from '../../build/library.js';
import { sourceFiles } from '../../build/own-files.js';
import { type Flags, loadSettings, type Settings } from '../../build/settings.js';
import { BuildFailure } from '../../build/systems/system.js';
import { buildVariant, type VariantName } from '../../build/variants.js';
import type { Queue } from '../../distributed/tasks.js';
import type { TestSite } from '../../exec/programs/site.js';
import { plural } from '../../program/words.js';
import { JobError } from '../../system/errors.js';
import { type Machine, openMachine } from '../../system/machine.js';
import type { Progress } from '../../system/progress.js';
import { stage } from '../stage.js';

/** A library's folder and settings, with the flags applied. A command resolves it once, before its first stage. */
export interface ProjectConfig {
  readonly folder: string;
  /** Where its settings and contracts were read, if not in `folder`. */
  readonly settingsFolder?: string;
  readonly settings: Settings;
  /** The value of --sandbox. It is no setting, since a project must not choose how it is confined. */
  readonly sandbox?: string;
}

/** A library that has been built. */
export interface Project extends Omit<ProjectConfig, 'sandbox'> {
  readonly machine: Machine;
  readonly library: Library;
  /** With --queue. A subject also has the payload from which workers build its harness. */
  readonly shared?: { readonly queue: Queue; readonly snapshot?: string };
}

interface BuildInput {
  readonly config: ProjectConfig;
  /** Folders that are no part of the library, though they may lie inside it. */
  readonly excluded?: readonly string[];
  /** Whether the code of the project's programs is built too. */
  readonly withPrograms?: boolean;
  readonly progress: Progress;
  readonly queue?: Queue;
}

/** A project as the user names it: the options that all commands share. */
export interface Opening extends Omit<BuildInput, 'config'> {
  readonly folder: string;
  readonly settingsFolder?: string;
  readonly flags?: Flags;
}

export function configure({
  folder: given,
  settingsFolder,
  flags,
}: Pick<Opening, 'folder' | 'settingsFolder' | 'flags'>): ProjectConfig {
  const folder = libraryFolder(given);
  return { folder, settingsFolder, settings: loadSettings(settingsFolder ?? folder, flags), sandbox: flags?.sandbox };
}

export const build = stage('build', async (input: BuildInput): Promise<Project> => {
  const { config, excluded = [], withPrograms, progress, queue } = input;
  const { folder, settingsFolder, settings, sandbox } = config;
  const machine = await openMachine(settings.search.jobs, sandbox);
  if (machine.sandbox.name === 'none')
    progress.note('Warning: there is no sandbox, so the library runs with your rights');
  progress.status('Building a copy of the library');
  const built = await discover(machine, folder, settings, excluded, withPrograms, (line) => progress.note(line));
  const library = await withoutIgnored(built, folder);
  for (const failure of library.failures)
    progress.note(`Could not use ${failure.length > 200 ? `${failure.slice(0, 197)}...` : failure}`);
  progress.note(`Built ${library.name} with ${library.system}: ${plural(sourceFiles(library).size, 'source file')}`);
  return { folder, settingsFolder, settings, machine, library, shared: queue && { queue } };
});

/** Configures and builds, for a caller that needs no setting before the build. */
export const openProject = async (opening: Opening): Promise<Project> =>
  build({ ...opening, config: configure(opening) });

/** The time limit of a program of tests. It is ample, since no test took more than milliseconds in the harness. */
const SECONDS_PER_PROGRAM = 8;

export async function siteFor({ machine, library }: Project, name: VariantName, folder: string): Promise<TestSite> {
  try {
    return {
      machine,
      library,
      folder,
      seconds: SECONDS_PER_PROGRAM,
      variant: await buildVariant(machine, library, name),
    };
  } catch (error) {
    if (error instanceof BuildFailure)
      throw new JobError(`The library builds with sanitizers, but not ${name}: ${error.message}`, 'Mend that error.');
    throw error;
  }
}

/** Builds the library in each of the ways in which tests are run against it. */
export async function openSites(
  subject: Project,
  folder: string,
  progress: Progress,
): Promise<Record<VariantName, TestSite>> {
  progress.status('Building the library again, optimised and for coverage');
  return {
    sanitized: await siteFor(subject, 'sanitized', folder),
    optimized: await siteFor(subject, 'optimized', folder),
    measured: await siteFor(subject, 'measured', folder),
  };
}
