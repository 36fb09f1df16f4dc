// Reads preconditions from the docs: limits on arguments, and which of them may be NULL.
import type { Limit, Quote } from '../../program/contract.js';
import { type Expression, not, partsOf } from '../../program/expression.js';
import { ExpressionError, parseCondition } from '../../program/parse-expression.js';
import { identifiersIn } from '../../program/words.js';
import { quotesOf } from './phrases.js';
import type { DocumentedFunction } from './promises.js';

function asCode({ callable, spec }: DocumentedFunction, text: string): Expression | undefined {
  try {
    return /[<>=]/.test(text) ? parseCondition(text.replace(/\.$/, ''), callable, spec) : undefined;
  } catch (error) {
    if (error instanceof ExpressionError) return undefined;
    throw error;
  }
}

function limitIn(reading: DocumentedFunction, { text, about = '' }: Quote): Expression | undefined {
  const { reader } = reading;
  const exactly = (phrase: string): Expression | undefined => {
    const read = reader.read(phrase);
    return read?.isExact ? read.sufficient : undefined;
  };
  const demand =
    /(?:^|[;,:] |(?:^|[;,] )((?:[Tt]he )?\w+),? (?:which )?)(?:must|should|has to|may(?= not)) (not )?(?:be )?([^;]+?)(?:[;(].*|\.)?$/i.exec(
      text.replace(/^.* (\w+, which must )/, '$1'),
    );
  if (demand) {
    const [, subject = about, denial = '', predicate = ''] = demand;
    return (
      exactly(`${subject} is ${denial}${predicate}`) ??
      (denial && predicate === 'empty'
        ? not(exactly(`${subject} is empty`) ?? { kind: 'number', value: 0 })
        : undefined)
    );
  }
  const needed = /^(?:needs|requires) ([^;]+?)(?:;.*|\.)?$/i.exec(text)?.[1];
  if (needed !== undefined) return exactly(needed);
  const forbidden = /\bundefined (?:behaviou?r )?(?:if|when) (.+)|^(?:If|When) (.+?),.* undefined/i.exec(text);
  const breach = forbidden ? reader.read(forbidden[1] ?? forbidden[2] ?? '') : undefined;
  if (breach) return not(breach.sufficient);
  if (about === 'precondition') {
    const denied = /^! ?(\w+\.|this->)?(is_?)?empty(\(\))?\.?$/i.test(text)
      ? 'it'
      : /^(.+) is not empty\.?$/.exec(text)?.[1];
    const empty = denied === undefined ? undefined : exactly(`${denied} is empty`);
    return asCode(reading, text) ?? (empty ? not(empty) : exactly(text));
  }
  // "@param level The level, from 1 to 9."
  const span =
    /(?:^|, |\()((?:from |between |in the range |at (?:most|least) )?[\w.-]+(?: (?:to|and) [\w.-]+?)?)\)?\.?$/.exec(
      text,
    )?.[1];
  return span && /\d.*(-|to|and|\.\.)|^at /.test(span) ? reader.predicate(reader.position(about), span) : undefined;
}

/** What the docs ask of the arguments. NULL is left to the rules for NULL. */
export function limitsOf(reading: DocumentedFunction): Limit[] {
  return quotesOf(reading.callable).flatMap((quote) => {
    const condition = limitIn(reading, quote);
    const isAboutNull = condition && partsOf(condition).some((part) => part.kind === 'number' && part.name === 'NULL');
    return condition && condition.kind !== 'number' && !isAboutNull ? [{ condition, quote }] : [];
  });
}

/** The parameters that the docs allow to be NULL whatever the other arguments are, their own length aside. */
export function nullablesOf({ callable, cases, reader }: DocumentedFunction): (readonly [number, Quote])[] {
  return callable.params.flatMap(({ name, type }, index) => {
    const allows = ({ text, about }: Quote): boolean => {
      if (/\b(not|never|n't|non-?) ?(be )?NULL|NULL (only )?(if|when|unless) (?!\w+ is (0|zero))/i.test(text))
        return false;
      if (about === name) return /\b((may|can) be|or) NULL\b|^NULL (to|for|means)|; NULL (to|for|means)/.test(text);
      return identifiersIn(text).includes(name) && new RegExp(`\\b${name}(,? which)? (may|can) be NULL`).test(text);
    };
    const isTested = ({ condition }: { condition: string }): boolean =>
      partsOf(reader.read(condition)?.sufficient ?? { kind: 'number', value: 0 }).some(
        (part) =>
          part.kind === 'binary' && part.operator === '==' && part.left.kind === 'param' && part.left.index === index,
      );
    const quote =
      type.kind === 'pointer' ? (quotesOf(callable, 'own').find(allows) ?? cases.find(isTested)?.quote) : undefined;
    return quote ? [[index, quote] as const] : [];
  });
}
