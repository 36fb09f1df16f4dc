// A run that an agent has started, and polls for its prompts and its end.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelProposer, Submissions } from '../../llm/tasks/proposer.js';
import { silentClient } from '../../pipeline/model.js';
import { run, type RunJobOptions } from '../../pipeline/run.js';
import type { Summary } from '../../report/summary.js';
import { Client } from '../../llm/client/client.js';
import { libraryFolder } from '../../build/discover.js';
import { loadSettings } from '../../build/settings.js';
import { explain } from '../../system/errors.js';
import { AgentTransport } from './agent-transport.js';

/**
 * - none: the run uses what was submitted before, and asks nothing
 * - answer: it also asks the agent all that it would ask a model, and waits for the answers
 * - replay: it uses the answers of earlier runs instead
 */
export const PROMPT_MODES = ['none', 'answer', 'replay'] as const;

const POLL_MS = 100;
/** A run tends to ask several things at once, so a poll lingers for the rest. */
const LINGER_MS = 400;

export class BackgroundRun {
  readonly transport = new AgentTransport();
  private status = 'Starting';
  private outcome: { readonly summary: Summary } | { readonly error: string } | undefined;
  private proposer: ModelProposer | undefined;
  private readonly client: Client;
  private readonly ended = new AbortController();

  constructor(
    options: Pick<RunJobOptions, 'folder' | 'flags' | 'out'>,
    mode: (typeof PROMPT_MODES)[number],
    submissions: Submissions,
  ) {
    const { llm } = loadSettings(libraryFolder(options.folder), options.flags);
    const transports = { cheap: this.transport, strong: this.transport };
    const settings = { ...llm, timeout: Infinity, max_cost: undefined };
    this.client = mode === 'none' ? silentClient(settings) : new Client(transports, settings, mode === 'replay');
    const report = (line: string): void => void (this.status = line);
    run({
      ...options,
      progress: { note: report, status: report },
      modelAccess: {
        client: this.client,
        submissions,
        isAwaited: true,
        onStart: (proposer) => (this.proposer = proposer),
      },
      onSearch: () => this.ended.signal,
    }).then(
      (summary) => (this.outcome = { summary }),
      (error: unknown) => (this.outcome = { error: explain(error) }),
    );
  }

  get isOver(): boolean {
    return this.outcome !== undefined;
  }

  /** With `search`, it also ends the search early. What was found is still written. */
  stop(what: 'prompts' | 'search'): void {
    this.client.stop();
    if (what === 'search') this.ended.abort();
  }

  /** Waits until the run is over or has prompts, for at most `seconds`. */
  async poll(seconds: number): Promise<object> {
    const deadline = Date.now() + seconds * 1000;
    while (!this.outcome && this.transport.prompts.length === 0 && Date.now() < deadline) await sleep(POLL_MS);
    if (!this.outcome && seconds > 0) await sleep(LINGER_MS);
    if (this.outcome) return { state: 'summary' in this.outcome ? 'done' : 'failed', ...this.outcome };
    return {
      state: 'running',
      status: this.status,
      programs: this.proposer && { proposed: this.proposer.figures.proposed, valid: this.proposer.figures.valid },
      prompts: this.transport.prompts.map(({ id, task }) => ({ id, task })),
    };
  }
}
