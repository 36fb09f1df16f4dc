// `npm run measure -- BENCHMARK`: takes the figures of docs/measurements.md. It is run by hand, and is not in the package.
import { Command } from '@commander-js/extra-typings';
import { type Benchmark, commandOn } from './benchmark.js';
import { bugs, falseAlarms } from './benchmarks/bugs.js';
import { coverage } from './benchmarks/coverage.js';
import { firstRun } from './benchmarks/first-run.js';
import { gym } from './benchmarks/gym.js';
import { kills } from './benchmarks/kills.js';
import { portable } from './benchmarks/portable.js';
import { queueGym, queueKills, queueSearch } from './benchmarks/queue.js';
import { reports } from './benchmarks/reports.js';
import { scale } from './benchmarks/scale.js';
import { survey } from './benchmarks/survey.js';
import { units } from './benchmarks/units.js';

const BENCHMARKS: readonly Benchmark[] = [
  ...[survey, reports, bugs, falseAlarms, coverage, firstRun, units, gym],
  ...[portable, scale, kills, queueSearch, queueGym, queueKills],
];

const program = new Command('npm run measure --').description(
  'Measures Holdfast and prints a Markdown table. Started again, it goes on where it stopped.',
);
for (const benchmark of BENCHMARKS) benchmark(commandOn(program));
await program.parseAsync();
