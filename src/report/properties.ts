// What became of each of the user's properties.
import type { Suite } from '../emit/suite.js';
import { sumOf } from '../program/lists.js';
import { TROUBLE } from '../program/observation.js';
import { propertyKey, thrownKey } from '../program/property.js';
import { callsOf } from '../program/test-case.js';
import { plural } from '../program/words.js';
import { catalogueOf } from '../search/catalogue.js';
import { entriesOf } from '../search/endings.js';
import type { SearchResult } from '../search/result.js';
import type { ReportedProperty } from '../store/run-record.js';
import type { Verified } from '../suite/verify/verify.js';
import type { ReportedFinding } from './data.js';

type Searched = Pick<SearchResult, 'spec' | 'endings' | 'violationLog'>;

function whyNeverCalled({ spec }: Searched, name: string): string {
  const callable = spec.find(name);
  const missing = callable && catalogueOf(spec).missingType(callable);
  if (callable?.contract.unusable) return callable.contract.unusable;
  return missing ? `no function that can be called makes its ${missing}` : 'the search did not get to call it';
}

/** Such as `12 calls crashed`. */
function troubleOf({ endings, violationLog }: Searched, name: string): string[] {
  const thrown = violationLog.tallies.get(thrownKey(name))?.held ?? 0;
  return [
    ...entriesOf(endings.get(name)).flatMap(([ending, count]) =>
      ending === 'clean' ? [] : `${plural(count, 'call')} ${TROUBLE[ending]}`,
    ),
    ...(thrown > 0 ? [`${plural(thrown, 'call')} threw an exception`] : []),
  ];
}

/** Undefined if there is no file of properties. `findings` are those that are open or known. */
export function reportedProperties(
  searched: Searched,
  { suite, dropped }: { readonly suite: Pick<Suite, 'tests'> } & Pick<Verified, 'dropped'>,
  findings: readonly Pick<ReportedFinding, 'kind' | 'functions'>[],
): ReportedProperty[] | undefined {
  const { spec, endings, violationLog } = searched;
  return spec.api.properties?.map(({ name, file, line, reason: refusal }) => {
    const { held = 0, broken = 0, excused = 0 } = violationLog.tallies.get(propertyKey(name)) ?? {};
    const thrown = violationLog.tallies.get(thrownKey(name))?.held ?? 0;
    const calls = sumOf(entriesOf(endings.get(name)), ([, count]) => count) + broken + excused + thrown;
    const tests = suite.tests.filter(({ test }) => callsOf(test).includes(name)).length;
    const applied = held + broken + excused;
    const isFound = findings.some(({ kind, functions }) => kind === 'contract' && functions.includes(name));
    const status = isFound || broken > 0 ? 'failed' : held > 0 ? 'held' : 'never applied';
    const objection = dropped.find(({ test }) => callsOf(test).includes(name))?.reason;
    const remarks = [
      calls === 0 && !isFound && (refusal ?? whyNeverCalled(searched, name)),
      calls > 0 && applied === 0 && `none of its ${plural(calls, 'call')} reached an assert`,
      status === 'failed' &&
        !isFound &&
        'no finding stands for it: its failure is doubtful, retired, or did not repeat',
      status !== 'failed' && excused > 0 && `${plural(excused, 'call')} failed after what may be misuse`,
      status === 'held' &&
        tests === 0 &&
        `it has no test, since ${objection ?? 'no call was fit for one, as when it leaks'}`,
      ...troubleOf(searched, name),
    ].filter(Boolean);
    const reason = remarks.length > 0 ? remarks.join('; ') : undefined;
    return { name, place: `${file}:${line}`, status, calls, applied, tests, reason };
  });
}
