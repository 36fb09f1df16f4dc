// A comparison of two versions as Markdown. All that comes from the library stands in code spans and fences.
import type { Finding } from '../findings/finding.js';
import { reasonsOn } from '../findings/text.js';
import type { Language } from '../program/language.js';
import { percentSure } from '../program/share.js';
import { plural, ranges } from '../program/words.js';

interface PullRequestEntry extends Pick<Finding, 'confidence' | 'reasons'> {
  readonly id: string;
  readonly functions: readonly string[];
  readonly reason: string;
  readonly base: string;
  readonly head: string;
  readonly cause: string | undefined;
  readonly breaks: { readonly base: readonly string[]; readonly head: readonly string[] };
  readonly alsoIn: readonly string[];
  readonly remark: string | undefined;
  readonly source: string;
  readonly isBroken?: boolean;
}

export interface PullRequestData {
  readonly base: { readonly label: string; readonly commit?: string };
  readonly head: PullRequestData['base'];
  readonly language: Language;
  readonly differences: readonly PullRequestEntry[];
  readonly mended: readonly PullRequestEntry[];
  readonly added: readonly string[];
  readonly removed: readonly string[];
  readonly retyped: readonly string[];
  readonly declarations: readonly { readonly reason: string; readonly isBroken: boolean }[];
  readonly versions: readonly { readonly reason: string }[];
  readonly inconclusive?: string;
  readonly changed: readonly {
    readonly name: string;
    readonly entries: readonly string[];
    readonly isReached: boolean;
  }[];
  readonly unreachedLines: readonly { readonly file: string; readonly lines: readonly number[] }[];
  readonly sequences: { readonly run: number };
  readonly withheld: number;
}

/** A comment on a pull request holds about 65,000 characters. */
const MOST = { witnesses: 10, witnessLength: 4000, differences: 40, names: 30 };

const ticksAround = (text: string, least: number): string =>
  '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)));

export function code(text: string): string {
  const line = text.replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, ' ').trim() || ' ';
  const [ticks, gap] = [ticksAround(line, 1), line.includes('`') ? ' ' : ''];
  return ticks + gap + line + gap + ticks;
}

const some = (items: readonly string[]): string[] =>
  items.length > MOST.names ? [...items.slice(0, MOST.names), `and ${items.length - MOST.names} more`] : [...items];
const names = (list: readonly string[]): string => some(list.map(code)).join(', ');
const section = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [`### ${title}`, '', ...lines, ''] : [];
const side = ({ label, commit }: PullRequestData['base']): string =>
  commit === undefined || commit.startsWith(label) ? code(label) : `${code(label)} (${commit.slice(0, 10)})`;

function entryLines(
  { id, functions, base, head, cause, breaks, alsoIn, remark, source, isBroken, confidence, reasons }: PullRequestEntry,
  language: Language,
  hasWitness: boolean,
): string[] {
  const fence = ticksAround(source, 3);
  const [pro, contra] = [reasonsOn('for', reasons), reasonsOn('against', reasons, remark)];
  const breaking = (promises: readonly string[]): string =>
    promises.length > 0 ? `, which breaks ${names(promises)}` : '';
  return section(`${code(functions[0] ?? '')} (${id})${isBroken ? ': newly broken' : ''}`, [
    `- Before: ${code(base)}${breaking(breaks.base)}`,
    `- After: ${code(head)}${breaking(breaks.head)}`,
    ...(cause === undefined ? [] : [`- Likeliest cause: the change to ${code(cause)}`]),
    ...(alsoIn.length > 0 ? [`- It also shows in ${names(alsoIn)}`] : []),
    ...(remark === undefined ? [] : [`- It may be an unfair use: ${code(remark)}`]),
    ...(confidence === undefined ? [] : [`- Confidence that it is a bug: ${percentSure(confidence)}%`]),
    ...(pro ? [`- For: ${code(pro)}`] : []),
    ...(contra ? [`- Against: ${code(contra)}`] : []),
    ...(hasWitness && source.length <= MOST.witnessLength
      ? [
          '',
          '<details><summary>Witness</summary>',
          '',
          fence + (language === 'c' ? 'c' : 'cpp'),
          source.trimEnd(),
          fence,
          '',
          '</details>',
        ]
      : []),
  ]);
}

export const withheldNotice = (count: number): string =>
  `${plural(count, 'new fault')} cannot be shown in public. A maintainer can run \`holdfast diff\` in private.`;

/** A search that did not look at the change cannot say that there is no difference. */
export const headline = (count: number, inconclusive: string | undefined): string =>
  count > 0 ? plural(count, 'difference') : inconclusive === undefined ? 'no difference' : 'no conclusion';

export function pullRequestSummary(compared: PullRequestData): string {
  const { differences, mended, added, removed, retyped, changed, unreachedLines, sequences, language } = compared;
  const { declarations, versions, inconclusive } = compared;
  const count = differences.length + declarations.length + compared.withheld;
  const listed = (title: string, list: readonly string[]): string[] =>
    list.length > 0 ? [`- ${title}: ${names(list)}`] : [];
  return [
    `## Holdfast: ${headline(count, inconclusive)}`,
    '',
    `Machine-generated, from ${plural(sequences.run, 'sequence')} of calls between ${side(compared.base)} and ${side(compared.head)}.${inconclusive === undefined ? '' : ` ${inconclusive}`}`,
    '',
    ...(compared.withheld > 0 ? [withheldNotice(compared.withheld), ''] : []),
    ...differences
      .toSorted((a, b) => Number(b.isBroken) - Number(a.isBroken))
      .slice(0, MOST.differences)
      .flatMap((each, index) => entryLines(each, language, index < MOST.witnesses)),
    ...section(
      'Declared otherwise',
      some(declarations.map(({ reason, isBroken }) => code(reason) + (isBroken ? ': newly broken' : ''))).map(
        (line) => `- ${line}`,
      ),
    ),
    ...section(
      'Faults that are gone',
      some(mended.map(({ reason }) => code(reason))).map((line) => `- ${line}`),
    ),
    ...section('The API', [
      ...listed('Added', added),
      ...listed('Removed', removed),
      ...listed('Of other types', retyped),
      ...listed(
        'New version',
        versions.map(({ reason }) => reason),
      ),
    ]),
    ...section(
      'Changed functions',
      some(
        changed.map(
          ({ name, entries, isReached }) =>
            `${code(name)}${entries.length > 0 && entries[0] !== name ? `, through ${names(entries.slice(0, 3))}` : ''}${isReached ? '' : ': never reached'}`,
        ),
      ).map((line) => `- ${line}`),
    ),
    ...section(
      'Changed lines that never ran',
      some(unreachedLines.map(({ file, lines }) => `${code(file)}: ${some(ranges(lines)).join(', ')}`)).map(
        (line) => `- ${line}`,
      ),
    ),
  ].join('\n');
}
