// `holdfast triage`: records the user's verdict on an open finding.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { extname, join, resolve } from 'node:path';
import { CONTRACTS_FILE, loadUserContracts, type Verdict, verdictsOf } from '../contracts/user-file.js';
import { idOf } from '../findings/finding.js';
import { knownFile } from '../findings/known.js';
import { libraryFolder } from '../build/discover.js';
import { userFile } from '../build/user-files.js';
import { checksumOf, checksumOfText } from '../store/checksums.js';
import { type FindingsRecord, listsOf, MOST_DOUBTFUL, type StoredFinding } from '../store/finding-record.js';
import { loadFindings, saveFindings } from '../store/findings.js';
import { DEFAULT_OUT } from '../store/folder.js';
import { withLock } from '../store/lock.js';
import { hasRunRecord, loadRunRecord } from '../store/run-record.js';
import { saveReport } from '../report/save.js';
import { appendVerdict } from '../contracts/append-verdict.js';
import { UsageError } from '../system/errors.js';
import { readBytes, realPath, writeAtomically } from '../system/files.js';
import { type Progress, SILENT } from '../system/progress.js';

export interface TriageOptions {
  readonly id: string;
  readonly verdict: Verdict['verdict'];
  readonly why: string;
  readonly out?: string;
  /** The library's folder, if it has moved since the run. */
  readonly folder?: string;
}

export interface TriageResult {
  readonly format: 1;
  readonly id: string;
  readonly verdict: Verdict['verdict'];
  readonly rule: string;
  readonly path: string;
}

/** A crash or hang that is not fixed must not be published, so no committed file says what it is or how to cause it. */
const isPrivate = ({ kind, needsSanitizers }: StoredFinding): boolean =>
  kind === 'crash' || kind === 'hang' || (kind === 'difference' && needsSanitizers);

function verdictOn(finding: StoredFinding, { verdict, why }: TriageOptions): Verdict {
  const { id, rule, also, source } = finding;
  const named = rule === '' || isPrivate(finding) ? {} : { rule };
  if (verdict !== 'known') return { id, verdict, why, ...named };
  const rules = [...new Set([...also, ...(rule === '' ? [] : [idOf(rule)])])].filter((each) => each !== id);
  return { id, verdict, why, ...named, also: rules, ...(!isPrivate(finding) && { witness: source }) };
}

/** Moves the finding to another list. Its witness moves to that list's folder only with the next run. */
function withVerdict(
  record: FindingsRecord,
  finding: StoredFinding,
  { id, verdict, why, witness }: Verdict,
): FindingsRecord {
  const { doubtful } = listsOf(record);
  const isDisplaced = doubtful.length >= MOST_DOUBTFUL && !doubtful.some((each) => each.id === id);
  const judged: StoredFinding =
    verdict === 'known'
      ? { ...finding, list: 'known', remark: why, knownAs: [id], sameAs: undefined, isDisplaced: undefined }
      : { ...finding, list: 'doubtful', remark: `You called this ${verdict}: ${why}`, isDisplaced };
  return {
    ...record,
    findings: record.findings.map((each) => (each === finding ? judged : each)),
    privateWitnesses: { ...record.privateWitnesses, ...(verdict === 'known' && !witness && { [id]: finding.source }) },
  };
}

/** Puts a known finding's witness in the suite, or takes it out again. One that the user has edited stays. */
async function placeWitness(suite: string, { id, witness, source }: StoredFinding, verdict: Verdict): Promise<void> {
  const path = join(suite, knownFile(id, extname(witness)));
  if (verdict.verdict !== 'known' && checksumOf(readBytes(path)) === checksumOfText(source)) await rm(path);
  if (verdict.witness !== undefined && existsSync(suite) && !existsSync(path)) await writeAtomically(path, source);
}

export async function triage(options: TriageOptions, progress: Pick<Progress, 'note'> = SILENT): Promise<TriageResult> {
  const { id, verdict, why } = options;
  if (why.trim() === '') throw new UsageError('--why is empty.', 'Say why, for whoever reads the verdict later.');
  const out = realPath(options.out ?? DEFAULT_OUT);
  return withLock(out, progress, async () => {
    const record = loadFindings(out);
    const finding = record.findings.find((each) => each.id === id);
    const figures = finding && !hasRunRecord(out) ? undefined : loadRunRecord(out);
    const ids = [...new Set(record.findings.map((each) => each.id))];
    if (!finding)
      throw new UsageError(
        `${out} has no finding ${id}`,
        ids.length > 0 ? `It has: ${ids.join(', ')}.` : 'It has none at all.',
      );
    if (finding.library !== record.library && options.folder === undefined)
      throw new UsageError(
        `${id} is a finding in ${finding.library}, and not in ${record.library}.`,
        'Name its folder with --dir.',
      );
    const folder = libraryFolder(options.folder ?? resolve(out, record.folder));
    const earlier = verdictsOf(loadUserContracts(folder)).get(id);
    const [entry, path] = [verdictOn(finding, options), userFile(folder, CONTRACTS_FILE)];
    if (earlier?.verdict !== verdict || earlier.why !== why) await appendVerdict(path, entry);
    await placeWitness(join(out, 'suite'), finding, entry);
    const judged = withVerdict(record, finding, entry);
    await saveFindings(out, judged, async () => figures && saveReport(out, figures, listsOf(judged)));
    return { format: 1, id, verdict, rule: finding.rule || id, path };
  });
}
