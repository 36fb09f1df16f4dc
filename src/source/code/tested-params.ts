// Which parameters a condition tests, and how.
import { isNumber, type Param } from '../../program/api.js';
import type { ParamCheck } from '../../program/code-facts.js';
import { groupBy } from '../../program/lists.js';
import { type KnownFunctions, type CodeTerm, varies } from './summary.js';

export interface TestedParam extends Pick<ParamCheck, 'of' | 'bounds'> {
  readonly index: number;
}

/** `slope` is 1 if the term grows with the parameter, -1 if it shrinks, and 0 if neither is known. */
interface Occurrence {
  readonly index: number;
  readonly slope: number;
  readonly isState?: boolean;
}

/** The slopes of an operator's two operands, taking all values as positive. */
const SLOPES: Readonly<Record<string, readonly [number, number]>> = {
  '+': [1, 1],
  '*': [1, 1],
  '<<': [1, 1],
  '-': [1, -1],
  '/': [1, -1],
  '>>': [1, -1],
};
const BOTH = ['below', 'above'] as const;

const isZero = (term: CodeTerm): boolean => term.kind === 'number' && term.value === 0;
const isTruth = (term: CodeTerm): boolean =>
  term.kind === 'not' || (term.kind === 'binary' && /^(&&|\|\||[<>]=?|[=!]=)$/.test(term.operator));

class ConditionParser {
  constructor(
    private readonly params: readonly Param[],
    private readonly functions: KnownFunctions,
  ) {}

  private isNumeric(index: number): boolean {
    const type = this.params[index]?.type;
    return type !== undefined && isNumber(type);
  }

  private occurrences(term: CodeTerm, slope: number): Occurrence[] {
    if (term.kind === 'param') return [{ index: term.index, slope }];
    if (!('parts' in term)) return [];
    const inner = term.parts.flatMap((part, at) =>
      this.occurrences(part, term.kind === 'binary' ? slope * (SLOPES[term.operator]?.[at] ?? 0) : 0),
    );
    if (term.kind === 'binary' || term.kind === 'not') return inner;
    // A number is tested by a function such as `isdigit`, and only used by `malloc` or as an index.
    const isPredicate =
      term.kind === 'call' &&
      /^(__builtin_|__)?(is|f?l*abs|fpclassify|finite)/.test(this.functions.get(term.key)?.name ?? '');
    return inner.flatMap((each) =>
      this.isNumeric(each.index) ? (isPredicate ? [each] : []) : [{ ...each, isState: true }],
    );
  }

  /** `truth` is the value that the term has for the arguments that are accepted. */
  tested(term: CodeTerm, truth: boolean): TestedParam[] {
    if (term.kind === 'not') return this.tested(term.parts[0], !truth);
    if (term.kind !== 'binary' || !isTruth(term))
      return this.compared(term, truth ? '!=' : '==', { kind: 'number', value: 0 });
    const { operator, parts, isUnsigned } = term;
    const [left, right] = parts;
    if (operator === '&&' || operator === '||') return parts.flatMap((part) => this.tested(part, truth));
    if (isTruth(left) && isZero(right) && /^[=!]=$/.test(operator))
      return this.tested(left, truth === (operator === '!='));
    if (operator === '==' || operator === '!=')
      return this.compared(left, truth === (operator === '==') ? '==' : '!=', right);
    return truth === operator.startsWith('<')
      ? this.compared(left, '<', right, isUnsigned)
      : this.compared(right, '<', left, isUnsigned);
  }

  private compared(left: CodeTerm, relation: '<' | '==' | '!=', right: CodeTerm, isUnsigned = false): TestedParam[] {
    // A comparison with a loop's counter, or with each item in turn, searches and does not refuse.
    const isSearch = varies(left) || varies(right);
    const isPlain = relation !== '<' && [left, right].some(({ kind }) => kind === 'param');
    return [...this.occurrences(left, 1), ...this.occurrences(right, -1)].flatMap(
      ({ index, slope, isState }): TestedParam[] => {
        const type = this.params[index]?.type;
        if (isState || type?.kind === 'record') return [{ index, of: 'state' }];
        if (isSearch || !type) return [];
        if (!isNumber(type)) {
          const isNullTest = isPlain && [left, right].some(isZero);
          // A C++ reference stands as a pointer, and what is compared is the object.
          return type.cpp ? [{ index, of: 'state' }] : [{ index, of: isNullTest ? 'null' : 'value' }];
        }
        if (relation !== '<' || slope === 0)
          return [{ index, of: 'value', ...(isPlain && relation === '==' && { bounds: BOTH }) }];
        // Compared as unsigned, a negative number is a large one.
        const isWrapped = isUnsigned && slope > 0 && type.kind === 'int' && type.signed;
        return [{ index, of: 'value', bounds: isWrapped ? BOTH : [slope > 0 ? 'above' : 'below'] }];
      },
    );
  }
}

/** What a condition that holds for the accepted arguments says of each parameter. */
export function testedBy(accepts: CodeTerm, params: readonly Param[], functions: KnownFunctions): TestedParam[] {
  const all = new ConditionParser(params, functions).tested(accepts, true);
  return [...groupBy(all, ({ index, of }) => `${index} ${of}`).values()].map((same) => {
    const bounds = BOTH.filter((side) => same.some((each) => each.bounds?.includes(side)));
    return { index: same[0].index, of: same[0].of, ...(bounds.length > 0 && { bounds }) };
  });
}
