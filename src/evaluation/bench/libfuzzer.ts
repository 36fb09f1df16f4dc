// Builds a harness with libFuzzer, runs it, and measures what its corpus covers.
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { supportFiles } from '../../emit/suite.js';
import { buildProgram } from '../../exec/programs/build.js';
import type { Body } from '../../program/body.js';
import { stringLiteral } from '../../program/c-text.js';
import { extensionOf } from '../../program/language.js';
import { LENIENT } from '../../build/flags.js';
import { BuildFailure } from '../../build/systems/system.js';
import { buildVariant } from '../../build/variants.js';
import { measureCoverage } from '../../exec/coverage/measure.js';
import type { TestSite } from '../../exec/programs/site.js';
import { type Fraction, totalCoverage } from '../../program/share.js';
import { sumOf } from '../../program/lists.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import { writeFiles } from '../../system/files.js';
import { type Finished, runConfined } from '../../system/sandbox.js';
import { cpuSecondsIn } from './cpu.js';

export interface FuzzerFigures {
  readonly executions: number;
  readonly cpuSeconds: number;
  readonly perCpuSecond: number;
  /** How often a fault or a hang ended a process, which was then started again. */
  readonly restarts: number;
  readonly branches: Fraction;
}

interface FuzzCampaign {
  readonly bodies: readonly Body[];
  readonly sanitized: TestSite;
  readonly measured: TestSite;
  readonly harness: string;
  readonly seconds: number;
  readonly seed: number;
}

/** In less than this, a process may be stopped before it has begun to count. */
const LEAST_SECONDS = 1;
const GRACE_SECONDS = 5;
const REPLAY_SECONDS = 600;
/** The exit codes of `timeout` when the time is up. The second is for a process that hung on its way out, and was killed. */
const TIME_IS_UP = [124, 137];

const unbuilt = (error: string): JobError =>
  new JobError(
    `The harness for libFuzzer does not build: ${error}`,
    "Check that clang's runtime libraries include libFuzzer, or try another --seed.",
  );

async function buildFuzzer(site: TestSite, file: string): Promise<string> {
  const variant = await buildVariant(site.machine, site.library, 'fuzzed').catch((error: unknown) => {
    throw error instanceof BuildFailure ? unbuilt(error.message) : error;
  });
  const { program, output } = await buildProgram({ ...site, variant }, file, {
    flags: [...LENIENT, '-fsanitize=fuzzer'],
  });
  if (!program) throw unbuilt(firstError(output));
  return program.path;
}

/** Fuzzes on one core, and starts again after each fault. The processes share their corpus, as with libFuzzer's own -jobs. */
async function fuzz(campaign: FuzzCampaign, program: string, corpus: string, core: number): Promise<Finished[]> {
  const { machine, folder } = campaign.sanitized;
  const deadline = performance.now() + Math.max(LEAST_SECONDS, campaign.seconds) * 1000;
  const runs: Finished[] = [];
  for (
    let left = Math.max(LEAST_SECONDS, campaign.seconds);
    left >= LEAST_SECONDS;
    left = (deadline - performance.now()) / 1000
  ) {
    // A seed of 0 would ask for a random one.
    const seed = 1 + (((campaign.seed * 1024 + runs.length) * machine.jobs + core) % 2 ** 30);
    const options = [
      `-seed=${seed}`,
      `-timeout=${GRACE_SECONDS}`,
      '-print_final_stats=1',
      '-verbosity=0',
      '-close_fd_mask=3',
      '-detect_leaks=0',
    ];
    const timed = [
      'timeout',
      '--foreground',
      '-s',
      'INT',
      '-k',
      String(GRACE_SECONDS),
      left.toFixed(2),
      program,
      ...options,
      corpus,
    ];
    const job = {
      command: ['sh', '-c', '"$@"; code=$?; times; exit $code', 'sh', ...timed],
      read: [folder],
      write: [corpus],
      env: { ASAN_OPTIONS: 'detect_leaks=0:detect_odr_violation=0:symbolize=0:allocator_may_return_null=1' },
    };
    runs.push(await runConfined(machine.sandbox, job, left + 2 * GRACE_SECONDS));
  }
  return runs;
}

/** A `main` that gives the harness each input once, so that their coverage can be measured. */
function replayer(inputs: readonly string[]): string {
  return `
static const char *const test_inputs[] = {${inputs.map((input) => `\n    ${stringLiteral(input)},`).join('')}
    NULL};

int main(void) {
    static unsigned char test_bytes[1 << 20];
    const char *const *test_path;
    LLVMFuzzerTestOneInput(test_bytes, 0);
    for (test_path = test_inputs; *test_path; test_path++) {
        FILE *test_file = fopen(*test_path, "rb");
        if (!test_file) return 1;
        LLVMFuzzerTestOneInput(test_bytes, fread(test_bytes, 1, sizeof test_bytes, test_file));
        fclose(test_file);
    }
    return 0;
}
`;
}

/** Fuzzes on every core, from an empty corpus. */
export async function runLibFuzzer(campaign: FuzzCampaign): Promise<FuzzerFigures> {
  const { sanitized, measured, harness } = campaign;
  const { machine, library, folder } = sanitized;
  const [source, replay] = [`fuzz${extensionOf(library)}`, `replay${extensionOf(library)}`];
  const corpus = join(folder, 'fuzz-corpus');
  await mkdir(corpus);
  await writeFiles(folder, { ...supportFiles(), [source]: harness });
  const program = await buildFuzzer(sanitized, source);
  const cores = Array.from({ length: machine.jobs }, (_, core) => fuzz(campaign, program, corpus, core));
  const runs = (await Promise.all(cores)).flat();

  const inputs = (await readdir(corpus)).sort().map((name) => join(corpus, name));
  await writeFiles(folder, { [replay]: harness + replayer(inputs) });
  const covered = await measureCoverage({ ...measured, seconds: REPLAY_SECONDS }, [replay], campaign.bodies);
  const executions = sumOf(runs, ({ output }) =>
    Number(/^stat::number_of_executed_units: (\d+)/m.exec(output)?.[1] ?? 0),
  );
  const cpuSeconds = sumOf(runs, ({ stdout }) => cpuSecondsIn(stdout));
  return {
    executions,
    cpuSeconds,
    perCpuSecond: executions / cpuSeconds,
    restarts: sumOf(runs, ({ exitCode }) => Number(!TIME_IS_UP.includes(exitCode ?? 0))),
    branches: totalCoverage(Object.values(covered)).branches,
  };
}
