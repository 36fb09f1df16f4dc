// Turns assertions that kept failing into findings, each with a witness that was built and run.
import pMap from 'p-map';
import { cite } from '../../../contracts/docs/quotes.js';
import { confirmAssertion } from '../../../findings/confirm.js';
import { type Finding, familyOf } from '../../../findings/finding.js';
import { headingFor } from '../../../findings/text.js';
import { stringLiteral } from '../../../program/c-text.js';
import type { Observed } from '../../../program/observation.js';
import type { ModelSession } from '../session.js';
import type { FailedAssertion } from './writer.js';
import { printWitness } from '../programs/print.js';
import { shownTerm } from '../programs/instrument.js';

/** The cap on doubtful findings that come from a model's assertions. */
const MOST_DOUBTFUL = 10;

function spelled(seen: Observed): string {
  if ('value' in seen) return String(seen.value);
  return 'text' in seen ? stringLiteral(seen.text) : seen.kind === 'null' ? 'NULL' : 'not NULL';
}

function findingOf(session: ModelSession, failed: FailedAssertion, file: string): Promise<Finding | undefined> {
  const { spec, subject } = session;
  const { node, quote, seen, doubt, varied, program, callable } = failed;
  const name = callable?.name ?? '';
  const term = shownTerm(node, spec.constants)?.term.text;
  const record = varied ? ` With other inputs it held in ${varied.held} of ${varied.held + varied.broken} cases.` : '';
  const described = {
    family: familyOf(spec, 'assertion', [name]),
    functions: [name],
    reason: `${name} breaks ${quote && !doubt ? `its documented promise ${cite(quote)}` : `the assertion ${node.text}`}`,
    expected: `after ${name}, ${node.text}`,
    why: `${quote ? `The docs say ${cite(quote)}, as a model read them.` : 'A model asserted it.'}${record}`,
    happened: `${node.text} should hold, but ${seen && term ? `${term} is ${spelled(seen)}` : 'it is false'}`,
    doubt,
  };
  const source = printWitness(session.printOptions, program, failed, headingFor(described, subject.library.name));
  return confirmAssertion(subject.sites, { file, source }, described);
}

/** At most one finding for each function, from its least doubtful assertion, and of those the one with the fewest calls before it. */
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
  const found = await pMap(chosen, (each, index) => findingOf(session, each, `assertion_${index}.c`), {
    concurrency: session.subject.sites.sanitized.machine.jobs,
  });
  return found.filter((each) => each !== undefined);
}
