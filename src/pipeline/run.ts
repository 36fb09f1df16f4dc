// `holdfast run`: writes a suite for a library, or extends it, and finds the library's bugs.
import { join } from 'node:path';
import { libraryFolder } from '../build/discover.js';
import type { TriageRequest } from '../findings/triage.js';
import type { ModelFlags } from '../llm/client/endpoint.js';
import { listsOf } from '../store/finding-record.js';
import { saveFindings } from '../store/findings.js';
import { checkOutputFolder } from '../store/preflight.js';
import { refuseForeignSuite } from '../store/suite.js';
import { lazyInternalBuild } from './check/inside.js';
import { type SearchCommandOptions, withJob } from './job.js';
import { resume } from './run/resume.js';
import { analyze, checkContractsFile, checkPropertyNames } from './stages/analyze.js';
import { type ModelAccess, connectModel, withSubmissions } from './model.js';
import { build, configure, openSites, type ProjectConfig } from './stages/build.js';
import { parseHoldOut, type MutationFlags } from './run/mutation.js';
import { searchWhole } from './stages/search.js';
import { selectTests } from './stages/select.js';
import { listedFindings, type Summary } from '../report/summary.js';
import { triageSearch } from './stages/triage.js';
import { verifySuite } from './stages/verify.js';
import { writeRun } from './stages/write.js';

export interface RunJobOptions extends SearchCommandOptions {
  readonly flags?: SearchCommandOptions['flags'] & ModelFlags & MutationFlags;
  /** Starts from nothing, and replaces the suite in `out` instead of extending it. */
  readonly fresh?: boolean;
  /** Takes the place of the model that the flags name, as a coding agent does. */
  readonly modelAccess?: ModelAccess;
}

/** Reads the options, and fails on any mistake that can be seen before the build. */
async function resolveOptions(
  options: RunJobOptions,
  out: string,
): Promise<{ config: ProjectConfig; modelAccess: ModelAccess | undefined }> {
  const { flags = {} } = options;
  await checkOutputFolder(out, libraryFolder(options.folder), 'run');
  refuseForeignSuite(join(out, 'suite'));
  const config = configure(options);
  parseHoldOut(flags);
  const modelAccess =
    options.modelAccess ?? withSubmissions(await connectModel(flags, config.settings), out, config.settings);
  checkContractsFile(config);
  checkPropertyNames(config);
  return { config, modelAccess };
}

/** Tests are selected before triage, which then takes out those that would pin what a finding says is wrong. */
export function run(options: RunJobOptions): Promise<Summary> {
  const { queue, onSearch, fresh: isFresh = false, flags: mutationFlags = {} } = options;
  const inside = lazyInternalBuild(options);
  return withJob(options, async (job) => {
    const { config, modelAccess } = await resolveOptions(options, job.out);
    const project = await build({ ...job, config, queue });
    const subject = await analyze({ ...job, project, withProperties: true });
    const start = await resume({ ...job, subject, isFresh, mutationFlags, inside });
    const search = await searchWhole({ ...job, ...start, subject, modelAccess, onSearch });
    const selected = await selectTests({ ...job, ...start, ...search, subject });
    const interrupted = search.signal?.aborted ?? false;
    const triaged = await triageSearch({ ...job, ...start, ...search, ...selected, subject, inside, interrupted });
    const verified = await verifySuite({ ...job, ...start, ...search, ...selected, ...triaged, subject, interrupted });
    return writeRun({ ...job, ...start, ...search, ...triaged, ...verified, subject, interrupted });
  });
}

/** The findings that a run would give, without the time that its suite takes. */
export function findBugs(options: RunJobOptions & Pick<TriageRequest, 'onJudged'>): Promise<Pick<Summary, 'findings'>> {
  const { queue, onSearch, onJudged, flags = {} } = options;
  const inside = lazyInternalBuild(options);
  return withJob(options, async (job) => {
    const config = configure(options);
    const modelAccess = await connectModel(flags, config.settings);
    checkContractsFile(config);
    const project = await build({ ...job, config, queue });
    const subject = await analyze({ ...job, project, withProperties: true });
    const sites = await openSites(subject, job.scratch, job.progress);
    const search = await searchWhole({ ...job, subject, sites, modelAccess, onSearch });
    const input = { ...job, ...search, subject, sites, inside };
    const { record } = await triageSearch({ ...input, drafts: [], interrupted: false, mines: false, onJudged });
    await saveFindings(job.out, record);
    return { findings: listedFindings(listsOf(record)).findings };
  });
}
