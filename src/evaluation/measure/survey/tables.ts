// Prints the survey's scores: a row for each library of the tuning half, and only totals for the test half.
import { groupBy, sum, sumOf } from '../../../program/lists.js';
import { type Columns, markdownTable, outOf } from '../table.js';
import type { TrainingExample } from './fit.js';
import type { SurveyRun } from './records.js';
import { type LabelOf, scoreOf, type SurveyScore, type Weights } from './score.js';

const withShare = (part: number, total: number): string =>
  total === 0 ? 'none' : `${outOf(part, total)} (${Math.round((100 * part) / total)}%)`;

const labelsText = (counts: SurveyScore['findings']): string =>
  Object.entries(counts)
    .flatMap(([label, count]) => (count > 0 ? `${count} ${label}` : []))
    .join(', ') || 'none';

/** A range while some findings have no label. */
function falseRate({ findings, libraries }: SurveyScore): string {
  const bounds = new Set([findings.false, findings.false + findings.unlabelled]);
  return libraries === 0 ? 'none' : [...bounds].map((count) => ((5 * count) / libraries).toFixed(1)).join(' to ');
}

const MEASURES: Columns<SurveyScore> = {
  'Faults run into': ({ faults }) => withShare(faults.runInto, faults.injected),
  'Of those, findings': ({ faults }) =>
    withShare(faults.found, faults.runInto) + (faults.merged > 0 ? `, ${faults.merged} more merged` : ''),
  'Findings, unchanged': ({ findings }) => labelsText(findings),
  'Doubtful, unchanged': ({ doubtful }) => labelsText(doubtful),
  'Crashes kept, scrambled': ({ crashes }) => withShare(crashes.kept, crashes.named),
};

const TOTALS: Columns<SurveyScore> = {
  ...MEASURES,
  'False findings for 5 libraries': falseRate,
  'Most doubtful in one library': ({ mostDoubtful }) => mostDoubtful,
  'Doubtful, real or arguable': ({ doubtful }) =>
    withShare(doubtful.real + doubtful.arguable, sum(Object.values(doubtful)) - doubtful.unlabelled),
};

export function libraryTable(runs: readonly SurveyRun[], labelOf: LabelOf): string {
  const rows = [...groupBy(runs, ({ library }) => library)].map(([name, own]) => ({ name, ...scoreOf(own, labelOf) }));
  return markdownTable(rows, { Library: ({ name }) => name, ...MEASURES });
}

/** One column for each set of runs, by its heading. */
export function totalsTable(sets: ReadonlyMap<string, readonly SurveyRun[]>, labelOf: LabelOf): string {
  const columns = [...sets].map(([heading, runs]) => {
    const score = scoreOf(runs, labelOf);
    return [heading, ([, cellOf]: [string, (row: SurveyScore) => string | number]) => cellOf(score)] as const;
  });
  return markdownTable(Object.entries(TOTALS), { Measure: ([title]) => title, ...Object.fromEntries(columns) });
}

/** The signs that some example has, with how many real and false causes have each. */
export function weightsTable(examples: readonly TrainingExample[], present: Weights, fitted: Weights): string {
  const countOf = (name: string, isReal: boolean): number =>
    sumOf(examples, (each) => (each.isReal === isReal && each.names.includes(name) ? each.count : 0));
  const seen = Object.keys(present).filter((name) => examples.some(({ names }) => names.includes(name)));
  return markdownTable(seen, {
    Sign: (name) => name,
    Real: (name) => countOf(name, true).toFixed(1),
    False: (name) => countOf(name, false).toFixed(1),
    Weight: (name) => (present[name] ?? 0).toFixed(1),
    Fitted: (name) => (fitted[name] ?? 0).toFixed(1),
  });
}
