// Triage for `witness --at`: of all that a search broke, what best fits the place that the report names.
import { firstOfEach } from '../program/lists.js';
import { type Aim, NEARNESS, nearnessOf } from '../search/aim/aim.js';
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
}

/** What runs the place, with the report as one more sign. The best fit comes first. */
export async function triageAt(
  context: TriageContext,
  request: TriageRequest,
  { aim, spans, isCrash }: ReportedPlace,
): Promise<Finding[]> {
  const violations = request.violationLog
    .entries()
    .violations.filter(({ kind, key }) => !isBadEnding(kind) || aim.entries.includes(key));
  const review = async (assessed: Assessment): Promise<Assessment | undefined> => {
    const defect = (await request.review?.(assessed)) ?? assessed;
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
  // Crashes in one function are listed as one, though only one of them may be at the place.
  const crashes: Finding[] = [];
  const { findings, doubtful } = await triage(context, {
    ...{ ...request, known: new Set(), violations, review, listing },
    onJudged: isCrash ? (judged) => crashes.push(...judged.filter(({ kind }) => kind === 'crash')) : undefined,
  });
  const isAtPlace = ({ file, line }: { file: string; line: number }): boolean =>
    spans.some((span) => span.file === file && span.first <= line && line <= span.last);
  const listed = [...findings, ...doubtful];
  const merged = crashes.filter(({ id }) => listed.some((each) => each.id === id));
  const placed = [...listed, ...merged].filter(({ kind, stack }) => kind !== 'crash' || stack?.some(isAtPlace));
  const fit = ({ kind, confidence = 0 }: Finding): number =>
    Number(isCrash ? kind === 'crash' : !isBadEnding(kind)) + confidence;
  return firstOfEach(
    placed.sort((a, b) => fit(b) - fit(a)),
    ({ id }) => id,
  );
}
