// Saves report.html, which shows the figures of the last run with the open findings.
import { join } from 'node:path';
import type { Lists } from '../store/finding-record.js';
import { save } from '../store/folder.js';
import { type RunRecord, saveRunRecord } from '../store/run-record.js';

/** Gives the page's path. */
export async function saveReport(out: string, record: RunRecord, lists: Lists): Promise<string> {
  const { renderReport } = await import('./html.js');
  await save(out, 'report.html', await renderReport({ ...record, ...lists }));
  return join(out, 'report.html');
}

/** Saves the figures too, so that `report` and `triage` can draw the page again. */
export async function saveRun(out: string, record: RunRecord, lists: Lists): Promise<void> {
  await saveRunRecord(out, record);
  await saveReport(out, record, lists);
}
