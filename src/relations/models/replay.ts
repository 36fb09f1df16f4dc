// Compares what a run answered with what a model expects, call by call.
import { endsOf } from '../../program/integers.js';
import type { Trace } from '../../program/observation.js';
import { keyOf, type Ref } from '../../program/sequence.js';
import { type Atom, areSameRows, type Layout, type Rows } from './contents.js';
import { type Upshot, inMemory } from './meaning.js';
import { type Sight, widthOf } from './methods.js';
import { type Behaviour, behaviourFor, type ReferenceModel, type Source, startFor } from './model.js';
import { isPeer, madeBy } from './requests.js';
import { type Collection, commit, emptyOf, expectedOf, type World } from './simulate.js';
import { type Reply, answersOf, type Call } from './transcript.js';
import { AS_ON_TWIN, vocabularyOf } from './vocabulary.js';

export interface Mismatch {
  /** The index of the output. */
  readonly output: number;
  readonly source: Source;
  readonly expected: Atom | null;
  /** Where the other answer is, if no meaning says which of two is right. */
  readonly like?: Ref;
}

/** One call that the model had something to say about. */
export interface Comparing {
  readonly call: Call;
  readonly behaviour: Behaviour;
  readonly situation: string;
  /** Its object, as it was before. */
  readonly subject: Collection;
  /** A call that threw or crashed has no answer to compare. */
  readonly mismatch?: Mismatch | 'failed';
  /** The last call before it that changed its object. */
  readonly after?: Call;
}

/** Past this many items, a refusal to take more may be a limit that no experiment has reached. */
const SURELY_HELD = 8;

/** Whether a figure is of the kind that this output shows. */
export const canShow = (sight: Sight, figure: string): boolean =>
  sight.kind !== 'pointer' &&
  (!figure.startsWith('bytes') ||
    (sight.kind !== 'number' && figure === `bytes ${sight.kind === 'text' ? 1 : widthOf(sight)}`));

/** Undefined if the source gives nothing that the output could hold. */
export function valueFrom(layout: Layout, source: Source, sight: Sight, effect: Upshot, size: number): Reply {
  if (!('figure' in source)) return 'is' in source ? source.is : BigInt(source.sign);
  const value = vocabularyOf(layout).figures.get(source.figure)?.(effect, size);
  if (typeof value === 'string') return sight.kind === 'text' && value.includes('\0') ? undefined : value;
  const [least, most] = sight.type.kind === 'int' ? endsOf(sight.type) : [-(2n ** 24n), 2n ** 24n];
  if (value === undefined || value < least || value > most) return undefined;
  // A pointer to one number may have been taken for an array.
  return sight.kind === 'buffer' && widthOf(sight) > 1 ? inMemory(value, widthOf(sight)) : value;
}

export function agrees(source: Source, sight: Sight, expected: Reply, answer: Reply): boolean {
  if ('sign' in source) return typeof answer === 'bigint' && answer * BigInt(source.sign) > 0n;
  // A trace leaves out the zeros at the end of a buffer.
  if (sight.kind === 'buffer' && typeof answer === 'string' && typeof expected === 'string')
    return answer.padEnd(expected.length, '\0').startsWith(expected);
  return answer === expected;
}

function mismatchOf(
  layout: Layout,
  { method }: Call,
  sources: readonly (readonly Source[])[],
  expecting: readonly [Upshot, number],
  answers: readonly Reply[],
): Mismatch | undefined {
  for (const [output, sight] of method.outputs.entries()) {
    const [answer, own] = [answers[output], sources[output] ?? []];
    let first: Mismatch | undefined;
    const isExplained = own.some((source) => {
      const expected = valueFrom(layout, source, sight, ...expecting);
      if (expected !== undefined) first ??= { output, source, expected };
      return expected === undefined || agrees(source, sight, expected, answer);
    });
    if (answer !== undefined && !isExplained && first) return first;
  }
  return undefined;
}

export class Replay {
  private readonly asked: (Comparing & { readonly answers: readonly Reply[] })[] = [];
  private readonly changedBy = new Map<number, Call>();

  constructor(
    private readonly model: ReferenceModel,
    private readonly trace: Trace,
    readonly world: World = new Map(),
  ) {}

