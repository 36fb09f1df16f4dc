// The sequence that lifting builds from a program's calls.
import { Lifetimes } from '../../../../program/lifetimes.js';
import type { Callable, ApiSpec } from '../../../../program/api-spec.js';
import { constructorName } from '../../../../program/operation.js';
import { type Arg, NULL, number, type Ref, refTo, type Step, text } from '../../../../program/sequence.js';
import { FILE_NAMES, isValidStep } from '../../../../program/validate.js';
import { withObservedUse } from './observed-use.js';
import { argumentFor, plain, type Struct, type VariableValue } from './values.js';

/** Thrown for a statement that the sequence form cannot express. */
export class Unliftable extends Error {}

export function need<T>(value: T | undefined): T {
  if (value === undefined) throw new Unliftable();
  return value;
}

/** A longer program would make a test that is too long to read. */
const LONGEST = 44;

/** The steps of a program that is being lifted. Each is valid under the contracts, or it is not added. */
export class LiftedSteps {
  readonly steps: Step[] = [];
  readonly variables = new Map<string, VariableValue>();
  private readonly lifetimes: Lifetimes;
  private readonly paths: string[] = [];

  /** If the program `ranCleanly`, a NULL that it passes is taken to be allowed there. */
  constructor(
    public spec: ApiSpec,
    private readonly ranCleanly: boolean,
  ) {
    this.lifetimes = new Lifetimes(spec);
  }

  private add(op: string, args: readonly Arg[]): Ref {
    const step = { id: this.steps.length, op, args };
    const spec = this.ranCleanly && args.includes(NULL) ? withObservedUse(this.spec, [step]) : this.spec;
    if (this.steps.length >= LONGEST || !isValidStep(spec, this.lifetimes, this.steps, step)) throw new Unliftable();
    this.spec = spec;
    this.steps.push(step);
    this.lifetimes.apply(step);
    return { step: step.id };
  }

  /** Constructs the struct if that is still to do, and writes the fields that have changed. */
  private settled(struct: Struct): Ref {
    const { record, fields, changed } = struct;
    struct.made ??= this.add(constructorName(record.name), []);
    const writers = this.spec.callables.filter(
      ({ operation }) => operation.kind === 'write' && operation.record.name === record?.name,
    );
    const isZero = (name: string): boolean => {
      const value = fields.get(name);
      return value?.kind === 'plain' && (value.arg === NULL || this.spec.valueOf(value.arg) === 0);
    };
    const open = new Set(
      [...changed].filter((name) => !isZero(name) || this.steps.length > (struct.made?.step ?? 0) + 1),
    );
    changed.clear();
    for (const writer of writers) {
      const names = writer.params.slice(1).map(({ name }) => name);
      if (!names.some((name) => open.has(name))) continue;
      for (const name of names) open.delete(name);
      this.call(writer, [plain(refTo(struct.made)), ...names.map((name) => fields.get(name) ?? plain(number(0)))]);
    }
    return need([...open].every(isZero) ? struct.made : undefined);
  }

  private argument({ contract, params }: Callable, index: number, value: VariableValue): Arg {
    const [role, { type }] = [need(contract.roles[index]), need(params[index])];
    const target = value.kind === 'address' ? value.of : value;
    if (target.kind === 'struct') return role.kind === 'object' ? refTo(this.settled(target)) : need<Arg>(undefined);
    const arg = need(argumentFor(role, type, value, (each) => this.spec.valueOf(each)));
    if (role.kind !== 'bytes' || role.style !== 'path' || arg.kind !== 'text') return arg;
    if (!this.paths.includes(arg.text)) this.paths.push(arg.text);
    return text(need(FILE_NAMES.slice(0, 2)[this.paths.indexOf(arg.text)]));
  }

  call(callable: Callable, values: readonly VariableValue[]): VariableValue {
    const args = values.map((value, index) => this.argument(callable, index, value));
    const { step } = this.add(callable.name, args);
    values.forEach((value, arg) => {
      const written = refTo({ step, arg });
      if (value.kind === 'buffer' && args[arg]?.kind === 'space') value.content = written;
      if (value.kind === 'address' && args[arg]?.kind === 'cell') this.variables.set(value.name, plain(written));
    });
    return plain(refTo({ step }));
  }
}
