// Faults of the newer version that no comparison of values shows. They are judged as a run judges its findings.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Finding, idOf } from '../finding.js';
import { statusOfWitness } from '../known.js';
import type { TriageContext } from '../reduce.js';
import { type Trial, triage } from '../triage.js';
import { knownIds, retiredIds, type Verdicts } from '../verdicts.js';
import { extensionOf } from '../../program/language.js';
import type { TestSite } from '../../exec/programs/site.js';
import { ViolationLog, type Violation } from '../../search/oracles/violation-log.js';
import type { SearchResult } from '../../search/result.js';
import type { DifferenceFinding } from './result.js';

/** The findings that some of a search's violations bear out, without the doubtful and the known. */
export async function findingsAmong(
  context: TriageContext,
  { violationLog, endings }: Pick<SearchResult, 'violationLog' | 'endings'>,
  violations: readonly Violation[],
  sites: Trial['sites'],
  verdicts: Verdicts,
): Promise<readonly Finding[]> {
  if (violations.length === 0) return [];
  const chosen = new ViolationLog();
  chosen.merge({ tallies: violationLog.tallies, violations });
  const trial = {
    violationLog: chosen,
    endings,
    sites,
    retired: retiredIds(verdicts),
    known: new Set(knownIds(verdicts)),
  };
  return (await triage(context, trial)).findings;
}

/** Those whose witness does not fail against the older version too. Each gets an id that no finding of a run has. */
export async function newFaults(findings: readonly Finding[], older: TestSite): Promise<DifferenceFinding[]> {
  const file = `fault${extensionOf(older.library)}`;
  const faults: DifferenceFinding[] = [];
  for (const finding of findings) {
    const { kind, family, source, functions, expected, happened, doubt } = finding;
    await writeFile(join(older.folder, file), source);
    const status = await statusOfWitness(older, file);
    if (status === 'fails') continue;
    const id = `new-${idOf(family)}`;
    const ending = kind === 'crash' || kind === 'hang' || kind === 'leak' ? kind : undefined;
    faults.push({
      ...finding,
      ...{ id, ending, cause: functions[0], alsoIn: [], remark: doubt, isBroken: doubt === undefined },
      source: source.replace(/a witness for finding(\s+(?:\* )?)/, 'a witness for difference$1new-'),
      base: status === 'does not build' ? 'no such call' : 'no fault',
      head: happened,
      breaks: { base: [], head: ending ? [] : [expected] },
    });
  }
  return faults;
}
