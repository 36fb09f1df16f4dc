import { expect, test } from 'vitest';
import { renderReport } from '../../../src/report/html.js';
import { readSources } from '../../../src/report/sources.js';
import { folderWith } from '../../support/projects.js';
import { EMPTY, TYPICAL } from '../../support/reports.js';

test('the same data gives the same report', async () => {
  expect(await renderReport(TYPICAL)).toBe(await renderReport(TYPICAL));
});

test.each(['utf8', 'latin1'])('a source is read from %s', async (encoding) => {
  const root = folderWith({ 'a.c': Buffer.from('/* café */', encoding) });
  const [{ text }] = await readSources(root, { 'a.c': { ...EMPTY.coverage, uncovered: [] } });
  expect(text).toBe('/* café */');
});
