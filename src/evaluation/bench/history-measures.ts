// The three ways in which Holdfast may catch one past bug: by a suite for the fix, by a finding, or by `diff`.
import { cp, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { runWitness } from '../../findings/run-witness.js';
import { check } from '../../pipeline/check.js';
import { diff } from '../../pipeline/diff.js';
import { openProject, siteFor } from '../../pipeline/stages/build.js';
import { findBugs, run, type RunJobOptions } from '../../pipeline/run.js';
import { plural } from '../../program/words.js';
import { isUnbuilt } from '../../exec/programs/protocol.js';
import { withScratch } from '../../system/cache.js';
import { JobError, QueueError } from '../../system/errors.js';
import type { HistoryMeasure, MeasureResult } from './history-file.js';

/** The folders of a blinded fix and of its parent, which has the bug. */
export interface FixVersions extends Pick<RunJobOptions, 'flags' | 'progress' | 'queue' | 'out'> {
  readonly fix: string;
  readonly parent: string;
}

async function regression({ fix, parent, out, flags, progress, queue }: FixVersions): Promise<MeasureResult> {
  const summary = await run({ folder: fix, out, flags: { ...flags, framework: 'plain' }, progress, queue });
  const suite = join(out, summary.suite);
  const { failures } = await check({ folder: parent, suite, flags, progress });
  // That the fix added a function does not show the bug.
  const failed = new Set(failures.filter((each) => !isUnbuilt(each)).map(({ test }) => test));
  if (failed.size > 0 && (await check({ folder: fix, suite, flags, progress })).failed > 0)
    return { caught: false, detail: 'the suite fails on the fix' };
  return { caught: failed.size > 0, detail: `${failed.size} of ${plural(summary.tests, 'test')} failed on the parent` };
}

async function discovery({ fix, parent, out, flags, progress, queue }: FixVersions): Promise<MeasureResult> {
  const { findings } = await findBugs({ folder: parent, out, flags, progress, queue });
  const gone = await withScratch(async (scratch) => {
    const site = await siteFor(await openProject({ folder: fix, flags, progress }), 'sanitized', scratch);
    const ids: string[] = [];
    for (const { id, witness } of findings) {
      await cp(join(out, witness), join(scratch, basename(witness)));
      if ((await runWitness(site, { file: basename(witness) })).kind === 'passes') ids.push(id);
    }
    return ids;
  });
  return {
    caught: gone.length > 0,
    detail: `of ${plural(findings.length, 'finding')}, ${gone.join(' and ') || 'none'} gone on the fix`,
  };
}

async function difference({ fix, parent, out, flags, progress, queue }: FixVersions): Promise<MeasureResult> {
  const { findings } = await diff({
    base: fix,
    head: parent,
    folder: fix,
    out,
    flags,
    progress,
    queue,
    isOneEnough: true,
  });
  return { caught: findings.length > 0, detail: findings[0]?.reason ?? 'no difference' };
}

const MEASURERS: Readonly<Record<HistoryMeasure, (versions: FixVersions) => Promise<MeasureResult>>> = {
  regression,
  discovery,
  diff: difference,
};

/** A bug on which a job cannot be done counts as missed. */
export async function measureBug(measure: HistoryMeasure, versions: FixVersions): Promise<MeasureResult> {
  const out = join(versions.out, measure);
  // An earlier suite or corpus would help this one.
  await rm(out, { recursive: true, force: true });
  try {
    return await MEASURERS[measure]({ ...versions, out });
  } catch (error) {
    if (error instanceof JobError && !(error instanceof QueueError)) return { caught: false, detail: error.message };
    throw error;
  }
}
