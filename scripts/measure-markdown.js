// Prints the runs of measure-table.js as a Markdown table.
import { percent } from './measure-run.js';

const HEADINGS = [
  'Library',
  "Project's tests",
  'Search',
  'Seeds',
  'Branches',
  'Functions called',
  'Tests',
  'Sequences',
  'Findings',
  'Memory',
  'Passed alone',
];

const count = (value) => Math.round(value).toLocaleString('en-US');

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function passedAlone(runs) {
  const checks = runs.flatMap(({ alone }) => (alone ? [alone.gcc, alone.sanitizers] : []));
  if (checks.length === 0) return 'not checked';
  if (checks.some(({ error }) => error !== undefined)) return 'not built';
  const sum = (key) => checks.reduce((total, check) => total + check[key], 0);
  return `${sum('passed')} of ${sum('rounds')}`;
}

function rowOf(all) {
  const [{ library, version = '', hidden, time }] = all;
  const runs = all.filter(({ error }) => error === undefined);
  const seeds = all.map(({ seed, error }) => (error === undefined ? seed : `${seed} (failed)`));
  const opening = [`${library} ${version}`.trim(), hidden ? 'hidden' : 'seen', time, seeds.join(', ')];
  if (runs.length === 0) return HEADINGS.map((_, index) => opening[index] ?? '');
  const middle = (figure) => count(median(runs.map(figure)));
  const shares = runs.map(({ branches }) => percent(branches));
  const range = runs.length > 1 ? ` (${Math.min(...shares).toFixed(1)} to ${Math.max(...shares).toFixed(1)})` : '';
  return [
    ...opening,
    `${median(shares).toFixed(1)}%${range} of ${count(runs[0].branches.total)}`,
    `${middle(({ functions }) => functions.called)} of ${count(runs[0].functions.total)}`,
    middle(({ tests }) => tests),
    middle(({ sequences }) => sequences),
    count(new Set(runs.flatMap(({ findings }) => findings)).size),
    `${count(Math.max(...runs.map(({ peakMiB }) => peakMiB)))} MiB`,
    passedAlone(runs),
  ];
}

/** One row for each library, kind of copy and time, with medians over the seeds. A later run replaces an earlier one of the same seed. */
export function markdownTable(records) {
  const groups = new Map();
  for (const record of records) {
    const key = `${record.library} ${record.hidden} ${record.time}`;
    groups.set(key, (groups.get(key) ?? new Map()).set(record.seed, record));
  }
  const order = ({ library, hidden }) => 2 * records.findIndex((each) => each.library === library) + Number(hidden);
  const rows = [...groups.values()]
    .map((seeds) => [...seeds.values()].sort((a, b) => a.seed - b.seed))
    .sort(([a], [b]) => order(a) - order(b))
    .map(rowOf);
  const widths = HEADINGS.map((heading, index) => Math.max(heading.length, ...rows.map((row) => row[index].length)));
  return [HEADINGS, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, index) => cell.padEnd(widths[index])).join(' | ')} |`)
    .join('\n');
}
