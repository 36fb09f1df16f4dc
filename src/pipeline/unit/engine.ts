// The engine's part of `holdfast unit`: from a search toward the focal methods to verified tests, each with its method and file.
import { join } from 'node:path';
import { uses } from '../../build/llm-settings.js';
import { sign, withSigns } from '../../findings/weigh.js';
import { verify } from '../../suite/verify/verify.js';
import type { SequenceTest } from '../../program/test-case.js';
import { plural } from '../../program/words.js';
import { firstOfEach } from '../../program/lists.js';
import { MOST_TESTS } from '../../build/settings.js';
import { placesOfEdges } from '../../exec/harness/edges.js';
import { buildHarness } from '../../exec/harness/build.js';
import { withRunner } from '../../exec/harness/runner.js';
import type { SearchPlan } from '../../search/search.js';
import type { SearchResult } from '../../search/result.js';
import { draftFrom } from '../stages/select.js';
import { type TestAttempt, reject } from '../../suite/unit/attempt.js';
import { apiAround } from '../../suite/unit/entry-points.js';
import { kindOfError } from '../../llm/tasks/unit-tests/build-errors.js';
import { withFocalMethods, withTestFiles } from '../../suite/unit/placing.js';
import type { Method } from '../../source/index/facts.js';
import { edgesByMethod, searchToward } from '../../suite/unit/steering.js';
import { type FindingsAndTests, deriveFindingsAndTests } from '../stages/triage/findings-and-tests.js';
import { type Subject, subjectOf } from '../stages/analyze.js';
import { searchAimed } from '../stages/search.js';
import type { Progress } from '../../system/progress.js';
import { stage } from '../stage.js';
import type { Job } from '../job.js';
import type { UnitProject } from './analyze.js';
import type { ByModel } from './model.js';
import { type Unreached, unreachedFunctions } from '../../suite/unreached.js';

export interface EngineWork {
  readonly subject: Subject;
  readonly searched: SearchResult;
  /** Of the search alone. */
  readonly seconds: number;
  readonly found: FindingsAndTests;
  readonly verified: Awaited<ReturnType<typeof verify>>;
  /** By the id of the test. */
  readonly attempts: ReadonlyMap<string, TestAttempt>;
  readonly unreached: readonly Unreached[];
}

/** Of each sort of test that amplification adds: so many for each method, up to a limit. */
const AMPLIFIED = { each: 2, most: 30 };
/** Each function that crashes costs a build of its witness. */
const MOST_CRASHES = 6;
const INSIDE = 'code inside a project may rely on its callers, and no documented promise is broken';

/** Discards the violations that do not concern these functions, so that triage spends no time on them. */
function keepToFocus({ violationLog }: SearchResult, functions: ReadonlySet<string>): void {
  const crashing = new Set<string>();
  violationLog.discard(({ kind, key, steps, anchor }) => {
    if (kind === 'relation') return !steps.some(({ op }) => functions.has(op));
    if (kind === 'contract') return !steps.some(({ id, op }) => id === anchor && functions.has(op));
    if (functions.has(key) && crashing.size < MOST_CRASHES) crashing.add(key);
    return !crashing.has(key);
  });
}

/** Internal code need not guard against its callers. That speaks against every finding but a broken contract. */
function withDoubts(found: FindingsAndTests): FindingsAndTests {
  const all = found.findings.map((each) =>
    each.kind === 'contract' ? each : withSigns(each, sign('inside-project', INSIDE)),
  );
  const doubtful = [...all.filter(({ doubt }) => doubt), ...found.doubtful];
  return { ...found, findings: all.filter(({ doubt }) => !doubt), doubtful };
}

interface FocusedSearch {
  readonly project: UnitProject;
  /** The focal methods that still have something to cover. */
  readonly targets: readonly Method[];
  readonly subject: Subject;
  readonly edges: ReadonlyMap<Method, readonly number[]>;
  readonly signal: AbortSignal | undefined;
  readonly progress: Progress;
}

/** Builds a harness for the part of the API around the entry points. */
const analyzeEntries = stage(
  'analyze',
  async (input: Pick<FocusedSearch, 'project' | 'progress'> & { entries: readonly string[] }) => {
    const { project, entries, progress } = input;
    const { machine, library, index } = project;
    progress.status('Building the harness');
    const api = apiAround(project.api, entries);
    const harness = await buildHarness(machine, library, api);
    return {
      subject: await subjectOf(project, api, harness),
      edges: edgesByMethod(library.root, index.methods, await placesOfEdges(machine, library, harness)),
    };
  },
);

function planOf({ subject, targets, signal, progress }: FocusedSearch, isTimeGiven: boolean): Partial<SearchPlan> {
  const { search, unit } = subject.settings;
  const seconds = isTimeGiven ? search.time : Math.min(search.time, unit.time_per_method * targets.length);
  return {
    signal,
    ...(search.runs === undefined && { budget: { seconds } }),
    onProgress: ({ run }) =>
      progress.status(`Searching toward ${plural(targets.length, 'method')}: ${plural(run, 'sequence')}`),
  };
}

