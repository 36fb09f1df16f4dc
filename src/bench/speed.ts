import { dirname, join } from 'node:path';
import { quote } from 'shell-quote';
import { printProgram, supportFiles } from '../emit/suite.js';
import { type Opening, openSubject, planFor, type Subject } from '../jobs/open.js';
import type { Model } from '../program/model.js';
import type { Sequence } from '../program/sequence.js';
import { buildVariant, runTool } from '../project/variants.js';
import { userFlags } from '../runner/harness.js';
import { search } from '../search/search.js';
import { withScratch } from '../system/cache.js';
import { firstError } from '../system/diagnostics.js';
import { JobError } from '../system/errors.js';
import { readBytes, writeFiles } from '../system/files.js';

export interface Rate {
  readonly sequences: number;
  readonly cpuSeconds: number;
  readonly perCpuSecond: number;
}

export interface SpeedResult {
  readonly format: 1;
  readonly interpreted: Rate;
  readonly compiled: Rate;
  readonly ratio: number;
  /** The same search with no promise judged and no relation tested, and the share of its speed that the usual one has. */
  readonly unchecked: Rate;
  readonly checkingRatio: number;
  readonly edges: { readonly checked: number; readonly unchecked: number };
}

const BASELINE_SAMPLE = 40;

const rateOf = (sequences: number, cpuSeconds: number): Rate => ({
  sequences,
  cpuSeconds,
  perCpuSecond: sequences / cpuSeconds,
});

/** Adds up what the shell's `times` printed. A sandbox does not pass its processes' CPU time up to its parent. */
function cpuSecondsIn(times: string): number {
  return [...times.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
    (sum, [, minutes, seconds]) => sum + 60 * Number(minutes) + Number(seconds),
    0,
  );
}

/** The whole search as `run` does it. Learning, generating and keeping count towards its time, but only proposed sequences are counted. */
async function interpret(
  subject: Subject,
  folder: string,
  checks: boolean,
): Promise<{ rate: Rate; model: Model; sample: Sequence[]; edges: number }> {
  const { harness, machine } = subject;
  const times = join(folder, `times-${checks}`);
  const command = ['sh', '-c', '"$0"; times >> "$1"', harness.program, times];
  const launch = machine.sandbox.launch({ command, read: [dirname(harness.program)], write: [folder] });
  const bare = subject.model.with(
    Object.fromEntries(subject.model.callables.map(({ name, contract }) => [name, { ...contract, ensures: [] }])),
  );
  const before = process.cpuUsage();
  const { run, model, corpus } = await search(checks ? subject.model : bare, {
    ...planFor(subject),
    attacks: checks,
    harness: { ...harness, launch },
  });
  const { user, system } = process.cpuUsage(before);
  const sample = corpus.entries
    .filter((_, index) => index % Math.ceil(corpus.entries.length / BASELINE_SAMPLE) === 0)
    .map(({ sequence }) => sequence);
  return {
    rate: rateOf(run, (user + system) / 1e6 + cpuSecondsIn(readBytes(times))),
    model,
    sample,
    edges: corpus.edgeCount,
  };
}

/** Each sequence as a C program of its own: compiled unoptimised with the same sanitizers, linked by lld to the built library, and run. */
async function compile(
  { machine, library }: Subject,
  model: Model,
  sample: readonly Sequence[],
  folder: string,
): Promise<Rate> {
  const { compiler, flags, link } = await buildVariant(machine, library, 'sanitized');
  const programs = sample.map((sequence, index): [string, string] => {
    const test = { kind: 'sequence', id: '', sequence, focus: 0, observers: [], invariants: [] } as const;
    return [`${index}.c`, printProgram(model, library, `${index}.c`, [test]).text];
  });
  const commands = programs.map(
    ([file]) =>
      `${quote([compiler, '-w', ...userFlags(library), ...flags, file, '-o', 'program', ...link])}\n./program >/dev/null 2>&1 || true\n`,
  );
  await writeFiles(folder, {
    ...supportFiles(),
    ...Object.fromEntries(programs),
    'baseline.sh': `set -e\n${commands.join('')}times\n`,
  });
  const { ok, stdout, output } = await runTool(machine, library, folder, ['sh', 'baseline.sh']);
  if (!ok) throw new JobError(`The baseline does not build: ${firstError(output)}`, 'Try another --seed.');
  return rateOf(programs.length, cpuSecondsIn(stdout));
}

export function benchSpeed(opening: Opening): Promise<SpeedResult> {
  return withScratch(async (folder) => {
    const subject = await openSubject(opening);
    opening.progress.status('Searching');
    const { rate: interpreted, model, sample, edges } = await interpret(subject, folder, true);
    opening.progress.status('Searching without checking contracts');
    const bare = await interpret(subject, folder, false);
    if (sample.length === 0)
      throw new JobError(
        'The search found no valid sequence to compare with.',
        '`holdfast contracts` shows what was learned of each function.',
      );
    opening.progress.status('Compiling and running sequences one at a time');
    const compiled = await compile(subject, model, sample, folder);
    return {
      format: 1,
      interpreted,
      compiled,
      ratio: interpreted.perCpuSecond / compiled.perCpuSecond,
      unchecked: bare.rate,
      checkingRatio: interpreted.perCpuSecond / bare.rate.perCpuSecond,
      edges: { checked: edges, unchecked: bare.edges },
    };
  });
}
