// The relations that need sequences of a special form, each with its way to make one.
import type { Step } from '../../program/sequence.js';
import type { Rule } from '../../relations/relation.js';
import type { Generator } from '../generator.js';
import type { OracleSet } from './oracle-set.js';

/** The last call of the rule's first member is the anchor. With undefined, an ordinary history is made. */
export type BaseMaker = (rule: Rule, oracles: OracleSet, generator: Generator) => readonly Step[] | undefined;

/** By the relation's name. */
export const BASES: Readonly<Partial<Record<string, BaseMaker>>> = {};
