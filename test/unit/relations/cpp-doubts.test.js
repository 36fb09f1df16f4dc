import { expect, test } from 'vitest';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { recorded } from '../../support/recorded.js';

test('a law of a C++ class is doubted where a member is mutable, or one setting may follow from another', () => {
  const { guessed, choices } = recorded('rack');
  const { rules } = new OracleSet(guessed, choices);
  expect(rules.find(({ key }) => key === 'read-only(rack::Label::measure)').support.doubt.reason).toMatch(/mutable/);
  const mixing = rules.find(({ key }) => key.startsWith('others-undisturbed(rack::Mixer::set_setting'));
  expect(mixing.support.doubt.reason).toMatch(/may follow from another/);
});
