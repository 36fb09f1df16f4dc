import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { contentId } from '../../../src/program/content-id.js';
import { refTo, withArg } from '../../../src/program/sequence.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { MUTATORS } from '../../../src/search/generator.js';
import { addYields, noYields, STRATEGIES, sharesOf } from '../../../src/search/strategies.js';
import { generatorFor, proposalsFor } from '../../support/generators.js';
import { recorded } from '../../support/recorded.js';

describe.each(['pantry', 'riddle'])('on %s', (name) => {
  const library = recorded(name);
  const { spec } = library;

  test('a seed always gives the same sequences, and another seed gives others', () => {
    expect(proposalsFor(library, 1, 30)).toEqual(proposalsFor(library, 1, 30));
    expect(proposalsFor(library, 2, 30)).not.toEqual(proposalsFor(library, 1, 30));
  });

  test('every mutator gives a valid sequence, and changes some', () => {
    const generator = generatorFor(library, 1);
    for (const [mutate] of MUTATORS) {
      const pairs = Array.from({ length: 400 }, () => generator.other()).map((steps) => [
        steps,
        mutate(generator, steps).steps,
      ]);
      expect(pairs.flatMap(([, after]) => firstMisuse(spec, after) ?? [])).toEqual([]);
      expect(pairs.filter(([before, after]) => contentId(before) !== contentId(after)).length).toBeGreaterThan(100);
    }
  });

  test('a number that a call gave is never passed as a string', () => {
    const roleAt = ({ contract }) => contract.roles.findIndex(({ kind }) => kind === 'bytes');
    const taker = spec.callables.find((each) => each.operation.kind === 'call' && roleAt(each) >= 0);
    const giver = spec.callables.find(({ operation }) => operation.kind === 'call' && operation.result.kind === 'int');
    const before = generatorFor(library, 5).leadingTo(giver, 0);
    const steps = generatorFor(library, 5).extension(before, taker);
    const wrong = withArg(steps.at(-1), roleAt(taker), refTo({ step: before.at(-1).id }));
    expect([steps.at(-1).op, firstMisuse(spec, steps)]).toEqual([taker.name, undefined]);
    expect(firstMisuse(spec, steps.with(-1, wrong))).toBe(wrong);
  });

  test('a fraction is never passed as an integer', () => {
    const placeIn = ({ params, contract }) =>
      params.findIndex(({ type }, index) => type.kind === 'int' && contract.roles[index].kind === 'number');
    const taker = spec.callables.find((each) => each.operation.kind === 'call' && placeIn(each) >= 0);
    const steps = generatorFor(library, 5).leadingTo(taker, 0);
    const wrong = withArg(steps.at(-1), placeIn(taker), { kind: 'number', value: 3.3 });
    expect([firstMisuse(spec, steps), firstMisuse(spec, steps.with(-1, wrong))]).toEqual([undefined, wrong]);
  });
});

test('no strategy is ever dropped, and one that alone yields gains share', () => {
  fc.assert(
    fc.property(fc.nat(STRATEGIES.length - 1), fc.integer({ min: 1, max: 1000 }), (index, gain) => {
      const [total, latest] = [noYields(), noYields()];
      latest[STRATEGIES[index]] = { gain, cost: 1e6 };
      addYields(total, latest);
      expect(Math.min(...sharesOf(total))).toBeGreaterThan(0);
      expect(sharesOf(total)[index]).toBeGreaterThan(sharesOf(noYields())[index]);
    }),
    { seed: 1 },
  );
});
