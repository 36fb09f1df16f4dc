// Shrinks a history in which an object parts from its reference model, and finds the call that is to blame.
import { cite } from '../contracts/docs/quotes.js';
import { withCleanup } from '../program/lifetimes.js';
import { mentions } from '../program/lexicon.js';
import { Random } from '../program/random.js';
import type { Step } from '../program/sequence.js';
import { partingOf } from '../relations/kinds/model.js';
import { MODEL, modelWith, type ReferenceModel } from '../relations/models/model.js';
import type { Comparing } from '../relations/models/replay.js';
import { isPeer } from '../relations/models/requests.js';
import { transcribe } from '../relations/models/transcript.js';
import { isKeeping } from '../relations/models/vocabulary.js';
import { type Rule, ruleKey } from '../relations/relation.js';
import { History } from '../search/laws/models/history.js';
import type { Violation } from '../search/oracles/violation-log.js';
import { type Reproducer, reduceRelation, type TriageContext } from './reduce.js';
import { type Signs, sign } from './weigh.js';

/** The most words in the name of a figure about the contents, such as `total_weight`. */
const PLAIN_NAME = 2;

interface Parting {
  readonly rule: Rule;
  readonly reproducer: Reproducer;
  readonly signs: Signs;
}

async function replayed(
  context: TriageContext,
  model: ReferenceModel,
  steps: readonly Step[],
): Promise<ReturnType<typeof partingOf>> {
  const { traits, intended } = context.oracles;
  const transcript = transcribe(traits, model.type, steps);
  return transcript
    ? partingOf(model, transcript, await context.trace(withCleanup(intended, transcript.steps)))
    : { agreed: [] };
}

/** Whether the same call answers rightly on a twin: an object that was given the same contents by the adder alone. */
async function isRightOnTwin(
  context: TriageContext,
  model: ReferenceModel,
  { call, subject }: Comparing,
): Promise<boolean> {
  if (call.args.some(isPeer)) return false;
  const twin = new History(
    context.oracles.traits,
    model,
    subject.start,
    { palette: [], daring: 0, sizes: [] },
    new Random(0),
  );
  const object = twin.make();
  const parts = model.layout.isBytes
    ? [subject.rows].filter(({ length }) => length > 0)
    : subject.rows.map((row) => [row]);
  const asked = parts.every((rows) => twin.add(object, rows)) && twin.write({ ...call, subject: object });
  return Boolean(asked) && (await replayed(context, model, twin.steps)).agreed.some((each) => each.call.step === asked);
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
  const { agreed = [], parted } =
    (model && reproducer && (await replayed(context, model, reproducer.base.steps))) ?? {};
  if (!model || !reproducer || !parted) return undefined;

  const isRight = await isRightOnTwin(context, model, parted);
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
  const signs = [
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
  return rule && { rule, reproducer: { ...reproducer, focus }, signs };
}
