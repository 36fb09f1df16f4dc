// Runs the report's own calls, and holds them against every rule and against what the report expects.
import { reportedDefect } from '../../findings/reported.js';
import type { Defect } from '../../findings/finding.js';
import type { TriageContext } from '../../findings/reduce.js';
import { withCleanup } from '../../program/lifetimes.js';
import { firstOfEach } from '../../program/lists.js';
import { Random } from '../../program/random.js';
import { renumber } from '../../program/sequence.js';
import { derive } from '../../relations/rules.js';
import { accountIn } from '../../search/aim/account.js';
import { type Reenactment, reenact } from '../../search/aim/reenact.js';
import { catalogueOf } from '../../search/catalogue.js';
import { risksOf } from '../../search/endings.js';
import { Generator } from '../../search/generator.js';
import { OutcomeChecker } from '../../search/oracles/outcome-checker.js';
import type { Violation } from '../../search/oracles/violation-log.js';
import type { SearchResult } from '../../search/result.js';
import type { Subject } from '../stages/analyze.js';
import type { ReadReport } from './report.js';

/** Most drafts have no place for the report's values, and cost no run. */
const MOST = { drafts: 20_000, run: 3000, cases: 2000 };
/** A random stream that no slice of the search uses. */
const STREAM = 2 ** 30 + 2;

async function violationsIn(
  context: TriageContext,
  reenactments: readonly Reenactment[],
): Promise<readonly Violation[]> {
  const [{ oracles }, checker] = [context, new OutcomeChecker(context.oracles)];
  const cases = reenactments
    .flatMap(({ steps }, salt) =>
      steps.flatMap(({ id, op }) => oracles.rulesAt(op).map((rule) => ({ rule, base: { steps, anchor: id, salt } }))),
    )
    .slice(0, MOST.cases);
  await Promise.all([
    ...reenactments.map(async ({ steps }) => {
      const sequence = withCleanup(oracles.intended, steps);
      checker.checkSequence(sequence, await context.trace(sequence));
    }),
    ...cases.map(async ({ rule, base }) => {
      const derived = derive(oracles.traits, rule, base);
      if (derived) checker.checkRelation(rule, base, derived, await context.trace(derived.sequence));
    }),
  ]);
  return checker.violationLog.entries().violations;
}

export async function actOut(
  context: TriageContext,
  { subject, report, clues, lead, searched }: ReadReport & { subject: Subject; searched: SearchResult },
): Promise<{ violations: readonly Violation[]; defect?: Defect }> {
  const account = accountIn(subject.spec.api, report);
  if (account.inputs.length === 0) return { violations: [] };
  const generator = new Generator(
    catalogueOf(context.oracles.strict),
    new Random(subject.settings.search.seed, STREAM),
    {
      hints: subject.hints,
      risks: risksOf(searched.endings),
    },
  );
  const drafts = Array.from(
    { length: MOST.drafts },
    () => reenact(generator, account, lead.functions, clues.named) ?? [],
  );
  const reenactments = firstOfEach(
    drafts.flat().sort((a, b) => a.licence - b.licence),
    ({ steps }) => JSON.stringify(renumber({ steps, cleanup: [] })),
  ).slice(0, MOST.run);
  const complaint = { ...account, functions: lead.functions, named: clues.named };
  return {
    violations: await violationsIn(context, reenactments),
    defect: await reportedDefect(context, generator, complaint, reenactments),
  };
}
