// What `diff` and `witness` print for a person to read.
import { join } from 'node:path';
import type { DiffSummary, ListedDifference } from '../../pipeline/diff/write.js';
import type { WitnessSummary } from '../../pipeline/witness/write.js';
import { plural, printable, ranges } from '../../program/words.js';
import { headline, withheldNotice } from '../../report/pull-request.js';
import { confidenceNote, reasonLines } from './findings.js';
import { shown } from './text.js';

const MOST_NAMES = 8;
const MOST_DECLARATIONS = 20;

const some = (names: readonly string[]): string =>
  names.slice(0, MOST_NAMES).join(', ') + (names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : '');
const titled = (title: string, names: readonly string[]): string[] =>
  names.length > 0 ? [`${title}: ${some(names)}`] : [];

function differenceLines(difference: ListedDifference, out: string): string[] {
  const { id, kind, reason, head, cause, breaks, alsoIn, remark, witness } = difference;
  const details = [
    ...(kind === 'difference' ? titled('Likeliest cause', cause === undefined ? [] : [cause]) : [head]),
    ...titled('BASE breaks', breaks.base),
    ...titled('HEAD breaks', breaks.head),
    ...titled('It also shows in', alsoIn),
    ...titled('It may be unfair', remark === undefined ? [] : [remark]),
    ...reasonLines(difference),
    shown(join(out, witness)),
  ];
  return [`  ${id}${confidenceNote(difference)}: ${reason}`, ...details.map((line) => `    ${line}`)];
}

export function diffReport(summary: DiffSummary, out: string): string {
  const { findings, mended, added, removed, retyped, changed, unreachedLines, sequences, interrupted } = summary;
  const { declarations, versions, inconclusive } = summary;
  const count = findings.length + declarations.length + summary.withheld;
  const opening = (interrupted ? 'Interrupted early. ' : '') + headline(count, inconclusive).replace(/^n/, 'N');
  const extent = `${plural(sequences.run, 'sequence')}, from ${summary.base.label} to ${summary.head.label}`;
  return [
    '',
    `${opening} in ${extent}${findings.length + declarations.length > 0 ? ':' : '.'}`,
    ...findings.flatMap((each) => differenceLines(each, out)),
    ...declarations.slice(0, MOST_DECLARATIONS).map(({ reason, file, line }) => `  ${reason} (${file}:${line})`),
    ...titled(
      '  Also declared otherwise',
      declarations.slice(MOST_DECLARATIONS).map(({ name }) => name),
    ),
    ...(inconclusive === undefined ? [] : [inconclusive]),
    ...(summary.withheld > 0 ? [withheldNotice(summary.withheld)] : []),
    ...mended.map(({ reason, witness }) => `Gone: ${reason} (${shown(join(out, witness))})`),
    ...titled('Added', added),
    ...titled('Removed', removed),
    ...titled('With other types', retyped),
    ...titled(
      'New version',
      versions.map(({ name }) => name),
    ),
    ...titled(
      'Changed',
      changed.map(({ name }) => name),
    ),
    ...titled(
      'Never reached',
      changed.filter(({ isReached }) => !isReached).map(({ name }) => name),
    ),
    ...unreachedLines.map(({ file, lines }) => `Never ran: ${file}:${some(ranges(lines))}`),
    `For a pull request: ${shown(join(out, summary.markdown))}`,
  ]
    .map(printable)
    .join('\n');
}

function alreadyListed({ sameAs, isKnown }: WitnessSummary['findings'][number]): string[] {
  if (sameAs !== undefined)
    return [`It seems to be the same fault as ${sameAs}, which is ${isKnown ? 'known' : 'listed already'}.`];
  return isKnown ? ['It seems to be a fault that you have marked as known.'] : [];
}

export function witnessReport(
  { findings: [found], nearness, sequences, interrupted }: WitnessSummary,
  out: string,
): string {
  const { calls, targets, others, attempts } = nearness;
  const lines = found
    ? [
        `A witness, machine-generated${confidenceNote(found)}: ${shown(join(out, found.witness))}`,
        `  ${found.reason}`,
        ...(found.kind === 'difference' ? [] : [`  ${found.happened}`]),
        ...(found.doubt ? [`  Doubtful: ${found.doubt}`] : []),
        ...reasonLines(found).map((line) => `  ${line}`),
        ...alreadyListed(found),
        "To see it, run this in the library's folder:",
        `  ${found.command}`,
      ]
    : [
        `${interrupted ? 'Interrupted early. ' : ''}No witness was found in ${plural(sequences.run, 'sequence')}. That does not show that the report is wrong.`,
        ...titled(
          'Calls that returned',
          Object.entries(calls).map(([name, count]) => `${name} ${count.toLocaleString('en-US')}`),
        ),
        ...titled(
          'Edges reached',
          targets.map(({ name, reached, edges }) => `${name} ${reached} of ${edges}`),
        ),
        ...others.slice(0, MOST_NAMES).map((line) => `Also found: ${line}`),
        ...attempts.map((line, index) => `The model's attempt ${index + 1}: ${line}`),
        'Next: name the values and functions in the report, or try --at, --doubtful, --fixed, --model or more --time.',
      ];
  return ['', ...lines].map(printable).join('\n');
}
