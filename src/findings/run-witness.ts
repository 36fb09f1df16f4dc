// The one place where a witness is built and run.
import { join } from 'node:path';
import { LENIENT } from '../build/flags.js';
import { buildProgram } from '../exec/programs/build.js';
import type { RunConditions } from '../exec/programs/program.js';
import { isClang, type TestSite } from '../exec/programs/site.js';
import { readText } from '../system/files.js';
import { buildsOf, siteIn, type WitnessBuilds } from './builds/named.js';
import { isFailure, outcomeOfRun, type WitnessFailure, type WitnessOutcome } from './witness-outcome.js';

export interface Witness {
  /** Its path from the site's folder. */
  readonly file: string;
  /** Absent if the file is there already. */
  readonly source?: string;
}

/** The two builds of one version in which a fault is looked for. */
export interface WitnessSites {
  readonly sanitized: TestSite;
  readonly optimized: TestSite;
}

/** `stacks` has an entry for each run. Naming the frames of a stack takes longer than the run itself. */
async function outcomesOf(
  site: TestSite,
  { file, source }: Witness,
  stacks: readonly RunConditions['stacks'][],
  flags?: readonly string[],
): Promise<WitnessOutcome[] | undefined> {
  const { program } = await buildProgram(site, file, { text: source, flags });
  if (!program) return undefined;
  const runs = await Promise.all(stacks.map((each) => program.run({ stacks: each })));
  await program.remove();
  return runs.map((run) => outcomeOfRun(run, site.library));
}

/** It may be from another version, so a call of a function that is not declared does not build. */
async function runOnce(site: TestSite | undefined, witness: Witness, withStack: boolean): Promise<WitnessOutcome> {
  if (!site) return { kind: 'does not build' };
  const flags = isClang(site) ? [...LENIENT, '-Werror=implicit-function-declaration'] : undefined;
  // Frames are always named, since a library's own leak suppressions match on those names.
  return (await outcomesOf(site, witness, [withStack ? 'all' : undefined], flags))?.[0] ?? { kind: 'does not build' };
}

/** A fix may settle on the answer of either build, or on a third. So the fault is gone as soon as the two agree. */
function outcomeOfPair(first: WitnessOutcome, second: WitnessOutcome): WitnessOutcome {
  const unbuilt = [first, second].find(({ kind }) => kind === 'does not build');
  const areAlike = first.kind === 'wrong value' && second.kind === 'wrong value' && first.values === second.values;
  if (unbuilt || areAlike) return unbuilt ?? { kind: 'passes' };
  return [second, first].find(isFailure) ?? (first.kind === 'passes' ? second : first);
}

/** Runs a witness once: at the site, or else in the builds that it names. */
export async function runWitness(
  site: TestSite,
  witness: Witness,
  { withStack = false } = {},
): Promise<WitnessOutcome> {
  const [build, other] = buildsOf(witness.source ?? readText(join(site.folder, witness.file))) ?? [];
  const first = await runOnce(build ? await siteIn(site, build) : site, witness, withStack);
  return other ? outcomeOfPair(first, await runOnce(await siteIn(site, other), witness, withStack)) : first;
}

/** Runs a witness three times. Gives the first outcome, with its stack, or undefined unless each is one that `isWanted`. */
export async function repeatWitness<Wanted extends WitnessOutcome>(
  site: TestSite,
  witness: Witness,
  isWanted: (outcome: WitnessOutcome) => outcome is Wanted,
): Promise<Wanted | undefined> {
  const outcomes = await outcomesOf(site, witness, ['all', 'unnamed', 'unnamed']);
  return outcomes?.every(isWanted) ? outcomes[0] : undefined;
}

/** The builds that can show each kind of failure. One without sanitizers comes first, since a user needs less to repeat it. */
const SHOWN_BY: Readonly<Record<WitnessFailure['kind'] | 'any', readonly (keyof WitnessSites)[]>> = {
  any: ['optimized', 'sanitized'],
  'wrong value': ['optimized', 'sanitized'],
  crash: ['sanitized'],
  leak: ['sanitized'],
  hang: ['optimized'],
};

/** Of two builds, the first must pass, and the second may fail in any way. */
async function reproduceIn(
  site: TestSite,
  [build, other]: WitnessBuilds,
  witness: Witness,
  isWanted: (outcome: WitnessOutcome) => outcome is WitnessFailure,
): Promise<WitnessFailure | undefined> {
  const [first, second] = [await siteIn(site, build), other && (await siteIn(site, other))];
  if (!first || !other) return first && repeatWitness(first, witness, isWanted);
  const passed = second && (await repeatWitness(first, witness, (outcome) => outcome.kind === 'passes'));
  return passed && repeatWitness(second, witness, isFailure);
}

/** Undefined unless the witness fails in the way that is expected, three times out of three, in one of the builds. */
export async function reproduce(
  sites: WitnessSites,
  witness: Witness,
  expected: keyof typeof SHOWN_BY,
): Promise<{ failure: WitnessFailure; needsSanitizers: boolean } | undefined> {
  // A leak at the very end comes after whatever else the witness was to show.
  const isWanted = (each: WitnessOutcome): each is WitnessFailure =>
    each.kind === expected || (expected === 'any' && isFailure(each) && !(each.kind === 'leak' && each.ranToEnd));
  const builds = buildsOf(witness.source ?? '');
  if (builds) {
    const failure = await reproduceIn(sites.sanitized, builds, witness, isWanted);
    return failure && { failure, needsSanitizers: expected === 'crash' };
  }
  for (const name of SHOWN_BY[expected]) {
    const failure = await repeatWitness(sites[name], witness, isWanted);
    if (failure) return { failure, needsSanitizers: name === 'sanitized' };
  }
  return undefined;
}
