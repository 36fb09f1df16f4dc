// Holds each shortcut in the library's code to the long way round it, in a build where its condition can be forced.
import { BuildFailure } from '../../build/systems/system.js';
import { buildHarness } from '../../exec/harness/build.js';
import { withRunner } from '../../exec/harness/runner.js';
import { switchableUnits, switchSites } from '../../exec/switched.js';
import { Random } from '../../program/random.js';
import { MAX_STEPS, type Sequence, weightOf } from '../../program/sequence.js';
import { catalogueOf } from '../../search/catalogue.js';
import { risksOf } from '../../search/endings.js';
import { Generator } from '../../search/generator.js';
import { preferenceFor } from '../../search/oracles/preference.js';
import { askReader } from '../../source/ask-reader.js';
import type { ShortcutSite } from '../../source/shortcut-sites.js';
import { JobError } from '../../system/errors.js';
import type { Assessment } from '../assess.js';
import type { ReplayRequest } from '../builds/replay.js';
import { isLongWay, ShortcutAttack, type ShortcutRecord } from './attack.js';
import { shortcutDefect, type ShortcutTrial } from './defect.js';
import { Routes } from './routes.js';

export interface CheckedShortcuts {
  readonly defects: readonly Assessment[];
  /** By the key of a defect: the drafts in which its shortcut changes a result. */
  readonly spoiled: ReadonlyMap<string, ReadonlySet<Sequence>>;
}

/** This share of the search's runs, up to a limit. With fewer than the `least`, no condition could prove itself. */
const RUNS = { share: 0.08, least: 800, most: 12_000, stream: -13 };
/** Of the library's conditions, of those that differ, and of the sequences in which one differs. */
const MOST = { sites: 200, assessed: 8, tried: 3 };
const NONE: CheckedShortcuts = { defects: [], spoiled: new Map() };

/** If the special route never fails where it is forced, it is the general one, and the other may be right only where chosen. */
function isWorthAssessing(record: ShortcutRecord, all: readonly ShortcutRecord[]): boolean {
  const { file, start, isControl } = record.shortcut;
  const control = all.find(({ shortcut }) => shortcut.isControl && shortcut.file === file && shortcut.start === start);
  const isSpecial = !control || control.isNeeded || control.differing.length > 0;
  return !isControl && isSpecial && isLongWay(record) && record.differing.length > 0;
}

async function likeliest(trial: ShortcutTrial, record: ShortcutRecord): Promise<Assessment | undefined> {
  let best: Assessment | undefined;
  for (const sequence of record.differing.toSorted((a, b) => weightOf(a) - weightOf(b)).slice(0, MOST.tried)) {
    const defect = await shortcutDefect(trial, record, sequence);
    if (defect && defect.confidence > (best?.confidence ?? 0)) best = defect;
    if (best && !best.doubt) break;
  }
  return best;
}

/** Thresholds come first, since they most often end in a finding. */
const rank = ({ shape }: Pick<ShortcutSite, 'shape'>): number => Number(shape === 'early' || shape === 'lazy');

function sampled(sites: readonly (readonly ShortcutSite[])[], random: Random): ShortcutSite[][] {
  const all = sites.flat().filter(({ isControl }) => !isControl);
  const chosen = random
    .shuffled(all)
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST.sites);
  return sites.map((own) =>
    own.filter(({ start }) => chosen.some((each) => each.start === start && own.includes(each))),
  );
}

async function check(request: ReplayRequest, runs: number): Promise<CheckedShortcuts> {
  const { oracles, searched, harness, hints, seed, neverPin, drafts } = request;
  const { machine, library } = request.sites.sanitized;
  const random = new Random(seed, RUNS.stream);
  const sites = sampled(await askReader(machine, library, 'shortcuts', switchableUnits(library)), random);
  if (sites.flat().length === 0) return NONE;
  const switched = await switchSites(machine, library, sites);
  const built = await buildHarness(machine, switched.library, oracles.spec.api, { rejected: harness.rejected });
  const [corpus, catalogue] = [
    searched.corpus.entries.map(({ sequence }) => sequence.steps),
    catalogueOf(oracles.spec),
  ];
  const generator = new Generator(catalogue, random, {
    ...{ hints, risks: risksOf(searched.endings), prefers: preferenceFor(catalogue), longest: MAX_STEPS / 2 },
    other: () => random.pick(corpus) ?? [],
  });
  return withRunner(built, async (runner) => {
    const routes = new Routes(oracles, runner, neverPin);
    const attack = new ShortcutAttack(routes, generator, switched.mutants);
    await attack.attack(corpus, runs);
    const suspects = attack.records
      .filter((each, _, all) => isWorthAssessing(each, all))
      .sort((a, b) => rank(a.shortcut) - rank(b.shortcut));
    const [defects, spoiled] = [[] as Assessment[], new Map<string, Set<Sequence>>()];
    for (const record of suspects.slice(0, MOST.assessed)) {
      const defect = await likeliest({ routes, generator, violationLog: searched.violationLog }, record);
      if (!defect) continue;
      const compared = await routes.both(record.shortcut, drafts);
      defects.push(defect);
      spoiled.set(defect.key, new Set(drafts.filter((_, index) => compared[index]?.difference)));
    }
    return { defects, spoiled };
  });
}

/** A build that cannot be made or started costs only this check. */
export async function checkShortcuts(request: ReplayRequest): Promise<CheckedShortcuts> {
  const { searched, sites, progress } = request;
  const runs = Math.min(RUNS.most, searched.run * RUNS.share);
  if (runs < RUNS.least) return NONE;
  progress.status("Comparing the library's shortcuts with the long way");
  try {
    return await check(request, runs);
  } catch (error) {
    if (!(error instanceof BuildFailure || error instanceof JobError)) throw error;
    progress.note(`Shortcuts were not checked. ${error.message.replaceAll(`${sites.sanitized.library.root}/`, '')}`);
    return NONE;
  }
}
