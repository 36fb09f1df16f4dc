// Chooses the one call that a plain fuzzing harness would make.
import { replaceArg } from '../../program/edit.js';
import { withCleanup } from '../../program/lifetimes.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { edgeOf, resultOf, settle, type Trace } from '../../program/observation.js';
import { type Arg, isBytes, keyOf, refAt, refIn, type Sequence, type Step, text } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import { sourcesOf } from '../../program/split.js';
import type { Runner } from '../../exec/harness/runner.js';
import type { CorpusEntry } from '../../search/corpus.js';

export interface FuzzTarget {
  /** Set-up, then `call` as the last step, then clean-up. */
  readonly sequence: Sequence;
  readonly call: Step;
  /** The argument that takes the input. */
  readonly index: number;
}

/** A call of the corpus, with the steps before it. */
interface InputCall {
  readonly before: readonly Step[];
  readonly call: Step;
  readonly index: number;
}

const MOST_SET_UPS = 24;
const MOST_INPUTS = 64;
/** A set-up is good enough if the call reaches this share of what it reaches after the best. */
const GOOD_ENOUGH = 0.75;
const OUTPUT_ROOM = 16_384;

const edgesOf = (trace: Trace | undefined): Set<number> => new Set(trace?.features.map(edgeOf));

/** For each parameter that takes input, its calls, those of the sequences that reach most first. */
function inputCalls(spec: ApiSpec, corpus: readonly CorpusEntry[]): InputCall[][] {
  const found = new Map<string, InputCall[]>();
  for (const { sequence } of corpus.toSorted((a, b) => b.features.length - a.features.length)) {
    for (const [at, call] of sequence.steps.entries()) {
      const { operation, contract } = spec.get(call.op);
      for (const [index, arg] of call.args.entries()) {
        const role = contract.roles[index];
        const takesInput =
          role?.kind === 'bytes' && ['data', 'text'].includes(role.style) && role.least === undefined && !role.isClosed;
        if (operation.kind !== 'call' || !takesInput || !isBytes(arg)) continue;
        const key = `${call.op} ${index}`;
        found
          .set(key, found.get(key) ?? [])
          .get(key)
          ?.push({ before: sequence.steps.slice(0, at), call, index });
      }
    }
  }
  return [...found.values()];
}

/** The steps that make the call's arguments, and those that work on them only if the call is not valid without. */
function leastSetUp(spec: ApiSpec, { before, call }: InputCall): Step[] | undefined {
  const closure = (withUsers: boolean): Step[] => {
    const needed = new Set(sourcesOf(call));
    for (const id of needed) {
      for (const step of before.filter((each) => each.id === id || (withUsers && sourcesOf(each).includes(id))))
        for (const each of [step.id, ...sourcesOf(step)]) needed.add(each);
    }
    return before.filter(({ id }) => needed.has(id));
  };
  return [closure(false), closure(true)].find((steps) => !firstMisuse(spec, [...steps, call]));
}

/** The sample's own output buffer may be too small for any other input. */
function withRoom(spec: ApiSpec, { id, op, args }: Step): Step {
  const widen = (step: Step, arg: Arg, index: number): Step =>
    arg.kind === 'space' && arg.size < OUTPUT_ROOM
      ? replaceArg(spec, step, index, { ...arg, size: OUTPUT_ROOM })
      : step;
  const widened = args.reduce(widen, { id, op, args });
  return spec.satisfies(widened) ? widened : { id, op, args };
}

/** The steps that ran. It keeps the clean-up of what the call would make for another input, though it made nothing for this one. */
function settled(spec: ApiSpec, { sequence, call }: FuzzTarget, trace: Trace): Sequence {
  const unmade = spec
    .get(call.op)
    .contract.yields.filter(({ ownership }) => ownership === 'owned')
    .map(({ position }) => keyOf(refAt(call.id, position)))
    .filter((key) => trace.values.get(key)?.kind === 'null');
  const isForUnmade = ({ args }: Step): boolean => args.map(refIn).some((ref) => ref && unmade.includes(keyOf(ref)));
  const { steps, cleanup } = settle(sequence, trace);
  return { steps, cleanup: sequence.cleanup.filter((step) => cleanup.includes(step) || isForUnmade(step)) };
}

async function bestCall(spec: ApiSpec, runner: Runner, seen: readonly InputCall[]): Promise<FuzzTarget | undefined> {
  const proposals = seen.slice(0, MOST_SET_UPS).flatMap((inputCall) => {
    const [call, steps] = [withRoom(spec, inputCall.call), leastSetUp(spec, inputCall)];
    return steps ? [{ call, index: inputCall.index, sequence: withCleanup(spec, [...steps, call]) }] : [];
  });
  const setUps = proposals.map(({ sequence }) => withCleanup(spec, sequence.steps.slice(0, -1)));
  const bare = await runner.trace(spec, setUps, { alone: true });
  const rated = (await runner.traceEach(spec, proposals, { alone: true })).flatMap(({ trace, ...target }, at) => {
    const sequence = settled(spec, target, trace);
    if (trace.ending !== 'clean' || sequence.steps.length < target.sequence.steps.length) return [];
    const anyway = edgesOf(bare[at]);
    const reach = [...edgesOf(trace)].filter((edge) => !anyway.has(edge)).length;
    return [
      {
        ...target,
        sequence,
        reach,
        isRefused: ['null', 'thrown'].includes(resultOf(trace, target.call.id)?.kind ?? ''),
      },
    ];
  });
  const accepted = rated.some(({ isRefused }) => !isRefused) ? rated.filter(({ isRefused }) => !isRefused) : rated;
  const most = Math.max(...accepted.map(({ reach }) => reach));
  return accepted
    .filter(({ reach }) => reach >= most * GOOD_ENOUGH)
    .sort((a, b) => a.sequence.steps.length - b.sequence.steps.length || b.reach - a.reach)[0];
}

/** How many edges some of the corpus's inputs reach through this call, and others do not. */
async function sensitivity(
  spec: ApiSpec,
  runner: Runner,
  target: FuzzTarget,
  seen: readonly InputCall[],
): Promise<number> {
  const { sequence, call, index } = target;
  const inputs = new Map(seen.map((each) => [JSON.stringify(each.call.args[index]), each.call.args[index]]));
  const spread = [...inputs.values()].filter((_, at) => at % Math.ceil(inputs.size / MOST_INPUTS) === 0);
  const varied = [text(''), ...spread].flatMap((input) => {
    const steps = input && sequence.steps.with(-1, replaceArg(spec, call, index, input));
    return steps && !firstMisuse(spec, steps) ? [withCleanup(spec, steps)] : [];
  });
  const reached = (await runner.trace(spec, varied, { alone: true }))
    .filter(({ ending }) => ending === 'clean')
    .map(edgesOf);
  return [...new Set(reached.flatMap((edges) => [...edges]))].filter((edge) =>
    reached.some((edges) => !edges.has(edge)),
  ).length;
}

/** The call whose input decides most. Undefined if the corpus passes no function a buffer or string of input. */
export async function chooseFuzzTarget(
  spec: ApiSpec,
  runner: Runner,
  corpus: readonly CorpusEntry[],
): Promise<FuzzTarget | undefined> {
  const rated: { target: FuzzTarget; edges: number }[] = [];
  for (const seen of inputCalls(spec, corpus)) {
    const target = await bestCall(spec, runner, seen);
    if (target) rated.push({ target, edges: await sensitivity(spec, runner, target, seen) });
  }
  return rated.sort((a, b) => b.edges - a.edges || a.target.sequence.steps.length - b.target.sequence.steps.length)[0]
    ?.target;
}
