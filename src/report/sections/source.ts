import type { NeverRun, ReportedSource } from '../../store/run-record.js';
import type { ReportData } from '../data.js';
import { count, share } from '../figures.js';
import type { Highlighter } from '../highlight.js';
import { group, nothing, type Section, SHORT_LIST } from '../layout.js';
import { html, type Markup } from '../markup.js';
import { BLOCK_LINES } from '../style.js';
import { inGroups } from '../../program/lists.js';

const COLUMNS = html`<div class="columns" aria-hidden="true"><span class="name">File</span>
<span class="figure">Never run</span><span class="share">Lines</span><span class="share">Branches</span></div>`;

/** The first and last of each run of lines. A blank line does not end a run. */
function stretchesOf(lines: ReadonlySet<number>, code: readonly Markup[]): [number, number][] {
  const stretches: [number, number][] = [];
  for (const line of [...lines].sort((a, b) => a - b)) {
    const last = stretches.at(-1);
    if (last && code.slice(last[1], line - 1).every(({ source }) => source.trim() === '')) last[1] = line;
    else stretches.push([line, line]);
  }
  return stretches;
}

function listing({ text, uncovered }: ReportedSource, file: number, highlight: Highlighter): Markup {
  const missed = new Set(uncovered);
  const anchorOf = (line: number): string => `source-${file + 1}-${line}`;
  const highlighted = highlight(text);
  const lines = highlighted.map((code, index) => {
    const line = index + 1;
    return missed.has(line)
      ? html`<mark data-line="${line}" id="${anchorOf(line)}">${code}\n</mark>`
      : html`<span data-line="${line}">${code}\n</span>`;
  });
  const blocks = inGroups(lines, BLOCK_LINES).map(
    (block) => html`<code${block.length === BLOCK_LINES && html` class="full"`}>${block}</code>`,
  );
  const jumps = stretchesOf(missed, highlighted).map(
    ([first, last]) => html`<a href="#${anchorOf(first)}">${first}${last > first && `–${last}`}</a>`,
  );
  return html`${jumps.length > 0 && html`<p class="links jumps"><span class="muted">Never run</span>${jumps}</p>`}<pre class="listing">${blocks}</pre>`;
}

const neverRunRow = ({ name, place, lines, reason }: NeverRun): Markup =>
  html`<details class="item"><summary><span class="name"><code class="key">${name}</code> <span class="muted">${reason}</span></span>
<span class="figure">${count(lines)}<span class="unit"> lines</span></span></summary>
<div class="inside"><p class="muted">Defined at <code class="key">${place}</code></p></div></details>`;

const NEVER_RUN_COLUMNS = html`<div class="columns" aria-hidden="true"><span class="name">Function</span><span class="figure">Lines</span></div>`;

export function sourceSection({ sources, neverRun = [] }: ReportData, highlight: Highlighter): Section {
  const rows = [...sources.entries()]
    .sort(([, a], [, b]) => b.uncovered.length - a.uncovered.length)
    .map(
      ([
        index,
        source,
      ]) => html`<details class="item file"><summary><span class="name"><code class="key">${source.path}</code></span>
<span class="figure">${count(source.uncovered.length)}<span class="unit"> never run</span></span>
${share(source.coverage.lines, 'lines')}${share(source.coverage.branches, 'branches')}</summary>${listing(source, index, highlight)}</details>`,
    );
  return {
    id: 'source',
    title: 'Source',
    size: sources.length,
    filter: sources.length > 0 && 'Filter by path',
    body:
      sources.length === 0
        ? nothing('No source was measured.')
        : html`<p class="muted">Lines that the tests never run are <mark>marked</mark> in each file. The files with the most come first.</p>
<div class="panel">${COLUMNS}${rows}</div>
${group({ title: 'Functions that never run', isOpen: neverRun.length <= SHORT_LIST, columns: NEVER_RUN_COLUMNS }, neverRun.map(neverRunRow))}`,
  };
}
