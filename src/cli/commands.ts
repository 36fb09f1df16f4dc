// What each command runs and prints, and its exit code. Each loads its job only when it runs, so that --help answers at once.
import { dirname } from 'node:path';
import type { HistoryOptions } from '../evaluation/bench/history.js';
import type { MutantsOptions } from '../evaluation/bench/mutants.js';
import type { EmbeddingFlags } from '../llm/client/embedder.js';
import type { ModelFlags } from '../llm/client/endpoint.js';
import type { CheckJobOptions } from '../pipeline/check.js';
import type { DiffCommandOptions } from '../pipeline/diff.js';
import type { MutationFlags } from '../pipeline/run/mutation.js';
import type { Sharing } from '../pipeline/tasks/with-queue.js';
import type { WitnessCommandOptions } from '../pipeline/witness.js';
import { plural } from '../program/words.js';
import { UsageError } from '../system/errors.js';
import type { Interruption } from './interruption.js';
import { type CommonFlags, perform, print, printNote, withDisplay } from './terminal.js';

const EXIT = { done: 0, failed: 1, impossible: 3 };

/** For a command with no progress of its own, which may yet have to wait for another job. */
const WAITING = { note: printNote };

/** For a variant of a command that has no work for a queue. */
const withoutQueue = <Flags>(flags: Flags): Flags => ({ ...flags, queue: undefined, queueWait: undefined });

const failedIfAny = (...lists: (readonly unknown[])[]): number => (lists.flat().length > 0 ? EXIT.failed : EXIT.done);

async function outputFolder({ out }: CommonFlags): Promise<string> {
  return out ?? (await import('../store/folder.js')).DEFAULT_OUT;
}

export async function runCommand(
  folder: string,
  flags: CommonFlags & ModelFlags & MutationFlags & { readonly fresh?: boolean },
  interruption: Interruption,
): Promise<number> {
  const { dryRunReport, runReport } = await import('./print/run.js');
  if (flags.dryRun) {
    const { dryRun } = await import('../pipeline/dry-run.js');
    const result = await perform({ name: 'run', folder, flags: withoutQueue(flags) }, dryRun);
    return print(flags, result, dryRunReport(result));
  }
  const { run } = await import('../pipeline/run.js');
  const summary = await perform({ name: 'run', folder, flags, interruption }, run);
  print(flags, summary, runReport(summary, folder, await outputFolder(flags)));
  return failedIfAny(summary.findings, summary.failures);
}

export async function unitCommand(
  folder: string,
  typed: CommonFlags &
    ModelFlags &
    EmbeddingFlags & { readonly focus?: string[]; readonly diff?: string | true; readonly list?: boolean },
  interruption: Interruption,
): Promise<number> {
  const flags = { ...typed, diff: typed.diff === true ? 'HEAD' : typed.diff };
  const { focalReport, unitReport } = await import('./print/unit.js');
  if (flags.list) {
    const { listFocal } = await import('../pipeline/unit/focus.js');
    const list = await perform({ name: 'unit', folder, flags: withoutQueue(flags) }, listFocal);
    return print(flags, list, focalReport(list));
  }
  const { unit, unitDryRun } = await import('../pipeline/unit.js');
  if (flags.dryRun) {
    const result = await perform({ name: 'unit', folder, flags: withoutQueue(flags) }, unitDryRun);
    return print(flags, result, (await import('./print/run.js')).dryRunReport(result));
  }
  const summary = await perform({ name: 'unit', folder, flags, interruption }, unit);
  print(flags, summary, unitReport(summary, folder, await outputFolder(flags)));
  return failedIfAny(summary.findings, summary.failures);
}

export async function diffCommand(
  base: string,
  head: string | undefined,
  flags: CommonFlags &
    Pick<DiffCommandOptions, 'baseSettings' | 'public'> & {
      readonly repo: string;
      readonly failOn: 'difference' | 'broken' | 'never';
    },
  interruption: Interruption,
): Promise<number> {
  const { diff } = await import('../pipeline/diff.js');
  const { diffReport } = await import('./print/changes.js');
  const summary = await perform(
    { name: 'diff', folder: flags.repo, flags: { ...flags, base, head }, interruption },
    diff,
  );
  print(flags, summary, diffReport(summary, await outputFolder(flags)));
  if (flags.failOn === 'never') return EXIT.done;
  if (summary.verdict === 'broken' || (summary.verdict === 'different' && flags.failOn === 'difference'))
    return EXIT.failed;
  return summary.inconclusive === undefined ? EXIT.done : EXIT.impossible;
}

export async function witnessCommand(
  folder: string,
  flags: CommonFlags & ModelFlags & Pick<WitnessCommandOptions, 'report' | 'at' | 'fixed' | 'doubtful'>,
  interruption: Interruption,
): Promise<number> {
  const { witness } = await import('../pipeline/witness.js');
  const { witnessReport } = await import('./print/changes.js');
  const summary = await perform({ name: 'witness', folder, flags, interruption }, witness);
  print(flags, summary, witnessReport(summary, await outputFolder(flags)));
  return summary.findings.length > 0 ? EXIT.done : EXIT.failed;
}

