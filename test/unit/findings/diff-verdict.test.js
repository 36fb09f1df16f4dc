import { describe, expect, test } from 'vitest';
import { verdictOf } from '../../../src/findings/diff/verdict.js';

describe('the verdict', () => {
  const nothing = {
    differences: [],
    withheld: [],
    declarations: [],
    changed: [],
    untried: [],
    sequences: { compared: 9 },
  };
  const unreached = { entries: ['f'], isReached: false };

  test.each([
    [{}, 'same', undefined],
    [{ declarations: [{ isBroken: false }] }, 'different', undefined],
    [{ withheld: [{ isBroken: true }] }, 'broken', undefined],
    [{ untried: ['f'] }, 'same', 'No valid call of f was '],
    [{ interrupted: true }, 'same', 'The search was interrup'],
    [{ sequences: { compared: 0 } }, 'same', 'No sequence was compare'],
    [{ sequences: { compared: 0 }, isSameCode: true }, 'same', undefined],
    [{ changed: [unreached] }, 'same', 'The search reached none'],
    [{ changed: [unreached, { entries: ['g'], isReached: true }] }, 'same', undefined],
    [{ changed: [{ ...unreached, entries: ['forbidden'] }] }, 'same', undefined],
  ])('of %j', (more, verdict, why) => {
    const outcome = verdictOf({ ...nothing, ...more }, new Set(['forbidden']));
    expect([outcome.verdict, outcome.inconclusive?.slice(0, 23)]).toEqual([verdict, why]);
  });
});
