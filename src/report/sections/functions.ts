import type { ReportData } from '../data.js';
import type { ReportedContract, ReportedFunction } from '../../store/run-record.js';
import { count } from '../figures.js';
import { codeBlock, type Highlighter } from '../highlight.js';
import { group, nothing, type Section, SHORT_LIST } from '../layout.js';
import { anchor, type Links } from '../links.js';
import { type Content, html, type Markup } from '../markup.js';

type FunctionStatus = 'faulty' | 'unreached' | 'reached';

const MOST_LINKS = 6;

const GROUNDS: Readonly<Record<ReportedContract['ground'], string>> = {
  declared: 'You wrote it.',
  documented: 'The library’s docs or types say so.',
  relation: 'It is a promise across calls, confirmed by experiment.',
  mined: 'It held on many runs.',
  observed: 'It is this version’s value.',
  experiment: 'Trying showed that the function must be called this way.',
  guessed: 'A name or a type suggests that the function must be called this way.',
};

const LEGEND = html`<details class="legend"><summary>What the grounds of a contract mean</summary>
<dl>${Object.entries(GROUNDS).map(([ground, meaning]) => html`<dt><span class="tag ${ground}">${ground}</span></dt><dd>${meaning}</dd>`)}</dl></details>`;

const COLUMNS = html`<div class="columns" aria-hidden="true"><span class="name">Function</span>
<span class="figure">Calls</span><span class="figure">Tests</span><span class="figure">Contracts</span></div>`;

function contractRow({ text, ground, evidence, isBroken }: ReportedContract): Markup {
  return html`<li><span><code>${text}</code> ${isBroken && html`<span class="tag bad">broken</span>`}</span>
<span><span class="tag ${ground}">${ground}</span></span> <span class="muted">${evidence}</span></li>`;
}

function related(label: string, links: readonly Markup[]): Content {
  const rest = links.length - MOST_LINKS;
  return (
    links.length > 0 &&
    html`<p class="links"><span class="muted">${label}</span>${links.slice(0, MOST_LINKS)}${rest > 0 && html`<span class="muted">and ${count(rest)} more</span>`}</p>`
  );
}

const figure = (value: number, unit: string): Markup =>
  html`<span class="figure">${count(value)}<span class="unit"> ${unit}${value !== 1 && 's'}</span></span>`;

export function functionsSection({ api, functions }: ReportData, links: Links, highlight: Highlighter): Section {
  const row = (
    { name, signature, place, calls, tests, unreached, contracts }: ReportedFunction,
    index: number,
  ): Markup =>
    html`<details class="item" id="${anchor('function', index)}"><summary>
<span class="name"><code class="key">${name}</code> ${unreached !== undefined && html`<span class="muted">${unreached}</span>`}</span>
${figure(calls, 'call')}${figure(tests, 'test')}${figure(contracts.length, 'contract')}</summary>
<div class="inside"><div class="signature">${codeBlock(highlight, signature)}</div><p class="muted">Declared at <code class="key">${place}</code></p>
${contracts.length > 0 ? html`<ul class="contracts">${contracts.map(contractRow)}</ul>` : html`<p class="muted">No contract is known.</p>`}
${related('Findings', links.toFindingsOf(name))}${related('Tests', links.toTestsOf(name))}</div></details>`;

  const statusOf = ({ name, contracts, tests, unreached }: ReportedFunction): FunctionStatus => {
    if (contracts.some(({ isBroken }) => isBroken) || links.toFindingsOf(name).length > 0) return 'faulty';
    return tests > 0 && unreached === undefined ? 'reached' : 'unreached';
  };
  const list = (title: string, status: FunctionStatus): Content => {
    const rows = functions.flatMap((each, index) => (statusOf(each) === status ? row(each, index) : []));
    return group({ title, isOpen: rows.length <= SHORT_LIST, columns: COLUMNS }, rows);
  };
  return {
    id: 'functions',
    title: 'Functions',
    size: api?.functions ?? functions.length,
    filter: functions.length > 0 && 'Filter by name or header',
    body:
      functions.length === 0
        ? nothing('No functions were found.')
        : html`<p class="muted">Each function’s clean calls during the search, the written tests that call it, and its contracts.
${api && api.functions < functions.length && 'A template, or a function with default arguments, has a row for each way to call it.'}</p>
${list('With a finding or a broken contract', 'faulty')}${list('Reached by no test', 'unreached')}${list('Reached', 'reached')}${LEGEND}`,
  };
}
