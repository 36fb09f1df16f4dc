// Each command loads its job only when it runs, so that --help answers at once.
import { dirname } from 'node:path';
import type { HistoryOptions } from '../evaluation/bench/history.js';
import type { MutantsOptions } from '../evaluation/bench/mutants.js';
import type { CheckOptions } from '../pipeline/check.js';
import type { DiffOptions } from '../pipeline/diff.js';
import type { MutationFlags } from '../pipeline/stages/mutation.js';
import type { QueueFlags, Sharing } from '../pipeline/tasks/with-queue.js';
import type { WitnessOptions } from '../pipeline/witness.js';
import type { EmbeddingFlags } from '../llm/client/embedder.js';
import type { ModelFlags } from '../llm/client/endpoint.js';
import { plural } from '../program/words.js';
import type { Flags } from '../build/settings.js';
import { UsageError } from '../system/errors.js';
import type { Interruption } from './interruption.js';
import { withDisplay, withProgress, withWorkers } from './progress.js';

interface Common extends QueueFlags {
  readonly json?: boolean;
}

type Alone = Omit<Common, 'queue'>;

const EXIT = { done: 0, failed: 1, impossible: 3 };
const reports = (): Promise<typeof import('./reports.js')> => import('./reports.js');

/** For a command with no progress of its own, which may yet have to wait for another job. */
const WAITING = { note: (line: string): void => void process.stderr.write(`${line}\n`) };

function print({ json }: Common, result: unknown, text: string): number {
  process.stdout.write(`${json ? JSON.stringify(result, null, 2) : text}\n`);
  return EXIT.done;
}

export async function runCommand(
  folder: string,
  flags: Common & ModelFlags & MutationFlags & { readonly out?: string; readonly fresh?: boolean },
  interruption: Interruption,
): Promise<number> {
  const [{ run }, { DEFAULT_OUT }] = await Promise.all([import('../pipeline/run.js'), import('../store/folder.js')]);
  const out = flags.out ?? DEFAULT_OUT;
  if (flags.dryRun) {
    const { dryRun } = await import('../pipeline/dry-run.js');
    const result = await withProgress((progress) => dryRun({ folder, flags, progress }));
    return print(flags, result, (await reports()).dryRunReport(result));
  }
  const summary = await withWorkers(['run', folder], flags, (sharing) =>
    run({ ...sharing, folder, flags, out, fresh: flags.fresh, onSearch: () => interruption.defer() }),
  );
  print(flags, summary, (await reports()).runReport(summary, folder, out, out === DEFAULT_OUT));
  return summary.findings.length + summary.failures.length > 0 ? EXIT.failed : EXIT.done;
}

export async function unitCommand(
  folder: string,
  flags: Common &
    ModelFlags &
    EmbeddingFlags & {
      readonly focus?: string[];
      readonly diff?: string | true;
      readonly list?: boolean;
      readonly out?: string;
    },
  interruption: Interruption,
): Promise<number> {
  const [{ unit, unitDryRun }, { listFocal }, { DEFAULT_OUT }, { focalReport, unitReport }] = await Promise.all([
    import('../pipeline/unit.js'),
    import('../pipeline/unit/focus.js'),
    import('../store/folder.js'),
    import('./unit-reports.js'),
  ]);
  const { focus, out = DEFAULT_OUT } = flags;
  const options = { folder, flags, focus, out, diff: flags.diff === true ? 'HEAD' : flags.diff };
  if (flags.list) {
    const list = await withProgress((progress) => listFocal({ ...options, progress }));
    return print(flags, list, focalReport(list));
  }
  if (flags.dryRun) {
    const result = await withProgress((progress) => unitDryRun({ ...options, progress }));
    return print(flags, result, (await reports()).dryRunReport(result));
  }
  const summary = await withWorkers(['unit', folder], flags, (sharing) =>
    unit({ ...options, ...sharing, onSearch: () => interruption.defer() }),
  );
  print(flags, summary, unitReport(summary, folder, out, out === DEFAULT_OUT));
  return summary.findings.length + summary.failures.length > 0 ? EXIT.failed : EXIT.done;
}

