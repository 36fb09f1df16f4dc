// Reads the steps of a sequence back as calls with plain values, since shrinking changes the steps. Adds the steps that
// look into what the calls give, and finds their answers in a trace.
import { lengthPosition } from '../../program/contract.js';
import { integerOf } from '../../program/integers.js';
import { isComplete, type Observed, type Trace } from '../../program/observation.js';
import {
  type Arg,
  contentOf,
  isBytes,
  keyOf,
  nextId,
  type Ref,
  refAt,
  refIn,
  refTo,
  type Step,
} from '../../program/sequence.js';
import type { ApiTraits } from '../traits.js';
import { type Atom, atomOf, type Row } from './contents.js';
import { type PlainFunction, methodOf, type Passing, type Sight } from './methods.js';
import { type Given, operandOf, type Request } from './requests.js';

export interface Call extends Request {
  readonly step: Step;
  /** Its index among the steps. */
  readonly at: number;
  /** Where each of the method's outputs is to be found. */
  readonly outputs: readonly Ref[];
}

export interface Transcript {
  readonly steps: readonly Step[];
  readonly calls: readonly Call[];
  /** The ids of the steps that were added. */
  readonly added: readonly number[];
}

/** Null is a null pointer. Undefined is what could not be seen. */
export type Reply = Atom | null | undefined;

class Transcriber implements Transcript {
  readonly steps: Step[] = [];
  readonly calls: Call[] = [];
  readonly added: number[] = [];
  /** By struct or vector that began blank: the calls of its setters. */
  private readonly settings = new Map<number, Request[]>();

  constructor(
    private readonly traits: ApiTraits,
    private nextId: number,
  ) {}

  private atom(arg: Arg | undefined): Atom | undefined {
    if (arg?.kind === 'cell') return this.atom(arg.initial);
    if (arg && isBytes(arg)) return contentOf(arg);
    if (arg?.kind === 'number') return Number.isInteger(arg.value) ? integerOf(arg) : undefined;
    const value = this.traits.spec.valueOf(arg);
    return value === undefined ? undefined : BigInt(value);
  }

  private values(method: PlainFunction, { args }: Step, port: Passing, index: number): readonly (Given | undefined)[] {
    const [arg, told] = [args[index], this.atom(args[lengthPosition(method.callable.contract, index)])];
    const ref = refIn(arg);
    const settings = ref && this.settings.get(keyOf(ref));
    const rowOf = (given: readonly Given[]): Row => given.map((each) => atomOf(operandOf(each)));
    switch (port.kind) {
      case 'peer':
      case 'handle':
        return [ref];
      case 'number':
        return [arg?.kind === 'ref' ? ref : this.atom(arg)];
      case 'room':
        return [told];
      case 'text': {
        const content = this.atom(arg);
        if (typeof content !== 'string') return [undefined];
        return [told === undefined ? content.split('\0')[0] : content.slice(0, Number(told))];
      }
      case 'array': {
        const items = arg?.kind === 'array' ? arg.items.slice(0, Number(told)) : undefined;
        return [
          items?.map((item) => (item.kind === 'array' ? item.items : [item]).map((each) => this.atom(each) ?? '')),
        ];
      }
      case 'vector':
        return [settings?.map((each) => rowOf(each.args))];
      case 'struct':
        return port.setters.flatMap(
          (setter): readonly (Given | undefined)[] =>
            settings?.findLast((each) => each.method === setter)?.args ?? [undefined],
        );
      default:
        return [];
    }
  }

  /** Whether an argument that carries no input is as the model would have passed it. A mutation may have changed it. */
  private isUsual(port: Passing, arg: Arg | undefined): boolean {
    if (port.kind === 'fixed') return arg?.kind === 'space' || JSON.stringify(arg) === JSON.stringify(port.arg);
    if (port.kind === 'room')
      return arg?.kind === 'space' || (arg?.kind === 'array' && arg.items.every((item) => this.atom(item) === 0n));
    if (port.kind !== 'receiver') return true;
    const key = keyOf(refIn(arg) ?? { step: -1 });
    return this.settings.get(key)?.length === 0 && this.settings.delete(key);
  }

