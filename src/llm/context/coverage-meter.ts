// Runs programs with coverage, to learn which gaps are left for a model to aim at.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { printProgram } from '../../emit/suite.js';
import { countsOf } from '../../exec/coverage/measure.js';
import type { TestSite } from '../../exec/programs/site.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { withCleanup } from '../../program/lifetimes.js';
import { edgeOf } from '../../program/observation.js';
import { reduce } from '../../program/reduce.js';
import type { SequenceTest } from '../../program/test-case.js';
import type { Corpus } from '../../search/corpus.js';
import { JobError } from '../../system/errors.js';
import type { CoverageGaps } from './coverage-gaps.js';

export class CoverageMeter {
  private readonly measured = new Set<string>();
  private files = 0;

  /** `site` builds with coverage, and its folder holds a suite's headers. */
  constructor(
    private readonly site: TestSite,
    private readonly gaps: CoverageGaps,
  ) {}

  /** Adds what a whole program of the suite's kind reaches. Undefined if it does not build. */
  async measure(text: string): Promise<ReturnType<CoverageGaps['add']> | undefined> {
    const file = `reach_${this.files++}.c`;
    await writeFile(join(this.site.folder, file), text);
    try {
      return this.gaps.add(await countsOf(this.site, [file]));
    } catch (error) {
      if (error instanceof JobError) return undefined;
      throw error;
    }
  }

  /** Adds what the search has reached. With no corpus, it only learns what there is to reach. */
  async measureSearch(spec: ApiSpec, corpus?: Corpus): Promise<void> {
    const candidates = (corpus?.entries ?? []).map(({ sequence, features }) => ({
      item: sequence,
      features: [...features].map(edgeOf),
      weight: 1,
    }));
    const tests = reduce(candidates).map(({ item }): SequenceTest => {
      const sequence = item.cleanup.length > 0 ? item : withCleanup(spec, item.steps);
      return {
        kind: 'sequence',
        id: '',
        sequence,
        focus: sequence.steps.at(-1)?.id ?? 0,
        observers: [],
        invariants: [],
      };
    });
    await this.measure(
      tests.length > 0 ? printProgram(spec, this.site.library, '', tests).text : 'int main(void) { return 0; }\n',
    );
  }

  /** Adds what a written suite reaches, if there is one in `folder`. */
  async measureSuite(folder: string): Promise<void> {
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.c')) : [];
    const texts = names
      .map((name) => readFileSync(join(folder, name), 'utf8'))
      .filter((text) => !this.measured.has(text));
    for (const text of texts) this.measured.add(text);
    await pMap(texts, (text) => this.measure(text), { concurrency: this.site.machine.jobs });
  }
}
