// All that report.html shows, as plain data. Every string may come from the library, and is text.
import type { ListName, StoredFinding } from '../store/finding-record.js';
import type { RunRecord } from '../store/run-record.js';

export type ReportedFinding = Readonly<
  Pick<
    StoredFinding,
    | 'id'
    | 'kind'
    | 'functions'
    | 'reason'
    | 'expected'
    | 'why'
    | 'happened'
    | 'confidence'
    | 'reasons'
    | 'remark'
    | 'witness'
    | 'source'
    | 'command'
  >
>;

/** The figures of a run, and the findings that are open now. */
export type ReportData = Omit<RunRecord, 'format' | 'folder'> & Readonly<Record<ListName, readonly ReportedFinding[]>>;