  private look(ref: Ref, { kind, parts }: Sight): Ref[] {
    const inner = parts.flatMap(({ accessor, sight }) => {
      const id = this.nextId++;
      this.steps.push({ id, op: accessor, args: [refTo(ref)] });
      this.added.push(id);
      return this.look({ step: id }, sight);
    });
    return kind === 'none' ? inner : [ref, ...inner];
  }

  /** False if the step is none that a model could have written. */
  read(type: string, step: Step): boolean {
    const callable = this.traits.spec.get(step.op);
    const [role] = callable.contract.roles;
    const isCall = callable.operation.kind === 'call' || callable.contract.yields.some((made) => made.type === type);
    const at = this.steps.push(step) - 1;
    if (step.args.length === 0 && (!isCall || callable.operation.kind === 'construct') && !this.isNew(type, step)) {
      this.settings.set(keyOf({ step: step.id }), []);
      return true;
    }
    const method = methodOf(this.traits, !isCall && role?.kind === 'object' ? role.type : type, callable);
    const values = method?.ports.flatMap((port, index) => this.values(method, step, port, index));
    const args = values?.flatMap((each) => (each === undefined ? [] : [each])) ?? [];
    if (!method || args.length !== method.inputs.length || step.repeat?.while !== undefined) return false;
    if (!method.ports.every((port, index) => this.isUsual(port, step.args[index]))) return false;
    const subject = refIn(step.args[method.ports.findIndex(({ kind }) => kind === 'subject')]);
    if (!isCall) {
      if (subject) this.settings.get(keyOf(subject))?.push({ method, subject, args, repeat: step.repeat });
      return subject !== undefined && !(role?.kind === 'object' && role.type === type);
    }
    const outputs = (step.repeat ? [] : method.sights).flatMap(({ position, sight }) => {
      const arg = step.args[position];
      return this.look(arg?.kind === 'ref' ? arg.ref : refAt(step.id, position), sight);
    });
    this.calls.push({ method, subject, args, repeat: step.repeat, step, at, outputs });
    return true;
  }

  /** Whether a zeroed struct is an object that is ready for use. */
  private isNew(type: string, { op }: Step): boolean {
    const { spec } = this.traits;
    return spec.get(op).contract.yields[0]?.type === type && !spec.initialised.has(type);
  }
}

/** Undefined if the steps do more than call methods of `type`. */
export function transcribe(traits: ApiTraits, type: string, steps: readonly Step[]): Transcript | undefined {
  const transcriber = new Transcriber(traits, nextId(steps));
  return steps.every((step) => transcriber.read(type, step)) ? transcriber : undefined;
}

function answerOf(observed: Observed | undefined, kind: Sight['kind'] | undefined): Reply {
  switch (observed?.kind) {
    case 'int':
      return observed.value;
    case 'float':
      return Number.isSafeInteger(observed.value) ? BigInt(observed.value) : String(observed.value);
    case 'null':
      return null;
    case 'pointer':
      return 1n;
    case 'text':
      return kind === 'pointer' ? 1n : observed.text.length === observed.length ? observed.text : undefined;
    case 'bytes':
      return observed.text;
    default:
      return undefined;
  }
}

/** A skipped call did nothing. One that failed threw, or ended the run. */
export function answersOf({ at, outputs, method }: Call, trace: Trace): readonly Reply[] | 'skipped' | 'failed' {
  const end = isComplete(trace) ? Number.POSITIVE_INFINITY : trace.at;
  if (trace.skipped.includes(at) || at > end) return 'skipped';
  if (trace.thrown.includes(at) || at === end) return 'failed';
  return outputs.map((ref, index) => answerOf(trace.values.get(keyOf(ref)), method.outputs[index]?.kind));
}
