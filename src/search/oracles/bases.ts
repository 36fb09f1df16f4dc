// The relations that need sequences of a special form, each with its way to make one.
import type { Step } from '../../program/sequence.js';
import type { MessageLaw } from '../../relations/kinds/write-read.js';
import type { StreamLaw } from '../../relations/streams/laws.js';
import type { Rule } from '../../relations/relation.js';
import type { Generator } from '../generator.js';
import { modelHistory } from '../laws/models/attack.js';
import { numberCase } from '../laws/numbers/cases.js';
import { messageBase } from './message-bases.js';
import type { OracleSet } from './oracle-set.js';
import { streamBase } from './stream-bases.js';

/** The last call of the rule's first member is the anchor. With undefined, an ordinary history is made. */
export type BaseMaker = (rule: Rule, oracles: OracleSet, generator: Generator) => readonly Step[] | undefined;

const STREAM_LAWS = ['streamed', 'one-shot', 'stream-round-trip', 'stream-restart', 'stream-count', 'stream-bound'];
const forStreams: BaseMaker = ({ members: [op = ''], variant }, oracles, generator) =>
  // A running value has no variant, and is tested on ordinary calls too.
  variant === undefined && generator.random.chance(0.5)
    ? undefined
    : streamBase(op, oracles, generator, (JSON.parse(variant ?? '{}') as StreamLaw).settings);

/** By the relation's name. */
export const BASES: Readonly<Partial<Record<string, BaseMaker>>> = {
  ...Object.fromEntries(STREAM_LAWS.map((name) => [name, forStreams])),
  'exact-result': numberCase,
  model: modelHistory,
  'write-read': ({ variant }, { traits }, generator) =>
    variant === undefined ? undefined : messageBase(traits, generator, JSON.parse(variant) as MessageLaw),
};
