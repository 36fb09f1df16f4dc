import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { ModelLoop } from '../../../src/llm/loop.js';
import { question, scriptedClient } from '../../support/model-client.js';

/** Asks until an answer is "right". */
const task = (most, more) => ({
  question: question(0),
  try: (answer, last) => (last ? `${answer} after ${last}` : answer),
  repair: { most, question: (last, all) => (last.startsWith('right') ? undefined : question(all.length)) },
  ...more,
});
const answering = (answers, identity) => scriptedClient(() => answers.shift(), {}, identity).client;

test.each([
  ['an answer that needs no repair', ['right', 'unasked'], ['right']],
  ['a repair that works', ['a', 'right', 'unasked'], ['a', 'right after a']],
  ['the last repair allowed', ['a', 'b', 'c', 'unasked'], ['a', 'b after a', 'c after b after a']],
])('a task ends at %s', async (_, answers, outcomes) => {
  const loop = new ModelLoop(answering([...answers]));
  expect(await loop.run(task(2))).toEqual(outcomes);
  expect(loop.spent).toEqual({
    requests: outcomes.length,
    inputTokens: 10 * outcomes.length,
    outputTokens: 5 * outcomes.length,
  });
});

test('only the first answer is revised', async () => {
  const revising = task(1, { revise: async (answer) => answer.toUpperCase() });
  expect(await new ModelLoop(answering(['a', 'b'])).run(revising)).toEqual(['A', 'b after A']);
});

test('a quota ends the asking, and a replay uses it up alike, at no cost', async () => {
  const identity = randomUUID();
  const loopOf = (answers, scope, quota) => new ModelLoop(answering(answers, identity), [scope], quota);
  expect(await loopOf(['a', 'b', 'unasked'], 'one', 2).run(task(5))).toEqual(['a', 'b after a']);
  const replay = loopOf(['unasked'], 'one', 2);
  expect([await replay.run(task(5)), replay.spent.requests]).toEqual([['a', 'b after a'], 0]);
  expect(await loopOf(['unasked'], 'another', 0).run(task(5))).toEqual([]);
});
