// A contract says how to call one operation validly, and what it promises in return.
import type { Constant, Param, Place } from './api.js';
import { binary, type Claim, type Expression, literal, numbersIn, partsOf } from './expression.js';
import type { Conversion } from './format.js';
import type { Ground } from './ground.js';
import type { Script } from './sequence.js';

/** Objects of this type are blocks of plain memory: strings and the like that a call hands over. */
export const MEMORY = 'memory';

export interface NumberRole {
  readonly kind: 'number';
  readonly style: 'any' | 'truth' | 'character' | 'index' | 'size' | 'descriptor';
  readonly constants: readonly Constant[];
  /** The constants are flags, which can be joined. */
  readonly combines: boolean;
  /** Settings of bit fields, which can be joined to one of the constants. */
  readonly fields?: readonly Constant[];
  /** Those of the constants and fields that an aimed search prefers. */
  readonly favoured?: readonly Constant[];
  readonly samples: readonly number[];
  /** Only the constants will do. */
  readonly isClosed?: boolean;
}

export interface BytesRole {
  readonly kind: 'bytes';
  /** `data` comes with a length and may hold zeros. The others are C strings. */
  readonly style: 'data' | 'text' | 'path' | 'mode' | 'format';
  readonly samples: readonly string[];
  /** The call reads this many bytes, whatever it is told. */
  readonly least?: number;
  /** For a printf format: the type of each argument after it. */
  readonly conversions?: readonly Conversion[];
  /** Only the samples will do. */
  readonly isClosed?: boolean;
}

export interface ObjectRole {
  readonly kind: 'object';
  readonly type: string;
  readonly effect: 'uses' | 'initialises' | 'destroys' | 'transfers';
  /** The position that takes a transferred object. */
  readonly holder?: number;
  /** Where one type has several kinds: the destructor of the kind that is wanted. */
  readonly family?: string;
  /** The position of the object that must hold this one. */
  readonly memberOf?: number;
  /** One of these functions must have been called on it. */
  readonly preparedBy?: readonly string[];
  /** The address of the handle is passed. */
  readonly indirect?: boolean;
  /** An array is passed, which holds the handle this many times. */
  readonly times?: number;
  /** What was got from this object, or from the one that it is part of, is not to be used after the call. */
  readonly invalidates?: boolean;
  /** Why it is meant to outlive the call. Later steps then use it even if it was freed, so that the bug shows. */
  readonly survives?: string;
  /** The call takes a reference to it, so it must be released once more. */
  readonly retains?: boolean;
  readonly finishes?: Finishing;
}

/** After the call, the `precluded` functions crash on the object, until one of `resets` is called. */
export interface Finishing {
  readonly precluded: readonly string[];
  readonly resets: readonly string[];
  /** Only when this holds of the call's result. */
  readonly when?: Expression;
}

/** What a parameter is for, which decides the values that it is given. */
export type Role =
  | NumberRole
  | BytesRole
  | ObjectRole
  /** The length of the buffer at `of`, in units of the argument at `unit` if there is one. May be passed by address. */
  | { readonly kind: 'length'; readonly of: number; readonly unit?: number }
  | { readonly kind: 'unit' }
  /** `size` is the room to give when no length goes with it. */
  | { readonly kind: 'output'; readonly size?: number }
  | { readonly kind: 'array'; readonly size?: number }
  | { readonly kind: 'cell' }
  /** With `keepsToFirst`, the other scripts are seldom used. */
  | { readonly kind: 'callback'; readonly scripts: readonly Script[]; readonly keepsToFirst?: boolean }
  /** A pointer that is always NULL, such as the caller's own that is handed to a callback. */
  | { readonly kind: 'context' };

/** An object that a call makes or finds. */
export interface Yield {
  /** RESULT, or the parameter that receives it. */
  readonly position: number;
  readonly type: string;
  /** An `unknown` one is destroyed last, and only if it is still a block of the heap by then. */
  readonly ownership: 'owned' | 'borrowed' | 'unknown';
  readonly destructor?: string;
}

export interface Evidence {
  /** A parameter's name, `result`, or `call`. A later claim on the same subject and topic replaces an earlier one. */
  readonly subject: string;
  readonly topic: string;
  readonly claim: string;
  readonly source: 'type' | 'name' | 'docs' | 'code' | 'tests' | 'experiment' | 'user' | 'model';
  readonly detail?: string;
}

/** One sentence of the library's documentation. */
export interface Quote extends Place {
  readonly text: string;
  /** What its tag says that it is about: a parameter's name, `result`, `retval` or `precondition`. */
  readonly about?: string;
  /** It is about this function alone, about several, about another that it compares with this one, or about the whole library. */
  readonly scope: 'own' | 'shared' | 'mention' | 'general';
}

/** A documented condition on the arguments, outside which the docs promise nothing. */
export interface Limit {
  readonly condition: Expression;
  readonly quote: Quote;
}

/** The buffer at `buffer` needs its size once for each of something that the object at `object` was made with. */
export interface SizeFactor {
  readonly buffer: number;
  readonly object: number;
  /** The functions that set that number, each with the position at which it takes it. */
  readonly setBy: readonly { readonly name: string; readonly index: number }[];
}