export async function checkCommand(
  folder: string,
  flags: CommonFlags & Pick<CheckJobOptions, 'suite' | 'update' | 'junit'>,
): Promise<number> {
  const { check } = await import('../pipeline/check.js');
  // Without --out, the suite is also looked for in the library's own folder.
  const result = await perform({ name: 'check', folder, flags }, (input) => check({ ...input, out: flags.out }));
  print(flags, result, (await import('./print/check.js')).checkReport(result));
  return result.failed > 0 || result.passed === 0 ? EXIT.failed : EXIT.done;
}

export async function triageCommand(
  id: string,
  flags: CommonFlags &
    Partial<Readonly<Record<'known' | 'wrong' | 'fixed', boolean>>> & { readonly why: string; readonly dir?: string },
): Promise<number> {
  const [verdict, other] = (['known', 'wrong', 'fixed'] as const).filter((each) => flags[each]);
  if (!verdict || other) throw new UsageError('A verdict is --known, --wrong or --fixed.', 'Give exactly one of them.');
  const { triage } = await import('../pipeline/triage.js');
  const result = await triage({ id, verdict, why: flags.why, out: flags.out, folder: flags.dir }, WAITING);
  return print(flags, result, (await import('./print/findings.js')).triageReport(result));
}

export async function reportCommand(flags: CommonFlags): Promise<number> {
  const { report } = await import('../pipeline/report.js');
  const { findingsReport } = await import('./print/findings.js');
  const result = await report(await outputFolder(flags), WAITING);
  return print(flags, result, findingsReport(result, dirname(result.path)).join('\n').trim());
}

export async function apiCommand(folder: string, flags: CommonFlags): Promise<number> {
  const { apiOf } = await import('../pipeline/inspect.js');
  const { describeApi } = await import('../source/api/describe.js');
  const api = await perform({ name: 'api', folder, flags }, apiOf);
  return print(flags, { format: 1, ...api, identifiers: undefined }, describeApi(api));
}

export async function contractsCommand(folder: string, flags: CommonFlags): Promise<number> {
  const { contractsOf } = await import('../pipeline/inspect.js');
  const { describeContracts } = await import('../contracts/describe.js');
  const contracts = await perform({ name: 'contracts', folder, flags }, contractsOf);
  return print(flags, { format: 1, contracts }, describeContracts(contracts));
}

export async function initCommand(folder: string, flags: CommonFlags): Promise<number> {
  const { init } = await import('../pipeline/init.js');
  const path = await perform({ name: 'init', folder, flags }, init);
  return print(flags, { format: 1, path }, `Wrote ${path}. Correct any guess in it, then run \`holdfast run\`.`);
}

export async function mcpCommand(folder: string, flags: CommonFlags, version: string): Promise<number> {
  const { serve } = await import('./mcp/server.js');
  await serve({ folder, flags, out: await outputFolder(flags), version });
  // The client has gone, so nobody is left to collect a run that is still going.
  return process.exit(EXIT.done);
}

export async function workerCommand(flags: CommonFlags, interruption: Interruption): Promise<number> {
  const { serve } = await import('./worker/serve.js');
  const onStart = (): AbortSignal => interruption.defer('Stopping. The jobs in hand go back to the queue.');
  const result = await withDisplay((progress) => serve({ flags, progress, onStart }));
  return print(flags, result, `Did ${plural(result.jobs, 'job')}.`);
}

export async function cacheCommand(
  flags: CommonFlags & { readonly clear?: boolean; readonly answers?: boolean },
): Promise<number> {
  if (flags.answers && !flags.clear) throw new UsageError('--answers is for --clear.', 'Give both, or neither.');
  const { cacheState, clearCache } = await import('../system/cache-size.js');
  if (flags.clear) await clearCache(flags.answers === true);
  const state = await cacheState();
  return print(flags, state, (await import('./print/setup.js')).cacheReport(state));
}

export async function doctorCommand(
  flags: CommonFlags & { readonly install?: boolean; readonly yes?: boolean },
): Promise<number> {
  const { doctor } = await import('../pipeline/doctor.js');
  const { installMissing, terminalInstaller } = await import('../system/install.js');
  if (flags.install) await installMissing(terminalInstaller(flags.yes === true));
  const checks = await doctor(flags.sandbox);
  print(flags, { format: 1, checks }, (await import('./print/setup.js')).doctorReport(checks));
  return checks.some(({ state }) => state === 'failure') ? EXIT.impossible : EXIT.done;
}

export async function historyCommand(
  folder: string,
  flags: CommonFlags & ModelFlags & Partial<Omit<HistoryOptions, 'folder' | 'flags' | keyof Sharing>>,
): Promise<number> {
  const { benchHistory } = await import('../evaluation/bench/history.js');
  const result = await perform({ name: 'history', folder, flags }, benchHistory);
  return print(flags, result, (await import('./print/bench.js')).historyReport(result));
}

export async function mutantsCommand(
  folder: string,
  flags: CommonFlags & Omit<MutantsOptions, 'folder' | 'flags' | keyof Sharing>,
): Promise<number> {
  const { benchMutants } = await import('../evaluation/bench/mutants.js');
  const result = await perform({ name: 'mutants', folder, flags }, (input) =>
    benchMutants({ ...input, out: flags.out }),
  );
  return print(flags, result, (await import('./print/bench.js')).mutantsReport(result));
}

export async function speedCommand(folder: string, flags: CommonFlags): Promise<number> {
  const { benchSpeed } = await import('../evaluation/bench/speed.js');
  const result = await perform({ name: 'speed', folder, flags }, benchSpeed);
  return print(flags, result, (await import('./print/bench.js')).speedReport(result));
}
