// The triage stage: from the violations that a search saw to findings, joined with those of earlier jobs that are still open.
import { join } from 'node:path';
import type { WitnessSites } from '../../findings/run-witness.js';
import type { SequenceTest } from '../../program/test-case.js';
import type { SearchResult } from '../../search/result.js';
import type { FindingsRecord } from '../../store/finding-record.js';
import type { Job } from '../job.js';
import type { Subject } from './analyze.js';
import { withModelResults } from '../model.js';
import type { Project } from './build.js';
import {
  deriveFindingsAndTests,
  type FindingsAndTests,
  type FindingsAndTestsInput,
} from './triage/findings-and-tests.js';
import { reviewFindings } from './triage/open-findings.js';
import type { ModelResults } from './search.js';
import { stage } from '../stage.js';

interface TriageInput extends Pick<Job, 'out' | 'progress'>, Pick<FindingsAndTestsInput, 'onJudged' | 'mines'> {
  readonly subject: Subject;
  readonly searched: SearchResult;
  readonly ofModel: ModelResults;
  readonly sites: WitnessSites;
  readonly drafts: readonly SequenceTest[];
  /** Builds the project as `holdfast unit` does, for an earlier finding of that command. */
  readonly inside: () => Promise<Project>;
  readonly interrupted: boolean;
}

export interface TriagedSearch {
  /** This search's findings, and the drafts that none of them taints. */
  readonly found: FindingsAndTests;
  /** Every open finding. */
  readonly record: FindingsRecord;
}

export const triageSearch = stage('triage', async (input: TriageInput): Promise<TriagedSearch> => {
  const { out, progress, subject, searched, ofModel, sites, drafts, inside, interrupted } = input;
  const suite = join(out, 'suite');
  const own = await deriveFindingsAndTests({
    subject,
    searched,
    sites,
    drafts,
    progress,
    suite,
    isHurried: interrupted,
    onJudged: input.onJudged,
    mines: input.mines,
    triesOtherBuilds: !interrupted,
  });
  const found = withModelResults(own, ofModel, subject);
  return { found, record: await reviewFindings({ ...subject, out, sites, found, inside, progress }) };
});