export async function diffCommand(
  base: string,
  head: string | undefined,
  flags: Common &
    Pick<DiffOptions, 'baseSettings' | 'public'> & {
      readonly repo: string;
      readonly out?: string;
      readonly failOn: 'difference' | 'broken' | 'never';
    },
  interruption: Interruption,
): Promise<number> {
  const [{ diff }, { DEFAULT_OUT }, { diffReport }] = await Promise.all([
    import('../pipeline/diff.js'),
    import('../store/folder.js'),
    import('./change-reports.js'),
  ]);
  const out = flags.out ?? DEFAULT_OUT;
  const summary = await withWorkers(['diff', flags.repo], flags, (sharing) =>
    diff({ ...flags, ...sharing, base, head, folder: flags.repo, flags, out, onSearch: () => interruption.defer() }),
  );
  print(flags, summary, diffReport(summary, out));
  if (flags.failOn === 'never') return EXIT.done;
  if (summary.verdict === 'broken' || (summary.verdict === 'different' && flags.failOn === 'difference'))
    return EXIT.failed;
  return summary.inconclusive === undefined ? EXIT.done : EXIT.impossible;
}

export async function witnessCommand(
  folder: string,
  flags: Common & ModelFlags & Pick<WitnessOptions, 'report' | 'at' | 'fixed' | 'doubtful'> & { readonly out?: string },
  interruption: Interruption,
): Promise<number> {
  const [{ witness }, { DEFAULT_OUT }, { witnessReport }] = await Promise.all([
    import('../pipeline/witness.js'),
    import('../store/folder.js'),
    import('./change-reports.js'),
  ]);
  const { report, at, fixed, doubtful, out = DEFAULT_OUT } = flags;
  const summary = await withWorkers(['witness', folder], flags, (sharing) =>
    witness({ ...sharing, folder, report, at, fixed, doubtful, flags, out, onSearch: () => interruption.defer() }),
  );
  print(flags, summary, witnessReport(summary, out));
  return summary.findings.length > 0 ? EXIT.done : EXIT.failed;
}

export async function historyCommand(
  folder: string,
  flags: Common & ModelFlags & Partial<Omit<HistoryOptions, 'folder' | 'flags' | keyof Sharing>>,
): Promise<number> {
  const [{ benchHistory }, { DEFAULT_OUT }, { historyReport }] = await Promise.all([
    import('../evaluation/bench/history.js'),
    import('../store/folder.js'),
    import('./bench-reports.js'),
  ]);
  const result = await withWorkers(['history', folder], flags, (sharing) =>
    benchHistory({ ...flags, ...sharing, folder, flags, out: flags.out ?? DEFAULT_OUT }),
  );
  return print(flags, result, historyReport(result));
}

export async function triageCommand(
  id: string,
  flags: Common & {
    readonly known?: boolean;
    readonly wrong?: boolean;
    readonly fixed?: boolean;
    readonly why: string;
    readonly out?: string;
    readonly dir?: string;
  },
): Promise<number> {
  const [verdict, other] = (['known', 'wrong', 'fixed'] as const).filter((each) => flags[each]);
  if (!verdict || other) throw new UsageError('A verdict is --known, --wrong or --fixed.', 'Give exactly one of them.');
  const { triage } = await import('../pipeline/triage.js');
  const result = await triage(
    {
      id,
      verdict,
      why: flags.why,
      out: flags.out,
      folder: flags.dir,
    },
    WAITING,
  );
  return print(flags, result, (await reports()).triageReport(result));
}

export async function reportCommand(flags: Common & { readonly out?: string }): Promise<number> {
  const [{ report }, { listedFindings }] = await Promise.all([
    import('../pipeline/triage.js'),
    import('../report/summary.js'),
  ]);
  const { path, lists: stored } = await report(flags.out, WAITING);
  const lists = listedFindings(stored);
  return print(
    flags,
    { format: 1, path, ...lists },
    (await reports()).findingsReport(lists, dirname(path)).join('\n').trim(),
  );
}

