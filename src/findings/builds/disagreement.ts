// Shrinks and weighs a call that two builds of one library answer differently.
import { printWitness } from '../../emit/witness.js';
import { Batcher, type Tracer } from '../../exec/harness/batcher.js';
import { ownName } from '../../program/cpp-name.js';
import type { Divergence } from '../../program/divergence.js';
import { extensionOf } from '../../program/language.js';
import { withCleanup } from '../../program/lifetimes.js';
import { describeObserved, settle, type Trace } from '../../program/observation.js';
import { allSteps, MAX_STEPS, type Sequence, type Step } from '../../program/sequence.js';
import type { Violation } from '../../search/oracles/violation-log.js';
import type { Assessment } from '../assess.js';
import { endsAt } from '../diff/shrink.js';
import { testOf } from '../diff/witness.js';
import { wordsFor } from '../diff/wording.js';
import { familyOf } from '../finding.js';
import { type Reproducer, shrunk, type TriageContext } from '../reduce.js';
import { reproduce, type WitnessSites } from '../run-witness.js';
import { libertySigns, type Trigger, triggersOf } from '../signs/arguments.js';
import { functionSigns, historySigns } from '../signs/history.js';
import type { Scene } from '../signs/scene.js';
import { LISTING, type Signs, sign, weigh, weightOf } from '../weigh.js';
import { type BuildName, buildsLine } from './named.js';
import type { LibraryText } from './library-text.js';
import { type ComparedTrace, type ComparedBuilds, compared, zeroed } from './tracers.js';

export interface BuildPair extends ComparedBuilds, Pick<TriageContext, 'oracles' | 'effort'> {
  readonly sanitized: Tracer;
  /** The name of the optimised build. */
  readonly name: BuildName;
  readonly sites: WitnessSites;
  readonly text: LibraryText;
}

/** An attempt runs in two builds, so shrinking gets this many times fewer. */
const ATTEMPT_COST = 2;
/** Later runs in one process have other addresses, and are further on in the C library's random numbers. */
const REPEATS = 4;

/** The signs that speak against the library's being at fault. That a new object shows it is none, for a wrong result. */
export const objections = (signs: Signs): Signs =>
  signs.filter((each) => each && weightOf([each]) < 0 && each.name !== 'needs-state');

/** A plain number is data, and a function that takes one answers for it, unless its docs say otherwise. */
function triggerSigns({ spec }: Scene, triggers: readonly Trigger[]): Signs {
  return triggers.flatMap(({ step, index, signs }) => {
    const role = spec.get(step.op).contract.roles[index];
    const isData = role?.kind === 'number' && role.style === 'any';
    return signs.filter((each) => each && !(isData && (each.name === 'unchecked-number' || each.name === 'zero')));
  });
}

/** The last call that changed an object, if the call that differs only looks at it. Many observers may then show one fault. */
export function changedBy(oracles: TriageContext['oracles'], { sequence, focus }: Reproducer): Step | undefined {
  const isQuery = ({ op }: Step): boolean =>
    oracles.spec.get(op).operation.kind !== 'call' || oracles.traits.isQuery(oracles.spec.get(op));
  const before = sequence.steps.slice(0, sequence.steps.indexOf(focus));
  return isQuery(focus) ? before.findLast((step) => !isQuery(step)) : undefined;
}

function reduce(context: TriageContext, violation: Violation): Promise<Reproducer | undefined> {
  const spec = context.oracles.intended;
  return shrunk(context, violation, async (steps) => {
    const proposed = withCleanup(spec, steps);
    if (allSteps(proposed).length > MAX_STEPS) return undefined;
    const trace: ComparedTrace = await context.trace(proposed);
    const found = trace.disagreement;
    if (found?.step.op !== violation.key || (found.kind === 'ending') !== ['crash', 'hang'].includes(violation.label))
      return undefined;
    const ran = settle(proposed, trace).steps;
    const kept = endsAt(found) && ran.includes(found.step) ? ran.slice(0, ran.indexOf(found.step) + 1) : ran;
    return { sequence: withCleanup(spec, kept), focus: found.step, base: { ...violation, steps: kept } };
  });
}

