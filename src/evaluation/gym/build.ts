// `holdfast gym build`: injects bugs into a project that has tests, and stores each that a test shows as a case.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { userFile } from '../../build/user-files.js';
import type { Queue } from '../../distributed/tasks.js';
import type { Client } from '../../llm/client/client.js';
import { withJob } from '../../pipeline/job.js';
import { connectModel } from '../../pipeline/model.js';
import { configure, type ProjectConfig } from '../../pipeline/stages/build.js';
import { plural } from '../../program/words.js';
import { saveSummary } from '../../store/folder.js';
import { hideFromGit } from '../../store/ignore.js';
import { checkOutputFolder } from '../../store/preflight.js';
import { openMachine } from '../../system/machine.js';
import type { Progress } from '../../system/progress.js';
import { ADAPTER_FILE, readAdapterFile } from './adapters/file.js';
import { AttemptLog } from './build/attempt-log.js';
import { openCaseExecutor } from './build/case-tasks.js';
import { traceContexts } from './build/contexts.js';
import { chooseInjectors } from './build/injectors.js';
import { candidatesFor } from './build/plan.js';
import { type CaseRequest, type GymBuildFlags, readRequest } from './build/request.js';
import { buildCases, type CaseBatch, matchingCases } from './build/scheduler.js';
import { CASES, casesIn, type StoredCase } from './cases/case.js';
import { openProject, PROJECTS, storeProject } from './cases/project.js';
import { buildSummary, type GymBuildSummary } from './results/build-summary.js';
import { saveGymReport } from './results/report.js';

interface BuildGymOptions {
  readonly folder: string;
  readonly out: string;
  readonly flags: GymBuildFlags;
  readonly progress: Progress;
  readonly queue?: Queue;
}

/** Reads the options, and fails on any mistake that can be seen before the build. */
async function resolveOptions(
  options: BuildGymOptions,
  out: string,
): Promise<{ config: ProjectConfig; request: CaseRequest; earlier: StoredCase[]; client: Client | undefined }> {
  const config = configure(options);
  const request = readRequest(options.flags, config.settings);
  const adapterFile = userFile(config.folder, ADAPTER_FILE);
  if (existsSync(adapterFile)) readAdapterFile(adapterFile);
  await checkOutputFolder(out, config.folder, 'gym');
  const earlier = casesIn(join(out, CASES));
  return { config, request, earlier, client: (await connectModel(options.flags, config.settings))?.client };
}

async function writeResults(out: string, batch: CaseBatch, shortfall: string | undefined): Promise<GymBuildSummary> {
  const cases = casesIn(batch.folder);
  const summary = buildSummary(batch, cases, shortfall);
  await saveSummary(out, summary);
  await saveGymReport(out, cases);
  return summary;
}

export function buildGym(options: BuildGymOptions): Promise<GymBuildSummary> {
  return withJob(options, async ({ out, progress }) => {
    const started = performance.now();
    const { config, request, earlier, client } = await resolveOptions(options, out);
    const machine = await openMachine(config.settings.search.jobs, 'bubblewrap');
    await hideFromGit(out, [CASES, PROJECTS]);
    const project = await storeProject(out, config, request.suite);
    const log = new AttemptLog(project, started);

    progress.status('Building the project and its tests');
    const opened = await openProject(machine, project);
    const executorFor = await openCaseExecutor(options.queue, opened, request);
    const contexts = await traceContexts(opened, progress);
    const { provenance, ...injectors } = chooseInjectors({ opened, contexts, request, client, progress });
    const setup = { ...injectors, opened, contexts, seed: config.settings.search.seed };
    const candidates = new Map(request.types.map((type) => [type.id, candidatesFor(type, contexts, request.lengths)]));

    const wanted = { ...request, depths: setup.depths };
    const made = matchingCases(earlier, project, wanted);
    if (made.length > 0) progress.note(`Going on from ${plural(made.length, 'case')} in ${join(options.out, CASES)}`);
    const [executor, folder] = [executorFor(setup), join(out, CASES)];
    const batch = { request: wanted, setup, provenance, candidates, made, executor, log, folder, progress };
    const shortfall = await buildCases(batch);
    for (const warning of client?.warnings ?? []) progress.note(warning);
    return writeResults(out, batch, shortfall);
  });
}
