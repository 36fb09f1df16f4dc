// The three ways to a witness: a broken promise, a difference from the fixed version, or a program that a model writes.
import { join } from 'node:path';
import type { WitnessSites } from '../../findings/run-witness.js';
import { hintsWith, specWith, withNulls } from '../../search/aim/lead.js';
import { aimAt } from '../../search/aim/steer.js';
import { withValuesFor } from '../../search/aim/values.js';
import { ModelSession } from '../../llm/tasks/session.js';
import { askForWitness, type Reproduction } from '../../llm/tasks/reproduction.js';
import { triageAt } from '../../findings/at-place.js';
import { confirm } from '../../findings/confirm.js';
import { isBrokenIn } from '../../findings/group.js';
import { checkShortcuts } from '../../findings/shortcuts/check.js';
import { holdsForAny } from '../../program/lists.js';
import { LISTING } from '../../findings/weigh.js';
import type { Finding } from '../../findings/finding.js';
import { EFFORT, openTriageContext, triage, type TriageRequest } from '../../findings/triage.js';
import { regressionTestIn } from '../../findings/known.js';
import { knownIds, retiredIds } from '../../findings/verdicts.js';
import type { Client } from '../../llm/client/client.js';
import { plural } from '../../program/words.js';
import { withRunner } from '../../exec/harness/runner.js';
import { OracleSet } from '../../search/oracles/oracle-set.js';
import { search } from '../../search/search.js';
import type { SearchResult } from '../../search/result.js';
import { loadCorpus } from '../../store/corpus.js';
import { JobError } from '../../system/errors.js';
import { freshFolder } from '../../system/files.js';
import { afterDifference, areSame, pairVersions, searchDifferences, triageDifferences } from '../diff/compare.js';
import type { Job, SearchCommandOptions } from '../job.js';
import { stage } from '../stage.js';
import { contextOf } from './nearness.js';
import { openSites, siteFor } from '../stages/build.js';
import type { Subject } from '../stages/analyze.js';
import { searchAimed } from '../stages/search.js';
import { actOut } from './act-out.js';
import { type ReadReport, withReport } from './report.js';

type WitnessSearchInput = Job & ReadReport & Pick<SearchCommandOptions, 'onSearch'> & { readonly subject: Subject };

export interface WitnessSearch {
  readonly searched: SearchResult;
  /** The doubtful ones too. */
  readonly findings: readonly Finding[];
  /** Those of them that seem to have the same cause as a known finding. */
  readonly known?: readonly Finding[];
  readonly interrupted: boolean;
}

/** A rule that a run would not look into may yet be what the report is about. */
const REPORT_LISTING = { ...LISTING, least: 0.15 };

type ReportTriage = Pick<WitnessSearch, 'findings' | 'known'>;

/** The ids of the rules that the known faults break. A fault that was once seen fixed is new if it comes back. */
export function stillKnown({ verdicts, library }: Subject, out: string): string[] {
  return knownIds(new Map([...verdicts].filter(([id]) => !regressionTestIn(join(out, 'suite'), id, library))));
}

const isAboutNull = ({ clues, lead }: ReadReport): boolean =>
  clues.isCrash && clues.speaksOfNull && lead.given.length > 0;

const buildSites = stage(
  'build',
  async ({ subject, scratch }: WitnessSearchInput): Promise<WitnessSites> => ({
    sanitized: await siteFor(subject, 'sanitized', scratch),
    optimized: await siteFor(subject, 'optimized', scratch),
  }),
);

