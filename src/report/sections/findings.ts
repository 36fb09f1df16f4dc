import { reasonsOn } from '../../findings/text.js';
import { percentSure } from '../../program/share.js';
import type { ReportData, ReportedFinding } from '../data.js';
import { codeBlock, type Highlighter } from '../highlight.js';
import { group, nothing, type Section } from '../layout.js';
import { anchor, type Links } from '../links.js';
import { type Content, html, type Markup } from '../markup.js';

/** In a longer list only the first starts unfolded, so that the list can be skimmed. */
const MOST_UNFOLDED = 3;

const fact = (term: string, value: Content): Content =>
  value !== '' && value !== undefined && html`<dt>${term}</dt><dd>${value}</dd>`;

function heading({ kind, reason, confidence }: ReportedFinding): Markup {
  return html`<summary><span class="tag kind">${kind}</span> <span class="reason">${reason}</span>
${confidence !== undefined && html`<span class="tag">${percentSure(confidence)}% confidence</span> `}<span class="tag">machine-generated</span></summary>`;
}

export function findingsSection(
  { findings, doubtful, known }: ReportData,
  links: Links,
  highlight: Highlighter,
): Section {
  const account = (finding: ReportedFinding, remarkTerm: string): Markup => html`<div class="account"><dl>
${fact(remarkTerm, finding.remark)}${fact('Expected', finding.expected)}${fact('Why', finding.why)}
${fact('What happened', html`<samp>${finding.happened}</samp>`)}
${fact('For a bug', reasonsOn('for', finding.reasons, finding.why))}
${fact('Against', reasonsOn('against', finding.reasons, finding.why, finding.remark))}
${finding.functions.length > 0 && fact('Functions', html`<span class="links">${finding.functions.map((name) => links.toFunction(name))}</span>`)}
${fact('Id', html`<code>${finding.id}</code>`)}</dl>
<figure><figcaption>Witness <code>${finding.witness}</code></figcaption>${codeBlock(highlight, finding.source)}
<p>Build and run it</p><pre class="command"><code>${finding.command}</code></pre></figure></div>`;

  const card = (finding: ReportedFinding, index: number): Markup =>
    html`<details class="finding panel" id="${anchor('finding', index)}"${(index === 0 || findings.length <= MOST_UNFOLDED) && ' open'}>${heading(finding)}${account(finding, 'Remark')}</details>`;

  const setApart = (title: string, note: string, remarkTerm: string, list: readonly ReportedFinding[]): Content =>
    group(
      { title, note, isOpen: false },
      list.map((finding) => html`<details class="item">${heading(finding)}${account(finding, remarkTerm)}</details>`),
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
${setApart('Doubtful', 'These may not be bugs, and do not set the exit code.', 'Why it is doubted', doubtful)}
${setApart('Known', 'You have listed these, so they do not set the exit code.', 'Your note', known)}</div>`,
  };
}
