// Has one checkout of Holdfast look for bugs in one library, and writes what it confirmed as JSON. It is a process of its
// own, so that several can run at once, and a crash costs one run.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Flags } from '../../../build/settings.js';
import { writeAtomically } from '../../../system/files.js';
import { SILENT } from '../../../system/progress.js';
import { listedIn, type ReportedViolation } from './records.js';

export interface FindRequest {
  readonly checkout: string;
  readonly folder: string;
  readonly out: string;
  readonly flags: Flags;
  /** The file to write. */
  readonly answer: string;
}

export interface FindAnswer {
  readonly reported: readonly ReportedViolation[];
  readonly seconds: number;
}

/** Where a checkout has `findBugs`, which depends on its age. */
const MODULES = ['dist/pipeline/run.js', 'dist/jobs/run.js'];

const { checkout, answer, ...options } = JSON.parse(process.argv[2] ?? '') as FindRequest;
const module = MODULES.map((path) => join(checkout, path)).find(existsSync);
if (module === undefined) throw new Error(`${checkout} is not a built checkout of Holdfast.`);
const { findBugs } = (await import(pathToFileURL(module).href)) as { findBugs: (options: object) => Promise<unknown> };

let judged: readonly ReportedViolation[] | undefined;
await findBugs({ ...options, progress: SILENT, onJudged: (all: readonly ReportedViolation[]) => (judged = all) });
const reported = (judged ?? listedIn(options.out)).map((each): ReportedViolation => {
  const { id, kind, functions, reason, happened, source, needsSanitizers, stack, signs, confidence, group } = each;
  return {
    ...{ id, kind, functions, reason, happened, source, needsSanitizers, stack },
    ...{ signs, confidence, group, standing: each.standing },
  };
});
await writeAtomically(answer, JSON.stringify({ reported, seconds: process.uptime() } satisfies FindAnswer));
