import { expect, test } from 'vitest';
import { loadSettings } from '../../../src/build/settings.js';
import { loadUserContracts } from '../../../src/contracts/user-file.js';
import { exportSide } from '../../../src/pipeline/diff/sides.js';
import { Repository } from '../../../src/system/git.js';
import { folderWith, holdfast } from '../../support/projects.js';
import { repositoryWith } from '../../support/repositories.js';

const SETTINGS = '[search]\nseed = 7\n';
const CONTRACTS = '[functions.half]\nrequires = ["value > 0"]\n';

test('a revision keeps its own settings and borrows the contracts, and init writes no second file', async () => {
  const folder = repositoryWith({ 'Holdfast.toml': SETTINGS });
  const home = folderWith({ 'holdfast.toml': '', 'Holdfast.contracts.toml': CONTRACTS });
  const side = await exportSide(await Repository.at(folder), 'HEAD', folderWith(), home);
  expect(loadSettings(side.folder).search.seed).toBe(7);
  expect(Object.keys(loadUserContracts(side.folder).value.functions)).toEqual(['half']);
  expect((await holdfast(['init', folder])).stderr).toContain('/Holdfast.toml already exists');
});
