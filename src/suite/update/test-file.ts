// Finds, removes and adds tests in a file as it stands on disk, after formatting and the user's edits.
import { type Edit, edited, type Range, textOf } from '../../program/text-edit.js';
import { blocksOf, masked, stringsIn } from '../../program/c-source.js';

export interface WrittenDefinition extends Range {
  /** A test's name is the one that its program reports. */
  readonly name: string;
  readonly isTest: boolean;
  /** The offset of its opening brace. */
  readonly open: number;
}

const ENTRY = /\bTEST\s*\(\s*(\w+)\s*\)/g;

/** The tests, helpers and tables at the top level, in order. */
export function definitionsIn(source: string): WrittenDefinition[] {
  const code = masked(source);
  const listed = new Set([...code.matchAll(ENTRY)].map(([, name]) => name));
  return blocksOf(source).map(({ start, end }) => {
    const open = code.indexOf('{', start);
    const head = code.slice(start, open);
    const test = /^TEST_CASE\s*\(/.test(head)
      ? stringsIn(source.slice(start, open))[0]
      : /^TEST(?:_F)?\s*\(\s*(\w+)\s*,\s*(\w+)/.exec(head)?.slice(1).join('.');
    const own = (/(\w+)\s*[([]/.exec(head) ?? /(?:class|struct)\s+(\w+)/.exec(head))?.[1] ?? '';
    const isTest = test !== undefined || listed.has(own);
    return { start, open, end: end + Number(code[end] === ';'), name: test ?? own, isTest };
  });
}

export const testsIn = (source: string): WrittenDefinition[] => definitionsIn(source).filter(({ isTest }) => isTest);

/** How often masked code has the name. */
export const mentions = (code: string, name: string): number =>
  code.split(/\W+/).filter((word) => word === name).length;

export const isProgram = (source: string): boolean => /\bmain\s*\(/.test(masked(source));
export const hasTable = (source: string): boolean => /\bRUN_TESTS\s*\(/.test(masked(source));

/** The functions of a plain program that look like its tests, and that neither its table nor any other code names. */
export function unlistedTests(source: string): string[] {
  const code = masked(source);
  const isLikeTest = (each: WrittenDefinition): boolean =>
    /^static\s+void\s+\w+\s*\(\s*(void)?\s*\)/.test(textOf(code, each)) && /\b(CHECK|REQUIRE)/.test(textOf(code, each));
  return (hasTable(source) ? definitionsIn(source) : [])
    .filter((each) => !each.isTest && isLikeTest(each) && mentions(code, each.name) === 1)
    .map(({ name }) => name);
}

/** Turns the range into blanks. Every line stays where it is. */
export const blanked = (source: string, range: Range): Edit => ({
  ...range,
  text: textOf(source, range).replace(/[^\r\n]/g, ' '),
});

/** Takes the range out, with its lines if nothing else stands on them. */
export function removal(source: string, { start, end }: Range): Edit {
  const from = source.lastIndexOf('\n', start - 1) + 1;
  const after = /^[ \t]*\r?\n/.exec(source.slice(end, end + 200))?.[0].length;
  return after !== undefined && source.slice(from, start).trim() === ''
    ? { start: from, end: end + after, text: '' }
    : { start, end, text: '' };
}

function without(source: string, definitions: readonly WrittenDefinition[]): string {
  const edits = definitions.map((each) => removal(source, each));
  return edited(
    source,
    edits.map((edit) => ({
      ...edit,
      end: edit.end + (/^\r?\n/.exec(source.slice(edit.end, edit.end + 2))?.[0].length ?? 0),
    })),
  );
}

/** Takes the named tests out. Their entries in the table go too, and the helpers that only they used. */
export function withoutTests(source: string, names: readonly string[]): string {
  const shorter = without(
    source,
    testsIn(source).filter(({ name }) => names.includes(name)),
  );
  const entries = [...masked(shorter).matchAll(new RegExp(`${ENTRY.source},?`, 'g'))].flatMap(
    ({ 0: text, 1: name = '', index }) =>
      names.includes(name) ? removal(shorter, { start: index, end: index + text.length }) : [],
  );
  const rest = edited(shorter, entries);
  const [before, after] = [masked(source), masked(rest)];
  return without(
    rest,
    definitionsIn(rest).filter(
      ({ name, isTest }) => !isTest && mentions(after, name) === 1 && mentions(before, name) > 1,
    ),
  );
}

const squeezed = (text: string): string => text.replace(/\s+/g, '');

const tableOf = (source: string): WrittenDefinition | undefined =>
  definitionsIn(source).find(({ start, open }) => /\bstruct\s+test_case\b/.test(source.slice(start, open)));

/** `existing` with the tests of `fresh` after its own, and the helpers that it lacks. Whether that compiles is for the caller to try. */
export function withTestsOf(existing: string, fresh: string): string {
  const [table, known] = [tableOf(existing), squeezed(existing)];
  const limit = tableOf(fresh)?.start ?? fresh.length;
  const added = definitionsIn(fresh).filter(
    (each) => each.start < limit && !known.includes(squeezed(textOf(fresh, each))),
  );
  const asTyped = (text: string): string => (existing.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text);
  const texts = added.map((each) => textOf(fresh, each));
  if (!table) return existing.trimEnd() + asTyped(`\n\n${texts.join('\n\n')}\n`);
  const code = masked(existing);
  const last = code.slice(0, code.lastIndexOf('}', table.end)).trimEnd().length;
  const indent = /\n([ \t]+)TEST/.exec(textOf(existing, table))?.[1] ?? '    ';
  const entries = added.filter(({ isTest }) => isTest).map(({ name }) => `\n${indent}TEST(${name}),`);
  // A comment that the user put over the table, or after its last entry, stays there.
  const above = code.slice(0, table.start).trimEnd().length;
  const lineEnd = (at: number): number => at + (/^[ \t]*(\/\/.*|\/\*.*\*\/)/.exec(existing.slice(at))?.[0].length ?? 0);
  const insertion = (at: number, text: string): Edit => ({ start: at, end: at, text: asTyped(text) });
  return edited(existing, [
    insertion(lineEnd(above), texts.map((text) => `\n\n${text}`).join('')),
    insertion(last, /[{,]/.test(code.charAt(last - 1)) ? '' : ','),
    insertion(lineEnd(last), entries.join('')),
  ]);
}
