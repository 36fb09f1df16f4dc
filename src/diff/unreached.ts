// The changed lines that no sequence ran.
import { printSuite } from '../emit/suite.js';
import { draftTests } from '../oracle/draft.js';
import type { Model } from '../program/model.js';
import { edgeOf } from '../program/observation.js';
import { reduce } from '../program/reduce.js';
import { weightOf } from '../program/sequence.js';
import { lcovRecords } from '../runner/coverage.js';
import type { Runner } from '../runner/runner.js';
import type { TestSite } from '../runner/test-program.js';
import type { Aim } from '../search/aim.js';
import type { Corpus } from '../search/corpus.js';
import { writeFiles } from '../system/files.js';

/** By file: the lines with code that ran, as llvm-cov has it for the fewest sequences that reach all that was reached of the targets. */
export async function linesRun(
  model: Model,
  runner: Runner,
  site: TestSite,
  { entries }: Corpus,
  aim: Aim,
): Promise<Map<string, ReadonlyMap<number, boolean>>> {
  const candidates = entries.map(({ sequence, features }) => ({
    item: sequence,
    features: [...features].map(edgeOf).filter((edge) => aim.regions[edge]),
    weight: weightOf(sequence),
  }));
  const sequences = reduce(candidates.filter(({ features }) => features.length > 0)).map(({ item }) => item);
  const suite = printSuite(model, site.library, await draftTests(model, runner, sequences, new Set(), true));
  if (suite.programs.length === 0) return new Map();
  await writeFiles(site.folder, suite.files);
  const records = await lcovRecords(site, suite.programs);
  return new Map(
    records.map(([file, record]) => [
      file,
      new Map([...record.matchAll(/^DA:(\d+),(\d+)$/gm)].map(([, line, count]) => [Number(line), count !== '0'])),
    ]),
  );
}
