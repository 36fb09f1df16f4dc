// The examples in a function's docs that give a call and its result.
import { quotesOf } from '../../contracts/docs/phrases.js';
import { stringsIn } from '../../program/c-source.js';
import type { Quote } from '../../program/contract.js';
import { ownName } from '../../program/cpp-name.js';
import { binary, builtin, type Expression, literal, not } from '../../program/expression.js';
import { exactly } from '../../program/integers.js';
import { text } from '../../program/sequence.js';
import type { ValueSlot } from '../dataflow.js';
import { need, type SlotValue } from '../relation-test.js';
import { isAmount, type ValueFunction } from '../terms/functions.js';
import { equal, type Terms } from '../terms/terms.js';
import { type ValueLaw, valueRelation } from '../terms/value-law.js';

/** Its arguments and result are literals, as the docs write them. */
interface CallExample {
  readonly args: readonly string[];
  readonly result: string;
  readonly quote: Quote;
}

const LITERAL = String.raw`"(?:[^"\\]|\\.)*"|0x[\da-fA-F]+|-?[1-9]\d*|0|true|false`;
const ARROW = '->|=>|→';
/** More words after the result may qualify it, as in "is 2 bytes too long". */
const RESULT = String.raw`\`? ?\`?(${LITERAL})\`?(?=$|[,;)]|\.(?!\d)| and | but )`;

function examplesOf({ name, callable }: ValueFunction): CallExample[] {
  const own = ownName(name).replace(/\W/g, '');
  const call = new RegExp(
    String.raw`\b${own}\(((?:${LITERAL})(?:, ?(?:${LITERAL}))*)\)\`? (?:returns|gives|yields|is|==|${ARROW})${RESULT}`,
    'g',
  );
  const short = new RegExp(String.raw`(?<![\w"] ?)("(?:[^"\\]|\\.)*")\`? ?(?:${ARROW})${RESULT}`, 'g');
  return quotesOf(callable).flatMap((quote) =>
    [...quote.text.matchAll(call), ...(quote.scope === 'own' ? quote.text.matchAll(short) : [])].map(
      ([, args = '', result = '']) => ({ args: args.match(new RegExp(LITERAL, 'g')) ?? [], result, quote }),
    ),
  );
}

const isString = (written: string): boolean => written.startsWith('"');
const isInteger = (written: string): boolean => /^-?\d/.test(written);
const suits = (slot: ValueSlot | undefined, written: string): boolean =>
  isString(written) ? slot?.kind === 'bytes' && /^[ -~]*$/.test(written) : isInteger(written) && isAmount(slot);

function holds(terms: Terms, f: ValueFunction, { args, result }: CallExample): Expression {
  const contentOf = (written: string): string => stringsIn(written)[0] ?? '';
  const inputs = f.ins.map((slot, index): SlotValue => {
    const written = need(args[index]);
    return isString(written) ? terms.bytes(slot, text(contentOf(written))) : terms.integer(slot, BigInt(written));
  });
  if (f.isPredicate) return result === 'true' ? terms.says(f, ...inputs) : not(terms.says(f, ...inputs));
  const made = terms.of(f, ...inputs);
  if (!isString(result)) return equal(made.value, exactly(BigInt(result)));
  const wanted = contentOf(result);
  const isSame = builtin('same_bytes', made.value, { kind: 'text', text: wanted }, literal(wanted.length));
  return binary(equal(terms.lengthOf(made), literal(wanted.length)), '&&', isSame);
}

/** A function gives what its docs show. If none of its examples holds, they are taken to be misread. */
export const docExample = valueRelation(
  'doc-example',
  (functions) =>
    functions.flatMap((f): ValueLaw[] => {
      const examples = examplesOf(f).filter(
        ({ args, result }) =>
          args.length === f.ins.length &&
          args.every((written, index) => suits(f.ins[index], written)) &&
          (f.isPredicate ? /^(?:true|false)$/.test(result) : f.outs.length === 1 && suits(f.outs[0], result)),
      );
      if (examples.length === 0) return [];
      return [
        {
          members: [f],
          takesAny: true,
          statement: `${f.name} gives what the examples in its docs show`,
          support: { basis: 'stated', quotes: [...new Set(examples.map(({ quote }) => quote))].slice(0, 2) },
          claim(terms) {
            const example = need(terms.test.some(examples, 1)[0]);
            terms.test.check(example.result, holds(terms, f, example));
          },
        },
      ];
    }),
  0.1,
);