const triageForReport = stage(
  'triage',
  (input: WitnessSearchInput & Omit<WitnessSearch, 'findings'> & { sites: WitnessSites }): Promise<ReportTriage> => {
    const { subject, map, clues, lead, searched, sites, interrupted, progress } = input;
    progress.status('Shrinking and confirming what was broken');
    const asked: TriageRequest = {
      ...searched,
      sites,
      purpose: 'report',
      review: (each) => withReport(each, input),
      retired: retiredIds(subject.verdicts),
      known: new Set(stillKnown(subject, input.out)),
    };
    const aim = aimAt(map, lead.given);
    // Any null crashes a function that does not expect one. Only one that is used from the named line on is the report's.
    const spans = lead.given.map(({ routine, lines: [line] }) =>
      line !== undefined && isAboutNull(input) ? { ...routine, first: line } : routine,
    );
    const oracles = new OracleSet(searched.spec, subject.choices);
    return withRunner(subject.harness, async (runner) => {
      const context = openTriageContext(oracles, runner, interrupted ? EFFORT.hurried : EFFORT.usual);
      const { violations = [], defect } = interrupted ? {} : await actOut(context, input);
      for (const violation of violations) searched.violationLog.add(violation);
      const checking = {
        ...subject,
        oracles,
        searched,
        sites,
        progress,
        seed: subject.settings.search.seed,
        drafts: [],
      };
      const request = { ...asked, elsewhere: interrupted ? [] : (await checkShortcuts(checking)).defects };
      const reported = defect && (await confirm(oracles.intended, request, defect, 'witness_reported'));
      const { findings, known } =
        spans.length > 0
          ? { findings: await triageAt(context, request, { aim, spans, isCrash: clues.isCrash }), known: undefined }
          : await triage(context, { ...request, listing: REPORT_LISTING }).then((listed) => ({
              findings: [...listed.findings, ...listed.known, ...listed.doubtful],
              known: listed.known,
            }));
      // A run finds a broken rule too, so a verdict on that witness reaches further than one on the report's own.
      const isExplained = await holdsForAny(findings, async (each) => {
        const rule = oracles.rules.find(({ key }) => key === each.key);
        return !each.doubt && reported?.steps && isBrokenIn(context, { ...each, rule }, reported.steps);
      });
      return { findings: [...(reported && !isExplained ? [reported] : []), ...findings], known };
    });
  },
);

/** Aims a search at the reported code, and triages what it breaks. */
export async function findByPromises(input: WitnessSearchInput): Promise<WitnessSearch> {
  const { subject, map, clues, lead, out, progress } = input;
  const sites = await buildSites(input);
  const signal = input.onSearch?.();
  // A search passes a null only where one is allowed.
  const spec = isAboutNull(input) ? withNulls(subject.spec, aimAt(map, lead.given).favourites) : subject.spec;
  const searched = await searchAimed({
    ...input,
    identity: [input.report, input.at],
    plan: {
      signal,
      seeksViolation: true,
      hints: hintsWith(subject.hints, clues),
      aim: aimAt(map, lead.targets, lead.functions),
      seeds: loadCorpus(out, subject.library, subject.spec.constants, progress),
      onProgress: ({ run }) => progress.status(`Searching: ${plural(run, 'sequence')}`),
    },
    perform: (plan) => search(specWith(withValuesFor(spec, map, lead.targets), clues), plan),
  });
  const interrupted = signal?.aborted ?? false;
  return { searched, interrupted, ...(await triageForReport({ ...input, sites, searched, interrupted })) };
}

export async function findByComparison(
  input: WitnessSearchInput & { readonly fixed: Subject },
): Promise<WitnessSearch> {
  const { subject: head, fixed: base, lead, clues, progress } = input;
  if (areSame(base, head, progress))
    throw new JobError(
      '--fixed names the same code as the library has now.',
      'Name a version in which the fault is mended.',
    );
  const paired = await pairVersions({
    ...input,
    base,
    head,
    roles: ['the fixed version', 'this one'],
    purpose: 'report',
  });
  progress.status('Learning valid use by experiment');
  const [signal, isDone] = [input.onSearch?.(), afterDifference((name) => lead.functions.includes(name))];
  const compared = await searchDifferences({
    ...input,
    ...paired,
    signal,
    isDone,
    settings: head.settings,
    report: { lead, clues },
  });
  const interrupted = signal?.aborted ?? false;
  const { differences } = await triageDifferences({ ...input, ...paired, ...compared, interrupted, withMended: false });
  return { searched: compared.searched, interrupted, findings: differences };
}

interface ModelWitnessInput extends WitnessSearchInput, Pick<WitnessSearch, 'searched'> {
  readonly fixed: Subject | undefined;
  readonly client: Client;
}

export const findByModel = stage('triage', async (input: ModelWitnessInput): Promise<Reproduction> => {
  const { subject, report, map, lead, searched, client, scratch, progress } = input;
  progress.status('Asking the model');
  const sites = await openSites(subject, scratch, progress);
  const fixed = input.fixed && (await siteFor(input.fixed, 'sanitized', await freshFolder(scratch, 'fixed-')));
  const session = await ModelSession.open({ ...subject, spec: searched.spec, sites }, client);
  return askForWitness(session, { ...(await contextOf(subject, map, lead, searched)), report, fixed });
});
