import type { ReportData } from '../data.js';
import { codeBlock, type Highlighter } from '../highlight.js';
import { group, nothing, type Section, SHORT_LIST } from '../layout.js';
import { anchor } from '../links.js';
import { html } from '../markup.js';

export function testsSection({ tests }: ReportData, highlight: Highlighter): Section {
  const groups = [...new Set(tests.map(({ file }) => file))].map((file) => {
    const rows = [...tests.entries()]
      .filter(([, test]) => test.file === file)
      .map(
        ([index, { name, text }]) => html`<details class="item" id="${anchor('test', index)}">
<summary><code class="name key">${name}</code></summary><div class="inside key">${codeBlock(highlight, text)}</div></details>`,
      );
    return group({ title: html`<code>${file}</code>`, isOpen: tests.length <= SHORT_LIST }, rows);
  });
  return {
    id: 'tests',
    title: 'Tests',
    size: tests.length,
    filter: tests.length > 0 && 'Filter by name or code',
    body:
      tests.length === 0
        ? nothing('No tests were written.')
        : html`<p class="muted">Each file is one program, with its most valuable tests first.</p>${groups}`,
  };
}
