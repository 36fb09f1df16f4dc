// `holdfast mcp`: the tools through which a coding agent does a model's work. Standard output carries the protocol alone.
import { once } from 'node:events';
import { join } from 'node:path';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { proposalSchema } from '../../llm/tasks/contracts/proposals.js';
import { templateText } from '../../llm/client/template.js';
import { libraryFolder } from '../../build/discover.js';
import { PARTS } from '../../build/llm-settings.js';
import type { Flags } from '../../build/settings.js';
import { listedSchema, listsOf } from '../../store/finding-record.js';
import { loadFindings } from '../../store/findings.js';
import { checkOutputFolder } from '../../store/preflight.js';
import { loadRunRecord } from '../../store/run-record.js';
import { SubmissionStore } from '../../llm/tasks/submissions.js';
import { withScratch } from '../../system/cache.js';
import { explain, UsageError } from '../../system/errors.js';
import { freshFolder, realPath } from '../../system/files.js';
import { BackgroundRun, PROMPT_MODES } from './background-run.js';
import { AgentTools } from './agent-tools.js';

export interface McpOptions {
  readonly folder: string;
  readonly flags: Flags;
  readonly out: string;
  readonly version: string;
}

const LONGEST_TEXT = 200_000;
const count = z.number().int().min(1);

class McpSession {
  readonly store: SubmissionStore;
  private opened: Promise<AgentTools> | undefined;
  private current: BackgroundRun | undefined;

  constructor(
    readonly options: McpOptions,
    private readonly scratch: string,
  ) {
    this.store = new SubmissionStore(options.out);
  }

  /** The library is built at the first use, and again after each run, since the agent may have changed it. */
  tools(): Promise<AgentTools> {
    const { folder, flags } = this.options;
    const progress = { note: (line: string): void => void process.stderr.write(`${line}\n`), status: (): void => {} };
    this.opened ??= freshFolder(this.scratch, 'tools-').then((scratch) =>
      AgentTools.open({ folder, flags, progress }, scratch, this.store),
    );
    return this.opened.catch((error: unknown) => {
      this.opened = undefined;
      throw error;
    });
  }

  get run(): BackgroundRun {
    if (!this.current) throw new UsageError('No run has been started.', 'Call start_run first.');
    return this.current;
  }

  start(flags: Flags, mode: (typeof PROMPT_MODES)[number]): void {
    if (this.current?.isOver === false)
      throw new UsageError('A run is still going.', 'Wait for it with poll_run, or end it with stop_run.');
    this.current = new BackgroundRun(
      { ...this.options, flags: { ...this.options.flags, ...flags } },
      mode,
      this.store.read(),
    );
    this.opened = undefined;
  }

  async answer(id: string, text: string): Promise<void> {
    const wasOpen = id.startsWith('review-')
      ? await (await this.tools()).answerReview(id, text)
      : this.run.transport.answer(id, text);
    if (!wasOpen) throw new UsageError(`No prompt ${id} is open.`, 'read_prompts lists those that are.');
  }
}

