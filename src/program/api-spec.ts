import type { Api, ApiClass, Param } from './api.js';
import { type Contract, type Contracts, lengthConditions, signConditions, sizeDemand } from './contract.js';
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
  /** By position: how many elements a buffer must hold, where the conditions say so. */
  readonly sizes: ReadonlyMap<number, Expression>;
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
  const bounds = [...contract.requires, ...(contract.safeRanges ?? [])];
  const conditions = [...lengths, ...bounds, ...signConditions(bounds, contract.roles, params)];
  const demands = contract.requires.flatMap((condition) => sizeDemand(condition) ?? []);
  const sizes = new Map(demands.map(({ buffer, size }) => [buffer, size]));
  const callable = { name, params, operation, contract, conditions, sizes };
  knownCallables.set(contract, callable);
  return callable;
}

const isProperty = ({ operation }: Callable): boolean => operation.kind === 'property';

/** An API and its contracts, indexed. It does not change: learning makes a new one. */
export class ApiSpec {
  /** All but the user's properties, so that nothing which looks for a function to call can pick one. */
  readonly callables: readonly Callable[];
  readonly properties: readonly Callable[];
  private readonly all: readonly Callable[];
  readonly constants: ReadonlyMap<string, number>;
  private readonly classes: ReadonlyMap<string, ApiClass>;
  /** The place of each callable, by its name. */
  private readonly places: ReadonlyMap<string, number>;
  private knownInitialised: ReadonlySet<string> | undefined;

  /** `revision` saves the work of indexing, where only these contracts differ from those of an earlier spec. */
  constructor(
    readonly api: Api,
    readonly contracts: Contracts,
    private readonly operations: readonly Operation[] = operationsOf(api),
    revision?: { readonly of: ApiSpec; readonly changes: Contracts },
  ) {
    this.all =
      (revision && this.revised(revision.of, revision.changes)) ??
      operations.flatMap((operation) => {
        const contract = Object.hasOwn(contracts, operation.name) ? contracts[operation.name] : undefined;
        return contract ? callableOf(operation, contract) : [];
      });
    this.properties = api.properties ? this.all.filter(isProperty) : [];
    this.callables = api.properties ? this.all.filter((each) => !isProperty(each)) : this.all;
    this.places = revision?.of.places ?? new Map(this.all.map(({ name }, place) => [name, place]));
    this.constants = constantValues(api);
    this.classes = revision?.of.classes ?? new Map(api.cpp?.classes.map((each) => [each.name, each]));
  }

  /** Struct types that need a call before they can be used. */
  get initialised(): ReadonlySet<string> {
    this.knownInitialised ??= new Set(
      this.callables
        .flatMap(({ contract }) => contract.roles)
        .flatMap((role) => (role.kind === 'object' && role.effect === 'initialises' ? [role.type] : [])),
    );
    return this.knownInitialised;
  }

  private revised(earlier: ApiSpec, changes: Contracts): Callable[] {
    const callables = [...earlier.all];
    for (const [name, contract] of Object.entries(changes))
      callables[earlier.places.get(name) ?? 0] = callableOf(earlier.get(name).operation, contract);
    return callables;
  }

  with(changes: Contracts): ApiSpec {
    const isRevision =
      this.places.size === this.all.length && Object.keys(changes).every((name) => this.places.has(name));
    return new ApiSpec(
      this.api,
      { ...this.contracts, ...changes },
      this.operations,
      isRevision ? { of: this, changes } : undefined,
    );
  }

  /** The spec with the contracts that `change` gives. Where it gives none, the contract stays. */
  map(change: (callable: Callable) => Contract | undefined): ApiSpec {
    return this.with(Object.fromEntries(this.all.map((each) => [each.name, change(each) ?? each.contract])));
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
    const place = this.places.get(name);
    return place === undefined ? undefined : this.all[place];
  }

  get(name: string): Callable {
    const callable = this.find(name);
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
