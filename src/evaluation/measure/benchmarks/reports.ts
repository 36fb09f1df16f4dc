// How many of the survey's injected faults `witness` shows, given a report of each.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Option } from '@commander-js/extra-typings';
import { groupBy } from '../../../program/lists.js';
import type { WitnessSummary } from '../../../pipeline/witness/write.js';
import { BUG_TYPES } from '../../gym/bugs/all.js';
import { type Benchmark, openResults } from '../benchmark.js';
import { holdfast } from '../processes.js';
import { attributeEach } from '../survey/attribute.js';
import type { InjectedFault } from '../survey/faults.js';
import { surveyedLibraries } from '../survey/roster.js';
import { HALVES } from '../survey/split.js';
import { prepareSwitched, prepareVersion } from '../survey/versions.js';
import { outOf } from '../table.js';

/** It tells the kind of bug and the function, as a case of the gym does, and no values. */
function reportOf(fault: InjectedFault): string {
  const type = BUG_TYPES.find(({ id }) => id === fault.type);
  return `${type?.title}. ${type?.description} The bug is in ${fault.function}().`;
}

export const reports: Benchmark = (command) =>
  command('reports', "how many of the survey's injected faults `witness` shows, from a report of each")
    .addOption(new Option('--half <half>', 'of the survey').choices(HALVES).default('test' as const))
    .option('--runs <n>', 'of each search, in place of the default time')
    .option('--jobs <n>', 'of each search')
    .action(async ({ half, runs, jobs, out }) => {
      const results = openResults(out, 'reports', { runs, jobs });
      const flags = Object.entries({ runs, jobs }).flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
      const outcomes = [];
      for (const library of surveyedLibraries()[half]) {
        const name = { library, kind: 'faulty', number: 1 } as const;
        const { root, faults } = await prepareVersion(out, name);
        const measure = async ([, index]: readonly [string, number], folder: string) => {
          const fault = faults[index] as InjectedFault;
          const job = ['witness', root, '--report', reportOf(fault), '--at', `${fault.file}:${fault.line}`];
          const { findings } = await holdfast<WitnessSummary>(...job, '--out', folder, ...flags);
          const witnesses = findings.map(({ kind, happened, witness, command: shown }) => ({
            ...{ kind, happened, source: readFileSync(join(folder, witness), 'utf8') },
            needsSanitizers: shown.includes('-fsanitize'),
          }));
          const [shown] = await attributeEach(await prepareSwitched(out, name), faults, witnesses);
          return { library, isShown: shown?.fault === fault.id, isAnswered: witnesses.length > 0 };
        };
        const items = faults.map((_, index) => [library, index] as const);
        outcomes.push(...(await results.measureEach(items, measure)));
      }
      // Of the test half, only totals may be read.
      const rows = groupBy(outcomes, ({ library }) => (half === 'test' ? 'the test half' : library));
      results.print([...rows], {
        Libraries: ([name]) => name,
        'Faults shown': ([, own]) => outOf(own.filter(({ isShown }) => isShown).length, own.length),
        'Witnesses of something else': ([, own]) => own.filter((each) => each.isAnswered && !each.isShown).length,
      });
    });
