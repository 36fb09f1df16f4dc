// Writes calls with plain values as the steps of a sequence.
import { pointee } from '../../program/api.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { asLength, withRoom } from '../../program/edit.js';
import { exactly } from '../../program/integers.js';
import { type Arg, number, RESULT, type Ref, refAt, refTo, type Step, text } from '../../program/sequence.js';
import { type Atom, countOf, type Operand, rowsOf, upTo } from './contents.js';
import type { PlainFunction, Passing } from './methods.js';

/** An operand, another object of the model's type, or a handle. */
export type Given = Operand | Ref;

export interface Request {
  readonly method: PlainFunction;
  readonly subject?: Ref;
  /** One for each of the method's inputs. */
  readonly args: readonly Given[];
  readonly repeat?: Step['repeat'];
}

export const isPeer = (given: Given | undefined): given is Ref => typeof given === 'object' && 'step' in given;
export const operandOf = (given: Given | undefined): Operand | undefined => (isPeer(given) ? undefined : given);

const literalOf = (atom: Atom): Arg => (typeof atom === 'string' ? text(atom) : exactly(atom));

/** Where the object that a step makes is to be found. */
export function madeBy({ made = RESULT }: Pick<PlainFunction, 'made'>, { id, args }: Step): Ref {
  const arg = args[made];
  return arg?.kind === 'ref' ? arg.ref : refAt(id, made);
}

export class RequestWriter {
  readonly steps: Step[] = [];
  /** How many steps the sequence will have, with those that look at the outputs and those that clean up. */
  cost = 0;
  /** One struct serves all the calls that take one in the same position. */
  private readonly structs = new Map<string, Ref>();

  constructor(
    private readonly spec: ApiSpec,
    private readonly firstId = 0,
  ) {}

  private get nextId(): number {
    return this.firstId + this.steps.length;
  }

  private blank(op: string): Ref {
    this.cost += this.spec.get(op).contract.yields[0]?.destructor ? 2 : 1;
    const id = this.nextId;
    this.steps.push({ id, op, args: [] });
    return { step: id };
  }

  private set(subject: Ref, setters: readonly PlainFunction[], values: readonly Given[]): void {
    const left = [...values];
    for (const method of setters) this.write({ method, subject, args: left.splice(0, method.inputs.length) });
  }

  private argument(
    { method, subject }: Request,
    port: Passing,
    index: number,
    values: readonly Given[],
  ): Arg | undefined {
    const [first] = values;
    const [role, type] = [method.callable.contract.roles[index], method.callable.params[index]?.type];
    switch (port.kind) {
      case 'subject':
        return subject && refTo(subject);
      case 'fixed':
        return port.arg;
      case 'length':
        return undefined;
      case 'room': {
        const size = Math.max(1, countOf(operandOf(first)));
        return role?.kind === 'array'
          ? { kind: 'array', items: upTo(size).map(() => number(0)) }
          : { kind: 'space', size };
      }
      case 'array': {
        const element = type && pointee(type);
        const isFlat = element?.kind !== 'record';
        // C has no empty array.
        const blank = port.inputs
          .flatMap((input) => (input.sort === 'list' ? input.columns : []))
          .map(({ sort }) => (sort === 'text' ? '' : 0n));
        const given = rowsOf(operandOf(first));
        const rows = (given.length > 0 ? given : [blank]).map((row) => row.map(literalOf));
        return { kind: 'array', items: isFlat ? rows.flat() : rows.map((items) => ({ kind: 'array', items })) };
      }
      case 'receiver':
        return refTo(this.blank(port.maker));
      case 'vector': {
        const vector = this.blank(port.maker);
        for (const row of rowsOf(operandOf(first))) this.set(vector, port.setters, row);
        return refTo(vector);
      }
      case 'struct': {
        const struct = this.structs.get(`${port.maker} ${index}`) ?? this.blank(port.maker);
        this.structs.set(`${port.maker} ${index}`, struct);
        this.set(struct, port.setters, values);
        return refTo(struct);
      }
      default: {
        if (typeof first === 'object' || first === undefined) return isPeer(first) ? refTo(first) : undefined;
        const isOption = role?.kind === 'number' && port.inputs.some((input) => 'options' in input && input.options);
        const constant = isOption ? role.constants.find(({ value }) => value === Number(first)) : undefined;
        return constant ? { kind: 'constant', names: [constant.name] } : literalOf(first);
      }
    }
  }

  write(request: Request): Step {
    const { method, repeat } = request;
    const left = [...request.args];
    const values = method.ports.map(({ inputs }) => left.splice(0, inputs.length));
    const given = method.ports.map((port, index) => this.argument(request, port, index, values[index] ?? []));
    const args = method.ports.map((port, index): Arg => {
      if (port.kind !== 'length') return given[index] ?? { kind: 'null' };
      const measured = operandOf(values[port.of]?.[0]) ?? 0n;
      const length = typeof measured === 'bigint' ? Number(measured) : measured.length;
      return asLength(method.callable.params[index]?.type.kind === 'pointer', number(length));
    });
    const call = { id: this.nextId, op: method.callable.name, args, ...(repeat && { repeat }) };
    const step = withRoom(this.spec, call, this.steps);
    this.steps.push(step);
    this.cost += 1 + method.upkeep;
    return step;
  }

  /** Takes back the steps of `attempt` unless it gives true. */
  tentatively(attempt: () => boolean): boolean {
    const [{ length }, cost] = [this.steps, this.cost];
    if (attempt()) return true;
    this.steps.length = length;
    this.cost = cost;
    for (const [key, { step }] of this.structs) if (step >= this.nextId) this.structs.delete(key);
    return false;
  }
}
