// Shrinks a history in which an object parts from its reference model, and finds the call that is to blame.
import { cite } from '../contracts/docs/quotes.js';
import { withCleanup } from '../program/lifetimes.js';
import { mentions } from '../program/lexicon.js';
import { filterAll, sumOf } from '../program/lists.js';
import { resultOf } from '../program/observation.js';
import { allSteps, MAX_STEPS, nextId, refTo, type Step } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import { MODEL, modelWith, type ReferenceModel } from '../relations/models/model.js';
import type { Comparing } from '../relations/models/replay.js';
import { transcribe } from '../relations/models/transcript.js';
import { withTwin } from '../relations/models/twin.js';
import { AS_ON_TWIN, isKeeping } from '../relations/models/vocabulary.js';
import { type Rule, ruleKey } from '../relations/relation.js';
import { comparingsIn } from '../search/laws/models/trials.js';
import type { Violation } from '../search/oracles/violation-log.js';
import { type Reproducer, reduceRelation, type TriageContext } from './reduce.js';
import { type Signs, sign } from './weigh.js';

/** The most words in the name of a figure about the contents, such as `total_weight`. */
const PLAIN_NAME = 2;

/** What a model lacks mostly shows within a few calls. A fault that needs this many is past what the experiments saw. */
const LONG_HISTORY = 8;

interface Parting {
  readonly rule: Rule;
  readonly reproducer: Reproducer;
  readonly signs: Signs;
}

async function replayed(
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

/** A query outside the model that tells the object from its twin. The object then has a state beyond its contents. */
async function unmodelledState(
  context: TriageContext,
  model: ReferenceModel,
  steps: readonly Step[] = [],
  calls: readonly (Comparing | undefined)[],
  isLong: boolean,
): Promise<string | undefined> {
  const { traits, intended } = context.oracles;
  const subjects = calls.flatMap((each) => each?.call.subject ?? []);
  const queries = traits
    .observerCalls(model.type)
    .filter(({ name, params, operation }) => {
      const isFigure = params.length === 1 && operation.result.kind === 'int' && operation.kind === 'call';
      return isFigure && !model.behaviours.some((each) => each.name === name && each.meaning !== AS_ON_TWIN);
    })
    .map(({ name }) => name);
  const telling = await filterAll(subjects.length === 2 ? queries : [], async (op) => {
    const asked = subjects.map((ref, index) => ({ id: nextId(steps) + index, op, args: [refTo(ref)] }));
    const sequence = withCleanup(intended, [...steps, ...asked]);
    if (allSteps(sequence).length > MAX_STEPS || firstMisuse(intended, sequence.steps)) return false;
    const trace = await context.trace(sequence);
    const [own, twin] = asked.map(({ id }) => resultOf(trace, id));
    // After a long history, a figure that is higher than the twin's may merely count the calls.
    return own?.kind === 'int' && twin?.kind === 'int' && (isLong ? own.value < twin.value : own.value !== twin.value);
  });
  return telling[0];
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
  const calls = sumOf(steps, ({ repeat }) => repeat?.limit ?? 1);
  const isLong = calls >= LONG_HISTORY;
  const beyond = isRight ? await unmodelledState(context, model, withItsTwin, [parted, onTwin], isLong) : undefined;
  const { mismatch } = parted;
  const isOfStatus =
    parted.behaviour.meaning.changes &&
    typeof mismatch === 'object' &&
    mismatch.output === 0 &&
    !('figure' in mismatch.source);
  const signs = [
    isLong && sign('long-history', `it takes ${calls} calls, and the model holds for fewer`),
    beyond !== undefined &&
      beyond !== callable.name &&
      sign('hidden-state', `${beyond} shows a state that the model does not know`),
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
  return rule && { rule, reproducer: steps.includes(focus) ? { ...reproducer, focus } : reproducer, signs };
}
