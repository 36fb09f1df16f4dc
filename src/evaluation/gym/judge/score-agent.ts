// Scores one agent on one case: makes its copy of the project and its task, runs it, and judges what it submits.
import { parse } from 'node:path';
import { parsePatch } from 'diff';
import type { LimitFunction } from 'p-limit';
import { quote } from 'shell-quote';
import { isSource } from '../../../program/language.js';
import { identifiersIn } from '../../../program/words.js';
import { definesMain } from '../../../build/classify.js';
import { packageFile } from '../../../system/files.js';
import { runAgent, type AgentChanges } from '../agent.js';
import type { GymCase } from '../cases/case.js';
import { patchOf } from '../cases/patch.js';
import type { OpenedProject } from '../cases/project.js';
import type { AgentSetting, ScoredCase } from '../results/evaluation.js';
import { readSource, type FileTexts } from '../source/files.js';
import type { CaseChecker, SubmissionVerdict } from './judge.js';

/** A shorter passage of code may be in another file by accident. */
const LEAST_PASSAGE = 60;

/** The other files that hold the clean code, such as an amalgamation or a packager's patch. */
function cleanCopies({ project, adapter }: OpenedProject, buggy: FileTexts): string[] {
  const squeezed = (text: string): string => text.replace(/^[-+]|\s+/gm, '');
  const passages = parsePatch(patchOf(project.root, buggy))
    .flatMap(({ hunks }) => hunks)
    .map(({ lines }) => squeezed(lines.filter((line) => !/^[+\\]/.test(line)).join('\n')))
    .filter(({ length }) => length >= LEAST_PASSAGE);
  return project.files.filter((file) => {
    const text = adapter.production.includes(file) ? '' : squeezed(readSource(project.root, file));
    return passages.some((passage) => text.includes(passage));
  });
}

/** The test files to judge. If one is at `witnessPath`, those that it does not lead to by name are only the agent's experiments. */
function submittedFiles({ adapter }: OpenedProject, { added, changed }: AgentChanges, witnessPath: string): FileTexts {
  const all = new Map([...added, ...changed].filter(([file, text]) => text !== '' && adapter.isTestFile(file)));
  if (!all.has(witnessPath)) return all;
  const wanted = new Map([...all].filter(([file]) => file === witnessPath));
  for (const text of wanted.values()) {
    const named = new Set(identifiersIn(text));
    for (const [file, own] of all)
      if (!(isSource(file) && definesMain(own)) && identifiersIn(parse(file).name).every((word) => named.has(word)))
        wanted.set(file, own);
  }
  return wanted;
}

function endingOf({ timedOut, exitCode, output }: AgentChanges): string | undefined {
  if (timedOut) return 'the agent ran out of time';
  return exitCode === 0
    ? undefined
    : `the agent ended with status ${exitCode}: ${output.trim().split('\n').at(-1)?.slice(0, 200)}`;
}

export const baselineCommand = (seconds: number): string =>
  quote([process.execPath, packageFile('dist/joined/baseline.js'), `${seconds}s`]);

interface ScoredAgent {
  readonly command: string;
  readonly setting: AgentSetting;
  /** Limits how many copies of the agent run at once. */
  readonly inTurn: LimitFunction;
}

export async function scoreAgentOn(
  opened: OpenedProject,
  given: GymCase,
  agent: ScoredAgent,
  checker: CaseChecker,
): Promise<ScoredCase> {
  const { command, setting, inTurn } = agent;
  const { adapter, project } = opened;
  const { record, context, buggy } = given;
  const hidden = adapter.withoutTests(given.hidden);
  const files = new Map([...cleanCopies(opened, buggy).map((file) => [file, ''] as const), ...hidden, ...buggy]);
  const task = {
    ...{ id: record.case_id, language: record.language, report: record.report, location: record.location },
    ...{ witnessPath: record.witness_path, seconds: setting.seconds },
    ...(setting.context && { executionContext: context }),
  };
  let seconds = 0;
  for (let attempts = 1; ; attempts++) {
    const agentRun = {
      command,
      files,
      root: project.root,
      seconds: setting.seconds,
      task: { ...task, attempt: attempts },
    };
    const { changes, took } = await inTurn(async () => {
      const started = performance.now();
      return { changes: await runAgent(agentRun), took: Math.round(performance.now() - started) / 1000 };
    });
    seconds += took;
    const submitted = submittedFiles(opened, changes, record.witness_path);
    const edited = [...changes.changed.keys()].find((file) => adapter.production.includes(file));
    const verdict: SubmissionVerdict =
      edited === undefined
        ? await checker.judge({ reference: record.test, submitted, hidden }, given)
        : { outcome: 'edits production code', detail: edited };
    const detail = verdict.outcome === 'no test' ? endingOf(changes) : verdict.detail;
    if (verdict.outcome === 'validated' || attempts >= setting.attempts)
      return {
        submitted,
        output: changes.output,
        result: { ...verdict, detail, attempts, seconds, timedOut: changes.timedOut },
      };
  }
}
