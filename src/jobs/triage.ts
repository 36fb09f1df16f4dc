import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { extname, join, resolve } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { CONTRACTS_FILE, loadUserContracts, type Verdict, verdictsOf } from '../contracts/user-file.js';
import { knownFile } from '../findings/known.js';
import { libraryFolder } from '../project/discover.js';
import { readUtf8, userFile } from '../project/user-files.js';
import { UsageError } from '../system/errors.js';
import { writeAtomically, writeFiles } from '../system/files.js';
import { DEFAULT_OUT, realPath } from './output.js';
import { loadRecord, saveReport } from './results.js';
import type { RecordedFinding, RunRecord } from './run-record.js';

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

function entryText({ witness, ...rest }: Verdict): string {
  // A literal string keeps the program readable.
  const isLiteral = witness !== undefined && !/'''|[^\n -~]/.test(witness);
  return `${stringify({ verdicts: [{ ...rest, ...(witness !== undefined && !isLiteral && { witness }) }] }).trim()}\n${isLiteral ? `witness = '''\n${witness}'''\n` : ''}`;
}

/** Adds to the end of the user's file, so that their own text and comments stay as they are. */
async function append(path: string, verdict: Verdict): Promise<void> {
  const old = existsSync(path)
    ? readUtf8(path)
    : '# Your own contracts and verdicts, which win over what Holdfast works out.\nformat = 1\n';
  const addition = `${old === '' || old.endsWith('\n') ? '' : '\n'}\n${entryText(verdict)}`;
  const text = old + (old.includes('\r\n') ? addition.replaceAll('\n', '\r\n') : addition);
  try {
    parse(text);
  } catch {
    throw new UsageError(
      `${path} holds its verdicts as an inline array, which cannot be added to.`,
      'Write each as a [[verdicts]] table.',
    );
  }
  await writeAtomically(realPath(path), text);
}

function withVerdict(record: RunRecord, finding: RecordedFinding, { verdict, why }: Verdict): RunRecord {
  const others = (list: readonly RecordedFinding[]): RecordedFinding[] => list.filter(({ id }) => id !== finding.id);
  const judged = { ...finding, remark: verdict === 'known' ? why : `You called this wrong: ${why}` };
  return {
    ...record,
    findings: others(record.findings),
    doubtful: [...others(record.doubtful), ...(verdict === 'wrong' ? [judged] : [])],
    known: [...others(record.known), ...(verdict === 'known' ? [judged] : [])],
  };
}

/** Records the user's verdict on a finding of the last run. */
export async function triage({ id, verdict, why, ...options }: TriageOptions): Promise<TriageResult> {
  if (why.trim() === '') throw new UsageError('--why is empty.', 'Say why, for whoever reads the verdict later.');
  const out = realPath(options.out ?? DEFAULT_OUT);
  const record = loadRecord(out);
  const all = [...record.findings, ...record.doubtful, ...record.known];
  const finding = all.find((each) => each.id === id);
  if (!finding)
    throw new UsageError(
      `The last run in ${out} has no finding ${id}`,
      all.length > 0 ? `It has: ${all.map((each) => each.id).join(', ')}.` : 'It had none at all.',
    );
  const folder = libraryFolder(options.folder ?? resolve(out, record.folder));
  const earlier = verdictsOf(loadUserContracts(folder)).get(id);
  const entry: Verdict = {
    id,
    verdict,
    why,
    rule: finding.rule,
    ...(verdict === 'known' && { also: [...finding.also], witness: finding.source }),
  };
  const path = userFile(folder, CONTRACTS_FILE);
  if (earlier?.verdict !== verdict || earlier.why !== why) await append(path, entry);

  const suite = join(out, 'suite');
  if (verdict === 'wrong') await rm(join(suite, knownFile(id, extname(finding.witness))), { force: true });
  else if (existsSync(suite)) await writeFiles(suite, { [knownFile(id, extname(finding.witness))]: finding.source });
  await saveReport(out, withVerdict(record, finding, entry));
  return { format: 1, id, verdict, rule: finding.rule, path };
}

/** Writes report.html again from the record of the last run. */
export async function report(out = DEFAULT_OUT): Promise<{ path: string; record: RunRecord }> {
  const record = loadRecord(realPath(out));
  return { record, path: await saveReport(realPath(out), record) };
}
