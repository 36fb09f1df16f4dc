import type { ReportData, ReportedFinding } from '../data.js';
import { codeBlock, type Highlighter } from '../highlight.js';
import { group, nothing, type Section } from '../layout.js';
import { anchor, type Links } from '../links.js';
import { type Content, html, type Markup } from '../markup.js';

/** The rest start as one line each, so that a long list can be skimmed. */
const UNFOLDED = 2;

const fact = (term: string, value: Content): Content =>
  value !== '' && value !== undefined && html`<dt>${term}</dt><dd>${value}</dd>`;

function heading({ kind, reason }: ReportedFinding): Markup {
  return html`<summary><span class="tag kind">${kind}</span> <span class="reason">${reason}</span>
<span class="tag">machine-generated</span></summary>`;
}

export function findingsSection(
  { findings, doubtful, known }: ReportData,
  links: Links,
  highlight: Highlighter,
): Section {
  const account = (finding: ReportedFinding, remarkTerm: string): Markup => html`<div class="account"><dl>
${fact(remarkTerm, finding.remark)}${fact('Expected', finding.expected)}${fact('Why', finding.why)}
${fact('What happened', html`<samp>${finding.happened}</samp>`)}
${finding.functions.length > 0 && fact('Functions', html`<span class="links">${finding.functions.map((name) => links.toFunction(name))}</span>`)}
${fact('Id', html`<code>${finding.id}</code>`)}</dl>
<figure><figcaption>Witness <code>${finding.witness}</code></figcaption>${codeBlock(highlight, finding.source)}
<p>Build and run it</p><pre class="command"><code>${finding.command}</code></pre></figure></div>`;

  const card = (finding: ReportedFinding, index: number): Markup =>
    html`<details class="finding panel" id="${anchor('finding', index)}"${index < UNFOLDED && ' open'}>${heading(finding)}${account(finding, 'Remark')}</details>`;

  const setApart = (title: string, meaning: string, remarkTerm: string, list: readonly ReportedFinding[]): Content =>
    group(
      html`${title} <span class="muted">${meaning}</span>`,
      list.map((finding) => html`<details class="item">${heading(finding)}${account(finding, remarkTerm)}</details>`),
      false,
    );

  const lead =
    findings.length > 0
      ? html`<p class="muted">No person has reviewed these. Each has a witness, a small program that shows it: run that before you report a bug.</p>`
      : nothing('No findings. That does not prove the library free of bugs.');
  return {
    id: 'findings',
    title: 'Findings',
    size: findings.length,
    body: html`${lead}${findings.map(card)}<div class="set-apart">
${setApart('Doubtful', 'may not be bugs, and do not set the exit code', 'Why it is doubted', doubtful)}
${setApart('Known', 'are already on your list, and do not set the exit code', 'Your note', known)}</div>`,
  };
}
