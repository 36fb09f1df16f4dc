import { expect, test } from 'vitest';
import { figuresOf, ProposalCounts, unitFiguresOf } from '../../../../src/llm/tasks/figures.js';
import { scriptedClient } from '../../../support/model-client.js';

test('the figures of unit always have a cost, and those of run only if something was paid', () => {
  const { client } = scriptedClient(() => '');
  expect(unitFiguresOf(client, { proposed: 0, passed: 0 })).toHaveProperty('cost', 0);
  expect(figuresOf(client, new ProposalCounts(), [])).not.toHaveProperty('cost');
});
