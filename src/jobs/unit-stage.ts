// Prepares all that `holdfast unit` needs once the focal methods are known.
import { readApi } from '../api/read.js';
import { chooseFramework } from '../emit/frameworks/choose.js';
import { withMocks } from '../emit/frameworks/mocks.js';
import { extensionOf } from '../program/language.js';
import { plural } from '../program/words.js';
import { readConfiguration } from '../unit/context/configuration.js';
import { Gauge } from '../unit/coverage.js';
import { Entries } from '../unit/entries.js';
import { Homes } from '../unit/homes.js';
import { Includes } from '../unit/includes.js';
import { seenFromInside } from '../unit/inside.js';
import { titleOf } from '../unit/source/facts.js';
import type { Stage } from '../unit/stage.js';
import { Workshop } from '../unit/workshop.js';
import { openSites, type Project } from './open.js';
import type { Progress } from './progress.js';
import type { Focused } from './unit-focus.js';
import type { UnitSuite } from './unit-suite.js';

export async function openStage(
  focused: Focused,
  suite: UnitSuite,
  scratch: string,
  progress: Progress,
): Promise<Stage & Project> {
  const { machine, settings, index } = focused;
  const available = chooseFramework(focused.library, settings.suite.framework, (line) => progress.note(line));
  const homes = new Homes(
    focused.library,
    index.methods,
    available ? '.cpp' : extensionOf(focused.library),
    suite.isFree,
  );
  // A file is written whole, so the methods that it was written for before are focal again.
  const earlier = new Set(
    [...new Set(focused.focal.map((method) => homes.of(method).file))].flatMap((file) => suite.methodsOf(file)),
  );
  const asked = new Set(focused.focal);
  const focal = index.methods.filter((method) => asked.has(method) || earlier.has(titleOf(method)));
  if (focal.length > asked.size)
    progress.note(`Added ${plural(focal.length - asked.size, 'method')} whose tests stand in the same files`);

  progress.status('Reading the internal headers');
  const library = seenFromInside(focused.library, index, focal);
  const api = await readApi(machine, library);
  const sites = await openSites({ ...focused, library }, scratch, progress);
  const hasMocks = available !== undefined && withMocks(available, library) !== undefined;
  return {
    ...focused,
    ...{ library, api, focal, sites, available, homes },
    entries: new Entries(api, index),
    configuration: await readConfiguration(machine, library, available, hasMocks),
    includes: new Includes(library, api, index, await Workshop.open(sites.optimized)),
    gauge: new Gauge(sites.measured, focal),
  };
}
