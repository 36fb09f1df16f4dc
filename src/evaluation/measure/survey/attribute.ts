// Finds by experiment which injected fault a violation belongs to. Its witness is built once, against the library with
// the faults behind switches, and run with none of them on and then with each that it reaches.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildProgram } from '../../../exec/programs/build.js';
import type { TestSite } from '../../../exec/programs/site.js';
import { buildsOf, siteIn } from '../../../findings/builds/named.js';
import { isBadEnding } from '../../../findings/finding.js';
import { isFailure, outcomeOfRun, type WitnessOutcome } from '../../../findings/witness-outcome.js';
import { siteFor } from '../../../pipeline/stages/build.js';
import { contentId } from '../../../program/content-id.js';
import { stripComments } from './scramble.js';
import { extensionOf } from '../../../program/language.js';
import { cached, withScratch } from '../../../system/cache.js';
import { firstError } from '../../../system/diagnostics.js';
import { buildLibrary } from '../libraries.js';
import { type InjectedFault, switchOf } from './faults.js';
import type { Attribution, ReportedViolation } from './records.js';

type Witnessed = Pick<ReportedViolation, 'kind' | 'source' | 'happened' | 'needsSanitizers'>;

/** One page, of which runtime/mutants.h sets a byte for each switch that is asked. */
const REACHED_BYTES = 4096;

/** A leak that a witness of something else ends with is another matter. */
const isFailing = ({ kind }: Witnessed, outcome: WitnessOutcome): boolean =>
  isFailure(outcome) && (outcome.kind !== 'leak' || kind === 'leak');

/** A witness may meet several faults. The violation belongs to the one that fails it most like it was reported. */
function likeness({ kind, happened }: Witnessed, outcome: WitnessOutcome): number {
  const isOfKind = outcome.kind === (isBadEnding(kind) ? kind : 'wrong value');
  return Number(isOfKind) + Number(isFailure(outcome) && outcome.reason === happened);
}

async function attributeIn(
  site: TestSite,
  faults: readonly InjectedFault[],
  witnessed: Witnessed,
): Promise<Attribution> {
  const { program, output } = await buildProgram(site, `witness${extensionOf(site.library)}`, {
    text: witnessed.source,
  });
  if (!program) throw new Error(`A witness does not build with the switches: ${firstError(output)}`);
  const runWith = async (env: Record<string, string>): Promise<WitnessOutcome> =>
    outcomeOfRun(await program.run({ env, write: [site.folder], stacks: 'unnamed' }), site.library);
  const reachedFile = join(site.folder, 'reached');
  writeFileSync(reachedFile, Buffer.alloc(REACHED_BYTES));
  if (isFailing(witnessed, await runWith({ HOLDFAST_REACHED: reachedFile }))) return {};

  const reached = readFileSync(reachedFile);
  const failing: { fault: string; likeness: number }[] = [];
  for (const fault of faults.filter((each) => reached[switchOf(each, faults)])) {
    const outcome = await runWith({ HOLDFAST_MUTANT: String(switchOf(fault, faults)) });
    if (isFailing(witnessed, outcome)) failing.push({ fault: fault.id, likeness: likeness(witnessed, outcome) });
  }
  const [likeliest] = failing.sort((a, b) => b.likeness - a.likeness);
  return { fault: likeliest?.fault };
}

/** `switched` is the folder of the library with the switches. The answer for each witness is kept beside it. */
export function attributeEach(
  switched: string,
  faults: readonly InjectedFault[],
  violations: readonly Witnessed[],
): Promise<Attribution[]> {
  return withScratch(async (scratch) => {
    let building: ReturnType<typeof buildLibrary> | undefined;
    const attribute = async (witnessed: Witnessed): Promise<Attribution> => {
      const project = await (building ??= buildLibrary(switched));
      // As in triage, what needs no sanitizer is shown by the optimised build.
      const site = await siteFor(project, witnessed.needsSanitizers ? 'sanitized' : 'optimized', scratch);
      const build = buildsOf(witnessed.source)?.at(-1);
      return attributeIn((build && (await siteIn(site, build))) ?? site, faults, witnessed);
    };
    const attributions: Attribution[] = [];
    for (const each of violations) {
      const key = contentId([faults, each.kind, each.needsSanitizers, stripComments(each.source)]);
      attributions.push(await cached(join(`${switched}-witnesses`, key), () => attribute(each)));
    }
    return attributions;
  });
}
