import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadUserContracts } from '../../../src/contracts/user-file.js';
import { loadSettings } from '../../../src/build/settings.js';
import { folderWith } from '../../support/projects.js';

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
