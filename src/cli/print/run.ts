// What `run` prints for a person to read.
import { join } from 'node:path';
import type { DryRun } from '../../pipeline/dry-run.js';
import type { Summary } from '../../report/summary.js';
import type { Unreached } from '../../suite/unreached.js';
import { coverageInWords, isAlmostNothing } from '../../program/share.js';
import { plural, printable } from '../../program/words.js';
import { addTo } from '../../program/lists.js';
import { checkCommandFor, failingSuiteLines, skippedLines } from './check.js';
import { findingsReport } from './findings.js';
import { shown, wholePercent } from './text.js';

const MOST_REASONS = 6;
const MOST_NAMES = 4;

function byReason(title: string, all: readonly Unreached[]): string[] {
  const groups = new Map<string, string[]>();
  for (const { name, reason } of all) addTo(groups, reason, name);
  const lines = [...groups]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_REASONS)
    .map(([reason, names]) => {
      const rest = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : '';
      return printable(`  ${names.slice(0, MOST_NAMES).join(', ')}${rest}: ${reason}`);
    });
  return all.length === 0
    ? []
    : ['', title, ...lines, ...(groups.size > MOST_REASONS ? ['  summary.json lists the rest.'] : [])];
}

function unreachedLines({ unreached, neverRun }: Summary): string[] {
  // A public function has the same reason in both lists.
  const given = new Set(unreached.map(({ reason }) => reason));
  const others = neverRun.filter(({ reason }) => !given.has(reason)).sort((a, b) => b.lines - a.lines);
  return [
    ...byReason(
      'Never reached:',
      unreached.filter(({ runsIndirectly }) => !runsIndirectly),
    ),
    ...byReason(
      'Run only through other functions:',
      unreached.filter(({ runsIndirectly }) => runsIndirectly),
    ),
    ...byReason('Other code that never runs, the longest first:', others),
  ];
}

function propertyLines({ properties }: Summary): string[] {
  if (!properties) return [];
  if (properties.length === 0)
    return ['', 'No property was found. One is a function named property_* that is not static.'];
  const lines = properties.map(({ name, status, applied, tests, reason }) => {
    const held = `held in ${plural(applied, 'call')}${tests > 0 ? `, and has ${plural(tests, 'test')}` : ''}`;
    return printable(`  ${name}: ${status === 'held' ? held : status}${reason === undefined ? '' : ` (${reason})`}`);
  });
  return ['', 'Properties:', ...lines];
}

function mutationLines({ strengthened: more, missing }: Summary): string[] {
  return [
    ...(more
      ? [
          `Strengthening added ${plural(more.tests, 'test')}, and took the kills from ${more.killedBefore} to ${more.killed} of the ${plural(more.mutants, 'mutant')} that it saw.`,
        ]
      : []),
    ...(missing
      ? [
          `The project's own tests run ${missing.lines.own} of ${plural(missing.lines.total, 'line')} in its source files, and these run ${missing.lines.added} more.`,
          `Its own kill ${missing.kills.own} of ${plural(missing.kills.total, 'sampled mutant')}, and these kill ${missing.kills.added} more.`,
        ]
      : []),
  ];
}

function modelLines({ llm }: Summary): string[] {
  if (!llm) return [];
  const { requests, cached, inputTokens, outputTokens, cost, seconds, proposed, contracts, assertions } = llm;
  return [
    '',
    `${llm.models.join(' and ')}: ${plural(requests, 'request')} and ${cached} from the cache, ${plural(inputTokens + outputTokens, 'token')}, ${Math.round(seconds)} s${cost ? `, at a cost of ${cost}` : ''}.`,
    `Of ${plural(proposed, 'program')}, ${wholePercent(llm.compileRate)} compiled and ${wholePercent(llm.executionRate)} ran cleanly. ${plural(assertions.held, 'distinct assertion')} held, ${llm.assertionsPerSequence.toFixed(1)} to a program. ${contracts.grounded} of ${plural(contracts.proposed, 'contract')} had the docs behind them.`,
    ...llm.warnings.map((warning) => `Warning: ${printable(warning)}`),
  ];
}

export function dryRunReport({ requests }: DryRun): string {
  const visible = (text: string): string => text.split('\n').map(printable).join('\n');
  return [
    ...requests.flatMap(({ task, model, baseUrl, system, prompt }, index) => [
      `===== Request ${index + 1}: ${task}, to ${model} at ${baseUrl}`,
      ...['----- system', visible(system), '----- user', visible(prompt), ''],
    ]),
    `Nothing was sent. These ${plural(requests.length, 'request')} are what a model that answers nothing would get.`,
    'Answers lead to more requests of the same material: further programs, repairs with the errors that they met, assertions and reviews.',
  ].join('\n');
}

function nextSteps(summary: Summary, suite: string, checkCommand: string): string[] {
  const afterChange = `After a change, run \`${checkCommand}\`.`;
  if (summary.failures.length > 0)
    return ['Next: mend the library, or accept the change with `holdfast check --update`.'];
  if (summary.suite !== 'suite')
    return ['Your suite is as it was. The next `holdfast run` resumes this search, and extends it.', afterChange];
  if (isAlmostNothing(summary.coverage))
    return [
      'These tests would notice few changes, and the search could find few bugs.',
      'Next: see above why functions were missed. More --time, an example of use in the tree, or rules in holdfast.contracts.toml may reach them.',
    ];
  return [`Next: read the tests, which pin what the library does today, and commit ${suite}.`, afterChange];
}

export function runReport(summary: Summary, folder: string, out: string): string {
  const { tests, added, assertions, api, coverage, interrupted } = summary;
  const isThin = isAlmostNothing(coverage);
  const suite = shown(join(out, summary.suite));
  const size = `${plural(tests, 'test')} with ${plural(assertions, 'assertion')}`;
  return [
    '',
    ...(isThin ? [`This run reached almost none of the library: ${coverageInWords(coverage)}.`] : []),
    `${interrupted ? 'Interrupted early. ' : ''}${added === tests ? `Wrote ${size} to ${suite}` : `Added ${plural(added, 'test')} to ${suite}, which now has ${size}`}${summary.framework === 'plain' ? '' : `, for ${summary.framework}`}`,
    `They call ${api.called} of ${plural(api.functions, 'function')}, and cover ${coverageInWords(coverage)}.`,
    ...mutationLines(summary),
    ...modelLines(summary),
    ...unreachedLines(summary),
    ...propertyLines(summary),
    ...findingsReport(summary, out),
    ...failingSuiteLines(summary.failures, join(out, 'suite')),
    '',
    ...skippedLines({ suite: join(out, 'suite'), skipped: summary.skipped }),
    ...(summary.findings.length > 0
      ? ['Read each finding. Fix it, or record your verdict with `holdfast triage`.']
      : []),
    ...nextSteps(summary, suite, checkCommandFor(folder, out, summary.suite)),
  ].join('\n');
}