/** The trace of a disagreement that is the same each time, and in which neither the clock nor chance has a part. */
async function steadily(pair: BuildPair, sequence: Sequence, isUndefined: boolean): Promise<ComparedTrace | undefined> {
  const spec = pair.oracles.intended;
  const traces = await compared(pair, spec, Array<Sequence>(REPEATS).fill(sequence));
  const disturbed = await pair.unoptimized.trace(spec, [zeroed(sequence)], { disturbed: true });
  const [first] = traces;
  // What an optimiser makes of undefined behaviour may be whatever a register held.
  const shown = ({ disagreement: found }: ComparedTrace): string =>
    JSON.stringify(found?.kind === 'value' && isUndefined ? found.expected : found, (_, value: unknown) =>
      typeof value === 'bigint' ? String(value) : value,
    );
  const numbers = ({ values }: Trace): string =>
    [...values.values()].flatMap((each) => (each.kind === 'bytes' ? [] : describeObserved(each))).join();
  const isSteady = first?.disagreement && traces.every((each) => shown(each) === shown(first));
  return isSteady && disturbed.every((each) => numbers(each) === numbers(first)) ? first : undefined;
}

/**
 * Whether a program gives the optimised build's answer too, as the witness must give the other. Nothing lies at the same
 * address in a program and in the harness, so an answer that follows from an address fails one or the other.
 */
async function holdsInReverse(pair: BuildPair, sequence: Sequence, found: Divergence, base: Trace): Promise<boolean> {
  if (found.kind === 'ending' || [found.expected.kind, found.actual.kind].includes('thrown')) return true;
  const { library } = pair.sites.sanitized;
  const test = testOf({ sequence, base, divergence: { ...found, expected: found.actual, actual: found.expected } });
  const source = printWitness(pair.oracles.intended, library, test, [buildsLine([pair.name, 'clang -O0'])]);
  const witness = { file: `reversed_${test.id}${extensionOf(library)}`, source };
  return (await reproduce(pair.sites, witness, 'wrong value')) !== undefined;
}

/** Undefined if it does not repeat, or if something else than the build decides the answer. */
export async function disagreementDefect(pair: BuildPair, violation: Violation): Promise<Assessment | undefined> {
  const { oracles, name } = pair;
  const spec = oracles.intended;
  const batcher = new Batcher({ trace: (_, sequences) => compared(pair, spec, sequences) }, spec);
  const context = { oracles, effort: pair.effort / ATTEMPT_COST, trace: (each: Sequence) => batcher.trace(each) };
  const reproducer = await reduce(context, violation);
  if (!reproducer) return undefined;
  const { sequence, focus } = reproducer;
  const [{ fault } = {}] = await pair.sanitized.trace(spec, [sequence]);
  const isUndefined = fault?.kind === 'arithmetic';
  const trace = fault && !isUndefined ? undefined : await steadily(pair, sequence, isUndefined);
  const found = trace?.disagreement;
  if (!found) return undefined;

  const scene = { ...reproducer, context, spec, trace, counts: {} };
  const triggers = await triggersOf(scene);
  const cause = isUndefined
    ? 'UndefinedBehaviorSanitizer objects to the same calls'
    : 'no sanitizer objects, as with an open order of evaluation or a breach of strict aliasing';
  const aware = !isUndefined && sequence.steps.find(({ op }) => pair.text.aboutBuild.has(ownName(op)));
  const weighing = weigh('contract', [
    sign('builds-differ', `each build gives its own answer every time, and ${cause}`),
    aware && sign('about-build', `${aware.op} is written to tell which compiler or options built it`),
    ...libertySigns(scene, triggers),
    // Without undefined behaviour, no value can be out of range.
    ...(isUndefined ? triggerSigns(scene, triggers) : []),
    ...objections([...(await historySigns(scene, triggers)), ...functionSigns(scene, triggers)]),
  ]);
  if (weighing.confidence < LISTING.least) return undefined;
  if (!isUndefined && !(await holdsInReverse(pair, sequence, found, trace))) return undefined;

  const [{ subject, base, head }, changer] = [wordsFor(spec, found), changedBy(oracles, reproducer)];
  const verb = found.kind === 'value' ? ' is' : '';
  return {
    kind: 'contract',
    topic: 'builds-agree',
    family: familyOf(spec, 'builds-agree', [(changer ?? focus).op]),
    key: `${focus.op}#builds`,
    functions: [...new Set([focus.op, (changer ?? focus).op])],
    reason: `${subject} depends on the compiler or its optimisation${changer ? `, after ${changer.op}` : ''}`,
    expected: `${focus.op} does the same however the library is compiled`,
    why: `With clang -O0, ${subject}${verb} ${base}. With ${name}, it${verb} ${head}.`,
    ...weighing,
    reproducer,
    test: testOf({ sequence, divergence: found, base: trace }),
    builds: ['clang -O0', name],
    mayHang: found.kind === 'ending' && found.ending === 'hang',
  };
}
