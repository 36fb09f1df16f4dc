import { expect, test } from 'vitest';
import { witnessReport } from '../../../src/cli/print/changes.js';
import { findingsReport } from '../../../src/cli/print/findings.js';
import { sarifReport } from '../../../src/report/ci/sarif.js';
import { renderReport } from '../../../src/report/html.js';
import { pullRequestSummary } from '../../../src/report/pull-request.js';
import { listedFindings } from '../../../src/report/summary.js';
import { EMPTY, TYPICAL } from '../../support/reports.js';

const [UNWEIGHED] = TYPICAL.findings;
const reasons = [
  { side: 'for', text: 'its siblings survive the same' },
  { side: 'against', text: 'no example calls it so' },
];
const WEIGHED = { ...UNWEIGHED, confidence: 0.874, reasons };

const sarif = (finding) =>
  sarifReport([{ ...finding, level: 'error', place: { file: 'a.c', line: 1, length: 1 } }], '1');

test.each(
  Object.entries({
    run: (finding) => findingsReport(listedFindings({ ...EMPTY, findings: [finding] }), 'out').join('\n'),
    witness: (finding) => witnessReport({ findings: [finding], nearness: {} }, 'out'),
    html: (finding) => renderReport({ ...EMPTY, findings: [finding] }),
    sarif,
    markdown: (finding) =>
      pullRequestSummary({
        ...{ base: { label: 'a' }, head: { label: 'b' }, language: 'c', sequences: { run: 1 }, withheld: 0 },
        ...{ mended: [], added: [], removed: [], retyped: [], declarations: [], versions: [] },
        ...{ changed: [], unreachedLines: [] },
        differences: [{ ...finding, base: '1', head: '2', breaks: { base: [], head: [] }, alsoIn: [] }],
      }),
  }),
)('%s shows a confidence and its reasons only where there are some', async (_, print) => {
  expect(await print(WEIGHED)).toMatch(
    /87%[^]*For[^]*its siblings survive the same[^]*Against[^]*no example calls it so/,
  );
  expect(await print(UNWEIGHED)).not.toMatch(/[Cc]onfidence|Against|NaN/);
});

test("SARIF's rank is the confidence", () => {
  expect([WEIGHED, UNWEIGHED].map((each) => JSON.parse(sarif(each)).runs[0].results[0].rank)).toEqual([87, undefined]);
});
