import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Checkpoints } from '../../../src/pipeline/stages/search/checkpoints.js';
import { folderWith } from '../../support/projects.js';

const subject = { library: { name: 'vat', home: '/cache/builds/0123abcd' }, spec: { constants: new Map() } };
const steps = [{ id: 0, op: 'vat_band', args: [{ kind: 'number', value: 4711 }] }];
const tally = { held: 90, broken: 2, excused: 1 };
const violation = { kind: 'contract', key: 'vat_band#0', label: 'a band', isRegular: true, steps, anchor: 0, salt: 5 };

// The keys and the hashes are those of format 1, which users have on disk.
const stored = (search, sequences) => ({
  format: 1,
  search,
  tallies: [['vat_band#0', tally]],
  suspects: [violation],
  sequences,
});
const FILES = [
  ['suspects.json', undefined, stored('62fcd1c90d452cf0', [])],
  ['aimed.json', ['vat_band gives 9', undefined], stored('fbfd284489fef6ac', [steps])],
];
const entries = { tallies: new Map([['vat_band#0', tally]]), violations: [violation] };

test.each(FILES)('%s of format 1 opens, for the search that wrote it and no other', (name, identity, content) => {
  const out = folderWith({ [name]: JSON.stringify(content) });
  expect(new Checkpoints(out, subject, identity).earlier()).toEqual({
    earlierViolations: entries,
    seeds: content.sequences,
  });
  const changed = { ...subject, library: { name: 'vat', home: '/cache/builds/4567ef01' } };
  expect(new Checkpoints(out, changed, identity).earlier()).toEqual({});
  expect(new Checkpoints(out, subject, ['another report']).earlier()).toEqual({});
});

test.each(FILES)('%s is written in format 1, and goes when the job ends', async (name, identity, content) => {
  const out = folderWith();
  const checkpoints = new Checkpoints(out, subject, identity);
  const corpus = { entries: [{ json: JSON.stringify(steps), sequence: { steps } }] };
  await checkpoints.save({ corpus, violationLog: { entries: () => entries } });
  expect(readFileSync(join(out, name), 'utf8')).toBe(JSON.stringify(content));
  await checkpoints.finish();
  expect(readdirSync(out).sort()).toEqual(['.gitignore', ...(identity ? [] : ['corpus.json'])]);
});
