// Chooses the faults of one faulty version by trying them: each must change what some calls do, and leave the rest of
// the library working, or it would hide the others.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { buildHarness } from '../../../exec/harness/build.js';
import { withRunner } from '../../../exec/harness/runner.js';
import { subjectOf } from '../../../pipeline/stages/analyze.js';
import { openProject, type Project } from '../../../pipeline/stages/build.js';
import { planFor } from '../../../pipeline/stages/search.js';
import { edgeOf, type Trace } from '../../../program/observation.js';
import { Random } from '../../../program/random.js';
import { search } from '../../../search/search.js';
import { readApi } from '../../../source/api/read.js';
import { switchesIn } from '../../../program/mutant.js';
import { withScratch } from '../../../system/cache.js';
import { firstError, parseDiagnostics } from '../../../system/diagnostics.js';
import { SILENT } from '../../../system/progress.js';
import { copyFolder, type FileTexts, writeTexts } from '../../gym/source/files.js';
import { buildLibrary } from '../libraries.js';
import { complaintsAbout } from './compiler.js';
import { type InjectedFault, switchOf, withFaultsSwitched } from './faults.js';

const FAULTS_IN_A_VERSION = 10;
const MOST_CANDIDATES = 200;
/** The length of the search whose corpus the candidates are tried on, and how many of its sequences each one gets. */
const TRIAL = { runs: '3000', sequences: 30 };
/** The share of the corpus that one fault may spoil, and that those of a version may spoil together. */
const MOST_SPOILED = { each: 0.15, all: 0.5 };
/** A sequence that keeps less than this share of its edges no longer gets to what it tested. */
const LEAST_KEPT = 0.5;

/** Writes the candidates into `root` behind switches, without those that the compiler refuses. */
async function writeSwitched(
  project: Project,
  texts: FileTexts,
  candidates: readonly InjectedFault[],
  root: string,
): Promise<readonly InjectedFault[]> {
  await writeTexts(root, new Map([...texts, ...withFaultsSwitched(texts, candidates)]));
  const complaints = await complaintsAbout(project, root);
  if (complaints === '') return candidates;
  const places = parseDiagnostics(complaints);
  const accepted = candidates.filter(
    ({ file, line, lastLine }) =>
      !places.some((at) => join(at.file) === join(root, file) && line <= at.line && at.line <= lastLine),
  );
  if (accepted.length === candidates.length)
    throw new Error(`It does not build with faults: ${firstError(complaints)}`);
  return writeSwitched(project, texts, accepted, root);
}

function isSpoiled(usual: Trace, faulty: Trace): boolean {
  const [before, after] = [new Set(usual.features.map(edgeOf)), new Set(faulty.features.map(edgeOf))];
  return faulty.ending !== 'clean' || [...before].filter((edge) => after.has(edge)).length < before.size * LEAST_KEPT;
}

const differs = (usual: Trace, faulty: Trace): boolean =>
  usual.ending !== faulty.ending || !isDeepStrictEqual(usual.values, faulty.values);

/** Takes the first of `ordered` that will do, each in a function of its own. `folder` holds the library, whose code is `texts`. */
export function chooseFaults(
  folder: string,
  texts: FileTexts,
  ordered: readonly InjectedFault[],
): Promise<InjectedFault[]> {
  return withScratch(async (scratch) => {
    const project = await openProject({ folder, progress: SILENT, flags: { runs: TRIAL.runs, jobs: '1' } });
    const root = await copyFolder(folder, join(scratch, 'switched'));
    const candidates = await writeSwitched(project, texts, ordered.slice(0, MOST_CANDIDATES), root);
    const api = await readApi(project.machine, project.library);
    const harness = await buildHarness(project.machine, (await buildLibrary(root)).library, api);
    const subject = await subjectOf(project, api, harness);
    const { spec, corpus } = await search(subject.spec, planFor(subject));

    return withRunner(harness, async (runner) => {
      const traced = await runner.traceEach(
        spec,
        new Random(1).shuffled(corpus.entries.map(({ sequence }) => ({ sequence }))),
      );
      const usual = traced
        .filter(({ trace }) => trace.ending === 'clean')
        .map((each) => ({ ...each, switches: new Set(switchesIn(each.trace)) }));
      const chosen: InjectedFault[] = [];
      let spoiled = 0;
      for (const fault of candidates) {
        const mutant = switchOf(fault, candidates);
        const reaching = usual.filter(({ switches }) => switches.has(mutant));
        if (reaching.length === 0 || chosen.some((each) => each.function === fault.function)) continue;
        const sample = reaching
          .slice(0, TRIAL.sequences)
          .map(({ sequence, trace }) => ({ sequence: { ...sequence, mutant }, before: trace }));
        const tried = await runner.traceEach(spec, sample);
        const ofSample = tried.filter(({ before, trace }) => isSpoiled(before, trace)).length / sample.length;
        const share = (ofSample * reaching.length) / usual.length;
        const isTolerable = share <= MOST_SPOILED.each && spoiled + share <= MOST_SPOILED.all;
        if (!isTolerable || !tried.some(({ before, trace }) => differs(before, trace))) continue;
        spoiled += share;
        if (chosen.push(fault) === FAULTS_IN_A_VERSION) break;
      }
      return chosen;
    });
  });
}
