// Shrinks and weighs calls in which a shortcut and the long way give different results.
import { Batcher } from '../../exec/harness/batcher.js';
import { withCleanup } from '../../program/lifetimes.js';
import { mentions } from '../../program/lexicon.js';
import { filterAll } from '../../program/lists.js';
import { switchesIn } from '../../program/mutant.js';
import { describeObserved, isComplete, settle, type Trace } from '../../program/observation.js';
import { allSteps, keyOf, MAX_STEPS, type Sequence, type Step } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { Rule } from '../../relations/relation.js';
import type { Generator } from '../../search/generator.js';
import { nudged } from '../../search/mutators/nudge.js';
import type { ViolationLog } from '../../search/oracles/violation-log.js';
import { resultsIn } from '../../search/oracles/working-pool.js';
import type { Assessment } from '../assess.js';
import { changedBy } from '../builds/disagreement.js';
import { endsAt } from '../diff/shrink.js';
import { testOf } from '../diff/witness.js';
import { wordsFor } from '../diff/wording.js';
import { familyOf } from '../finding.js';
import { isBrokenIn } from '../group.js';
import { type Reproducer, shrunk, type TriageContext } from '../reduce.js';
import { EFFORT, openTriageContext } from '../triage.js';
import { type Signs, sign, weigh } from '../weigh.js';
import type { ShortcutRecord } from './attack.js';
import type { BothRoutes, Routes, Shortcut } from './routes.js';

export interface ShortcutTrial {
  readonly routes: Routes;
  readonly generator: Generator;
  /** The search's, with the tallies of its rules. */
  readonly violationLog: ViolationLog;
}

interface TwoWayTrace extends Trace {
  readonly both?: BothRoutes;
}

/** Of the witness's neighbours that take the shortcut too, so many must agree, and such a share of them. */
const NEIGHBOURS = { made: 80, least: 4, share: 0.25 };
/** How many rules are asked for their word, and how often one must have held for each time that it was broken. */
const ARBITERS = { most: 30, held: 10 };

export const isShortcutKey = (key: string): boolean => key.includes('#long-way ');

function reduce({ routes }: ShortcutTrial, shortcut: Shortcut, { steps }: Sequence): Promise<Reproducer | undefined> {
  const { oracles, spec } = routes;
  const trace = async (_: unknown, sequences: readonly Sequence[]): Promise<TwoWayTrace[]> =>
    (await routes.both(shortcut, sequences)).map((both) => ({ ...both.usual, both }));
  const batcher = new Batcher({ trace }, spec);
  const context = { oracles, effort: EFFORT.usual, trace: (each: Sequence) => batcher.trace(each) };
  const violation = { kind: 'contract', key: '', label: '', steps, anchor: 0, salt: 0, isRegular: true } as const;
  return shrunk(context, violation, async (proposed) => {
    const sequence = withCleanup(spec, proposed);
    const { both }: Partial<TwoWayTrace> = allSteps(sequence).length > MAX_STEPS ? {} : await context.trace(sequence);
    const found = both?.difference;
    if (!found || !isComplete(both.usual) || (shortcut.shape !== 'bulk' && routes.isRefusal(both))) return undefined;
    const ran = settle(sequence, both.usual).steps;
    const kept = endsAt(found) && ran.includes(found.step) ? ran.slice(0, ran.indexOf(found.step) + 1) : ran;
    return { sequence: withCleanup(spec, kept), focus: found.step, base: { ...violation, steps: kept } };
  });
}

/** Both routes, if they differ, and if neither the clock, chance nor fresh memory has a part in that. */
async function steadily(
  { routes }: ShortcutTrial,
  shortcut: Shortcut,
  sequence: Sequence,
): Promise<BothRoutes | undefined> {
  const [both] = await routes.both(shortcut, [sequence], true);
  const place = both?.difference?.place;
  if (!both || !place) return undefined;
  const shown = ({ values, collected }: Trace): string => {
    const value = typeof place === 'string' ? undefined : values.get(keyOf(place));
    return value?.kind === 'bytes' ? '' : describeObserved(value) + collected;
  };
  for (const [tracer, first] of [
    [routes.runner, both.usual],
    [routes.forcing(shortcut), both.long],
  ] as const) {
    const again = await tracer.trace(routes.spec, [sequence, sequence]);
    const disturbed = await tracer.trace(routes.spec, [sequence], { disturbed: true });
    if (again.some((each) => routes.compare(sequence, first, each).difference)) return undefined;
    if (disturbed.some((each) => shown(each) !== shown(first))) return undefined;
  }
  return both;
}

/**
 * Whether the same calls agree with other arguments, on results that vary. If not, the agreement in other sequences
 * only shows that they did not look at what the condition decides.
 */
