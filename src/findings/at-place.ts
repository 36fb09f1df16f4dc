// Triage for `witness --at`: of all that a search broke, what best fits the place that the report names.
import { replaceArg } from '../program/edit.js';
import { NULL, weightOf } from '../program/sequence.js';
import { type Aim, NEARNESS, nearnessOf } from '../search/aim/aim.js';
import type { Corpus } from '../search/corpus.js';
import { OutcomeChecker } from '../search/oracles/outcome-checker.js';
import type { Violation } from '../search/oracles/violation-log.js';
import type { Assessment } from './assess.js';
import { type Finding, isBadEnding } from './finding.js';
import type { TriageContext } from './reduce.js';
import { triage, type TriageRequest } from './triage.js';
import { LISTING, sign, withSigns } from './weigh.js';

export interface ReportedPlace {
  /** An aim at the named place, and at nothing else that the report leads to. */
  readonly aim: Aim;
  /** The lines of the functions at that place. */
  readonly spans: readonly { readonly file: string; readonly first: number; readonly last: number }[];
  /** Whether the report speaks of a crash. */
  readonly isCrash: boolean;
  /** If it also speaks of a null: the sequences in which to pass one. The context's spec must allow the nulls. */
  readonly nullsIn?: Corpus;
}

/** Sequences in which each parameter is tried as a null. */
const MOST_TRIED = 6;

/** Passes nulls in the lightest sequences that reach the aim. A search does not, once an experiment has crashed on one. */
async function nullCrashes(context: TriageContext, { entries }: Corpus, aim: Aim): Promise<Violation[]> {
  const [{ spec }, checker] = [context.oracles, new OutcomeChecker(context.oracles)];
  const near = entries
    .filter(({ features }) => nearnessOf(aim, features) >= NEARNESS.function)
    .map(({ sequence }) => sequence)
    .sort((a, b) => weightOf(a) - weightOf(b));
  for (const name of aim.favourites)
    for (const position of spec.find(name)?.contract.nullable ?? []) {
      const sequences = near.flatMap(({ steps }) => {
        const at = steps.findLastIndex(({ op }) => op === name);
        const call = steps[at];
        return call ? { steps: [...steps.slice(0, at), replaceArg(spec, call, position, NULL)], cleanup: [] } : [];
      });
      for (const sequence of sequences.slice(0, MOST_TRIED)) {
        const traced = await context.trace(sequence);
        if (traced.ending === 'crash') checker.checkEnding(sequence, traced);
      }
    }
  return checker.violationLog.groups().flat();
}

/** What runs the place, with the report as one more sign. The best fit comes first. */
export async function triageAt(
  context: TriageContext,
  request: TriageRequest,
  { aim, spans, isCrash, nullsIn }: ReportedPlace,
): Promise<Finding[]> {
  const nulls = nullsIn ? await nullCrashes(context, nullsIn, aim) : [];
  const violations = [...nulls, ...request.violationLog.groups().flat()].filter(
    ({ kind, key }) => !isBadEnding(kind) || aim.entries.includes(key),
  );
  const review = async (defect: Assessment): Promise<Assessment | undefined> => {
    // A run that was cut short has no edges. The stack of a crash is known once it is confirmed.
    if (defect.kind === 'crash')
      return withSigns(defect, isCrash && sign('reported-crash', 'the report names a crash at this place'));
    if (defect.doubt && isBadEnding(defect.kind)) return undefined;
    if (defect.kind === 'hang') return defect;
    const nearness = nearnessOf(aim, (await context.trace(defect.reproducer.sequence)).features);
    const line = nearness === NEARNESS.line && sign('reported-line', 'it runs the place that the report names');
    return nearness >= NEARNESS.function ? withSigns(defect, line) : undefined;
  };
  const listing = { ...LISTING, least: 0 };
  const { findings, doubtful } = await triage(context, { ...request, known: new Set(), violations, review, listing });
  const placed = [...findings, ...doubtful].flatMap((found): Finding[] => {
    const isThere = found.stack?.some(({ file, line }) =>
      spans.some((span) => span.file === file && span.first <= line && line <= span.last),
    );
    if (found.kind !== 'crash' || isThere) return [found];
    const isFromNull = nulls.length > 0 && found.steps?.at(-1)?.args.some(({ kind }) => kind === 'null');
    const own = { ...found, signs: found.signs?.filter(({ name }) => name !== 'reported-crash') };
    return isFromNull ? [withSigns(own, sign('reported-elsewhere', 'the crash is not in the reported function'))] : [];
  });
  const fit = ({ kind, confidence = 0 }: Finding): number =>
    Number(isCrash ? kind === 'crash' : !isBadEnding(kind)) + confidence;
  return placed.sort((a, b) => fit(b) - fit(a));
}
