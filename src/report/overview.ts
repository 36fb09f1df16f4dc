// The header of report.html, with a tile for each main figure.
import { coverageInWords, type Fraction, isAlmostNothing } from '../program/share.js';
import { plural } from '../program/words.js';
import type { ReportData } from './data.js';
import { bar, count, outOf, percent } from './figures.js';
import { html, type Markup } from './markup.js';

function tile(target: string, label: string, value: string, detail: string, fraction?: Fraction): Markup {
  return html`<a class="tile panel" href="#${target}"><span>${label}</span> <strong>${value}</strong>
<span class="muted">${detail}</span>${fraction && bar(fraction)}</a>`;
}

export function overview(data: ReportData): Markup {
  const { findings, doubtful, known, functions, coverage } = data;
  const reached =
    data.unit?.methods.map(({ reason }) => reason === undefined) ?? functions.map(({ tests }) => tests > 0);
  const reach = {
    covered: data.api?.called ?? reached.filter(Boolean).length,
    total: data.api?.functions ?? reached.length,
  };
  const setAside = `${count(doubtful.length)} doubtful, ${count(known.length)} known`;
  return html`<header class="column">
<p class="muted">Holdfast report</p>
<h1>${data.library}</h1>
<p class="muted">Machine-generated from ${plural(data.sequences, 'call sequence')}, with seed ${data.seed}.</p>
${isAlmostNothing(coverage) && html`<p class="notice">The tests reach almost none of the code: ${coverageInWords(coverage)}. They say little about it, and so does a lack of findings.</p>`}
${data.interrupted && html`<p class="notice">The run was interrupted. This is what it had found by then.</p>`}
<div class="tiles${findings.length > 0 && ' alarmed'}">
${tile('findings', 'Findings', count(findings.length), `plus ${setAside}`)}
${tile('tests', 'Tests', count(data.tests.length), plural(data.assertions, 'assertion'))}
${tile('functions', data.unit ? 'Methods tested' : 'Functions reached', percent(reach), outOf(reach), reach)}
${tile('source', 'Lines covered', percent(coverage.lines), outOf(coverage.lines), coverage.lines)}
${tile('source', 'Branches covered', percent(coverage.branches), outOf(coverage.branches), coverage.branches)}
</div></header>`;
}
