// One fault may show in several builds, each time in another way. Its defects are told by the origin that they share.
import type { Assessment } from '../assess.js';
import type { TriageContext } from '../reduce.js';
import { unsetOrigin } from './reports.js';

async function originsOf(context: TriageContext, defect: Assessment): Promise<readonly string[]> {
  const { topic, functions, reproducer, builds, origins = [] } = defect;
  // A read of a dead variable, say, is a report in one build, follows the fills in another, and differs in a third.
  const seen = builds || topic === 'uninitialised' ? [`seen in ${reproducer.focus.op}`] : [];
  if (topic === 'uninitialised') return [...seen, ...functions.slice(-1).map(unsetOrigin)];
  const fault = topic === 'crash' || builds ? (await context.trace(reproducer.sequence)).fault : undefined;
  if (fault?.kind === 'unset') return reproducer.sequence.steps.map(({ op }) => unsetOrigin(op));
  return [...origins, ...seen, ...(fault?.kind === 'arithmetic' ? [`undefined at ${fault.site}`] : [])];
}

/** The search's defects and those of other builds, each with the origins that one of the latter has. */
export async function withOrigins(
  context: TriageContext,
  own: readonly Assessment[],
  others: readonly Assessment[],
): Promise<readonly Assessment[]> {
  if (others.length === 0) return own;
  const traced = await Promise.all(
    [...own, ...others].map(async (defect) => ({ ...defect, origins: await originsOf(context, defect) })),
  );
  const shared = new Set(traced.slice(own.length).flatMap(({ origins }) => origins));
  return traced.map((defect) => ({ ...defect, origins: defect.origins.filter((each) => shared.has(each)) }));
}

/** Whether the defect is another build's view of one of these. */
export const repeatsOneOf = ({ builds, origins = [] }: Assessment, defects: readonly Assessment[]): boolean =>
  builds !== undefined && defects.some((other) => other.origins?.some((each) => origins.includes(each)));
