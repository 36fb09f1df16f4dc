// `holdfast gym build`: from a project with tests to cases.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { connectModel } from '../../pipeline/stages/model.js';
import type { Progress } from '../../system/progress.js';
import { endpointsFrom, type ModelFlags } from '../../llm/client/endpoint.js';
import { plural } from '../../program/words.js';
import { libraryFolder } from '../../build/discover.js';
import { type Flags, loadSettings, type Settings } from '../../build/settings.js';
import { userFile } from '../../build/user-files.js';
import { duration, flag, whole } from '../../build/values.js';
import type { Queue } from '../../distributed/tasks.js';
import { saveSummary } from '../../store/folder.js';
import { hideFromGit } from '../../store/ignore.js';
import { withOutput } from '../../store/lock.js';
import { checkOutputFolder } from '../../store/preflight.js';
import { JobError, UsageError } from '../../system/errors.js';
import { realPath } from '../../system/files.js';
import { openMachine } from '../../system/machine.js';
import { ADAPTER_FILE, readAdapterFile } from './adapters/file.js';
import { BUG_TYPES } from './bugs/all.js';
import type { BugSpecification } from './bugs/bug-type.js';
import { injectorByAgent, injectorByModel, transformerByModel } from './build/injectors.js';
import { openCaseExecutor } from './build/case-tasks.js';
import { BUCKETS, ExecutionContexts } from './build/contexts.js';
import { buildCases } from './build/scheduler.js';
import { AttemptLog } from './build/attempt-log.js';
import type { InjectionSetup } from './build/case-builder.js';
import { candidatesFor, type CaseMix } from './build/plan.js';
import { chosen, readSpecifications } from './build/specifications.js';
import { CASES, casesIn } from './cases/case.js';
import { openProject, PROJECTS, storeProject } from './cases/project.js';
import { type GymBuildSummary, buildSummary } from './results/build-summary.js';
import { saveGymReport } from './results/report.js';

export interface GymBuildFlags extends Flags, ModelFlags {
  readonly cases: string;
  readonly depth?: string;
  readonly types?: string;
  readonly lengths?: string;
  readonly suite?: string;
  readonly spec?: string;
  readonly agent?: string;
  readonly agentTime?: string;
  readonly byModel?: string;
}

export interface BuildGymOptions {
  readonly folder: string;
  readonly out: string;
  readonly flags: GymBuildFlags;
  readonly progress: Progress;
  readonly queue?: Queue;
}

interface CaseRequest extends CaseMix {
  readonly count: number;
  readonly types: readonly BugSpecification[];
  readonly byModel: readonly ('injection' | 'transformation')[];
  readonly agentSeconds: number;
}

const DEPTHS = ['1', '3', '5', '10'];
const AGENT_SECONDS = 600;

function readRequest(flags: GymBuildFlags, { llm }: Settings): CaseRequest {
  const hasModel = endpointsFrom(flags, process.env) !== undefined;
  const usual = hasModel ? ([flags.agent === undefined ? 'injection' : 'transformation'] as const) : [];
  const byModel = chosen('by-model', flags.byModel, ['injection', 'transformation'], usual);
  const isWritten = flags.agent !== undefined || byModel.includes('injection');
  const refuse = (message: string, next: string): never => {
    throw new UsageError(message, next);
  };
  if (byModel.length > 0 && !hasModel) refuse('--by-model needs a model.', 'Name one with --model.');
  if (hasModel && llm.public_only)
    refuse(
      "A model needs the project's code, and --public-only or llm.public_only forbids sending that.",
      'Leave out one of them.',
    );
  if (flags.agent?.trim() === '') refuse('--agent is empty.', 'Give a shell command.');
  if (flags.agent !== undefined && byModel.includes('injection'))
    refuse('Both an agent and a model are to inject.', 'Choose one.');
  if (flags.spec !== undefined && !isWritten)
    refuse('--spec describes bugs for a model or an agent to inject.', 'Add --model or --agent.');
  const builtIn = BUG_TYPES.map((type) => (isWritten ? { ...type, sitesIn: undefined } : type));
  const known = flags.spec === undefined ? builtIn : readSpecifications(flags.spec);
  const ids = chosen(
    'types',
    flags.types,
    known.map(({ id }) => id),
  );
  const depths = (flags.depth?.split(',') ?? DEPTHS).map((each) => flag('depth', each.trim(), whole(0, 20), 0));
  return {
    byModel,
    count: flag('cases', flags.cases, whole(1), 1),
    types: known.filter(({ id }) => ids.includes(id)),
    lengths: chosen('lengths', flags.lengths, BUCKETS),
    depths: [...new Set(depths)],
    agentSeconds: flag('agent-time', flags.agentTime, duration, AGENT_SECONDS),
  };
}

