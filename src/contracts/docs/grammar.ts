// The grammar of documented quantities, conditions and demands. Its words are those of CLAUSE_WORDS in the lexicon.
// A sentence ends with a full stop, and one under a tag opens with `@ name :`.
import {
  allOf,
  anyOf,
  binary,
  type Expression,
  literal,
  NIL,
  not,
  type Operator,
  partsOf,
  TRUE,
} from '../../program/expression.js';
import type { PhraseGrammar, Word } from './parser.js';

/** A predicate speaks of its subject, or of that subject's length, before it is known which that is. */
export const IT: Expression = { kind: 'text', text: 'it' };
export const ITS_LENGTH: Expression = { kind: 'text', text: 'its length' };
export const ELEMENT_SIZE: Expression = { kind: 'text', text: 'size of an element' };
export const OUT_OF_RANGE: Expression = { kind: 'text', text: 'out of range' };

/** What words mean for one function. */
export interface Vocabulary {
  /** `value` (a number or constant), `name` (a parameter), `pointer`, `number`, `object`, `measure`, and two for functions. */
  readonly symbols: PhraseGrammar;
  /** Takes a word that names no parameter, no constant and no other function. */
  readonly prose: (word: Word) => Expression | undefined;
  readonly lengthOf: (subject: Expression) => Expression | undefined;
  readonly resultOf: (called: Expression) => Expression | undefined;
  readonly apply: (subjects: Expression, predicate: Expression) => Expression | undefined;
}

const same = (only: Expression): Expression => only;
const compare = (operator: Operator, bound: Expression, subject = IT): Expression => binary(subject, operator, bound);
const arithmetic = (operator: Operator) => (left: Expression, right: Expression) => binary(left, operator, right);
const span =
  (above: Operator, below: Operator) =>
  (least: Expression, most: Expression): Expression | undefined =>
    least.kind === 'number' && most.kind === 'number' && least.value >= most.value
      ? undefined
      : allOf(compare(above, least), compare(below, most));
const closed = span('>=', '<=');
const holds = (buffer: Expression, size: Expression): Expression => binary(buffer, '>=', size);
const fills = (size: Expression, buffer: Expression): Expression => holds(buffer, size);
export const inBytes = (size: Expression): Expression => binary(size, '/', ELEMENT_SIZE);
const passing = (called: Expression, arg: Expression): Expression =>
  called.kind === 'call' ? { ...called, args: [...called.args, arg] } : called;
const skip = (): Expression => TRUE;
const wordLike =
  (pattern: RegExp) =>
  ({ word }: Word) =>
    pattern.test(word) ? TRUE : undefined;
/** With one of these, what a sentence says may hold only sometimes. */
const HEDGES = 'if|unless|usually|may|but|except|only|while|until|or|otherwise|exclusive|excluding';
const wordUnlike =
  (words: string) =>
  ({ word }: Word) =>
    `|${words}|`.includes(`|${word}|`) ? undefined : TRUE;
/** Under a tag, "negative" opens what such a value means, and is no demand. */
const isNegative = (bound: Expression): boolean =>
  bound.kind === 'binary' && bound.operator === '<' && bound.right === ZERO;
const ZERO = literal(0);
const COMPARISONS = (['<', '<=', '>', '>=', '==', '!='] as const).map(
  (operator) => [`${operator} $amount`, (bound: Expression) => compare(operator, bound)] as const,
);

