import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { expect } from 'vitest';
import { casesIn, loadCase } from '../../src/evaluation/gym/cases/case.js';
import { loadProject, openProject } from '../../src/evaluation/gym/cases/project.js';
import { localChecker } from '../../src/evaluation/gym/judge/judge.js';
import { scoreAgentOn } from '../../src/evaluation/gym/judge/score-agent.js';
import { packageFile } from '../../src/system/files.js';
import { openMachine } from '../../src/system/machine.js';
import { folderWith, holdfast } from './projects.js';

export const json = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
export const recordsIn = (out) => readdirSync(join(out, 'cases')).map((id) => json(out, 'cases', id, 'case.json'));

export async function gym(...args) {
  const { exitCode, stdout, stderr } = await holdfast(['gym', ...args, '--json']);
  expect({ exitCode, stderr }).toMatchObject({ exitCode: 0 });
  return JSON.parse(stdout);
}

export async function built(project, ...args) {
  const out = join(folderWith(), 'out');
  return { out, summary: await gym('build', project, '--out', out, ...args) };
}

/** The command of one of the agents in scripts/gym-agent.js. */
export const agent = (kind, out) =>
  quote([process.execPath, packageFile('scripts/gym-agent.js'), kind, join(out, 'cases')]);

/** The command of an agent that writes this file. */
export const writes = (file, text) => `printf '%s\\n' ${quote([text])} > ${file}`;

/** Gives the verdict on an agent for the case of one type. Unlike `gym eval`, it opens the project once and writes no report. */
export async function judgeOf(out, type) {
  const stored = casesIn(join(out, 'cases')).find(({ record }) => record.pattern_id === type);
  const project = loadProject(out, stored.record.repo_id);
  const opened = await openProject(await openMachine(1, 'bubblewrap'), project);
  return async (command, seconds = 60) => {
    const scored = { command, setting: { seconds, attempts: 1 }, inTurn: (run) => run() };
    return (await scoreAgentOn(opened, loadCase(stored, project.root), scored, localChecker(opened))).result.outcome;
  };
}
