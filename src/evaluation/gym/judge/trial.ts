// One agent on one case: the copy and the task that it is given, and the verdict on what it hands in.
import { parse } from 'node:path';
import { parsePatch } from 'diff';
import type { LimitFunction } from 'p-limit';
import { quote } from 'shell-quote';
import { isSource } from '../../../program/language.js';
import { identifiersIn } from '../../../program/words.js';
import { definesMain } from '../../../build/classify.js';
import { withScratch } from '../../../system/cache.js';
import { packageFile } from '../../../system/files.js';
import { runAgent, type Work } from '../agent.js';
import type { Case } from '../cases/case.js';
import { patchOf } from '../cases/patch.js';
import type { Opened } from '../cases/project.js';
import type { Result, Setting } from '../results/evaluation.js';
import { readText } from '../source/files.js';
import type { Files } from '../source/template.js';
import { type Examiner, judge, type Verdict } from './judge.js';

export interface Tried {
  readonly result: Result;
  /** Of the last attempt. */
  readonly handed: Files;
  readonly output: string;
}

/** Letters enough to be no accident. */
const TELLING = 60;

/** Other files that hold the code as it was, such as an amalgamation or a packager's patch. */
function cleanCopies({ subject, adapter }: Opened, buggy: Files): string[] {
  const squeezed = (text: string): string => text.replace(/^[-+]|\s+/gm, '');
  const passages = parsePatch(patchOf(subject.root, buggy))
    .flatMap(({ hunks }) => hunks)
    .map(({ lines }) => squeezed(lines.filter((line) => !/^[+\\]/.test(line)).join('\n')))
    .filter(({ length }) => length >= TELLING);
  return subject.files.filter((file) => {
    const text = adapter.production.includes(file) ? '' : squeezed(readText(subject.root, file));
    return passages.some((passage) => text.includes(passage));
  });
}

/** With a file at the path that the task named, those whose names it does not lead to are the agent's experiments. */
function handedIn({ adapter }: Opened, { added, changed }: Work, witnessPath: string): Files {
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

function endingOf({ timedOut, exitCode, output }: Work): string | undefined {
  if (timedOut) return 'the agent ran out of time';
  return exitCode === 0
    ? undefined
    : `the agent ended with status ${exitCode}: ${output.trim().split('\n').at(-1)?.slice(0, 200)}`;
}

export const baselineCommand = (seconds: number): string =>
  quote([process.execPath, packageFile('dist/joined/baseline.js'), `${seconds}s`]);

export const judgeHere =
  ({ adapter, subject }: Opened): Examiner['judge'] =>
  (entry, versions) =>
    withScratch((scratch) => judge(adapter.bench(scratch), entry, versions, subject.root));

export interface Agent {
  readonly command: string;
  readonly setting: Setting;
  /** Keeps down how many run at once. */
  readonly inTurn: LimitFunction;
  readonly judge: Examiner['judge'];
}

export async function tryCase(opened: Opened, given: Case, agent: Agent): Promise<Tried> {
  const { command, setting, inTurn } = agent;
  const { adapter, reader, subject } = opened;
  const { record, context, buggy } = given;
  const hidden = adapter.without(given.hidden, reader);
  const files = new Map([...cleanCopies(opened, buggy).map((file) => [file, ''] as const), ...hidden, ...buggy]);
  const task = {
    ...{ id: record.case_id, language: record.language, report: record.report, location: record.location },
    ...{ witnessPath: record.witness_path, seconds: setting.seconds },
    ...(setting.context && { executionContext: context }),
  };
  let seconds = 0;
  for (let attempts = 1; ; attempts++) {
    const errand = {
      command,
      files,
      root: subject.root,
      seconds: setting.seconds,
      task: { ...task, attempt: attempts },
    };
    const { work, took } = await inTurn(async () => {
      const started = performance.now();
      return { work: await runAgent(errand), took: Math.round(performance.now() - started) / 1000 };
    });
    seconds += took;
    const handed = handedIn(opened, work, record.witness_path);
    const edited = [...work.changed.keys()].find((file) => adapter.production.includes(file));
    const verdict: Verdict =
      edited === undefined
        ? await agent.judge({ like: record.test, handed, hidden }, given)
        : { outcome: 'edits production code', detail: edited };
    const detail = verdict.outcome === 'no test' ? endingOf(work) : verdict.detail;
    if (verdict.outcome === 'validated' || attempts >= setting.attempts)
      return {
        handed,
        output: work.output,
        result: { ...verdict, detail, attempts, seconds, timedOut: work.timedOut },
      };
  }
}
