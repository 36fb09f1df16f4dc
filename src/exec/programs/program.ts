import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isCppSource } from '../../program/language.js';
import { LENIENT } from '../../build/flags.js';
import { cppLink, runTool } from '../../build/variants.js';
import { type Finished, FOR_TESTS, runConfined } from '../../system/sandbox.js';
import { userFlags } from '../harness/build.js';
import { type Failure, faultReason, hasLeaked, PLAIN, type Protocol } from './protocol.js';
import type { TestSite } from './site.js';

const MEMORY_MIB = 2048;

/** One file of a suite, built and run against one variant of the library. */
export class TestProgram {
  readonly path: string;

  constructor(
    protected readonly site: TestSite,
    readonly file: string,
    private readonly protocol: Protocol = PLAIN,
    /** Folders of the shared libraries that it loads. */
    private readonly needs: readonly string[] = [],
  ) {
    this.path = join(site.folder, `${file}.${site.variant.name}`);
  }

  compile(flags: readonly string[] = LENIENT): Promise<Finished> {
    const { machine, library, variant, folder } = this.site;
    return runTool(machine, library, folder, [
      variant.compiler,
      ...userFlags(library),
      ...variant.flags,
      ...flags,
      `./${this.file}`,
      '-o',
      this.path,
      ...variant.link,
      ...(isCppSource(this.file) ? cppLink(machine, variant) : []),
    ]);
  }

  /** Frees the disk of what `compile` made. */
  remove(): Promise<void> {
    return rm(this.path, { force: true });
  }

  execute(
    args: readonly string[],
    env: Readonly<Record<string, string>> = {},
    write: readonly string[] = [],
    cwd?: string,
    seconds = this.site.seconds,
  ): Promise<Finished> {
    const { machine, variant, folder } = this.site;
    const options = {
      ASAN_OPTIONS: `detect_leaks=1:detect_odr_violation=0:handle_segv=2:handle_sigbus=2:handle_sigfpe=2:handle_abort=1:hard_rss_limit_mb=${MEMORY_MIB}`,
      ASAN_SYMBOLIZER_PATH: join(machine.toolchain.bin, 'llvm-symbolizer'),
    };
    const job = {
      command: [this.path, ...args],
      read: [folder, ...this.needs],
      write,
      cwd,
      env: { ...options, ...env },
      memory: variant.name === 'sanitized' ? undefined : MEMORY_MIB,
      limits: FOR_TESTS,
    };
    return runConfined(machine.sandbox, job, seconds);
  }

  /** With no names, the program is one test. Nobody reads why it fails, so no report is symbolised. */
  async passes(
    tests: readonly string[],
    {
      env,
      write,
      seconds,
    }: { readonly env: Readonly<Record<string, string>>; readonly write: readonly string[]; readonly seconds: number },
  ): Promise<boolean> {
    const args = tests.length > 0 ? this.protocol.select(tests) : [];
    const { ok, output } = await this.execute(args, { ...env, ASAN_SYMBOLIZER_PATH: '' }, write, undefined, seconds);
    return ok && (tests.length === 0 || this.protocol.read(output).isComplete);
  }

  /** Whether the program gets past the last of these tests, pass or fail. With no names, it is one test. */
  async finishes(tests: readonly string[], env: Readonly<Record<string, string>>, write: string): Promise<boolean> {
    const { output } = await this.execute(tests.length > 0 ? this.protocol.select(tests) : [], env, [write]);
    return tests.length === 0 || this.protocol.read(output).isComplete;
  }

  async list(): Promise<string[]> {
    return this.protocol.listed((await this.execute(this.protocol.list)).stdout);
  }

  /**
   * Runs the named tests, a plain program's in that order, and goes on after one that ends the process. With no names, the
   * program is one test. `current` is a folder to run them in, for a caller who wants to see what they leave there.
   */
  async run(tests: readonly string[], env?: Readonly<Record<string, string>>, current?: string): Promise<Failure[]> {
    return (await this.report(tests, env, current)).failures;
  }

  /** As `run`, with the tests that began and were not skipped, and all that was printed. */
  async report(
    tests: readonly string[],
    env?: Readonly<Record<string, string>>,
    current?: string,
  ): Promise<{ failures: Failure[]; ran: string[]; output: string }> {
    const fault = (test: string, result: Finished): Failure => ({
      kind: 'fault',
      file: this.file,
      test,
      reason: faultReason(result),
    });
    if (tests.length === 0) {
      const result = await this.execute([], env);
      return { failures: result.ok ? [] : [fault(this.file, result)], ran: [], output: result.output };
    }
    const [failures, ran, outputs]: [Failure[], string[], string[]] = [[], [], []];
    for (let rest = tests; rest.length > 0; ) {
      const result = await this.execute(this.protocol.select(rest), env, current ? [current] : [], current);
      const { failures: asserted, isComplete, started: seen, skipped = [] } = this.protocol.read(result.output);
      ran.push(...seen.filter((name) => !skipped.includes(name)));
      outputs.push(result.output);
      const known = seen.filter((name) => rest.includes(name));
      const started = known.length > 0 ? known : rest.slice(0, 1);
      failures.push(...asserted);
      if (!isComplete) failures.push(fault(started.at(-1) ?? '', result));
      else if (hasLeaked(result.output) || (!result.ok && asserted.length === 0)) {
        // A failed REQUIRE leaves its test's objects behind, so only the other tests can be said to leak.
        const violations = started.filter((name) => !asserted.some(({ test }) => test === name));
        for (const [test, alone] of await this.spoilers(violations, env)) failures.push(fault(test, alone));
      }
      if (isComplete) break;
      // A name may be there twice, to run its test twice.
      for (const name of started) if (rest.includes(name)) rest = rest.toSpliced(rest.indexOf(name), 1);
    }
    return { failures, ran, output: outputs.join('\n') };
  }

  /** A leak shows only at exit, so the tests are halved until each that fails is alone. If only some fail together, the last takes the blame. */
  private async spoilers(
    tests: readonly string[],
    env?: Readonly<Record<string, string>>,
  ): Promise<[string, Finished][]> {
    const result = tests.length > 0 ? await this.execute(this.protocol.select(tests), env) : undefined;
    if (!result || result.ok) return [];
    const halves = tests.length === 1 ? [] : [tests.slice(0, tests.length >> 1), tests.slice(tests.length >> 1)];
    const found: [string, Finished][] = [];
    for (const half of halves) found.push(...(await this.spoilers(half, env)));
    return found.length > 0 ? found : [[tests.at(-1) ?? '', result]];
  }
}