async function neighboursAgree(
  { routes, generator }: ShortcutTrial,
  shortcut: Shortcut,
  { sequence, focus }: Reproducer,
  { usual, long, difference }: BothRoutes,
): Promise<boolean> {
  const { random } = generator;
  const changed = (steps: readonly Step[]): readonly Step[] => {
    const text = random.chance(0.5) ? generator.mutateText(steps)?.steps : undefined;
    const next = text ?? nudged(generator, steps, focus.id, resultsIn(usual)) ?? generator.mutateText(steps)?.steps;
    return next && random.chance(0.4) ? changed(next) : (next ?? steps);
  };
  const neighbours = Array.from({ length: NEIGHBOURS.made }, () => changed(sequence.steps))
    .filter((steps) => !firstMisuse(routes.spec, steps))
    .map((steps) => ({ ...sequence, steps }));
  const taking = (await routes.both(shortcut, neighbours)).filter(
    (each) => isComplete(each.usual) && each.usual.skipped.length === 0 && switchesIn(each.usual).includes(shortcut.id),
  );
  const place = difference?.place ?? 'stream';
  const resultIn = ({ values, collected }: Trace): string =>
    typeof place === 'string' ? collected : describeObserved(values.get(keyOf(place)));
  const agreeing = taking.filter((each) => !each.difference && isComplete(each.long));
  return (
    agreeing.length >= Math.max(NEIGHBOURS.least, NEIGHBOURS.share * taking.length) &&
    agreeing.some((each) => resultIn(each.long) !== resultIn(long))
  );
}

/** A rule that the library keeps elsewhere, and that only one of the routes breaks here, tells which is at fault. */
async function arbiterSigns(
  { routes, violationLog }: ShortcutTrial,
  shortcut: Shortcut,
  { steps }: Sequence,
): Promise<Signs> {
  const { oracles } = routes;
  const isKept = ({ key, support }: Rule): boolean => {
    const { held = 0, broken = 0 } = violationLog.tallies.get(key) ?? {};
    return !support.doubt && held >= ARBITERS.held * (broken + 1);
  };
  const ops = new Set(steps.map(({ op }) => op).reverse());
  const rules = [...ops].flatMap((op) => oracles.rulesAt(op).filter(isKept)).slice(0, ARBITERS.most);
  const brokenIn = (context: TriageContext): Promise<Rule[]> =>
    filterAll(rules, (rule) => isBrokenIn(context, { rule, key: rule.key, kind: 'relation' }, steps));
  const short = await brokenIn(openTriageContext(oracles, routes.runner, 0));
  const long = await brokenIn(openTriageContext(oracles, routes.forcing(shortcut), 0));
  const [against, spoiled] = [short.find((each) => !long.includes(each)), long.find((each) => !short.includes(each))];
  return [
    against &&
      sign('shortcut-breaks-rule', `the shortcut breaks the rule ${against.key} here, and the long way keeps it`),
    spoiled &&
      sign('long-way-breaks-rule', `the long way breaks the rule ${spoiled.key} here, and the shortcut keeps it`),
  ];
}

/** Undefined if the difference does not repeat, or if the condition decides the result by design. */
export async function shortcutDefect(
  trial: ShortcutTrial,
  { shortcut, agreed, differing }: ShortcutRecord,
  first: Sequence,
): Promise<Assessment | undefined> {
  const reproducer = (await steadily(trial, shortcut, first)) && (await reduce(trial, shortcut, first));
  const both = reproducer && (await steadily(trial, shortcut, reproducer.sequence));
  const found = both?.difference;
  if (!reproducer || !found || !(await neighboursAgree(trial, shortcut, reproducer, both))) return undefined;

  const [{ oracles, spec }, { sequence, focus }] = [trial.routes, reproducer];
  const { file, line, original, shape, remarks, replacement } = shortcut;
  const [place, changer] = [`${file}:${line}`, changedBy(oracles, reproducer) ?? focus];
  const { subject, base, head } = wordsFor(spec, found);
  return {
    kind: 'contract',
    topic: 'long-way',
    family: familyOf(spec, 'long-way', [changer.op]),
    key: `${focus.op}#long-way ${place}`,
    functions: [...new Set([focus.op, changer.op])],
    reason: `${subject} depends on the shortcut at ${place}`,
    expected: `${subject} is the same with the shortcut at ${place} as without`,
    why: `Here ${subject} is ${head}. If \`${original}\` at ${place} is taken to be ${replacement === '1'}, the library goes the long way, and it is ${base}.`,
    ...weigh('contract', [
      sign(
        'long-way-agrees',
        `the long way gave the same results in ${agreed} of ${agreed + differing.length} sequences`,
      ),
      (shape === 'early' || shape === 'lazy') &&
        sign('special-case', 'the condition is no threshold, so it may single out a case that is meant to differ'),
      mentions('savesWork', remarks) && sign('said-shortcut', 'a comment there says that it is to save work'),
      ...(await arbiterSigns(trial, shortcut, sequence)),
    ]),
    reproducer,
    test: testOf({ sequence, divergence: found, base: both.long }),
  };
}
