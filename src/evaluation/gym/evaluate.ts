// `holdfast gym eval`: scores one agent, in one setting, on a folder of cases.
import { rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import type { Progress } from '../../system/progress.js';
import { contentId } from '../../program/content-id.js';
import { plural } from '../../program/words.js';
import { duration, flag, whole } from '../../build/values.js';
import { adapted, type Executor, eachInTurn, localExecutor, type Queue } from '../../distributed/tasks.js';
import { saveSummary } from '../../store/folder.js';
import { hideFromGit } from '../../store/ignore.js';
import { asJson } from '../../store/json.js';
import { withOutput } from '../../store/lock.js';
import { checkOutputFolder } from '../../store/preflight.js';
import { UsageError } from '../../system/errors.js';
import { realPath, syncTree, writeAtomically, writeFiles } from '../../system/files.js';
import { type Machine, openMachine } from '../../system/machine.js';
import type { StoredProject } from './adapters/adapter.js';
import { type GymCase, findCases, loadCase, type StoredCase } from './cases/case.js';
import { loadProject, openProject } from './cases/project.js';
import { sendProject } from './cases/remote-project.js';
import { baselineCommand, judgeHere, type ScoredCase, scoreAgentOn } from './judge/score-agent.js';
import { remoteChecker, CHECK_TASKS } from './judge/check-tasks.js';
import {
  allScores,
  type Evaluation,
  EVALUATIONS,
  loadEvaluation,
  RESULTS_FILE,
  type AgentScores,
  scoresOf,
  type AgentSetting,
} from './results/evaluation.js';
import { patchesByDepth } from './results/groups.js';
import { saveGymReport } from './results/report.js';
import { writeTexts } from './source/files.js';

export interface EvalFlags {
  readonly agent?: string;
  /** The time that it searches, or true for the usual. */
  readonly baseline?: string | true;
  readonly context?: boolean;
  readonly time?: string;
  readonly attempts?: string;
  readonly jobs?: string;
}

export interface EvalOptions {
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

const AGENT_SECONDS = 600;
const SEARCH_SECONDS = 60;

interface AgentChoice {
  readonly setting: AgentSetting;
  /** Undefined for the baseline, which searches for `search` seconds. */
  readonly command: string | undefined;
  readonly search: number;
}

function readSetting({ agent, baseline, context = false, time, attempts }: EvalFlags): AgentChoice {
  if ((agent === undefined) === (baseline === undefined) || agent?.trim() === '')
    throw new UsageError('There must be one agent to score.', 'Give either --agent COMMAND or --baseline.');
  const search = flag('baseline', baseline === true ? undefined : baseline, duration, SEARCH_SECONDS);
  return {
    command: agent,
    search,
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

/**
 * With a queue, an agent still runs here, where its keys and the whole project are, and the workers judge what it
 * wrote.
 */
async function executorFor(
  project: StoredProject,
  { setting, command, search }: AgentChoice,
  machine: Machine,
  queue?: Queue,
): Promise<Executor<GymCase, ScoredCase>> {
  const opened = await openProject(machine, project);
  const sent = queue && (await sendProject(queue, opened));
  const shared = sent && queue?.executor(CHECK_TASKS, sent.remote);
  const agent = {
    ...{ setting, command: command ?? baselineCommand(search), inTurn: pLimit(machine.jobs) },
    judge: sent && shared ? remoteChecker(shared, opened, sent.withheld).judge : judgeHere(opened),
  };
  const run = (each: GymCase): Promise<ScoredCase> => scoreAgentOn(opened, each, agent);
  return shared ? adapted(shared, run, machine.jobs) : localExecutor({ run }, machine.jobs);
}

export const evaluate = (options: EvalOptions): Promise<EvalSummary> => withOutput(options, () => score(options));

async function score({ cases: given, out: wanted, flags, progress, queue }: EvalOptions): Promise<EvalSummary> {
  const [choice, out, found] = [readSetting(flags), realPath(wanted), findCases(realPath(given))];
  const { setting } = choice;
  const jobs = flag('jobs', flags.jobs, whole(1, 1024), availableParallelism());
  const cases = flags.baseline === undefined ? found.cases : forBaseline(found.cases, progress);
  const [records, home] = [found.cases.map(({ record }) => record), dirname(found.folder)];
  const subjects = [...new Set(cases.map(({ record }) => record.repo_id))].map((id) => loadProject(home, id));
  const casesOf = (id: string): StoredCase[] => cases.filter(({ record }) => record.repo_id === id);
  // A damaged case should not wait for its turn.
  for (const { id, root } of subjects) for (const each of casesOf(id)) loadCase(each, root);
  await checkOutputFolder(out, undefined, 'gym');
  allScores(out, records);
  const name = join(EVALUATIONS, contentId([setting, found.folder]).slice(0, 10));
  const earlier = loadEvaluation(join(out, name));
  const results = new Map(Object.entries(earlier && !earlier.isFinished ? earlier.results : {}));
  if (results.size > 0) progress.note(`Going on after ${plural(results.size, 'case')}`);
  const machine = await openMachine(jobs, 'bubblewrap');
  await hideFromGit(out, [name]);

  const inTurn = pLimit(1);
  const save = (isFinished: boolean): Promise<Evaluation> =>
    inTurn(async () => {
      const evaluation = {
        format: 1,
        setting,
        isFinished,
        results: Object.fromEntries([...results].sort(([a], [b]) => (a < b ? -1 : 1))),
      } as const;
      await writeAtomically(join(out, name, RESULTS_FILE), asJson(evaluation));
      return evaluation;
    });
  for (const project of subjects) {
    const left = casesOf(project.id).filter(({ record }) => !results.has(record.case_id));
    if (left.length === 0) continue;
    progress.status(`Building ${project.name}`);
    const executor = await executorFor(project, choice, machine, queue);
    const score = async (stored: StoredCase): Promise<void> => {
      const validated = [...results.values()].filter(({ outcome }) => outcome === 'validated').length;
      progress.status(`Scoring: ${results.size} of ${plural(cases.length, 'case')}, ${validated} validated`);
      const { result, submitted, output } = await executor.run(loadCase(stored, project.root));
      const kept = join(out, name, stored.record.case_id);
      await rm(kept, { recursive: true, force: true });
      await writeFiles(kept, { 'output.txt': output });
      await writeTexts(join(kept, 'tests'), submitted);
      await syncTree(kept);
      results.set(stored.record.case_id, result);
      await save(false);
    };
    await eachInTurn(executor, left, score);
  }
  const evaluation = await save(true);
  const summary: EvalSummary = {
    ...{ format: 1, gym: 'eval', ...scoresOf(evaluation, records), folder: name },
    settings: allScores(out, records),
    patches: patchesByDepth(cases),
    results: evaluation.results,
  };
  await saveSummary(out, summary);
  await saveGymReport(out, found.cases);
  return summary;
}
