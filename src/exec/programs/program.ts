// The one runner of compiled programs: suites, witnesses, probes and a model's tests.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { hasSanitizer } from '../../build/variants.js';
import { FOR_TESTS, runConfined } from '../../system/sandbox.js';
import { faultReason, outcomeOf, type RunOutcome } from './outcome.js';
import { type Failure, PLAIN, type Protocol } from './protocol.js';
import type { TestSite } from './site.js';

export interface RunConditions {
  readonly env?: Readonly<Record<string, string>>;
  /** Folders that it may write to, besides its private temporary one. */
  readonly write?: readonly string[];
  /** A writable folder to start in, for a caller who wants to see what it leaves there. */
  readonly cwd?: string;
  /** By default the site's limit, for each file of the program. */
  readonly seconds?: number;
  /**
   * The stack traces in a sanitizer's report. `unnamed` saves the 100 ms that naming their frames takes, for a caller who
   * reads no report. `all` adds one to a report of undefined behaviour.
   */
  readonly stacks?: 'unnamed' | 'all';
}

export interface RunRequest extends RunConditions {
  /** A plain program runs them in this order, and twice if named twice. With none, the whole program is one test. */
  readonly tests?: readonly string[];
  /** For a program that takes arguments of its own. */
  readonly args?: readonly string[];
}

export interface TestResults {
  /** A test may have several. */
  readonly failures: readonly Failure[];
  /** The tests that began and were not skipped. */
  readonly ran: readonly string[];
  readonly output: string;
}

const MEMORY_MIB = 2048;
const ASAN_OPTIONS = `detect_leaks=1:detect_odr_violation=0:handle_segv=2:handle_sigbus=2:handle_sigfpe=2:handle_abort=1:hard_rss_limit_mb=${MEMORY_MIB}`;

/** A program that is built against one variant of the library. `buildProgram` and `ProgramBuilder` make them. */
export class TestProgram {
  readonly path: string;

  constructor(
    private readonly site: TestSite,
    /** Its source, or the first of them, from the site's folder. */
    readonly file: string,
    readonly protocol: Protocol = PLAIN,
    /** Folders of the shared libraries that it loads. */
    private readonly needs: readonly string[] = [],
  ) {
    this.path = join(site.folder, `${file}.${site.variant.name}`);
  }

  /** Runs it once, in one process in the sandbox. */
  async run({ tests = [], args = [], env, write = [], cwd, seconds, stacks }: RunRequest = {}): Promise<RunOutcome> {
    const { machine, variant, folder } = this.site;
    const symbolizer = stacks === 'unnamed' ? '' : join(machine.toolchain.bin, 'llvm-symbolizer');
    const job = {
      command: [this.path, ...(tests.length > 0 ? this.protocol.select(tests) : args)],
      read: [folder, ...this.needs],
      write: cwd === undefined ? write : [...write, cwd],
      cwd,
      env: {
        ASAN_OPTIONS: ASAN_OPTIONS + (variant.name === 'unoptimized' ? ':detect_stack_use_after_return=1' : ''),
        ASAN_SYMBOLIZER_PATH: symbolizer,
        ...(variant.name === 'memory' && { MSAN_SYMBOLIZER_PATH: symbolizer }),
        ...(stacks === 'all' && { UBSAN_OPTIONS: 'print_stacktrace=1' }),
        ...env,
      },
      memory: hasSanitizer(variant) ? undefined : MEMORY_MIB,
      limits: FOR_TESTS,
    };
    const finished = await runConfined(machine.sandbox, job, seconds ?? this.site.seconds);
    return outcomeOf(finished, tests.length === 0 || this.protocol.read(finished.output).isComplete);
  }

  async passes(tests: readonly string[], conditions?: RunConditions): Promise<boolean> {
    return (await this.run({ ...conditions, tests, stacks: 'unnamed' })).kind === 'passed';
  }

  async list(): Promise<string[]> {
    return this.protocol.listed((await this.run({ args: this.protocol.list })).stdout);
  }

  /** Gives each test a result: after one that ends the process, the rest run in a new one. */
  async runTests(tests: readonly string[], conditions?: RunConditions): Promise<TestResults> {
    const fault = (test: string, outcome: RunOutcome): Failure => ({
      kind: 'fault',
      file: this.file,
      test,
      reason: faultReason(outcome),
    });
    if (tests.length === 0) {
      const outcome = await this.run(conditions);
      return {
        failures: outcome.kind === 'passed' ? [] : [fault(this.file, outcome)],
        ran: [],
        output: outcome.output,
      };
    }
    const [failures, ran, outputs]: [Failure[], string[], string[]] = [[], [], []];
    for (let rest = tests; rest.length > 0; ) {
      const outcome = await this.run({ ...conditions, tests: rest });
      const { failures: asserted, isComplete, started: seen, skipped = [] } = this.protocol.read(outcome.output);
      ran.push(...seen.filter((name) => !skipped.includes(name)));
      outputs.push(outcome.output);
      const known = seen.filter((name) => rest.includes(name));
      const started = known.length > 0 ? known : rest.slice(0, 1);
      failures.push(...asserted);
      if (!isComplete) failures.push(fault(started.at(-1) ?? '', outcome));
      else if (outcome.kind === 'leaked' || (outcome.kind !== 'passed' && asserted.length === 0)) {
        // A failed REQUIRE leaves its test's objects behind, so only the other tests can be said to leak.
        const others = started.filter((name) => !asserted.some(({ test }) => test === name));
        for (const [test, alone] of await this.bisect(others, conditions?.env)) failures.push(fault(test, alone));
      }
      if (isComplete) break;
      for (const name of started) if (rest.includes(name)) rest = rest.toSpliced(rest.indexOf(name), 1);
    }
    return { failures, ran, output: outputs.join('\n') };
  }

  /** A leak shows only at exit, so the tests are halved until each that fails is alone. If only some fail together, the last takes the blame. */
  private async bisect(tests: readonly string[], env: RunConditions['env']): Promise<[string, RunOutcome][]> {
    const outcome = tests.length > 0 ? await this.run({ tests, env }) : undefined;
    if (!outcome || outcome.kind === 'passed') return [];
    const halves = tests.length === 1 ? [] : [tests.slice(0, tests.length >> 1), tests.slice(tests.length >> 1)];
    const found: [string, RunOutcome][] = [];
    for (const half of halves) found.push(...(await this.bisect(half, env)));
    return found.length > 0 ? found : [[tests.at(-1) ?? '', outcome]];
  }

  /** Frees its room on the disk. */
  remove(): Promise<void> {
    return rm(this.path, { force: true });
  }
}
