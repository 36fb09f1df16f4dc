import { expect, test } from 'vitest';
import { guessContracts } from '../../../src/contracts/guess.js';
import { ApiSpec } from '../../../src/program/api-spec.js';
import { CHAR, INT, pointerTo, SIZE, VOID } from '../../../src/program/c-types.js';
import { propertyIn } from '../../../src/program/property.js';
import { Random } from '../../../src/program/random.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { catalogueOf } from '../../../src/search/catalogue.js';
import { Generator } from '../../../src/search/generator.js';
import { NO_HINTS } from '../../../src/search/oracles/preference.js';
import { splitBudget } from '../../../src/search/properties/property-search.js';
import { proposeFor } from '../../../src/search/properties/proposals.js';
import { recorded } from '../../support/recorded.js';

const pantry = recorded('pantry');
const SHELF = pantry.spec.get('pantry_free').params[0].type;

/** The learned spec of pantry, with a property of these parameters. */
function withProperty(name, params) {
  const property = {
    ...{ name, form: 'function', file: 'holdfast.properties.c', line: 1, result: VOID, opening: [] },
    params: Object.entries(params).map(([each, type]) => ({ name: each, type })),
  };
  const api = { ...pantry.api, properties: [property] };
  const guessed = guessContracts(api, { calls: new Map(), touched: new Set(), hints: NO_HINTS }, new Map());
  return new ApiSpec(api, { ...pantry.spec.contracts, [name]: guessed.get(name).contract });
}

test.each([
  ['property_free_is_quiet', { shelf: SHELF }, ['object uses']],
  ['property_init_is_quiet', { shelf: SHELF, other: SHELF }, ['object uses', 'object uses']],
  ['property_list', { items: pointerTo(INT, true), steps: SIZE }, ['array', 'length']],
  ['property_bytes', { buffer: pointerTo(VOID), size: SIZE }, ['bytes', 'length']],
  ['property_amount', { name: pointerTo(CHAR, true), count: INT }, ['bytes', 'number']],
])('the roles of %s come from its types', (name, params, expected) => {
  const { roles, yields } = withProperty(name, params).get(name).contract;
  expect(roles.map(({ kind, effect }) => (effect ? `${kind} ${effect}` : kind))).toEqual(expected);
  expect(yields).toEqual([]);
});

test('the search of the library never calls a property', () => {
  const spec = withProperty('property_a', { shelf: SHELF });
  const generator = new Generator(catalogueOf(spec), new Random(1), { hints: NO_HINTS });
  const sequences = Array.from({ length: 200 }, () => generator.mutation(generator.combination().steps));
  expect(sequences.filter(({ steps }) => propertyIn(spec, steps))).toEqual([]);
  expect(spec.callables.map(({ name }) => name)).toEqual(pantry.spec.callables.map(({ name }) => name));
});

test('a property is called last in valid sequences, both short and long', () => {
  const spec = withProperty('property_a', { shelf: SHELF, grams: INT });
  const generator = new Generator(catalogueOf(spec), new Random(1), { hints: NO_HINTS });
  const all = Array.from({ length: 200 }, () => proposeFor(generator, spec.get('property_a'))?.steps ?? []);
  const made = all.filter((steps) => steps.length > 0);
  expect(made.length).toBeGreaterThan(150);
  expect(made.filter((steps) => steps.at(-1).op !== 'property_a' || firstMisuse(spec, steps))).toEqual([]);
  expect(Math.min(...made.map(({ length }) => length))).toBeLessThan(5);
  expect(Math.max(...made.map(({ length }) => length))).toBeGreaterThan(20);
});

test('only a library with properties shares its budget', () => {
  expect(splitBudget(pantry.spec, { runs: 1000 })).toEqual([{ runs: 1000 }, { runs: 0 }]);
  expect(splitBudget(withProperty('property_a', {}), { seconds: 60 })).toEqual([{ seconds: 45 }, { seconds: 15 }]);
});
