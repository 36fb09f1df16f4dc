// `holdfast gym eval`: scores one agent, in one setting, on a folder of cases.
import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import { duration, flag, whole } from '../../build/values.js';
import { adapted, type Executor, eachInTurn, localExecutor, type Queue } from '../../distributed/tasks.js';
import { withJob } from '../../pipeline/job.js';
import { plural } from '../../program/words.js';
import { saveSummary } from '../../store/folder.js';
import { hideFromGit } from '../../store/ignore.js';
import { checkOutputFolder } from '../../store/preflight.js';
import { UsageError } from '../../system/errors.js';
import { realPath } from '../../system/files.js';
import { type Machine, openMachine } from '../../system/machine.js';
import type { Progress } from '../../system/progress.js';
import type { StoredProject } from './adapters/adapter.js';
import { findCases, type GymCase, loadCase, type StoredCase } from './cases/case.js';
import { loadProject, openProject } from './cases/project.js';
import { sendProject } from './cases/remote-project.js';
import { CHECK_TASKS, remoteChecker } from './judge/check-tasks.js';
import { localChecker } from './judge/judge.js';
import { baselineCommand, scoreAgentOn } from './judge/score-agent.js';
import {
  type AgentScores,
  type AgentSetting,
  allScores,
  type Evaluation,
  EvaluationStore,
  type ScoredCase,
  scoresOf,
} from './results/evaluation.js';
import { patchesByDepth } from './results/groups.js';
import { saveGymReport } from './results/report.js';

export interface EvalFlags {
  readonly agent?: string;
  /** The time that it searches, or true for the usual. */
  readonly baseline?: string | true;
  readonly context?: boolean;
  readonly time?: string;
  readonly attempts?: string;
  readonly jobs?: string;
}

interface EvalOptions {
  readonly cases: string;
  readonly out: string;
  readonly flags: EvalFlags;
  readonly progress: Progress;
  readonly queue?: Queue;
}

export interface EvalSummary extends AgentScores {
  readonly format: 1;
  readonly gym: 'eval';
  /** From the output folder: the agent's tests and output for each case. */
  readonly folder: string;
  readonly results: Evaluation['results'];
  /** Every agent and setting that has been scored on these cases, into this output folder. */
  readonly settings: readonly AgentScores[];
  readonly patches: ReturnType<typeof patchesByDepth>;
}

interface AgentChoice {
  readonly command: string;
  readonly setting: AgentSetting;
}

interface ProjectCases {
  readonly project: StoredProject;
  readonly cases: readonly StoredCase[];
}

const AGENT_SECONDS = 600;
const SEARCH_SECONDS = 60;

function readAgent({ agent, baseline, context = false, time, attempts }: EvalFlags): AgentChoice {
  if ((agent === undefined) === (baseline === undefined) || agent?.trim() === '')
    throw new UsageError('There must be one agent to score.', 'Give either --agent COMMAND or --baseline.');
  const search = flag('baseline', baseline === true ? undefined : baseline, duration, SEARCH_SECONDS);
  return {
    command: agent ?? baselineCommand(search),
    setting: {
      context,
      agent: agent ?? `holdfast witness --time ${search}s`,
      seconds: flag('time', time, duration, AGENT_SECONDS + (agent ? 0 : search)),
      attempts: flag('attempts', attempts, whole(1, 100), 1),
    },
  };
}

function forBaseline(cases: readonly StoredCase[], progress: Progress): StoredCase[] {
  const native = cases.filter(({ record }) => record.language === 'c' || record.language === 'c++');
  if (native.length === 0)
    throw new UsageError('The baseline is for C and C++, and no case is in those.', 'Name an agent with --agent.');
  if (native.length < cases.length)
    progress.note(`Left out ${plural(cases.length - native.length, 'case')} in other languages`);
  return native;
}

/** Loads every case once, so that a damaged one is refused before any agent runs. `home` holds projects/. */
function loadProjects(home: string, all: readonly StoredCase[]): ProjectCases[] {
  return [...new Set(all.map(({ record }) => record.repo_id))].map((id) => {
    const [project, cases] = [loadProject(home, id), all.filter(({ record }) => record.repo_id === id)];
    for (const each of cases) loadCase(each, project.root);
    return { project, cases };
  });
}

/** With a queue, the agent still runs here, where its keys and the whole project are. The workers judge what it wrote. */
async function openExecutor(
  machine: Machine,
  project: StoredProject,
  choice: AgentChoice,
  queue: Queue | undefined,
): Promise<Executor<GymCase, ScoredCase>> {
  const opened = await openProject(machine, project);
  const agent = { ...choice, inTurn: pLimit(machine.jobs) };
  if (!queue)
    return localExecutor({ run: (each) => scoreAgentOn(opened, each, agent, localChecker(opened)) }, machine.jobs);
  const { remote, withheld } = await sendProject(queue, opened);
  const workers = queue.executor(CHECK_TASKS, remote);
  const checker = remoteChecker(workers, opened, withheld);
  return adapted(workers, (each) => scoreAgentOn(opened, each, agent, checker), machine.jobs);
}

/** Scores each case that has no result in the store yet. */
async function scoreCases(
  projects: readonly ProjectCases[],
  store: EvaluationStore,
  executorFor: (project: StoredProject) => Promise<Executor<GymCase, ScoredCase>>,
  progress: Progress,
): Promise<void> {
  const [{ results }, total] = [store, projects.flatMap(({ cases }) => cases).length];
  for (const { project, cases } of projects) {
    const left = cases.filter(({ record }) => !results.has(record.case_id));
    if (left.length === 0) continue;
    progress.status(`Building ${project.name}`);
    const executor = await executorFor(project);
    await eachInTurn(executor, left, async (stored) => {
      const validated = [...results.values()].filter(({ outcome }) => outcome === 'validated').length;
      progress.status(`Scoring: ${results.size} of ${plural(total, 'case')}, ${validated} validated`);
      await store.add(stored.record.case_id, await executor.run(loadCase(stored, project.root)));
    });
  }
}

export function evaluate(options: EvalOptions): Promise<EvalSummary> {
  const { flags, queue } = options;
  return withJob(options, async ({ out, progress }) => {
    const [agent, found] = [readAgent(flags), findCases(realPath(options.cases))];
    const jobs = flag('jobs', flags.jobs, whole(1, 1024), availableParallelism());
    const cases = flags.baseline === undefined ? found.cases : forBaseline(found.cases, progress);
    const [projects, records] = [loadProjects(dirname(found.folder), cases), found.cases.map(({ record }) => record)];
    await checkOutputFolder(out, undefined, 'gym');
    // Damaged results of another agent should not come to light only at the end.
    allScores(out, records);
    const store = new EvaluationStore(out, agent.setting, found.folder);
    if (store.results.size > 0) progress.note(`Going on after ${plural(store.results.size, 'case')}`);
    const machine = await openMachine(jobs, 'bubblewrap');
    await hideFromGit(out, [store.folder]);

    await scoreCases(projects, store, (project) => openExecutor(machine, project, agent, queue), progress);

    const evaluation = await store.save(true);
    const summary: EvalSummary = {
      ...{ format: 1, gym: 'eval', ...scoresOf(evaluation, records), folder: store.folder },
      settings: allScores(out, records),
      patches: patchesByDepth(cases),
      results: evaluation.results,
    };
    await saveSummary(out, summary);
    await saveGymReport(out, found.cases);
    return summary;
  });
}
