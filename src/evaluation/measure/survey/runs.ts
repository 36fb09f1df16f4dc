// Runs a checkout of Holdfast on one version of a library, and stores each violation with the fault that it belongs to.
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import type { Flags } from '../../../build/settings.js';
import { contentId } from '../../../program/content-id.js';
import { filesUnder, packageFile, readBytes } from '../../../system/files.js';
import { attributeEach } from './attribute.js';
import type { FindAnswer, FindRequest } from './find-process.js';
import { loadRun, runFolder, saveRun } from './records.js';
import { swapperOf } from './scramble.js';
import { prepareSwitched, prepareVersion, titleOf, type VersionName } from './versions.js';

export interface SurveySetup {
  /** Holds the prepared versions and all results. */
  readonly out: string;
  /** The folder of the results of this checkout with these flags. */
  readonly results: string;
  readonly checkout: string;
  readonly engine: string;
  readonly flags: Flags;
}

/** These change no violation that a run confirms. dist/joined has a second copy of the rest. */
const NOT_ENGINE = /^(joined|evaluation)\/|^findings\/weights\.js$|\.d\.ts$/;

function engineOf(checkout: string): string {
  const texts = ['dist', 'runtime'].flatMap((name) =>
    filesUnder(join(checkout, name))
      .filter((file) => !NOT_ENGINE.test(file))
      .sort()
      .map((file) => readBytes(join(checkout, name, file))),
  );
  return contentId(texts);
}

/** Without `holdfast`, this checkout is measured. */
export function openSurvey(out: string, flags: Pick<Flags, 'runs' | 'seed' | 'jobs'>, holdfast?: string): SurveySetup {
  const checkout = resolve(holdfast ?? packageFile('.'));
  const given = Object.entries(flags).flatMap(([name, value]) => (value === undefined ? [] : `${name}-${value}`));
  const name = ['survey', holdfast === undefined ? 'current' : basename(checkout), ...given].join('-');
  return { out, results: resolve(out, name), checkout, engine: engineOf(checkout), flags };
}

/** The answer is kept under `key`, so an interruption after the search does not repeat it. */
async function answerFor(
  { checkout, flags }: SurveySetup,
  folder: string,
  out: string,
  key: string,
): Promise<FindAnswer> {
  const request: FindRequest = { checkout, folder, out, flags, answer: join(out, `violations-${key}.json`) };
  if (!existsSync(request.answer)) {
    rmSync(out, { recursive: true, force: true });
    mkdirSync(dirname(out), { recursive: true });
    const script = packageFile('dist/evaluation/measure/survey/find-process.js');
    const { failed, stderr } = await execa(process.execPath, [script, JSON.stringify(request)], { reject: false });
    if (failed) throw new Error(stderr || 'Holdfast was killed.');
  }
  return JSON.parse(readFileSync(request.answer, 'utf8')) as FindAnswer;
}

/** Does nothing if this build of Holdfast has run that version already. */
export async function runVersion(setup: SurveySetup, name: VersionName): Promise<void> {
  const { out, results, engine } = setup;
  const { root, faults, renaming } = await prepareVersion(out, name);
  const listed = faults.map(({ id, type, function: within, file, line }) => ({
    id,
    type,
    function: within,
    file,
    line,
  }));
  const stored = loadRun(results, name);
  if (stored?.engine === engine && contentId(stored.faults) === contentId(listed)) return;

  console.error(`Measuring ${name.library}, ${titleOf(name)}`);
  const { reported, seconds } = await answerFor(setup, root, runFolder(results, name), contentId([engine, listed]));
  const unscramble = swapperOf(renaming);
  const witnesses = reported.map((each) => ({ ...each, source: unscramble(each.source) }));
  const attributions =
    faults.length > 0 ? await attributeEach(await prepareSwitched(out, name), faults, witnesses) : [];
  const violations = reported.map((each, index) => ({
    ...each,
    functions: each.functions.map(unscramble),
    fault: attributions[index]?.fault,
  }));
  await saveRun(results, { ...name, engine, seconds, faults: listed, violations });
}
