// The built-in agent for C and C++: `holdfast witness` on the task, in the agent's copy. Its argument is the time to search.
import { copyFile, mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { witness } from '../../../pipeline/witness.js';
import { explain } from '../../../system/errors.js';
import type { ExecutionContext } from '../cases/case.js';

interface AgentTask {
  readonly report: string;
  readonly location: string;
  readonly witnessPath: string;
  readonly executionContext?: ExecutionContext;
}

/** The report names so many of the functions that were entered last before the buggy one. They are likeliest to be its callers. */
const LEADING = 8;

function hintOf(context: ExecutionContext | undefined): string {
  const names = context?.methods.map(({ name }) => name) ?? [];
  const leading = names.slice(0, names.indexOf(context?.anchors[0]?.name ?? '') + 1).slice(-LEADING);
  return leading.length > 0 ? ` It shows after calls to ${leading.join(', ')}.` : '';
}

const path = process.env.HOLDFAST_TASK ?? '';
const { report, location, witnessPath, executionContext } = JSON.parse(await readFile(path, 'utf8')) as AgentTask;
const out = join(dirname(path), 'out');
try {
  const { findings } = await witness({
    ...{ folder: '.', out, at: location, doubtful: true, report: report + hintOf(executionContext) },
    flags: { time: process.argv[2], jobs: '1' },
    progress: { note: (line) => process.stderr.write(`${line}\n`), status: () => {} },
  });
  for (const { reason, doubt } of findings)
    process.stderr.write(`${[reason, doubt].filter(Boolean).join('. Doubtful: ')}\n`);
  await mkdir(dirname(witnessPath), { recursive: true });
  for (const found of findings) await copyFile(join(out, found.witness), witnessPath);
} catch (error) {
  process.stderr.write(`${explain(error)}\n`);
}
