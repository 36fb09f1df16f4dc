// Draws the report's charts as static SVG.
import type { ReportData } from './data.js';
import { html, Markup } from './markup.js';

type Timeline = ReportData['timeline'];

/** About one for each two pixels of the widest chart. */
const MOST_POINTS = 500;

/** Keeps the first point and the last in each slot of time, so the steep start keeps its shape. */
function thinned(timeline: Timeline, end: number): Timeline {
  const slot = (index: number): number => Math.floor((MOST_POINTS * (timeline[index]?.seconds ?? Infinity)) / end);
  return timeline.filter((_, index) => index === 0 || slot(index) !== slot(index + 1));
}

type Plotter = typeof import('@observablehq/plot');

/** An SVG's labels shrink with it, so a chart is drawn for each of the style sheet's three widths. */
const WIDTHS = { narrow: 340, medium: 680, wide: 1100 };

/** A static SVG, which takes its colours from the style sheet. */
export async function chartOf(
  optionsFor: (Plot: Plotter, width: number) => Parameters<Plotter['plot']>[0],
): Promise<Markup> {
  const [Plot, { parseHTML }] = await Promise.all([import('@observablehq/plot'), import('linkedom')]);
  const { document } = parseHTML('<html></html>');
  const charts = Object.entries(WIDTHS).map(([name, width]) => {
    const chart = Plot.plot({ document, width, className: 'chart', ...optionsFor(Plot, width) });
    // The page's policy allows one style sheet.
    chart.querySelector('style')?.remove();
    return html`<div class="${name}">${new Markup(chart.outerHTML)}</div>`;
  });
  return html`<div class="panel charts">${charts}</div>`;
}

/** Draws the edges that the search had reached, against time. */
export function drawChart(timeline: Timeline): Promise<Markup> {
  const end = timeline.at(-1)?.seconds || 1;
  const [unit, length] = end > 3 * 3600 ? ['hours', 3600] : end > 300 ? ['minutes', 60] : ['seconds', 1];
  const points = thinned(timeline, end).map(({ seconds, edges }) => ({ time: seconds / length, edges }));
  const channels = { x: 'time', y: 'edges' };
  return chartOf((Plot, width) => ({
    height: 240,
    marginTop: 30,
    marginLeft: 52,
    marginBottom: 42,
    ariaLabel: 'Edges reached against time',
    x: { label: unit, domain: [0, end / length], ticks: width / 100 },
    y: {
      label: 'edges',
      domain: [0, Math.max(1, ...points.map(({ edges }) => edges))],
      nice: true,
      grid: true,
      ticks: 4,
      tickSize: 0,
    },
    marks: [
      Plot.areaY(points, { ...channels, curve: 'step-after', fillOpacity: 0.12, className: 'series' }),
      Plot.lineY(points, { ...channels, curve: 'step-after', strokeWidth: 2, className: 'series' }),
      Plot.dot(points.slice(-1), { ...channels, fill: 'currentColor', r: 4, className: 'series' }),
    ],
  }));
}
