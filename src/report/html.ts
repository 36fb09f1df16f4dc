// Puts the sections together into report.html.
import { createHash } from 'node:crypto';
import type { ReportData } from './data.js';
import { loadHighlighter } from './highlight.js';
import { navigation, type Section, section } from './layout.js';
import { linksIn } from './links.js';
import { html, Markup } from './markup.js';
import { overview } from './overview.js';
import { SCRIPT } from './script.js';
import { findingsSection } from './sections/findings.js';
import { functionsSection } from './sections/functions.js';
import { methodsSection } from './sections/methods.js';
import { progressSection } from './sections/progress.js';
import { propertiesSection } from './sections/properties.js';
import { sourceSection } from './sections/source.js';
import { testsSection } from './sections/tests.js';
import { STYLE } from './style.js';

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** The page may load nothing, and may use only its own style sheet and script. */
const POLICY = [
  "default-src 'none'",
  `style-src ${hashOf(STYLE)}`,
  `script-src ${hashOf(SCRIPT)}`,
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

/** The whole of report.html, which needs no other file. The same data gives the same text. */
export async function renderReport(data: ReportData): Promise<string> {
  const highlight = await loadHighlighter();
  const links = linksIn(data);
  const sections = [
    findingsSection(data, links, highlight),
    ...(data.properties ? [propertiesSection(data.properties, links)] : []),
    await progressSection(data),
    data.unit ? methodsSection(data.unit) : functionsSection(data, links, highlight),
    sourceSection(data, highlight),
    testsSection(data, highlight),
  ];
  return pageOf(`${data.library} · Holdfast report`, overview(data), sections);
}

export function pageOf(title: string, header: Markup, sections: readonly Section[]): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
${header}
${navigation(sections)}
<main class="column">${sections.map(section)}</main>
<script>${new Markup(SCRIPT)}</script>
</body>
</html>
`.source;
}
