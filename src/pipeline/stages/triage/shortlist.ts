// Decides which of the open findings are listed: each fault once, and only the likeliest of the doubtful ones.
import type { UserVerdicts } from '../../../findings/verdicts.js';
import {
  type FindingsRecord,
  isOverruled,
  listsOf,
  MOST_DOUBTFUL,
  type StoredFinding,
} from '../../../store/finding-record.js';
import { isEdited } from '../../../store/findings.js';

interface Shortlisting {
  readonly out: string;
  readonly verdicts: UserVerdicts;
  /** The record before this job. */
  readonly stored: FindingsRecord;
  readonly library: string;
}

/** The id that a run gives to the same fault. */
const plainId = ({ id, report }: StoredFinding): string =>
  report === undefined ? id : id.replace(/^report-(\d+-)?/, '');

/** Two reports may be about different faults that break one rule, so only a report and a run are ever matched. */
function areSameFault(a: StoredFinding, b: StoredFinding): boolean {
  const covers = (one: StoredFinding, other: StoredFinding): boolean =>
    [plainId(one), ...one.also].includes(plainId(other));
  return (a.report === undefined) !== (b.report === undefined) && (covers(a, b) || covers(b, a));
}

/** For the id of each entry that repeats another, the id of that other. A finding that the user has met stays listed. */
function repeatsAmong(findings: readonly StoredFinding[], { stored, library }: Shortlisting): Map<string, string> {
  const met = new Set(Object.values(listsOf({ ...stored, library })).flatMap((list) => list.map(({ id }) => id)));
  const precedence = ({ list, id, report }: StoredFinding): number =>
    (list === 'doubtful' ? 0 : 4) + (met.has(id) ? 2 : 0) + (report === undefined ? 1 : 0);
  const ranked = Object.values(listsOf({ findings, library }))
    .flat()
    .sort((a, b) => precedence(b) - precedence(a));
  const [listed, repeats] = [[] as StoredFinding[], new Map<string, string>()];
  for (const entry of ranked) {
    const same = listed.find((each) => [each.list, 'doubtful'].includes(entry.list) && areSameFault(each, entry));
    if (same && (!met.has(entry.id) || entry.list === 'doubtful')) repeats.set(entry.id, same.id);
    else listed.push(entry);
  }
  return repeats;
}

/** Whether the user has a stake in it: by a verdict, a report or an edit, or since it was once a finding. */
function mustStay({ out, verdicts, stored }: Shortlisting, entry: StoredFinding): boolean {
  const isAskedFor = entry.report !== undefined || verdicts.has(entry.id);
  return isAskedFor || entry.list !== 'doubtful' || isOverruled(entry) || isEdited(out, stored, entry);
}

/** Marks the entries that are not to be listed. A doubtful one that likelier ones displace goes, unless it must stay. */
export function shortlisted(findings: readonly StoredFinding[], input: Shortlisting): StoredFinding[] {
  const { library } = input;
  const amend = (all: readonly StoredFinding[], marks: (id: string) => Partial<StoredFinding>): StoredFinding[] =>
    all.map((each) => (each.library === library ? { ...each, ...marks(each.id) } : each));
  const unmarked = amend(findings, () => ({ sameAs: undefined, isDisplaced: undefined }));
  const repeats = repeatsAmong(unmarked, input);
  const distinct = amend(unmarked, (id) => ({ sameAs: repeats.get(id) }));
  const displaced = new Set(
    listsOf({ findings: distinct, library })
      .doubtful.slice(MOST_DOUBTFUL)
      .map(({ id }) => id),
  );
  const stays = (id: string): boolean => distinct.some((each) => each.id === id && mustStay(input, each));
  return amend(distinct, (id) => (displaced.has(id) ? { isDisplaced: true } : {})).filter(
    (each) => each.library !== library || !each.isDisplaced || stays(each.id),
  );
}
