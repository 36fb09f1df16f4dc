// How many of the bugs planted in benchmarks/libraries/ are found, and what is reported where there is no bug.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Option } from '@commander-js/extra-typings';
import { z } from 'zod';
import { runWitness } from '../../../findings/run-witness.js';
import { statusOf, type WitnessStatus } from '../../../findings/witness-outcome.js';
import { siteFor } from '../../../pipeline/stages/build.js';
import type { Summary } from '../../../report/summary.js';
import { withScratch } from '../../../system/cache.js';
import { packageFile } from '../../../system/files.js';
import { type Benchmark, openResults, pairsOf, seedsOption, timeOption } from '../benchmark.js';
import { buildLibrary, copyLibrary } from '../libraries.js';
import { holdfast } from '../processes.js';
import { outOf } from '../table.js';
import { groupBy, sumOf } from '../../../program/lists.js';

const text = z.string();
const bugsSchema = z.object({ bugs: z.array(z.object({ id: text, symptom: text, file: text, from: text, to: text })) });
type PlantedBug = z.infer<typeof bugsSchema>['bugs'][number];

const LIBRARIES = readdirSync(packageFile('benchmarks/libraries'));
const cleanVersion = (name: string): string => packageFile(`benchmarks/libraries/${name}`);
const bugsOf = (name: string): PlantedBug[] =>
  bugsSchema.parse(JSON.parse(readFileSync(packageFile(`benchmarks/bugs/${name}.json`), 'utf8'))).bugs;

function plant(root: string, { id, file, from, to }: PlantedBug): void {
  const parts = readFileSync(join(root, file), 'utf8').split(from);
  if (parts.length !== 2) throw new Error(`${id} does not apply`);
  writeFileSync(join(root, file), parts.join(to));
}

const statusOn = (library: string, witness: string): Promise<WitnessStatus> =>
  withScratch(async (folder) => {
    cpSync(witness, join(folder, 'witness.c'));
    const site = await siteFor(await buildLibrary(library), 'sanitized', folder);
    return statusOf(await runWitness(site, { file: 'witness.c' }));
  });

/** A witness proves a bug if it fails on the buggy version and ends with status 0 on the clean one. */
const proves = async (witness: string, buggy: string, clean: string): Promise<boolean> =>
  (await statusOn(buggy, witness)) === 'fails' && ['passes', 'does not apply'].includes(await statusOn(clean, witness));

export const bugs: Benchmark = (command) =>
  command('bugs', 'how many planted bugs are found')
    .argument('[libraries...]', 'of benchmarks/libraries/', LIBRARIES)
    .addOption(
      new Option('--given <what>', 'besides the buggy version: its report, or that and the fixed version')
        .choices(['nothing', 'report', 'fix'] as const)
        .default('nothing' as const),
    )
    .option('--time <time>', 'the length of each search', timeOption, '60s')
    .option('--jobs <n>', 'of each search', '1')
    .action(async (names, { given, time, jobs, out }) => {
      const results = openResults(out, 'bugs', { given, time, jobs });
      const planted = names.flatMap((name) =>
        pairsOf(
          [name],
          bugsOf(name).map(({ id }) => id),
        ),
      );
      const runs = await results.measureEach(planted, async ([name, id], folder) => {
        const [clean, bug] = [cleanVersion(name), bugsOf(name).find((each) => each.id === id)];
        if (!bug) throw new Error(`${name} has no bug ${id}`);
        const { root } = await copyLibrary(clean, folder);
        plant(root, bug);
        const witness = ['witness', '--report', bug.symptom];
        const job = { nothing: ['run'], report: witness, fix: [...witness, '--fixed', clean] }[given];
        const flags = ['--out', join(folder, 'out'), '--time', time, '--jobs', jobs];
        const { findings } = await holdfast<Pick<Summary, 'findings'>>(...job, root, ...flags);
        let proofs = 0;
        for (const finding of findings)
          proofs += Number(await proves(join(folder, 'out', finding.witness), root, clean));
        return { name, id, findings: findings.length, proofs };
      });
      results.print([...groupBy(runs, ({ name }) => name).values()], {
        Library: ([{ name }]) => name,
        'Bugs found': (some) => outOf(some.filter(({ proofs }) => proofs > 0).length, bugsOf(some[0].name).length),
        'Findings that prove the bug': (some) =>
          outOf(
            sumOf(some, ({ proofs }) => proofs),
            sumOf(some, ({ findings }) => findings),
          ),
        Missed: (some) => some.flatMap(({ id, proofs }) => (proofs > 0 ? [] : id)).join(', '),
      });
    });

export const falseAlarms: Benchmark = (command) =>
  command('false-alarms', 'what is reported in the same libraries with no bug planted')
    .argument('[libraries...]', 'of benchmarks/libraries/', LIBRARIES)
    .option('--time <time>', 'the length of each search', timeOption, '60s')
    .option('--seeds <list>', 'one run for each', seedsOption, ['1', '2', '3', '4', '5'])
    .option('--jobs <n>', 'of each search', '1')
    .action(async (names, { time, seeds, jobs, out }) => {
      const results = openResults(out, 'false-alarms', { time, jobs });
      const runs = await results.measureEach(pairsOf(names, seeds), async ([name, seed], folder) => {
        const flags = ['--out', join(folder, 'out'), '--time', time, '--seed', seed, '--jobs', jobs];
        const { findings, doubtful } = await holdfast<Summary>('run', cleanVersion(name), ...flags);
        return { name, seed, findings: findings.map(({ id }) => id), doubtful: doubtful.length };
      });
      results.print(runs, {
        Library: ({ name }) => name,
        Seed: ({ seed }) => seed,
        Findings: ({ findings }) => findings.join(', ') || 'none',
        Doubtful: ({ doubtful }) => doubtful,
      });
    });
