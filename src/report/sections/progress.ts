import { plural } from '../../program/words.js';
import { drawChart } from '../chart.js';
import type { ReportData } from '../data.js';
import { nothing, type Section } from '../layout.js';
import { html } from '../markup.js';

function duration(seconds: number): string {
  if (seconds < 120) return `${Number(seconds.toFixed(1))} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export async function progressSection({ timeline }: ReportData): Promise<Section> {
  const heading = { id: 'coverage', title: 'Coverage over time', shortTitle: 'Coverage' };
  const last = timeline.at(-1);
  if (!last) return { ...heading, body: nothing('The search recorded no progress.') };

  const lastGain = timeline.find(({ edges }) => edges === last.edges) ?? last;
  return {
    ...heading,
    body: html`<p class="muted">Valid calls reached ${plural(last.edges, 'edge')} of the library’s control flow in
${duration(last.seconds)} and ${plural(last.sequences, 'sequence')}. The count last rose at ${duration(lastGain.seconds)}.</p>
${await drawChart(timeline)}`,
  };
}
