// The analyze stage: from a built library to its API, a first guess at its contracts, and the harness that calls it.
import { checkPropertyFiles } from '../../build/property-files.js';
import { SETTINGS_FILE } from '../../build/settings.js';
import { listTree } from '../../build/tree.js';
import { withConventions } from '../../contracts/conventions.js';
import { withDocumentation } from '../../contracts/docs/documented.js';
import { readManual } from '../../contracts/docs/manual.js';
import { guessContracts } from '../../contracts/guess.js';
import { type Hints, readUsage, withCallers } from '../../contracts/usage.js';
import { listedFunctions, withUserContracts } from '../../contracts/user.js';
import { loadUserContracts, verdictsOf } from '../../contracts/user-file.js';
import { type UserVerdicts, withoutRetired } from '../../findings/verdicts.js';
import type { Api } from '../../program/api.js';
import { callbackKey, scriptsFor } from '../../program/callback.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { operationsOf } from '../../program/operation.js';
import { plural } from '../../program/words.js';
import { buildHarness, type Harness } from '../../exec/harness/build.js';
import { choicesOf } from '../../relations/choices.js';
import type { RuleChoices } from '../../relations/rules.js';
import { readApi } from '../../source/api/read.js';
import { withEffects } from '../../source/code/read-effects.js';
import { cacheFolder } from '../../system/cache.js';
import type { Progress } from '../../system/progress.js';
import { sendLibrary } from '../tasks/send-library.js';
import { build, configure, type Opening, type Project, type ProjectConfig } from './build.js';
import { stage } from '../stage.js';

/** The library under test, ready to be searched. */
export interface Subject extends Project {
  readonly spec: ApiSpec;
  readonly harness: Harness;
  readonly hints: Hints;
  readonly choices: RuleChoices;
  readonly verdicts: UserVerdicts;
  readonly neverPin: ReadonlySet<string>;
  readonly neverCall: ReadonlySet<string>;
}

/** Guesses the contracts of an API. A function is excluded unless a call to it was built into each of `harnesses`. */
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
    withConventions(
      withDocumentation(guessContracts(withCallers(api, usage), usage, excluded), readManual(api, library)),
    ),
    userContracts,
  );
  const verdicts = verdictsOf(userContracts);
  return {
    ...withoutRetired(amended, choicesOf(amended, userContracts), verdicts),
    verdicts,
    neverPin: new Set(listedFunctions(api, settings, 'never_pin')),
    neverCall: new Set(forbidden),
    hints: usage.hints,
  };
}

/** Guesses the contracts of an API, and with --queue sends the workers what they need to search it. */
export async function subjectOf(project: Project, declared: Api, harness: Harness): Promise<Subject> {
  const api = await withEffects(project.machine, project.library, declared, new Set(harness.thunks));
  const guessed = specOf(project, api, [harness]);
  const queue = project.shared?.queue;
  const shared = queue && { queue, snapshot: await sendLibrary(queue, project, { api }) };
  return { ...project, ...guessed, harness, shared };
}

interface AnalyzeInput {
  readonly project: Project;
  readonly progress: Progress;
  /** Whether the user's properties are searched too. */
  readonly withProperties?: boolean;
}

export const analyze = stage(
  'analyze',
  async ({ project, progress, withProperties = false }: AnalyzeInput): Promise<Subject> => {
    const { machine, library } = project;
    progress.status('Reading the API');
    const api = await readApi(machine, library, withProperties);
    const harness = await buildHarness(machine, library, api);
    const [unread, ...alsoUnread] = api.unread ?? [];
    if (unread)
      progress.note(
        `Left out ${unread.header}${alsoUnread.length > 0 ? ` and ${plural(alsoUnread.length, 'more header')}` : ''}, which a program cannot include: ${unread.error}`,
      );
    const headers = library.headers
      .filter(({ file }) => api.functions.some((each) => file.endsWith(`/${each.file}`)))
      .map(({ spelling }) => spelling);
    progress.note(
      `Found ${plural(api.declared.length, 'function')} in ${headers.length > 4 ? plural(headers.length, 'header') : (headers.length > 0 ? headers : api.includes).join(', ')}`,
    );
    if (api.properties)
      progress.note(
        `Found ${api.properties.length} ${api.properties.length === 1 ? 'property' : 'properties'} in ${library.properties?.files.join(', ')}`,
      );
    return subjectOf(project, api, harness);
  },
);

/** Reads the user's contracts only to check them, since a mistake in that file should not wait for the build. */
export function checkContractsFile({ folder, settingsFolder = folder }: ProjectConfig): void {
  loadUserContracts(settingsFolder);
}

/** Likewise for a file of properties that is missing or misnamed. */
export function checkPropertyNames({ folder, settings }: ProjectConfig): void {
  checkPropertyFiles(listTree(folder, [cacheFolder()]), settings);
}

/** Configures, builds and analyzes, for a caller that needs no setting before the build. */
export async function openSubject(opening: Opening): Promise<Subject> {
  const config = configure(opening);
  checkContractsFile(config);
  return analyze({ ...opening, project: await build({ ...opening, config }) });
}