/** A postcondition, which the harness judges after every call. */
export interface Guarantee extends Claim {
  readonly ground: Ground;
  /** The kind of promise. A finding is named after this, so that rewording a sentence does not rename it. */
  readonly topic: string;
  readonly quote?: Quote;
  /** What it rests on where there is no sentence to quote. */
  readonly basis?: string;
  /** A model or an agent wrote it. */
  readonly isProposed?: boolean;
  /** Why a proposed one does not count as documented. Its violation is then doubtful, and no test asserts it. */
  readonly doubt?: string;
}

/** A relation that a model or an agent proposed. It stands in the contract of its first function. */
interface ProposedRelation {
  readonly relation: string;
  readonly functions: readonly string[];
  readonly quote?: Quote;
  readonly doubt?: string;
}

/** A relation that an experiment found to hold. It stands in the contract of its first function. */
export interface FoundLaw {
  readonly relation: string;
  readonly functions: readonly string[];
  /** Which form of the relation it is, in that relation's own notation. */
  readonly variant?: string;
  /** The functions that were found to tell the two sides of the law apart by design, as a version number does. */
  readonly except?: readonly string[];
}

export interface Contract {
  readonly roles: readonly Role[];
  /** The parameters that may be NULL. */
  readonly nullable: readonly number[];
  /** Those of them with which calls get further if they are NULL. */
  readonly usuallyNull?: readonly number[];
  readonly requires: readonly Expression[];
  readonly limits: readonly Limit[];
  /** The bounds past which a call crashed or hung. The generator keeps to them, but they excuse nothing. */
  readonly safeRanges?: readonly Expression[];
  readonly sizeFactors?: readonly SizeFactor[];
  /** The claims that the user has struck out, as they are printed. */
  readonly dropped: readonly string[];
  readonly ensures: readonly Guarantee[];
  readonly relations?: readonly ProposedRelation[];
  readonly laws?: readonly FoundLaw[];
  /** When the call did what was asked. Absent if nothing tells. */
  readonly success?: Expression;
  /** When it reported failure. */
  readonly failure?: Expression;
  readonly docs: readonly Quote[];
  /** The parameters for which NULL is meant to work. One that is not also `nullable` crashed with it. */
  readonly acceptsNull: readonly number[];
  readonly yields: readonly Yield[];
  /** The result with which an initialiser reports success. */
  readonly succeeds?: number;
  /** Names for the values of the result. */
  readonly resultNames: readonly Constant[];
  /** The pointers that it gives are not terminated strings, so they must not be read. */
  readonly unterminated?: boolean;
  /** It reports on an object without changing it. */
  readonly observes?: boolean;
  /** Why it is never called. */
  readonly unusable?: string;
  readonly evidence: readonly Evidence[];
}

/** By the operation's name. */
export type Contracts = Readonly<Record<string, Contract>>;

export const isPathRole = (role: Role | undefined): boolean => role?.kind === 'bytes' && role.style === 'path';
export const takesPath = ({ roles }: Contract): boolean => roles.some(isPathRole);

/** The position of the parameter that gives the length of the buffer at `buffer`, or -1. */
export const lengthPosition = ({ roles }: Contract, buffer: number | undefined): number =>
  roles.findIndex((role) => role.kind === 'length' && role.of === buffer);

/** Reads `capacity(buffer) >= size`, either way round. The generator gives such a buffer exactly that size. */
export function sizeDemand(condition: Expression): { buffer: number; size: Expression } | undefined {
  if (condition.kind !== 'binary' || (condition.operator !== '>=' && condition.operator !== '<=')) return undefined;
  const { left, right } = condition;
  const [larger, size] = condition.operator === '>=' ? [left, right] : [right, left];
  return larger.kind === 'capacity' ? { buffer: larger.index, size } : undefined;
}

/** The contract with `change` made, and `evidence` in place of any earlier on the same subject and topic. */
export function noted(contract: Contract, evidence: Evidence, change: Partial<Contract> = {}): Contract {
  const others = contract.evidence.filter(
    ({ subject, topic }) => subject !== evidence.subject || topic !== evidence.topic,
  );
  return { ...contract, ...change, evidence: [...others, evidence] };
}

/** What the lengths must satisfy. `byAddress` says whether the parameter at an index is a pointer. */
export function lengthConditions(roles: readonly Role[], byAddress: (index: number) => boolean): Expression[] {
  return roles.flatMap((role, index) => {
    if (role.kind !== 'length') return [];
    const length: Expression = { kind: byAddress(index) ? 'content' : 'param', index };
    const total = role.unit === undefined ? length : binary({ kind: 'param', index: role.unit }, '*', length);
    return [binary(binary(length, '>=', literal(0)), '&&', binary(total, '<=', { kind: 'capacity', index: role.of }))];
  });
}

/**
 * Lower limits for positions and sizes. Conditions use signed integers, so a negative or wrapped value would pass an
 * upper limit.
 */
export function signConditions(
  requires: readonly Expression[],
  roles: readonly Role[],
  params: readonly Param[],
): Expression[] {
  const limited = new Set(requires.flatMap(partsOf).flatMap((part) => (part.kind === 'param' ? [part.index] : [])));
  return params.flatMap(({ type }, index) => {
    const role = roles[index];
    const allowsNegatives = requires.flatMap(numbersIn).some((value) => value < 0);
    const isNatural =
      type.kind === 'int' &&
      role?.kind === 'number' &&
      (type.signed ? role.style === 'index' && !allowsNegatives : type.bytes === 8);
    return isNatural && limited.has(index) ? [binary({ kind: 'param', index }, '>=', literal(0))] : [];
  });
}
