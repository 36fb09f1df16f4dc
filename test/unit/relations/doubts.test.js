// Words only cast doubt on a rule, and only if they are about what it compares.
import { expect, test } from 'vitest';
import { rangeFor } from '../../../src/relations/caveats.js';
import { instantiate, rulesOf } from '../../../src/relations/rules.js';
import { ApiTraits } from '../../../src/relations/traits.js';
import { recorded } from '../../support/recorded.js';

const { spec } = recorded('lawful');
const quote = (text, more) => ({ file: 'lawful.h', line: 1, scope: 'own', text, ...more });

/** The doubt about a rule, once the docs of its first function are changed. */
function doubtOf(relation, functions, change) {
  const { contract } = spec.get(functions[0]);
  const traits = new ApiTraits(spec.with({ [functions[0]]: { ...contract, docs: change(contract.docs) } }));
  return instantiate(traits, { relation, functions }).support.doubt;
}

test.each([
  [quote('The data is truncated at a line break.'), true],
  [quote('is truncated at a line break.', { about: 'data' }), true],
  [quote('Unlike quote_encode, which is lossy, it keeps all.', { scope: 'mention' }), true],
  [quote('is rounded down to a multiple of 4.', { about: 'cap' }), false],
  [quote('Any pending timer is discarded.'), false],
  [quote('No data is lost, and the text is never truncated.'), false],
  [quote('It fails if the data would be truncated.'), false],
  [quote('Conversions to floats are lossy.', { scope: 'general' }), false],
])('a round trip is doubted for %o: %s', (sentence, isDoubted) => {
  const doubt = doubtOf('round-trip', ['quote_encode', 'quote_decode'], (docs) => [...docs, sentence]);
  expect(doubt?.quote).toEqual(isDoubted ? sentence : undefined);
});

test.each([
  ['The value is rounded down to a multiple of 4.', true],
  ['The value is clamped.', true],
  ['The value is clamped to the range 1..9.', false],
  ['The value is never rounded.', false],
  ['Only the owner is told, up to 3 times.', false],
])('that a getter gives what was set is doubted for "%s": %s', (text, isDoubted) => {
  const { members } = rulesOf(new ApiTraits(spec), { declared: [], dropped: [] }).find(
    (rule) => rule.relation === 'set-get' && spec.get(rule.members[0]).params.at(-1).type.kind === 'int',
  );
  expect(doubtOf('set-get', members, (docs) => [...docs, quote(text)])?.quote.text).toBe(isDoubted ? text : undefined);
});

test.each([
  ['positions', ['pile_pop', 'pile_at'], 'The rest may then be in any order.'],
  ['success-has-effect', ['pile_push', 'pile_size'], 'It evicts an item to make room.'],
  ['equality-agrees', ['pile_equal', 'pile_size'], 'It ignores items that are zero.'],
])('%s of %s is still tested where the docs say "%s"', (relation, functions, text) => {
  expect(doubtOf(relation, functions, (docs) => docs)).toBeUndefined();
  expect(doubtOf(relation, functions, (docs) => [...docs, quote(text)]).quote.text).toBe(text);
});

test.each([
  ['Prototypes...', true],
  ['Pile functions.', true],
  ['--- Changing a pile ---', true],
  ['Reverses it.', false],
])('"%s" is no documentation: %s', (text, isHeading) => {
  expect(doubtOf('twice-undoes', ['pile_reverse'], () => [quote(text)]) !== undefined).toBe(isHeading);
});

test.each([
  ['The NAME is from 2 to 9.', true],
  ['Valid values are 2 to 9.', true],
  ['Range: 2..9.', true],
  ['Anything else is clamped to the range 2..9.', true],
  ['From 2 to 9 NAME the lamp is dim.', false],
  ['That gives a signal of 2..9 with a gap in the middle.', false],
])('"%s" gives the range of the input: %s', (text, isRange) => {
  const traits = new ApiTraits(spec);
  const { members } = rulesOf(traits, { declared: [], dropped: [] }).find(
    (rule) => rule.relation === 'set-get' && spec.get(rule.members[0]).params.at(-1).type.kind === 'int',
  );
  const setter = spec.get(members[0]);
  const { name } = setter.params.at(-1);
  const rangeIn = (more) => rangeFor(traits, setter, name, quote(text.replace('NAME', name), more));
  expect(rangeIn()?.map(({ value }) => value)).toEqual(isRange ? [2, 9] : undefined);
  expect(rangeIn({ about: 'other' })).toBeUndefined();
});

test.each([
  ['The same as quote_decode().', false],
  ['Like quote_decode(), for the last line only.', true],
])('that two functions with the same parameters agree is doubted for "%s": %s', (text, isDoubted) => {
  const doubt = doubtOf('two-routes', ['quote_encode', 'quote_decode'], (docs) => [...docs, quote(text)]);
  expect(doubt !== undefined).toBe(isDoubted);
});
