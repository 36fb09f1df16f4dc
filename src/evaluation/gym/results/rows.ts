// The tables that the report and the terminal share. The first row holds the headings.
import { plural } from '../../../program/words.js';
import type { StoredCase } from '../cases/case.js';
import type { RealismStudy } from '../realism/study.js';
import type { AgentSetting } from './evaluation.js';
import { patchesByDepth, type ValidationRate } from './groups.js';

export type TableRows = readonly (readonly (string | number)[])[];

export const asPercent = (share: number): string => `${(100 * share).toFixed(1)}%`;

export const settingName = ({ agent, context, attempts, seconds }: AgentSetting): string =>
  `${agent}, ${plural(attempts, 'attempt')} of ${seconds} s, ${context ? 'with' : 'without'} context`;

export const scoreRows = (title: string, scores: readonly (readonly [string, ValidationRate])[]): TableRows => [
  [title, 'Cases', 'Validated', 'Rate', '95% interval'],
  ...scores.map(([name, { cases, validated, rate, interval }]) => [
    name,
    cases,
    validated,
    asPercent(rate),
    interval.map(asPercent).join(' to '),
  ]),
];

export const patchRows = (cases: readonly StoredCase[]): TableRows => [
  ['The mean patch at depth', 'Cases', 'Files', 'Hunks', 'Lines added', 'Lines removed'],
  ...Object.entries(patchesByDepth(cases)).map(([depth, each]) => [
    depth,
    each.cases,
    each.files,
    each.hunks,
    each.added,
    each.removed,
  ]),
];

export function studyRows({ single, pairwise, controls }: RealismStudy): TableRows {
  const cells = ({ value, interval: [low, high], isEquivalent }: NonNullable<typeof single>['auc']): string[] => [
    `${value.toFixed(3)} (${low.toFixed(3)} to ${high.toFixed(3)})`,
    isEquivalent ? 'yes' : 'no',
  ];
  return [
    ['Judgment', 'Pairs', 'Accuracy (95%)', 'Equivalent to chance', 'AUC (95%)', 'Equivalent to chance'],
    ...Object.entries({ single, pairwise, controls }).flatMap(([name, each]) =>
      each ? [[name, each.clusters, ...cells(each.accuracy), ...cells(each.auc)]] : [],
    ),
  ];
}
