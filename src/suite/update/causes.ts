// Groups a suite's failures by what most likely brought them about.
import { masked } from '../../program/c-source.js';
import { buildErrorOf, type Failure, testKey, unbuiltReason } from '../../exec/programs/protocol.js';
import { testsIn } from './test-file.js';
import { offsetOf, textOf } from '../../program/text-edit.js';
import { addTo } from '../../program/lists.js';

export interface Cause {
  /** In words, such as `the behaviour of queue_push` or a sanitizer's report. */
  readonly cause: string;
  readonly tests: readonly { readonly file: string; readonly test: string }[];
}

/** What is known of the names in a test. */
interface NameFacts {
  readonly isOfLibrary: (name: string) => boolean;
  readonly isReadOnly: (name: string) => boolean;
}

/** Without the numbers and places that differ from one test to the next. */
function generalCause(failure: Failure): string {
  if (failure.kind === 'assertion') return 'another value';
  const error = buildErrorOf(failure);
  return error === undefined
    ? failure.reason.replace(/\d+ byte\(s\) leaked.*/, 'a leak')
    : unbuiltReason(error.replace(/^\S+ (fatal )?error: /, ''));
}

/**
 * A test counts by its first failure, since the later ones mostly follow from it. Wrong values are put down to the
 * function that the failing tests call before that point and the passing ones do not, by Ochiai's measure. That is repeated for the rest.
 */
export function causesOf(
  failures: readonly Failure[],
  sources: ReadonlyMap<string, string>,
  { isOfLibrary, isReadOnly }: NameFacts,
): Cause[] {
  const first = new Map<string, Failure>();
  for (const failure of failures) if (!first.has(testKey(failure))) first.set(testKey(failure), failure);
  const callsIn = (code: string): string[] => (masked(code).match(/\w+(?=\s*\()/g) ?? []).filter(isOfLibrary);
  const passing = new Map<string, number>();
  let open: { failure: Failure; calls: string[] }[] = [];
  for (const [file, source] of sources)
    for (const test of testsIn(source)) {
      const failure = first.get(testKey({ file, test: test.name }));
      if (!failure)
        for (const name of new Set(callsIn(textOf(source, test)))) passing.set(name, 1 + (passing.get(name) ?? 0));
      else if (failure.kind === 'assertion') {
        const statements = masked(source.slice(test.open, offsetOf(source, failure.line + 1)))
          .trimEnd()
          .split(/;(?!$)/);
        // A read-only function whose answer was right is not to blame for a later one.
        const isCleared = (name: string, index: number): boolean =>
          isReadOnly(name) &&
          index < statements.length - 1 &&
          /\b(CHECK|REQUIRE|EXPECT|ASSERT)/.test(statements[index] ?? '');
        open.push({
          failure,
          calls: statements.flatMap((each, index) => callsIn(each).filter((name) => !isCleared(name, index))),
        });
      }
    }

  const groups = new Map<string, Failure[]>();
  for (;;) {
    const rated = [...new Set(open.flatMap(({ calls }) => calls))].map((name) => {
      const own = open.filter(({ calls }) => calls.includes(name));
      const distance = own.reduce((sum, { calls }) => sum + calls.length - calls.lastIndexOf(name), 0) / own.length;
      return { name, own, distance, score: own.length / Math.sqrt(own.length + (passing.get(name) ?? 0)) };
    });
    const [best] = rated.sort((a, b) => b.score - a.score || a.distance - b.distance);
    if (!best) break;
    for (const { failure } of best.own) addTo(groups, `the behaviour of ${best.name}`, failure);
    open = open.filter((each) => !best.own.includes(each));
  }
  const placed = new Set([...groups.values()].flat());
  for (const failure of first.values()) if (!placed.has(failure)) addTo(groups, generalCause(failure), failure);
  return [...groups]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([cause, members]) => ({ cause, tests: members.map(({ file, test }) => ({ file, test })) }));
}
