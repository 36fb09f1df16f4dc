// How far a result that differs from exact arithmetic can be blamed on the library.
import type { ApiSpec } from '../../program/api-spec.js';
import { formulasIn } from '../../relations/numbers/formula.js';
import { WRONG } from '../../relations/numbers/judge.js';
import { MEANINGS } from '../../relations/numbers/verdict.js';
import type { Rule } from '../../relations/relation.js';
import type { Reproducer } from '../reduce.js';
import { type Signs, sign } from '../weigh.js';

/** Many a function that works out a size or a place agrees with one of these on most integers, unless it is scaled down. */
const COMMONPLACE = ['value', 'sum', 'difference', 'product', 'fused', 'least', 'most', 'and', 'or'];

/** Many a test of two values agrees with a comparison on most of them. */
const isComparison = (meaning: string): boolean =>
  MEANINGS.some(
    ({ name, gives, operands }) => name === meaning && operands.length > 1 && (gives === 'truth' || gives === 'sign'),
  );

/** Undefined for any other relation. */
export function exactResultSigns(
  spec: ApiSpec,
  { relation, variant, members: [name = ''] }: Rule,
  { check }: Reproducer,
): Signs | undefined {
  if (relation !== 'exact-result') return undefined;
  const isSpecific = formulasIn(variant).some(
    ({ meaning, inputs, output, mode, factor }) =>
      !isComparison(meaning) &&
      (!COMMONPLACE.includes(meaning) ||
        mode !== undefined ||
        (meaning === 'product' && factor.includes('/')) ||
        [...inputs, output].some(({ notation }) => notation.kind !== 'plain')),
  );
  const comparesReals =
    formulasIn(variant).some(({ meaning }) => isComparison(meaning)) &&
    spec.get(name).params.some(({ type }) => type.kind === 'float');
  return [
    comparesReals && sign('inexact', `${name} compares floating-point values, and may allow for rounding`),
    isSpecific && sign('exact-elsewhere', 'its other results agree with exact arithmetic too well for chance'),
    check?.label === WRONG.lastPlace &&
      sign('last-place', 'it is off only in the last place, and the docs do not say how it rounds'),
    check?.label === WRONG.extreme &&
      sign('unguarded-overflow', 'it needs numbers so large that the function may not be meant for them'),
    check?.label === WRONG.refusal &&
      sign('refused-end', 'it gives no wrong result, but refuses the very end of its type'),
  ];
}