function serverFor(session: McpSession): McpServer {
  const { out, version } = session.options;
  const server = new McpServer({ name: 'holdfast', version }, { instructions: templateText('agent') });
  const tool = <S extends z.ZodObject>(
    name: string,
    description: string,
    schema: S,
    act: (input: z.infer<S>) => object | Promise<object>,
  ): void => {
    const inputSchema: z.ZodObject = schema;
    server.registerTool(name, { description, inputSchema }, async (input) => {
      try {
        return { content: [{ type: 'text', text: JSON.stringify(await act(input as z.infer<S>), null, 1) }] };
      } catch (error) {
        return { isError: true, content: [{ type: 'text', text: explain(error) }] };
      }
    });
  };
  const search = z.string().default('').describe('keeps only the names that hold this text');

  tool(
    'read_api',
    "The library's public functions with their docs and known contracts, and the types and constants that they use.",
    z.object({ search, offset: z.number().int().min(0).default(0) }),
    async (input) => (await session.tools()).readApi(input.search, input.offset),
  );
  tool(
    'read_uncovered',
    'The functions with branches that neither the written suite nor your programs reach, the worst first, with the public functions that lead there.',
    z.object({ search }),
    async (input) => (await session.tools()).readUncovered(input.search, join(out, 'suite')),
  );
  tool(
    'try_sequence',
    'Compiles a C program and runs it in the sandbox, under the sanitizers. One that runs cleanly is kept for later runs. Write one straight-line main that releases all that it makes, with /* step N */ comments. It may hold lines such as: assert(CONDITION); /* "words from the docs" */',
    z.object({ code: z.string().max(LONGEST_TEXT) }),
    async ({ code }) => (await session.tools()).trySequence(code),
  );
  tool(
    'propose_contract',
    'Proposes one precondition, postcondition, relation or set of sample inputs, which later runs test on every sequence. Conditions are C over the parameters, with `result`, `old(X)`, `A ==> B` and functions of the library that change nothing.',
    proposalSchema,
    async (proposal) => (await session.tools()).proposeContract(proposal),
  );
  tool(
    'start_run',
    'Starts a run in the background, which writes the suite and the findings. It uses all that you have submitted.',
    z.object({
      time: z.string().optional().describe('the search budget, such as 90s or 5m'),
      runs: count.optional().describe('stop after this many sequences instead'),
      seed: z.number().int().min(0).optional(),
      prompts: z
        .enum(PROMPT_MODES)
        .default('none')
        .describe(
          '`answer`: the run asks you what it would ask a model, and waits. `replay`: it uses your earlier answers',
        ),
      max_requests: count.optional().describe('the most prompts that it may ask'),
      without: z.array(z.enum(PARTS)).optional().describe('parts to leave out'),
    }),
    ({ time, runs, seed, prompts, max_requests, without }) => {
      session.start(
        {
          time,
          runs: runs?.toString(),
          seed: seed?.toString(),
          maxRequests: max_requests?.toString(),
          without: without?.join() || undefined,
        },
        prompts,
      );
      return { state: 'running', next: 'Call poll_run.' };
    },
  );
  tool(
    'poll_run',
    'Waits until the run is done or has prompts for you. Gives its state, and at the end its summary.',
    z.object({ wait_seconds: z.number().min(0).max(600).default(20) }),
    (input) => session.run.poll(input.wait_seconds),
  );
  tool(
    'read_prompts',
    "The run's open prompts, in full.",
    z.object({ ids: z.array(z.string()).optional().describe('by default, all') }),
    ({ ids }) => ({
      prompts: session.run.transport.prompts
        .filter(({ id }) => ids?.includes(id) ?? true)
        .map(({ id, task, prompt }) => ({ id, task, prompt })),
    }),
  );
  tool(
    'answer_prompt',
    'Answers one prompt or review, in the form that it asks for. An empty answer skips it.',
    z.object({ id: z.string(), answer: z.string().max(LONGEST_TEXT) }),
    async ({ id, answer }) => {
      await session.answer(id, answer);
      return { taken: true };
    },
  );
  tool(
    'stop_run',
    'Tells the run to ask nothing more and finish, or to end its search too. What was found is still written.',
    z.object({ what: z.enum(['prompts', 'search']).default('prompts') }),
    ({ what }) => {
      session.run.stop(what);
      return { next: 'Call poll_run until it is done.' };
    },
  );
  tool(
    'read_findings',
    'The open findings, the likeliest first, each with what was expected, why, what happened, its confidence from 0 to 1 with the reasons, and its witness.',
    z.object({ doubtful: z.boolean().default(false).describe('also give the doubtful ones in full') }),
    ({ doubtful }) => {
      loadRunRecord(out);
      const lists = listsOf(loadFindings(out));
      const record = {
        ...lists,
        findings: lists.findings.map((each) => listedSchema.parse(each)),
        doubtful: lists.doubtful.map((each) => listedSchema.parse(each)),
      };
      return {
        findings: record.findings,
        doubtful: doubtful
          ? record.doubtful
          : record.doubtful.map(({ id, reason, confidence, remark }) => ({ id, reason, confidence, remark })),
        known: record.known.map(({ id }) => id),
      };
    },
  );
  return server;
}

/** Settles when the client closes its end. */
export async function serve(given: McpOptions): Promise<void> {
  const options = { ...given, out: realPath(given.out) };
  await checkOutputFolder(options.out, libraryFolder(options.folder), 'mcp');
  await withScratch(async (scratch) => {
    const session = new McpSession(options, scratch);
    serveStdio(() => serverFor(session));
    await once(process.stdin, 'end');
  });
}
