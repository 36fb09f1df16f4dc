// What the survey stores of each run, so that it can be scored again without running anything.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../../../findings/finding.js';
import type { Standing } from '../../../findings/weigh.js';
import { loadFindings } from '../../../store/findings.js';
import { writeAtomically } from '../../../system/files.js';
import type { InjectedFault } from './faults.js';
import { titleOf, type VersionName } from './versions.js';

/** A confirmed violation, as the measured Holdfast reports it. */
export interface ReportedViolation
  extends Pick<Finding, 'id' | 'functions' | 'reason' | 'happened' | 'source' | 'needsSanitizers' | 'stack'> {
  readonly kind: string;
  /** Absent where that Holdfast does not weigh signs. It then reports nothing that it dropped, either. */
  readonly signs?: readonly { readonly name: string; readonly text: string }[];
  readonly confidence: number;
  /** Those with one cause share it. The likeliest of them is the one that the user is shown. */
  readonly group: number;
  readonly standing: Standing;
}

export interface Attribution {
  /** The id of the injected fault that alone makes its witness fail, where the unchanged library passes. */
  readonly fault?: string;
}

/** Of a scrambled version, `functions` has the original names. */
export type SurveyedViolation = ReportedViolation & Attribution;

export interface SurveyRun extends VersionName {
  /** Tells builds of Holdfast apart. */
  readonly engine: string;
  readonly seconds: number;
  readonly faults: readonly Pick<InjectedFault, 'id' | 'type' | 'function' | 'file' | 'line'>[];
  readonly violations: readonly SurveyedViolation[];
}

/** The findings and doubtful entries in an output folder, for a Holdfast that tells no more. */
export function listedIn(out: string): ReportedViolation[] {
  return loadFindings(out).findings.map((entry, group) => ({
    ...entry,
    // An entry that is read from its files may name its function only in this sentence.
    functions: entry.functions.length > 0 ? entry.functions : entry.expected.split(' ', 1),
    ...{ group, signs: undefined, confidence: Number(entry.list === 'findings') },
    standing: entry.list === 'findings' ? 'finding' : 'doubtful',
  }));
}

/** The run's output folder. Its record lies beside that. */
export const runFolder = (results: string, name: VersionName): string => join(results, name.library, titleOf(name));

export function loadRun(results: string, name: VersionName): SurveyRun | undefined {
  const file = `${runFolder(results, name)}.json`;
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as SurveyRun) : undefined;
}

export const saveRun = (results: string, run: SurveyRun): Promise<void> =>
  writeAtomically(`${runFolder(results, run)}.json`, JSON.stringify(run, undefined, 1));
