import type { ReportData } from './data.js';
import { Markup } from './markup.js';

type Timeline = ReportData['timeline'];

/** About one for each two pixels of the widest chart. */
const MOST_POINTS = 500;

/** Keeps the first point and the last in each slot of time, so the steep start keeps its shape. */
function thinned(timeline: Timeline, end: number): Timeline {
  const slot = (index: number): number => Math.floor((MOST_POINTS * (timeline[index]?.seconds ?? Infinity)) / end);
  return timeline.filter((_, index) => index === 0 || slot(index) !== slot(index + 1));
}

/** A static SVG of edges against time. It is drawn from numbers alone, and takes its colours from the style sheet. */
export async function drawChart(timeline: Timeline, width: number): Promise<Markup> {
  const [Plot, { parseHTML }] = await Promise.all([import('@observablehq/plot'), import('linkedom')]);
  const { document } = parseHTML('<html></html>');
  const end = timeline.at(-1)?.seconds || 1;
  const [unit, length] = end > 3 * 3600 ? ['hours', 3600] : end > 300 ? ['minutes', 60] : ['seconds', 1];
  const points = thinned(timeline, end).map(({ seconds, edges }) => ({ time: seconds / length, edges }));
  const channels = { x: 'time', y: 'edges' };
  const chart = Plot.plot({
    document,
    width,
    height: 240,
    marginTop: 30,
    marginLeft: 52,
    marginBottom: 42,
    className: 'chart',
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
  });
  // The page's policy allows one style sheet.
  chart.querySelector('style')?.remove();
  return new Markup(chart.outerHTML);
}
