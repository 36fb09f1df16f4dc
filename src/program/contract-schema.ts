// Checks contracts that come from another process.
import { z } from 'zod';
import type { Contracts, Role } from './contract.js';
import { BUILTINS, type Builtin, type Expression, PRECEDENCE } from './expression.js';
import { FORMATTED } from './format.js';
import { GROUNDS } from './ground.js';
import { SCRIPTS } from './sequence.js';
import { kind, numeral, real, refSchema } from './stored-steps.js';

const [text, index] = [z.string(), z.int()];
const [texts, maybe, isSo] = [z.array(text), index.optional(), z.boolean().optional()];
const constants = z.array(z.object({ name: text, value: real }));

const expression: z.ZodType<Expression> = z.lazy(() =>
  z.discriminatedUnion('kind', [
    kind('number', { ...numeral, name: text.optional() }),
    kind('text', { text }),
    kind('param', { index }),
    kind('content', { index }),
    kind('capacity', { index }),
    kind('value', { ref: refSchema }),
    kind('old', { operand: expression }),
    kind('not', { operand: expression }),
    kind('call', { op: text, args: z.array(expression) }),
    kind('builtin', { name: z.enum(Object.keys(BUILTINS) as Builtin[]), args: z.array(expression) }),
    kind('binary', { operator: z.enum(PRECEDENCE.flat()), left: expression, right: expression }),
  ]),
);
export const claimSchema = z.object({ given: expression, holds: expression });

const role: z.ZodType<Role> = z.discriminatedUnion('kind', [
  kind('number', {
    style: z.enum(['any', 'truth', 'character', 'index', 'size', 'descriptor']),
    ...{ constants, combines: z.boolean(), samples: z.array(real), isClosed: isSo },
    ...{ fields: constants.optional(), favoured: constants.optional() },
  }),
  kind('bytes', {
    style: z.enum(['data', 'text', 'path', 'mode', 'format']),
    ...{ samples: texts, least: maybe, conversions: z.array(z.enum(FORMATTED)).optional(), isClosed: isSo },
  }),
  kind('object', {
    effect: z.enum(['uses', 'initialises', 'destroys', 'transfers']),
    ...{ type: text, holder: maybe, family: text.optional(), memberOf: maybe, preparedBy: texts.optional() },
    ...{ indirect: isSo, times: maybe, invalidates: isSo, survives: text.optional(), retains: isSo },
    finishes: z.object({ precluded: texts, resets: texts, when: expression.optional() }).optional(),
  }),
  kind('length', { of: index, unit: maybe }),
  kind('output', { size: maybe }),
  kind('array', { size: maybe }),
  kind('callback', { scripts: z.array(z.enum(SCRIPTS)), keepsToFirst: isSo }),
  kind('unit', {}),
  kind('cell', {}),
  kind('context', {}),
]);

const quote = z.object({
  ...{ file: text, line: index, text, about: text.optional() },
  scope: z.enum(['own', 'shared', 'mention', 'general']),
});
const backing = { quote: quote.optional(), doubt: text.optional() };

export const contractsSchema: z.ZodType<Contracts> = z.record(
  text,
  z.object({
    roles: z.array(role),
    ...{ nullable: z.array(index), acceptsNull: z.array(index), requires: z.array(expression), dropped: texts },
    limits: z.array(z.object({ condition: expression, quote })),
    usuallyNull: z.array(index).optional(),
    safeRanges: z.array(expression).optional(),
    sizeFactors: z
      .array(z.object({ buffer: index, object: index, setBy: z.array(z.object({ name: text, index })) }))
      .optional(),
    ensures: z.array(
      claimSchema.extend({
        ...backing,
        ground: z.enum(GROUNDS),
        topic: text,
        basis: text.optional(),
        isProposed: isSo,
      }),
    ),
    relations: z.array(z.object({ ...backing, relation: text, functions: texts })).optional(),
    laws: z
      .array(z.object({ relation: text, functions: texts, variant: text.optional(), except: texts.optional() }))
      .optional(),
    ...{ success: expression.optional(), failure: expression.optional(), docs: z.array(quote) },
    yields: z.array(
      z.object({
        position: index,
        type: text,
        ownership: z.enum(['owned', 'borrowed', 'unknown']),
        destructor: text.optional(),
      }),
    ),
    ...{
      succeeds: real.optional(),
      resultNames: constants,
      unterminated: isSo,
      observes: isSo,
      unusable: text.optional(),
    },
    evidence: z.array(
      z.object({
        ...{ subject: text, topic: text, claim: text, detail: text.optional() },
        source: z.enum(['type', 'name', 'docs', 'code', 'tests', 'experiment', 'user', 'model']),
      }),
    ),
  }),
);
