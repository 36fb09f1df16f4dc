import { describe, expect, test } from 'vitest';
import { Lifetimes } from '../../../src/program/lifetimes.js';
import { allSteps, nextId } from '../../../src/program/sequence.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { proposalsFor } from '../../support/generators.js';
import { recorded } from '../../support/recorded.js';

describe.each(['pantry', 'riddle'])('on %s', (name) => {
  const library = recorded(name);
  const { spec } = library;

  test('the cleanup destroys every object that the caller owns, and no borrowed one', () => {
    let destroyed = 0;
    for (const { steps, cleanup } of proposalsFor(library, 6, 150)) {
      const lifetimes = new Lifetimes(spec, steps);
      const ended = cleanup.map(({ args }) => args.map((arg) => lifetimes.find(arg)).find(Boolean));
      const owned = lifetimes.objects.filter(
        ({ state, ownership, destructor }) => state === 'live' && ownership === 'owned' && destructor,
      );
      expect(owned.filter((object) => !ended.includes(object))).toEqual([]);
      expect(ended.filter(({ ownership, state }) => ownership === 'borrowed' || state === 'gone')).toEqual([]);
      destroyed += ended.length;
    }
    expect(destroyed).toBeGreaterThan(100);
  });

  test('an object cannot be destroyed twice', () => {
    const closed = library.runs
      .map(({ sequence }) => sequence)
      .filter((sequence) => sequence.cleanup.length > 0 && !firstMisuse(spec, allSteps(sequence)))
      .map(allSteps);
    expect(closed.length).toBeGreaterThan(10);
    for (const steps of closed) {
      const again = { ...steps.at(-1), id: nextId(steps) };
      expect(firstMisuse(spec, [...steps, again])).toBe(again);
    }
  });
});
