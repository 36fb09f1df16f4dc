import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadUserContracts } from '../../../dist/contracts/user-file.js';
import { exportSide } from '../../../dist/pipeline/diff/sides.js';
import { stringsIn } from '../../../dist/program/c-source.js';
import { loadSettings } from '../../../dist/build/settings.js';
import { readBytes } from '../../../dist/system/files.js';
import { Repository } from '../../../dist/system/git.js';
import { folderWith, holdfast } from '../../support/projects.js';
import { repositoryWith } from '../../support/repositories.js';

const SETTINGS = '# café\n[search]\nseed = 7\n';
const CONTRACTS = '[functions.half]\nrequires = ["value > 0"]\n';

test('settings and contracts are read in any letter case, and after a byte order mark', () => {
  const folder = folderWith({ 'Holdfast.TOML': `\uFEFF${SETTINGS}`, 'HoldFast.Contracts.toml': CONTRACTS });
  expect(loadSettings(folder).search.seed).toBe(7);
  expect(Object.keys(loadUserContracts(folder).value.functions)).toEqual(['half']);
});

test.each([
  ['.holdfast.toml', loadSettings],
  ['holdfast.toml.txt', loadSettings],
  ['holdfast.tml', loadSettings],
  ['holdfst.toml', loadSettings],
  ['holdfast-contracts.toml', loadUserContracts],
  ['holdfast.contract.toml', loadUserContracts],
])('%s is refused by name', (name, load) => {
  expect(() => load(folderWith({ [name]: '' }))).toThrow(`/${name} is not a name that Holdfast reads`);
});

test('other files that are named after Holdfast are not taken for settings', () => {
  const names = [
    'holdfast.xml',
    'holdfast.html',
    'holdfast.yml',
    'holdfast.old.toml',
    'holdfast.toml~',
    'holdfast.toml.bak',
  ];
  expect(loadSettings(folderWith(Object.fromEntries(names.map((name) => [name, SETTINGS])))).search.seed).toBe(1);
});

test.each([
  [{ 'holdfast.toml': Buffer.from(SETTINGS, 'latin1') }, '/holdfast.toml is not in UTF-8'],
  [{ 'holdfast.toml': Buffer.from(`\uFEFF${SETTINGS}`, 'utf16le') }, '/holdfast.toml is not in UTF-8'],
  [{ 'holdfast.toml': '', 'Holdfast.toml': '' }, 'holds both Holdfast.toml and holdfast.toml'],
])('settings that cannot be read are refused (%#)', (files, message) => {
  expect(() => loadSettings(folderWith(files))).toThrow(message);
});

test('a link to settings that are gone is refused', () => {
  const folder = folderWith();
  symlinkSync('../gone.toml', join(folder, 'holdfast.toml'));
  expect(() => loadSettings(folder)).toThrow('/holdfast.toml cannot be read');
});

test('a revision keeps its own settings and borrows the contracts, and init writes no second file', async () => {
  const folder = repositoryWith({ 'Holdfast.toml': SETTINGS });
  const home = folderWith({ 'holdfast.toml': '', 'Holdfast.contracts.toml': CONTRACTS });
  const side = await exportSide(await Repository.at(folder), 'HEAD', folderWith(), home);
  expect(loadSettings(side.folder).search.seed).toBe(7);
  expect(Object.keys(loadUserContracts(side.folder).value.functions)).toEqual(['half']);
  expect((await holdfast(['init', folder])).stderr).toContain('/Holdfast.toml already exists');
});

test('a source past the size limit is named with the limit', async () => {
  const folder = folderWith({ 'a.h': 'int a(void);\n', 'a.c': '' });
  truncateSync(join(folder, 'a.c'), 600 * 2 ** 20);
  const message = `${folder}/a.c holds 600 MiB, and the limit for a source or text file is 256 MiB`;
  expect(await holdfast(['api', folder])).toMatchObject({ exitCode: 3, stderr: expect.stringContaining(message) });
  expect(() => readBytes(join(folder, 'a.c'))).toThrow(message);
});

test('a string literal of many megabytes is read', () => {
  expect(stringsIn(`a = "${'x'.repeat(20 << 20)}\\"";`).map(({ length }) => length)).toEqual([(20 << 20) + 1]);
});
