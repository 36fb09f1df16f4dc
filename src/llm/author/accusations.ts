// Turns assertions that kept failing into findings, each with a witness that was built and run.
import pMap from 'p-map';
import { cite } from '../../contracts/docs/quotes.js';
import { headingFor, reproduce } from '../../findings/confirm.js';
import { type Finding, familyOf, idOf } from '../../findings/finding.js';
import { stringLiteral } from '../../program/c-text.js';
import type { Observed } from '../../program/observation.js';
import type { ModelSession } from './session.js';
import type { FailedAssertion } from './invariants.js';
import { printFailure } from './publish.js';
import { shownTerm } from './source/instrument.js';

const MOST_DOUBTFUL = 10;

function spelled(seen: Observed): string {
  if ('value' in seen) return String(seen.value);
  return 'text' in seen ? stringLiteral(seen.text) : seen.kind === 'null' ? 'NULL' : 'not NULL';
}

async function accuse(
  session: ModelSession,
  violation: FailedAssertion,
  name: string,
  file: string,
): Promise<Finding[]> {
  const { spec, premises } = session;
  const { node, quote, seen, doubt, varied, program } = violation;
  const family = familyOf(spec, 'assertion', [name]);
  const defect = { kind: 'contract', family, expected: `after ${name}, ${node.text}` } as const;
  const source = printFailure(session.publishing, program, violation, headingFor(defect, premises.library.name));
  const shown = await reproduce(premises.sites, defect.kind, file, source);
  if (!shown) return [];
  const term = shownTerm(node, spec.constants)?.term.text;
  const record = varied ? ` With other inputs it held in ${varied.held} of ${varied.held + varied.broken} cases.` : '';
  return [
    {
      ...defect,
      id: idOf(family),
      key: family,
      functions: [name],
      reason: `${name} breaks ${quote && !doubt ? `its documented promise ${cite(quote)}` : `the assertion ${node.text}`}`,
      why: `${quote ? `The docs say ${cite(quote)}, as a model read them.` : 'A model asserted it.'}${record}`,
      happened: `${node.text} should hold, but ${seen && term ? `${term} is ${spelled(seen)}` : 'it is false'}`,
      doubt,
      source,
      needsSanitizers: shown.site === premises.sites.sanitized,
      also: [],
    },
  ];
}

/** One for each function: the most convincing, and of those the shortest. */
export async function findingsFrom(session: ModelSession, violations: readonly FailedAssertion[]): Promise<Finding[]> {
  const rank = ({ doubt, quote, after }: FailedAssertion): number => (doubt ? (quote ? 1000 : 2000) : 0) + after;
  const idFor = ({ callable }: FailedAssertion): string => familyOf(session.spec, '', [callable?.name ?? '']);
  const ranked = violations.toSorted((a, b) => rank(a) - rank(b) || (a.program.id < b.program.id ? -1 : 1));
  const distinct = ranked.filter(
    (each) => each.callable && ranked.find((other) => idFor(other) === idFor(each)) === each,
  );
  const chosen = [
    ...distinct.filter(({ doubt }) => !doubt),
    ...distinct.filter(({ doubt }) => doubt).slice(0, MOST_DOUBTFUL),
  ];
  const found = await pMap(
    chosen,
    (each, index) => accuse(session, each, each.callable?.name ?? '', `assertion_${index}.c`),
    { concurrency: session.premises.sites.sanitized.machine.jobs },
  );
  return found.flat();
}
