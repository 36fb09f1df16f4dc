// `holdfast report`: writes report.html again, from the figures of the last run and the open findings.
import { saveReport } from '../report/save.js';
import { listedFindings, type Summary } from '../report/summary.js';
import { type ListName, listsOf } from '../store/finding-record.js';
import { loadFindings } from '../store/findings.js';
import { hideFromGit } from '../store/ignore.js';
import { withLock } from '../store/lock.js';
import { loadRunRecord } from '../store/run-record.js';
import { realPath } from '../system/files.js';
import type { Progress } from '../system/progress.js';

interface ReportResult extends Pick<Summary, 'format' | ListName> {
  readonly path: string;
}

export function report(given: string, progress: Pick<Progress, 'note'>): Promise<ReportResult> {
  const out = realPath(given);
  return withLock(out, progress, async () => {
    const [figures, lists] = [loadRunRecord(out), listsOf(loadFindings(out))];
    await hideFromGit(out);
    return { format: 1, path: await saveReport(out, figures, lists), ...listedFindings(lists) };
  });
}
