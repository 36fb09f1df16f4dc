// A program that passes against one version and fails against the other.
import { PASSED, printWitness } from '../../emit/witness.js';
import { buildProgram } from '../../exec/programs/build.js';
import { faultReason, type RunOutcome } from '../../exec/programs/outcome.js';
import type { RunRequest } from '../../exec/programs/program.js';
import { HANG_SECONDS, shows } from '../confirm.js';
import { contentId } from '../../program/content-id.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { resultOf } from '../../program/observation.js';
import type { Pinned, SequenceTest } from '../../program/test-case.js';
import type { TestSite } from '../../exec/programs/site.js';
import type { Shown } from './shrink.js';

/** Each has a folder of its own. */
export interface Stands {
  readonly passing: TestSite;
  readonly failing: TestSite;
  /** The failing version without sanitizers. */
  readonly plain?: TestSite;
}

export interface Witness {
  readonly source: string;
  readonly needsSanitizers: boolean;
  /** What the sanitizers said, where the difference is in how it ends. */
  readonly report: string | undefined;
}

const RUNS = 3;

function testOf({ sequence, divergence, base }: Shown): SequenceTest {
  const { step } = divergence;
  // Any other call that throws would end the program.
  const throws = sequence.steps.flatMap(({ id }): Pinned[] => {
    const expected = resultOf(base, id);
    const isFocus = divergence.kind === 'value' && divergence.expected.kind === 'thrown' && id === step.id;
    return expected?.kind === 'thrown' && !isFocus ? [{ ref: { step: id }, expected, ground: 'observed' }] : [];
  });
  const own = (): Pinned[] => {
    if (divergence.kind === 'ending') return [];
    const { place, expected, actual } = divergence;
    if (actual.kind === 'thrown' && expected.kind !== 'thrown') return [];
    return [
      {
        expected,
        ground: 'observed',
        ...(typeof place === 'string' ? { isStream: place === 'stream' } : { ref: place }),
      },
    ];
  };
  return {
    kind: 'sequence',
    id: contentId(sequence),
    sequence,
    focus: step.id,
    observers: [],
    invariants: [...own(), ...throws],
  };
}

/** None if it does not build. */
export async function runsOf(
  site: TestSite,
  file: string,
  source: string,
  count: number,
  request?: RunRequest,
): Promise<RunOutcome[]> {
  const { program } = await buildProgram(site, file, { text: source });
  if (!program) return [];
  const runs = await Promise.all(Array.from({ length: count }, () => program.run(request)));
  await program.remove();
  return runs;
}

/** Undefined unless it passes and fails as it should, three times each. */
export async function witnessFor(
  spec: ApiSpec,
  shown: Shown,
  stands: Stands,
  file: string,
  heading: readonly string[],
): Promise<Witness | undefined> {
  const ending = shown.divergence.kind === 'ending' ? shown.divergence.ending : undefined;
  const source = printWitness(
    spec,
    stands.failing.library,
    testOf(shown),
    heading,
    ending === 'hang' || ending === 'excess' ? HANG_SECONDS : undefined,
    shown.base.ending === 'leak',
  );
  const fails = (run: RunOutcome): boolean =>
    ending === 'hang' || ending === 'leak'
      ? shows(ending, run)
      : run.kind === 'failed' || (run.kind === 'leaked' && !run.output.includes(PASSED));
  const passed = await runsOf(stands.passing, file, source, RUNS);
  if (passed.length === 0 || !passed.every(({ kind, stdout }) => kind === 'passed' && stdout.includes(PASSED)))
    return undefined;
  const failed = await runsOf(stands.failing, file, source, RUNS);
  if (!failed[0] || !failed.every(fails)) return undefined;
  const [plain] = stands.plain && ending === undefined ? await runsOf(stands.plain, file, source, 1) : [];
  const isMemoryFault = ending === 'crash' || ending === 'leak' || ending === 'misuse';
  return {
    source,
    needsSanitizers: isMemoryFault || plain?.kind === 'passed',
    report: isMemoryFault ? faultReason(failed[0]) : undefined,
  };
}
