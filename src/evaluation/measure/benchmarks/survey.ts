// How well Holdfast tells bugs from noise in real libraries, of which half are never tuned on. The parts are in survey/.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import pMap from 'p-map';
import { WEIGHTS } from '../../../findings/weights.js';
import { groupBy } from '../../../program/lists.js';
import { plural } from '../../../program/words.js';
import { messageOf } from '../../../system/errors.js';
import type { Benchmark } from '../benchmark.js';
import { examplesIn, fitWeights, heldOutLosses } from '../survey/fit.js';
import { loadLabels, writePacket } from '../survey/labels.js';
import { loadRun, runFolder, type SurveyRun } from '../survey/records.js';
import { surveyedLibraries } from '../survey/roster.js';
import { openSurvey, runVersion, type SurveySetup } from '../survey/runs.js';
import { type LabelOf, weighedAgain } from '../survey/score.js';
import { HALVES, type Half, type Split } from '../survey/split.js';
import { libraryTable, totalsTable, weightsTable } from '../survey/tables.js';
import { prepareVersion, titleOf, VERSION_KINDS, type VersionKind, type VersionName } from '../survey/versions.js';

function countOption(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number, from 1.');
  return Number(text);
}

function kindsOption(text: string): readonly VersionKind[] {
  const kinds = VERSION_KINDS.filter((kind) => text.split(',').includes(kind));
  if (kinds.length < text.split(',').length)
    throw new InvalidArgumentError(`Expected some of ${VERSION_KINDS.join()}.`);
  return kinds;
}

function versionsOf(library: string, kinds: readonly VersionKind[], faulty: number): VersionName[] {
  return kinds.flatMap((kind): VersionName[] =>
    kind === 'unchanged'
      ? [{ library, kind, number: 0 }]
      : Array.from({ length: faulty }, (_, index) => ({ library, kind, number: index + 1 })),
  );
}

/** A version that fails sets the exit code, and the others go on. The reason may quote the library, so it goes to a file. */
async function attempt({ results }: SurveySetup, name: VersionName, perform: () => Promise<unknown>): Promise<void> {
  try {
    await perform();
  } catch (error) {
    const log = `${runFolder(results, name)}.log`;
    mkdirSync(dirname(log), { recursive: true });
    writeFileSync(log, `${messageOf(error)}\n`);
    console.error(`${name.library}, ${titleOf(name)} failed. See ${log}`);
    process.exitCode = 1;
  }
}

/** Of the test half, a version counts only once every library has run it. Totals that grew one by one would show each library's. */
function storedRuns({ results }: SurveySetup, split: Split, half: Half, faulty: number): SurveyRun[] {
  const names = split[half].flatMap((library) => versionsOf(library, VERSION_KINDS, faulty));
  const runs = names.flatMap((name) => loadRun(results, name) ?? []).map((run) => weighedAgain(run, WEIGHTS));
  if (half === 'tuning') return runs;
  return [...groupBy(runs, titleOf).values()].filter(({ length }) => length === split.test.length).flat();
}

function printFit(tuning: readonly SurveyRun[], labelOf: LabelOf): void {
  const examples = examplesIn(tuning, labelOf);
  if (new Set(examples.map(({ isReal }) => isReal)).size < 2)
    console.error('Warning: a fit needs both real and false violations. Run the unchanged and the faulty versions.');
  const libraries = [...groupBy(tuning, ({ library }) => library).values()].map((runs) => examplesIn(runs, labelOf));
  const losses = heldOutLosses(libraries, WEIGHTS);
  for (const [deviation, loss] of losses)
    console.log(`With a deviation of ${deviation}, the loss on a library left out is ${loss.toFixed(3)}.`);
  const fitted = fitWeights(examples, WEIGHTS, losses.toSorted(([, a], [, b]) => a - b)[0]?.[0]);
  const compared = new Map([
    ['With the present weights', tuning],
    ['With the fitted ones', tuning.map((run) => weighedAgain(run, fitted))],
  ]);
  console.log(`${weightsTable(examples, WEIGHTS, fitted)}\n\n${totalsTable(compared, labelOf)}`);
}

export const survey: Benchmark = (command) =>
  command('survey', 'how well bugs are told from noise, in real libraries with and without injected faults')
    .argument('[libraries...]', 'runs only these of benchmarks/survey/libraries.toml')
    .addOption(new Option('--half <half>', 'only this half').choices(HALVES))
    .option('--versions <list>', 'runs only these kinds of version', kindsOption, VERSION_KINDS)
    .option('--faulty <n>', 'how many faulty versions each library has', countOption, 1)
    .option('--holdfast <folder>', 'measures another checkout, which must be built')
    .option('--runs <n>', 'of each search, in place of the default time')
    .option('--seed <n>', 'of each search')
    .option('--jobs <n>', 'of each search')
    .option('--parallel <n>', 'how many libraries are run at once', countOption, 1)
    .option('--prepare', 'only prepares the versions, and prints their folders')
    .option('--score', 'runs nothing, and scores the stored runs')
    .option('--fit', 'runs nothing, and fits the weights to the stored runs of the tuning half')
    .option('--packet', 'runs nothing, and writes the entries that have no label for a reader')
    .action(async (given, options, self) => {
      const { out, runs, seed, jobs, faulty } = options;
      const [split, setup] = [surveyedLibraries(), openSurvey(out, { runs, seed, jobs }, options.holdfast)];
      const halves = HALVES.filter((half) => (options.half ?? half) === half);
      const listed = halves.flatMap((half) => split[half]);
      const stranger = given.find((name) => !listed.includes(name));
      if (stranger !== undefined) self.error(`${stranger} is not one of ${listed.join(', ')}.`);

      const forEachVersion = (perform: (name: VersionName) => Promise<unknown>): Promise<unknown> =>
        pMap(
          given.length > 0 ? given : listed,
          async (library) => {
            for (const name of versionsOf(library, options.versions, faulty))
              await attempt(setup, name, () => perform(name));
          },
          { concurrency: options.parallel },
        );
      if (options.prepare) {
        await forEachVersion(async (name) => {
          const { root, faults } = await prepareVersion(out, name);
          console.log(`${root}: ${plural(faults.length, 'fault')}`);
        });
        return;
      }
      if (!options.score && !options.fit && !options.packet) await forEachVersion((name) => runVersion(setup, name));

      const labelOf = loadLabels();
      if (options.fit) return printFit(storedRuns(setup, split, 'tuning', faulty), labelOf);
      const stored = new Map(halves.map((half) => [half, storedRuns(setup, split, half, faulty)]));
      if (options.packet) {
        for (const [half, own] of stored) {
          const folder = join(setup.results, `packet-${half}`);
          console.log(`${await writePacket(folder, { half, out }, own, labelOf)} to label in ${folder}/README.md`);
        }
        return;
      }
      const heading = (half: Half, own: readonly SurveyRun[]): string =>
        `The ${half} half, ${own.length} of ${split[half].length * (1 + 2 * faulty)} runs`;
      const [tuning = [], all] = [stored.get('tuning'), [...stored.values()].flat()];
      if (tuning.length > 0) console.log(`${libraryTable(tuning, labelOf)}\n`);
      console.log(totalsTable(new Map([...stored].map(([half, own]) => [heading(half, own), own])), labelOf));
      const stale = all.filter(({ engine }) => engine !== setup.engine).length;
      if (stale > 0) console.log(`\nAnother build of Holdfast made ${stale} of these runs.`);
    });
