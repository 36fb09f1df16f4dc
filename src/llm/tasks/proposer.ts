// A model or an agent beside the search of `run`. It sets three kinds of task going, each with its quota of requests:
// programs, contracts and assertions. What they give goes to the search as proposals.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Hints } from '../../contracts/usage.js';
import type { Finding } from '../../findings/finding.js';
import { mineInvariants } from '../../search/miner/miner.js';
import { withCleanup } from '../../program/lifetimes.js';
import { settle } from '../../program/observation.js';
import { split } from '../../program/split.js';
import type { SourceTest } from '../../program/test-case.js';
import { type LlmPart, uses } from '../../build/llm-settings.js';
import { withRunner } from '../../exec/harness/runner.js';
import type { Proposer, SearchProposal } from '../../search/proposals.js';
import type { SearchResult } from '../../search/result.js';
import type { ModelLoop } from '../loop.js';
import { findingsFrom } from './assertions/findings.js';
import { batchesOf, ContractReader, searchProposalOf } from './contracts/reader.js';
import type { ProgramOutcome, ModelSession, ValidProgram } from './session.js';
import { type ModelFigures, figuresOf } from './figures.js';
import { AssertionWriter, type FailedAssertion } from './assertions/writer.js';
import { withObservedUse } from './programs/lift/observed-use.js';
import { lift } from './programs/lift/lift.js';
import { checkProposal, type ContractProposal } from './contracts/proposals.js';
import { ProgramWriter } from './programs/writer.js';
import type { ModelProgram } from '../answers/program.js';
import { Latch, BackgroundWork } from './background.js';
import { sourceTests } from './programs/select.js';

/** What an agent handed in before the run. It is verified again, like any answer. */
export interface Submissions {
  readonly programs: readonly string[];
  readonly contracts: readonly { readonly proposal: ContractProposal; readonly doubt?: string }[];
}

export interface ProposerOptions {
  readonly hints: Hints;
  readonly isAwaited: boolean;
  readonly submissions?: Submissions;
  readonly signal?: AbortSignal;
}

/**
 * Shares of `max_requests`. `programs` is a share of what contracts and mined invariants leave of `all`, and assertions get
 * the rest. Beyond `all` are retries, and the reviews of assertions.
 */
const SHARES = { all: 0.9, contracts: 0.2, mined: 0.05, programs: 0.55 };
const MINING_RUNS = 4000;

export class ModelProposer implements Proposer {
  readonly isAwaited: boolean;
  private readonly work = new BackgroundWork();
  /** Open after the search's first experiments, at the plateau of its coverage, and after mining. */
  private readonly experimented = new Latch();
  private readonly plateau = new Latch();
  private readonly mined = new Latch();
  private readonly writer: ProgramWriter;
  private readonly contracts: ContractReader;
  private readonly loops: Record<'mined' | 'assertions', ModelLoop>;
  private readonly programs: ValidProgram[] = [];
  private readonly violations: FailedAssertion[] = [];
  private readonly pending: SearchProposal[] = [];
  private isClosing = false;
  private hasSeenPlateau = false;

  constructor(
    private readonly session: ModelSession,
    private readonly options: ProposerOptions,
  ) {
    const total = session.subject.settings.llm.max_requests;
    const batches = this.uses('docs') ? batchesOf(session).length : 0;
    const contracts = Math.min(3 * batches, Math.ceil(total * SHARES.contracts));
    const mined = Math.min(batches, Math.floor(total * SHARES.mined));
    const programs = Math.max(1, Math.round((total * SHARES.all - contracts - mined) * SHARES.programs));
    const isClosing = (): boolean => this.isClosing;
    this.isAwaited = options.isAwaited;
    this.loops = {
      mined: session.loop(mined),
      assertions: session.loop(Math.ceil(total * SHARES.all) - contracts - mined - programs),
    };
    this.contracts = new ContractReader(session, session.loop(contracts), (each) => this.propose(each), isClosing);
    this.writer = new ProgramWriter(session, session.loop(programs), {
      plateau: this.plateau.opened,
      isOnPlateau: () => this.plateau.isOpen && this.hasSeenPlateau,
      isClosing,
      take: (outcome, grams) => this.take(outcome, grams),
    });
  }

  private uses(part: LlmPart): boolean {
    return uses(this.session.subject.settings.llm, part);
  }

  private propose(proposal: SearchProposal): void {
    this.session.spec = proposal.amend?.(this.session.spec) ?? this.session.spec;
    this.pending.push(proposal);
  }

  takeProposals(): SearchProposal[] {
    return this.pending.splice(0);
  }

