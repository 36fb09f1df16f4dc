// The write stage of `witness`: the witness, if there is one, and summary.json.
import type { Finding } from '../../findings/finding.js';
import { saveSummary } from '../../store/folder.js';
import type { Job } from '../job.js';
import { saveReported } from '../stages/triage/finding-entries.js';
import { type Seconds, stage } from '../stage.js';
import { stillKnown, type WitnessSearch } from './find.js';
import { type Nearness, nearnessOf } from './nearness.js';
import type { Subject } from '../stages/analyze.js';
import { type ListedFinding, listedFinding } from '../../report/summary.js';
import type { ReadReport } from './report.js';

/** summary.json */
export interface WitnessSummary {
  readonly format: 1;
  /** The witness, if one was found. */
  readonly findings: readonly (ListedFinding & {
    readonly happened: string;
    readonly command: string;
    readonly doubt?: string;
    /** It seems to be a fault that the user has marked as known, and so does not fail a run. */
    readonly isKnown: boolean;
    /** The id under which the same fault is listed already. */
    readonly sameAs?: string;
  })[];
  readonly sequences: { readonly run: number; readonly kept: number };
  readonly nearness: Nearness;
  readonly seconds: Seconds;
  readonly seed: number;
  readonly interrupted: boolean;
}

interface WitnessWriteInput extends Pick<Job, 'out' | 'stopwatch'>, ReadReport, WitnessSearch {
  readonly subject: Subject;
  readonly chosen: Finding | undefined;
  /** The doubtful findings that fit the report. */
  readonly doubtful: readonly Finding[];
  /** Why each of a model's programs is no witness. */
  readonly attempts: readonly string[];
}

export const writeWitness = stage('write', async (input: WitnessWriteInput): Promise<WitnessSummary> => {
  const { out, stopwatch, subject, report, at, lead, searched, findings, chosen, doubtful, attempts, interrupted } =
    input;
  const covered = stillKnown(subject, out);
  const knownAs = chosen && (covered.includes(chosen.id) || input.known?.includes(chosen)) ? covered : undefined;
  const saved = chosen ? [await saveReported({ ...subject, out }, chosen, JSON.stringify([report, at]), knownAs)] : [];
  const others = [...findings.filter(({ doubt }) => !doubt), ...findings.filter((each) => doubtful.includes(each))]
    .filter((each) => each !== chosen)
    .map(({ reason, doubt }) => (doubt ? `${reason}, which is doubtful: ${doubt}` : reason));
  const summary: WitnessSummary = {
    format: 1,
    findings: saved.map((entry) => {
      const { happened, command, doubt, sameAs, list } = entry;
      return { ...listedFinding(entry), happened, command, doubt, sameAs, isKnown: list === 'known' };
    }),
    sequences: { run: searched.run, kept: searched.corpus.entries.length },
    nearness: { ...nearnessOf(lead, searched), others, attempts },
    seconds: stopwatch.seconds,
    seed: subject.settings.search.seed,
    interrupted,
  };
  await saveSummary(out, summary);
  return summary;
});
