// The figures of a run: every public function and every body in the library's text, and why a test reaches none of some.
import { basename, relative } from 'node:path';
import type { Api, PublicFunction } from '../../../program/api.js';
import type { Body } from '../../../program/body.js';
import type { Unit } from '../../../build/flags.js';
import { totalCoverage } from '../../../program/share.js';
import { addTo, groupBy } from '../../../program/lists.js';
import type { TalliedFiles } from '../../../report/ci/coverage.js';
import type { ReportData } from '../../../report/data.js';
import { readSources } from '../../../report/sources.js';
import { userFlags } from '../../../build/library.js';
import { type BodyTally, coverageByFile, tallyFor } from '../../../exec/coverage/tally.js';
import { type Facts, placeOf } from '../../../source/index/facts.js';
import { asUnit, readFacts } from '../../../source/index/source-index.js';
import type { Subject } from '../analyze.js';
import type { SuiteCoverage } from '../../../suite/check/coverage.js';
import type { Summary } from '../../../report/summary.js';
import type { Unreached } from '../../../suite/unreached.js';

export interface Figures {
  readonly summary: Pick<Summary, 'api' | 'coverage' | 'files' | 'unreached' | 'neverRun'>;
  readonly report: Pick<ReportData, 'api' | 'coverage' | 'sources' | 'neverRun'>;
  readonly tallied: TalliedFiles;
}

/** Of the library's sources as it is built, and of its public headers as a test includes them. */
export async function readBodies({ machine, library, spec: { api } }: Subject): Promise<Body[]> {
  const included = library.headers.filter(({ spelling }) => api.includes.includes(spelling));
  const asTest = {
    file: '/dev/null',
    flags: [
      ...['-x', library.language, ...userFlags(library), ...api.defines.map((define) => `-D${define}`)],
      ...included.flatMap(({ file }) => ['-include', file]),
    ],
  };
  const read = (units: readonly Pick<Unit, 'file' | 'flags'>[]): Promise<Facts> =>
    readFacts(
      machine,
      library,
      units.map(({ file, flags }) => ({ file, flags, onlyBodies: true })),
    );
  const first = await read([asTest, ...library.units.filter(({ own }) => own)]);
  // By name, since the build may include a copy.
  const seen = new Set(
    [...included.map(({ file }) => file), ...Object.keys(first.included)].map((file) => basename(file)),
  );
  const apart = library.headers
    .filter(({ file, spelling }) => !seen.has(basename(file)) || api.unread?.some(({ header }) => header === spelling))
    .map(({ file }) => asUnit(library, relative(library.root, file)));
  return [...(await read(apart)).bodies, ...first.bodies];
}

/** The public functions that no test calls in any form. `forms` are the forms that none calls. */
export function uncalled(
  { declared }: Api,
  forms: readonly Unreached[],
): (Unreached & { readonly declared: PublicFunction })[] {
  const reasons = new Map(forms.map(({ name, reason }) => [name, reason]));
  return declared
    .filter((each) => each.forms.every((name) => reasons.has(name)))
    .map((each) => ({ declared: each, name: each.name, reason: each.reason ?? reasons.get(each.name) ?? '' }));
}

const BYPASSED = 'the calls to it run something else, such as an overload or an override';
const ONLY_NAMED = 'a test names it, but its body never runs';

const isMeasurable = ({ body, isCompiled }: BodyTally): boolean => isCompiled || !body.isInSystemHeader;

function whyNeverRun(tallied: BodyTally, hasLeftOut: boolean): string {
  const { body, isCompiled } = tallied;
  if (!body.isTemplate && !isMeasurable(tallied)) return 'it is in a system header, where this clang measures nothing';
  const noTest = hasLeftOut ? 'no passing test' : 'no test';
  return body.isTemplate && !isCompiled ? `it is a template that ${noTest} instantiates` : `${noTest} leads to it`;
}

export async function figuresOf(
  subject: Subject,
  { counts, setbacks, hasLeftOut = false }: SuiteCoverage,
  forms: readonly Unreached[],
): Promise<Figures> {
  const { library, spec } = subject;
  const tally = tallyFor(library, counts, await readBodies(subject));
  const measures = coverageByFile(tally);
  const files = Object.fromEntries(
    Object.entries(measures).map(([path, { lines, branches }]) => [path, { lines, branches }]),
  );
  const coverage = totalCoverage(Object.values(files));
  const byPlace = new Map<string, BodyTally[]>();
  for (const each of tally.bodies)
    for (const place of new Set([placeOf(each.body.declared), placeOf({ file: each.path, line: each.body.line })]))
      addTo(byPlace, place, each);
  const byName = groupBy(tally.bodies, ({ body }) => body.name);
  const bodiesOf = (each: PublicFunction): BodyTally[] => {
    const placed = (byPlace.get(placeOf(each)) ?? []).filter(({ body }) => each.name.includes(body.ownName));
    // In a source that does not include the header, only the name links a body to its declaration.
    return placed.length > 0 || each.forms.length === 0 ? placed : (byName.get(each.name) ?? []);
  };
  const isNeverRun = (each: PublicFunction): boolean =>
    bodiesOf(each).length > 0 && bodiesOf(each).every((body) => !body.hasRun && isMeasurable(body));
  const namesThatRan = new Set(tally.bodies.filter(({ hasRun }) => hasRun).map(({ body }) => body.ownName));
  const hasNamesake = (each: PublicFunction): boolean =>
    library.language === 'c++' && bodiesOf(each).some(({ body }) => namesThatRan.has(body.ownName));

  const { declared } = spec.api;
  const reasons = new Map(uncalled(spec.api, forms).map((each) => [each.declared, each.reason]));
  const missed = declared.flatMap((each) => {
    if (!reasons.has(each) && !isNeverRun(each)) return [];
    const setback = each.forms.map((name) => setbacks?.get(name)).find(Boolean);
    const reason = setback?.reason ?? reasons.get(each) ?? (hasNamesake(each) ? BYPASSED : ONLY_NAMED);
    return { name: each.name, reason, bodies: bodiesOf(each) };
  });
  const api = { functions: declared.length, called: declared.length - missed.length };
  const unreached = missed.map(({ name, reason, bodies }) => ({
    name,
    reason,
    ...(bodies.some(({ hasRun }) => hasRun) && { runsIndirectly: true }),
  }));
  const neverRun = tally.bodies
    .filter(({ hasRun }) => !hasRun)
    .sort((a, b) => (a.path === b.path ? a.body.line - b.body.line : a.path < b.path ? -1 : 1))
    .map((each) => ({
      name: each.body.name,
      place: `${each.path}:${each.body.line}`,
      lines: each.coverage.lines.total,
      reason: missed.find(({ bodies }) => bodies.includes(each))?.reason ?? whyNeverRun(each, hasLeftOut),
    }));
  return {
    summary: { api, coverage, files, unreached, neverRun },
    report: { api, coverage, neverRun, sources: await readSources(library.root, measures) },
    tallied: [...tally.files],
  };
}