  /** A program that crashed is lifted too: if it is valid use after all, the search's own triage will say so. */
  private async lift(program: ModelProgram, valid: ValidProgram | undefined): Promise<void> {
    const { session } = this;
    await this.experimented.opened;
    const { steps, isWhole } = lift(session.parse, session.spec, program, valid !== undefined);
    if (steps.length === 0) return;
    this.propose({
      sequences: [steps, ...split(session.spec, steps)],
      amend: valid && ((spec) => withObservedUse(spec, steps)),
    });
    if (!valid || !isWhole) return;
    const { spec } = session;
    const sequence = withCleanup(spec, steps);
    const [trace] = await withRunner(session.subject.harness, (runner) =>
      runner.trace(spec, [sequence], { alone: true }),
    );
    valid.isLifted = trace?.ending === 'clean' && settle(sequence, trace).steps.length === steps.length;
    session.counts.lifted += Number(valid.isLifted);
  }

  private async assertOn(valid: ValidProgram): Promise<void> {
    if (!this.uses('docs') && this.uses('mined')) await this.mined.opened;
    const assertions = new AssertionWriter(this.session, valid);
    await assertions.gather(valid.warning ? undefined : this.loops.assertions);
    this.violations.push(...(await assertions.judge()));
  }

  private take(outcome: ProgramOutcome, grams: readonly number[]): void {
    const { program } = outcome;
    const valid = outcome.stage === 'valid' ? outcome : undefined;
    if (program && this.uses('engine') && (valid || outcome.stage === 'run')) this.work.add(this.lift(program, valid));
    if (!valid) return;
    this.propose({ grams });
    this.programs.push(valid);
    this.work.queue(() => this.assertOn(valid), this.session.subject.settings.llm.concurrency);
  }

  private async resubmit({ programs, contracts }: Submissions): Promise<void> {
    for (const { proposal, doubt } of contracts) {
      const checked = checkProposal(this.session, proposal);
      this.session.counts.contracts.proposed++;
      if (typeof checked !== 'string') this.propose(searchProposalOf(this.session, checked, doubt));
    }
    for (const program of programs) if (!this.options.signal?.aborted) await this.writer.resubmit(program);
  }

  start(): void {
    const { submissions, signal } = this.options;
    signal?.addEventListener('abort', () => this.stop(), { once: true });
    if (!this.uses('engine')) this.release();
    if (submissions) this.work.add(this.resubmit(submissions));
    if (this.uses('docs')) this.work.add(this.contracts.readDocs());
    this.work.add(this.writer.run());
  }

  private async mine(state: SearchResult): Promise<void> {
    const { session } = this;
    const { harness, neverPin, settings } = session.subject;
    const isWanted = this.uses('mined') && !settings.llm.public_only && !this.isClosing;
    if (isWanted) {
      const plan = { hints: this.options.hints, seed: settings.search.seed, neverPin, runs: MINING_RUNS };
      const { callables } = await withRunner(harness, (runner) => mineInvariants(state, runner, plan));
      for (const { name, contract } of callables)
        session.mined.set(
          name,
          contract.ensures.filter(({ ground, isProposed }) => ground === 'mined' && !isProposed),
        );
    }
    this.mined.open();
    if (isWanted && this.uses('docs')) await this.contracts.checkMined(this.loops.mined);
  }

  observe(state: SearchResult, isOnPlateau: boolean): void {
    this.session.spec = this.pending.reduce((spec, { amend }) => amend?.(spec) ?? spec, state.spec);
    this.experimented.open();
    if (!isOnPlateau || this.hasSeenPlateau) return;
    this.hasSeenPlateau = true;
    const isAiming = this.session.client.isOpen && this.uses('feedback') && !this.isClosing;
    this.work.add(
      (isAiming ? this.session.meter.measureSearch(this.session.spec, state.corpus) : Promise.resolve()).finally(() =>
        this.plateau.open(),
      ),
    );
    this.work.add(this.mine(state).finally(() => this.mined.open()));
  }

  private release(): void {
    for (const latch of [this.experimented, this.plateau, this.mined]) latch.open();
  }

  /** Sends nothing more, and gives up on the open requests. */
  stop(): void {
    this.isClosing = true;
    this.session.client.stop();
    this.release();
  }

  /** Settles when there is nothing more to ask or to try, or after `seconds`. */
  done(seconds?: number): Promise<void> {
    const drained = this.work.drained();
    return seconds === undefined ? drained : Promise.race([drained, sleep(seconds * 1000, undefined, { ref: false })]);
  }

  async finish(isAwaited: boolean): Promise<void> {
    this.isClosing ||= !isAwaited;
    const timer = isAwaited ? undefined : setTimeout(() => this.stop(), this.session.subject.settings.llm.grace * 1000);
    await this.done().finally(() => clearTimeout(timer));
  }

  get figures(): ModelFigures {
    return figuresOf(
      this.session.client,
      this.session.counts,
      this.writer.rules.list().map((rule) => rule.slice(2)),
    );
  }

  /** The programs for the suite, and the assertions that kept failing. */
  async results(): Promise<{ tests: SourceTest[]; findings: Finding[] }> {
    return {
      tests: sourceTests(this.session, this.programs),
      findings: await findingsFrom(this.session, this.violations),
    };
  }
}
