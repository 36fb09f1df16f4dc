// What the benchmarks print for a person to read.
import type { HistoryResult } from '../../evaluation/bench/history.js';
import type { MutantsResult } from '../../evaluation/bench/mutants.js';
import type { Throughput, SpeedResult } from '../../evaluation/bench/speed.js';
import { plural, printable } from '../../program/words.js';
import { percent, wholePercent } from './text.js';

const MOST_SURVIVORS = 12;

export function historyReport({ set, rates, bugs }: HistoryResult): string {
  return [
    '',
    `${plural(bugs.length, 'bug')}${set === 'development' ? ', a development set' : ''}`,
    ...Object.entries(rates).flatMap(([measure, { successes, trials, interval, against }]) => [
      `${measure.padEnd(12)}${successes} of ${trials}: ${wholePercent(successes / trials)}, with a 95% interval of ${interval.map(wholePercent).join(' to ')}`,
      ...(against
        ? [
            `${''.padEnd(12)}${against.own} against ${against.successes} of the ${against.trials} that both have: p = ${against.p.toPrecision(2)} by Fisher's exact test`,
          ]
        : []),
    ]),
  ].join('\n');
}

export function mutantsReport({
  mutants,
  tried,
  killed,
  interval,
  operators,
  tests,
  failing,
  survivors,
}: MutantsResult): string {
  return [
    '',
    `${plural(tests, 'test')} killed ${killed} of ${plural(tried, 'mutant')}: ${percent({ covered: killed, total: tried })}${tried < mutants ? `, with a 95% interval of ${interval.map(wholePercent).join(' to ')} for all ${mutants}` : ''}`,
    ...Object.entries(operators).map(([name, score]) => `  ${name.padEnd(12)}${score.killed} of ${score.tried}`),
    ...(failing.length > 0 ? [`Left out, since they fail with no mutant: ${failing.join(', ')}`] : []),
    ...survivors
      .slice(0, MOST_SURVIVORS)
      .map(
        ({ file, line, original, replacement, fate }) =>
          `${file}:${line}: ${fate}: ${original} -> ${replacement || 'nothing'}`,
      ),
    ...(survivors.length > MOST_SURVIVORS ? ['--json lists the other survivors.'] : []),
  ]
    .map(printable)
    .join('\n');
}

export function speedReport(result: SpeedResult): string {
  const { interpreted, compiled, ratio, unchecked, checkingRatio, edges, branches, libFuzzer, scaling } = result;
  const row = (name: string, { perCpuSecond, sequences, cpuSeconds }: Throughput): string =>
    `${name.padEnd(24)}${perCpuSecond.toFixed(1).padStart(9)} sequences per CPU-second (${sequences} in ${cpuSeconds.toFixed(1)} s)`;
  return [
    row('Holdfast', interpreted),
    row('Compile, link and run', compiled),
    `Ratio: ${ratio.toFixed(0)} times`,
    row('Without checking', unchecked),
    `Checking contracts leaves ${(100 * checkingRatio).toFixed(0)}% of that speed, and reaches ${edges.checked} edges against ${edges.unchecked}`,
    ...(libFuzzer
      ? [
          `${'libFuzzer'.padEnd(24)}${libFuzzer.perCpuSecond.toFixed(1).padStart(9)} executions per CPU-second (${libFuzzer.executions} in ${libFuzzer.cpuSeconds.toFixed(1)} s, ${plural(libFuzzer.restarts, 'restart')})`,
          `Branches: ${percent(branches)} by Holdfast's tests, ${percent(libFuzzer.branches)} by libFuzzer on ${libFuzzer.function}`,
        ]
      : [
          'libFuzzer was not run: the search found no function that takes a buffer or string of input',
          `Branches: ${percent(branches)} by Holdfast's tests`,
        ]),
    `Scaling: ${scaling.ratio.toFixed(2)} times as many sequences with ${plural(scaling.jobs, 'worker')} as with one on one core (${scaling.all} against ${scaling.one})`,
  ].join('\n');
}
