import { readApi } from '../../source/api/read.js';
import { withConventions } from '../../contracts/conventions.js';
import { withDocumentation } from '../../contracts/docs/documented.js';
import { readManual } from '../../contracts/docs/manual.js';
import { guessContracts } from '../../contracts/guess.js';
import { type Hints, hintsOf, readUsage } from '../../contracts/usage.js';
import { listedFunctions, withUserContracts } from '../../contracts/user.js';
import { loadUserContracts, verdictsOf } from '../../contracts/user-file.js';
import { type Verdicts, withoutRetired } from '../../findings/verdicts.js';
import type { Api } from '../../program/api.js';
import { callbackKey, scriptsFor } from '../../program/callback.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { operationsOf } from '../../program/operation.js';
import { plural } from '../../program/words.js';
import { discover, libraryFolder } from '../../build/discover.js';
import { withoutIgnored } from '../../build/ignored.js';
import type { Library } from '../../build/library.js';
import { sourceFiles } from '../../build/own-files.js';
import { type Flags, loadSettings, type Settings, SETTINGS_FILE } from '../../build/settings.js';
import { BuildFailure } from '../../build/systems/system.js';
import { buildVariant, type VariantName } from '../../build/variants.js';
import type { Queue } from '../../distributed/tasks.js';
import { choicesOf } from '../../relations/choices.js';
import type { RuleChoices } from '../../relations/rules.js';
import { buildHarness, type Harness } from '../../exec/harness.js';
import type { TestSite } from '../../exec/test-program.js';
import type { SearchPlan } from '../../search/search.js';
import { JobError } from '../../system/errors.js';
import { type Machine, openMachine } from '../../system/machine.js';
import type { Progress } from '../../system/progress.js';
import { sendLibrary } from '../tasks/send-library.js';

export interface Project {
  readonly folder: string;
  /** Where its settings and contracts were read, if not in `folder`. */
  readonly settingsFolder?: string;
  readonly settings: Settings;
  readonly machine: Machine;
  readonly library: Library;
  /** With --queue. A subject also has the payload from which workers build its harness. */
  readonly shared?: { readonly queue: Queue; readonly snapshot?: string };
}

export interface Subject extends Project {
  readonly spec: ApiSpec;
  readonly harness: Harness;
  readonly hints: Hints;
  readonly choices: RuleChoices;
  readonly verdicts: Verdicts;
  readonly neverPin: ReadonlySet<string>;
  readonly neverCall: ReadonlySet<string>;
}

export interface Opening {
  readonly folder: string;
  readonly settingsFolder?: string;
  readonly flags?: Flags;
  /** Folders that are no part of the library, though they may lie inside it. */
  readonly excluded?: readonly string[];
  /** Whether the code of the project's programs is built too. */
  readonly withPrograms?: boolean;
  readonly progress: Progress;
  readonly queue?: Queue;
}

/** Reads the settings and builds the library. */
export async function openProject({
  folder: given,
  settingsFolder,
  flags,
  excluded = [],
  withPrograms,
  progress,
  queue,
}: Opening): Promise<Project> {
  const folder = libraryFolder(given);
  const settings = loadSettings(settingsFolder ?? folder, flags);
  const machine = await openMachine(settings.search.jobs, flags?.sandbox);
  if (machine.sandbox.name === 'none')
    progress.note('Warning: there is no sandbox, so the library runs with your rights');
  progress.status('Building a copy of the library');
  const built = await discover(machine, folder, settings, excluded, withPrograms, (line) => progress.note(line));
  const library = await withoutIgnored(built, folder);
  for (const failure of library.failures)
    progress.note(`Could not use ${failure.length > 200 ? `${failure.slice(0, 197)}...` : failure}`);
  progress.note(`Built ${library.name} with ${library.system}: ${plural(sourceFiles(library).size, 'source file')}`);
  return { folder, settingsFolder, settings, machine, library, shared: queue && { queue } };
}

/** With --queue, sends the workers what they need to search this API. */
export async function sharedWith(project: Project, api: Api): Promise<Project['shared']> {
  const queue = project.shared?.queue;
  return queue && { queue, snapshot: await sendLibrary(queue, project, { api }) };
}

/** Guesses the contracts of an API, whose calls must be built into each of `harnesses`. */
export function specOf(
  { folder, settingsFolder = folder, library, settings }: Project,
  api: Api,
  harnesses: readonly Harness[],
): Omit<Subject, keyof Project | 'harness'> {
  const userContracts = loadUserContracts(settingsFolder);
  const forbidden = listedFunctions(api, settings, 'never_call');
  const built = harnesses.map(({ thunks, callbacks }) => new Set([...thunks, ...callbacks]));
  const complaints = new Map(harnesses.flatMap(({ rejected }) => Object.entries(rejected)));
  const uncompiled = operationsOf(api).flatMap(({ name, params }): [string, string][] => {
    const keys = [
      name,
      ...params.flatMap((param) => scriptsFor(param, api).map((script) => callbackKey(param.type, script))),
    ];
    return keys
      .filter((key) => built.some((each) => !each.has(key)))
      .map((key) => [name, `a call to it does not build: ${complaints.get(key) ?? 'one version lacks it'}`]);
  });
  const usage = readUsage(api, library);
  const excluded = new Map([
    ...uncompiled,
    ...forbidden.map((name): [string, string] => [name, `${SETTINGS_FILE} lists it under never_call`]),
  ]);
  const amended = withUserContracts(
    withConventions(withDocumentation(guessContracts(api, usage, excluded), usage, readManual(api, library))),
    userContracts,
  );
  const verdicts = verdictsOf(userContracts);
  return {
    ...withoutRetired(amended, choicesOf(amended, userContracts), verdicts),
    verdicts,
    neverPin: new Set(listedFunctions(api, settings, 'never_pin')),
    neverCall: new Set(forbidden),
    hints: hintsOf(usage),
  };
}

/** Goes on to read the API, build the harness and guess the contracts. */
export async function openSubject(opening: Opening): Promise<Subject> {
  // A mistake in that file should not wait for the build.
  loadUserContracts(opening.settingsFolder ?? libraryFolder(opening.folder));
  const project = await openProject(opening);
  const { machine, library } = project;
  opening.progress.status('Reading the API');
  const api = await readApi(machine, library);
  const harness = await buildHarness(machine, library, api);
  const [unread, ...alsoUnread] = api.unread ?? [];
  if (unread)
    opening.progress.note(
      `Left out ${unread.header}${alsoUnread.length > 0 ? ` and ${plural(alsoUnread.length, 'more header')}` : ''}, which a program cannot include: ${unread.error}`,
    );
  const headers = library.headers
    .filter(({ file }) => api.functions.some((each) => file.endsWith(`/${each.file}`)))
    .map(({ spelling }) => spelling);
  opening.progress.note(
    `Found ${plural(api.declared.length, 'function')} in ${headers.length > 4 ? plural(headers.length, 'header') : (headers.length > 0 ? headers : api.includes).join(', ')}`,
  );
  return { ...project, ...specOf(project, api, [harness]), harness, shared: await sharedWith(project, api) };
}

/** No test took more than milliseconds in the harness. */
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

export function planFor({ settings, harness, hints, choices }: Subject): SearchPlan {
  const { time, runs, least_alpha: leastAlpha, ...rest } = settings.search;
  return {
    ...rest,
    leastAlpha,
    harness,
    hints,
    choices,
    attacks: true,
    budget: runs === undefined ? { seconds: time } : { runs },
  };
}
