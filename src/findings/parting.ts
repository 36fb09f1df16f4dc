// Shrinks a history in which an object parts from its reference model, and finds the call that is to blame.
import { cite } from '../contracts/docs/quotes.js';
import { withCleanup } from '../program/lifetimes.js';
import { mentions } from '../program/lexicon.js';
import { filterAll, holdsForAny } from '../program/lists.js';
import { allSteps, MAX_STEPS, nextId, refTo, type Step } from '../program/sequence.js';
import { MODEL, modelWith, type ReferenceModel } from '../relations/models/model.js';
import type { Comparing } from '../relations/models/replay.js';
import { isPeer } from '../relations/models/requests.js';
import { transcribe } from '../relations/models/transcript.js';
import { withTwin } from '../relations/models/twin.js';
import { AS_ON_TWIN, isKeeping } from '../relations/models/vocabulary.js';
import { type Rule, ruleKey } from '../relations/relation.js';
import { comparingsIn } from '../search/laws/models/trials.js';
import type { Violation } from '../search/oracles/violation-log.js';
import { figureAfter } from './figures.js';
import { type Reproducer, reduceRelation, type TriageContext } from './reduce.js';
import { limitSign } from './signs/rule.js';
import { callsIn, LARGE } from './signs/scope.js';
import { type Signs, sign } from './weigh.js';

/** The most words in the name of a figure about the contents, such as `total_weight`. */
const PLAIN_NAME = 2;

interface Parting {
  /** That of the call which is to blame. */
  readonly rule: Rule;
  /** The one whose test starts from the reproducer's anchor. */
  readonly shown: Rule;
  readonly reproducer: Reproducer;
  readonly signs: Signs;
}

/** The calls of a history that the model follows. */
export async function replayed(
  context: TriageContext,
  model: ReferenceModel,
  steps: readonly Step[] = [],
): Promise<Comparing[]> {
  const { traits, intended } = context.oracles;
  const transcript = transcribe(traits, model.type, steps);
  const sequence = transcript && withCleanup(intended, transcript.steps);
  if (!sequence || steps.length === 0 || allSteps(sequence).length > MAX_STEPS) return [];
  return comparingsIn(model, { calls: transcript.calls, trace: await context.trace(sequence) });
}

/** A query outside the model that tells one of a call's objects from its twin. The object then has a state beyond its contents. */
async function unmodelledState(
  context: TriageContext,
  model: ReferenceModel,
  before: readonly Step[],
  { subject, args }: Comparing['call'],
): Promise<string | undefined> {
  const { traits } = context.oracles;
  const isLong = callsIn(before) + 1 >= LARGE.calls;
  const queries = traits.observerCalls(model.type).filter(({ name, params, operation }) => {
    const isFigure = params.length === 1 && operation.result.kind === 'int' && operation.kind === 'call';
    return isFigure && !model.behaviours.some((each) => each.name === name && each.meaning !== AS_ON_TWIN);
  });
  const [telling] = await filterAll(queries, ({ name: op }) =>
    holdsForAny([subject, ...args].filter(isPeer), async (ref) => {
      const twinned = withTwin(traits, model, [...before, { id: nextId(before), op, args: [refTo(ref)] }]) ?? [];
      const [own, twin] = await Promise.all([
        figureAfter(context, before, op, refTo(ref)),
        figureAfter(context, twinned.slice(0, -1), op, twinned.at(-1)?.args[0]),
      ]);
      // After a long history, a figure that is higher than the twin's may merely count the calls.
      return own < twin || (own > twin && !isLong);
    }),
  );
  return telling?.name;
}