const selectDrafts = stage('select', (input: FocusedSearch & { searched: SearchResult }): Promise<SequenceTest[]> => {
  const { project, targets, subject, edges, searched, signal, progress } = input;
  progress.status('Choosing and shrinking tests');
  const only = {
    edges: new Set(targets.flatMap((method) => edges.get(method) ?? [])),
    functions: new Set(targets.flatMap((method) => project.entries.namesOf(method))),
  };
  return withRunner(subject.harness, async (runner) => {
    const { drafts } = await draftFrom(runner, {
      ...{ subject, signal, spec: searched.spec },
      sequences: searched.corpus.entries.map(({ sequence }) => sequence),
      selection: { only, room: subject.settings.suite.max_tests ?? MOST_TESTS },
      roomToAmplify: Math.min(AMPLIFIED.most, AMPLIFIED.each * targets.length),
    });
    return drafts;
  });
});

const triageFocus = stage(
  'triage',
  async (input: FocusedSearch & { out: string; searched: SearchResult; drafts: SequenceTest[] }) => {
    const {
      project: { entries, sites },
      targets,
      subject,
      searched,
      drafts,
      out,
      signal,
      progress,
    } = input;
    keepToFocus(searched, new Set(targets.flatMap((method) => entries.standingFor(method))));
    const [suite, isHurried] = [join(out, 'suite'), signal?.aborted === true];
    return withDoubts(
      await deriveFindingsAndTests({ subject, searched, sites, drafts, progress, suite, isHurried, mines: false }),
    );
  },
);

/** Gives each test its method and file, and verifies it. No test may call a function that is `faulty`. */
const verifyDrafts = stage(
  'verify',
  async (input: FocusedSearch & { found: FindingsAndTests; faulty: ReadonlySet<string> }) => {
    const { project, subject, edges, found, faulty, progress } = input;
    const [{ spec }, { sanitized, optimized }] = [found, project.sites];
    const sequences = found.tests.filter((test) => test.kind === 'sequence');
    const tainted = sequences.filter(({ sequence }) => sequence.steps.some(({ op }) => faulty.has(op)));
    const sound = firstOfEach(sequences, ({ id }) => id).filter((test) => !tainted.includes(test));
    progress.status('Compiling and running the tests');
    const ofMethods = await withRunner(subject.harness, (runner) =>
      withFocalMethods(project, spec, runner, edges, sound),
    );
    const placed = await withTestFiles(project, spec, ofMethods);
    const attempts = new Map(
      placed.map(({ test, method }): [string, TestAttempt] => [
        test.id,
        { method, author: 'engine', name: '', fate: 'needless', errors: [] },
      ]),
    );
    const verified = await verify(
      spec,
      [sanitized, optimized],
      placed.map(({ test }) => test),
    );
    noteDropped(attempts, verified.dropped);
    return { verified, attempts, tainted: [...found.tainted, ...tainted] };
  },
);

interface ByEngineInput extends Omit<Job, 'scratch'>, ByModel, Pick<FocusedSearch, 'project' | 'signal'> {
  readonly isTimeGiven: boolean;
}

/** Undefined if the engine is off, or no function that a test can call leads to what is left to cover. */
export async function generateByEngine(input: ByEngineInput): Promise<EngineWork | undefined> {
  const { project, writers, covered, isTimeGiven, signal, progress } = input;
  const isOn = uses(project.settings.llm, 'engine') && !signal?.aborted;
  const targets = isOn ? project.focal.filter((method) => !covered.isWhole(method)) : [];
  const entries = [...new Set(targets.flatMap((method) => project.entries.to(method)))];
  if (entries.length === 0) return undefined;
  const { subject, edges } = await analyzeEntries({ ...input, entries });
  const focused = { ...input, targets, subject, edges };

  const started = performance.now();
  const searched = await searchAimed({
    ...focused,
    identity: entries,
    plan: planOf(focused, isTimeGiven),
    perform: (plan) => searchToward(subject.spec, plan, { ...project, edges }, targets),
  });
  const seconds = (performance.now() - started) / 1000;
  progress.note(`Searched ${plural(searched.run, 'sequence')}`);

  const drafts = await selectDrafts({ ...focused, searched });
  const found = await triageFocus({ ...focused, searched, drafts });
  const faulty = new Set(
    writers.flatMap(({ method, findings }) => (findings.length > 0 ? project.entries.standingFor(method) : [])),
  );
  const { verified, attempts, tainted } = await verifyDrafts({ ...focused, found, faulty });
  const unreached = unreachedFunctions(searched, verified, { cut: [], needless: [], unpromised: [], tainted });
  return { subject, searched, seconds, found, verified, attempts, unreached };
}

export function noteDropped(attempts: EngineWork['attempts'], dropped: EngineWork['verified']['dropped']): void {
  for (const { test, kind, reason } of dropped) {
    const attempt = attempts.get(test.id);
    if (!attempt) continue;
    if (kind === 'build') reject(attempt, 'uncompiled', reason, kindOfError(reason));
    else reject(attempt, 'failed', reason, kind ?? 'runtime');
  }
}
