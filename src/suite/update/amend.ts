// One round of `check --update` on one file.
import { masked } from '../../program/c-source.js';
import type { Api } from '../../program/api.js';
import { isPromised } from '../../program/ground.js';
import { identifiersIn } from '../../program/words.js';
import type { Failure } from '../../exec/programs/protocol.js';
import { assertionAt, assertionsIn, type WrittenAssertion } from './assertions.js';
import type { Provenance } from './provenance.js';
import type { Quotations } from './quotations.js';
import { repin } from './repin.js';
import { mentions, removal, testsIn } from './test-file.js';
import { type Edit, edited, textOf } from '../../program/text-edit.js';

export interface TestChange {
  /** `accepted`: an observed value. `retired`: an assertion that has lost its ground. `removed`: a test of a function that is gone, or a file that is. */
  readonly kind: 'accepted' | 'retired' | 'removed';
  readonly file: string;
  readonly line: number;
  readonly test: string;
  /** The code as one line, empty where there is none. */
  readonly before: string;
  readonly after: string;
  readonly why?: string;
}

/** What an update knows of the library as it is now, and of who wrote what in the suite. */
export interface UpdateBasis {
  readonly constants: Api['constants'];
  readonly quotations: Pick<Quotations, 'hasLeft'>;
  readonly provenance: Pick<Provenance, 'of' | 'wrote'>;
  /** Whether the library's headers have the name. */
  readonly isOfLibrary: (name: string) => boolean;
}

const oneLine = (text: string): string => text.replace(/\s*\n\s*/g, ' ');

/** Takes an assertion out. A variable that only it read is cast to void, or it would draw a warning. */
function retirement(source: string, test: string, { whole }: WrittenAssertion): Edit {
  const [own, all] = [masked(textOf(source, whole)), masked(test)];
  const idle = [...new Set(identifiersIn(own))].filter((name) => {
    const sets = all.match(new RegExp(`\\b${name} =[^=]|^\\s*\\w[\\w *]*[ *]${name};`, 'gm'))?.length ?? 0;
    return sets > 0 && mentions(all, name) - mentions(own, name) === sets;
  });
  return idle.length > 0 ? { ...whole, text: idle.map((name) => `(void)${name};`).join(' ') } : removal(source, whole);
}

/**
 * Makes the failing assertions of observed values expect the new ones. It retires a mined one that fails, and any whose
 * quotation has left the docs. If that one asserts a literal it may hold a call that the test needs, so it becomes an observed one.
 */
export function amend(
  file: string,
  source: string,
  failures: readonly Failure[],
  { constants, quotations, provenance }: UpdateBasis,
): { text: string; changes: TestChange[] } {
  const [assertions, tests] = [assertionsIn(source), testsIn(source)];
  const actuals = new Map(
    failures.flatMap((each) => (each.kind === 'assertion' ? [[assertionAt(assertions, each.line), each.actual]] : [])),
  );
  const [edits, changes] = [[] as Edit[], [] as TestChange[]];
  for (const assertion of assertions) {
    const test = tests.find(({ start, end }) => start <= assertion.start && assertion.end <= end);
    if (!test || assertion.isRemarked || !provenance.wrote(file, source, test, assertion.start)) continue;
    const { ground, note, firstLine: line } = assertion;
    const [actual, body, before] = [actuals.get(assertion), textOf(source, test), textOf(source, assertion)];
    const record = (kind: TestChange['kind'], after: string, why?: string): void =>
      void changes.push({ kind, file, line, test: test.name, before: oneLine(before), after: oneLine(after), why });
    const hasLeft = ground === 'documented' && quotations.hasLeft(note?.text ?? '', masked(body));
    if (!hasLeft && (isPromised(ground) || actual === undefined)) continue;
    const why = hasLeft ? `the docs no longer say ${note?.text.replace(/^\w+: /, '')}` : note && 'it was only mined';
    const edit = repin(source, assertion, constants, actual);
    if (!edit) {
      if (!note) continue;
      edits.push(retirement(source, body, assertion));
      record('retired', '', why);
      continue;
    }
    const own = { ...edit, start: edit.start - assertion.start, end: edit.end - assertion.start };
    edits.push(...(note ? [removal(source, note)] : []), ...(actual === undefined ? [] : [edit]));
    record(hasLeft ? 'retired' : 'accepted', actual === undefined ? before : edited(before, [own]), why);
  }
  return { text: edited(source, edits), changes };
}