function suiteAt(given: string | undefined): string | undefined {
  const suite =
    given === undefined
      ? undefined
      : [join(given, 'suite'), given].find(
          (each) => existsSync(join(each, 'holdfast_check.h')) || existsSync(join(each, 'generated.sha256')),
        );
  if (given !== undefined && !suite)
    throw new UsageError(`--suite: there is no suite in ${given}`, 'Write one with `holdfast run`.');
  return suite && realPath(suite);
}

export const buildGym = (options: BuildGymOptions): Promise<GymBuildSummary> =>
  withOutput(options, () => build(options));

async function build({
  folder: given,
  out: wanted,
  flags,
  progress,
  queue,
}: BuildGymOptions): Promise<GymBuildSummary> {
  const [started, out, folder] = [performance.now(), realPath(wanted), libraryFolder(given)];
  const settings = loadSettings(folder, flags);
  const [asked, suite] = [readRequest(flags, settings), suiteAt(flags.suite)];
  const adapterFile = userFile(folder, ADAPTER_FILE);
  if (existsSync(adapterFile)) readAdapterFile(adapterFile);
  await checkOutputFolder(out, folder, 'gym');
  const earlier = casesIn(join(out, CASES));
  const { client } = (await connectModel(flags, settings)) ?? {};
  const machine = await openMachine(settings.search.jobs, 'bubblewrap');
  await hideFromGit(out, [CASES, PROJECTS]);
  const project = await storeProject(out, {
    folder,
    suite,
    name: settings.build.name,
    options: settings.build.options,
  });
  const log = new AttemptLog(project, () => machine.jobs, started);
  progress.status('Building the project and its tests');
  const opened = await openProject(machine, project);
  const executorFor = await openCaseExecutor(queue, opened, flags.agent !== undefined || asked.byModel.length > 0);
  progress.status('Running each test to see what it reaches');
  const contexts = await ExecutionContexts.collect(opened);
  const { tests, leftOut } = contexts.traces;
  progress.note(`${plural(tests.length, 'test')} reach ${plural(contexts.functions.length, 'function')}`);
  if (leftOut[0])
    progress.note(`Left out ${plural(leftOut.length, 'test')}, such as ${leftOut[0].id}: ${leftOut[0].reason}`);

  const modelFor = (part: CaseRequest['byModel'][number]): typeof client =>
    asked.byModel.includes(part) ? client : undefined;
  const [injecting, transforming] = [modelFor('injection'), modelFor('transformation')];
  const isParsed = contexts.routines.length > 0;
  if (!isParsed && !injecting && flags.agent === undefined)
    throw new JobError(
      'The built-in bugs are for Java, C and C++, and the project has none of those.',
      'Inject with --model or --agent.',
    );
  const isFlat = !isParsed && !transforming && flags.depth === undefined;
  if (isFlat) progress.note('Only a model can transform this language, so the cases have depth 0');
  const request = isFlat ? { ...asked, depths: [0] } : asked;
  const setup: InjectionSetup = {
    ...{ opened, contexts, seed: settings.search.seed, depths: request.depths },
    injector: flags.agent
      ? injectorByAgent(flags.agent, request.agentSeconds, opened)
      : injecting && injectorByModel(injecting, opened),
    transformer: transforming && transformerByModel(transforming, opened),
  };
  const provenance = {
    injected_by: flags.agent ? 'agent' : (injecting?.transports.strong.name ?? 'built-in'),
    transformed_by: transforming?.transports.strong.name ?? 'built-in',
  };
  const executor = executorFor(setup, request.lengths);
  log.cores = () => executor.cores;
  const candidates = new Map(request.types.map((type) => [type.id, candidatesFor(type, contexts, request.lengths)]));
  const made = earlier
    .map(({ record }) => record)
    .filter(({ repo_id, pattern_id }) => repo_id === project.id && candidates.has(pattern_id))
    .filter(
      ({ transform_depth, trace_bucket }) =>
        request.depths.includes(transform_depth) && request.lengths.some((each) => each === trace_bucket),
    );
  if (made.length > 0) progress.note(`Going on from ${plural(made.length, 'case')} in ${join(wanted, CASES)}`);
  const shortfall = await buildCases({
    setup,
    provenance,
    executor,
    request,
    log,
    candidates,
    made,
    progress,
    folder: join(out, CASES),
  });
  for (const warning of client?.warnings ?? []) progress.note(warning);

  const summary = buildSummary({
    project,
    contexts,
    log,
    candidates,
    made,
    shortfall,
    asked: request.count,
    all: casesIn(join(out, CASES)),
  });
  await saveSummary(out, summary);
  await saveGymReport(out, casesIn(join(out, CASES)));
  return summary;
}
