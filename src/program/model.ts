import type { Api, ApiClass, Param } from './api.js';
import { type Contract, type Contracts, lengthConditions, signConditions } from './contract.js';
import { evaluate } from './evaluate.js';
import type { Expression, Leaf } from './expression.js';
import { type Operation, operationsOf } from './operation.js';
import { type Arg, lengthOf, type Step } from './sequence.js';

/** An operation together with how to call it. */
export interface Callable {
  readonly name: string;
  readonly params: readonly Param[];
  readonly operation: Operation;
  readonly contract: Contract;
  /** Everything that must hold of the arguments. */
  readonly conditions: readonly Expression[];
}

const knownConstants = new WeakMap<Api, ReadonlyMap<string, number>>();

export function constantValues(api: Api): ReadonlyMap<string, number> {
  const values =
    knownConstants.get(api) ??
    new Map(api.constants.flatMap(({ members }) => members.map(({ name, value }) => [name, value])));
  knownConstants.set(api, values);
  return values;
}

/** Learning changes one contract at a time, so the others' callables are kept. */
const knownCallables = new WeakMap<Contract, Callable>();

function callableOf(operation: Operation, contract: Contract): Callable {
  const known = knownCallables.get(contract);
  if (known?.operation === operation) return known;
  const { name, params } = operation;
  const lengths = lengthConditions(contract.roles, (index) => params[index]?.type.kind === 'pointer');
  const conditions = [...lengths, ...contract.requires, ...signConditions(contract, params)];
  const callable = { name, params, operation, contract, conditions };
  knownCallables.set(contract, callable);
  return callable;
}

/** An API and its contracts, indexed. It does not change: learning makes a new one. */
export class Model {
  readonly callables: readonly Callable[];
  readonly constants: ReadonlyMap<string, number>;
  /** Struct types that need a call before they can be used. */
  readonly initialised: ReadonlySet<string>;
  private readonly classes: ReadonlyMap<string, ApiClass>;
  private readonly byName: ReadonlyMap<string, Callable>;

  constructor(
    readonly api: Api,
    readonly contracts: Contracts,
    private readonly operations: readonly Operation[] = operationsOf(api),
  ) {
    this.callables = operations.flatMap((operation) => {
      const contract = Object.hasOwn(contracts, operation.name) ? contracts[operation.name] : undefined;
      return contract ? callableOf(operation, contract) : [];
    });
    this.byName = new Map(this.callables.map((callable) => [callable.name, callable]));
    this.constants = constantValues(api);
    this.classes = new Map(api.cpp?.classes.map((each) => [each.name, each]));
    const roles = this.callables.flatMap(({ contract }) => contract.roles);
    this.initialised = new Set(
      roles.flatMap((role) => (role.kind === 'object' && role.effect === 'initialises' ? [role.type] : [])),
    );
  }

  with(changes: Contracts): Model {
    return new Model(this.api, { ...this.contracts, ...changes }, this.operations);
  }

  basesOf(type: string): readonly string[] {
    return this.classes.get(type)?.bases ?? [];
  }

  /** Whether an object of `type` will do where `wanted` is asked for. */
  isA(type: string, wanted: string): boolean {
    return type === wanted || (this.classes.get(type)?.bases.includes(wanted) ?? false);
  }

  isRecorder(type: string | undefined): boolean {
    return this.classes.get(type ?? '')?.isRecorder === true;
  }

  find(name: string): Callable | undefined {
    return this.byName.get(name);
  }

  get(name: string): Callable {
    const callable = this.byName.get(name);
    if (!callable) throw new Error(`No operation is named ${name}`);
    return callable;
  }

  /** The value of a number or of named constants. */
  valueOf(arg: Arg | undefined, constants = this.constants): number | undefined {
    if (arg?.kind === 'number') return arg.value;
    if (arg?.kind !== 'constant') return undefined;
    if (arg.names.length === 1) return constants.get(arg.names[0] ?? '');
    return Number(arg.names.reduce((bits, name) => bits | BigInt(constants.get(name) ?? 0), 0n));
  }

  /** False if the step's literal arguments already break a condition. The harness checks the rest. */
  satisfies({ op, args }: Pick<Step, 'op' | 'args'>): boolean {
    const { conditions } = this.get(op);
    if (conditions.length === 0) return true;
    const read = ({ kind, index }: Leaf): number | undefined => {
      const arg = args[index];
      if (kind === 'capacity') return lengthOf(arg);
      if (arg?.kind === 'null') return 0;
      if (kind === 'content') return arg?.kind === 'cell' ? this.valueOf(arg.initial) : undefined;
      return arg?.kind === 'ref' || arg?.kind === 'rest' ? undefined : (this.valueOf(arg) ?? 1);
    };
    return conditions.every((condition) => evaluate(condition, read) !== 0n);
  }
}
