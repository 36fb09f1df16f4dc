// The results of `check` as JUnit XML.
import { parse } from 'node:path';
import type { Failure, TestName } from '../../exec/programs/protocol.js';
import { type XmlElement, xmlOf } from './xml.js';

interface JunitResults {
  readonly passed: readonly TestName[];
  readonly failures: readonly Failure[];
  readonly skipped: readonly (TestName & { readonly reason: string })[];
  readonly known: readonly { readonly id: string; readonly status: string }[];
}

const headline = (failure: Failure): string =>
  failure.kind === 'fault'
    ? failure.reason
    : `${failure.expression}: expected ${failure.expected}, got ${failure.actual}`;

const detail = (failure: Failure): string =>
  failure.kind === 'fault'
    ? failure.reason
    : `${failure.file}:${failure.line}: ${headline(failure)}\nground: ${failure.ground}`;

function testCase({ file, test }: TestName, failures: readonly Failure[], whySkipped?: string): XmlElement {
  const [first] = failures;
  return {
    ...{ '@name': test, '@classname': parse(file).name, '@file': file },
    ...(whySkipped && { skipped: { '@message': whySkipped } }),
    ...(first && {
      failure: { '@type': first.kind, '@message': headline(first), '#text': failures.map(detail).join('\n\n') },
    }),
  };
}

const counted = (name: string, cases: readonly XmlElement[]): XmlElement => ({
  ...{ '@name': name, '@tests': cases.length, '@errors': 0 },
  '@failures': cases.filter(({ failure }) => failure).length,
  '@skipped': cases.filter(({ skipped }) => skipped).length,
});

/** One testsuite for each file. A known finding is a skipped test. */
export function junitReport(library: string, { passed, failures, skipped, known }: JunitResults): Promise<string> {
  const files = new Map<string, Map<string, XmlElement>>();
  for (const each of [...failures, ...passed, ...skipped]) {
    const whySkipped = skipped.find((other) => other === each)?.reason;
    const own = failures.filter(({ file, test }) => file === each.file && test === each.test);
    files.set(
      each.file,
      (files.get(each.file) ?? new Map<string, XmlElement>()).set(each.test, testCase(each, own, whySkipped)),
    );
  }
  const expected = known.map(({ id, status }) => ({
    '@name': id,
    '@classname': 'known',
    skipped: { '@message': `A known finding, whose witness ${status}` },
  }));
  const suites = [...files].map(([file, cases]): [string, XmlElement[]] => [file, [...cases.values()]]);
  if (expected.length > 0) suites.push(['known', expected]);
  const { '@skipped': _, ...totals } = counted(
    library,
    suites.flatMap(([, cases]) => cases),
  );
  return xmlOf({
    testsuites: { ...totals, testsuite: suites.map(([name, cases]) => ({ ...counted(name, cases), testcase: cases })) },
  });
}
