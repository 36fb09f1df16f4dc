// From a confirmed finding to its entry in findings.json.
import { join, relative } from 'node:path';
import { witnessExtension } from '../../../build/property-programs.js';
import { loadUserContracts } from '../../../contracts/user-file.js';
import type { DifferenceFinding } from '../../../findings/diff/result.js';
import type { TriagedDifferences } from '../../../findings/diff/triage.js';
import { type Finding, idOf } from '../../../findings/finding.js';
import { commandFor, findingText } from '../../../findings/text.js';
import type { UserVerdicts } from '../../../findings/verdicts.js';
import { contentId } from '../../../program/content-id.js';
import { ownName } from '../../../program/cpp-name.js';
import { identifiersIn } from '../../../program/words.js';
import { asShown, type FindingsRecord, type ListName, type StoredFinding } from '../../../store/finding-record.js';
import { loadFindings, saveDifferences, saveFindings } from '../../../store/findings.js';
import type { Project } from '../build.js';
import { shortlisted } from './shortlist.js';

/** Where the findings of one library are written. */
export interface Destination extends Pick<Project, 'library' | 'folder' | 'settings' | 'settingsFolder'> {
  /** Tells by which name a command can call clang. */
  readonly machine?: Project['machine'];
  readonly out: string;
  readonly verdicts: UserVerdicts;
}

/** An entry before it is put in a list. */
export type Unplaced = Omit<StoredFinding, 'list' | 'library' | 'witness' | 'command' | 'text'>;

/** Changes whenever the user states or withdraws a rule for a function that the witness calls. */
export function contractsHash({ folder, settingsFolder = folder, settings }: Destination, source: string): string {
  const { functions, relations } = loadUserContracts(settingsFolder).value;
  const called = new Set(identifiersIn(source));
  const isCalled = (name: string): boolean => called.has(ownName(name));
  return contentId([
    Object.entries(functions).filter(([name]) => isCalled(name)),
    relations.filter((relation) => relation.functions.some(isCalled)),
    settings.functions.never_call,
  ]);
}

export function entryOf(destination: Destination, finding: Finding): Unplaced {
  const { id, kind, functions, reason, expected, why, happened, source, doubt, needsSanitizers, key, also } = finding;
  return {
    ...{ id, kind, functions, reason, expected, why, happened, source, doubt, needsSanitizers, key },
    confidence: finding.confidence,
    reasons: finding.reasons,
    rule: finding.family,
    also: [...new Set(also.map(({ family }) => idOf(family)))],
    alsoExpected: [...new Set(also.map((each) => each.expected))],
    contracts: contractsHash(destination, source),
    steps: finding.steps,
  };
}

/** A witness's path from the output folder, and the command that shows it from the library's folder. */
function placeFor(
  { out, library, folder, machine }: Pick<Destination, 'out' | 'library' | 'folder' | 'machine'>,
  subfolder: string,
  finding: Pick<Finding, 'id' | 'source' | 'needsSanitizers'>,
): Pick<StoredFinding, 'witness' | 'command'> {
  const witness = join('findings', subfolder, finding.id + witnessExtension(library, finding.source));
  return { witness, command: commandFor(library, relative(folder, join(out, witness)), finding, machine?.toolchain) };
}

/** `remark` says why it is in that list, or what kept its witness from running. */
export function inList(destination: Destination, entry: Unplaced, list: ListName, remark?: string): StoredFinding {
  const library = destination.library.name;
  const place = placeFor(destination, list === 'findings' ? '' : list, entry);
  const placed = { ...entry, ...place, list, library, remark };
  return { ...placed, text: findingText(asShown(placed)) };
}

/** `covered` has the ids of the rules that the user has marked as known, and that are not yet fixed. */
export function asKnown(destination: Destination, entry: Unplaced, covered: readonly string[]): StoredFinding {
  const why = destination.verdicts.get(entry.id)?.why ?? 'It seems to have the same cause as a known finding.';
  return inList(destination, { ...entry, knownAs: covered }, 'known', why);
}

/** The stored record, with the shortlist of these as its findings. */
export function recordWith(
  { out, library, folder, verdicts }: Destination,
  stored: FindingsRecord,
  findings: readonly StoredFinding[],
): FindingsRecord {
  const kept = shortlisted(findings, { out, verdicts, stored, library: library.name });
  return { ...stored, findings: kept, library: library.name, folder: relative(out, folder) };
}

/**
 * Saves the witness of a report beside the other findings. Two reports may lead to one rule by different faults, so the
 * second gets a number. A run's finding of the same fault keeps its own file. `knownAs` is given for a known fault.
 */
export async function saveReported(
  destination: Destination,
  finding: Finding,
  text: string,
  knownAs?: readonly string[],
): Promise<StoredFinding> {
  const stored = loadFindings(destination.out);
  const [report, { source }] = [contentId(text), finding];
  const isTaken = (id: string): boolean =>
    stored.findings.some((each) => each.id === id && each.report !== report && each.source !== source);
  let id = `report-${finding.id}`;
  for (let count = 2; isTaken(id); count++) id = `report-${count}-${finding.id}`;
  const unplaced = { ...entryOf(destination, { ...finding, id }), report };
  const entry = knownAs
    ? asKnown(destination, unplaced, knownAs)
    : inList(destination, unplaced, finding.doubt ? 'doubtful' : 'findings', finding.doubt);
  const others = stored.findings.filter((each) => each.id !== id || each.source !== source);
  const record = recordWith(destination, stored, [entry, ...others]);
  await saveFindings(destination.out, record);
  return record.findings.find((each) => each.id === id) ?? entry;
}

export type SavedDifference = DifferenceFinding & Pick<StoredFinding, 'witness' | 'command'>;

/** Writes the witnesses of a `diff` in the place of the last one's. */
export async function saveWitnesses(
  destination: Pick<Destination, 'out' | 'library' | 'folder'>,
  lists: TriagedDifferences,
): Promise<Record<keyof TriagedDifferences, SavedDifference[]>> {
  const differences = lists.differences.map((each) => ({ ...each, ...placeFor(destination, '', each) }));
  const mended = lists.mended.map((each) => ({ ...each, ...placeFor(destination, 'mended', each) }));
  await saveDifferences(
    destination.out,
    new Map([...differences, ...mended].map(({ witness, source }) => [witness, source])),
  );
  return { differences, mended };
}
