// The analyze stage of `holdfast unit`: the API as a test inside the project sees it, and the file for each method's tests.
import { readApi } from '../../source/api/read.js';
import { chooseFramework } from '../../emit/frameworks/choose.js';
import { withMocks } from '../../emit/frameworks/mocks.js';
import { extensionOf } from '../../program/language.js';
import { plural } from '../../program/words.js';
import type { Failure } from '../../exec/programs/protocol.js';
import { type Configuration, readConfiguration } from '../../llm/context/configuration.js';
import { openBuilder } from '../../suite/unit/builder.js';
import { FocalCoverage } from '../../suite/unit/coverage.js';
import { EntryPoints } from '../../suite/unit/entry-points.js';
import { TestFiles } from '../../suite/unit/test-files.js';
import { Includes } from '../../suite/unit/includes.js';
import { seenFromInside } from '../../suite/unit/inside.js';
import { type Method, titleOf } from '../../source/index/facts.js';
import type { UnitTarget } from '../../suite/unit/target.js';
import type { Job } from '../job.js';
import { stage } from '../stage.js';
import { openSites } from '../stages/build.js';
import type { Progress } from '../../system/progress.js';
import { type Rewrite, whyNotRewrite } from './earlier.js';
import type { Focused } from './focus.js';
import type { UnitSuite } from './suite.js';

export interface UnitProject extends UnitTarget, Focused {
  readonly configuration: Configuration;
  /** What fails of the earlier unit tests that will stay. */
  readonly failures: readonly Failure[];
}

/** A file that may not be written again gives way to one with the next free name. */
function chooseTestFiles(rewrite: Rewrite, extension: string, progress: Progress): TestFiles {
  const { library, index, focal } = rewrite.focused;
  const reasons = new Map<string, string | undefined>();
  for (;;) {
    const testFiles = new TestFiles(
      library,
      index.methods,
      extension,
      (file) => rewrite.suite.isFree(file) && !reasons.get(file),
    );
    const unseen = [...new Set(focal.map((method) => testFiles.of(method).file))].filter((file) => !reasons.has(file));
    if (unseen.length === 0) return testFiles;
    for (const file of unseen) {
      reasons.set(file, whyNotRewrite(rewrite, file));
      if (reasons.get(file)) progress.note(`${file} stays as it is: ${reasons.get(file)}`);
    }
  }
}

interface AnalyzeFocusInput extends Pick<Job, 'scratch' | 'progress'> {
  readonly focused: Focused;
  readonly earlier: UnitSuite;
  readonly hasModel: boolean;
}

export const analyzeFocus = stage('analyze', async (input: AnalyzeFocusInput): Promise<UnitProject> => {
  const { focused, earlier: suite, hasModel, scratch, progress } = input;
  const { machine, settings, index } = focused;
  const available = chooseFramework(focused.library, settings.suite.framework, (line) => progress.note(line));
  const extension = available ? '.cpp' : extensionOf(focused.library);
  const before = await suite.failures(focused, scratch);
  const testFiles = chooseTestFiles({ focused, suite, hasModel, failures: before }, extension, progress);
  // A file is written whole, so the methods that it was written for before are focal again.
  const files = new Set(focused.focal.map((method) => testFiles.of(method).file));
  const wasThere = (method: Method): boolean =>
    files.has(testFiles.of(method).file) && suite.methodsOf(testFiles.of(method).file).includes(titleOf(method));
  const asked = new Set(focused.focal);
  const focal = index.methods.filter((method) => asked.has(method) || wasThere(method));
  if (focal.length > asked.size)
    progress.note(`Added ${plural(focal.length - asked.size, 'method')} whose tests stand in the same files`);

  progress.status('Reading the internal headers');
  const library = seenFromInside(focused.library, index, focal);
  const api = await readApi(machine, library);
  const sites = await openSites({ ...focused, library }, scratch, progress);
  const hasMocks = available !== undefined && withMocks(available, library) !== undefined;
  const includes = new Includes(library, api, index, await openBuilder(sites.optimized));
  return {
    ...focused,
    ...{ library, api, focal, sites, available, testFiles, includes },
    // A file that is written again loses only the tests of methods that are gone.
    failures: before.filter(({ file }) => !files.has(file)),
    entries: new EntryPoints(api, index, (path) => includes.spellingOf(path)),
    configuration: await readConfiguration(machine, library, available, hasMocks),
    focalCoverage: new FocalCoverage(sites.measured, focal, index.bodies),
  };
});
