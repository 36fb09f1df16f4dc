// Indexes the operations that can be generated, by the types of object that they make and take.
import type { Contract, ObjectRole } from '../program/contract.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';
import { isPipeOperation } from '../program/pipes.js';

export const objectRoles = ({ contract }: Callable): ObjectRole[] =>
  contract.roles.filter((role) => role.kind === 'object');

const needs = new WeakMap<Contract, string[]>();
const catalogues = new WeakMap<ApiSpec, Catalogue>();

/** Gives one catalogue for each spec, so that its cached lists are shared. */
export function catalogueOf(spec: ApiSpec): Catalogue {
  const catalogue = catalogues.get(spec) ?? new Catalogue(spec);
  catalogues.set(spec, catalogue);
  return catalogue;
}

export class Catalogue {
  /** The library's functions for which every object can be made. */
  readonly functions: readonly Callable[];
  /** The functions that set an allocator for the whole library. */
  readonly hookSetters: readonly Callable[];
  private readonly usable: readonly Callable[];
  /** How many calls deep the making of each type goes. */
  private readonly depths = new Map<string, number>();
  private readonly names: ReadonlyMap<string, Callable>;
  private readonly lists = new Map<string, readonly Callable[]>();

  constructor(readonly spec: ApiSpec) {
    const allowed = spec.callables.filter(
      ({ name, contract }) => contract.unusable === undefined && !isPipeOperation(name),
    );
    for (let depth = 0, grew = true; grew; depth++) {
      const made = allowed
        .filter((callable) => this.depthOf(callable) <= depth)
        .flatMap((callable) => this.typesMadeBy(callable));
      const added = made.filter((type) => !this.depths.has(type));
      for (const type of added) this.depths.set(type, depth + 1);
      grew = added.length > 0;
    }
    this.usable = allowed.filter((callable) => this.missingType(callable) === undefined);
    this.functions = this.usable.filter(({ operation }) => operation.kind === 'call');
    this.names = new Map(this.functions.map((callable) => [callable.name, callable]));
    const allocates = ({ contract }: Callable): boolean =>
      contract.roles.some((role) => role.kind === 'callback' && role.scripts[0] === 'allocate');
    const tables = this.usable
      .filter(allocates)
      .flatMap(({ operation }) => (operation.kind === 'write' ? [operation.record.name] : []));
    this.hookSetters = this.functions.filter(
      (callable) =>
        callable.contract.yields.length === 0 &&
        (objectRoles(callable).length === 0
          ? allocates(callable)
          : objectRoles(callable).every(({ type }) => tables.includes(type))),
    );
  }

  private typesMadeBy({ operation, contract }: Callable): string[] {
    return contract.yields
      .map(({ type }) => type)
      .filter((type) => operation.kind !== 'construct' || !this.spec.initialised.has(type))
      .flatMap((type) => [type, ...this.spec.basesOf(type)]);
  }

  private needed({ contract }: Callable): string[] {
    const types =
      needs.get(contract) ??
      contract.roles.flatMap((role, index) =>
        role.kind === 'object' && role.effect !== 'initialises' && !contract.nullable.includes(index)
          ? [role.type]
          : [],
      );
    needs.set(contract, types);
    return types;
  }

  depthOf(callable: Callable): number {
    return this.needed(callable).reduce(
      (most, type) => Math.max(most, this.depths.get(type) ?? Number.POSITIVE_INFINITY),
      0,
    );
  }

  usableNamed(name: string): Callable | undefined {
    return this.names.get(name);
  }

  canMake(type: string): boolean {
    return this.depths.has(type);
  }

  /** A type that the operation needs and that nothing makes. */
  missingType(callable: Callable): string | undefined {
    return this.needed(callable).find((type) => !this.depths.has(type));
  }

  private list(key: string, test: (callable: Callable) => boolean): readonly Callable[] {
    const found = this.lists.get(key) ?? this.usable.filter(test);
    this.lists.set(key, found);
    return found;
  }

  /**
   * The operations that make an object for a role. With `direct`, only those that need the fewest calls before them.
   */
  producers({ type, family, effect }: ObjectRole, direct: boolean): readonly Callable[] {
    const mustOwn = effect === 'destroys' || effect === 'transfers';
    const all = this.list(`make ${type} ${family} ${mustOwn}`, (callable) => {
      const fits = callable.contract.yields.some(
        (made) =>
          this.spec.isA(made.type, type) &&
          (!family || made.destructor === family) &&
          (!mustOwn || made.ownership === 'owned'),
      );
      return fits && this.typesMadeBy(callable).includes(type);
    });
    if (!direct) return all;
    const key = `direct ${type} ${family} ${mustOwn}`;
    const least = this.lists.has(key) ? 0 : Math.min(...all.map((each) => this.depthOf(each)));
    return this.list(key, (callable) => all.includes(callable) && this.depthOf(callable) === least);
  }

  /** The functions that take an object of this type and kind. */
  consumers(type: string, destructor: string | undefined): readonly Callable[] {
    const takes = (role: ObjectRole): boolean =>
      this.spec.isA(type, role.type) && role.effect !== 'initialises' && (!role.family || role.family === destructor);
    return this.list(
      `take ${type} ${destructor}`,
      (callable) => callable.operation.kind === 'call' && objectRoles(callable).some(takes),
    );
  }

  /** The operations that set the fields of a struct, or fill a standard container. */
  writers(type: string): readonly Callable[] {
    return this.list(`write ${type}`, ({ operation }) =>
      operation.kind === 'write'
        ? operation.record.name === type
        : operation.kind === 'helper' &&
          operation.form === 'method' &&
          operation.result.kind === 'void' &&
          operation.params[0]?.type.cpp?.spelling === type,
    );
  }

  /** The functions that take the same parameters and give the same type. */
  siblings(callable: Callable): readonly Callable[] {
    const shape = ({ params, operation }: Callable): string =>
      [operation.result, ...params.map(({ type }) => type)].map(({ spelling }) => spelling).join();
    const key = `like ${callable.name}`;
    const own = this.lists.has(key) ? '' : shape(callable);
    return this.list(
      key,
      (other) =>
        other !== callable &&
        other.operation.kind === 'call' &&
        other.params.length === callable.params.length &&
        shape(other) === own,
    );
  }
}
