// The engine's part of `holdfast unit`: from a search toward the focal methods to verified tests, each with its method and file.
import type { Finding } from '../../findings/finding.js';
import { verify } from '../../suite/verify/verify.js';
import type { SequenceTest } from '../../program/test-case.js';
import { plural } from '../../program/words.js';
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
import type { UnitTarget } from '../../suite/unit/target.js';
import { edgesByMethod, searchToward } from '../../suite/unit/steering.js';
import { type Investigation, investigate } from '../stages/investigate.js';
import { specOf, type Subject, sharedWith } from '../stages/analyze.js';
import type { Project } from '../stages/build.js';
import { planFor, searchAimed } from '../stages/search.js';
import type { Progress } from '../../system/progress.js';
import type { Stopwatch } from '../stages/stage.js';
import { type Unreached, unreachedFunctions } from '../../suite/unreached.js';

export interface Mission {
  readonly stage: UnitTarget;
  readonly project: Project;
  /** The focal methods that still have something to cover. */
  readonly targets: readonly Method[];
  /** The API's functions that a model's finding says are wrong. */
  readonly accused: ReadonlySet<string>;
  readonly isTimeGiven: boolean;
  readonly out: string;
  readonly suite: string;
  readonly signal: AbortSignal | undefined;
  readonly stopwatch: Stopwatch;
  readonly progress: Progress;
}

export interface EngineWork {
  readonly subject: Subject;
  readonly searched: SearchResult;
  readonly found: Investigation;
  readonly verified: Awaited<ReturnType<typeof verify>>;
  /** By the id of the test. */
  readonly attempts: ReadonlyMap<string, TestAttempt>;
  readonly unreached: readonly Unreached[];
}

/** Of each sort of test that sharpening adds: so many for each method, up to a limit. */
const SHARPENED = { each: 2, most: 30 };
/** Each function that crashes costs a build of its witness. */
const MOST_TROUBLES = 6;
const INSIDE = 'code inside a project may rely on its callers, and no documented promise is broken';

function planOf(subject: Subject, { targets, isTimeGiven, signal, progress }: Mission): SearchPlan {
  const plan = planFor(subject);
  const { search, unit } = subject.settings;
  const seconds = isTimeGiven ? search.time : Math.min(search.time, unit.time_per_method * targets.length);
  return {
    ...plan,
    signal,
    budget: 'runs' in plan.budget ? plan.budget : { seconds },
    onProgress: ({ run }) =>
      progress.status(`Searching toward ${plural(targets.length, 'method')}: ${plural(run, 'sequence')}`),
  };
}

/** Only what concerns the focal methods is looked into. */
function keepToFocus({ violationLog }: SearchResult, ways: ReadonlySet<string>): void {
  const troubles = new Set<string>();
  violationLog.discard(({ kind, key, steps, anchor }) => {
    if (kind === 'relation') return !steps.some(({ op }) => ways.has(op));
    if (kind === 'contract') return !steps.some(({ id, op }) => id === anchor && ways.has(op));
    if (ways.has(key) && troubles.size < MOST_TROUBLES) troubles.add(key);
    return !troubles.has(key);
  });
}

function withDoubts(found: Investigation): Investigation {
  const isGrounded = ({ kind }: Finding): boolean => kind === 'contract';
  const doubted = found.findings.filter((each) => !isGrounded(each)).map((each) => ({ ...each, doubt: INSIDE }));
  return { ...found, findings: found.findings.filter(isGrounded), doubtful: [...doubted, ...found.doubtful] };
}

async function drafted(
  subject: Subject,
  { spec, corpus }: SearchResult,
  mission: Mission,
  edges: ReadonlySet<number>,
): Promise<SequenceTest[]> {
  const { stage, targets, signal } = mission;
  const only = { edges, functions: new Set(targets.flatMap((method) => stage.entries.namesOf(method))) };
  return withRunner(subject.harness, async (runner) => {
    const { drafts } = await draftFrom(runner, {
      ...{ subject, spec, signal },
      sequences: corpus.entries.map(({ sequence }) => sequence),
      selection: { only, room: subject.settings.suite.max_tests ?? MOST_TESTS },
      roomToAmplify: Math.min(SHARPENED.most, SHARPENED.each * targets.length),
    });
    return drafts;
  });
}

/** Undefined if no function that a test can call leads to a target. */
export async function writeWithEngine(mission: Mission): Promise<EngineWork | undefined> {
  const { stage, project, targets, accused, suite, signal, stopwatch, progress } = mission;
  const { machine, library, index, entries, sites } = stage;
  const ways = new Set(targets.flatMap((method) => entries.to(method)));
  if (ways.size === 0) return undefined;
  progress.status('Building the harness');
  const api = apiAround(stage.api, [...ways]);
  const harness = await buildHarness(machine, library, api);
  const subject = { ...project, ...specOf(project, api, [harness]), harness, shared: await sharedWith(project, api) };
  const edges = edgesByMethod(library.root, index.methods, await placesOfEdges(machine, library, harness));
  stopwatch.end('build');

  const searched = await searchAimed({
    out: mission.out,
    progress,
    stopwatch,
    subject,
    identity: [...ways],
    plan: planOf(subject, mission),
    perform: (plan) => searchToward(subject.spec, plan, { index, entries, edges }, targets),
  });
  progress.note(`Searched ${plural(searched.run, 'sequence')}`);

  progress.status('Choosing and shrinking tests');
  const drafts = await drafted(
    subject,
    searched,
    mission,
    new Set(targets.flatMap((method) => edges.get(method) ?? [])),
  );
  keepToFocus(
    searched,
    new Set(
      targets.flatMap((method) => (entries.namesOf(method).length > 0 ? entries.namesOf(method) : entries.to(method))),
    ),
  );
  const found = withDoubts(
    await investigate({
      subject,
      searched,
      sites,
      drafts,
      progress,
      suite,
      mines: false,
      isHurried: signal?.aborted === true,
    }),
  );
  const { spec } = found;
  const sequences = found.tests.filter((test) => test.kind === 'sequence');
  const tainted = sequences.filter(({ sequence }) => sequence.steps.some(({ op }) => accused.has(op)));
  const sound = sequences.filter(
    (test, at) => !tainted.includes(test) && sequences.findIndex(({ id }) => id === test.id) === at,
  );
  progress.status('Compiling and running the tests');
  const aimed = await withTestFiles(
    stage,
    spec,
    await withRunner(harness, (runner) => withFocalMethods(stage, spec, runner, edges, sound)),
  );
  const attempts = new Map(
    aimed.map(({ test, method }): [string, TestAttempt] => [
      test.id,
      { method, author: 'engine', name: '', fate: 'needless', errors: [] },
    ]),
  );
  const verified = await verify(
    spec,
    [sites.sanitized, sites.optimized],
    aimed.map(({ test }) => test),
  );
  noteDropped(attempts, verified.dropped);
  const leftOut = { cut: [], needless: [], unpromised: [], tainted: [...found.tainted, ...tainted] };
  return { subject, searched, found, verified, attempts, unreached: unreachedFunctions(searched, verified, leftOut) };
}

export function noteDropped(attempts: EngineWork['attempts'], dropped: EngineWork['verified']['dropped']): void {
  for (const { test, reason } of dropped) {
    const attempt = attempts.get(test.id);
    if (attempt && /compiler objects|does not (build|link)/.test(reason))
      reject(attempt, 'uncompiled', reason, kindOfError(reason));
    else if (attempt) reject(attempt, 'failed', reason, /vary|fails with/.test(reason) ? 'assertion' : 'runtime');
  }
}
