import type { ReportedProperty } from '../../store/run-record.js';
import { count } from '../figures.js';
import { group, nothing, type Section } from '../layout.js';
import type { Links } from '../links.js';
import { type Content, html, type Markup } from '../markup.js';

const COLUMNS = html`<div class="columns" aria-hidden="true"><span class="name">Property</span>
<span class="figure">Calls</span><span class="figure">Applied</span><span class="figure">Tests</span></div>`;

const figure = (value: number, unit: string): Markup =>
  html`<span class="figure">${count(value)}<span class="unit"> ${unit}</span></span>`;

export function propertiesSection(properties: readonly ReportedProperty[], links: Links): Section {
  const row = ({ name, place, calls, applied, tests, reason }: ReportedProperty): Markup =>
    html`<details class="item"><summary>
<span class="name"><code class="key">${name}</code> ${reason !== undefined && html`<span class="muted">${reason}</span>`}</span>
${figure(calls, 'calls')}${figure(applied, 'applied')}${figure(tests, 'tests')}</summary>
<div class="inside"><p class="muted">Defined at <code class="key">${place}</code></p>
<p class="links">${links.toFindingsOf(name)}${links.toTestsOf(name.replace(/\(.*/, '').replace(/.*::/, ''))}</p></div></details>`;
  const list = (title: string, status: ReportedProperty['status']): Content =>
    group({ title, isOpen: true, columns: COLUMNS }, properties.filter((each) => each.status === status).map(row));
  return {
    id: 'properties',
    title: 'Properties',
    size: properties.length,
    body:
      properties.length === 0
        ? nothing('The files of properties hold none.')
        : html`<p class="muted">Your properties. One applies in a call that reaches one of its asserts.</p>
${list('Failed', 'failed')}${list('Never applied', 'never applied')}${list('Held', 'held')}`,
  };
}
