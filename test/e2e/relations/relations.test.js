import { readdirSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { RELATIONS } from '../../../src/relations/rules.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { search } from '../../../src/search/search.js';
import { packageFile } from '../../../src/system/files.js';
import { fixture, folderWith, progress } from '../../support/projects.js';

// cpp.test.js has those of C++ values.
const OF_VALUES = ['assign-equal', 'hash-agrees', 'move-keeps', 'operators-agree', 'strict-order', 'swap-exchanges'];
const NAMES = RELATIONS.map(({ name }) => name).filter((name) => !OF_VALUES.includes(name));
const RUNS = { least: 40_000, most: 180_000 };

/** For each rule, its relation and how it fared. The search goes on until every relation has been seen on this side. */
async function trial(defines, side) {
  const folder = folderWith({ 'holdfast.toml': `[build]\ndefines = ${JSON.stringify(defines)}\n` }, fixture('lawful'));
  const subject = await openSubject({ folder, progress, flags: { runs: String(RUNS.most), jobs: '1' } });
  const isDone = ({ run, violationLog: { tallies } }) =>
    run >= RUNS.least &&
    NAMES.every((name) => [...tallies].some(([key, tally]) => key.startsWith(`${name}(`) && tally[side] > 0));
  const { spec, violationLog } = await search(subject.spec, { ...planFor(subject), isDone });
  return new OracleSet(spec, subject.choices).rules.map(({ key, relation }) => ({
    key,
    relation,
    ...violationLog.tally(key),
  }));
}

describe('relations', () => {
  let sound;
  let faulty;
  beforeAll(async () => {
    [sound, faulty] = await Promise.all([trial([], 'held'), trial(['FAULTY'], 'broken')]);
  });

  test.each(NAMES)('%s holds of a sound library, and is broken by a faulty one', (name) => {
    const total = (rules, side) =>
      rules.filter(({ relation }) => relation === name).reduce((sum, rule) => sum + rule[side], 0);
    expect(total(sound, 'held')).toBeGreaterThan(0);
    expect(sound.filter(({ relation, broken }) => relation === name && broken > 0)).toEqual([]);
    expect(total(faulty, 'broken')).toBeGreaterThan(0);
  });

  test('each has a file of its own', () => {
    expect(readdirSync(packageFile('src/relations/kinds')).sort()).toEqual(
      RELATIONS.map(({ name }) => `${name}.ts`).sort(),
    );
  });
});
