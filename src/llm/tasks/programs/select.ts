// Chooses the model's programs that go into the suite as they are.
import { reduce } from '../../../program/reduce.js';
import type { SourceTest } from '../../../program/test-case.js';
import type { ModelSession, ValidProgram } from '../session.js';
import { printTest } from './print.js';
import { normalForm } from '../../answers/conditions.js';

/** The few that keep every branch and every distinct assertion. One that the search has whole, and that asserts nothing, is left to it. */
export function sourceTests(session: ModelSession, programs: readonly ValidProgram[]): SourceTest[] {
  const candidates = programs
    .filter(({ isLifted, assertions, warning: objection }) => !objection && (!isLifted || assertions.length > 0))
    .filter((valid) => printTest(session.printOptions, valid).grounds?.length)
    .toSorted((a, b) => (a.program.id < b.program.id ? -1 : 1))
    .map((valid) => ({
      item: valid,
      features: [
        ...valid.features,
        ...valid.assertions.map(({ node, quote }) => quote?.text ?? normalForm(node, session.spec.constants)),
      ],
      weight: 10 + valid.program.statements.length,
    }));
  return reduce(candidates).map(({ item }) => printTest(session.printOptions, item));
}
