// The open findings, and what `triage` prints.
import { join } from 'node:path';
import type { TriageResult } from '../../pipeline/triage.js';
import { plural, printable } from '../../program/words.js';
import type { Summary } from '../../report/summary.js';
import { shown } from './text.js';

export function findingsReport(
  { findings, doubtful, known }: Pick<Summary, 'findings' | 'doubtful' | 'known'>,
  out: string,
): string[] {
  const others = [
    ...(doubtful.length > 0 ? [`${doubtful.length} doubtful, in ${shown(join(out, 'findings', 'doubtful'))}`] : []),
    ...(known.length > 0 ? [`${known.length} known`] : []),
  ];
  return [
    '',
    findings.length === 0 ? 'No findings.' : `${plural(findings.length, 'finding')}, machine-generated:`,
    ...findings.flatMap(({ id, reason, witness, remark }) => [
      `  ${id}: ${printable(reason)}`,
      ...(remark ? [`    ${printable(remark)}`] : []),
      `    ${shown(join(out, witness.replace(/\.\w+$/, '.txt')))}`,
    ]),
    ...(others.length > 0 ? [`Not counted: ${others.join('; ')}.`] : []),
    `Report: ${shown(join(out, 'report.html'))}`,
  ];
}

export function triageReport({ id, verdict, rule, path }: TriageResult): string {
  const effect = {
    known: 'It is now an expected failure. Once it is fixed, `holdfast run` makes it a regression test.',
    wrong: `The rule ${rule} is retired, with its variants.`,
    fixed: 'The next run closes it, unless its witness still fails.',
  }[verdict];
  return `Recorded ${id} as ${verdict} in ${shown(path)}. Commit that file.\n${effect}`;
}
