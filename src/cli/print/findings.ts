// The open findings, and what `triage` prints.
import { join } from 'node:path';
import { reasonsOn } from '../../findings/text.js';
import type { TriageResult } from '../../pipeline/triage.js';
import { percentSure } from '../../program/share.js';
import { plural, printable } from '../../program/words.js';
import type { ListedFinding, Summary } from '../../report/summary.js';
import { MOST_DOUBTFUL, textBeside } from '../../store/finding-record.js';
import { shown } from './text.js';

/** Of what happens and of the doubt, which share a line. The entry's text has both whole. */
const MOST_CHARACTERS = 110;

const clipped = (text: string): string =>
  text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS).replace(/\s+\S*$/, '')} ...` : text;

/** Such as ` (93% confidence)`, to follow a finding's name. */
export const confidenceNote = ({ confidence }: Pick<ListedFinding, 'confidence'>): string =>
  confidence === undefined ? '' : ` (${percentSure(confidence)}% confidence)`;

export function reasonLines({ reasons, remark }: Pick<ListedFinding, 'reasons' | 'remark'>): string[] {
  const [pro, contra] = [reasonsOn('for', reasons), reasonsOn('against', reasons, remark)];
  return [...(pro ? [`For: ${pro}`] : []), ...(contra ? [`Against: ${contra}`] : [])];
}

function findingLines(finding: ListedFinding, out: string): string[] {
  const { id, reason, witness, remark } = finding;
  const details = [...reasonLines(finding), ...(remark ? [remark] : []), shown(join(out, textBeside(witness)))];
  return [`  ${id}${confidenceNote(finding)}: ${reason}`, ...details.map((line) => `    ${line}`)];
}

function doubtfulLines(doubtful: readonly ListedFinding[], out: string): string[] {
  if (doubtful.length === 0) return [];
  // Only a folder that an earlier release wrote has more.
  const rest = doubtful.length - MOST_DOUBTFUL;
  return [
    `${doubtful.length} doubtful and not counted, in ${shown(join(out, 'findings', 'doubtful'))}:`,
    ...doubtful
      .slice(0, MOST_DOUBTFUL)
      .map(
        (each) =>
          `  ${each.id}${confidenceNote(each)}: ${clipped(each.reason)}${each.remark ? `. Doubt: ${clipped(each.remark)}` : ''}`,
      ),
    ...(rest > 0 ? [`  and ${rest} more, which the report lists`] : []),
  ];
}

export function findingsReport(
  { findings, doubtful, known }: Pick<Summary, 'findings' | 'doubtful' | 'known'>,
  out: string,
): string[] {
  return [
    '',
    findings.length === 0 ? 'No findings.' : `${plural(findings.length, 'finding')}, machine-generated:`,
    ...findings.flatMap((each) => findingLines(each, out)),
    ...doubtfulLines(doubtful, out),
    ...(known.length > 0 ? [`Not counted: ${known.length} known.`] : []),
    `Report: ${shown(join(out, 'report.html'))}`,
  ].map(printable);
}

export function triageReport({ id, verdict, rule, path }: TriageResult): string {
  const effect = {
    known: 'It is now an expected failure. Once it is fixed, `holdfast run` makes it a regression test.',
    wrong: `The rule ${rule} is retired, with its variants.`,
    fixed: 'The next run closes it, unless its witness still fails.',
  }[verdict];
  return `Recorded ${id} as ${verdict} in ${shown(path)}. Commit that file.\n${effect}`;
}
