import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isCppSource } from '../program/language.js';
import { LENIENT } from '../project/flags.js';
import type { Library } from '../project/library.js';
import { cppLink, runTool, type Variant } from '../project/variants.js';
import type { Machine } from '../system/machine.js';
import { type Finished, runConfined } from '../system/sandbox.js';
import { userFlags } from './harness.js';
import { assertionFailures, type Failure, faultReason, hasLeaked, ranToTheEnd, startedTests } from './test-output.js';

/** Where a suite's files lie, and the build to test. The folder is Holdfast's own, and is written to. */
export interface TestSite {
  readonly machine: Machine;
  readonly library: Library;
  readonly variant: Variant;
  readonly folder: string;
  /** How long one program may run. */
  readonly seconds: number;
}

const MEMORY_MIB = 2048;

/** One file of a suite, built and run against one variant of the library. */
export class TestProgram {
  readonly path: string;

  constructor(
    private readonly site: TestSite,
    readonly file: string,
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
  ): Promise<Finished> {
    const { machine, variant, folder } = this.site;
    const options = {
      ASAN_OPTIONS: `detect_leaks=1:detect_odr_violation=0:hard_rss_limit_mb=${MEMORY_MIB}`,
      ASAN_SYMBOLIZER_PATH: join(machine.toolchain.bin, 'llvm-symbolizer'),
    };
    const job = {
      command: [this.path, ...args],
      read: [folder],
      write,
      env: { ...options, ...env },
      memory: variant.name === 'sanitized' ? undefined : MEMORY_MIB,
    };
    return runConfined(machine.sandbox, job, this.site.seconds);
  }

  /** Runs the named tests in that order, and goes on after one that ends the process. With no names, the program is one test. */
  async run(tests: readonly string[], env?: Readonly<Record<string, string>>): Promise<Failure[]> {
    const fault = (test: string, result: Finished): Failure => ({
      kind: 'fault',
      file: this.file,
      test,
      reason: faultReason(result),
    });
    if (tests.length === 0) {
      const result = await this.execute([], env);
      return result.ok ? [] : [fault(this.file, result)];
    }
    const failures: Failure[] = [];
    for (let rest = tests; rest.length > 0; ) {
      const result = await this.execute(['--verbose', ...rest], env);
      const asserted = assertionFailures(result.output);
      const started = rest.slice(0, Math.max(1, startedTests(result.output).length));
      failures.push(...asserted);
      if (!ranToTheEnd(result.output)) failures.push(fault(started.at(-1) ?? '', result));
      else if (hasLeaked(result.output) || (!result.ok && asserted.length === 0)) {
        // A failed REQUIRE leaves its test's objects behind, so only the other tests can be said to leak.
        const suspects = started.filter((name) => !asserted.some(({ test }) => test === name));
        for (const [test, alone] of await this.spoilers(suspects, env)) failures.push(fault(test, alone));
      }
      rest = rest.slice(started.length);
    }
    return failures;
  }

  /** A leak shows only at exit, so the tests are halved until each that fails is alone. If only some fail together, the last takes the blame. */
  private async spoilers(
    tests: readonly string[],
    env?: Readonly<Record<string, string>>,
  ): Promise<[string, Finished][]> {
    const result = tests.length > 0 ? await this.execute(tests, env) : undefined;
    if (!result || result.ok) return [];
    const halves = tests.length === 1 ? [] : [tests.slice(0, tests.length >> 1), tests.slice(tests.length >> 1)];
    const found: [string, Finished][] = [];
    for (const half of halves) found.push(...(await this.spoilers(half, env)));
    return found.length > 0 ? found : [[tests.at(-1) ?? '', result]];
  }
}
