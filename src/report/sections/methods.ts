import { plural } from '../../program/words.js';
import type { Measures, MethodMeasures, UnitMeasures } from '../../store/run-record.js';
import { count, outOf, percent, share } from '../figures.js';
import { group, type Section, SHORT_LIST } from '../layout.js';
import { type Content, html, type Markup } from '../markup.js';

const COLUMNS = html`<div class="columns" aria-hidden="true"><span class="name">Method</span>
<span class="figure">Complexity</span><span class="figure">Tests</span><span class="share">Lines</span><span class="share">Branches</span></div>`;

const counted = (counts: Readonly<Record<string, number>>): string =>
  Object.entries(counts)
    .map(([name, number]) => `${name} ${count(number)}`)
    .join(', ') || 'none';

function account({
  model,
  engine,
  coverage,
  errors,
  mended,
  seconds,
  requests,
  inputTokens,
  outputTokens,
}: Measures): Markup {
  const tally = (author: string, { proposed, compiled, passed, kept }: Measures['model']): Content =>
    proposed > 0 &&
    html`<li>The ${author} proposed ${plural(proposed, 'test')}. Compile rate ${percent({ covered: compiled, total: proposed })}, pass rate ${percent({ covered: passed, total: proposed })}, ${count(kept)} kept.</li>`;
  return html`<ul>${tally('model', model)}${tally('engine', engine)}
<li>Covered: ${outOf(coverage.lines)} lines and ${outOf(coverage.branches)} branches.</li>
<li>Errors: ${counted(errors)}.${model.proposed > 0 && ` Mended by: ${counted(mended)}.`}</li>
<li>${seconds} s${requests > 0 && `, ${plural(requests, 'request')}, ${count(inputTokens)} tokens in and ${count(outputTokens)} out`}.</li></ul>`;
}

function row(method: MethodMeasures): Markup {
  const { name, place, access, complexity, kept, coverage, reason, file, tests } = method;
  const items = tests.map(
    (
      test,
    ) => html`<li><span><code>${test.name}</code></span> <span><span class="tag${test.fate !== 'kept' && ' guessed'}">${test.fate}</span></span>
<span class="muted">By the ${test.author}${test.mendedBy && `, mended by ${test.mendedBy}`}${test.reason !== undefined && `: ${test.reason}`}</span></li>`,
  );
  return html`<details class="item"><summary><span class="name"><code class="key">${name}</code> ${reason !== undefined && html`<span class="muted">${reason}</span>`}</span>
<span class="figure">${complexity}<span class="unit"> complexity</span></span><span class="figure">${count(kept)}<span class="unit"> tests</span></span>
${share(coverage.lines, 'lines')}${share(coverage.branches, 'branches')}</summary>
<div class="inside"><p class="muted">It is ${access}, and defined at <code class="key">${place}</code>.${file !== undefined && html` Its tests are in <code>${file}</code>.`}</p>
${account(method)}${items.length > 0 && html`<ul class="contracts">${items}</ul>`}</div></details>`;
}

export function methodsSection({ total, methods }: UnitMeasures): Section {
  const list = (title: string, isTested: boolean): Content => {
    const rows = methods.filter(({ reason }) => (reason === undefined) === isTested).map(row);
    return group({ title, isOpen: rows.length <= SHORT_LIST, columns: COLUMNS }, rows);
  };
  return {
    id: 'functions',
    title: 'Focal methods',
    shortTitle: 'Methods',
    size: methods.length,
    filter: 'Filter by name or file',
    body: html`<div class="muted">${account(total)}</div>${list('Not tested', false)}${list('Tested', true)}`,
  };
}
