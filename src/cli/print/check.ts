// What `check` prints for a person to read.
import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { CheckResult } from '../../pipeline/check.js';
import { GROUNDS, isPromised } from '../../program/ground.js';
import { plural, printable } from '../../program/words.js';
import { firstOfEach } from '../../program/lists.js';
import { type Failure, isUnbuilt, testKey } from '../../exec/programs/protocol.js';
import { DEFAULT_OUT } from '../../store/folder.js';
import type { TestChange } from '../../suite/update/amend.js';
import { shown } from './text.js';

/** How many failing tests of each cause are shown in full. Those that break a promise come first, and the rest get a line each. */
const TESTS_IN_FULL = 3;

const STATES = {
  fails: 'still fails, as expected',
  passes: 'now passes. `holdfast run` makes it a regression test',
  'does not apply': 'can no longer be tested: its witness stops at a call that used to work',
  'does not build': 'no longer builds',
};

const breaksPromise = (failure: Failure): boolean =>
  failure.kind === 'assertion' &&
  GROUNDS.some((ground) => isPromised(ground) && failure.ground.startsWith(`${ground}:`));

function heading(suite: string, failure: Failure): string {
  const place = shown(join(suite, failure.file)) + (failure.kind === 'fault' ? '' : `:${failure.line}`);
  return `FAIL ${place}${failure.test === failure.file ? '' : `: ${failure.test}`}`;
}

function failureLines(suite: string, failure: Failure): string[] {
  const details =
    failure.kind === 'fault'
      ? [failure.reason]
      : [
          failure.expression,
          `expected: ${failure.expected}`,
          `actual:   ${failure.actual}`,
          `ground:   ${failure.ground}`,
        ];
  return [heading(suite, failure), ...details.map((line) => `  ${printable(line)}`), ''];
}

function causeLines({ suite, causes, failures }: CheckResult): string[] {
  return causes.flatMap(({ cause, tests }) => {
    const own = tests
      .map(({ file, test }) => failures.filter((each) => each.file === file && each.test === test))
      .sort((a, b) => Number(b.some(breaksPromise)) - Number(a.some(breaksPromise)));
    const brief = own.slice(TESTS_IN_FULL).flatMap(([first]) => (first ? heading(suite, first) : []));
    return [
      `== ${plural(tests.length, 'test')}, likely cause: ${printable(cause)}`,
      '',
      ...own
        .slice(0, TESTS_IN_FULL)
        .flat()
        .flatMap((failure) => failureLines(suite, failure)),
      ...(brief.length > 0 ? [...brief, ''] : []),
    ];
  });
}

function changeLines(suite: string, { kind, file, line, test, before, after, why }: TestChange): string[] {
  return [
    `${kind.toUpperCase()} ${shown(join(suite, file))}:${line}: ${test}`,
    ...(why ? [why] : []),
    ...(before === after
      ? before
        ? [`${before} stays, as an observed value`]
        : []
      : [`- ${before}`, ...(after ? [`+ ${after}`] : [])]),
  ].map((text, index) => printable(index === 0 ? text : `  ${text}`));
}

export function skippedLines({ suite, skipped }: Pick<CheckResult, 'suite' | 'skipped'>): string[] {
  return [...new Set(skipped.map(({ reason }) => reason))].flatMap((reason) => {
    const own = skipped.filter((each) => each.reason === reason);
    const named = own.slice(0, TESTS_IN_FULL).map(({ file, test }) => `SKIP ${shown(join(suite, file))}: ${test}`);
    const rest = own.length > named.length ? [`and ${own.length - named.length} more, which --json lists`] : [];
    return [`== ${plural(own.length, 'test')} skipped: ${reason}`, ...named, ...rest, ''].map(printable);
  });
}

/** The command that checks the suite which `run` or `unit` has just written. `suite` is relative to `out`. */
export function checkCommandFor(folder: string, out: string, suite: string): string {
  const isUsual = out === DEFAULT_OUT && suite === 'suite';
  return quote(['holdfast', 'check', folder, ...(isUsual ? [] : ['--suite', shown(join(out, suite))])]);
}

/** What `run` and `unit` say if the suite that they extend fails. */
export function failingSuiteLines(failures: readonly Failure[], suite: string): string[] {
  const firsts = firstOfEach(failures, testKey);
  if (firsts.length === 0) return [];
  return [
    '',
    `The suite that was there fails: ${plural(firsts.length, 'test')}. \`holdfast check\` shows each.`,
    ...firsts.slice(0, TESTS_IN_FULL).flatMap((failure) => failureLines(suite, failure).slice(0, -1)),
  ];
}

function advice({ passed, failed, failures, changes }: CheckResult): string[] {
  const promised = failures.some(breaksPromise)
    ? ['A promise is never rewritten: mend the library, change its docs or contracts, or edit the test yourself.']
    : [];
  if (failed === 0) return passed > 0 ? [] : ['No test ran, so nothing was checked.'];
  if (failures.every(({ kind }) => kind === 'fault') && !failures.some(isUnbuilt) && !changes) return [];
  return changes
    ? ['The tests that fail are left as they were.', ...promised]
    : ['If the change is intended, `holdfast check --update` accepts the new observed values.', ...promised];
}

export function checkReport(result: CheckResult): string {
  const { suite, passed, failed, skipped, known, changes } = result;
  return [
    ...(changes ?? []).flatMap((change) => [...changeLines(suite, change), '']),
    ...causeLines(result),
    ...skippedLines(result),
    ...known.map(({ id, status }) => `Known finding ${id} ${STATES[status]}.`),
    ...(changes
      ? [
          changes.length > 0
            ? `Made ${plural(changes.length, 'change')}. Read them before you commit.`
            : 'Nothing was changed.',
        ]
      : []),
    `${passed} passed, ${failed} failed${skipped.length > 0 ? `, ${skipped.length} skipped` : ''}`,
    ...advice(result),
  ].join('\n');
}
