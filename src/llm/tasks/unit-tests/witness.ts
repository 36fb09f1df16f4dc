// Turns a test of any framework into a whole program that checks one of its assertions.
import { masked } from '../../../program/c-source.js';
import { type Edit, edited } from '../../../program/text-edit.js';
import { PASSED } from '../../../emit/witness.js';
import { failingIf, PASSING } from '../witness-ending.js';
import { assertionsIn, plainConditionOf, type ModelAssertion } from '../../answers/assertions.js';

/**
 * A `main` that fails at `failed` alone, or undefined if that cannot be said without its framework. The assertions before
 * it are run for their effects, and those after it not at all.
 */
export function mainFor(body: string, failed: ModelAssertion, isPlain: boolean): string | undefined {
  const condition = plainConditionOf(failed, isPlain);
  if (condition === undefined) return undefined;
  const assertions = assertionsIn(body).map((each) => ({ ...each, condition: plainConditionOf(each, isPlain) }));
  const indent = /[ \t]*$/.exec(body.slice(0, failed.start))?.[0] ?? '';
  const check = failingIf(`!(${condition})`, failed.text.replace(/\s+/g, ' '));
  const code = masked(body.slice(0, failed.start));
  const depth = code.split('{').length - code.split('}').length;
  const edits = assertions
    .filter(({ start }) => start < failed.start)
    .map((each): Edit => ({ ...each, text: each.condition === undefined ? ';' : `(void)(${each.condition});` }));
  const returns = [...code.matchAll(/\breturn\s*;/g)].map(({ index, 0: { length } }) => ({
    start: index,
    end: index + length,
    text: 'return 0;',
  }));
  // In a loop it may fail in any turn, so the rest must stay.
  const rest =
    depth > 1
      ? assertions
          .filter(({ start }) => start > failed.start)
          .map((each): Edit => ({ ...each, text: `(void)(${each.condition ?? 0});` }))
      : [];
  const last =
    depth > 1
      ? { ...failed, text: check.join(`\n${indent}`) }
      : { start: failed.start, end: body.length, text: `${[...check, ...PASSING].join(`\n${indent}`)}\n}` };
  const text = edited(body, [...edits, ...returns, last, ...rest]);
  return `int main(void) ${depth > 1 ? text.replace(/\}$/, `    puts("${PASSED}");\n    return 0;\n}`) : text}\n`;
}
