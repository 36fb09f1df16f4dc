// The part of a run that a model or an agent takes.
import { ModelProposer, type Submissions } from '../llm/tasks/proposer.js';
import { ModelSession, type SessionSubject } from '../llm/tasks/session.js';
import type { Finding } from '../findings/finding.js';
import { retiredIds } from '../findings/verdicts.js';
import { Client } from '../llm/client/client.js';
import { endpointsFrom, type ModelFlags } from '../llm/client/endpoint.js';
import { Provider } from '../llm/client/provider.js';
import type { Transport } from '../llm/client/transport.js';
import { callsOf, type SourceTest } from '../program/test-case.js';
import { checkPrices, type LlmSettings, uses } from '../build/llm-settings.js';
import type { Settings } from '../build/settings.js';
import { search, type SearchPlan } from '../search/search.js';
import { type SearchResult, unsearched } from '../search/result.js';
import { SubmissionStore } from '../llm/tasks/submissions.js';
import { UsageError } from '../system/errors.js';
import type { FindingsAndTests } from './stages/triage/findings-and-tests.js';
import type { Subject } from './stages/analyze.js';

export interface ModelAccess {
  readonly client: Client;
  /** Whether the search waits until the proposer has run out of work. */
  readonly isAwaited: boolean;
  readonly submissions?: Submissions;
  /** Is handed the proposer as it starts, so that it can be stopped. */
  readonly onStart?: (proposer: ModelProposer) => void;
}

/** For work on what an agent handed in: it asks nothing, and uses no earlier answer. */
export function silentClient(settings: LlmSettings): Client {
  const nobody: Transport = {
    name: 'agent',
    send: () => Promise.resolve({ kind: 'refused', cause: 'there is nobody to ask' }),
  };
  return new Client({ cheap: nobody, strong: nobody }, settings, true);
}

/** Undefined if no model is turned on. One that cannot be used fails here, before anything is built. */
export async function connectModel(flags: ModelFlags, { llm }: Settings): Promise<ModelAccess | undefined> {
  const endpoints = endpointsFrom(flags, process.env);
  if (!endpoints && !uses(llm, 'engine'))
    throw new UsageError(
      'Without the engine and without a model, nothing would write tests.',
      'Name a model with --model, or leave the engine on.',
    );
  if (!endpoints) return undefined;
  const transports = { cheap: new Provider(endpoints.cheap), strong: new Provider(endpoints.strong) };
  checkPrices(llm, [transports.cheap.name, transports.strong.name]);
  const client = new Client(transports, llm, flags.offline);
  await client.greet();
  return { client, isAwaited: flags.offline === true };
}

/** What an agent handed in joins every run, with or without a model. */
export function withSubmissions(
  access: ModelAccess | undefined,
  out: string,
  { llm }: Settings,
): ModelAccess | undefined {
  const submissions = new SubmissionStore(out).read();
  if (submissions.programs.length + submissions.contracts.length === 0) return access;
  return { ...(access ?? { client: silentClient(llm), isAwaited: true }), submissions };
}

export async function openProposer(
  { client, isAwaited, submissions, onStart }: ModelAccess,
  subject: Subject,
  sites: SessionSubject['sites'],
  signal?: AbortSignal,
): Promise<ModelProposer> {
  const proposer = new ModelProposer(await ModelSession.open({ ...subject, sites }, client), {
    hints: subject.hints,
    isAwaited,
    submissions,
    signal,
  });
  onStart?.(proposer);
  return proposer;
}

/** Searches with the proposer at work beside it. With the engine off, the model alone has the time. */
export async function searchWithModel(
  proposer: ModelProposer,
  { client }: ModelAccess,
  subject: Subject,
  plan: SearchPlan,
): Promise<SearchResult> {
  const alone = async (): Promise<SearchResult> => {
    const isTimed = 'seconds' in plan.budget && !proposer.isAwaited;
    await proposer.done('seconds' in plan.budget && isTimed ? plan.budget.seconds : undefined);
    await proposer.finish(!isTimed);
    return unsearched(subject.spec);
  };
  try {
    proposer.start();
    // The greeting is left out where answers are on disk, so a model that does not work may show only now.
    const signal = AbortSignal.any([client.unusable, ...(plan.signal ? [plan.signal] : [])]);
    const searched = uses(subject.settings.llm, 'engine')
      ? await search(subject.spec, { ...plan, signal, proposer: proposer })
      : await alone();
    client.unusable.throwIfAborted();
    return searched;
  } finally {
    proposer.stop();
    await proposer.done();
  }
}

/** Adds the model's findings and tests. No test may pin a function whose documented assertion fails. */
export function withModelResults(
  found: FindingsAndTests,
  { tests, findings }: { tests: readonly SourceTest[]; findings: readonly Finding[] },
  { verdicts }: Subject,
): FindingsAndTests {
  const retired = retiredIds(verdicts);
  const isAbout = (finding: Finding, others: readonly Finding[]): boolean =>
    others.some(({ kind, functions }) => kind === 'contract' && functions[0] === finding.functions[0]);
  const standing = findings.filter(({ id }) => !retired.has(id));
  const fresh = standing.filter(
    (each) => !isAbout(each, [...found.findings, ...found.known, ...(each.doubt ? found.doubtful : [])]),
  );
  const isKnown = ({ id }: Finding): boolean => found.knowledge.present.has(id);
  const blamed = (list: readonly Finding[]): string[] =>
    list
      .filter(({ doubt, kind }) => !doubt && (kind === 'contract' || kind === 'relation'))
      .flatMap(({ functions }) => functions.slice(0, 1));
  // The engine can tell which of its own tests break its own findings' rules, but not which programs do.
  const [own, all] = [blamed(fresh), blamed([...fresh, ...found.findings, ...found.known])];
  const tainted = [
    ...found.tests.filter((test) => callsOf(test).some((name) => own.includes(name))),
    ...tests.filter((test) => callsOf(test).some((name) => all.includes(name))),
  ];
  return {
    ...found,
    findings: [...found.findings, ...fresh.filter((each) => !each.doubt && !isKnown(each))],
    doubtful: [...found.doubtful, ...fresh.filter((each) => each.doubt && !isKnown(each))],
    known: [...found.known, ...fresh.filter(isKnown)],
    tainted: [...found.tainted, ...tainted],
    tests: [...tests, ...found.tests].filter((test) => !tainted.includes(test)),
  };
}
