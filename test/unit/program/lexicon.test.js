import { readdirSync, readFileSync } from 'node:fs';
import { stemmer } from 'stemmer';
import { expect, test } from 'vitest';
import { affirms, mentions, named, namedOnly, speaksOf } from '../../../src/program/lexicon.js';
import { NAME_WORDS, PROSE_WORDS } from '../../../src/program/lexicon-table.js';
import { packageFile } from '../../../src/system/files.js';

const stemsOf = (entry) => entry.replace(/(?<![=\w])\w+/g, (word) => stemmer(word));

test.each([
  ['names', NAME_WORDS, (entry) => entry],
  ['prose', PROSE_WORDS, stemsOf],
])('no concept of %s has an entry twice, or takes in one that does not exist', (_, table, formOf) => {
  const faults = Object.entries(table).flatMap(([concept, list]) => {
    const entries = list.split(', ');
    const forms = entries.map(formOf);
    const isFaulty = (entry, index) =>
      forms.indexOf(forms[index]) < index || (entry.startsWith('@') && !Object.hasOwn(table, entry.slice(1)));
    return entries.filter(isFaulty).map((entry) => `${concept}: ${entry}`);
  });
  expect(faults).toEqual([]);
});

test('every concept is used', () => {
  const source = readdirSync(packageFile('src'), { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => readFileSync(packageFile(`src/${String(file)}`), 'utf8'))
    .join('\n');
  const quoted = new Set(source.match(/(?<=')\w+(?=')|(?<=@)\w+/g));
  expect(Object.keys({ ...NAME_WORDS, ...PROSE_WORDS }).filter((concept) => !quoted.has(concept))).toEqual([]);
});

test.each([
  ['pops', 'HeapPopMin', true],
  ['pops', 'population', false],
  ['changes', 'ns::Bag::erase(int)', true],
  ['closes', 'is_closed', false],
  ['frees', 'xyfree2', true],
  ['frees', 'lockfree_push', false],
  ['descriptor', 'fileHandle', true],
])('%s is in the name %s: %s', (concept, name, expected) => {
  expect(named(concept, name)).toBe(expected);
});

test('a name can be held to a concept as a whole', () => {
  expect(['key', 'key_count'].map((name) => namedOnly('key', name))).toEqual([true, false]);
});

test.each([
  ['loss', 'Long names are truncated.', true, true],
  ['loss', 'It works without any loss.', true, false],
  ['loss', 'Names are never truncated, but weights are rounded.', true, true],
  ['loss', 'It makes a round trip, precisely.', false, false],
  ['readOnly', "It doesn't modify the list.", true, true],
  ['eviction', 'This overwrites the oldest entry.', true, true],
])('%s in "%s" is mentioned: %s, and affirmed: %s', (concept, sentence, isMentioned, isAffirmed) => {
  expect([mentions(concept, sentence), affirms(concept, sentence)]).toEqual([isMentioned, isAffirmed]);
});

test('a sentence speaks of a name in any inflection', () => {
  expect(['Labels are kept.', 'Tables are kept.'].map((text) => speaksOf('get_label', text))).toEqual([true, false]);
});
