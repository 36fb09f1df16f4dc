// Carries the options of one call over to another: from an encoder to its decoder, or from a one-shot call to a stream.
import type { Param } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { lengthPosition, type Role } from '../../program/contract.js';
import { constructorName } from '../../program/operation.js';
import { type Arg, NULL, number, refTo, type Script, type Step, text } from '../../program/sequence.js';
import { need, type RelationTest } from '../relation-test.js';

/** How the options of two calls correspond, where their names do not say. An experiment finds it. */
export interface Matching {
  /** Whether a parameter takes an option of its type that has another name. */
  readonly isByType: boolean;
  /** The value of a number that has no counterpart. */
  readonly spare: number;
}

export const MATCHINGS: readonly [Matching, ...Matching[]] = [
  { isByType: true, spare: 0 },
  ...[32, 1024, 1].map((spare) => ({ isByType: true, spare })),
  ...[0, 1024].map((spare) => ({ isByType: false, spare })),
];

interface Option extends Param {
  readonly role: Role['kind'];
  readonly arg: Arg;
  readonly lengthArg?: Arg;
}

const SPARE_ROOM = 4096;

const isOption = (role: Role): boolean =>
  role.kind === 'number' || role.kind === 'bytes' || (role.kind === 'object' && role.effect === 'uses');

/** The scripts with which a callback passes on what it is given to a pipe. */
export const LISTENING: readonly Script[] = ['collect', 'zero', 'one'];

/** The callback that answers as `script` does, if this one only listens. */
export function withScript(role: Role | undefined, arg: Arg, script: Script | undefined): Arg {
  const listens = arg.kind === 'callback' && LISTENING.includes(arg.script);
  return listens && script && role?.kind === 'callback' && role.scripts.includes(script) ? { ...arg, script } : arg;
}

export class Options {
  /** Whether the work of `keepUsedBy` needed a value that the options do not have, or did without one that they have. */
  isLoose = false;
  private readonly used = new Set<Option>();

  constructor(
    private readonly test: RelationTest,
    private readonly matching: Matching,
    private options: readonly Option[] = [],
  ) {}

  /** Takes in what a step was given, but for the positions that hold its stream and its input. */
  add({ op, args }: Step, ...except: (number | undefined)[]): this {
    const { params, contract } = this.test.spec.get(op);
    const own = params.flatMap((param, index): Option[] => {
      const [role, arg] = [contract.roles[index], args[index]];
      return role && arg && isOption(role) && !except.includes(index)
        ? [{ ...param, role: role.kind, arg, lengthArg: args[lengthPosition(contract, index)] }]
        : [];
    });
    this.options = [...this.options, ...own];
    return this;
  }

  /** Does the work, and forgets the options that none of its calls took. */
  keepUsedBy<T>(work: () => T): T {
    this.used.clear();
    this.isLoose = false;
    const result = work();
    this.isLoose ||= this.used.size < this.options.length;
    this.options = [...this.used];
    return result;
  }

  /** Fills in the options and callbacks that `given` lacks. */
  argsFor(callable: Callable, given: readonly (Arg | undefined)[], script?: Script): (Arg | undefined)[] {
    const { params, contract } = callable;
    const args = params.map((_, index) => given[index]);
    const open = [...contract.roles.entries()].filter(([index, role]) => !args[index] && isOption(role));
    const left = new Set(this.options);
    const match = (isMatch: (option: Option, param: Param) => boolean): void => {
      for (const [index, role] of open) {
        const param = need(params[index]);
        const option = args[index]
          ? undefined
          : [...left].find((each) => each.role === role.kind && isMatch(each, param));
        if (!option) continue;
        left.delete(option);
        this.used.add(option);
        args[index] = option.arg;
        if (lengthPosition(contract, index) >= 0) args[lengthPosition(contract, index)] = option.lengthArg;
      }
    };
    const isSameType = (option: Option, { type }: Param): boolean => option.type.spelling === type.spelling;
    match((option, param) => option.name === param.name && (option.role !== 'object' || isSameType(option, param)));
    match((option, param) => isSameType(option, param) && (this.matching.isByType || option.role === 'object'));
    this.isLoose ||= open.some(([index]) => !args[index]);
    return contract.roles.map((role, index) => args[index] ?? this.spare(callable, role, index, script));
  }

  private spare({ contract }: Callable, role: Role, index: number, script?: Script): Arg | undefined {
    const { test } = this;
    if (role.kind === 'callback') {
      const isHook = !['zero', 'collect', 'feed'].includes(role.scripts[0] ?? '') && contract.nullable.includes(index);
      return isHook ? NULL : withScript(role, { kind: 'callback', script: need(role.scripts[0]) }, script);
    }
    if (role.kind === 'output' && contract.yields.some(({ type }) => test.traits.on(type).length > 0)) {
      this.isLoose = true;
      return { kind: 'space', size: SPARE_ROOM };
    }
    if (role.kind === 'number') {
      const constant = role.constants.find(({ value }) => value === this.matching.spare);
      return constant ? { kind: 'constant', names: [constant.name] } : number(this.matching.spare);
    }
    if (!isOption(role)) return undefined;
    if (role.kind === 'bytes' && role.isClosed) return text(need(role.samples[0]));
    if (contract.acceptsNull.includes(index) && contract.nullable.includes(index)) return NULL;
    if (role.kind === 'object')
      return refTo({ step: test.add(need(test.spec.find(constructorName(role.type))), []).id });
    return role.kind === 'bytes' && role.least ? { kind: 'noise', size: role.least, symbols: 256 } : text('');
  }
}
