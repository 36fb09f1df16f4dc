// The functions and tests of a run, as run.json lists them.
import type { Suite } from '../emit/suite.js';
import type { Finding } from '../findings/finding.js';
import { entriesOf, type Learned } from '../findings/knowledge-base.js';
import { signatureOf } from '../program/api.js';
import { callsOf } from '../program/test-case.js';
import type { ReportedFunction, RunRecord } from '../store/run-record.js';
import type { SearchResult } from '../search/result.js';
import type { Unreached } from '../suite/unreached.js';

export function reportedFunctions(
  { endings, violationLog }: Pick<SearchResult, 'endings' | 'violationLog'>,
  found: Pick<Learned, 'spec' | 'rules'> & Readonly<Record<'findings' | 'known', readonly Finding[]>>,
  suite: Suite,
  unreached: readonly Unreached[],
): ReportedFunction[] {
  const { spec, rules } = found;
  const broken = new Set(
    [...found.findings, ...found.known].flatMap((finding) => [finding, ...finding.also]).map(({ key }) => key),
  );
  const called = suite.tests.map(({ test }) => new Set(callsOf(test)));
  const uncallable = spec.api.declared.flatMap(({ name, signature, file, line, reason }) =>
    reason === undefined
      ? []
      : { name, signature, place: `${file}:${line}`, calls: 0, tests: 0, unreached: reason, contracts: [] },
  );
  const forms = spec.api.functions.map((source) => {
    const { name, file, line } = source;
    const callable = spec.find(name);
    return {
      name,
      signature: signatureOf(source),
      place: `${file}:${line}`,
      calls: endings.get(name)?.clean ?? 0,
      tests: called.filter((names) => names.has(name)).length,
      unreached: unreached.find((each) => each.name === name)?.reason,
      contracts: (callable ? entriesOf({ spec, rules, violationLog }, callable) : []).map(
        ({ kind, text, ground, evidence, key = '' }) => ({
          text: kind === 'requires' || kind === 'ensures' ? `${kind} ${text}` : text,
          ground,
          evidence,
          isBroken: broken.has(key),
        }),
      ),
    };
  });
  return [...forms, ...uncallable];
}

export function reportedTests({ tests, files }: Suite): RunRecord['tests'] {
  const lines = new Map(Object.entries(files).map(([file, text]) => [file, text.split('\n')]));
  return tests.map(({ name, file, firstLine, lastLine }) => ({
    name,
    file,
    text:
      lines
        .get(file)
        ?.slice(firstLine - 1, lastLine)
        .join('\n') ?? '',
  }));
}
