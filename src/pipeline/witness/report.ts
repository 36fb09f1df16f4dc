// Reads a user's report: the code that it leads to, and how well a finding fits it.
import { cluesIn, type ReportClues } from '../../search/aim/clues.js';
import type { CodeMap } from '../../search/aim/code-map.js';
import { type Lead, leadOf, targetsAt } from '../../search/aim/lead.js';
import type { Assessment } from '../../findings/assess.js';
import { type Finding, isBadEnding } from '../../findings/finding.js';
import { isReported } from '../../findings/reported.js';
import { sign, withSigns } from '../../findings/weigh.js';
import { ownName } from '../../program/cpp-name.js';
import type { Progress } from '../../system/progress.js';
import { mapCode } from '../diff/compare.js';
import type { Subject } from '../stages/analyze.js';
import { stage } from '../stage.js';
import { isPropertyKey } from '../../program/property.js';
import { identifiersIn } from '../../program/words.js';

/** A report, as read against one library. */
export interface ReadReport {
  readonly report: string;
  /** FUNCTION, FILE or FILE:LINE. */
  readonly at: string | undefined;
  readonly map: CodeMap;
  readonly clues: ReportClues;
  readonly lead: Lead;
}

export const readReport = stage(
  'analyze',
  async (input: Pick<ReadReport, 'report' | 'at'> & { subject: Subject; progress: Progress }): Promise<ReadReport> => {
    const { report, at, subject, progress } = input;
    const [map, clues] = [await mapCode({ subject }), cluesIn(subject.spec.api, report)];
    const lead = leadOf(map, clues, at === undefined ? [] : targetsAt(map, at));
    progress.note(
      lead.functions.length > 0
        ? `The report leads to ${lead.functions.slice(0, 6).join(', ')}`
        : 'The report leads to no function. --at can name one.',
    );
    return { report, at, map, clues, lead };
  },
);

/** Of the functions that only share words with a report, this many count as its subject. */
const MOST_SUSPECTS = 2;

type ReportAim = Pick<ReadReport, 'at' | 'clues' | 'lead'>;

/** The report names no function and no place, so any fault may be the one that it means. */
export const isVague = ({ at, clues }: ReportAim): boolean => at === undefined && clues.named.length === 0;

const isOfKind = ({ isCrash }: ReportClues, { kind }: Pick<Finding, 'kind'>): boolean =>
  isCrash ? kind === 'crash' : !isBadEnding(kind);

/** That someone has seen this function go wrong, and in this way, makes a violation in it likelier to be a fault. */
export function withReport(defect: Assessment, { clues, lead }: ReportAim): Assessment {
  const suspects = clues.named.length > 0 ? clues.named : lead.functions.slice(0, MOST_SUSPECTS);
  const suspect = defect.functions.find((name) => suspects.includes(name));
  return suspect && isOfKind(clues, defect)
    ? withSigns(defect, sign('reported-function', `the report points to ${suspect}`))
    : defect;
}

/** Above 0 if it is about a function that the report leads to. */
function relevance({ functions: wanted }: Lead, finding: Finding): number {
  const about = [finding, ...finding.also].flatMap(({ functions }) => functions);
  // A difference shows in whichever call observes the object afterwards, so the witness's other calls count too.
  const called = finding.kind === 'difference' ? (finding.steps ?? []).map(({ op }) => ownName(op)) : [];
  // A property is about the functions that its failed assertion names.
  if (isPropertyKey(finding.key))
    about.push(...wanted.filter((name) => identifiersIn(finding.reason).includes(ownName(name))));
  const worth = (name: string): number => (about.includes(name) ? 2 : Number(called.includes(ownName(name))));
  return wanted.reduce((sum, name, index) => sum + worth(name) / (1 + index / 4), 0);
}

/** The findings that fit the report, the best first. `isCompared` says that they are differences from a fixed version. */
export function fitting(report: ReportAim, findings: readonly Finding[], isCompared: boolean): Finding[] {
  // Triage at a place has chosen and ordered them already.
  if (report.at !== undefined && !isCompared) return [...findings];
  const scoreOf = (finding: Finding): number => relevance(report.lead, finding);
  const rank = (finding: Finding): number => Number(isOfKind(report.clues, finding)) + Number(isReported(finding));
  return findings
    .filter((each) => scoreOf(each) > 0 || (isCompared && isVague(report)))
    .sort((a, b) => rank(b) - rank(a) || scoreOf(b) - scoreOf(a));
}
