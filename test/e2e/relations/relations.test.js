import { beforeAll, expect, test } from 'vitest';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { SliceRunner } from '../../../src/search/slice-runner.js';
import { SearchState } from '../../../src/search/state.js';
import { fixture, folderWith, progress } from '../../support/projects.js';
import { recorded } from '../../support/recorded.js';
import { C_RELATIONS } from '../../support/relations.js';

const { spec, choices } = recorded('lawful');
const SLICE = 1000;
/** A search gives relations at most 0.3 of its sequences, so these test them as often as 40,000 of its own would. */
const SLICES = { share: 0.9, sound: 14, most: 60 };

/** Runs slices that mostly test relations, until each has been seen on `side`. Gives each rule with its tally. */
async function tallies(defines, side, least) {
  const folder = folderWith({ 'holdfast.toml': `[build]\ndefines = ${JSON.stringify(defines)}\n` }, fixture('lawful'));
  const subject = await openSubject({ folder, progress, flags: { jobs: '1' } });
  const [state, runner] = [new SearchState(spec, planFor(subject)), new SliceRunner({ ...subject, api: spec.api })];
  const isSeen = (name) =>
    [...state.violationLog.tallies].some(([key, tally]) => key.startsWith(`${name}(`) && tally[side] > 0);
  try {
    for (let index = 0; index < least || (index < SLICES.most && !C_RELATIONS.every(isSeen)); index++) {
      const slice = { ...state.slice(index, SLICE), relationShare: SLICES.share };
      state.merge(await runner.run({ slice, contracts: spec.contracts }));
    }
  } finally {
    await runner.close();
  }
  return new OracleSet(spec, choices).rules.map(({ key, relation }) => ({
    key,
    relation,
    ...state.violationLog.tally(key),
  }));
}

let sound;
let faulty;
beforeAll(async () => {
  [sound, faulty] = await Promise.all([tallies([], 'held', SLICES.sound), tallies(['FAULTY'], 'broken', 1)]);
});

test.each(C_RELATIONS)('%s holds of a sound library, and is broken by a faulty one', (name) => {
  const total = (rules, side) =>
    rules.filter(({ relation }) => relation === name).reduce((sum, rule) => sum + rule[side], 0);
  expect(total(sound, 'held')).toBeGreaterThan(0);
  expect(sound.filter(({ relation, broken }) => relation === name && broken > 0)).toEqual([]);
  expect(total(faulty, 'broken')).toBeGreaterThan(0);
});
