import { join } from 'node:path';
import { LENIENT } from '../project/flags.js';
import type { Library } from '../project/library.js';
import { runTool, type Variant } from '../project/variants.js';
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
const MOST_LEAKS = 8;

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
    ]);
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
    for (let rest = tests, leaks = 0; rest.length > 0 && leaks < MOST_LEAKS; ) {
      const result = await this.execute(['--verbose', ...rest], env);
      const asserted = assertionFailures(result.output);
      let last = Math.max(0, startedTests(result.output).length - 1);
      if (!ranToTheEnd(result.output)) failures.push(fault(rest[last] ?? '', result));
      // A failed REQUIRE leaves its test's objects behind, so a leak counts only when no assertion failed.
      else if (!result.ok && asserted.length === 0) {
        last = await this.firstToSpoil(rest, env);
        failures.push(fault(rest[last] ?? '', result));
        leaks += Number(hasLeaked(result.output));
      }
      failures.push(...asserted);
      rest = rest.slice(last + 1);
    }
    return failures;
  }

  /** A leak shows only at exit. The test to blame ends the shortest run that fails. */
  private async firstToSpoil(tests: readonly string[], env?: Readonly<Record<string, string>>): Promise<number> {
    let [low, high] = [0, tests.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((await this.execute(tests.slice(0, middle + 1), env)).ok) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
