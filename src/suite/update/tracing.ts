// Shows which tests got as far as an assertion. `check` adds a probe to each in its own copy of a file, and moves no line.
import { masked, withoutComments } from '../../program/c-source.js';
import { contentId } from '../../program/content-id.js';
import { assertionsIn } from './assertions.js';
import { definitionsIn, mentions, testsIn, type WrittenDefinition } from './test-file.js';
import { type Edit, edited, insertion, type Range, textOf } from '../../program/text-edit.js';

/** The `#if` line that a whole test stands behind. */
interface TestGuard extends Range {
  readonly condition: string;
}

export interface Traced {
  readonly text: string;
  /** Why that test proves nothing, given all that its program printed. Undefined if it does. */
  whySkipped(test: string, output: string): string | undefined;
}

export function guardOf(source: string, { open, end }: WrittenDefinition): TestGuard | undefined {
  const body = withoutComments(source.slice(open, end));
  const [, before = '', line, condition = ''] = /^(\{\s*)(#[ \t]*(if(?:.*\\\r?\n)*[^\r\n]*))/.exec(body) ?? [];
  const isWhole = /#\s*endif\s*\}$/.test(body) && body.match(/^\s*#/gm)?.length === 2;
  if (line === undefined || !isWhole) return undefined;
  const start = open + before.length;
  return { start, end: start + line.length, condition: `#${condition.replace(/[\s\\]+/g, ' ').trim()}` };
}

export const NO_ASSERTION = 'it reached no assertion';
export const falseGuard = ({ condition }: TestGuard): string => `its \`${condition}\` is false`;

const signal = (event: string, test: string): string => `holdfast-${event}-${contentId(test)}`;

export function traced(source: string): Traced {
  const [code, assertions] = [masked(source), assertionsIn(source)];
  const helpers = definitionsIn(source).filter(({ isTest }) => !isTest);
  const edits: Edit[] = [];
  const reasons = new Map<string, (output: string) => string | undefined>();
  for (const test of testsIn(source)) {
    const { name, open, end } = test;
    const guard = guardOf(source, test);
    // A declaration, since in C89 no statement may come before the test's own.
    if (guard)
      edits.push(
        insertion(
          source.indexOf('\n', guard.end) + 1,
          `int holdfast_entered __attribute__((unused)) = __builtin_printf("${signal('entered', name)}\\n");`,
        ),
      );
    const statements = assertions.filter(
      ({ start, isConditional }) =>
        open < start && start < end && (isConditional || /([;{}]|\belse|\n\s*#.*)\s*$/.test(code.slice(open, start))),
    );
    const probe = `static char seen; if (!seen) __builtin_printf("${signal('asserted', name)}\\n"); seen = 1; 0;`;
    edits.push(...statements.map(({ start }) => insertion(start, `if (__extension__({ ${probe} })) {} else `)));
    const body = code.slice(open, end);
    const asserts = (text: string): boolean =>
      /\b(CHECK|REQUIRE|EXPECT|ASSERT|FAIL|assert|abort|property_\w*\s*\()/.test(text);
    const canFail =
      asserts(body) || helpers.some((each) => mentions(body, each.name) > 0 && asserts(textOf(code, each)));
    reasons.set(name, (output) => {
      if (guard && !output.includes(signal('entered', name))) return falseGuard(guard);
      const isIdle = !canFail || (statements.length > 0 && !output.includes(signal('asserted', name)));
      return isIdle ? NO_ASSERTION : undefined;
    });
  }
  return { text: edited(source, edits), whySkipped: (test, output) => reasons.get(test)?.(output) };
}