export async function checkCommand(
  folder: string,
  flags: Alone & Pick<CheckOptions, 'suite' | 'out' | 'update' | 'junit'>,
): Promise<number> {
  const { check } = await import('../pipeline/check.js');
  const result = await withProgress((progress) => check({ ...flags, folder, flags, progress }));
  print(flags, result, (await import('./check-report.js')).checkReport(result));
  return result.failed > 0 || result.passed === 0 ? EXIT.failed : EXIT.done;
}

export async function apiCommand(folder: string, flags: Common): Promise<number> {
  const [{ apiOf }, { describeApi }] = await Promise.all([
    import('../pipeline/inspect.js'),
    import('../source/api/describe.js'),
  ]);
  const api = await withProgress((progress) => apiOf({ folder, flags, progress }));
  return print(flags, { format: 1, ...api, identifiers: undefined }, describeApi(api));
}

export async function contractsCommand(folder: string, flags: Common): Promise<number> {
  const [{ contractsOf }, { describeContracts }] = await Promise.all([
    import('../pipeline/inspect.js'),
    import('../contracts/describe.js'),
  ]);
  const contracts = await withProgress((progress) => contractsOf({ folder, flags, progress }));
  return print(flags, { format: 1, contracts }, describeContracts(contracts));
}

export async function initCommand(folder: string, flags: Common): Promise<number> {
  const { init } = await import('../pipeline/init.js');
  const path = await withProgress((progress) => init({ folder, flags, progress }));
  return print(flags, { format: 1, path }, `Wrote ${path}. Correct any guess in it, then run \`holdfast run\`.`);
}

export async function mcpCommand(
  folder: string,
  flags: Flags & { readonly out?: string },
  version: string,
): Promise<number> {
  const [{ serve }, { DEFAULT_OUT }] = await Promise.all([import('./mcp/server.js'), import('../store/folder.js')]);
  await serve({ folder, flags, out: flags.out ?? DEFAULT_OUT, version });
  // The client has gone, so nobody is left to collect a run that is still going.
  return process.exit(EXIT.done);
}

export async function mutantsCommand(
  folder: string,
  flags: Common & Omit<MutantsOptions, 'folder' | 'flags' | keyof Sharing>,
): Promise<number> {
  const [{ benchMutants }, { mutantsReport }] = await Promise.all([
    import('../evaluation/bench/mutants.js'),
    import('./bench-reports.js'),
  ]);
  const result = await withWorkers(['mutants', folder], flags, (sharing) =>
    benchMutants({ ...flags, ...sharing, folder, flags }),
  );
  return print(flags, result, mutantsReport(result));
}

export async function speedCommand(folder: string, flags: Common): Promise<number> {
  const { benchSpeed } = await import('../evaluation/bench/speed.js');
  const result = await withProgress((progress) => benchSpeed({ folder, flags, progress }));
  return print(flags, result, (await import('./bench-reports.js')).speedReport(result));
}

export async function workerCommand(flags: Common, interruption: Interruption): Promise<number> {
  const { serve } = await import('./worker/serve.js');
  const onStart = (): AbortSignal => interruption.defer('Stopping. The jobs in hand go back to the queue.');
  const result = await withDisplay((progress) => serve({ flags, progress, onStart }));
  return print(flags, result, `Did ${plural(result.jobs, 'job')}.`);
}

export async function cacheCommand(
  flags: Common & { readonly clear?: boolean; readonly answers?: boolean },
): Promise<number> {
  if (flags.answers && !flags.clear) throw new UsageError('--answers is for --clear.', 'Give both, or neither.');
  const { cacheState, clearCache } = await import('../system/cache-size.js');
  if (flags.clear) await clearCache(flags.answers === true);
  const state = await cacheState();
  return print(flags, state, (await reports()).cacheReport(state));
}

export async function doctorCommand(
  flags: Common & { readonly install?: boolean; readonly yes?: boolean },
): Promise<number> {
  const [{ doctor }, { installMissing, terminalInstaller }] = await Promise.all([
    import('../pipeline/doctor.js'),
    import('../system/install.js'),
  ]);
  if (flags.install) await installMissing(terminalInstaller(flags.yes === true));
  const checks = await doctor(flags.sandbox);
  print(flags, { format: 1, checks }, (await reports()).doctorReport(checks));
  return checks.some(({ state }) => state === 'failure') ? EXIT.impossible : EXIT.done;
}
