// Model-based testing: a function of a collection does in every history what its reference model does.
import { binary, builtin, type Expression, literal, NIL, valueAt } from '../../program/expression.js';
import { exactly } from '../../program/integers.js';
import type { Trace } from '../../program/observation.js';
import { type Check, type Step } from '../../program/sequence.js';
import type { Layout } from '../models/contents.js';
import { type Behaviour, MODEL, modelWith, type ReferenceModel, rivalsOf } from '../models/model.js';
import { type Comparing, type Mismatch, Replay } from '../models/replay.js';
import { type Call, type Transcript, transcribe } from '../models/transcript.js';
import { withTwin } from '../models/twin.js';
import { AS_ON_TWIN } from '../models/vocabulary.js';
import { type Relation, tried } from '../relation.js';
import { type Judge, need } from '../relation-test.js';

/** As test_digest in runtime/suite/holdfast_compare.h. */
const digestOf = (bytes: string): number =>
  Array.from(bytes).reduce((digest, each) => (Math.imul(digest, 31) + each.charCodeAt(0)) & 0x7fff_ffff, 0);

function claimOfTwins(actual: Expression, other: Expression, kind: string | undefined, length: number): Expression {
  if (kind === 'pointer') return binary(binary(actual, '==', NIL), '==', binary(other, '==', NIL));
  if (kind === 'number') return binary(actual, '==', other);
  return kind === 'text' ? builtin('same_text', actual, other) : builtin('same_bytes', actual, other, literal(length));
}

function claimOf(actual: Expression, kind: string | undefined, { source, expected, like }: Mismatch): Expression {
  if (like) return claimOfTwins(actual, valueAt(like), kind, String(expected).length);
  if ('sign' in source) return binary(actual, source.sign > 0 ? '>' : '<', literal(0));
  if (expected === null || kind === 'pointer') return binary(actual, expected === null ? '==' : '!=', NIL);
  if (typeof expected === 'bigint') return binary(actual, '==', exactly(expected));
  const [wanted, length] = [{ kind: 'text', text: expected } as const, literal(expected.length)];
  if (kind !== 'buffer') return builtin('same_text', actual, wanted);
  // A text in an expression ends at its first zero.
  return expected.includes('\0')
    ? binary(builtin('digest', actual, length), '==', literal(digestOf(expected)))
    : builtin('same_bytes', actual, wanted, length);
}

function checkOf({ step, outputs, method }: Call, mismatch: Mismatch): Check {
  const ref = outputs[mismatch.output] ?? { step: step.id };
  const holds = claimOf(valueAt(ref), method.outputs[mismatch.output]?.kind, mismatch);
  return { given: literal(1), holds, step: Math.max(ref.step, step.id), label: step.op };
}

/** The calls that agreed with the model, up to the first that did not. */
function partingOf(
  model: ReferenceModel,
  { calls }: Transcript,
  trace: Trace,
): { agreed: Comparing[]; parted?: Comparing & { mismatch: Mismatch } } {
  const [replay, agreed] = [new Replay(model, trace), [] as Comparing[]];
  for (const call of calls) {
    const compared = replay.follow(call);
    const mismatch = compared?.mismatch;
    if (compared && typeof mismatch === 'object') return { agreed, parted: { ...compared, mismatch } };
    if (compared && !mismatch) agreed.push(compared);
  }
  return { agreed };
}

const judgeOf =
  (model: ReferenceModel, transcript: Transcript, steps: readonly Step[]): Judge =>
  (trace) => {
    const { agreed, parted } = partingOf(model, transcript, trace);
    const others = agreed.map(({ behaviour }) => behaviour.name);
    if (!parted) return agreed.length > 0 ? { seen: others.join(), agreed: others } : undefined;
    const { call, behaviour, after } = parted;
    const isExplained = rivalsOf(model, new Set([...agreed, parted].map((each) => each.behaviour))).some((rival) =>
      partingOf(rival, transcript, trace).agreed.some((each) => each.call === call),
    );
    if (isExplained) return undefined;
    // Where the contents are read wrongly, the last change is the likelier cause. Triage puts that to the test.
    const isShown =
      behaviour.meaning.reads && !behaviour.meaning.changes && after?.method !== model.behaviours[0].method;
    const end = steps.indexOf(call.step) + 1;
    const suspect = end > 0 ? { step: ((isShown && after) || call).step, steps: steps.slice(0, end) } : undefined;
    return { seen: '', agreed: others, suspect, broken: checkOf(call, parted.mismatch) };
  };

function kindOf({ isBytes, keys, columns, order }: Layout): string {
  if (isBytes) return 'a string of bytes';
  const kind = keys === 0 ? 'list' : keys < columns.length ? 'map' : 'set';
  return order === 'given' || kind === 'set' ? `a ${kind}` : `a sorted ${kind}`;
}

/** The verb for a query, by the figure with which it answers. */
const VERBS: Readonly<Record<string, string>> = {
  count: 'counts',
  distinct: 'counts the different values of',
  sum: 'sums',
  length: 'gives the length of',
  least: 'gives the least of',
  greatest: 'gives the greatest of',
  at: 'gives the position of',
  runs: 'counts the runs of consecutive keys in',
};

function taskOf({ meaning, conventions, method }: Behaviour): string {
  const [source] = conventions.some?.sources.findLast(({ length }) => length > 0) ?? [];
  const figure = source && 'figure' in source ? source.figure.split(' ')[0] : undefined;
  if (method.cursor === 'uses') return meaning.changes ? 'steps to the next item' : 'tells of the item at its cursor';
  const verb = method.cursor
    ? 'opens a cursor on'
    : method.made !== undefined
      ? 'copies'
      : figure === undefined
        ? 'tells whether it has'
        : (VERBS[figure] ?? 'gives');
  return meaning.name.replace(/^tells of/, verb);
}

export const model: Relation = {
  name: MODEL,
  instantiateVariant(traits, _, { name }) {
    const reference = modelWith(traits, name);
    const behaviour = reference?.behaviours.find((each) => each.name === name);
    if (!reference || !behaviour) return undefined;
    return {
      statement: `${reference.type} behaves as ${kindOf(reference.layout)}, of which ${name} ${taskOf(behaviour)}`,
      support: tried(),
      derive(test) {
        const isTwinned = behaviour.meaning === AS_ON_TWIN;
        const steps = [...test.before, test.anchor, ...(isTwinned ? [] : test.after)];
        const whole = isTwinned ? need(withTwin(traits, reference, steps)) : steps;
        const transcript = need(transcribe(traits, reference.type, whole));
        test.keep(...transcript.steps);
        for (const id of transcript.added) test.observerCalls.add(id);
        test.judge = judgeOf(reference, transcript, steps);
      },
    };
  },
};