  private begin(call: Call): void {
    const start = startFor(this.model, call);
    if (start) this.world.set(keyOf(madeBy(call.method, call.step)), emptyOf(this.model, start));
  }

  /** Compares a query with an earlier one that had the same arguments and contents, if there was one. */
  private likeEarlier(compared: Comparing, answers: readonly Reply[]): Comparing | undefined {
    const { call, subject } = compared;
    const earlier = this.asked.findLast(
      (each) =>
        each.call.method === call.method &&
        each.call.args.every((arg, index) => arg === call.args[index]) &&
        each.subject.start.universe === subject.start.universe &&
        each.subject.start.capacity === subject.start.capacity &&
        areSameRows(each.subject.rows, subject.rows),
    );
    this.asked.push({ ...compared, answers });
    const output = answers.findIndex(
      (answer, at) =>
        answer !== undefined && answer !== (earlier?.answers[at] === undefined ? answer : earlier.answers[at]),
    );
    const [expected = null, like] = [earlier?.answers[output], earlier?.call.outputs[output]];
    if (!like) return earlier && compared;
    // The longer of the two covers every byte in which buffers differ.
    const longer = String(answers[output]).length > String(expected).length ? (answers[output] ?? null) : expected;
    return { ...compared, mismatch: { output, source: { is: expected }, expected: longer, like } };
  }

  /** The model can no longer tell what the call's objects hold. */
  private forget({ subject, args }: Call): undefined {
    for (const ref of [subject, ...args]) if (isPeer(ref)) this.world.delete(keyOf(ref));
  }

  private note(call: Call, key: number, before: Rows, effect: Upshot): void {
    const made = madeBy(call.method, call.step);
    commit(this.world, call, effect, call.step);
    const isChanged = effect.limit !== undefined || (effect.rows && !areSameRows(before, effect.rows));
    if (isChanged && !call.method.cursor) this.changedBy.set(key, call);
    const cause = call.method.cursor ? this.changedBy.get(key) : call;
    if (call.method.made !== undefined && cause) this.changedBy.set(keyOf(made), cause);
    for (const peer of effect.peer ? call.args.filter(isPeer) : []) this.changedBy.set(keyOf(peer), call);
  }

  /** Follows one more call. Undefined if there was nothing to compare. */
  follow(call: Call): Comparing | undefined {
    const { model, world } = this;
    const answers = answersOf(call, this.trace);
    if (answers === 'skipped') return call.repeat ? this.forget(call) : undefined;
    if (!call.subject) {
      this.begin(call);
      return undefined;
    }
    const [behaviour, key] = [behaviourFor(model, call), keyOf(call.subject)];
    // Designs differ on what a change to a collection does to its cursors.
    if (!call.method.cursor && behaviour?.meaning.changes !== false)
      for (const [other, { isCursor }] of world) if (isCursor) world.delete(other);
    const [subject, expected] = [world.get(key), behaviour && expectedOf(model, behaviour, call, world)];
    if (!behaviour || !expected || !subject)
      return behaviour?.meaning.changes === false ? undefined : this.forget(call);
    const { effect, situation } = expected;
    const compared = { call, behaviour, situation, subject, after: this.changedBy.get(key) };
    if (behaviour.meaning === AS_ON_TWIN) return answers === 'failed' ? undefined : this.likeEarlier(compared, answers);
    const size = (effect.rows ?? subject.rows).length;
    const { sources = [], usual } = behaviour.conventions[situation] ?? {};
    if (usual !== undefined && answers !== 'failed' && answers[0] !== usual) return this.forget(call);
    const mismatch = answers === 'failed' ? answers : mismatchOf(model.layout, call, sources, [effect, size], answers);
    if (!mismatch) {
      if (behaviour.meaning.changes || call.method.made !== undefined) this.note(call, key, subject.rows, effect);
      return compared;
    }
    if (behaviour.meaning.changes) this.forget(call);
    const isStatus = mismatch === 'failed' || (mismatch.output === 0 && !('figure' in mismatch.source));
    const mayBeFull = size > Math.max(SURELY_HELD, subject.rows.length) && subject.start.capacity === undefined;
    return isStatus && mayBeFull ? undefined : { ...compared, mismatch };
  }
}
