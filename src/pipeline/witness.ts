// `holdfast witness`: from a report in plain words to a short program that shows the fault.
import type { Client } from '../llm/client/client.js';
import type { ModelFlags } from '../llm/client/endpoint.js';
import { libraryFolder } from '../build/discover.js';
import { checkOutputFolder } from '../store/preflight.js';
import { UsageError } from '../system/errors.js';
import { type Job, type SearchCommandOptions, withJob } from './job.js';
import { analyze, checkContractsFile } from './stages/analyze.js';
import { connectModel } from './model.js';
import { findSide, openSide, type Side } from './diff/sides.js';
import { build, configure, type ProjectConfig } from './stages/build.js';
import { findByComparison, findByModel, findByPromises } from './witness/find.js';
import { fitting, isVague, readReport } from './witness/report.js';
import { type WitnessSummary, writeWitness } from './witness/write.js';

export interface WitnessCommandOptions extends SearchCommandOptions {
  readonly report: string;
  /** FUNCTION, FILE or FILE:LINE. */
  readonly at?: string;
  /** A revision or a folder in which the fault is mended. */
  readonly fixed?: string;
  /** Whether a doubtful witness will do, where there is no other. */
  readonly doubtful?: boolean;
  readonly flags?: SearchCommandOptions['flags'] & ModelFlags;
}

/** Reads the options, and fails on any mistake that can be seen before the build. */
async function resolveOptions(
  options: WitnessCommandOptions,
  { out, scratch }: Job,
): Promise<{ config: ProjectConfig; side: Side | undefined; client: Client | undefined }> {
  if (!/[\p{L}\p{N}]/u.test(options.report))
    throw new UsageError('--report: the report is empty.', 'Say what was called, what happened and what should have.');
  await checkOutputFolder(out, libraryFolder(options.folder), 'witness');
  const config = configure(options);
  const side =
    options.fixed === undefined ? undefined : await findSide('--fixed', options.fixed, config.folder, scratch);
  const modelAccess = await connectModel(options.flags ?? {}, config.settings);
  checkContractsFile(config);
  return { config, side, client: modelAccess?.client };
}

export function witness(options: WitnessCommandOptions): Promise<WitnessSummary> {
  const { report, at, flags, queue, onSearch, progress } = options;
  return withJob(options, async (job) => {
    const { config, side, client } = await resolveOptions(options, job);
    const excluded = side && side.folder !== config.folder ? [side.folder] : [];
    const project = await build({ ...job, config, excluded, queue });
    const subject = await analyze({ ...job, project, withProperties: side === undefined });
    const read = await readReport({ ...job, subject, report, at });
    const fixed = side && (await openSide(side, { ...job, flags, excluded, queue }));
    const input = { ...job, ...read, subject, onSearch };
    const search = await (fixed ? findByComparison({ ...input, fixed }) : findByPromises(input));

    const fit = fitting(read, search.findings, fixed !== undefined);
    const [best, doubtful] = [fit.find(({ doubt }) => !doubt), fit.filter(({ doubt }) => doubt)];
    if (best && isVague(read))
      progress.note('The report names no function, so the witness may show another fault. --at can name one.');
    const asked =
      client && !best && !search.interrupted ? await findByModel({ ...input, ...search, fixed, client }) : undefined;
    for (const warning of client?.warnings ?? []) progress.note(warning);
    const chosen = best ?? asked?.finding ?? (options.doubtful ? doubtful[0] : undefined);
    return writeWitness({ ...input, ...search, chosen, doubtful, attempts: asked?.complaints ?? [] });
  });
}
