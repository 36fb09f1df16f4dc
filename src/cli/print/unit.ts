// What `holdfast unit` prints for a person to read.
import { join } from 'node:path';
import type { FocalList } from '../../pipeline/unit/focus.js';
import type { UnitSummary } from '../../pipeline/unit/write.js';
import { coverageInWords, type Fraction, isAlmostNothing } from '../../program/share.js';
import { plural, printable } from '../../program/words.js';
import type { Measures } from '../../store/run-record.js';
import { checkCommandFor, failingSuiteLines } from './check.js';
import { percent, shown, table } from './text.js';
import { findingsReport } from './findings.js';

const MOST_ROWS = 25;
const MOST_OTHERS = 8;

const outOf = ({ covered, total }: Fraction): string => (total === 0 ? '-' : `${covered}/${total}`);

function some(title: string, lines: readonly string[]): string[] {
  const rest = lines.length > MOST_OTHERS ? [`  and ${lines.length - MOST_OTHERS} more, in summary.json`] : [];
  return lines.length === 0
    ? []
    : ['', title, ...lines.slice(0, MOST_OTHERS).map((line) => `  ${printable(line)}`), ...rest];
}

export function focalReport({ methods }: FocalList): string {
  if (methods.length === 0) return 'No method has changed.';
  return table([
    ['Complexity', 'Access', 'Method'],
    ...methods.map(({ complexity, access, name, place }) => [String(complexity), access, `${name}  (${place})`]),
  ]).join('\n');
}

function tallyLine(author: string, { proposed, compiled, passed, kept }: Measures['model']): string[] {
  const rate = (covered: number): string => percent({ covered, total: proposed });
  return proposed === 0
    ? []
    : [
        `The ${author} proposed ${plural(proposed, 'test')}: ${rate(compiled)} compiled, ${rate(passed)} passed, and ${kept} ${kept === 1 ? 'was' : 'were'} kept.`,
      ];
}

export function unitReport(summary: UnitSummary, folder: string, out: string): string {
  const { tests, assertions, written, framework, review, llm, interrupted } = summary;
  const { total, methods } = summary.unit;
  if (methods.length === 0) return 'No method has changed, so no test was written.';
  const suite = shown(join(out, summary.suite));
  const tested = methods.filter(({ reason }) => reason === undefined);
  const rows = tested.map(({ complexity, kept, coverage, name }) => [
    String(complexity),
    String(kept),
    outOf(coverage.lines),
    outOf(coverage.branches),
    name,
  ]);
  const counted = (counts: Measures['errors']): string =>
    Object.entries(counts)
      .map(([name, count]) => `${name} ${count}`)
      .join(', ');
  const isThin = isAlmostNothing(total.coverage);
  const covered = coverageInWords(total.coverage, "the methods' ");
  const next = isThin
    ? 'These tests would notice few changes. Next: see above why methods were missed. More --time or a model may reach them.'
    : `Next: read the tests, which pin what the code does today, and commit ${suite}.`;
  return [
    '',
    ...(isThin ? [`This run reached almost none of the focal code: ${covered}.`] : []),
    `${interrupted ? 'Interrupted early. ' : ''}Wrote ${plural(tests, 'test')} with ${plural(assertions, 'assertion')}${framework === 'plain' ? '' : ` for ${framework}`} to ${written.length === 1 ? join(suite, written.join()) : `${plural(written.length, 'file')} in ${suite}`}`,
    `They run ${tested.length} of ${plural(methods.length, 'focal method')}, and cover ${covered}.`,
    ...(rows.length > 0 && rows.length <= MOST_ROWS
      ? ['', ...table([['Complexity', 'Tests', 'Lines', 'Branches', 'Method'], ...rows])]
      : []),
    '',
    ...tallyLine('model', total.model),
    ...tallyLine('engine', total.engine),
    ...(counted(total.errors)
      ? [`Errors: ${counted(total.errors)}.${counted(total.mended) && ` Mended by: ${counted(total.mended)}.`}`]
      : []),
    ...(llm
      ? [
          `${plural(llm.requests, 'request')} and ${llm.cached} from the cache, ${plural(llm.inputTokens + llm.outputTokens, 'token')}.`,
        ]
      : []),
    ...(llm?.warnings.map((warning) => `Warning: ${printable(warning)}`) ?? []),
    ...some(
      'Not tested:',
      methods.flatMap(({ name, reason }) => (reason === undefined ? [] : `${name}: ${reason}`)),
    ),
    ...some(
      'Failing tests, set aside for you to judge:',
      review.map(({ file, happened }) => `${shown(join(out, file))}: ${happened}`),
    ),
    ...findingsReport(summary, out),
    ...failingSuiteLines(summary.failures, join(out, 'suite')),
    '',
    summary.failures.length > 0
      ? 'Next: mend the code, or accept the change with `holdfast check --update`.'
      : summary.suite === 'suite'
        ? next
        : 'Your earlier suite is as it was. Run the command to its end to replace it.',
    `After a change, run \`${checkCommandFor(folder, out, summary.suite)}\`.`,
  ].join('\n');
}
