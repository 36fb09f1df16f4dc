// Chooses the model's programs that go into the suite as they are.
import { reduce } from '../../../program/reduce.js';
import type { SourceTest } from '../../../program/test-case.js';
import type { ModelSession, ValidProgram } from '../session.js';
import { printTest } from './print.js';
import { normalForm } from '../../answers/conditions.js';

/**
 * The few programs that keep every branch and every distinct assertion. One that asserts nothing and was lifted whole is
 * left out, since the search makes its own tests of that sequence.
 */
export function sourceTests(session: ModelSession, programs: readonly ValidProgram[]): SourceTest[] {
  const candidates = programs
    .filter(({ isLifted, assertions, warning }) => !warning && (!isLifted || assertions.length > 0))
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