export async function reduceParting(
  context: TriageContext,
  suspected: Rule,
  violation: Violation,
): Promise<Parting | undefined> {
  const { traits, rules } = context.oracles;
  const ruleFor = (step: Step | undefined): Rule | undefined =>
    rules.find(({ key }) => key === ruleKey(MODEL, [step?.op ?? '']));
  // The search only guessed at the cause. With the last call as the anchor, any other that is not needed can go.
  const last = violation.steps.at(-1);
  const [model, shown] = [modelWith(traits, suspected.members[0]), ruleFor(last)];
  const reproducer = await reduceRelation(
    context,
    shown ?? suspected,
    shown && last ? { ...violation, anchor: last.id } : violation,
  );
  if (!model || !reproducer) return undefined;
  const { steps } = reproducer.base;
  const own = await replayed(context, model, steps);
  const end = own.find(({ mismatch }) => mismatch)?.call.step ?? steps.at(-1);
  const withItsTwin = withTwin(traits, model, steps.slice(0, steps.findIndex((step) => step === end) + 1));
  const twinned = await replayed(context, model, withItsTwin);
  const parted = [...own, ...twinned].find(({ mismatch }) => mismatch);
  if (!parted) return undefined;

  const agreed = own.filter(({ call }) => call.at < parted.call.at);
  const onTwin = twinned.at(-1);
  const isRight = onTwin !== undefined && !steps.includes(onTwin.call.step) && !onTwin.mismatch;
  const changes = agreed.filter(({ behaviour, call }) => behaviour.meaning.changes || call.method.made !== undefined);
  const cause = changes.findLast(({ behaviour }) => behaviour !== model.behaviours[0]);
  const focus = ((isRight && !parted.behaviour.meaning.changes && cause) || parted).call.step;
  const rule = ruleFor(focus);
  const edge = [...changes, parted].find(
    ({ situation }) => situation.includes(',') && !situation.includes('too many for'),
  );
  const hidden = agreed.find(
    ({ behaviour: { meaning, method } }) => isKeeping(meaning) && !traits.does(method.callable, 'tidies'),
  );
  const approximate = model.behaviours
    .flatMap(({ method }) => method.callable.contract.docs)
    .find(({ text }) => mentions('probabilistic', text));
  const { callable, inputs } = parted.behaviour.method;
  const isQualified =
    traits.isUnspecified(callable) || traits.nouns(callable, 'accessor').split('_').length > PLAIN_NAME;
  const isOfStorage =
    isRight &&
    inputs.length === 0 &&
    !parted.behaviour.meaning.changes &&
    isQualified &&
    callable !== traits.size(model.type);
  // A call that takes two objects is not tried on a twin.
  const mayBeHistory = isRight || parted.call.args.some(isPeer);
  const before = steps.slice(
    0,
    steps.findIndex((step) => step === end),
  );
  const beyond = mayBeHistory ? await unmodelledState(context, model, before, parted.call) : undefined;
  const hasOverflowed = [...changes, parted].some(({ situation }) => situation.includes('too many for'));
  const { mismatch } = parted;
  const isOfStatus =
    parted.behaviour.meaning.changes &&
    typeof mismatch === 'object' &&
    mismatch.output === 0 &&
    !('figure' in mismatch.source);
  // Nothing has changed the object, so its answer can only come from what it was made with.
  const isAsMade = !parted.behaviour.meaning.changes && changes.every(({ call }) => call.method.made !== undefined);
  const withOptions = model.starts.find(
    ({ maker, args, capacity, universe }) =>
      args.length > 0 && (capacity ?? universe) === undefined && before.some(({ op }) => op === maker),
  );
  const signs = [
    isAsMade &&
      withOptions &&
      sign('hidden-state', `the arguments of ${withOptions.maker} may give a new object contents of its own`),
    beyond !== undefined &&
      beyond !== callable.name &&
      sign('hidden-state', `${beyond} shows a state that the model does not know`),
    !hasOverflowed && (await limitSign(context, shown ?? suspected, reproducer)),
    isOfStatus &&
      sign('other-limit', `only the status of ${callable.name} differs, so it may have a limit that the model lacks`),
    isOfStorage && sign('leftover', `${callable.name} may tell how the items are stored, and not what they are`),
    sign(
      'modelled',
      `one model explains ${new Set(model.behaviours.map(({ name }) => name)).size} functions of ${model.type}`,
    ),
    isRight && sign('twin-agrees', `${parted.behaviour.name} answers rightly if the same contents are only added`),
    edge && sign('edge-case', `it calls ${edge.behaviour.name} in a case on which designs differ`),
    hidden && sign('hidden-effect', `${hidden.behaviour.name} may be meant to change what later calls do`),
    approximate && sign('approximate', `its answers may be estimates: ${cite(approximate)}`),
  ];
  return (
    rule && {
      rule,
      shown: shown ?? suspected,
      reproducer: steps.includes(focus) ? { ...reproducer, focus } : reproducer,
      signs,
    }
  );
}
