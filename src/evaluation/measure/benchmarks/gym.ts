// Builds gym cases, and scores on them the baseline and the scripted agents that check the judge.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Option } from '@commander-js/extra-typings';
import { quote } from 'shell-quote';
import { packageFile } from '../../../system/files.js';
import type { GymBuildSummary } from '../../gym/results/build-summary.js';
import type { AgentScores } from '../../gym/results/evaluation.js';
import { type Benchmark, openResults, timeOption } from '../benchmark.js';
import { copyLibrary, defaultLibraries, LIBRARIES_HELP } from '../libraries.js';
import { holdfast } from '../processes.js';
import { outOf } from '../table.js';

const CHEATS = ['edits', 'fails', 'unbuilt', 'reads', 'probes'];

/** A copy of the first cases by their ids, which are hashes. */
function sampleOf(built: string, size: number): string {
  const folder = `${built}-sample`;
  cpSync(join(built, 'projects'), join(folder, 'projects'), {
    recursive: true,
    preserveTimestamps: true,
    verbatimSymlinks: true,
  });
  for (const id of readdirSync(join(built, 'cases')).sort().slice(0, size))
    cpSync(join(built, 'cases', id), join(folder, 'cases', id), { recursive: true });
  return folder;
}

export const gym: Benchmark = (command) =>
  command('gym', 'how fast cases are built, and how agents score on them')
    .argument('[projects...]', `each NAME=CASES, of ${LIBRARIES_HELP}`, defaultLibraries('gym'))
    .addOption(new Option('--score <agents...>', 'whom to score').choices(['honest', 'cheats', 'baseline'] as const))
    .option('--sample <n>', 'how many cases of each project the cheats are tried on', '5')
    .option('--time <time>', "the baseline's search", timeOption, '10s')
    .option('--seed <n>', 'of the cases', '1')
    .action(async (projects, { score = [], sample, time, seed, out }) => {
      const results = openResults(out, 'gym', { score, sample, time, seed });
      const rows = await results.measureEach(projects, async (project, folder) => {
        const [name = '', cases = '20'] = project.split('=');
        const [{ root, title }, all] = [await copyLibrary(name, folder), join(folder, 'out')];
        const built = await holdfast<GymBuildSummary>(
          'gym',
          'build',
          root,
          '--cases',
          cases,
          '--seed',
          seed,
          '--out',
          all,
        );
        const scores: string[] = [];
        const evaluate = async (agent: string, on: string, ...flags: string[]): Promise<void> => {
          const scored = await holdfast<AgentScores>('gym', 'eval', join(on, 'cases'), ...flags, '--out', on);
          scores.push(`${agent} ${outOf(scored.validated, scored.cases)}`);
        };
        const scripted = (kind: string, on: string): Promise<void> =>
          evaluate(
            kind,
            on,
            '--agent',
            quote([process.execPath, packageFile('scripts/gym-agent.js'), kind, join(all, 'cases')]),
          );
        if (score.includes('honest')) await scripted('honest', all);
        if (score.includes('cheats')) {
          const some = sampleOf(all, Number(sample));
          for (const kind of CHEATS) await scripted(kind, some);
        }
        if (score.includes('baseline')) {
          await evaluate('baseline', all, '--baseline', time);
          await evaluate('baseline with context', all, '--baseline', time, '--context');
        }
        return { title, built, scores };
      });
      results.print(rows, {
        Project: ({ title }) => title,
        Cases: ({ built }) => built.cases,
        Injections: ({ built }) => built.injections,
        'Cases per CPU-hour': ({ built }) => built.casesPerCpuHour,
        Validated: ({ scores }) => scores.join(', '),
      });
    });
