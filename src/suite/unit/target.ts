// The project and its focal methods, as the model's part of `holdfast unit` and the engine's both need them.
import type { Available } from '../../emit/frameworks/choose.js';
import type { Api } from '../../program/api.js';
import type { Library } from '../../build/library.js';
import type { Settings } from '../../build/settings.js';
import type { VariantName } from '../../build/variants.js';
import type { TestSite } from '../../exec/programs/site.js';
import type { Machine } from '../../system/machine.js';
import type { FocalCoverage } from './coverage.js';
import type { EntryPoints } from './entry-points.js';
import type { TestFiles } from './test-files.js';
import type { Includes } from './includes.js';
import type { Method } from '../../source/index/facts.js';
import type { SourceIndex } from '../../source/index/source-index.js';

export interface UnitTarget {
  readonly machine: Machine;
  readonly settings: Settings;
  /** The library and its API include the internal headers. */
  readonly library: Library;
  readonly api: Api;
  readonly index: SourceIndex;
  readonly focal: readonly Method[];
  readonly entries: EntryPoints;
  readonly sites: Readonly<Record<VariantName, TestSite>>;
  /** Undefined for plain programs. */
  readonly available: Available | undefined;
  readonly testFiles: TestFiles;
  readonly includes: Includes;
  readonly focalCoverage: FocalCoverage;
}
