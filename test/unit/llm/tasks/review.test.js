import { expect, test } from 'vitest';
import { doubtsAfter } from '../../../../src/llm/tasks/review.js';

test('only a plain yes passes a review', () => {
  expect(doubtsAfter('Claim **1.** Yes, 2: no\n3: yes\n3: no\nyes', 4).map((doubt) => doubt === undefined)).toEqual([
    true,
    false,
    false,
    false,
  ]);
});
