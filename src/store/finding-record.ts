// The format of findings.json.
import { z } from 'zod';

export const LISTS = ['findings', 'doubtful', 'known'] as const;
export type ListName = (typeof LISTS)[number];

/** How many doubtful entries a job leaves listed for one library. */
export const MOST_DOUBTFUL = 5;

const text = z.string();
const reasonSchema = z.object({ side: z.enum(['for', 'against']), text });

/** What the report shows of a finding, and what a verdict needs. */
export const listedSchema = z.object({
  id: text.regex(/^[a-z0-9][a-z0-9-]*$/),
  kind: z.enum(['contract', 'relation', 'crash', 'hang', 'leak', 'difference']),
  functions: z.array(text).readonly(),
  /** One line that sums it up. */
  reason: text,
  expected: text,
  /** The quoted sentence, or the relation and how often it held. */
  why: text,
  happened: text,
  /** From 0 to 1, with the signs that weighed most. A model's assertion and an entry of an earlier release have neither. */
  confidence: z.number().min(0).max(1).optional(),
  reasons: z.array(reasonSchema).readonly().optional(),
  /** Of a doubtful one: why it is doubted. Of a known one: the user's own words. */
  remark: text.optional(),
  /** The witness's path from the output folder, its text, and the command that builds and runs it. */
  witness: text.regex(/^findings\/((doubtful|known)\/)?[a-z0-9-]+\.c(pp)?$/),
  ...{ source: text, command: text },
  /** The rule behind it, by the name that its variants share. */
  rule: text,
  /** The ids of the other rules that it breaks. */
  also: z.array(text).readonly(),
});

const findingSchema = listedSchema.extend({
  list: z.enum(LISTS),
  /** The name of the library, since several may share an output folder. */
  library: text,
  /** The .txt beside the witness. */
  text,
  /** What those other rules expect. */
  alsoExpected: z.array(text).readonly(),
  doubt: text.optional(),
  needsSanitizers: z.boolean(),
  /** Of a finding of `holdfast unit`, whose witness may use internal headers. */
  isInternal: z.boolean().optional(),
  /** Of a finding of `holdfast witness`: a hash of the report. */
  report: text.optional(),
  /** Of one that is not listed, since the entry with this id seems to be the same fault. */
  sameAs: text.optional(),
  /** Of a doubtful one that is not listed, since likelier ones fill the list. */
  isDisplaced: z.boolean().optional(),
  /** Of a known one: the ids that the user's verdicts covered when it was listed as known. */
  knownAs: z.array(text).readonly().optional(),
  /** A hash of the user's contracts for the functions that the witness calls. */
  contracts: text.optional(),
  /** The promise or relation, and the witness's calls, by which it is judged again when those contracts change. */
  key: text.optional(),
  steps: z.unknown().optional(),
});
export type StoredFinding = z.infer<typeof findingSchema>;
export type Lists = Readonly<Record<ListName, readonly StoredFinding[]>>;

const checksums = z.array(text.regex(/^\w+ {2}findings\/([\w-]+\/)*[\w-]+\.\w+$/));

export const recordSchema = z.object({
  format: z.literal(1),
  /** The library that was last looked at, and its folder from the output folder. */
  ...{ library: text, folder: text },
  /** The newest first. Of several with one id, the first is listed, and the others wait until its witness passes. */
  findings: z.array(findingSchema).readonly(),
  /** By id: the witnesses of known crashes, which go into no committed file. */
  privateWitnesses: z.record(text, text),
  /** The files in findings/ as they were written, in the format of sha256sum. */
  written: z.object({ findings: checksums, differences: checksums }),
});
export type FindingsRecord = z.infer<typeof recordSchema>;

/** Whether it is doubtful by the user's verdict or contracts, and not by its own evidence. */
export const isOverruled = ({ list, remark, doubt }: Pick<StoredFinding, 'list' | 'remark' | 'doubt'>): boolean =>
  list === 'doubtful' && remark !== doubt;

/** An entry as it is shown. A weighing that the user has overruled is left out. */
export const asShown = <Entry extends Pick<StoredFinding, 'list' | 'remark' | 'doubt'>>(entry: Entry): Entry =>
  isOverruled(entry) ? { ...entry, confidence: undefined, reasons: undefined } : entry;

/** The listed findings of the library that was last looked at: the highest confidence first, and those with none last. */
export function listsOf({ findings, library }: Pick<FindingsRecord, 'findings' | 'library'>): Lists {
  const own = findings.filter((each) => each.library === library);
  const listed = own
    .filter((each) => own.find(({ id }) => id === each.id) === each)
    .filter(({ sameAs, isDisplaced }) => sameAs === undefined && !isDisplaced)
    .map(asShown)
    .sort((a, b) => (b.confidence ?? -1) - (a.confidence ?? -1) || (a.id < b.id ? -1 : 1));
  const inList = (name: ListName): StoredFinding[] => listed.filter(({ list }) => list === name);
  return { findings: inList('findings'), doubtful: inList('doubtful'), known: inList('known') };
}

export const textBeside = (witness: string): string => witness.replace(/\w+$/, 'txt');
