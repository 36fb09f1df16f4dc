// What names and docs add to a formula that was found without them.
import { unreadDemands } from '../../contracts/docs/intent.js';
import { quotesOf, saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { mentions, named, speaksOf } from '../../program/lexicon.js';
import { words } from '../../program/words.js';
import { implied } from '../relation.js';
import type { Rounding } from './exact.js';
import type { NumberFormula } from './formula.js';
import { isDated } from './notations.js';
import type { Arithmetic } from './verdict.js';

/** A clause that says how the name or the docs agree with the meaning. */
export function agreement(callable: Callable, { meaning }: Arithmetic): string | undefined {
  const expected = meaning.words.split(' ');
  if (words(callable.name).some((word) => expected.includes(word))) return `the name of ${callable.name} says as much`;
  const [summary] = quotesOf(callable, 'own');
  const isTelling = (word: string): boolean =>
    word.length > 3 && word !== 'from' && speaksOf(word, summary?.text ?? '');
  return expected.some(isTelling) ? `the docs of ${callable.name} say as much` : undefined;
}

/** Whether the docs describe the function, and make no exception that could explain a whole region of other results. */
export const isPlainlyDocumented = (callable: Callable): boolean =>
  implied(callable).quotes.some(({ scope }) => scope === 'own') &&
  unreadDemands(callable).length === 0 &&
  !saying([callable], 'narrowDomain') &&
  !saying([callable], 'looseArithmetic', 'general');

const NAMED_ROUNDINGS = [
  ['roundsToEven', 'half to even'],
  ['roundsDown', 'down'],
  ['roundsUp', 'up'],
] as const;

/** The rounding that the name of a function or a constant stands for, where all libraries agree on that. */
export const roundingNamed = (name: string): Rounding | undefined =>
  NAMED_ROUNDINGS.find(
    ([concept]) => named(concept, name) && (concept === 'roundsToEven' || !named('roundsTies', name)),
  )?.[1];

const DESCRIBED_ROUNDINGS = [
  ['tiesToEven', 'half to even'],
  ['tiesAway', 'half away from zero'],
  ['towardZero', 'toward zero'],
  ['towardLess', 'down'],
  ['towardMore', 'up'],
] as const;

/** The rounding that the docs of a function describe, if they describe just one. */
export function roundingDescribed(callable: Callable): Rounding | undefined {
  const own = quotesOf(callable, 'own');
  const described = DESCRIBED_ROUNDINGS.filter(([concept]) => own.some(({ text }) => mentions(concept, text)));
  return described.length === 1 ? described[0]?.[1] : undefined;
}

const list = (names: readonly string[]): string => (names.length > 1 ? `(${names.join(', ')})` : names.join());

/** As in "q_div gives a / b, rounded half to even". */
export function statementOf(
  callable: Callable,
  taker: Callable,
  { equation, meaning }: Arithmetic,
  formula: NumberFormula,
): string {
  const [roundings, mode] = [formula.roundings[''], callable.params[formula.mode ?? -1]?.name];
  const { inputs, factor, offset, grid, source } = equation;
  const names = inputs.map(({ at }) =>
    list(at.map((position) => taker.params[position]?.name || `argument ${position + 1}`)),
  );
  const phrase = (
    meaning.gives === 'date' && !isDated(equation.output.notation)
      ? `the count of days for ${meaning.phrase}`
      : meaning.phrase
  ).replaceAll(/\$(\d)/g, (_, index: string) => names[Number(index)] ?? '');
  const target = {
    step: `a multiple of ${names.at(-1)}`,
    places: `${names.at(-1)} decimals`,
    shown: 'the digits shown',
  }[grid];
  const way = mode ? `as ${mode} says` : roundings?.length === 1 ? roundings.join() : '';
  const rounding =
    target ?? (/^\d/.test(grid) && grid !== '1' && meaning.gives !== 'date' ? `a multiple of ${grid}` : undefined);
  return [
    `${callable.name} gives ${phrase}${source ? ` to ${source}` : ''}`.replace(
      /^(.* gives the value of \S+) to /,
      '$1 as given to ',
    ),
    factor !== '1' && (factor.startsWith('1/') ? `divided by ${factor.slice(2)}` : `times ${factor}`),
    offset !== '0' && `with ${offset} for the start of 1970`,
    (rounding ?? way) && ['rounded', way, rounding && `to ${rounding}`].filter(Boolean).join(' '),
  ]
    .filter(Boolean)
    .join(', ');
}