export const grammarOf = ({ symbols, prose, lengthOf, resultOf, apply }: Vocabulary): PhraseGrammar => ({
  ...symbols,
  parameter: { 'the? $name argument?': same },
  factor: {
    $value: same,
    'the? $number argument?': same,
    '( $sum )': same,
    'as long|large|big as $parameter': lengthOf,
    'strlen ( $name )': lengthOf,
    'the? length of $parameter': lengthOf,
    'the? number of bytes|elements in|of $parameter': lengthOf,
    'the? current? $measure': same,
    'the $object $measure': (_, measure) => measure,
    '$measure ( $name )': same,
    'the? argument|length|result? returned|of? by? $called': resultOf,
  },
  operand: { $name: same, $sum: same },
  opened: { '$callee ( $operand': passing, '$opened , $operand': passing },
  called: { '$opened )': same, $mentioned: same },
  product: {
    $factor: same,
    'twice $factor': (factor) => binary(literal(2), '*', factor),
    '$product * $factor': arithmetic('*'),
    '$product / $factor': arithmetic('/'),
  },
  sum: { $product: same, '$sum + $product': arithmetic('+'), '$sum - $product': arithmetic('-') },
  amount: { '$sum bytes|elements? long?': same },
  ends: {
    'between $sum and $amount': closed,
    'from? $sum to|..|<= $amount': closed,
    'from|between? $value - $value': closed,
    '$sum <= ~singular <= $sum': closed,
    '[ $sum ,|.. $sum ]': closed,
    '[ $sum ,|.. $sum )|[': span('>=', '<'),
    '( $sum ,|.. $sum ]': span('>', '<='),
    'from|between? $sum ( inclusive ) to|and $sum ( exclusive )': span('>=', '<'),
    'from $sum <= ,? but not including ,? $sum': span('>=', '<'),
  },
  range: { 'ranging|ranges? in? the? range? $ends': same, '$range ,? inclusive': same, '$range ( inclusive )': same },
  bound: {
    ...Object.fromEntries(COMPARISONS),
    $range: same,
    '$amount or more|greater|larger|higher': (least) => compare('>=', least),
    '$amount or less|fewer|smaller|lower': (most) => compare('<=', most),
    'the? lesser|smaller|minimum of $sum and $sum': (a, b) =>
      allOf(compare('<=', a), compare('<=', b), anyOf(compare('==', a), compare('==', b))),
    'the? negative': () => compare('<', ZERO),
    'the? positive': () => compare('>', ZERO),
    'the? non-negative argument|number|integer?': () => compare('>=', ZERO),
  },
  quality: {
    'the? argument|number|integer? $bound': same,
    $value: (value) => compare('==', value),
    'the? non-zero': () => compare('!=', ZERO),
    'the? null': () => compare('==', NIL),
    'the? non-null': () => compare('!=', NIL),
    'the? empty': () => compare('==', ZERO, ITS_LENGTH),
    'non-empty|nonempty': () => compare('!=', ZERO, ITS_LENGTH),
    'longer than $amount': (most) => compare('>', most, ITS_LENGTH),
    'no longer than $amount': (most) => compare('<=', most, ITS_LENGTH),
    'shorter than $amount': (least) => compare('<', least, ITS_LENGTH),
    'outside $range': not,
  },
  // "Not 1 or 2" and "a or b and c" can each be taken in two ways, so no pattern matches them.
  either: { $quality: same, '$either ,? or $quality': anyOf },
  single: { $quality: same, 'not $quality': not },
  predicate: {
    $single: same,
    'either? $either': same,
    '$single ,? and|but $single': allOf,
    'out-of-range': () => OUT_OF_RANGE,
  },
  subject: { $parameter: same, $sum: same, 'the? $object': same },
  subjects: { $subject: same, '$subject or $subjects': anyOf, '$subject and $subject': allOf },
  clause: {
    'either|both? $subjects is? $predicate': apply,
    'the? $quality $subject': (quality, subject) => apply(subject, quality),
    '$subject of $quality': apply,
  },
  both: { $clause: same, '$both ,? and $clause': allOf },
  clauses: { $clause: same, '$clauses ,|or or? if? $clause': anyOf },
  condition: { $both: same, $clauses: same },
  premise: { '$condition .': same },
  // An alternative that is not read must be a clause of its own, unlike the "2" in "is not 1 or 2".
  unread: { '~aside ~aside ~aside*': skip, 'if ~aside ~aside*': skip },
  partPremise: { '$clauses ,? or ~unread .': same, '~unread ,? or if? $clauses .': same },
  duty: { 'must always? is? $predicate': same, 'must-not is? $either': not },
  demand: { '$subjects ,? which? $duty': apply, '$demand ,? and $demand': allOf },

  any: skip,
  sure: wordUnlike(HEDGES),
  aside: (word) => wordUnlike(`${HEDGES}|and|nor|empty|non-zero|positive|negative`)(word) && prose(word),
  deed: (word) => wordUnlike(`${HEDGES}|and|not|than|with|for|from|at|to|without|before|after`)(word) && prose(word),
  gerund: wordLike(/^(\w+ing|call|behaviou?r|result|it)$/),
  plain: wordUnlike(`${HEDGES}|not|must-not|returns`),
  modifier: wordLike(new RegExp(`^(?!(${HEDGES}|of|to|in|for|that|which|not|default)$)[a-z]`)),
  singular: wordLike(new RegExp(`^(?!(${HEDGES}|not|default|must)$)[a-z].*([^s]|ss)$`)),
  unit: wordLike(/^(?!is$)[a-z]+s$|^(percent|%|[kmc][gm])$/),
  opening: { '~sure* ,|:|(|that|and': skip, '~any* ;': skip },
  closing: { '.': skip, '; ~any* .': skip, ',|(|)|and|otherwise|including ~sure* .': skip },

  // "A weight between 1 and 40", "the slot (0-9)". In "the number of values between 1 and 40" the number has no bound.
  ordering: {
    '$predicate ~unit?': (bound) =>
      partsOf(bound).some((part) => part.kind === 'binary' && /^[<>]/.test(part.operator)) ? bound : undefined,
  },
  fixed: { $ordering: (bound) => (partsOf(bound).some(({ kind }) => kind === 'param') ? undefined : bound) },
  description: {
    'always? $ordering ~closing': same,
    '~sure* ,|(|: which|it? is|clamped|limited? to? always? $ordering ~closing': same,
    '~sure* as the ~modifier? ~singular $fixed ~closing': same,
    'the? ~modifier? ~modifier? ~singular $fixed ~closing': same,
    'the? ~modifier? ~singular that|which is? always? $fixed ~closing': same,
    'the $fixed ~singular .': same,
    'valid elements|range is $range ~closing': same,
    'the? ~modifier? ~singular in ~unit $fixed ~closing': same,
    'the ~modifier? ~modifier? number|integer|argument $ordering ~closing': same,
  },
  circumstance: { 'if|with|for|from|at|to? $condition': same },
  limit: {
    '@ precondition : $condition .': same,
    '~opening? $demand ~closing': same,
    '~sure* $name ,|( which $duty ~closing': apply,
    '@ $name ~opening it|which|the? $duty ~closing': apply,
    '~opening? the? caller|function|it? requires that? $condition ~closing': same,
    '~any* undefined $circumstance ~closing': not,
    '~any* undefined to ~deed* $circumstance ~closing': not,
    '~opening? the? ~gerund ~deed* $circumstance is|returns|has|causes|invokes undefined ~closing': not,
    '~any* must-not|not is? call|called|use|used ~deed? ~deed? $circumstance ~closing': not,
    '~opening? if $condition ,|then ~sure* undefined ~any* .': not,
    '@ $name : is? $description': (name, bound) => (isNegative(bound) ? undefined : apply(name, bound)),
    '~plain* $name ,|( $range ,|) ~sure* .': apply,
    '~sure* ; $number $ordering .': apply,
  },

  extent: { '>=|==? $sum bytes long?': inBytes, '>=|==? $sum ~unit long?': same, '$extent in length': same },
  stated: { $extent: same, '>=|==? $sum': same },
  room: {
    'must? is? large|big|long? hold|is|requires hold? $extent': same,
    'must is? large|big|long? hold|is|have $stated': same,
    'must? is|hold? the? ~modifier? buffer of $extent': same,
    'must? is|hold|have? the? buffer? of|have|with the? length of? $stated': same,
  },
  counted: { 'length ,|(? in ~unit ,|)?': skip, length: skip, 'number of ~unit available?': skip },
  // Not "n bytes and a terminator", or "n samples, for each channel".
  exact: wordUnlike(`${HEDGES}|not|+|and|per|each`),
  ending: { '.|;': skip, ',|(|)|including|that ~exact* .|;': skip, ',? and ~pointer? must': skip },
  size: {
    '~sure* $pointer buffer|argument? ,|(? which|that|with? $room ~ending': holds,
    '@ $pointer ~plain* $room ~ending': holds,
    '@ $pointer ~plain* :|,|( $extent ~ending': holds,
    '~plain* length of the? $pointer must? is $stated ~ending': holds,
    '~plain* hold $extent in|at the? $pointer ~ending': fills,
    '~plain* the $extent of|in|at the? $pointer': fills,
    '~plain* $number is|:|, is? the? ~modifier? length|number ,|(? in|of bytes ,|)? of|in|at the? $pointer': (
      size,
      buffer,
    ) => holds(buffer, inBytes(size)),
    '~plain* $number is|:|, is? the? ~modifier? ~counted of|in|at the? $pointer': fills,
  },

  freely: { '~sure': skip, or: skip, 'if|unless $name is 0': skip, 'if not': skip },
  alternative: { '~any* or': skip },
  isNull: { 'is? not? null|non-null ,|.|)|then|the|or': skip },
  nullable: {
    '~any* $pointer argument? ,? which? may is null ~freely': same,
    '~any* $pointer argument? ,? which? is optional': same,
    '~any* $pointer and $pointer may is null ~freely': same,
    '~opening? pass null for|as $pointer': same,
    '~any* if ~alternative? the? $pointer ~isNull': same,
    '~any* returns ~sure* if|for the? null $pointer': same,
    '~any* if either? $pointer or $pointer ~isNull': anyOf,
    '@ $pointer ~any* may is null ~freely': same,
    '@ $pointer ~plain* or? ~plain* or|pass null ~freely': same,
    '@ $pointer ~opening null to|for|means': same,
    '@ $pointer ~opening the? optional|nullable': same,
    '@ $pointer ~any* if it? ~isNull': same,
  },
});
